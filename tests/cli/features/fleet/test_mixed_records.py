"""`show` and `diff` on the real records of several commands, as they pile up in a directory."""

import json

from sandbox import DATA


def copy(node, source, path, machine="n1", slowed=1, **changes):
    record = json.loads((DATA / f"records/{source}.json").read_text()) | changes
    record["node"]["name"], record["run_id"] = machine, path
    for sample in (sample for series in record["series"] for sample in series["samples"]):
        sample["seconds"] = {step: time * slowed for step, time in sample["seconds"].items()}
        for each in sample.get("observations", []):
            each["values"] = [value * slowed for value in each["values"]]
    (node.directory / path).parent.mkdir(exist_ok=True)
    (node.directory / path).write_text(json.dumps(record))


def three_nodes(node, source, folder, last_slowed=1):
    for name in ("n1", "n2", "n3"):
        copy(node, source, f"{folder}/{name}.json", name, last_slowed if name == "n3" else 1)


def test_a_later_check_or_doctor_does_not_hide_a_slow_run(node):
    three_nodes(node, "h100", "old")
    three_nodes(node, "h100", "new", last_slowed=3)
    for source in ("h100-check", "h100-doctor-connections-high"):
        copy(node, source, f"new/{source}.json", "n3", started="2030-01-01T00:00:00Z")
    assert node.record("show", "new", "--summary")["slow"] == ["n3"]
    assert "n3" in node.run("diff", "old", "new", status=1).words


def test_an_earlier_failed_check_or_probe_still_fails_its_node(node):
    three_nodes(node, "h100", "all")
    failed = {"findings": [{"id": "x", "severity": "critical"}], "started": "2020-01-01T00:00:00Z"}
    copy(node, "h100-check", "all/check.json", "n1", **failed)
    copy(node, "h100-probe-leak", "all/probe.json", "n2", **failed)
    assert node.record("show", "all", "--summary")["failed"] == ["n1", "n2"]


def test_a_rollout_judges_a_nodes_probes_as_a_diff_of_that_node_would(node):
    for side, slowed in (("old", 1), ("new", 2.4)):
        three_nodes(node, "h100", side)
        copy(node, "h100-probe-transfer", f"{side}/probe.json", slowed=slowed)
    assert "- n1: " in node.run("diff", "old", "new", status=1).words


def test_probes_of_several_nodes_are_compared_node_by_node(node):
    three_nodes(node, "h100-probe-transfer", "old")
    three_nodes(node, "h100-probe-transfer", "new", last_slowed=2.4)
    assert " on n3, " in node.run("diff", "old", "new", status=1).words.split("What differs")[0]
    assert "pinned to host, 64 MiB" in node.run("diff", "new", "new").out
    assert "missing" not in node.run("show", "old", "--expect", "n[1-3]").words


def test_a_diff_of_probes_says_when_their_findings_differ(node):
    quiet, shared = (DATA / f"records/h100-probe-jitter{end}.json" for end in ("", "-competitor"))
    assert "none before, slow-episodes now" in node.run("diff", quiet, shared).words


def test_a_history_keeps_doctors_records_apart_and_refuses_probes(node):
    copy(node, "h100", "all/run.json")
    copy(node, "h100-doctor-connections-high", "all/doctor.json")
    rows = node.run("show", "all", "--by", "driver", "--format", "csv").rows
    assert {row["runs"] for row in rows} == {"1"}
    leak = DATA / "records/h100-probe-leak.json"
    assert "needs records of runs" in node.run("show", leak, "--by", "date", status=2).words


def test_a_saved_verdict_is_shown_whatever_the_format(node):
    assert node.run("show", DATA / "records/h100-check.json").out.startswith("OK: CUDA")
    doctor = DATA / "records/h100-doctor-cache-disabled.json"
    assert "cache-disabled" in node.run("show", doctor, "--format", "csv").err
