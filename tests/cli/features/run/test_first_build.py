"""A first build: in the table, in the record, and in every comparison."""

import json

import pytest
from sandbox import DATA

COLD = "if=CUDA_CACHE_PATH"  # The node's own cache is in HOME, so only a first build has this.
NOT_COMPARED = "The first build was not compared"


def save(node, name, scenario, *flags, status=0):
    node.cuda("on cuInit sleep 0.03\n" + scenario)
    node.run("--runs", 4, "-o", name, *flags, status=status)


def test_one_row_of_a_platform_has_the_first_build_and_the_columns_stay_cached(node, backend):
    node.driver(backend, "devices 2\non compile sleep 0.15\non compile-own-kernels sleep 0.2")
    record = node.record("--runs", 1)
    one, two = record["series"]
    assert "first_build" not in two
    (cold,) = one["first_build"]["samples"]
    assert cold["seconds"]["context"] < 0.15 <= cold["seconds"]["build"]
    assert one["samples"][1]["seconds"]["build"] < 0.1

    def shown(form):
        return node.run("show", "-", "--format", form, stdin=json.dumps(record))

    rows = shown("csv").rows
    assert list(rows[0])[23:25] == ["failure", "first_build_s"]  # After all released columns.
    assert float(rows[0]["first_build_s"]) >= 0.15 and rows[1]["first_build_s"] == ""
    assert shown("prometheus").out.count("gpulife_first_build_seconds{") == 1
    for form in ("markdown", "html"):
        assert "First build (" in shown(form).out
    assert len(node.run("show", "-", "--format", "csv", stdin=shown("markdown").out).rows) == 2


def test_the_users_cache_gets_only_the_tables_program_and_nothing_is_left_behind(node):
    def files():
        return sorted(path for path in (node.directory / "home").rglob("*") if path.is_file())

    node.cuda()
    node.run("--runs", 1, "--cache", "cold")
    assert files() == []
    node.run("check")
    of_cached_builds = files()
    assert "First build" in node.run("--runs", 1).out
    assert files() == of_cached_builds != []
    assert list((node.directory / "tmp").iterdir()) == []


def test_a_check_and_a_cold_table_take_no_further_first_build(node):
    node.cuda()
    for command in (["check"], ["--runs", 1, "--cache", "cold"]):
        assert all("first_build" not in each for each in node.record(*command)["series"])


def test_a_driver_with_an_unknown_cache_is_not_measured(node):
    driver = node.opencl("vendor Other\nvendor-id 0x1234")
    words = node.run("--runs", 1).words
    assert "not measured; gpulife cannot give this driver a private cache" in words
    assert len(driver.journal) == 2
    assert "may show cached builds" in node.run("--runs", 1, "--cache", "cold").words


@pytest.mark.parametrize("fault, told", [("hang", "hung in build"), ("crash", "crashed in build")])
@pytest.mark.sanitize("none")
def test_a_fault_of_the_first_build_alone_is_told_as_that(node, fault, told):
    save(node, "old.json", "", "--label", "1")
    save(
        node, "new.json", f"on compile {fault} {COLD}", "--timeout", "1s", "--label", "2", status=3
    )
    assert f"CUDA, 1 GPU: {told}" in node.run("show", "new.json").words
    assert node.run("show", "new.json", "--format", "csv").rows[0]["status"] == "ok"
    answer = node.run("diff", "old.json", "new.json", status=1).words
    assert f"now fails: in a first build, {told}" in answer
    assert NOT_COMPARED not in answer


@pytest.mark.sanitize("none")
def test_compile_work_that_moves_to_the_first_launch_is_a_regression(node):
    save(node, "old.json", "on compile sleep 0.03")
    save(node, "new.json", f"on cuLaunchKernel sleep 0.2 {COLD}")
    answer = node.run("diff", "old.json", "new.json", status=1).words
    assert answer.startswith("Regression: First build takes")
    assert NOT_COMPARED not in answer


@pytest.mark.sanitize("none")
def test_ab_finds_a_slower_first_build(node):
    node.cuda("on cuInit sleep 0.03\non compile sleep 0.01\non compile sleep 0.15 if=SLOW")
    answer = node.run("ab", "--b", "SLOW=1", "--runs", 8, "--strict", status=1).words
    assert answer.startswith("B is slower: First build takes")


@pytest.mark.sanitize("none")
def test_the_doctors_records_say_what_grew_in_a_first_build(node):
    for name, seconds in (("old.json", 0.03), ("new.json", 0.25)):
        node.cuda(f"on compile spin {seconds} {COLD}")
        node.run("doctor", "-o", name, status="any")
    grown = node.run("diff", "old.json", "new.json", status=1).words.split("What grew")[1]
    assert "In a first build: " in grown and "random" in grown


def fleet_of(node, name, label, first_build):
    """Copies of a real record, as three nodes. `first_build` changes each cold sample."""
    record = json.loads(sorted((DATA / "records/h100-unchanged").iterdir())[0].read_text())
    for series in record["series"] if first_build else []:
        samples = [first_build(json.loads(json.dumps(each))) for each in series["samples"][1:]]
        series["first_build"] = {"stopped": "runs", "samples": samples}
    lines = []
    for host in ("n1", "n2", "n3"):
        record["node"]["name"] = host
        record.update(run_id=f"{host}-{label}", label=label, started=f"2026-0{label}-01T00:00:00Z")
        lines.append(json.dumps(record) + "\n")
    (node.directory / name).write_text("".join(lines))


def building_for(seconds):
    return lambda sample: {**sample, "seconds": {**sample["seconds"], "build": seconds}}


def test_rollouts_and_histories_judge_the_first_build(node):
    fleet_of(node, "older.json", "1", None)
    fleet_of(node, "old.json", "2", building_for(0.1))
    fleet_of(node, "slow.json", "3", building_for(0.4))
    fleet_of(node, "hung.json", "3", lambda _: {"status": "timeout", "seconds": {}})
    for command, status in ((["diff"], 1), (["show", "--by", "label"], 0)):
        slow = node.run(*command, "old.json", "slow.json", status=status).words
        assert "First build takes 4.0 times" in slow and NOT_COMPARED not in slow
        assert NOT_COMPARED in node.run(*command, "older.json", "slow.json").words
    assert "in a first build, hung" in node.run("diff", "old.json", "hung.json", status=1).words
    history = node.run("show", "--by", "label", "--nodes", "n1", "old.json", "hung.json").words
    assert history.count("in a first build, hung") == 2  # In the answer, and in the row.


def test_the_answer_says_that_an_older_record_has_no_first_build(node):
    old = sorted((DATA / "records/h100-unchanged").iterdir())[0]
    new = json.loads(old.read_text())
    new["run_id"] = "0" * 16
    for series in new["series"]:
        series["first_build"] = {"stopped": "runs", "samples": series["samples"][1:]}
    (node.directory / "new.json").write_text(json.dumps(new))
    answer = " ".join(node.run("diff", old, "new.json", "--strict").out.split("\n\n")[0].split())
    assert answer.startswith("No change that matters") and NOT_COMPARED in answer
