"""Real programs, on PoCL."""

import importlib.util
import shutil
import sys

import pytest
from sandbox import BUILD, need
from tracing import PYOPENCL, calls, metrics, trace

pytestmark = pytest.mark.sanitize("none")


def test_pyopencl_gives_its_result_and_is_counted_under_either_loader(
    node, any_loader, shared_pocl_cache
):
    need(importlib.util.find_spec("pyopencl"), "PyOpenCL")
    node.pocl()
    result = trace(node, sys.executable, "-c", PYOPENCL)
    assert result.out == f"{sum(range(7, 1007))}\n"
    expected = {"launches.0": 7, "bytes_to_device.0": 4000, "bytes_from_device.0": 4000}
    assert expected.items() <= metrics(result.sample).items()
    assert "cpu-device" not in result.findings, "this machine has no GPU to prefer"
    assert "not-traced" not in result.findings


def test_the_users_layers_keep_working(node, shared_pocl_cache):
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
    pipeline = "dummy-data width=256 height=256 number=4 ! flip ! flip ! flip ! null"
    # On PoCL it now and then crashes by itself; the report must hold either way.
    result = trace(node, "ufo-launch", *pipeline.split(), status="any")
    assert calls(result.sample)["clBuildProgram"] >= 1 and "gpu-unused" not in result.findings
    if result.status == 0:
        assert metrics(result.sample)["launches.0"] >= 12
    else:
        assert result.sample["status"] == "crash"


COMPILE_AND_LINK = """
import pyopencl as cl
context = cl.Context(cl.get_platforms()[0].get_devices()[:1])
def compiled(source):
    return cl.Program(context, source).compile()
cl.link_program(context, [compiled("kernel void alone() {}")])
cl.link_program(context, [compiled("void help(void) {}"), compiled("kernel void joined() {}")])
"""


def test_a_compile_is_named_by_the_kernels_that_it_is_linked_into(node, shared_pocl_cache):
    need(importlib.util.find_spec("pyopencl"), "PyOpenCL")
    node.pocl()
    builds = trace(node, sys.executable, "-c", COMPILE_AND_LINK).sample["startup_evidence"][
        "builds"
    ]
    names = [build.get("name", "") for build in builds if build["call"] == "clCompileProgram"]
    assert sorted(names) == ["alone", "joined", "joined"]


COMMAND_BUFFER = """
import ctypes as c
from ctypes import byref, c_int, c_size_t, c_void_p as handle
cl = c.CDLL("libOpenCL.so.1")
def made(function, *arguments):
    function.restype = handle
    return handle(function(*arguments))
platform, device = handle(), handle()
cl.clGetPlatformIDs(1, byref(platform), None)
cl.clGetDeviceIDs(platform, c_size_t(0xFFFFFFFF), 1, byref(device), None)
def extension(name):
    address = made(cl.clGetExtensionFunctionAddressForPlatform, platform, name)
    return c.CFUNCTYPE(c_int)(address.value)
context = made(cl.clCreateContext, None, 1, byref(device), None, None, None)
queue = made(cl.clCreateCommandQueue, context, device, c_size_t(0), None)
source = c.c_char_p(b"kernel void first() {} kernel void second() {}")
program = made(cl.clCreateProgramWithSource, context, 1, byref(source), None, None)
assert cl.clBuildProgram(program, 0, None, None, None, None) == 0
assert cl.clGetProgramInfo(program, 0x1165, c_size_t(8), byref(c_size_t()), None) == 0
assert cl.clGetProgramInfo(program, 0x1162, c_size_t(8), byref(c_size_t()), None) == 0
kernel = made(cl.clCreateKernel, program, b"first", None)
commands = made(extension(b"clCreateCommandBufferKHR"), 1, byref(queue), None, None)
shape = (1, None, byref(c_size_t(1)), None, 0, None, None, None)
assert extension(b"clCommandNDRangeKernelKHR")(commands, None, None, kernel, *shape) == 0
assert extension(b"clFinalizeCommandBufferKHR")(commands) == 0
for _ in range(3):
    assert extension(b"clEnqueueCommandBufferKHR")(0, None, commands, 0, None, None) == 0
    cl.clFinish(queue)
    cl.clSVMFree(context, made(cl.clSVMAlloc, context, c_size_t(1), c_size_t(64), 0))
"""


@pytest.mark.sanitize("first")
def test_command_buffers_late_compilation_and_calls_without_a_status(node):
    node.pocl()
    result = trace(node, sys.executable, "-c", COMMAND_BUFFER)
    found, profile = metrics(result.sample), result.sample["profile"]
    assert (found["graph_launches.0"], found["captured_launches"]) == (3, 1)
    assert "gpu-unused" not in result.findings
    assert calls(result.sample)["clSVMFree"] == 3 and all(e["kind"] != "failed" for e in profile)
    assert calls(result.sample)["clGetProgramInfo"] == 1
    late = [e for e in profile if (e["kind"], e["name"]) == ("slowest", "clGetProgramInfo")]
    assert late[0]["where"] == "first, second" and late[0]["step"] == "build"
