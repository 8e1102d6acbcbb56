"""What scripts/run and CMake look for before a build, with no package manager at work."""

import re
import shutil
import subprocess

import pytest
from sandbox import SOURCE, need

pytestmark = pytest.mark.sanitize("none")

HEADERS = ["fmt/core.h", "nlohmann/json.hpp", "cxxopts.hpp"]
RARER_HEADERS = ["simdjson.h", "utf8proc.h", "toml++/toml.h"]


@pytest.fixture
def machine(tmp_path):
    """A compiler that finds no header by itself, and an apt-get that has no network."""
    (tmp_path / "scripts").mkdir()
    shutil.copy(SOURCE / "scripts/install-deps", tmp_path / "scripts")
    tools = tmp_path / "bin"
    tools.mkdir()
    for name in ("bash", "env", "dirname", "id"):
        (tools / name).symlink_to(shutil.which(name))
    for name in ("cmake", "ninja", "c++", "apt-get"):
        (tools / name).write_text("#!/bin/sh\nexit 1\n")
        (tools / name).chmod(0o755)
    put_headers(tmp_path / "site", HEADERS)
    return tmp_path


def put_headers(prefix, names):
    for name in names:
        (prefix / "include" / name).parent.mkdir(parents=True, exist_ok=True)
        (prefix / "include" / name).touch()


def install_deps(machine):
    env = {"PATH": f"{machine}/bin", "CMAKE_PREFIX_PATH": f"{machine}/site:{machine}/my own"}
    command = [machine / "scripts/install-deps", "build"]
    return subprocess.run(command, env=env, capture_output=True, text=True, timeout=60)


def test_exactly_what_is_missing_is_named_even_without_cmake(machine):
    (machine / "bin/cmake").unlink()
    done = install_deps(machine)
    named = [line.split()[0] for line in done.stderr.splitlines() if line.startswith("  ")]
    assert (done.returncode, named) == (2, ["cmake", *RARER_HEADERS])
    assert "toml++/toml.h      (Debian package libtomlplusplus-dev)" in done.stderr
    assert "CMAKE_PREFIX_PATH" in done.stderr


def test_libraries_in_a_prefix_are_enough(machine):
    put_headers(machine / "my own", RARER_HEADERS)
    assert install_deps(machine).returncode == 0
    (machine / "build").mkdir()
    (machine / "build/gpulife").touch()
    done = install_deps(machine)
    assert (done.returncode, done.stderr) == (0, "")


def lacking_for_cmake(directory, *options):
    """The error's first list and the whole error, where CMake finds only what is in site/."""
    need(shutil.which("cmake"), "CMake")
    site = [f"-DCMAKE_FIND_ROOT_PATH={directory}/site", "-DCMAKE_PREFIX_PATH=/"]
    site += [
        f"-DCMAKE_FIND_ROOT_PATH_MODE_{kind}=ONLY" for kind in ("INCLUDE", "LIBRARY", "PACKAGE")
    ]
    command = [shutil.which("cmake"), "-S", SOURCE, "-B", directory / "build", *site, *options]
    done = subprocess.run(command, env={"PATH": "/usr/bin:/bin"}, capture_output=True, text=True)
    assert done.returncode == 1 and done.stderr.count("CMake Error") == 1, done.stderr
    listed = re.search("built without:\n(.*?)\n +On Debian", done.stderr, re.DOTALL)[1]
    return [line.split()[0] for line in listed.splitlines()], done.stderr


def test_cmake_names_all_that_is_missing_in_one_error(tmp_path):
    put_headers(tmp_path / "site", ["toml++/toml.h"])
    named, error = lacking_for_cmake(tmp_path)
    assert named == ["fmt", "nlohmann_json", "cxxopts", "simdjson", "utf8proc", "cuda.h"]
    assert "apt-get install libfmt-dev nlohmann-json3-dev libcxxopts-dev libsimdjson-dev" in error
    assert "environment.yml" in error and "-DGPULIFE_CUDA=OFF -DGPULIFE_OPENCL=OFF" in error


@pytest.mark.parametrize("backend", ["cuda.h", "CL/opencl.hpp", None])
def test_cmake_names_a_missing_compiler_with_the_rest(tmp_path, backend):
    put_headers(tmp_path / "site", [*HEADERS, "utf8proc.h", "toml++/toml.h", backend or "other.h"])
    make = shutil.which("make")
    need(make, "make")
    options = ["-DCMAKE_FIND_ROOT_PATH_MODE_PROGRAM=ONLY", f"-DCMAKE_MAKE_PROGRAM={make}"]
    options += [] if backend else ["-DGPULIFE_CUDA=OFF", "-DGPULIFE_OPENCL=OFF"]
    _, error = lacking_for_cmake(tmp_path, *options)
    assert "a C++20 compiler" in error and "apt-get install g++ libsimdjson-dev\n" in error
