"""An API of which the core knows nothing: tests/drivers/third_backend.c."""

import subprocess

import pytest
from sandbox import DRIVERS, SOURCE

FAULT, BUSY, OUT_OF_MEMORY, INSTALLATION = 0, 2, 3, 4


@pytest.fixture(autouse=True)
def third_backend(node):
    node.env["GPULIFE_PLUGIN_PATH"] = str(DRIVERS)


def findings(node, command, error_class, status):
    (node.directory / "third-error-class").write_text(str(error_class))
    record = node.record(command, "--backend", "third", status=status)
    return {each["id"]: each["severity"] for each in record["findings"]}


def test_it_is_measured_and_passes_the_check(node):
    (row,) = node.run("--backend", "third", "--runs", 1, "--format", "csv").rows
    assert (row["backend"], row["driver"], row["status"]) == ("third", "3.0", "ok")
    assert node.run("check", "--backend", "third").out.startswith("OK")


@pytest.mark.parametrize("error_class", [BUSY, OUT_OF_MEMORY])
def test_a_busy_device_is_not_called_broken(node, error_class):
    assert findings(node, "check", error_class, status=0) == {"gpu-busy": "warning"}
    assert findings(node, "doctor", error_class, status=3) == {"gpu-busy": "warning"}


@pytest.mark.parametrize("error_class", [FAULT, INSTALLATION, 77])
def test_a_broken_device_is_critical(node, error_class):
    assert findings(node, "check", error_class, status=1) == {"driver-error": "critical"}
    assert findings(node, "doctor", error_class, status=1) == {"driver-error": "critical"}


def test_the_advice_is_no_other_vendors(node):
    (node.directory / "third-error-class").write_text(str(FAULT))
    words = node.run("doctor", "--backend", "third", status=1).words.lower()
    assert "third_error" in words
    assert [name for name in ("cuda", "nvidia", "opencl") if name in words] == []


@pytest.mark.parametrize(("slots", "fits"), [("1", True), ("call_slots - 1", False)])
@pytest.mark.sanitize("none")
def test_the_tracers_call_slots_are_asserted_in_total(slots, fits):
    source = f"""#include "program/tracer/traced_call.hpp"
        using namespace gpulife::trace;
        extern const ApiWithSlots<2> one;
        extern const ApiWithSlots<{slots}> other;
        constexpr auto both = list_apis(one, other);"""
    command = ["c++", "-std=c++20", "-fsyntax-only", "-I", SOURCE / "core", "-xc++", "-"]
    done = subprocess.run(command, input=source, capture_output=True, text=True)
    assert (done.returncode == 0) == fits
    assert ("Raise call_slots" in done.stderr) != fits
