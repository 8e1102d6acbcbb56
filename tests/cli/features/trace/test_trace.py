import json
import os
import re
import shutil
import signal

import jsonschema
import pytest
from sandbox import is_running, need, wait_for
from schema import SCHEMA, closed
from tracing import PROGRAMS, WORK, calls, metrics, recent_cuda, script, trace


@pytest.mark.parametrize("binding", ["lazy", "now", "no-plt"])
def test_a_linked_programs_calls_are_counted_exactly(node, binding):
    recent_cuda(node, "on cuInit sleep 0.2")
    result = trace(node, PROGRAMS / f"launcher-{binding}", 1000, "fake")
    assert calls(result.sample) == {
        "cuInit": 1,
        "cuDevicePrimaryCtxRetain": 1,
        "cuModuleLoadDataEx": 1,
        "cuModuleGetFunction": 1,
        "cuLaunchKernel": 1000,
        "cuCtxSynchronize": 1,
    }
    assert result.sample["seconds"]["discovery"] >= 0.2 and result.findings == {}
    assert re.search(r"\ndriver +cuInit ", result.err) and float(result.out) > 0
    assert re.search(r"Slowest calls .*\ncuInit ", node.run("show", "--steps", "t.json").out)
    jsonschema.validate(result.record, closed(SCHEMA))
    assert node.run("show", "t.json").out in result.err


@pytest.mark.parametrize("lookup", ["cuGetProcAddress", "cuGetProcAddress_v2"])
def test_entry_points_fetched_as_the_runtime_does_are_seen(node, lookup):
    recent_cuda(node)
    program = f"""
lookup = fetched("cuGetProcAddress", cuda.{lookup})
fetched("cuInit", lookup)(0)
fetched("cuCtxCreate", lookup)(byref(c_void_p()), None, 0, 0)
launch(3, fetched("cuLaunchKernel", lookup))
"""
    sample = trace(node, *script(program)).sample
    assert calls(sample) == {"cuInit": 1, "cuCtxCreate": 1, "cuLaunchKernel": 3}


def test_work_is_counted_per_device_and_the_first_launch_is_split(node):
    recent_cuda(node, "devices 2\non cuDevicePrimaryCtxRetain sleep 0.3 device=1")
    program = "context(1); time.sleep(0.6); launch(2); copy_in(500); context(0); launch(5)\n"
    found = metrics(trace(node, *script(program + "cuda.cuGraphLaunch(None, None)")).sample)
    expected = {"launches.0": 2, "bytes_to_device.0": 500, "launches.1": 5, "graph_launches.1": 1}
    assert expected.items() <= found.items()
    assert 0.3 <= found["driver_before_launch"] < 0.6 <= found["first_launch"] - 0.3


def test_overlapping_threads_are_counted_once(node):
    recent_cuda(node, "on cuMemAlloc sleep 0.5\non cuModuleLoadDataEx sleep 0.5")
    program = """
context()
threads = [threading.Thread(target=work) for work in (allocate, allocate, allocate, build)]
[thread.start() for thread in threads]
[thread.join() for thread in threads]
"""
    sample = trace(node, *script(program)).sample
    assert calls(sample)["cuMemAlloc"] == 3
    assert 0.5 <= sample["seconds"]["buffer"] + sample["seconds"]["build"] < 0.9


def test_each_child_gets_a_row_and_its_launch_counts_for_the_tree(node):
    recent_cuda(node)
    child = [str(PROGRAMS / "launcher-lazy"), "4", "fake"]
    result = trace(node, *script(f"context(); subprocess.run({child}); subprocess.run({child})"))
    children = result.record["series"][1:]
    assert [s["condition"]["program"] for s in children] == ["launcher-lazy", "launcher-lazy #2"]
    assert metrics(children[1]["samples"][0])["launches.0"] == 4
    assert "gpu-unused" not in result.findings


