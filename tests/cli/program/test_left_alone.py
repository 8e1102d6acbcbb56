"""gpulife signals and stops a program's own processes, once, and no others."""

import os
import signal
import socket
import subprocess
import sys
from pathlib import Path

import pytest
from sandbox import is_running, wait_for
from tracing import WORK, recent_cuda, script, trace

DAEMON = "setsid sleep 600 >/dev/null 2>&1 & echo $! >>pids"
# A real-time signal is queued, so a second one can never merge with the first.
COUNTED = signal.SIGRTMIN + 1
COUNTER = f"""
import os, signal, sys
signal.pthread_sigmask(signal.SIG_BLOCK, [{COUNTED}])
if sys.argv[1:]: os.setpgid(0, 0)
print(os.getpid(), flush=True)
count = 0
while signal.sigtimedwait([{COUNTED}], 0.3 if count else 20): count += 1
print(count)
"""


def started(node):
    return [int(pid) for pid in (node.directory / "pids").read_text().split()]


@pytest.mark.parametrize("command", ["hold", "trace"])
@pytest.mark.parametrize("target", ["gpulife", "group", "each", "group that the program left"])
def test_a_signal_arrives_once(node, command, target):
    node.cuda()
    program = (sys.executable, "-S", "-c", COUNTER, *(["leave"] if "left" in target else []))
    with node.start(command, "--", *program, start_new_session=True) as process:
        pid = int(process.stdout.readline())
        if target == "each":
            children = Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text().split()
            for each in (process.pid, *reversed(children), pid):
                os.kill(int(each), COUNTED)
        else:
            (os.kill if target == "gpulife" else os.killpg)(process.pid, COUNTED)
        assert process.stdout.readline() == "1\n"
        assert process.wait(30) == 0


def test_until_spares_a_wrappers_job_even_as_an_orphan(node):
    wrapper = f'(until [ -e up ]; do sleep 0.02; done; ({DAEMON}); touch done) & exec "$@"'
    program = "touch up; until [ -e done ]; do sleep 0.02; done; echo ready; exec sleep 600"
    command = ("sh", "-c", wrapper, "sh", node.program, "trace", "--until", "output:ready")
    subprocess.run(
        (*command, "--", "sh", "-c", program), env=node.env, cwd=node.directory, check=True
    )
    (job,) = started(node)
    assert is_running(job)
    os.kill(job, signal.SIGKILL)


@pytest.mark.sanitize("none")
def test_a_job_of_prepare_serves_all_runs_and_ends_with_gpulife(node):
    flags = ("--b", "X=1", "--runs", 2, "--until", "output:ready")
    program = "kill -0 $(cat pids) && echo ready && exec sleep 600"
    prepare = f"[ -e pids ] || {{ {DAEMON}; }}"
    node.run("ab", *flags, "--prepare", prepare, "-o", "r", "--", "sh", "-c", program, status="any")
    assert '"status":"ok"' in (record := (node.directory / "r").read_text())
    assert '"status":"error"' not in record and not is_running(*started(node))


@pytest.mark.parametrize(
    "flags, says",
    [
        (("ab", "--b", "X=1", "--runs", 1), "gpulife stopped sleep"),
        (("doctor", "--budget", "1s"), ""),
        (("trace", "--runs", 2), "went on running"),
        (("trace", "--until", "exit"), "went on running"),
    ],
)
def test_no_daemon_outlives_its_run(node, flags, says):
    program = "for p in $(cat pids); do kill -0 $p && touch overlap; done 2>/dev/null; " + DAEMON
    result = node.run(*flags, "--", "sh", "-c", program, status="any")
    assert not any(map(is_running, started(node))) and says in result.words
    assert not (node.directory / "overlap").exists()


def test_no_daemon_outlives_a_gpulife_that_is_killed(node):
    program = ("sh", "-c", DAEMON + "; sleep 0.1; touch up; exec sleep 600")
    with node.start("ab", "--b", "X=1", "--", *program, start_new_session=True) as process:
        wait_for((node.directory / "up").exists)
        os.killpg(process.pid, signal.SIGKILL)
    wait_for(lambda: not is_running(*started(node)))


@pytest.mark.parametrize("command", ["hold", "trace"])
def test_a_single_run_leaves_its_daemon_as_it_would_without_gpulife(node, command):
    node.cuda()
    node.run(command, "--", "sh", "-c", DAEMON)
    (daemon,) = started(node)
    assert is_running(daemon)
    os.kill(daemon, signal.SIGKILL)


def test_another_processs_port_does_not_make_the_program_ready(node):
    with socket.socket() as server:
        server.bind(("127.0.0.1", 0))
        until = f"port:{server.getsockname()[1]}"
        program = ("sh", "-c", "echo up; read line; sleep 0.3")
        with node.start("trace", "--until", until, "--", *program) as process:
            process.stdout.readline()
            server.listen()
            _, err = process.communicate("\n", timeout=30)
    assert process.returncode == 3 and "process that it did not start" in " ".join(err.split())


def test_a_slow_pattern_does_not_hold_the_program_up(node):
    program = "head -c 2000000 /dev/zero | tr '\\0' x; echo; echo is ready; exec sleep 600"
    result = trace(node, "sh", "-c", program, flags=("--until", "output:[a-z]+ ready"))
    assert result.sample["ready_seconds"] < 2


def test_an_awaited_line_is_not_held_back_when_the_output_is_redirected(node):
    node.env.pop("PYTHONUNBUFFERED", None)
    program = (sys.executable, "-S", "-c", "import time; print('up'); time.sleep(600)")
    assert trace(node, *program, flags=("--until", "output:up", "--timeout", "20s")).out == "up\n"


def test_an_exiting_program_leaves_its_variables_without_gpulifes_help(node):
    recent_cuda(node)
    late = "os.environ['CUDA_VISIBLE_DEVICES'] = '0'"
    program = script(WORK + f"print(os.getpid(), flush=True); input(); {late}")
    with node.start("trace", "--", *program) as process:
        pid = int(process.stdout.readline())
        process.send_signal(signal.SIGSTOP)
        print(file=process.stdin, flush=True)
        wait_for(lambda: not is_running(pid))
        process.send_signal(signal.SIGCONT)
        assert "visibility-set-late" in process.communicate(timeout=30)[1]
