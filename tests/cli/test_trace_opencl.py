"""Real programs, on PoCL."""

import importlib.util
import shutil
import sys

from sandbox import BUILD, need
from test_trace import calls, metrics, trace

PYOPENCL = """
import numpy, pyopencl as cl
context = cl.Context(cl.get_platforms()[0].get_devices())
queue = cl.CommandQueue(context)
data = numpy.arange(1000, dtype=numpy.int32)
buffer = cl.Buffer(context, cl.mem_flags.READ_WRITE, data.nbytes)
cl.enqueue_copy(queue, buffer, data)
kernel = cl.Program(context, "kernel void up(global int* p) { ++p[get_global_id(0)]; }").build().up
for _ in range(7):
    kernel(queue, data.shape, None, buffer)
cl.enqueue_copy(queue, data, buffer)
print(data.sum())
"""


def test_pyopencl_gives_its_result_and_is_counted_under_either_loader(node, any_loader):
    need(importlib.util.find_spec("pyopencl"), "PyOpenCL")
    node.pocl()
    result = trace(node, sys.executable, "-c", PYOPENCL)
    assert result.out == f"{sum(range(7, 1007))}\n"
    expected = {"launches.0": 7, "bytes_to_device.0": 4000, "bytes_from_device.0": 4000}
    assert expected.items() <= metrics(result.sample).items()
    assert result.findings["cpu-device"]["severity"] == "warning"
    assert "not-traced" not in result.findings


def test_the_users_layers_keep_working(node):
    need(importlib.util.find_spec("pyopencl"), "PyOpenCL")
    node.pocl()
    node.env["OPENCL_LAYERS"] = str(BUILD / "tests/programs/counting-layer.so")
    result = trace(node, sys.executable, "-c", PYOPENCL)
    assert (
        result.err.count("layer saw a launch")
        == calls(result.sample)["clEnqueueNDRangeKernel"]
        == 7
    )


def test_clpeak(node):
    need(shutil.which("clpeak"), "clpeak")
    node.pocl()
    result = trace(node, "clpeak", "--kernel-latency")
    assert "Kernel launch latency" in result.out and "not-traced" not in result.findings
    assert metrics(result.sample)["launches.0"] > 1000 and result.sample["seconds"]["build"] > 0


def test_the_ufo_framework(node):
    need(shutil.which("ufo-launch"), "ufo-launch")
    node.pocl()
    node.env["UFO_DEVICE_TYPE"] = "cpu"
    pipeline = "dummy-data width=256 height=256 number=4 ! fft ! filter ! ifft ! null"
    # On PoCL it now and then crashes by itself; the report must hold either way.
    result = trace(node, "ufo-launch", *pipeline.split(), status="any")
    assert calls(result.sample)["clBuildProgram"] >= 1 and "gpu-unused" not in result.findings
    if result.status == 0:
        assert metrics(result.sample)["launches.0"] >= 12
    else:
        assert result.sample["status"] == "crash"
