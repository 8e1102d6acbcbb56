"""gpulife hold."""

import os
import signal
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
    script = "trap 'exit 5' TERM; echo up; while sleep 0.1; do :; done"
    with node.start("hold", "--", "sh", "-c", script) as process:
        assert process.stdout.readline() == "up\n"
        both = children(process)
        assert len(both) == 2
        process.send_signal(number)
        assert process.wait(30) == status
    wait_for(lambda: not any(map(is_running, both)))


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
    assert (
        result.out == "ran\n" and says in result.err and "Running echo all the same" in result.err
    )
    assert "cannot hold the driver" in node.run("hold", "--timeout", timeout, status=3).err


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
