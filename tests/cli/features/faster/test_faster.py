"""gpulife ab and gpulife doctor on the user's own program."""

import importlib.util
import json
import signal
import sys

import pytest
from remedies import results, saved, source
from sandbox import need, wait_for
from tracing import LARGE_SOURCE, MORE_KERNELS, PROGRAMS, PYOPENCL, recent_cuda, script

DOZE = (sys.executable, "-S", "-c", "import os, time; time.sleep(float(os.getenv('DOZE', 0)))")
LAUNCHER = (PROGRAMS / "launcher-now", 1, "fake")
FORKS_A_WORKER = """
import os
context()
if os.fork() == 0:
    allocate()
os.wait()
"""
USES_ONE_PLATFORM = """
from ctypes import *
cl = CDLL("libOpenCL.so.1")
platforms, name, device = (c_void_p * 2)(), create_string_buffer(99), c_void_p()
cl.clGetPlatformIDs(2, platforms, None)
for platform in map(c_void_p, filter(None, platforms)):
    cl.clGetPlatformInfo(platform, 0x902, c_size_t(99), name, None)
    if name.value.startswith(b"Portable"):
        cl.clGetDeviceIDs(platform, c_size_t(2), 1, byref(device), None)
assert cl.clCreateContext(None, 1, byref(device), None, None, byref(c_int()))
"""


@pytest.mark.sanitize("none")
def test_ab_finds_a_slower_program_and_names_the_part(node):
    result = node.run("ab", "--b", "DOZE=0.3", "-o", "ab.json", "--", *DOZE, status=1)
    assert result.out.startswith("B is slower") and "changed most: wait sleep" in result.words
    assert node.run("diff", "ab.json", status=1).out == result.out
    assert saved(node, "ab.json")["series"][1]["stopped"] == "clear"


@pytest.mark.sanitize("none")
def test_ab_compares_two_commands_until_ready_and_does_not_time_the_preparation(node):
    sides = ("--a-command", "sleep 0.4; echo up; sleep 60", "--b-command", "echo up; sleep 60")
    flags = ("--until", "output:^up", "--prepare", "sleep 0.1; echo >> prepared", "--runs", 3)
    result = node.run("ab", *sides, *flags, "--redact", "-o", "ab.json")
    assert result.out.startswith("B is faster: Time to ready")
    assert "\nRun of " in result.out
    record = saved(node, "ab.json")
    assert "echo" not in json.dumps(record)
    runs = [sample for series in record["series"] for sample in series["samples"]]
    assert len((node.directory / "prepared").read_text()) == len(runs)
    assert min(run["ready_seconds"] for run in runs) < 0.1


def test_ab_says_what_failed(node):
    result = node.run("ab", "--a-command", "true", "--b-command", "echo oh >&2; exit 4", status=1)
    assert "fails with B: exit status 4" in result.words and "last lines were: oh" in result.words
    assert "cannot be started" in node.run("ab", "--", "nonesuch", status=3).words


@pytest.mark.parametrize(
    "words, says",
    [
        ("ab --a-command true", "both --a-command and --b-command"),
        ("ab --a-command true --b-command true -- true", "Give either"),
        ("ab --gpus 1 -- true", "--gpus does not apply"),
        ("ab --prepare false -- true", "--prepare failed: exit status 1"),
        ("ab --until exit", "needs a program"),
        ("ab old.json", "if 'old.json' is a program"),
        ("doctor cuda", "if 'cuda' is a program"),
        ("doctor --save-env fast.sh", "needs a program"),
        ("doctor --save-env no/such/fast.sh -- true", "a writable file"),
    ],
)
def test_wrong_usage(node, words, says):
    assert says in node.run(*words.split(), status=2).err


@pytest.mark.parametrize(
    "words, says",
    [
        (("--", "sh", "-c", "echo oh >&2; exit 3"), "exit status 3"),
        (("--budget", "0.2s", "--", "sleep", "60"), "say with --until when it is ready"),
        (("--until", "first-kernel", "--", "true"), "it ended before it was ready"),
    ],
)
def test_a_program_that_fails_or_never_gets_ready_gets_no_advice(node, words, says):
    result = node.run("doctor", "--save-env", "fast.sh", *words, status=3)
    assert result.out.startswith("No advice") and says in result.words
    assert not (node.directory / "fast.sh").exists()