FORK = "pid = os.fork()\nif pid == 0:\n    {}; os._exit(0)\nos.wait()\n"
# Id: the scenario, a program that raises the finding, and a near miss.
FINDINGS = {
    "gpu-unused": ("", "context(); copy_in(9)", "context(); cuda.cuGraphLaunch(None, None)"),
    "call-failed": ("on cuInit error 803 time=1", "cuda.cuInit(0)", "cuda.cuInit(0)"),
    "no-gpu-api": ("", "pass", "cuda.cuInit(0)"),
    "eager-loading": (
        "on cuModuleLoadDataEx sleep 0.6",
        "os.environ['CUDA_MODULE_LOADING'] = 'EAGER'\n" + WORK + "build()",
        WORK + "build()",
    ),
    "jit-slow": (
        "on cuModuleLoadDataEx sleep 0.6",
        WORK + "ctypes.CDLL('libnvidia-ptxjitcompiler.so.1'); build()",
        WORK + "ctypes.CDLL('libnvidia-ptxjitcompiler.so.1')",
    ),
    "repeated-build": (
        "on cuModuleLoadDataEx sleep 0.02",
        WORK + "[build() for i in 'abc']",
        WORK + "[build(i) for i in 'abc']",
    ),
    "contexts-repeated": ("devices 3", WORK * 3, "for i in range(3): context(i); launch()"),
    "context-unused": ("devices 2", "context(1); " + WORK, "context(1); copy_in(9); " + WORK),
    "never-released": (
        "",
        WORK + "[allocate() for i in range(20)]",
        WORK + "[cuda.cuMemFree_v2(allocate()) for i in range(20)]",
    ),
    "fork-after-init": ("", WORK + FORK.format("cuda.cuInit(0)"), FORK.format(WORK.strip()) + WORK),
    "pageable-copies": (
        "on cuMemcpyHtoD sleep 0.1",
        WORK + "copy_in(1 << 28)",
        WORK + "copy_in(1 << 28, allocate('cuMemAllocHost_v2'))",
    ),
    "not-traced": (
        "",
        "context(); subprocess.run(['/bin/sleep', '0.6'], env={})",
        WORK + "subprocess.run(['/bin/sleep', '0.6'])",
    ),
}


@pytest.mark.parametrize("finding", FINDINGS)
def test_a_finding_is_raised_alone_and_not_by_its_near_miss(node, finding):
    scenario, faulty, near_miss = FINDINGS[finding]
    recent_cuda(node, scenario)
    shutil.copy(node.libraries / "libcuda.so.1", node.libraries / "libnvidia-ptxjitcompiler.so.1")
    assert set(trace(node, *script(faulty)).findings) == {finding}
    assert set(trace(node, *script(near_miss)).findings) == set()


def test_a_build_that_a_cache_may_save_is_not_said_to_cost_each_start(node):
    scenario, faulty, _ = FINDINGS["jit-slow"]
    recent_cuda(node, scenario)
    shutil.copy(node.libraries / "libcuda.so.1", node.libraries / "libnvidia-ptxjitcompiler.so.1")
    assert re.search(r"jit-slow, suspected, .* in this run\n", trace(node, *script(faulty)).err)


def test_a_trace_leads_with_a_compile_cache_that_is_off(node):
    scenario, faulty, _ = FINDINGS["jit-slow"]
    recent_cuda(node, scenario)
    shutil.copy(node.libraries / "libcuda.so.1", node.libraries / "libnvidia-ptxjitcompiler.so.1")
    node.env["CUDA_CACHE_DISABLE"] = "1"
    report = trace(node, *script(faulty)).err
    assert "- CUDA_CACHE_DISABLE=1 turns the driver's compile cache off.\n" in report
    assert "unset CUDA_CACHE_DISABLE\n" in report and "binaries" not in report
    assert report.count("gpulife doctor") == 1


def test_failed_and_captured_launches_are_not_launches(node):
    recent_cuda(node, "on cuLaunchKernel error 209 if=FAIL")
    result = trace(node, *script("os.environ['FAIL'] = '1'; context(); cuda.cuLaunchKernel(None)"))
    assert list(result.findings) == ["call-failed"] and "no binary for this GPU" in result.words
    program = "context(); cuda.cuStreamBeginCapture_v2(0, 0); launch(9)\n"
    program += "cuda.cuStreamEndCapture(0, 0)"
    found = metrics(trace(node, *script(program + "; launch(2)")).sample)
    assert (found["launches.0"], found["captured_launches"]) == (2, 9)


def test_a_runtime_that_meets_a_stub_did_try_the_gpu(node):
    recent_cuda(node, "on cuGetProcAddress error 34")
    result = trace(node, *script("cuda.cuGetProcAddress(b'cuInit', byref(c_void_p()), 0, 0)"))
    assert list(result.findings) == ["call-failed"] and "stub" in result.words


def test_the_target_of_a_copy_between_gpus_is_in_use(node):
    recent_cuda(node, "devices 2")
    copy = "cuda.cuMemcpyDtoD_v2(c_void_p(1), None, c_size_t(9))"
    assert trace(node, *script("context(1); " + WORK + copy)).findings == {}


def test_a_reset_ends_the_context_and_all_that_it_held(node):
    recent_cuda(node)
    program = """
cuda.cuInit(0)
for i in range(12):
    handle = c_void_p()
    cuda.cuDevicePrimaryCtxRetain(byref(handle), 0); cuda.cuCtxSetCurrent(handle)
    allocate(); launch(); cuda.cuDevicePrimaryCtxReset_v2(0)
"""
    assert list(trace(node, *script(program)).findings) == ["contexts-repeated"]


def test_a_child_killed_inside_a_call_is_timed_and_no_claim_is_made(node):
    recent_cuda(node, "on cuMemAlloc sleep 30")
    child = script("import signal; context(); signal.alarm(1); allocate()")
    result = trace(node, "sh", "-c", '"$@"; true', "sh", *child)
    assert result.findings == {} and "last seen inside cuMemAlloc" in result.words
    assert result.record["series"][1]["samples"][0]["seconds"]["buffer"] > 0.3


