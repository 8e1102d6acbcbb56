"""gpulife hold."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from sandbox import is_running, wait_for
from tracing import recent_cuda

# The simulated driver fails unless another process has started it.
ONLY_IF_HELD = "on cuInit error 999 held=no if=NEEDS_HOLDER"
START = "import ctypes, sys; sys.exit(ctypes.CDLL('libcuda.so.1').cuInit(0) != 0)"
CLIENT = ("env", "NEEDS_HOLDER=1", sys.executable, "-S", "-c", START)


def children(process):
    return Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text().split()


def test_the_command_finds_the_driver_started_and_no_context_is_made(node):
    driver = recent_cuda(node, ONLY_IF_HELD + "\non cuDevicePrimaryCtxRetain crash")
    node.run("trace", "--", *CLIENT, status=1)
    assert node.run("hold", "--", *CLIENT).err == ""
    assert driver.journal == []
    node.run("trace", "--", *CLIENT, status=1)


def test_input_output_and_status_pass_through(node):
    node.cuda()
    result = node.run("hold", "--", "sh", "-c", "cat; echo oh >&2; exit 7", stdin="in\n", status=7)
    assert (result.out, result.err) == ("in\n", "oh\n")
    node.run("hold", "--", "sh", "-c", "kill -USR1 $$", status=-signal.SIGUSR1)
    assert "cannot run nonesuch" in node.run("hold", "--", "nonesuch", status=127).err


@pytest.mark.parametrize("number, status", [(signal.SIGTERM, 5), (signal.SIGKILL, -9)])
def test_a_signal_reaches_the_command_and_nothing_is_left(node, number, status):
    node.cuda()
    script = "trap 'exit 5' TERM; echo $$; while sleep 0.1; do :; done"
    with node.start("hold", "--", "sh", "-c", script) as process:
        command = int(process.stdout.readline())
        own = children(process)
        assert own
        process.send_signal(number)
        assert process.wait(30) == status
    wait_for(lambda: not any(map(is_running, (*own, command))))


@pytest.mark.parametrize(
    "scenario, timeout, says",
    [
        ("on cuInit hang", "0.3s", "has not answered within 300 ms"),
        ("on cuInit crash", "60s", "SIGSEGV"),
        ("devices 0", "60s", "CUDA_ERROR_NO_DEVICE"),
    ],
)
def test_the_command_runs_whatever_the_driver_does(node, scenario, timeout, says):
    node.cuda(scenario)
    result = node.run("hold", "--timeout", timeout, "--", "echo", "ran")
    assert result.out == "ran\n" and says in result.err and "echo runs without that" in result.err
    assert "cannot keep the driver started" in node.run("hold", "--timeout", timeout, status=3).err


@pytest.mark.parametrize("victim, status", [("gpulife", 0), ("worker", 3)])
def test_without_a_command_it_holds_until_a_signal(node, victim, status):
    recent_cuda(node, ONLY_IF_HELD + "\ndevices 2")
    with node.start("hold") as process:
        assert "holding the driver on 2 GPUs" in process.stderr.readline()
        node.run("trace", "--", *CLIENT)
        (worker,) = children(process)
        os.kill(process.pid if victim == "gpulife" else int(worker), signal.SIGTERM)
        assert process.wait(30) == status
    assert not is_running(worker)


@pytest.mark.parametrize("limit", ["-f 10000", "-f 0", "-n 5", "-n 8", "-n 12"])
def test_the_command_runs_once_under_any_limit(node, limit):
    node.cuda()
    command = ("sh", "-c", f'ulimit {limit}; exec "$@"', "sh", node.program, "hold", "--")
    command += ("sh", "-c", "echo ran; exit 7")
    result = subprocess.run(command, env=node.env, capture_output=True, text=True, check=False)
    assert (result.returncode, result.stdout) == (7, "ran\n"), result.stderr


def test_the_command_runs_though_nobody_reads_the_warning(node):
    node.cuda("devices 0")
    reading, writing = os.pipe()
    os.close(reading)
    with node.start("hold", "--", "echo", "ran", stderr=writing) as process:
        assert process.communicate(timeout=30)[0] == "ran\n"
    os.close(writing)


def test_the_holder_joins_no_mps_daemon_and_the_command_still_may(node):
    node.cuda("on cuInit error 805 unless=CUDA_MPS_PIPE_DIRECTORY")
    result = node.run("hold", "--", "sh", "-c", 'echo "${CUDA_MPS_PIPE_DIRECTORY-unset}"')
    assert (result.out, result.err) == ("unset\n", "")
    node.env["CUDA_MPS_PIPE_DIRECTORY"] = "/shared"
    with node.start("hold") as process:
        assert "holding" in process.stderr.readline()
        variables = Path(f"/proc/{children(process)[0]}/environ").read_text().split("\0")
        process.terminate()
    assert "CUDA_MPS_PIPE_DIRECTORY=/nonexistent" in variables