@pytest.mark.sanitize("none")
def test_a_hang_in_a_forked_worker_leads_the_report(node):
    recent_cuda(node, "on cuMemAlloc sleep 60")
    job = script(FORKS_A_WORKER)
    result = node.run("doctor", "--timeout", "1.5s", "--", *job, status=3)
    lead = " ".join(result.out.split("\n\n")[0].split())
    assert "did not end" in lead and "inside cuMemAlloc" in lead and "A forked child" in lead
    assert "fork-after-init" in result.out
    traced = node.run("trace", "--timeout", "1.5s", "--", *job, status=3)
    lead = " ".join(traced.err.split("\n\n")[0].split())
    assert "--timeout" in lead and "inside cuMemAlloc" in lead and "A forked child" in lead


@pytest.mark.sanitize("none")
def test_a_crashed_child_leads_the_report_though_the_program_ends_well(node):
    job = "import subprocess; subprocess.run(['sh', '-c', 'kill -SEGV $$'])"
    result = node.run("doctor", "--", sys.executable, "-Sc", job)
    assert result.out.startswith("sh crashed: SIGSEGV")


def test_the_drivers_remedies_are_proven_and_never_reach_outside_a_later_job(node):
    recent_cuda(
        node,
        "devices 2\non cuInit sleep 0.15 visible=1\non cuInit sleep 0.15 held=no\n"
        "on cuDevicePrimaryCtxRetain sleep 0.08 unless=CUDA_DEVICE_MAX_CONNECTIONS=1",
    )
    result = node.run("doctor", "--save-env", "fast.sh", "-o", "d.json", "--", *LAUNCHER)
    helped = dict.fromkeys(["own-gpus", "hold", "connections"], "helps")
    assert results(saved(node, "d.json")) == helped, result.out
    assert "many times" in result.err and "gpulife hold -- " in result.out
    assert "discovery, exit" in node.run("show", "d.json").out
    show = "echo ${CUDA_VISIBLE_DEVICES-all} $CUDA_DEVICE_MAX_CONNECTIONS"
    assert source(node, show).stdout == "all 1\n"
    file = node.directory / "fast.sh"
    file.write_text(file.read_text().replace("#export", "export"))
    node.env |= {"CUDA_VISIBLE_DEVICES": "5,6", "CUDA_DEVICE_MAX_CONNECTIONS": "4"}
    assert source(node, show).stdout == "5 4\n"


@pytest.mark.parametrize(
    "work, several",
    [
        ("launch(3)", False),
        ("build(); launch_on(made('cuStreamCreate', 0), 3)", False),
        ("launch(); made('cuStreamCreate', 0)", True),
        ("[launch_on(made('cuStreamCreate', 0)) for _ in range(4)]", True),
    ],
)
def test_the_trace_sees_whether_streams_can_overlap(node, work, several):
    recent_cuda(node)
    node.run("trace", "-o", "t.json", "--", *script("context(); " + work))
    metrics = saved(node, "t.json")["series"][0]["samples"][0]["metrics"]
    assert ("several_streams" in metrics) == several


@pytest.mark.sanitize("none")
def test_of_a_group_of_variables_only_the_guilty_one_goes_and_never_one_that_does_work(node):
    recent_cuda(node, "on cuInit sleep 0.1 if=CUDA_C")
    node.env |= {"CUDA_A": "1", "CUDA_B": "1", "CUDA_C": "1", "CUDA_DEVICE_MAX_CONNECTIONS": "1"}
    # What goes to a cache is no result, though it too depends on a variable.
    node.env["OWN_CACHE_DIR"] = str(node.directory / "kernels")
    (node.directory / "kernels").mkdir()
    job = "echo ${CUDA_C-other} > kernels/entry; "
    job += f"echo ${{CUDA_A-wrong}} > result; exec {LAUNCHER[0]} 1 fake > /dev/null"
    result = node.run("doctor", "--save-env", "fast.sh", "--budget", "40s", "--", "sh", "-c", job)
    assert "Without CUDA_A: the output changed: it wrote something else to result" in result.words
    done = source(node, "echo $CUDA_A $CUDA_B ${CUDA_C-gone}")
    assert (done.stdout, done.stderr) == (
        "1 1 gone\n",
        "gpulife: removed CUDA_C from your environment.\n",
    )
    assert (node.directory / "result").read_text() == "1\n"


