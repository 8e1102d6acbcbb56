"""What a trace calls the costly work of a start, and who it says asked for it."""

import importlib.util
import json
import re
import shutil
import socket
import sys
import threading
import time

import pytest
from sandbox import need
from tracing import PROGRAMS, metrics, recent_cuda, trace

NVRTC = """import ctypes, os
from cuda_script import *
def compile(*options, source=b"__global__ void scale() {}"):
    program = made("nvrtcCreateProgram", source, None, 0, None, None)
    texts = (ctypes.c_char_p * len(options))(*map(str.encode, options))
    cuda.nvrtcCompileProgram(program, len(options), texts)
context(); launch()
"""


def job(node, text):
    (node.directory / "job.py").write_text(text)
    return sys.executable, "job.py"


def flowing(text):
    return " ".join(text.split())


def seconds_in(sample, kind, name):
    parts = sample["startup"] + sample.get("after_ready", [])
    return sum(part["seconds"] for part in parts if part["kind"] == kind and name in part["name"])


@pytest.mark.sanitize("none")
def test_a_librarys_build_names_it_and_the_line_and_is_not_the_users_to_ship(node):
    recent_cuda(node, "on nvrtcCompileProgram sleep 0.55")
    shutil.copy(PROGRAMS / "kernel-library.so", node.libraries / "libcudnn_graph.so.9")
    command = job(node, NVRTC + "ctypes.CDLL('libcudnn_graph.so.9').convolve()")
    report = flowing(trace(node, *command, flags=("--runs", "2")).err)
    assert re.search(r"libcudnn_graph.so.9 asked for \d+ ms in the last run, at job.py:8\.", report)
    assert re.search(r"1 build of the last run \(.*?\) had the same source and options", report)
    assert "cudnn.benchmark = False" in report and "Ship binaries" not in report


def test_an_option_that_changes_is_named_and_no_value_is_kept(node):
    recent_cuda(node, "on nvrtcCompileProgram sleep 0.55")
    options = "f'-DJOB={os.getpid()}', '-D NAME=\"a -hunter2\"', '-I/home/alice/kernels'"
    result = trace(node, *job(node, f"{NVRTC}compile({options})"), flags=("--runs", "2"))
    report = flowing(result.err)
    assert "-DJOB differed. The process id is in -DJOB." in report
    assert "own code asked for" in report and "at job.py:6." in report
    assert "Keep -DJOB the same in every run" in report and "CUDA_CACHE_MAXSIZE" not in report
    (build,) = [each for each in result.sample["startup_evidence"]["builds"] if "source" in each]
    assert [option["name"] for option in build["options"]] == ["-DJOB", "-DNAME", "-I"]
    assert not re.search("hunter2|alice", json.dumps(result.record))


def test_builds_whose_source_is_not_seen_are_matched_by_their_code(node):
    recent_cuda(node, "on nvrtcCompileProgram sleep 0.01")
    program = """import struct
def cubin(code, names):
    header = struct.pack("<4s36xQ12xH2x", b"\\x7fELF", 64, 1)
    return header + struct.pack("<4xIQ8xQQ24x64s64s", 1, 6, 128, 64, code, names)
pid = b"%d" % os.getpid()
same = b"one", b"one", b"call _ZN9_INTERNAL_%s1f;" % pid, cubin(b"a", pid)
for code in *same, pid, cubin(pid, b""):
    cuda.nvrtcCompileProgram(code, 0, None)
gone = made("nvrtcCreateProgram", b"__global__ void gone() {}", None, 0, None, None)
cuda.nvrtcDestroyProgram(ctypes.byref(gone))
cuda.nvrtcCompileProgram(gone, 0, None)
"""
    result = trace(node, *job(node, NVRTC + program), flags=("--runs", "2", "--steps"))
    report = flowing(result.err)
    assert re.search(r"4 builds of the last run \([^)]*\) had the same source and options", report)
    assert re.search(r"2 builds of the last run \([^)]*\) had no match", report)
    assert not metrics(result.sample).get("repeated_builds") and "gone (" not in report


def test_builds_repeated_within_a_run_are_not_blamed_on_a_cache(node):
    recent_cuda(node, "on nvrtcCompileProgram sleep 0.07")
    result = trace(node, *job(node, NVRTC + "for _ in range(9): compile()\ncompile('-DOTHER')"))
    assert set(result.findings) == {"repeated-build"}
    assert metrics(result.sample)["repeated_builds"] == 8
    assert "repeated nvrtcCompileProgram for scale, at job.py:6." in flowing(result.err)


