"""The account of a program's start: planted delays, every Python, and an unchanged program."""

import json
import os
import re
import shutil
import subprocess
import sys

import pytest
from sandbox import CONDA, need
from tracing import LARGE_SOURCE, PROGRAMS, recent_cuda, script, trace

LIBRARY = PROGRAMS / "libslow-library.so"
# Further interpreters to try, separated by colons.
MORE_PYTHONS = filter(None, os.environ.get("GPULIFE_TEST_PYTHONS", "").split(":"))
PYTHONS = [sys.executable, str(CONDA / "bin/python3.15"), *MORE_PYTHONS]
TIMED = """
def timed(name, work):
    began = time.monotonic()
    work()
    print(name, time.monotonic() - began)
def spin(seconds):
    end = time.monotonic() + seconds
    while time.monotonic() < end: pass
"""


def seconds_in(parts, kind, name=""):
    return sum(part["seconds"] for part in parts if part["kind"] == kind and name in part["name"])


def assert_planted(result, parts, names):
    """The program prints how long each delay really took, by its kind."""
    took = dict(line.split()[:2] for line in result.out.splitlines())
    for kind, name in names.items():
        planted = float(took[kind])
        assert abs(seconds_in(parts, kind, name) - planted) <= 0.05 * planted + 0.01, result.err


def test_planted_delays_land_under_their_own_names(node):
    recent_cuda(node, "on cuInit sleep 0.3")
    node.env["SLOW_CONSTRUCTOR"] = "1"
    node.system_file("/proc/self/mounts", f"server:/ {node.directory}/data nfs4 rw 0 0\n")
    (node.directory / "outer.py").write_text("import dozing")
    (node.directory / "dozing.py").write_text(
        f"import time{TIMED}timed('import', lambda: time.sleep(0.6))"
    )
    (node.directory / "data").mkdir()
    os.mkfifo(node.directory / "data/weights")
    program = f"""{TIMED}
import outer
ctypes.CDLL("{LIBRARY}")
timed("child", lambda: subprocess.run("sleep 0.6", shell=True, capture_output=True))
writer = subprocess.Popen("exec > data/weights; sleep 0.6", shell=True)
timed("read", lambda: open("data/weights").read())
context(), launch()
timed("wait", lambda: time.sleep(0.6))
"""
    result = trace(node, *script(program), flags=["--timeline", "spans.json"])
    startup = result.sample["startup"]
    names = {"import": "dozing", "library": LIBRARY.name, "child": "sleep", "read": "/data"}
    assert_planted(result, startup, names)
    assert_planted(result, result.sample["after_ready"], {"wait": "sleep in python -c"})
    assert seconds_in(startup, "import", "outer") < 0.1
    assert seconds_in(startup, "driver", "cuInit") == pytest.approx(
        result.sample["seconds"]["discovery"]
    )
    assert sum(part["seconds"] for part in startup) == pytest.approx(result.sample["ready_seconds"])
    assert startup == sorted(startup, key=lambda part: -part["seconds"])
    assert re.search(
        r"launched its first kernel after [\d.]+ s\. Most of that went to", result.words
    )
    assert (
        re.search(r"\nimport +dozing +\S+ -c +\d+ ms +\d+%", result.err) and "(nfs4)" in result.err
    )
    events = json.loads((node.directory / "spans.json").read_text())["traceEvents"]
    drawn = sum(event["dur"] for event in events if event["name"] == "import dozing") / 1e6
    assert drawn == pytest.approx(seconds_in(startup, "import", "dozing"), abs=1e-4)


def test_a_native_programs_constructors_and_functions_are_named(node):
    node.env["SLOW_CONSTRUCTOR"] = "1"
    shutil.copy(LIBRARY, node.libraries)
    result = trace(node, PROGRAMS / "slow-start", "word")
    assert result.out.startswith("order 0\norder 1 2 ended\norder 2\n")
    names = {"library": LIBRARY.name, "cpu": f"spin_in_library in {LIBRARY.name}"}
    assert_planted(result, result.sample["startup"], names)
    assert result.sample["ready_event"] == "exit"


@pytest.mark.parametrize("python", PYTHONS)
@pytest.mark.sanitize("none")
def test_python_is_read_in_a_child_and_its_threads(node, python):
    need(shutil.which(python), python)
    recent_cuda(node)
    node.env["PYTHONDONTWRITEBYTECODE"] = "1"
    package = node.directory / "lib/site-packages/bulky"
    package.mkdir(parents=True)
    node.env["PYTHONPATH"] += f":{package.parent}"
    (package / "__init__.py").write_text(
        "from cuda_script import context\nimport bulky.large\ndef start():\n    context()\n"
    )
    (package / "large.py").write_text(LARGE_SOURCE)
    (node.directory / "hélper.py").write_text("import time" + TIMED)
    (node.directory / "job.py").write_text(
        "import bulky, os, threading\nfrom hélper import *\nfrom cuda_script import launch\n"
        + "thread = threading.Thread(target=timed, args=('cpu', lambda: spin(0.6)))\n"
        + "thread.start(), thread.join()\n"
        + "\n" * 300
        + "bulky.start()\nos.environ['CUDA_VISIBLE_DEVICES'] = '0'\nlaunch()\n"
    )
    result = trace(node, "sh", "-c", f"{python} job.py; true")
    child = result.record["series"][1]["samples"][0]
    assert_planted(result, child["startup"], {"cpu": "hélper.py"})
    assert seconds_in(child["startup"], "bytecode", "bulky") > 0.05
    assert seconds_in(result.sample["startup"], "child", "job.py") > 0.8 * child["ready_seconds"]
    evidence = child["startup_evidence"]
    assert re.fullmatch(r"cuda_script.py:\d+", evidence["driver_start"]["python_line"])
    assert evidence["driver_start"]["late_variables"] == ["CUDA_VISIBLE_DEVICES"]
    assert "visibility-set-late" in result.findings
    cache = evidence["caches"][0]
    assert (cache["cause"], cache["directory"]) == ("PYTHONDONTWRITEBYTECODE", str(package))


