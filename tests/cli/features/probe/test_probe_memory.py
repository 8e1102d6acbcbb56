import re

import pytest
from probing import findings, observed, probe, severities, story
from sandbox import DATA

MIB = 1 << 20


@pytest.mark.sanitize("none")
def test_managed_memory_that_pays_for_untouched_megabytes_is_found(node):
    node.cuda(story("tk1"))
    record, words = probe(node, "memory", "--managed", "--runs", 2)
    assert severities(record) == {"untouched-memory-costs": "warning", "slow-atomics": "info"}
    per_mb = re.search(r"managed memory: launch and sync .* or ([\d.]+) us per untouched MB", words)
    assert float(per_mb[1]) == pytest.approx(100, rel=0.3)
    assert "Atomics on mapped memory" in words and "use managed" not in words


@pytest.mark.sanitize("none")
def test_its_healthy_counterpart_has_no_finding(node):
    node.cuda(story("tk1", faulty=False))
    record, words = probe(node, "memory", "--managed", "--runs", 3, "--buffer-size", "2MiB")
    assert record["findings"] == [] and "for data that the host reads back" in words


@pytest.mark.parametrize("gpu, times", [("h100", 1), ("h200", 0)])
def test_advice_that_is_not_the_quickest_kind_gives_its_reason(node, gpu, times):
    result = node.run("show", DATA / f"records/{gpu}-probe-memory.json")
    assert " ".join(result.out.split()).count("within 20% of the quickest") == times


def allocations(driver):
    return [(line.split()[0], int(line.split()[1])) for line in driver.lines("allocations")]


@pytest.mark.sanitize("none")
def test_managed_memory_is_never_allocated_unless_asked_for(node):
    driver = node.cuda("log-allocations 1")
    _, words = probe(node, "memory", "--runs", 1)
    node.run("doctor", "--deep", "--budget", "4s")
    assert {kind for kind, _ in allocations(driver)} == {"device", "pinned", "mapped"}
    assert "--managed" in words


@pytest.mark.sanitize("none")
def test_a_device_without_managed_memory_says_so(node, backend):
    node.driver(backend, "managed 0")
    _, words = probe(node, "memory", "--managed", "--runs", 1)
    assert "managed allocation, since this device has no such memory" in words


@pytest.mark.parametrize("name", ["memory", "transfer"])
@pytest.mark.parametrize("short_of", ["device", "host", "control group"])
@pytest.mark.sanitize("none")
def test_at_most_a_quarter_of_the_free_memory_is_taken(node, name, short_of):
    driver = node.cuda("log-allocations 1\n" + ("free-mib 160" if short_of == "device" else ""))
    if short_of == "host":
        node.system_file("/proc/meminfo", f"MemAvailable:   {160 << 10} kB\n")
    if short_of == "control group":
        node.system_file("/proc/self/cgroup", "0::/job/step\n")
        node.system_file("/sys/fs/cgroup/job/step/memory.max", "max\n")
        node.system_file("/sys/fs/cgroup/job/memory.max", f"{200 * MIB}\n")
        node.system_file("/sys/fs/cgroup/job/memory.current", f"{40 * MIB}\n")
    _, words = probe(node, name, "--runs", 1)
    assert 8 * MIB <= max(size for _, size in allocations(driver)) <= 40 * MIB
    place = "device" if short_of == "device" else "host"
    assert f"more than a quarter of the free {place} memory" in words


@pytest.mark.parametrize("name", ["memory", "jitter", "leak"])
def test_a_wrong_result_is_found_by_every_probe(node, backend, name):
    node.driver(backend, "on result wrong")
    record, _ = probe(node, name, "--budget", "1s", status=1)
    assert severities(record) == {"wrong-result": "critical"}


@pytest.mark.sanitize("none")
def test_pocl_gives_every_operation_for_every_kind_svm_included(node):
    node.pocl()
    record, _ = probe(node, "memory", "--managed", "--runs", 1, "--buffer-size", "32MiB")
    kinds = {series["condition"]["memory"]: series for series in record["series"]}
    assert list(kinds) == ["device", "pinned", "mapped", "managed"]
    for name in ("allocation", "first touch", "launch and sync", "read-back", "atomics", "release"):
        for series in kinds.values():
            assert [each["bytes"] for each in observed(series, name)] == [MIB, 8 * MIB, 32 * MIB]


def test_a_steady_leak_is_found_in_every_resource(node):
    node.cuda(story("leaky"))
    record, words = probe(node, "leak")
    assert severities(record) == {"leak": "warning"}
    assert re.search(r"host memory, 2(\.\d)? MiB more in each of 100 cycles", words)
    assert re.search(r"device memory, 2(\.0)? MiB more", words)
    assert re.search(r"descriptors, 1(\.0\d)? more", words) and "threads, 1 more" in words


def test_one_off_growth_is_no_leak_however_late_it_comes(node):
    node.cuda(story("leaky", faulty=False))
    node.env["ASAN_OPTIONS"] += ":quarantine_size_mb=0"  # The sanitizer's own steady growth.
    record, words = probe(node, "leak")
    assert record["findings"] == []
    assert re.search(r"host memory 100 \S+ MiB 0 one-off growth", words)
    assert "descriptors 100 1 0 one-off growth" in words


def test_a_leak_through_opencl_is_found(node):
    node.opencl("on clReleaseContext leak descriptor")
    record, words = probe(node, "leak")
    assert "descriptors, 1 more" in " ".join(findings(record)["leak"]["evidence"])
    assert "not checked: neither this API nor a device monitor reports it" in words


def test_too_few_cycles_give_no_verdict(node):
    node.cuda(story("leaky") + "on cuDevicePrimaryCtxRetain sleep 0.3")
    record, words = probe(node, "leak", "--budget", "1s")
    assert record["findings"] == [] and "too few to tell" in words


@pytest.mark.sanitize("none")
def test_the_deep_doctor_runs_every_probe_and_ranks_their_findings(node):
    node.cuda("on kernel sleep 0.01\non cuDevicePrimaryCtxRelease leak descriptor")
    report = node.run("doctor", "--deep", "--budget", "16s", "-o", "deep.json")
    record = node.record("show", "deep.json")
    probed = {s["condition"]["workload"] for s in record["series"] if s["trial"] == "probe"}
    assert probed >= {"transfer", "memory", "jitter", "leak"}
    assert record["findings"][0]["id"] == "leak" and "steady leak" in report.words


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((), "takes one of transfer, memory, jitter or leak"),
        (("jiter",), "Did you mean 'jitter'?"),
        (("leak", "--managed"), "--managed is for probe memory, not leak"),
        (("jitter", "--interval", "5s"), "Add its length: '--duration 10m'"),
        (("jitter", "--duration", "1h", "--interval", "5m"), "at most 60s"),
        (("memory", "--buffer-size", "4KiB"), "from 64KiB"),
    ],
)
def test_wrong_usage_names_the_cause(node, arguments, message):
    assert message in node.run("probe", *arguments, status=2).words


def test_without_a_device_a_probe_says_why(node):
    assert "Not everything could be measured" in node.run("probe", "leak", status=3).words
