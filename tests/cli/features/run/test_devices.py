import pytest
from sandbox import need_plugin, uuid

QUICK = ("--runs", 1)


def views(driver):
    """The distinct (visible, used) GPUs of the driver's processes."""
    return sorted({(tuple(entry["visible"]), tuple(entry["used"])) for entry in driver.journal})


def test_the_default_is_one_gpu_with_the_rest_hidden_and_then_all(node, backend):
    driver = node.driver(backend, "devices 4")
    series = node.record(*QUICK)["series"]
    assert [(s["gpus"], s["hiding"]) for s in series] == [(1, "effective"), (4, "not-needed")]
    assert views(driver) == [((0,), (0,)), ((0, 1, 2, 3), (0, 1, 2, 3))]
    assert {entry["unreleased"] for entry in driver.journal} == {0}


@pytest.mark.parametrize(
    "text, counts", [("1,2,4", [1, 2, 4]), ("2-3", [2, 3]), ("all", [4]), ("sweep", [1, 2, 3, 4])]
)
def test_device_counts(node, text, counts):
    node.cuda("devices 4")
    assert [s["gpus"] for s in node.record("--gpus", text, *QUICK)["series"]] == counts


@pytest.mark.parametrize("allowed", ["3,1", f"{uuid(3)},{uuid(1)}"])
def test_an_existing_visibility_list_is_never_left(node, backend, allowed):
    driver = node.driver(backend, "devices 4")
    node.env["CUDA_VISIBLE_DEVICES"] = allowed
    node.run(*QUICK)
    assert views(driver) == [((3,), (3,)), ((3, 1), (1, 3))]
    assert set(driver.lines("nvml-touched")) <= {"1", "3"}
    assert "no visible device matches" in node.run("--devices", uuid(0), status=2).err


@pytest.mark.parametrize(
    "name", ["2", uuid(2), "a25e5e5e", "0000:12:00.0", "12:00.0", "00000000:12:00.0"]
)
def test_a_device_is_named_by_index_uuid_or_pci_address(node, backend, name):
    driver = node.driver(backend, "devices 4")
    (series,) = node.record("--devices", name, *QUICK)["series"]
    assert series["devices"][0]["uuid"] == uuid(2)
    assert views(driver) == [((2,), (2,))]


def test_no_hide_leaves_the_others_visible(node, backend):
    driver = node.driver(backend, "devices 3")
    (series,) = node.record("--devices", 1, "--no-hide", *QUICK)["series"]
    assert series["hiding"] == "off"
    assert views(driver) == [((0, 1, 2), (1,))]


def test_a_driver_that_ignores_hiding_is_found_out_and_the_right_device_is_still_used(node):
    driver = node.cuda("devices 3\nobeys NOTHING")
    result = node.run("--devices", 2, *QUICK, "--format", "json")
    assert result.json["series"][0]["hiding"] == "ineffective"
    assert views(driver) == [((0, 1, 2), (2,))]
    assert "ignored the request to hide" in result.words


@pytest.mark.parametrize(
    "vendor, number, variable",
    [
        ("Advanced Micro Devices", "0x1002", "ROCR_VISIBLE_DEVICES"),
        ("Advanced Micro Devices", "0x1002", "GPU_DEVICE_ORDINAL"),
        ("Intel(R) Corporation", "0x8086", "ZE_AFFINITY_MASK"),
    ],
)
def test_other_vendors_hide_through_their_own_variables(node, vendor, number, variable):
    driver = node.opencl(f"devices 4\nvendor {vendor}\nvendor-id {number}\nobeys {variable}")
    node.env[variable] = "2,3"
    assert node.record("--gpus", 1, *QUICK)["series"][0]["hiding"] == "effective"
    assert views(driver) == [((2,), (2,))]


def test_the_cost_of_an_added_gpu_is_printed(node):
    node.cuda("devices 3\non cuDevicePrimaryCtxRetain sleep 0.15")
    out = node.run("--runs", 1).out
    added = next(line for line in out.splitlines() if line.startswith("per added GPU")).split()
    assert 100 < float(added[4]) < 200 and added[5] == "ms"


@pytest.mark.sanitize("none")
def test_a_mixed_node_gives_a_series_per_gpu_platform(node, any_loader):
    node.cuda()
    node.opencl("platform First", "a")
    node.opencl("platform Second\ndevices 2", "b")
    node.opencl("platform Host\ntype cpu", "c")

    def measured(*flags):
        return sorted((s["platform"], s["gpus"]) for s in node.record(*QUICK, *flags)["series"])

    assert measured() == [("CUDA", 1), ("First", 1), ("Second", 1), ("Second", 2)]
    assert measured("--platform", "firs") == [("First", 1)]
    assert measured("--device-type", "cpu") == [("Host", 1)]
    assert measured("--gpus", 2) == [("Second", 2)]
    assert len(measured("--device-type", "all", "--backend", "opencl")) == 4


def test_two_platforms_of_one_name_are_both_measured(node):
    drivers = [node.opencl("driver 1.0", "a"), node.opencl("driver 2.0", "b")]
    assert {s["driver"] for s in node.record(*QUICK)["series"]} == {"1.0", "2.0"}
    assert [len(driver.journal) for driver in drivers] == [4, 4]  # Two are for the first build.


@pytest.mark.parametrize("mode, contexts", [("shared", "1"), ("per-device", "3")])
def test_context_modes(node, mode, contexts):
    driver = node.opencl("devices 3")
    node.run("--gpus", 3, "--context", mode, *QUICK)
    assert {(e["contexts"], e["unreleased"]) for e in driver.journal} == {(contexts, 0)}


def test_list_shows_devices_and_why_something_is_unusable(node):
    need_plugin("monitor-nvml")
    node.cuda("devices 2\npersistence.1 0", version="580.1.2")
    node.opencl("platform Empty\ndevices 0")
    (node.vendors / "gone.icd").write_text("/nowhere/libgone.so\n")
    result = node.run("list")
    assert "CUDA, driver 580.1.2" in result.out
    assert f"0000:11:00.0 {uuid(1)}, persistence off" in result.words
    assert "Empty unusable: no devices" in result.words
    assert "gone.icd: unusable: /nowhere/libgone.so: cannot open" in result.words
    assert [row["device"] for row in node.run("list", "--format", "csv").rows][:2] == ["0", "1"]
