"""A node made of simulated drivers, and the built program running on it."""

import csv
import io
import json
import os
import shutil
import statistics
import subprocess
import time
from pathlib import Path

import pytest

SOURCE = Path(__file__).resolve().parents[3]
PROMTOOL = shutil.which("promtool", path=f"{SOURCE}/build/deps/promtool:{os.environ['PATH']}")
BUILD = Path(os.environ.get("GPULIFE_BUILD", SOURCE / "build")).absolute()
DATA = SOURCE / "data"
DRIVERS = BUILD / "tests/drivers"
POCL = Path("/etc/OpenCL/vendors/pocl.icd")
TOOLKIT_LOADERS = sorted(SOURCE.glob("build/deps/nvidia/targets/*/lib/libOpenCL.so.1"))
CONDA = SOURCE / "build/deps/conda"
SANITIZED = "GPULIFE_SANITIZE:BOOL=ON" in (BUILD / "CMakeCache.txt").read_text()


def need(present, what):
    """Skips where an optional part is missing; CI has them all, so there it fails."""
    if not present:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {what}")


def need_plugin(name):
    need((BUILD / f"lib/gpulife/{name}.so").exists(), f"the {name} plug-in")


def uuid(gpu):
    return f"GPU-{0xA0 + gpu:x}5e5e5e-5e5e-5e5e-5e5e-5e5e5e5e5e5e"


def median(series, step):
    counted = [s for s in series["samples"] if s["status"] == "ok" and not s["warmup"]]
    return statistics.median(sample["seconds"][step] for sample in counted)


def wait_for(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.01)


def is_running(pid):
    try:
        return "State:\tZ" not in Path(f"/proc/{pid}/status").read_text()
    except OSError:
        return False


class Result:
    def __init__(self, status, out, err):
        self.status, self.out, self.err = status, out, err
        # Wrapped lines joined, for finding a sentence wherever it was printed.
        self.words = " ".join((out + " " + err).split())

    @property
    def json(self):
        assert self.out.count("\n") == 1
        return json.loads(self.out)

    @property
    def rows(self):
        return list(csv.DictReader(io.StringIO(self.out)))


class Driver:
    """The directory of a simulated driver: its scenario and what it has logged."""

    def __init__(self, directory, scenario):
        self.directory = directory
        directory.mkdir(exist_ok=True)
        (directory / "scenario").write_text(scenario)

    def lines(self, name):
        path = self.directory / name
        return path.read_text().splitlines() if path.exists() else []

    @property
    def journal(self):
        return [json.loads(line) for line in self.lines("journal")]


class Process(subprocess.Popen):
    """Killed if the test fails, which would otherwise wait for it without end."""

    def __exit__(self, error, *details):
        if error:
            self.kill()
        super().__exit__(error, *details)


class Node:
    def __init__(self, directory):
        self.directory = directory
        self.program = BUILD / "gpulife"
        self.vendors = directory / "vendors"
        self.libraries = directory / "lib"
        self.root = directory / "root"
        for name in ("vendors", "lib", "root", "home", "tmp"):
            (directory / name).mkdir()
        self.env = {
            "PATH": os.environ["PATH"],
            "HOME": str(directory / "home"),
            "TMPDIR": str(directory / "tmp"),
            "OCL_ICD_VENDORS": f"{self.vendors}/",
            "LD_LIBRARY_PATH": str(self.libraries),
            "GPULIFE_SYSTEM_ROOT": str(self.root),
            # A planted crash must stay a signal, and a sanitizer's report must not pass for one.
            "ASAN_OPTIONS": "handle_segv=0:exitcode=99",
            "UBSAN_OPTIONS": "exitcode=99",
        }
        # Stands before any real NVIDIA driver on this machine.
        if Path("/dev/nvidiactl").exists():
            self.env["CUDA_VISIBLE_DEVICES"] = ""

    def cuda(self, scenario="", version="999.1", folder="lib"):
        need_plugin("backend-cuda")
        self.env.pop("CUDA_VISIBLE_DEVICES", None)
        driver = Driver(self.directory / folder, scenario)
        for old in driver.directory.glob("libcuda.so.*"):
            old.unlink()
        shutil.copy(DRIVERS / "simulated-cuda.so", driver.directory / f"libcuda.so.{version}")
        (driver.directory / "libcuda.so.1").symlink_to(f"libcuda.so.{version}")
        shutil.copy(DRIVERS / "simulated-nvml.so", driver.directory / "libnvidia-ml.so.1")
        return driver

    def opencl(self, scenario="", name="sim"):
        need_plugin("backend-opencl")
        self.env.pop("CUDA_VISIBLE_DEVICES", None)
        driver = Driver(self.directory / name, scenario)
        shutil.copy(DRIVERS / "simulated-icd.so", driver.directory / f"lib{name}.so")
        (self.vendors / f"{name}.icd").write_text(f"{driver.directory}/lib{name}.so\n")
        return driver

    def driver(self, backend, scenario=""):
        return self.cuda(scenario) if backend == "cuda" else self.opencl(scenario)

    def pocl(self, devices=1):
        need_plugin("backend-opencl")
        need(POCL.exists(), "PoCL")
        shutil.copy(POCL, self.vendors)
        # The threaded CPU device changed its name in PoCL 4.
        kind = "pthread" if "libpocl.so.2.10" in POCL.read_text() else "cpu"
        self.env["POCL_DEVICES"] = " ".join([kind] * devices)
        self.env["ASAN_OPTIONS"] += ":detect_leaks=0:use_sigaltstack=0"  # Both are LLVM's.

    def use_toolkit_loader(self):
        need(TOOLKIT_LOADERS, "the CUDA Toolkit's OpenCL loader")
        shutil.copy(TOOLKIT_LOADERS[0], self.libraries)

    def system_file(self, path, text):
        file = self.root / path.lstrip("/")
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text)
        return file

    def start(self, *arguments, **options):
        streams = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        command = [self.program, *map(str, arguments)]
        return Process(
            command, env=self.env, cwd=self.directory, text=True, **{**streams, **options}
        )

    def run(self, *arguments, status=0, stdin=None):
        with self.start(*arguments) as process:
            out, err = process.communicate(stdin, timeout=120)
        assert status in ("any", process.returncode), out + err
        return Result(process.returncode, out, err)

    def record(self, *arguments, status=0):
        return self.run(*arguments, "--format", "json", status=status).json
