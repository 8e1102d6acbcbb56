"""Where the vendors' drivers differ: identity, hiding, compile caches, and NVML's facts."""

import pytest
from sandbox import median, need_plugin

AMD = "devices 4\nvendor Advanced Micro Devices, Inc.\nvendor-id 0x1002\n"
INTEL = "devices 4\nvendor Intel(R) Corporation\nvendor-id 0x8086\nplatform Intel(R) Graphics\n"
POCL = "platform Portable Computing Language\nvendor The pocl project\n"
MESA = "platform rusticl\nvendor Mesa/X.org\n"


def platform_of(node):
    return node.record("list", "--backend", "opencl")["backends"][0]["platforms"][0]


def used(driver):
    return {tuple(entry["used"]) for entry in driver.journal}


@pytest.mark.parametrize(
    "mask, hierarchy, first",
    [
        ("3,1", "FLAT", 1),
        ("9,2,2,3", "FLAT", 2),
        ("default", "FLAT", 0),
        ("0.0,3,2", "FLAT", 2),
        ("2.0,1.1,1.0", "COMPOSITE", 1),
    ],
)
def test_intels_mask_is_a_set(node, mask, hierarchy, first):
    driver = node.opencl(INTEL)
    node.env.update(ZE_AFFINITY_MASK=mask, ZE_FLAT_DEVICE_HIERARCHY=hierarchy)
    assert node.record("--gpus", 1, "--runs", 1)["series"][0]["hiding"] == "effective"
    assert used(driver) == {(first,)}


def test_the_right_gpu_is_blamed_where_the_driver_ignores_the_order(node):
    node.opencl(INTEL + "on result wrong device=2")
    out = node.run("check", "--backend", "opencl", "--devices", "2,1", status=1).out
    assert "GPU 2 (0000:12:00.0) gave a wrong result" in out


def test_an_amd_gpu_is_known_by_its_address(node):
    node.opencl(AMD + "on result wrong device=3")
    node.env["ROCR_VISIBLE_DEVICES"] = "2,3"
    node.run("check", "--backend", "opencl", "--devices", "0000:12:00.0")
    assert "GPU 1 (0000:13:00.0)" in node.run("check", "--backend", "opencl", status=1).out


def test_amds_pci_domain_comes_from_the_bus_and_is_never_guessed(node):
    node.opencl(AMD)
    for address in ("0002:10:00.0", "0000:11:00.0", "0001:11:00.0"):
        node.system_file(f"/sys/bus/pci/devices/{address}/vendor", "0x1002\n")
    node.system_file("/sys/bus/pci/devices/0000:10:00.0/vendor", "0x8086\n")
    addresses = [device.get("pci", "") for device in platform_of(node)["devices"]]
    assert addresses[:2] == ["0002:10:00.0", ""]


def test_under_slurm_amds_driver_starts_only_the_chosen_gpu(node):
    driver = node.opencl(AMD + "on clGetDeviceIDs sleep 0.1 per=started only=once")
    node.env.update(ROCR_VISIBLE_DEVICES="0,1,2,3", GPU_DEVICE_ORDINAL="0,1,2,3")
    (series,) = node.record("--devices", 2, "--runs", 1)["series"]
    assert used(driver) == {(2,)}
    assert 0.1 <= median(series, "discovery") < 0.4


@pytest.mark.parametrize(
    "scenario, variable, value, off",
    [
        (POCL, "POCL_KERNEL_CACHE", "true", True),
        (POCL, "POCL_KERNEL_CACHE", "1", False),
        (INTEL, "NEO_CACHE_PERSISTENT", "on", True),
        (INTEL, "NEO_CACHE_PERSISTENT", "2", False),
        (AMD, "AMD_COMGR_CACHE", "0", True),
        (AMD, "AMD_COMGR_CACHE", "false", False),
        (MESA, "MESA_SHADER_CACHE_DISABLE", "True", True),
        (MESA, "MESA_SHADER_CACHE_DISABLE", "false", False),
    ],
)
def test_a_cache_switch_is_read_as_its_driver_reads_it(node, scenario, variable, value, off):
    node.opencl(scenario)
    node.env[variable] = value
    facts = platform_of(node)["facts"]
    assert facts.get("cache_disabled_by") == (f"{variable}={value}" if off else None)
    assert facts["cache_directory"].startswith(node.env["HOME"] + "/.cache/")


@pytest.mark.parametrize("variable", ["NEO_CACHE_DIR", "XDG_CACHE_HOME"])
def test_intel_does_not_create_its_cache_directory(node, variable):
    node.opencl(INTEL)
    node.env[variable] = str(node.directory / "cache")
    assert "does not exist" in platform_of(node)["facts"]["cache_problem"]
    (node.directory / "cache").mkdir()
    assert "cache_problem" not in platform_of(node)["facts"]


def test_nvml_tells_what_stands_between_the_program_and_the_gpu(node):
    need_plugin("monitor-nvml")
    node.cuda(
        "devices 2\nnvml-devices 3\nmig.2 1\nmig-pending.1 1\nvirtualization.0 2\nlicensed 0\n"
        "mps-server 1\nprocesses 2\nmps-clients 3\ncard-link-generation 5\nbest-link-generation 3"
    )
    record = node.record("list", "--backend", "cuda")
    first, second = (d["facts"] for d in record["backends"][0]["platforms"][0]["devices"])
    assert (first["virtualization"], first["license"]) == ("vgpu", "unlicensed")
    assert (second["virtualization"], second.get("license")) == ("none", None)
    assert (first["mps_server_ids"], first["mps_clients"]) == ("4242", "3")
    assert (first["pcie_card_generation"], first["pcie_best_generation"]) == ("5", "3")
    assert (first.get("mig_pending"), second["mig_pending"]) == (None, "on")
    assert record["node"]["facts"]["mig_gpus_without_instances"] == "0000:12:00.0"


def test_a_failure_to_hide_is_not_the_drivers_fault(node):
    # Narrowed, this driver shows no device at all.
    node.opencl(AMD + "on clGetDeviceIDs error -1 if=ROCR_VISIBLE_DEVICES=1")
    record = node.record("check", "--backend", "opencl", "--devices", 1)
    assert [(f["id"], f["severity"]) for f in record["findings"]] == [("hiding-failed", "warning")]