@pytest.mark.sanitize("none")
def test_compiling_at_the_first_launch_is_compiling_and_a_long_kernel_is_a_wait(node):
    need(importlib.util.find_spec("pyopencl"), "PyOpenCL")
    node.pocl()
    node.env |= {"POCL_WORK_GROUP_METHOD": "repl", "POCL_KERNEL_CACHE": "0"}
    program = """import numpy, pyopencl as cl, time
context = cl.Context(cl.get_platforms()[0].get_devices()[:1])
queue = cl.CommandQueue(context)
source = '''kernel void spin(global float* a, int n) { local float s[96]; int i = get_local_id(0);
  s[i] = a[i]; barrier(CLK_LOCAL_MEM_FENCE); float x = s[(i + 1) % 96];
  if (i == 0) for (int k = 0; k < n; ++k) x = x * 0.5f + 1; a[i] = x; }'''
spin = cl.Program(context, source).build(cache_dir=False).spin
buffer = cl.Buffer(context, cl.mem_flags.READ_WRITE, 4 * 96)
spin(queue, (96,), (96,), buffer, numpy.int32(1))
queue.finish()
spin(queue, (96,), (96,), buffer, numpy.int32(200_000_000)).wait()
"""
    result = trace(node, *job(node, program), flags=("--steps",))
    compiling = seconds_in(result.sample, "compile", "clFinish")
    assert compiling > seconds_in(result.sample, "driver", "clFinish"), result.err
    waiting = seconds_in(result.sample, "driver", "clWaitForEvents")
    assert waiting > 0.1 and seconds_in(result.sample, "compile", "clWaitForEvents") < waiting / 20
    assert re.search(r"the driver, in clFinish .* job.py:10\n", result.err)
    assert re.search(r"the program .* job.py:7\n", result.err)


@pytest.mark.parametrize(
    "wait",
    [
        "socket.create_connection(peer).recv(1)",
        "socket.create_connection(peer, timeout=9).recv(1)",
        "s = socket.create_connection(peer); select.select([s], [], [])",
        "s = socket.create_connection(peer); e = select.epoll(); e.register(s, 1); e.poll()",
    ],
)
def test_a_wait_for_the_network_names_its_peer_unless_redacted(node, wait):
    def answer_late():
        with server.accept()[0]:
            time.sleep(0.3)

    with socket.create_server(("127.0.0.1", 0)) as server:
        peer = server.getsockname()
        threading.Thread(target=answer_late, daemon=True).start()
        result = trace(node, *job(node, f"import select, socket\npeer = {peer}\n{wait}"))
    address = f"127.0.0.1:{peer[1]}"
    named = [part["seconds"] for part in result.sample["startup"] if part.get("peer") == address]
    assert sum(named) > 0.15 and f"network, {address}" in result.err
    assert "127.0.0.1" not in node.run("show", "--redact", "--format", "json", "t.json").out


def test_a_large_import_is_split_at_the_lines_that_chose_it(node):
    packages = node.directory / "site-packages"
    for name, text in {
        "frame/__init__.py": "import frame.core\ndef tune():\n    import frame.tuner",
        "frame/core.py": "import time; time.sleep(0.5)",
        "frame/tuner.py": "import time; time.sleep(0.5)\nimport algebra",
        "frame/layers.py": "",
        "algebra/__init__.py": "import time; time.sleep(0.5)",
    }.items():
        (packages / name).parent.mkdir(parents=True, exist_ok=True)
        (packages / name).write_text(text)
    node.env["PYTHONPATH"] = str(packages)
    result = trace(node, *job(node, "import frame.layers\nframe.tune()"), flags=("--steps",))
    imports = result.sample["startup_evidence"]["large_imports"]
    found = {each["module"]: each for each in imports if each["seconds"] > 0.1}
    assert {name: (each["python_line"], each["program_line"]) for name, each in found.items()} == {
        "frame": ("job.py:1", "job.py:1"),
        "frame.tuner": ("frame/__init__.py:3", "job.py:2"),
        "algebra": ("frame/tuner.py:2", "job.py:2"),
    }
    assert 0.7 < found["frame.tuner"]["seconds"] < 1.4
    assert re.search(r"frame.tuner +[\d.]+ m?s +job.py:2, through frame/__init__.py:3", result.err)
    assert seconds_in(result.sample, "import", "frame.") == 0


@pytest.mark.sanitize("none")
def test_the_doctor_compares_the_builds_of_its_runs(node):
    recent_cuda(node, "on nvrtcCompileProgram sleep 0.15")
    command = job(node, NVRTC + "compile(f'-DJOB={os.getpid()}')")
    report = node.run("doctor", "--budget", "4", "--", *command, status="any")
    assert "The process id is in -DJOB" in flowing(report.out + report.err)
