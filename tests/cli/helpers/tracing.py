"""Programs to trace, and a run of `gpulife trace` on them."""

import json
import shutil
import sys

from sandbox import BUILD, DRIVERS, SOURCE, Driver

PROGRAMS = BUILD / "tests/programs"
LARGE_SOURCE = "".join(f"def f{i}(x): return [x + {i}, {{x: 2}}]\n" for i in range(15_000))
WORK = "context(); launch()\n"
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
MORE_KERNELS = """
for name in "abc":
    program = cl.Program(context, f"kernel void {name}() {{}}").build()
    getattr(program, name)(queue, (1,), None).wait()
"""


def recent_cuda(node, scenario=""):
    shutil.copy(DRIVERS / "recent/libcuda.so.1", node.libraries)
    node.env.pop("CUDA_VISIBLE_DEVICES", None)
    node.env["PYTHONPATH"] = str(SOURCE / "tests/cli/helpers")
    return Driver(node.libraries, scenario)


def script(text):
    preamble = "import os, subprocess, sys, threading, time\nfrom cuda_script import *\n"
    return (sys.executable, "-c", preamble + text)


def trace(node, *command, flags=(), status=0):
    result = node.run("trace", "-o", "t.json", *flags, "--", *command, status=status)
    result.record = json.loads((node.directory / "t.json").read_text())
    result.findings = {each["id"]: each for each in result.record["findings"]}
    result.sample = result.record["series"][0]["samples"][0]
    return result


def calls(sample):
    return {each["name"]: each["calls"] for each in sample["profile"] if each["kind"] == "api"}


def metrics(sample):
    return {name: metric["value"] for name, metric in sample["metrics"].items()}
