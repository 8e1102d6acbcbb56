import pytest
from probing import findings, observed, probe, severities, story, two_numa_nodes

SMALL = ("--buffer-size", "256KiB")


@pytest.mark.sanitize("none")
def test_the_far_node_is_found_with_its_penalty_and_the_numactl_line(node):
    node.cuda(story("two-sockets"))
    two_numa_nodes(node)
    record, words = probe(node, "transfer", "--devices", 0, "--runs", 3, *SMALL)
    assert severities(record) == {
        "numa-remote": "warning",
        "hiding-slows-copies": "warning",
        "pinning-helps": "info",
    }
    assert findings(record)["numa-remote"]["confirmed"]
    assert 'near_gpu0() { numactl --cpunodebind=1 --membind=1 "$@"; }' in words
    conditions = [(s["condition"].get("numa_node"), s["hiding"]) for s in record["series"]]
    assert conditions == [(None, "effective"), (0, "effective"), (1, "effective"), (None, "off")]
    assert record["series"][2]["samples"][0]["metrics"]["pinned_pages_on_node.1"]["value"] == 1


@pytest.mark.sanitize("none")
def test_two_sockets_alone_are_no_fault(node):
    node.cuda(story("two-sockets", faulty=False))
    two_numa_nodes(node)
    record, words = probe(node, "transfer", "--devices", 0, "--runs", 3, *SMALL)
    assert record["findings"] == [] and words.startswith("No problem found.")


def test_a_node_whose_pages_landed_elsewhere_is_not_judged(node):
    node.cuda("pages-land 1\non copy sleep 0.02 if=SIMULATED_NODE=0")
    two_numa_nodes(node)
    record, words = probe(node, "transfer", "--runs", 1, *SMALL)
    assert "numa-remote" not in findings(record)
    assert "pages bound to node 0 landed elsewhere" in words


def test_only_the_nodes_that_the_job_may_use_are_tried(node):
    node.cuda()
    two_numa_nodes(node)
    node.system_file("/proc/self/status", "Mems_allowed_list:\t1\n")
    record, words = probe(node, "transfer", "--runs", 1, *SMALL)
    assert [series["condition"].get("numa_node") for series in record["series"]] == [None, 1]
    assert "only one NUMA node" in words


@pytest.mark.parametrize(
    ("scenario", "degraded"),
    [
        ("link-generation 1\nlink-width 4\non copy sleep 0.03", True),
        ("on copy sleep 0.03", False),
        # Slow only while idle, as by design.
        ("idles 1\non link-generation value 1 during=0-0.2\non copy sleep 0.03", False),
    ],
)
def test_a_link_below_its_capability_under_load_is_reported(node, scenario, degraded):
    node.cuda(scenario)
    record, words = probe(node, "transfer", "--runs", 1, *SMALL)
    assert ("pcie-degraded" in findings(record)) == degraded
    assert ("generation 1 x4 instead of generation 4 x16" in words) == degraded


def test_every_gpu_is_measured_both_ways_on_both_backends(node, backend):
    node.driver(backend, "devices 2\non copy sleep 0.02 device=1 memory=pinned")
    record, _ = probe(node, "transfer", "--runs", 1, *SMALL)
    hidden = [series for series in record["series"] if series["hiding"] == "effective"]
    assert [series["condition"]["device"] for series in hidden] == [0, 1]
    for name in ("pinned to device", "pinned to host"):
        fast, slow = (min(observed(series, name)[0]["values"]) for series in hidden)
        assert fast < 0.02 <= slow
    assert observed(hidden[0], "pinning") and observed(hidden[0], "pageable to host")


def test_a_corrupted_copy_is_a_critical_finding_and_no_bandwidth(node, backend):
    node.driver(backend, "on copied wrong")
    record, words = probe(node, "transfer", *SMALL, status=1)
    assert severities(record) == {"wrong-result": "critical"} and "GB/s" not in words


def test_a_hang_costs_one_deadline_and_the_other_gpu_is_still_measured(node):
    node.cuda("devices 2\non copy hang device=0")
    record, _ = probe(node, "transfer", "--runs", 1, "--timeout", "2s", *SMALL, status=1)
    statuses = [(s["condition"]["device"], s["samples"][0]["status"]) for s in record["series"]]
    assert statuses == [(0, "timeout"), (1, "ok"), (1, "ok")]


def test_what_does_not_fit_the_budget_is_named(node):
    node.cuda("devices 3\non cuInit sleep 0.5")
    record, words = probe(node, "transfer", "--budget", "1s", *SMALL)
    assert {series["condition"]["device"] for series in record["series"]} == {0}
    assert "Skipped for lack of time: transfer on CUDA, GPU 1" in words


def test_diff_judges_each_copy_of_two_probes(node):
    for name, pinned in (("old.json", 0), ("new.json", 0.04)):
        node.cuda(f"on copy sleep 0.02\non copy sleep {pinned} memory=pinned")
        node.run("probe", "transfer", "--runs", 3, *SMALL, "-o", name)
    rows = node.run("diff", "old.json", "new.json", "--format", "csv", status=1).rows
    slower = {row["measure"] for row in rows if row["verdict"] == "slower"}
    assert slower == {"pinned to device, 256 KiB", "pinned to host, 256 KiB"}
    exported = node.run("show", "new.json", "--format", "csv").rows
    pinned = next(row for row in exported if row["quantity"] == "pinned to host")
    assert float(pinned["median"]) >= 0.06 and pinned["count"] == "15"


@pytest.mark.parametrize("extra", [0, 0.04])
def test_a_gpu_that_copies_slower_than_its_peer_is_found(node, extra):
    node.cuda(f"devices 2\nobeys NOTHING\non copy sleep 0.01\non copy sleep {extra} device=1")
    record, _ = probe(node, "transfer", "--runs", 1, *SMALL)
    assert ("gpu-copies-slowly" in findings(record)) == (extra > 0)
