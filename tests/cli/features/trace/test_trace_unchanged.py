"""A traced program behaves as it does untraced, and what cannot be seen is said."""

import json
import os
import platform
import shutil
import signal
import subprocess
import time

import pytest
from tracing import PROGRAMS, WORK, recent_cuda, script, trace


@pytest.mark.parametrize("size", [4096, 800000])
def test_libraries_with_static_tls_load_and_small_stacks_still_do(node, size):
    runner = node.directory / "runner"
    runner.write_text(f'#!/bin/sh -e\necho "$0" "$@"; LD_PRELOAD= {PROGRAMS}/small-stack child\n')
    runner.chmod(0o755)
    preload = ("env", f"LD_PRELOAD={PROGRAMS}/static-tls-{size}.so")
    for command in ((f"{PROGRAMS}/small-stack", "a b"), (str(runner), "x")):
        plain = subprocess.run((*preload, *command), capture_output=True, text=True, check=True)
        result = trace(node, *preload, *command)
        assert result.out == plain.stdout and "not-traced" not in result.findings


@pytest.mark.skipif(platform.machine() != "x86_64", reason="elsewhere all TLS counts as static")
def test_tls_that_need_not_be_static_causes_no_restart(node):
    preload = ("env", f"LD_PRELOAD={PROGRAMS}/private-tls.so")
    assert "static_tls" not in trace(node, *preload, "env").out


def test_the_tracers_own_time_is_a_part_of_its_own(node):
    # The first library is loaded before the restart, and again after it.
    first = shutil.copy(PROGRAMS / "private-tls.so", node.directory / "first.so")
    preload = ("env", f"LD_PRELOAD={first}:{PROGRAMS}/static-tls-4096.so")
    recent_cuda(node)
    launcher = (PROGRAMS / "launcher-lazy", "1", "fake")
    result = trace(node, *preload, *launcher, flags=["--timeline", "spans.json"])
    parts = result.sample["startup"]
    own = {part["name"] for part in parts if part["kind"] == "tracer"}
    assert own == {"following the loader", "starting the process again", "waiting for gpulife"}
    assert sum(part["seconds"] for part in parts) == pytest.approx(result.sample["ready_seconds"])
    events = json.loads((node.directory / "spans.json").read_text())["traceEvents"]
    names = [event["name"] for event in events]
    assert names.index("library first.so") > names.index("tracer starting the process again")


def test_the_users_tunables_stay_and_ours_does_not_grow_with_each_child(node):
    node.env["GLIBC_TUNABLES"] = "glibc.malloc.check=0"
    preload = ("env", f"LD_PRELOAD={PROGRAMS}/static-tls-4096.so")
    tunables = trace(node, *preload, "env", "env", "printenv", "GLIBC_TUNABLES").out
    assert tunables == "glibc.malloc.check=0:glibc.rtld.optional_static_tls=0x00000200\n"


def test_the_reader_sees_the_end_of_the_output_when_the_program_closes_it(node):
    with node.start("trace", "--", "sh", "-c", "echo a; exec >&-; exec sleep 60") as process:
        assert process.stdout.read() == "a\n" and process.poll() is None
        process.terminate()


def test_a_daemon_that_keeps_leaving_orphans_is_not_waited_for(node):
    daemon = "while :; do (sleep 0.02 &); sleep 0.03; done"
    began = time.monotonic()
    result = trace(node, "sh", "-c", f"timeout 40 sh -c '{daemon}' >/dev/null 2>&1 & echo $!")
    os.kill(int(result.out), signal.SIGTERM)
    assert time.monotonic() - began < 20 and "went on running" in result.words


@pytest.mark.parametrize(
    "command",
    [
        ("env", "-i", "/bin/true"),
        script("subprocess.run(['/bin/true'], env={})"),
        script("os.waitpid(os.posix_spawn('/bin/true', ['true'], {}), 0)"),
    ],
)
def test_a_short_process_without_the_tracer_forbids_the_claim_that_no_gpu_was_used(node, command):
    recent_cuda(node)
    findings = trace(node, *command).findings
    assert list(findings) == ["not-traced"]
    assert findings["not-traced"]["evidence"][0].startswith("true ran without the tracer")


def test_a_short_helper_without_the_tracer_is_no_news_once_a_kernel_has_run(node):
    recent_cuda(node)
    assert trace(node, *script(WORK + "subprocess.run(['/bin/true'], env={})")).findings == {}


def test_children_that_crashed_are_reported_and_one_that_was_terminated_is_not(node):
    recent_cuda(node)
    program = """
import signal
for number in (signal.SIGSEGV, signal.SIGTERM):
    if os.fork() == 0:
        context(); launch(); os.kill(os.getpid(), number)
    os.wait()
subprocess.run(["sh", "-c", "kill -ABRT $$"])
"""
    result = trace(node, *script(program))
    ends = [(s["samples"][0].get("failure") or {}).get("error") for s in result.record["series"]]
    assert ends == [None, "SIGSEGV", None, "SIGABRT"]
    assert "sh crashed with SIGABRT" in result.findings["child-crashed"]["evidence"][1]
