import json
import shutil

import pytest
from fleets import SLOW, hung, inventory, save_fleet
from records import save, series
from sandbox import DATA

NO_PERSISTENCE = {"times": SLOW, "facts": {"persistence": "off"}}


def summary(node, *arguments, status=0):
    return node.run("show", *arguments, "--summary", "--format", "json", status=status).json


def test_old_records_of_many_nights_lose_nothing_that_is_shown(node):
    for night in range(60):
        started = f"2026-01-01T00:{night:02}:00Z"
        save(node, f"nights/{59 - night}.json", series(night), started=started)
    latest = node.run("show", "nights/0.json").out
    words = node.run("show", "nights").out
    assert words.startswith("Only the latest of 60 records") and words.endswith(latest)


def test_slow_failed_and_missing_nodes_are_named_with_what_sets_them_apart(node):
    odd = dict.fromkeys([3, 4, 17], NO_PERSISTENCE) | {9: hung(), 10: hung()}
    result = node.run("show", save_fleet(node, "d", 20, odd), "--expect", "n[001-023]", status=1)
    assert result.out.startswith("20 nodes: 3 slow, 2 failed; 3 missing.\n")
    for sentence in (
        "n[009-010]: CUDA hung in context. Drain them, and run 'gpulife doctor' there.",
        "n[021-023]: missing",
        "- n[003-004,017] (times of",
        "persistence off (peers: on). As root, turn persistence mode on",
    ):
        assert sentence in result.words
    assert "n001" not in result.out and max(map(len, result.out.splitlines())) <= 100


def test_two_peers_are_enough_and_the_quicker_is_typical(node):
    save_fleet(node, "d", 2, {2: {"times": {"context": 2}, "driver": "560.2"}}, noise=0, wander=0)
    (group,) = summary(node, "d")["groups"]
    (slow,) = group["slow"]
    assert group["typical"]["step_context_s"] == pytest.approx(0.12)
    assert (slow["node"], slow["measure"], slow["ratio"]) == ("n002", "context", pytest.approx(2))
    assert slow["set_apart_by"] == ["driver 560.2 (peers: 550.1)"]
    assert "Every node" in node.run("show", "d").out


@pytest.mark.parametrize(
    "near_miss",
    [
        {"times": {"context": 1.4}},
        {"times": {"load": 15}},  # 17 ms more.
        {"times": {"context": 1.7}, "noise": 0.4},
        {"times": {"context": 1.7}, "count": 1},
        {"times": SLOW, "model": "K80"},
        {"times": SLOW, "gpus": 2},
        {"times": SLOW, "condition": {"cache": "cold"}},
        {"times": SLOW, "about": {"backends": inventory(8)}},
        {"times": SLOW, "about": {"kind": "trace"}},
        {"times": {"discovery": 0.1, "exit": 0.1}, "facts": {"other_processes": "1"}},
    ],
)
def test_no_peer_is_accused_below_a_floor_within_noise_or_for_being_unlike(node, near_miss):
    found = summary(node, save_fleet(node, "d", 2, {2: near_miss}, wander=0))
    assert found["slow"] == found["fast"] == []


def test_the_published_tables_single_out_ufosrv1(node):
    tables = sorted(DATA.glob("*.tsv"))
    for chosen in (tables, tables[:1], tables[1:]):
        found = summary(node, *chosen)
        assert (found["slow"], found["fast"]) == (["ufosrv1"], [])
        assert all(
            group["slow"][0]["measures"] == ["setup", "cleanup"] for group in found["groups"]
        )


def test_real_runs_of_one_noisy_machine_taken_for_peers_accuse_none(node):
    for version in ("3.1", "7.1"):
        (node.directory / version).mkdir()
        for i, file in enumerate(sorted(DATA.glob(f"records/pocl-{version}/*"))):
            (node.directory / version / file.name).write_text(
                file.read_text().replace('"epyc-vm"', f'"n{i}"')
            )
        found = summary(node, version)
        assert [group["count"] for group in found["groups"]] == [3, 3]
        assert found["slow"] == found["fast"] == []


