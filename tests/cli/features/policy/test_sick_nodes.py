"""No later record makes a sick node look sound, and none makes a sound node look sick."""

import re

import pytest

pytestmark = pytest.mark.sanitize("none")

POLICY = ("--policy", "site.toml")
CPU_DEVICE = "type cpu\nvendor PoCL\nvendor-id 0x10006\nobeys NOTHING"


def measure(node, name, *flags, folder="s/", status=0):
    node.run("--runs", 1, "--name", name, "-o", folder, *flags, status=status)


@pytest.fixture
def fleet(node):
    node.cuda("devices 2")
    for name in ("n1", "n2"):
        measure(node, name)
    draft = node.run("show", "s", "--format", "policy").out
    (node.directory / "site.toml").write_text(re.sub(r"(?m)^max\..*", "", draft))
    return node


def lose_gpus(node):
    node.cuda("devices 0")
    node.opencl(CPU_DEVICE)


def assert_n2_is_sick(node, folder, reason):
    assert "breached on 1 of 2 nodes" in node.run("show", folder, *POLICY, status=1).out
    assert reason in node.run("show", folder).words
    assert node.record("show", folder, "--summary")["failed"] == ["n2"]
    assert node.record("show", folder, "--by", "date", "--summary")["failed"] == ["n2"]
    metrics = node.run("show", folder, "--format", "prometheus").out
    assert re.search(r'machine="n2".*id="node-failed"|series_ok{machine="n2".*} 0', metrics)


def test_a_node_that_lost_all_gpus_is_sick_though_a_cpu_device_answers(fleet):
    measure(fleet, "n1", folder="today/")
    lose_gpus(fleet)
    measure(fleet, "n2", "--textfile", "n2.prom", folder="today/")
    assert re.search(r'series_ok{.*backend="cuda"} 0', (fleet.directory / "n2.prom").read_text())
    assert_n2_is_sick(fleet, "today", "no GPU is found, only a CPU device")
    assert "n2" in fleet.run("diff", "s", "today", status=1).out.split("\n\n")[0]
    for flags in ((), ("--device-type", "all")):
        assert fleet.run("check", *POLICY, *flags, status=1).out.startswith("CRITICAL")

    # Without the driver, the earlier record and the policy still tell what the node should have.
    (fleet.libraries / "libcuda.so.1").unlink()
    measure(fleet, "n2")
    assert_n2_is_sick(fleet, "s", "no GPU is found, only a CPU device")
    measure(fleet, "n2", folder="alone/")
    assert "n2: its record shows 0 GPUs" in fleet.run("show", "alone", *POLICY, status=1).words
    assert "shows 0 GPUs" in fleet.run("check", *POLICY, "--device-type", "all", status=1).out

    fleet.cuda("devices 2")
    measure(fleet, "n2")
    fleet.run("show", "s", *POLICY)


def test_a_job_with_fewer_gpus_neither_breaches_the_count_nor_hides_a_breach(fleet):
    fleet.opencl(CPU_DEVICE)
    for given in ("0", ""):
        fleet.env["CUDA_VISIBLE_DEVICES"] = given
        measure(fleet, "n2")
        fleet.run("show", "s", *POLICY)
    fleet.cuda("devices 1")
    measure(fleet, "n2")
    fleet.env["CUDA_VISIBLE_DEVICES"] = "0"
    measure(fleet, "n2")
    assert "n2: its record shows 1 GPU " in fleet.run("show", "s", *POLICY, status=1).words


def test_a_wrong_result_stands_until_that_gpu_has_been_used_again(fleet):
    fleet.cuda("devices 2\non result wrong device=1")
    measure(fleet, "n2", status=3)
    measure(fleet, "n2", "--gpus", 1)
    assert_n2_is_sick(fleet, "s", "no later run has used the GPU that failed: n2")
    fleet.cuda("devices 2")
    measure(fleet, "n2", "--devices", 1)
    fleet.run("show", "s", *POLICY)


def test_a_record_dated_in_the_future_hides_nothing(fleet):
    (file,) = fleet.directory.glob("s/n2*")
    file.write_text(re.sub(r'"started":"\d{4}-', '"started":"2999-', file.read_text()))
    assert (
        "n2: its records are dated in the future" in fleet.run("show", "s", *POLICY, status=1).words
    )
    fleet.cuda("devices 2\non result wrong device=1")
    measure(fleet, "n2", status=3)
    assert_n2_is_sick(fleet, "s", "records dated in the future")
    assert fleet.record("show", "s", "--summary")["stale"] == []
