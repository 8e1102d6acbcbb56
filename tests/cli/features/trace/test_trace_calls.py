"""What the tracer counts, times and names, on the simulated CUDA driver."""

import json
import shutil
import signal

import pytest
from sandbox import DATA
from tracing import WORK, calls, metrics, recent_cuda, script, trace


def named(sample):
    """The slowest calls that have a subject."""
    slowest = [each for each in sample["profile"] if each["kind"] == "slowest"]
    return {(each["name"], each["where"]) for each in slowest if "where" in each}


def test_only_launches_on_a_capturing_stream_are_captured_even_if_the_capture_fails(node):
    recent_cuda(node, "on cuStreamEndCapture error 901")
    program = """
context()
first, joined, other = (made("cuStreamCreate", 0) for _ in range(3))
cuda.cuStreamBeginCapture_v2(first, 0); cuda.cuStreamWaitEvent(joined, None, 0)
launch_on(first, 3); launch_on(joined, 4); launch_on(other, 20)
assert cuda.cuStreamEndCapture(first, None) == 901
launch_on(first, 1000)
"""
    result = trace(node, *script(program))
    found = metrics(result.sample)
    assert (found["launches.0"], found["captured_launches"]) == (1020, 7)
    assert result.findings == {}


def test_a_launch_goes_to_the_device_of_its_stream(node):
    recent_cuda(node, "devices 3")
    program = """
context(0); first = made("cuStreamCreate", 0)
context(1); second = made("cuStreamCreate", 0)
green = made("cuGreenCtxStreamCreate", made("cuGreenCtxCreate", None, 2, 1), 1, 0)
launch_on(first, 10); launch_on(second, 20); launch_on(None, 3); launch_on(green, 5)
cuda.cuLaunchKernelEx(words(1, 1, 1, 0, first.value, 0, 0), None, None, None)
"""
    result = trace(node, *script(program))
    assert [metrics(result.sample)[f"launches.{gpu}"] for gpu in range(3)] == [11, 23, 5]
    assert result.findings == {}


# In the simulated driver a device pointer is its device's number.
@pytest.mark.parametrize(
    "work, is_use",
    [
        ("cuMemcpyBatchAsync_v2(words(1), words(0), words(9), c_size_t(1))", True),
        ("cuMemsetD8_v2(c_void_p(1), 0, c_size_t(9))", True),
        ("cuMemsetD8_v2(c_void_p(0), 0, c_size_t(9))", False),
        ("cuMemPrefetchAsync(None, c_size_t(9), 1, None)", True),
        ("cuMemSetAccess(c_void_p(1), 9, (ctypes.c_int * 3)(1, 0, 3), c_size_t(1))", True),
        ("cuMemSetAccess(c_void_p(1), 9, (ctypes.c_int * 3)(1, 1, 3), c_size_t(1))", False),
        ("cuMemPoolSetAccess(None, None, c_size_t(0))", True),
    ],
)
def test_a_gpu_whose_memory_is_worked_on_is_in_use(node, work, is_use):
    recent_cuda(node, "devices 2")
    findings = trace(node, *script(f"context(1); {WORK}cuda.{work}")).findings
    assert list(findings) == ([] if is_use else ["context-unused"])


def test_a_context_takes_its_own_objects_with_it_and_no_others(node):
    recent_cuda(node, "devices 2")
    program = """
context(1); launch(); allocate(); allocate("cuMemAllocHost_v2")
doomed = context(0); launch()
[allocate() for _ in range(12)]; allocate("cuMemAllocHost_v2"); allocate("cuArrayCreate_v2")
made("cuStreamCreate", 0); allocate("cuMemAllocAsync")
cuda.cuCtxDestroy_v2(doomed)
"""
    result = trace(node, *script(program))
    found = metrics(result.sample)
    left = {name: count for name, count in found.items() if name.startswith("unreleased")}
    assert left == {"unreleased_contexts": 1, "unreleased_buffers": 3}
    assert found["pinned_bytes"] == 1024 and result.findings == {}


def test_a_release_after_the_driver_has_shut_down_is_no_leak(node):
    recent_cuda(node, "on cuMemFree error 4")
    program = WORK + "[cuda.cuMemFree_v2(allocate()) for _ in range(20)]"
    assert trace(node, *script(program)).findings == {}


def test_green_contexts_and_arrays_are_timed_and_several_are_no_repeat(node):
    recent_cuda(node, "on cuGreenCtxCreate sleep 0.1\non cuArrayCreate sleep 0.2")
    program = WORK + "[made('cuGreenCtxCreate', None, 0, 1) for _ in range(3)]\n"
    result = trace(node, *script(program + "cuda.cuArrayDestroy(allocate('cuArrayCreate_v2'))"))
    seconds = result.sample["seconds"]
    assert seconds["context"] >= 0.3 and seconds["buffer"] >= 0.2 and result.findings == {}


