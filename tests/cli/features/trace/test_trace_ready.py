"""--until and --timeout."""

import json
import os
import pty
import socket
import subprocess

import pytest
from sandbox import BUILD, is_running
from tracing import WORK, calls, recent_cuda, script, trace

FOREVER = "\ntime.sleep(600)"


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


@pytest.mark.parametrize("event", ["first-kernel", "output", "port"])
def test_a_server_is_timed_until_it_is_ready_and_then_stopped(node, event):
    recent_cuda(node)
    port = free_port()
    until, ready = {
        "first-kernel": ("first-kernel", "launch(500)"),
        "output": (r"output:^up \d+", "print('up 1', file=sys.stderr)"),
        "port": (f"port:{port}", f"server = socket.create_server(('127.0.0.1', {port}))"),
    }[event]
    program = (
        "import socket; context(); print(subprocess.Popen(['sleep', '600']).pid, flush=True)\n"
    )
    program += f"time.sleep(0.3); {ready}; time.sleep(5); allocate()" + FOREVER
    result = trace(node, *script(program), flags=("--until", until, "--runs", 2))
    samples = result.record["series"][0]["samples"]
    assert [(each["status"], each["ready_event"]) for each in samples] == [("ok", event)] * 2
    assert 0.3 < result.sample["ready_seconds"] == pytest.approx(result.sample["total_seconds"])
    account = sum(part["seconds"] for part in result.sample["startup"])
    assert account == pytest.approx(result.sample["ready_seconds"], abs=0.002)
    assert calls(result.sample).get("cuLaunchKernel", 1) == 1
    assert "cuMemAlloc" not in calls(result.sample) and result.findings == {}
    assert not any(is_running(int(pid)) for pid in result.out.split())
    settings = result.record["settings"]
    assert settings["until"] == until and "time.sleep(600)" in settings["command"]


def test_a_program_that_ignores_sigterm_is_killed(node):
    command = ("sh", "-c", "trap '' TERM; echo $$ up; exec sleep 600")
    result = trace(node, *command, flags=("--until", "output:up"))
    assert result.sample["status"] == "ok" and not is_running(int(result.out.split()[0]))


def test_a_timeout_names_the_call_in_progress(node):
    recent_cuda(node, "on cuMemAlloc sleep 600")
    flags = ("--until", "first-kernel", "--timeout", "2s")
    result = trace(node, *script("context(); allocate()"), flags=flags, status=3)
    assert result.sample["status"] == "timeout" and "ready_seconds" not in result.sample
    assert result.sample["failure"]["call"] == "cuMemAlloc" and result.findings == {}
    assert "stopped by --timeout" in node.run("show", "t.json").out


def test_a_program_that_ends_is_ready_only_if_it_said_so(node):
    until = ("--until", "output:done")
    assert trace(node, "printf", "done", flags=until).sample["ready_seconds"] > 0
    result = trace(node, "echo", "other", flags=until, status=3)
    assert "ready_seconds" not in result.sample and "before it was ready" in result.words
    assert "ready_seconds" not in trace(node, "false", flags=until, status=1).sample


def test_until_exit_counts_past_the_first_kernel(node):
    recent_cuda(node)
    sample = trace(node, *script(WORK + "time.sleep(0.3)"), flags=("--until", "exit")).sample
    assert sample["ready_seconds"] == pytest.approx(sample["total_seconds"])


@pytest.mark.sanitize("none")
def test_runs_show_their_spread_and_a_slow_first_one(node):
    command = ("sh", "-c", "test -e cached || sleep 2; touch cached; sleep 0.3")
    words = trace(node, *command, flags=("--runs", 3)).words
    assert "In 3 runs, the start took" in words and "first run was much" in words
    assert "first run" not in trace(node, *command, flags=("--runs", 2)).words


def test_a_port_that_is_taken_is_refused_before_the_program_starts(node):
    with socket.create_server(("127.0.0.1", 0)) as server:
        until = f"port:{server.getsockname()[1]}"
        result = node.run("trace", "--until", until, "--", "touch", "ran", status=2)
    assert "already" in result.err and not (node.directory / "ran").exists()


def test_a_program_on_a_terminal_keeps_one_and_so_its_line_buffering(node):
    ours, theirs = pty.openpty()
    command = (BUILD / "gpulife", "trace", "--until", "output:True", "--timeout", "30s", "--")
    program = script("print(sys.stdout.isatty())" + FOREVER)
    recent_cuda(node)
    node.env.pop("PYTHONUNBUFFERED", None)
    subprocess.run((*command, *program), stdout=theirs, env=node.env, check=True)
    assert os.read(ours, 99) == b"True\r\n"


def test_a_redacted_record_has_no_arguments(node):
    record = trace(node, "true", "--token=secret", flags=("--redact",)).record
    assert "secret" not in json.dumps(record) and record["settings"]["command"] == "PROGRAM ..."
