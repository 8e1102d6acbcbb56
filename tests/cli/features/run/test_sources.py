import shutil
from pathlib import Path

import pytest
from sandbox import DRIVERS, Driver, need

PTX = """.version 6.0
// .entry not_this
.visible .entry first() { ret; }
.entry second() { ret; }
"""


def test_the_users_ptx_is_built_and_its_kernels_created_but_not_launched(node):
    driver = node.cuda()
    node.opencl()
    (node.directory / "mine.PTX").write_text(PTX, encoding="utf-8-sig", newline="\r\n")
    (row,) = node.run("--source", "mine.PTX", "--runs", 1, "--format", "csv").rows
    assert (row["backend"], row["launch_s"], row["condition"]) == ("cuda", "", "source mine.PTX")
    events = {key for key in driver.journal[0] if key.startswith(("kernel", "launched"))}
    assert events == {"kernel first", "kernel second"}


def test_a_source_that_the_backend_cannot_build_is_wrong_usage(node):
    node.cuda()
    (node.directory / "a.cl").write_text("kernel void a() {}")
    (node.directory / "binary.ptx").write_bytes(b"\x7fELF\0\0x")
    assert "cuda builds .ptx and .cu" in node.run("--source=a.cl", "--backend=cuda", status=2).err
    assert "not text" in node.run("--source", "binary.ptx", status=2).err


def test_bad_ptx_shows_the_drivers_log(node):
    node.cuda()
    (node.directory / "bad.ptx").write_text("nonsense")
    words = node.run("--source", "bad.ptx", status=3).words
    assert "CUDA_ERROR_INVALID_PTX (218); no .version directive" in words


@pytest.mark.sanitize("none")
def test_cuda_source_goes_through_nvrtc_with_the_options(node):
    need(Path("/usr/local/cuda/lib64/libnvrtc.so").exists(), "NVRTC")
    driver = node.cuda("newest-ptx 99")
    node.env["ASAN_OPTIONS"] += ":detect_leaks=0"  # NVRTC's own.
    (node.directory / "a.cu").write_text('extern "C" __global__ void fill(int* p) { *p = N; }')
    assert '"N" is undefined' in node.run("--source", "a.cu", status=3).words
    # NVRTC's cache lives behind private entry points of libcuda, which the stand-in lacks.
    node.run("--source", "a.cu", "--build-options", "-DN=1 --no-cache", "--runs", 1)
    assert "kernel fill" in driver.journal[0]


def write_project(node, name, text):
    """A source and its header in a directory of their own, and another header elsewhere."""
    for path, content in (("my src/near.h", "#define NEAR 1"), ("far/far.h", "#define FAR 2")):
        (node.directory / path).parent.mkdir()
        (node.directory / path).write_text(content + "\n")
    (node.directory / "my src" / name).write_text('#include "near.h"\n#include "far.h"\n' + text)
    return f"my src/{name}"


def check_headers(node, source, options=""):
    words = node.run("--source", source, "--build-options", options or "-w", status=3).words
    assert source in words and "far.h" in words
    assert "Add its directory with --build-options '-I DIRECTORY'" in words
    node.run("--source", source, "--build-options", f"-I far {options}", "--runs", 1)


def test_cuda_source_finds_its_own_headers_and_the_toolkits(node):
    need(Path("/usr/local/cuda/include/cuda_fp16.h").exists(), "NVRTC and its headers")
    node.cuda("newest-ptx 99")
    node.env["ASAN_OPTIONS"] += ":detect_leaks=0"
    text = (
        "#include <cuda_fp16.h>\n__global__ void f(__half* p) { *p = __int2half_rn(NEAR + FAR); }"
    )
    check_headers(node, write_project(node, "a.cu", text), "--no-cache")


@pytest.mark.sanitize("none")
def test_opencl_source_finds_its_own_headers(node):
    node.pocl()
    text = "kernel void f(global int* p) { *p = NEAR + FAR; }"
    check_headers(node, write_project(node, "a.cl", text))


def test_diff_names_a_changed_header(node):
    node.opencl()
    source = write_project(node, "a.cl", "kernel void f() {}")
    (node.directory / "far/far.h").write_text('#include "far.h"\n# include <deep.h>')
    for name, value in (("a", 1), ("b", 1), ("c", 2)):
        (node.directory / "far/deep.h").write_text(f"#define DEEP {value}")
        node.run("--source", source, "--build-options", "-I far", "--runs", 1, "-o", f"{name}.json")
    assert "source headers" not in node.run("diff", "a.json", "b.json").words
    assert "source headers" in node.run("diff", "a.json", "c.json").words


def install_nvrtc(node, architectures, *names):
    directory = Driver(node.directory / names[-1], f"architectures {architectures}").directory
    for name in names:
        shutil.copy(DRIVERS / "simulated-nvrtc.so", directory / name)
    node.env["LD_LIBRARY_PATH"] += f":{directory}"


@pytest.mark.parametrize("major, built_for", [(7, 70), (8, 80), (12, 90)])
def test_an_nvrtc_that_can_build_for_the_gpu_is_chosen(node, major, built_for):
    need(Path("/usr/local/cuda/include/nvrtc.h").exists(), "nvrtc.h")
    driver = node.cuda(f"capability-major {major}")
    install_nvrtc(node, "75 80 90", "libnvrtc.so", "libnvrtc.so.13")
    install_nvrtc(node, "50 70 80", "libnvrtc.so.12")
    (node.directory / "a.cu").write_text("// Anything.")
    node.run("--source", "a.cu", "--runs", 1)
    assert f"kernel compute_{built_for}" in driver.journal[0]


def test_an_nvrtc_that_is_too_new_for_the_gpu_is_not_loaded(node):
    need(Path("/usr/local/cuda/include/nvrtc.h").exists(), "nvrtc.h")
    node.cuda("capability-major 7")
    install_nvrtc(node, "75 80 90", "libnvrtc.so", "libnvrtc.so.13")
    install_nvrtc(node, "50 70 80", "libnvrtc.so.12")
    (node.directory / "a.cu").write_text("// Anything.")
    node.env |= {"LD_DEBUG": "files", "LD_DEBUG_OUTPUT": str(node.directory / "loaded")}
    node.run("--source", "a.cu", "--runs", 1)
    log = "".join(file.read_text() for file in node.directory.glob("loaded.*"))
    assert "libnvrtc.so.12" in log and "libnvrtc.so.13" not in log


@pytest.mark.parametrize("size, expected", [("64MiB", 64 << 20), ("2 kB", 2000), ("4096", 4096)])
def test_the_buffer_size_reaches_the_driver(node, backend, size, expected):
    driver = node.driver(backend)
    node.run("--buffer-size", size, "--runs", 1)
    assert driver.journal[0]["buffer"] == str(expected)