def test_a_file_that_gpulife_did_not_write_is_refused_before_any_run(node):
    (node.directory / "env.sh").write_text("export MINE=1\n")
    result = node.run("doctor", "--save-env", "env.sh", "--", "touch", "ran", status=2)
    assert "is not replaced" in result.words and not (node.directory / "ran").exists()
    assert (node.directory / "env.sh").read_text() == "export MINE=1\n"


@pytest.mark.sanitize("none")
def test_ctrl_c_keeps_what_was_proven(node):
    recent_cuda(node, "on cuInit sleep 0.4 if=CUDA_SLOWLY\non cuInit sleep 0.1")
    node.env["CUDA_SLOWLY"] = "1"
    with node.start("doctor", "--save-env", "fast.sh", "--", *LAUNCHER) as process:
        wait_for(lambda: "Trying the driver kept started" in process.stderr.readline())
        process.send_signal(signal.SIGINT)
        out, _ = process.communicate(timeout=30)
    assert process.returncode == 3 and "instead of" in out
    assert "\nunset CUDA_SLOWLY\n" in (node.directory / "fast.sh").read_text()
    assert list((node.directory / "tmp").iterdir()) == []


@pytest.mark.sanitize("none")
def test_on_pocl_a_planted_cause_is_cured_by_the_saved_file(node):
    need(importlib.util.find_spec("pyopencl"), "PyOpenCL")
    node.pocl()
    node.env["POCL_KERNEL_CACHE"] = "0"
    (node.directory / "job.py").write_text(PYOPENCL + MORE_KERNELS)
    run_job = f"{sys.executable} job.py"

    result = node.run("doctor", "--save-env", "fast.sh", "-o", "d.json", "--", *run_job.split())
    assert results(saved(node, "d.json"))["driver-cache"] == "helps", result.out
    assert list((node.directory / "tmp").iterdir()) == []
    assert "compiling, driver calls," in result.words
    # The cache is only turned on, and the trials have left it empty.
    assert "gpulife_directory" not in (node.directory / "fast.sh").read_text()
    cache = node.directory / "home/.cache/pocl/kcache"
    assert not list(cache.rglob("program.bc"))
    assert source(node, run_job).stdout == f"{sum(range(7, 1007))}\n"
    assert list(cache.rglob("program.bc"))


@pytest.mark.sanitize("none")
def test_a_slow_driver_that_the_program_does_not_use_is_left_out(node, any_loader):
    node.pocl()
    node.opencl("platform Slow\non clGetPlatformIDs sleep 0.6")
    program = (sys.executable, "-S", "-c", USES_ONE_PLATFORM)
    result = node.run("doctor", "--save-env", "fast.sh", "--format", "csv", "--", *program)
    assert [row["remedy"] for row in result.rows if row["advised"] == "true"] == ["own-driver"]
    (own,) = (row for row in result.rows if row["remedy"] == "own-driver")
    assert (
        own["proven_on"] == "part"
        and 0.4 < float(own["saves_s"]) < float(own["part_before_s"]) + 0.01
    )
    listed = source(node, f"{node.program} list").stdout
    assert "Portable" in listed and "Slow" not in listed


@pytest.mark.sanitize("none")
def test_bytecode_is_kept_beside_sources_that_can_be_written(node):
    node.env["PYTHONDONTWRITEBYTECODE"] = "1"
    (node.directory / "large.py").write_text(LARGE_SOURCE[: LARGE_SOURCE.index("def f4000")])
    result = node.run(
        "doctor", "--save-env", "fast.sh", "--", sys.executable, "-Sc", "import large"
    )
    assert "Python's bytecode kept" in result.out and "-m compileall" in result.out
    assert not (node.directory / "__pycache__").exists()
    show = "echo ${PYTHONPYCACHEPREFIX-none} ${PYTHONDONTWRITEBYTECODE-none}"
    assert source(node, show).stdout == "none none\n"

    before = (node.directory / "fast.sh").read_text()
    assert "Nothing to gain" in node.run("doctor", "--save-env", "fast.sh", "--", "true").out
    assert (node.directory / "fast.sh").read_text() == before