def test_a_program_that_failed_is_only_suspected_of_not_using_the_gpu(node):
    recent_cuda(node)
    finding = trace(node, *script("context(); sys.exit(3)"), status=3).findings["gpu-unused"]
    assert not finding["confirmed"] and "exit status 3" in finding["evidence"][-1]


def test_a_program_that_cannot_be_traced_is_reported_as_that(node):
    need((PROGRAMS / "static-sleeper").exists(), "a static C library")
    findings = trace(node, PROGRAMS / "static-sleeper").findings
    assert list(findings) == ["not-traced"]
    assert "static or setuid" in findings["not-traced"]["evidence"][0]


def test_a_crash_is_passed_on_and_the_report_names_the_call_in_progress(node):
    recent_cuda(node, "on cuInit sleep 0.2\non cuMemAlloc crash")
    result = trace(node, *script("context(); allocate()"), status=-signal.SIGSEGV)
    assert "crashed in buffer, cuMemAlloc: SIGSEGV" in result.words
    assert result.sample["seconds"]["discovery"] >= 0.2 and result.findings == {}


def test_streams_arguments_and_status_pass_through(node):
    command = ("sh", "-c", 'cat; echo "$1" >&2; exit 7', "sh", "--format")
    result = node.run("trace", "--", *command, stdin="in\n", status=7)
    assert result.out == "in\n" and result.err.startswith("--format\n")
    assert "No such file" in node.run("trace", "--", "no-such-program", status=127).err
    assert "needs a program" in node.run("trace", status=2).err
    node.run("trace", "--timeline", "no/t.json", "--", "touch", "ran", status=2)
    assert not (node.directory / "ran").exists()


def test_a_signal_reaches_the_program_and_no_claim_is_made_of_its_short_life(node):
    recent_cuda(node)
    program = "import signal; signal.signal(15, lambda *_: sys.exit(5))\n"
    program += "context(); print(os.getpid(), flush=True); time.sleep(60)"
    with node.start("trace", "--", *script(program)) as process:
        process.stdout.readline()
        process.terminate()
        _, err = process.communicate(timeout=30)
    assert process.returncode == 5 and "gpu-unused" not in err
    assert "exited with status 5 before its first kernel." in err and "no kernel" not in err
    with node.start("trace", "--", *script(program)) as process:
        pid = int(process.stdout.readline())
        process.kill()
    wait_for(lambda: not is_running(pid))


def test_the_users_own_preload_keeps_working(node):
    recent_cuda(node)
    preload = f"LD_PRELOAD={node.libraries}/libcuda.so.1"
    result = trace(node, "env", preload, *script("ctypes.CDLL(None).cuInit(0)"))
    assert calls(result.sample) == {"cuInit": 1}


@pytest.mark.sanitize("none")
def test_repeated_runs_let_diff_compare_an_application_across_drivers(node):
    for name, delay in (("old", 0.05), ("new", 0.4)):
        recent_cuda(node, f"on cuModuleLoadDataEx sleep {delay}")
        node.run("trace", "--runs", 5, "-o", name, "--", PROGRAMS / "launcher-lazy", 1, "fake")
    assert node.run("diff", "old", "new", status=1).out.startswith("Regression: Compilation")


@pytest.mark.sanitize("none")
def test_the_timeline_is_bounded_and_keeps_the_end_of_the_program(node):
    recent_cuda(node)
    result = trace(
        node, PROGRAMS / "launcher-lazy", 400_000, "fake", flags=("--timeline", "tl.json")
    )
    timeline = json.loads((node.directory / "tl.json").read_text())
    spans = [event for event in timeline["traceEvents"] if event["ph"] == "X"]
    spans = [span for span in spans if span["name"] != "destructors" and span["cat"] != "account"]
    assert spans[0]["name"] == "cuInit" and {"ts", "dur", "pid", "tid"} <= set(spans[0])
    assert len(spans) == 150_004 and timeline["otherData"]["dropped_calls"] == 250_001
    assert metrics(result.sample)["launches.0"] == 400_000


@pytest.mark.parametrize(
    "variables, name",
    [
        ({"OMPI_COMM_WORLD_RANK": "0", "OMPI_COMM_WORLD_SIZE": "2"}, "t.rank0.json"),
        ({"SLURM_PROCID": "3", "SLURM_STEP_NUM_TASKS": "4"}, "t.rank3.json"),
        ({"SLURM_PROCID": "0", "SLURM_NTASKS": "4"}, "t.json"),
    ],
)
def test_each_rank_writes_its_own_record(node, variables, name):
    node.env |= variables
    node.run("trace", "-o", "t.json", "--", "true")
    assert [file for file in os.listdir(node.directory) if file.endswith(".json")] == [name]
