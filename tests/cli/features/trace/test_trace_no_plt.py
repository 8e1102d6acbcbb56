"""Calls that pass no PLT are traced, as conda's packages make them."""

import pytest
from sandbox import CONDA, need
from tracing import PROGRAMS, calls, recent_cuda, trace

LOAD = f"import ctypes, _ctypes\nload = lambda: ctypes.CDLL('{PROGRAMS}/address-taker.so')\n"


def python(code):
    return ("/usr/bin/python3", "-c", LOAD + code)


def test_a_constructor_and_a_table_of_addresses_are_seen_and_addresses_stay_equal(node):
    recent_cuda(node)
    code = "library = load(); print(library.call_through_table(0), library.addresses_agree(0))"
    result = trace(node, *python(code))
    assert result.out == "0 1\n" and "not-traced" not in result.findings
    assert calls(result.sample) == {"cuInit": 1, "cuDevicePrimaryCtxRetain": 1}


def test_a_library_that_is_loaded_again_and_again_is_seen_each_time(node):
    recent_cuda(node)
    result = trace(node, *python("for _ in range(100): _ctypes.dlclose(load()._handle)"))
    assert calls(result.sample) == {"cuInit": 100} and "not-traced" not in result.findings


def test_the_crash_of_a_child_is_seen(node):
    recent_cuda(node)
    assert "child-crashed" in trace(node, *python("load().await_crashing_child()")).findings


@pytest.mark.sanitize("none")
def test_conda_forges_clinfo_is_seen(node):
    need((CONDA / "bin/clinfo").exists(), "conda-forge's clinfo")
    node.pocl()
    result = trace(node, CONDA / "bin/clinfo", "--list")
    assert "Portable Computing Language" in result.out and "not-traced" not in result.findings
    assert {"clGetPlatformIDs", "clGetDeviceIDs"} <= set(calls(result.sample))
