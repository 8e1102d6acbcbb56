"""MIG nodes, on which CUDA shows a process only some of the devices."""

import re

import pytest
from sandbox import need_plugin, uuid

# GPU 0 has three instances, GPU 1 is whole, and GPU 2 has one instance.
NODE = "devices 3\nmig.0 1\ninstances.0 3\nmig.2 1\n"
DEVICES = {100, 101, 102, 1, 300}
CUDA = ("--backend", "cuda")


def instance(gpu, number):
    return f"MIG-{0xA0 + gpu:x}{0xC0 + number:x}5e5e-5e5e-5e5e-5e5e-5e5e5e5e5e5e"


def mig_node(node, scenario="", driver="550.144.03"):
    need_plugin("monitor-nvml")
    return node.cuda(f"{NODE}driver {driver}\n{scenario}")


def used(driver):
    return {device for entry in driver.journal for device in entry["used"]}


def findings(record):
    return {finding["id"]: finding for finding in record["findings"]}


@pytest.mark.parametrize(
    "release, scenario",
    [("450.80", ""), ("550.144", ""), ("580.1", ""), ("580.1", "compute-instances 2")],
)
def test_check_tries_every_instance_and_counts_whole_gpus(node, release, scenario):
    driver = mig_node(node, scenario, release)
    out = node.run("check", *CUDA, "--expect-gpus", 3).out
    assert out.startswith("OK: CUDA, 1 GPU and 4 MIG instances in")
    assert used(driver) == DEVICES
    assert "only 3 of 4 GPUs" in node.run("check", *CUDA, "--expect-gpus", 4, status=1).out


@pytest.mark.parametrize("release", ["550.144", "580.1"])
def test_a_sick_instance_is_named(node, release):
    mig_node(node, "on result wrong device=300", release)
    out = node.run("check", *CUDA, status=1).out
    assert "MIG instance 4 (0000:12:00.0) gave a wrong result" in out


def test_a_busy_instance_hides_no_sick_one_and_a_gpu_works_only_as_a_whole(node):
    mig_node(node, "on cuDevicePrimaryCtxRetain error 2 device=100\non result wrong device=102")
    out = node.run("check", *CUDA, "--textfile", "gpus.prom", status=1).out
    assert out.startswith("CRITICAL: CUDA MIG instance 2 (0000:10:00.0) gave a wrong result")
    assert re.search(r"working_gpus\S* 2$", (node.directory / "gpus.prom").read_text(), re.M)


@pytest.mark.parametrize("release, together", [("550.144", []), ("580.1", [5])])
def test_the_table_has_a_row_for_each_device(node, release, together):
    driver = mig_node(node, driver=release)
    series = node.record(*CUDA, "--runs", 1)["series"]
    assert [s["gpus"] for s in series] == [1] * 5 + together
    assert [s["condition"]["device"] for s in series[:5]] == [0, 1, 2, 3, 4]
    assert {e["used"][0] for e in driver.journal if len(e["visible"]) == 1} == DEVICES


def test_one_process_cannot_be_given_two_instances_before_r570(node):
    mig_node(node)
    assert "only 1 can be used here by one process" in node.run(*CUDA, "--gpus", 2, status=2).words


@pytest.mark.parametrize(
    "given, expected",
    [
        (instance(0, 1), {101}),
        (f"{instance(0, 2)},{instance(2, 0)}", {102, 300}),
        (uuid(0), {100, 101, 102}),
        (f"{uuid(1)},{instance(0, 1)}", {1, 101}),
    ],
)
def test_only_the_jobs_own_devices_are_touched(node, given, expected):
    driver = mig_node(node)
    node.env["CUDA_VISIBLE_DEVICES"] = given
    node.run(*CUDA, "--runs", 1, "--no-hide")
    assert used(driver) == expected
    gpus = {str(device // 100 - 1 if device >= 100 else device) for device in expected}
    assert set(driver.lines("nvml-touched")) <= gpus


@pytest.mark.parametrize("scenario, given", [("on nvmlInit error 18", None), ("", "0,2")])
def test_devices_that_cannot_be_listed_are_no_all_clear(node, scenario, given):
    driver = mig_node(node, scenario)
    node.env.update({"CUDA_VISIBLE_DEVICES": given} if given else {})
    assert node.run("check", *CUDA).out.startswith("WARNING: CUDA may have devices that were not")
    assert used(driver) == {100}


@pytest.mark.sanitize("none")
def test_the_doctor_says_that_mig_hides_a_whole_gpu(node):
    driver = mig_node(node)
    found = findings(node.record("doctor", *CUDA, "--budget", 2))
    assert set(found) == {"mig"} and found["mig"]["severity"] == "warning"
    assert found["mig"]["commands"] == [f"export CUDA_VISIBLE_DEVICES={uuid(1)}"]
    assert used(driver) == DEVICES


@pytest.mark.sanitize("none")
def test_a_gpu_without_instances_is_not_taken_for_a_lost_one(node):
    need_plugin("monitor-nvml")
    node.cuda("devices 3\nmig.1 1\ninstances.1 0")
    found = findings(node.record("doctor", *CUDA, "--budget", 2))
    assert set(found) == {"mig-no-instance"}
    assert found["mig-no-instance"]["commands"] == ["nvidia-smi -mig 0 -i 0000:11:00.0"]
    checked = node.record("check", *CUDA, "--expect-gpus", 3, status=1)
    assert list(findings(checked)) == ["too-few-gpus", "mig-no-instance"]