@pytest.mark.parametrize("slow, state, count", [(10, "slow", 10), (17, "fast", 3)])
def test_a_fault_of_half_or_most_of_a_fleet_still_shows(node, slow, state, count):
    found = summary(node, save_fleet(node, "d", 20, dict.fromkeys(range(slow + 1), NO_PERSISTENCE)))
    assert len(found[state]) == count
    assert [trait["fact"] for trait in found["traits"]] == ["persistence"]


def test_facts_that_ordinary_nodes_share_or_that_all_differ_explain_nothing(node):
    def about(number):
        facts = {"memory_bytes": str(2**39 + 4096 * number), "os_kernel": f"6.{number % 2}"}
        return {"facts": facts, "environment": {"CUDA_CACHE_PATH": f"/scratch/n{number}"}}

    odd = {number: {"about": about(number)} for number in range(1, 15)}
    odd[5] |= {"times": SLOW, "facts": {"vbios": "96"}}  # Unknown elsewhere, as persistence here.
    assert (
        "no recorded fact explains it. Run 'gpulife doctor' there."
        in node.run("show", save_fleet(node, "d", 14, odd)).words
    )


def test_each_cause_is_told_for_its_own_nodes(node):
    common = {"about": {"environment": {"CUDA_MODULE_LOADING": "LAZY"}}}
    odd = {1: NO_PERSISTENCE, 2: {"facts": {"persistence": "off"}}}
    odd |= {3: {"times": SLOW, "about": {}}, 4: hung() | {"driver": "560.2"}}
    words = node.run("show", save_fleet(node, "d", 14, odd, **common)).words
    # A sound peer has it off too, so the fix is not prescribed.
    assert "persistence off (peers: on, except 1). Run 'gpulife doctor'" in words
    assert "$CUDA_MODULE_LOADING (unset) (peers: LAZY)" in words
    assert "n004: CUDA hung in context; stray driver 560.2" in words
    assert "like only 1 of 11 peers that are not slow" in node.run("show", "d", "--steps").words


def test_a_node_that_lost_a_gpu_does_not_hide_in_a_group_of_its_own(node):
    save_fleet(
        node, "d", 4, {2: {"about": {"backends": inventory(7)}}}, about={"backends": inventory(8)}
    )
    assert "n002: only 7 GPUs, where 3 nodes with H100 have 8" in node.run("show", "d").words


def test_only_a_nodes_latest_record_is_judged(node):
    save_fleet(node, "d", 3, about={"started": "2026-02-01T00:00:00Z"})
    save(node, "d/z.json", series(times=SLOW), name="n001", started="2026-01-01T00:00:00Z")
    save(node, "d/a.json", series(times=SLOW), name="n002", started="2026-03-01T00:00:00Z")
    found = summary(node, "d")
    assert (found["nodes"], found["slow"]) == (3, ["n002"]) and "2 older" in found["notes"][0]


def test_a_checks_verdict_decides_whether_its_node_failed(node):
    busy = {"samples": [{"status": "error", "seconds": {}}], "about": {"kind": "check"}}
    finding = {"id": "limit", "severity": "critical", "summary": "Setup took 9 s"}
    odd = {1: busy, 2: {"about": {"kind": "check", "findings": [finding]}}}
    found = summary(node, save_fleet(node, "d", 4, odd, about={"kind": "check"}))
    assert found["failures"] == [{"node": "n002", "failure": "Setup took 9 s"}]


def test_expected_nodes_match_with_or_without_their_domain(node):
    for name in ("n1.lab.example", "n2", "login"):
        save(node, f"d/{name}.json", series(), name=name)
    found = summary(node, "d", "--expect", "n1", "--expect", "n[2-3].lab.example", status=1)
    assert (found["missing"], found["unexpected"]) == (["n3.lab.example"], ["login"])
    node.run("show", "d", "--expect", "n[1-2]")
    assert "n3: missing" in node.run("show", "d", "--expect=n[1-3]", "--format=csv", status=1).err
    assert "rising ranges" in node.run("show", "d", "--expect", "n[3-1]", status=2).err