def test_builds_and_loads_are_named_by_their_kernels_or_their_library(node):
    slow = "cuModuleLoadDataEx cuLibraryLoadData cuKernelGetAttribute nvrtcCompileProgram"
    recent_cuda(node, "".join(f"on {call} sleep 0.05\n" for call in slow.split()))
    program = """
context()
module = made("cuModuleLoadDataEx", b".version 6.0 .entry _Z3fftPf .entry blur", 0, None, None)
[made("cuModuleGetFunction", module, name) for name in (b"_Z3fftPf", b"blur", b"blur")]
library = made("cuLibraryLoadData", ctypes.CDLL("libm.so.6").nextafter)
kernel = made("cuLibraryGetKernel", library, b"gemm")
[cuda.cuKernelGetAttribute(None, 0, kernel, 0) for _ in range(3)]
source = b'#if !defined(__global__) || defined(X)' + bytes([10])
source += b'/* A __global__ function uses L1 (a cache). */'
source += b'__global__ void __launch_bounds__(32) scale (float* p) {}'
cuda.nvrtcCompileProgram(made("nvrtcCreateProgram", source, None, 0, None, None), 0, None)
"""
    sample = trace(node, *script(program)).sample
    assert named(sample) >= {
        ("cuModuleLoadDataEx", "fft, blur"),
        ("cuLibraryLoadData", "libm.so.6"),
        ("cuKernelGetAttribute", "libm.so.6"),
        ("nvrtcCompileProgram", "scale"),
    }
    assert calls(sample)["cuKernelGetAttribute"] == 1


def test_the_drivers_destructors_are_part_of_the_exit_and_the_programs_are_not(node):
    recent_cuda(node, "on exit sleep 0.3")
    program = "import atexit; atexit.register(time.sleep, 0.5)\n" + WORK
    sample = trace(node, *script(program)).sample
    assert 0.3 <= metrics(sample)["destructor_time"] <= sample["seconds"]["exit"] < 0.8


def test_a_slow_launch_among_quick_ones_keeps_its_time_and_its_place(node):
    recent_cuda(node, "on cuLaunchKernel sleep 0.3 if=SLOW")
    program = "context(); launch(9000); os.environ['SLOW'] = '1'; launch()\n"
    sample = trace(node, *script(program + "del os.environ['SLOW']; launch(999)")).sample
    assert calls(sample)["cuLaunchKernel"] == metrics(sample)["launches.0"] == 10_000
    slowest = next(each for each in sample["profile"] if each["kind"] == "slowest")
    assert slowest["name"] == "cuLaunchKernel" and 0.3 <= slowest["seconds"] < 0.6
    assert slowest["seconds"] < sample["seconds"]["launch"] < sample["total_seconds"]


def test_launches_of_many_threads_are_all_counted_and_their_time_once(node):
    recent_cuda(node, "on cuLaunchKernel sleep 0.01\non cuCtxSynchronize sleep 0.5")
    program = """
context(); launch()
threads = [threading.Thread(target=launch, args=(50,)) for _ in range(40)]
threads.append(threading.Thread(target=cuda.cuCtxSynchronize))
began = time.monotonic()
[thread.start() for thread in threads]
[thread.join() for thread in threads]
print(time.monotonic() - began)
"""
    result = trace(node, *script(program))
    found = metrics(result.sample)
    assert found["launches.0"] == 2001
    assert 0.5 <= result.sample["seconds"]["launch"] + found["wait_time"] < float(result.out) + 0.2


def test_a_crash_in_a_later_launch_names_it(node):
    recent_cuda(node, "on cuLaunchKernel crash if=CRASH")
    program = "context(); launch(9); os.environ['CRASH'] = '1'; launch()"
    result = trace(node, *script(program), status=-signal.SIGSEGV)
    assert result.sample["failure"]["call"] == "cuLaunchKernel"
    assert metrics(result.sample)["launches.0"] == 9


def test_a_framework_may_keep_its_buffers(node):
    recent_cuda(node)
    shutil.copy(node.libraries / "libcuda.so.1", node.libraries / "libc10_cuda.so")
    program = WORK + "ctypes.CDLL('libc10_cuda.so'); [allocate() for _ in range(20)]"
    result = trace(node, *script(program))
    assert metrics(result.sample)["unreleased_buffers"] == 20 and result.findings == {}


def test_copies_whose_bytes_are_not_counted_are_not_shown_as_none(node):
    record = json.loads((DATA / "records/pocl-trace-clpeak.json").read_text())
    for copied, shown in (0, "0 B 0 B 0 B"), (1, "unknown unknown unknown"):
        metrics = record["series"][0]["samples"][0]["metrics"]
        for name in ("bytes_to_device.0", "bytes_from_device.0", "bytes_on_device.0"):
            metrics[name] = {"value": 0, "unit": "B"}
        metrics["copied_to_or_from.0"] = {"value": copied, "unit": "flag"}
        (node.directory / "trace.json").write_text(json.dumps(record))
        assert shown in node.run("show", "--steps", "trace.json").words