@pytest.mark.parametrize("python", PYTHONS)
def test_the_line_that_started_the_driver_is_exact(node, python):
    need(shutil.which(python), python)
    recent_cuda(node)
    package = node.directory / "site-packages"
    package.mkdir()
    node.env["PYTHONPATH"] = str(package)
    (package / "frame.py").write_text(
        "from ctypes import *\ndef start():\n a = 1\n CDLL('libcuda.so.1').cuInit(0)\n return a\n"
    )
    (node.directory / "job.py").write_text("import frame\n" + "\n" * 300 + "frame.start()\nx = 1\n")
    start = trace(node, python, "job.py").sample["startup_evidence"]["driver_start"]
    assert (start["python_line"], start["program_line"]) == ("frame.py:4", "job.py:302")
    assert "late_variables" not in start


@pytest.mark.sanitize("none")
def test_bytecode_that_was_written_is_no_finding(node):
    (node.directory / "large.py").write_text(LARGE_SOURCE)
    result = trace(node, sys.executable, "-c", "import large")
    (cache,) = result.sample["startup_evidence"]["caches"]
    assert cache["seconds"] > 0.05 and "problem" not in cache
    assert "bytecode-not-kept" not in result.findings


def test_the_program_cannot_tell(node):
    (node.directory / "sitecustomize.py").write_text("print('own sitecustomize')")
    node.env["PYTHONPATH"] = str(node.directory)
    program = f"""
import ctypes, os, sys
ctypes.CDLL("{LIBRARY}")
try: ctypes.CDLL("libmissing.so")
except OSError as error: print(error)
print(ctypes.CDLL(None).poll(None, 0, 200), "is no EINTR")
print(sorted(sys.modules), sys.path, len(sys.meta_path), sys.flags, sys._xoptions, sys.getprofile())
shown = ("SigPnd", "SigBlk", "SigIgn", "SigCgt", "Threads", "Tracer")
print([line for line in open("/proc/self/status") if line.startswith(shown)])
print(os.listdir("/proc/self/fd"))
import missing
"""
    command = [sys.executable, "-c", program]
    plain = subprocess.run(
        command, env=node.env, cwd=node.directory, capture_output=True, text=True, input=""
    )
    traced = trace(node, *command, status=1)
    assert traced.out == plain.stdout and "0 is no EINTR" in traced.out
    assert traced.err.startswith(plain.stderr) and "Traceback" in plain.stderr


def test_a_killed_program_has_an_account_and_was_never_ready(node):
    program = "import os, time; time.sleep(0.4); os.kill(os.getpid(), 9)"
    result = trace(node, sys.executable, "-c", program, status=-9)
    assert "ready_seconds" not in result.sample and "launched no kernel in" in result.words
    whole = sum(part["seconds"] for part in result.sample["startup"])
    assert whole == pytest.approx(result.sample["total_seconds"])
    assert seconds_in(result.sample["startup"], "wait", "sleep") > 0.35


@pytest.mark.sanitize("none")
def test_a_lock_and_workers_that_import_again_are_named(node):
    (node.directory / "heavy.py").write_text("import time; time.sleep(0.7)")
    program = f"""import fcntl, heavy, subprocess, sys, time{TIMED}
subprocess.run([sys.executable, "-c", "import heavy"])
holder = subprocess.Popen(["flock", "lock", "-c", "echo; sleep 0.6"], stdout=subprocess.PIPE)
holder.stdout.readline()
timed("wait", lambda: fcntl.flock(open("lock"), fcntl.LOCK_EX))
"""
    need(shutil.which("flock"), "flock")
    result = trace(node, sys.executable, "-c", program)
    assert_planted(result, result.sample["startup"], {"wait": f"lock on {node.directory}/lock"})
    assert "had 1 worker import heavy again" in result.findings["imports-repeated"]["evidence"][0]


def test_a_long_name_of_a_program_or_script_is_not_cut(node):
    shutil.copy(shutil.which("sleep"), node.directory / "a_program_with_a_long_name")
    job = node.directory / "a_script_with_a_long_name"
    job.write_text("#!/bin/sh -e\n./a_program_with_a_long_name 0.2\ntrue\n")
    job.chmod(0o755)
    processes = {part["process"] for part in trace(node, job).sample["path"]}
    assert {job.name, "a_program_with_a_long_name"} <= processes


def test_steps_gives_no_row_to_a_part_of_microseconds(node):
    result = trace(node, "sleep", "0.3", flags=["--steps"])
    assert re.search(r"^wait +sleep ", result.err, re.M)
    assert not re.search(r"^(library|cpu|tracer) .* us ", result.err, re.M)