@pytest.mark.sanitize("none")
def test_a_large_fleet_gives_every_row_or_the_summary_in_each_format(node):
    save_fleet(node, "d", 70, {68: NO_PERSISTENCE, 69: hung()})

    def show(form, *flags):
        return node.run("show", "d", "--format", form, *flags)

    assert [row["machine"] for row in show("csv").rows] == [f"n{i:03}" for i in range(1, 71)]
    assert len(show("classic").out.splitlines()) == 71
    assert show("prometheus").out.count("gpulife_series_ok{") == 70
    assert [(row["state"], row["nodes"], row["note"]) for row in show("csv", "--summary").rows] == [
        ("typical", "n[001-068,070]", ""),
        ("slow", "n068", "persistence off (peers: on)"),
        ("failed", "n069", "CUDA: hung in context"),
    ]
    assert show("classic", "--summary").out.splitlines()[2].startswith("n068 (CUDA, H100, 1 GPU)\t")
    assert 'machine="n068",kind="fleet",id="node-slow"' in show("prometheus", "--summary").out
    page = show("html").out
    assert page.count("<html") == 1 and ">n068</text>" in page
    (node.directory / "export.csv").write_text(show("csv").out)
    assert summary(node, "export.csv")["slow"] == ["n068"]


def test_records_late_in_a_large_fleet_are_as_whole_and_as_checked_as_the_first(node):
    save_fleet(node, "d", 66)
    real = (DATA / "records/pocl-four-devices.json").read_text()
    (node.directory / "d/real.json").write_text(real)
    shutil.copy(node.directory / "d/real.json", node.directory / "d/same.json")
    lines = node.run("show", "d", "--format", "json").out.splitlines()
    assert len(lines) == 67 and json.loads(lines[-1]) == json.loads(real)
    (node.directory / "d/x.json").write_text(
        real.replace('"user_seconds":{', '"user_seconds":{{', 1)
    )
    found = summary(node, "d", "--expect", "n999", status=2)
    assert found["nodes"] == 67 and "x.json" in found["damaged"][0]


def test_redacted_nodes_are_still_told_apart(node):
    result = node.run("show", save_fleet(node, "d", 3, {3: NO_PERSISTENCE}), "--redact")
    assert "HOST3: slow" in result.out and "n00" not in result.out


@pytest.mark.parametrize("form", ["table", "markdown"])
def test_a_pasted_report_of_peers_reads_back_as_its_nodes(node, form):
    text = node.run("show", save_fleet(node, "d", 3, {3: NO_PERSISTENCE}), "--format", form).out
    rows = node.run("show", "-", "--format", "csv", stdin=text).rows
    assert [row["machine"] for row in rows] == ["n001", "n002", "n003"]


def test_a_stray_driver_and_a_stale_record_are_named_in_every_format(node):
    odd = {2: {"driver": "535.9"}, 5: {"about": {"started": "2026-01-06T03:00:00Z"}}}
    save_fleet(node, "all", 6, odd, about={"started": "2026-06-30T03:00:00Z"})
    words = node.run("show", "all").words
    assert words.startswith("6 nodes: no outlier, 1 with a stray driver, 1 stale.")
    assert "Records from 2026-01-06 to 2026-06-30" in words
    assert "n002: stray driver" in node.run("show", "all", "--format", "csv").err
    summary = ("show", "all", "--summary", "--format")
    found = node.run(*summary, "json").json
    assert (found["stray_driver"], found["stale"]) == (["n002"], ["n005"])
    states = {row["state"]: row["nodes"] for row in node.run(*summary, "csv").rows}
    assert (states["stray-driver"], states["stale"]) == ("n002", "n005")
    assert 'id="node-stale"' in node.run(*summary, "prometheus").out


def test_since_leaves_out_older_records_and_their_nodes_are_then_missing(node):
    old = {"about": {"started": "2001-01-06T03:00:00Z"}}
    save_fleet(node, "all", 3, {3: old}, about={"started": "2999-06-30T03:00:00Z"})
    for since in ("2001-01-07", "8w"):
        result = node.run("show", "all", "--since", since, "--expect", "n[001-003]", status=1)
        assert "n003: missing" in result.words and f"--since {since}: n003" in result.err
    assert "no row matches" in node.run("show", "all", "--since", "3000-01-01", status=2).err
    for unclear in ("2026", "6m", "1/2/2026", "-3d"):
        assert "such as 2026-03-01" in node.run("show", "all", f"--since={unclear}", status=2).err
