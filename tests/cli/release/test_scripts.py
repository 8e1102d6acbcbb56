"""What scripts/run looks for before it builds, on a node with no package manager at work."""

import shutil
import subprocess

import pytest
from sandbox import SOURCE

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


def test_exactly_what_is_missing_is_named(machine):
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
