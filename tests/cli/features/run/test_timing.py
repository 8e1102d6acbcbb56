"""Planted delays are far above the noise; tests/bench holds the tight bounds."""

import csv

import pytest
from sandbox import DATA, SOURCE, median

STEPS = ["spawn", "load", "discovery", "context", "queue", "build", "kernel", "buffer", "launch"]
STEPS += ["release", "exit"]
CALLS = {
    "discovery": ("cuInit", "clGetPlatformIDs"),
    "context": ("cuDevicePrimaryCtxRetain", "clCreateContext"),
    "queue": ("cuStreamCreate", "clCreateCommandQueue"),
    "build": ("cuModuleLoadDataEx", "clBuildProgram"),
    "kernel": ("cuModuleGetFunction", "clCreateKernel"),
    "buffer": ("cuMemAlloc", "clCreateBuffer"),
    "launch": ("cuLaunchKernel", "clEnqueueReadBuffer"),
    "release": ("cuDevicePrimaryCtxRelease", "clReleaseContext"),
    "exit": ("exit", "exit"),
}


def fastest(series, step):
    return min(sample["seconds"][step] for sample in series["samples"])


@pytest.mark.parametrize("planted", CALLS)
def test_a_planted_delay_lands_in_its_own_step_and_no_other(node, backend, planted):
    node.driver(backend, f"on {CALLS[planted][backend == 'opencl']} sleep 0.2 only=once")
    (series,) = node.record("--runs", 1)["series"]
    assert fastest(series, planted) >= 0.2
    assert [step for step in STEPS if fastest(series, step) >= 0.2] == [planted]


def test_the_steps_and_the_check_account_for_the_total(node, backend):
    node.driver(backend, "on exit sleep 0.3")
    for sample in node.record("--runs", 1)["series"][0]["samples"]:
        assert list(sample["seconds"]) == STEPS
        covered = sum(sample["seconds"].values()) + sample["check_seconds"]
        assert 0.8 * sample["total_seconds"] < covered <= sample["total_seconds"]


@pytest.mark.sanitize("none")
def test_sleeping_is_waiting_and_spinning_is_user_time(node):
    node.cuda("on cuStreamCreate sleep 0.3\non cuMemAlloc spin 0.15")
    sample = node.record("--runs", 1)["series"][0]["samples"][1]
    assert sample["user_seconds"]["queue"] + sample["system_seconds"]["queue"] < 0.03
    assert sample["user_seconds"]["buffer"] > 0.06


def test_a_slow_device_shows_in_the_per_device_times(node):
    node.cuda("devices 3\non cuDevicePrimaryCtxRetain sleep 0.3 device=1")
    result = node.run("--gpus", 3, "--runs", 1, "--steps", "-o", "r.json")
    assert "by device" in result.out
    times = node.record("show", "r.json")["series"][0]["samples"][1]["device_seconds"]["context"]
    assert [time >= 0.3 for time in times] == [False, True, False]


def test_both_ufosrv1_rows_are_recovered(node):
    scale = 0.05
    scenario = (SOURCE / "tests/drivers/scenarios/ufosrv1").read_text()
    node.opencl(f"{scenario}time-scale {scale}\n")
    rows = node.run("--runs", 1, "--format", "csv").rows
    assert [row["gpus"] for row in rows] == ["1", "6"]
    for row, table in zip(rows, ["ufo-one-gpu.tsv", "ufo-all-gpus.tsv"], strict=True):
        machines = csv.DictReader((DATA / table).read_text().splitlines(), delimiter="\t")
        published = next(each for each in machines if each["Machine"] == "ufosrv1")
        for column in ("Setup", "Cleanup"):
            expected = float(published[column].rstrip("s")) * scale
            assert expected <= float(row[f"{column.lower()}_s"]) < expected + 0.1


def test_processes_start_together_and_the_last_one_is_reported(node):
    driver = node.cuda("on cuDevicePrimaryCtxRetain queue 0.2")
    (series,) = node.record("--processes", 4, "--runs", 1)["series"]
    assert len(driver.journal) == 3 * 4 + 1  # With the first build, whose primer runs alone.
    assert median(series, "context") > 0.6
    assert min(each["context"] for each in series["samples"][1]["process_seconds"]) < 0.4


def test_a_cold_cache_recompiles_the_program_but_not_the_drivers_own_kernels(node, backend):
    node.driver(backend, "on compile sleep 0.2\non compile-own-kernels sleep 0.2")
    node.env["CUDA_CACHE_DISABLE"] = "1"
    (series,) = node.record("--cache", "cold", "--runs", 2)["series"]
    assert series["condition"]["cache"] == "cold"
    assert fastest(series, "build") >= 0.2 > median(series, "context")
    assert not list((node.directory / "home").iterdir())
    assert not list((node.directory / "tmp").iterdir())


@pytest.mark.sanitize("none")
def test_a_warm_up_that_fills_the_cache_is_kept_apart_and_needs_no_note(node):
    node.cuda("on compile sleep 0.5")
    result = node.run("--format", "json")
    (series,) = result.json["series"]
    assert [s["warmup"] for s in series["samples"][:8]] == [True] + [False] * 7
    assert series["samples"][0]["seconds"]["build"] >= 0.5 > median(series, "build")
    assert "warm-up" not in result.err


def test_a_slow_node_takes_fewer_samples_and_says_so(node):
    node.cuda("on cuDevicePrimaryCtxRetain sleep 0.3")
    result = node.run("--budget", "1s", "--format", "csv")
    assert 1 <= int(result.rows[0]["samples"]) <= 2
    assert "fitted the time budget" in result.words
