"""A real driver, on the CPU."""

import statistics

import pytest
from sandbox import median
from staged_nodes import card

pytestmark = [pytest.mark.sanitize("none"), pytest.mark.usefixtures("shared_pocl_cache")]
# One sample, with no time left for a first build, which costs seconds of compiling.
ONE_CACHED_SAMPLE = ("--runs", 1, "--budget", "0.01s")


def test_without_a_gpu_pocl_is_measured_and_marked_as_a_cpu(node, any_loader):
    node.pocl()
    result = node.run(*ONE_CACHED_SAMPLE)
    assert "(CPU), driver" in result.words and "1 CPU device" in result.words
    assert "No usable GPU" not in result.err and "not available" not in result.err
    card(node, "0x10de", "nvidia")
    assert "times of a CPU device" in node.run(*ONE_CACHED_SAMPLE).words
    assert "no device of the kind" in node.run("--device-type", "gpu", status=3).words


@pytest.mark.parametrize("mode", ["shared", "per-device"])
def test_one_to_four_devices_compute_the_right_result(node, mode):
    node.pocl(devices=4)
    series = node.record("--gpus", "sweep", "--context", mode, *ONE_CACHED_SAMPLE)["series"]
    assert [len(s["samples"][1]["device_seconds"]["launch"]) for s in series] == [1, 2, 3, 4]


def test_a_cold_build_is_slower_than_a_cached_one_every_time(node):
    node.pocl()
    cached = [median(node.record(*ONE_CACHED_SAMPLE)["series"][0], "build") for _ in range(3)]
    cold = node.record("--runs", 1, "--cache", "cold")["series"][0]
    assert min(s["seconds"]["build"] for s in cold["samples"]) > 2 * statistics.median(cached)


def test_the_users_program_gets_its_options_and_its_build_log(node):
    node.pocl()
    (node.directory / "a.cl").write_text("kernel void a(global int* p) { *p = N; }")
    words = node.run("--source", "a.cl", status=3).words
    assert "CL_BUILD_PROGRAM_FAILURE" in words and "undeclared identifier 'N'" in words
    node.run("--source", "a.cl", "--build-options", "-DN=1", "--runs", 1)
