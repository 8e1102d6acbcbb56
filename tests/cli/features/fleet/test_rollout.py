import pytest
from fleets import hung, inventory, save_fleet
from records import save, series


def rollout(node, *flags, status=0):
    return node.run("diff", "old", "new", "--format", "json", *flags, status=status).json


def answers(found):
    """Those that are not "same"."""
    return {each["node"]: each["answer"] for each in found["nodes"] if each["answer"] != "same"}


def test_a_rollout_is_summed_up_with_host_ranges(node):
    save_fleet(node, "old", 20, {1: hung(), 2: hung()}, wander=0.01)
    updated = {"driver": "560.2", "times": {"context": 2}}
    odd = dict.fromkeys([5, 6, 7], updated) | {2: hung(), 9: hung("release")}
    save_fleet(node, "new", 18, odd | {10: {"times": {"discovery": 0.3}}}, seed=1, wander=0.01)
    save(node, "new/extra.json", series(), name="gpu1")
    result = node.run("diff", "old/", "new/", status=1)
    headline = " ".join(result.out.split("\n\n")[0].split())
    assert headline.startswith("Regression: 4 of 18 nodes are worse; across 3 nodes, context")
    assert "n009 fails now." in headline
    assert "2 nodes have no new record. 15 nodes did not change driver." in headline
    assert "stray" not in result.out
    for sentence in (
        "- n[005-007] (times of",
        "Better (2): n[001,010]",
        "Same (11): n[003-004,008,011-018]",
        "n[019-020]: no new record",
        "No old record (1): gpu1",
        "n009: CUDA hung in release; that did not happen before",
        "n002: CUDA hung in context; the old side failed too",
        "driver 550.1 to 560.2 on 3 nodes",
    ):
        assert sentence in result.words
    assert max(map(len, result.out.splitlines())) <= 100
    rows = node.run("diff", "old", "new", "--format", "csv", status=1).rows
    (row,) = (row for row in rows if row["nodes"] == "n005")
    assert (row["verdict"], row["measure"], round(float(row["ratio"]))) == (
        "regression",
        "context",
        2,
    )
    assert ">n005</text>" in node.run("diff", "old", "new", "--format", "html", status=1).out


def test_nodes_are_set_against_themselves_and_not_pooled(node):
    save_fleet(node, "old", 2, {1: {"drift": 3}}, wander=0)
    save_fleet(node, "new", 2, {2: {"drift": 3}}, seed=1, wander=0)
    assert answers(rollout(node, status=1)) == {"n001": "improvement", "n002": "regression"}
    assert answers(rollout(node, "--threshold", "300%")) == {}


def test_a_change_too_small_to_prove_on_most_nodes_is_proved_across_them(node):
    save_fleet(node, "old", 30, wander=0.05)
    save_fleet(node, "new", 30, seed=1, wander=0.05, times={"release": 1.2})
    found = rollout(node, status=1)
    assert list(answers(found).values()).count("regression") <= 3
    assert "across 30 nodes, Cleanup takes" in found["summary"]
    (changed,) = (each for each in found["groups"][0]["measures"] if each["verdict"] != "same")
    assert changed["ratio_low"] < 1.2 < changed["ratio_high"]


def test_drift_between_runs_raises_no_alarm_among_many_nodes(node):
    save_fleet(node, "old", 100, wander=0.06)
    save_fleet(node, "new", 100, seed=1, wander=0.06)
    found = rollout(node)
    assert found["answer"] == "same" and set(answers(found).values()) == {"inconclusive"}


@pytest.mark.parametrize(
    "after, answer, note",
    [
        ({"about": {"backends": inventory(7)}}, "regression", "shows 7 devices instead of 8"),
        (
            {"about": {"backends": inventory(1), "environment": {"CUDA_VISIBLE_DEVICES": "0"}}},
            "same",
            "",
        ),
        (hung("discovery") | {"gpus": 0, "devices": []}, "regression", "now fails"),
        ({"samples": [{"status": "interrupted"}]}, "inconclusive", "nothing was measured"),
        ({"condition": {"cache": "cold"}, "drift": 3}, "inconclusive", "no series in common"),
        ({"model": "NVIDIA H100", "drift": 3}, "regression", "times as long"),
        (
            {"times": {"discovery": 0.1}, "facts": {"other_processes": "1"}},
            "inconclusive",
            "another process",
        ),
    ],
)
def test_what_became_of_a_node_decides_its_answer(node, after, answer, note):
    whole = {"about": {"backends": inventory(8)}, "wander": 0}
    save_fleet(node, "old", 3, **whole)
    save_fleet(node, "new", 3, {3: after}, seed=1, **whole)
    last = rollout(node, status=int(answer == "regression"))["nodes"][2]
    assert last["answer"] == answer and note in last["note"]


def test_a_damaged_file_is_skipped_and_decides_the_status(node):
    save_fleet(node, "old", 3)
    save_fleet(node, "new", 3, {1: hung()})
    (node.directory / "new/n002.json").write_text("{")
    found = rollout(node, status=2)
    assert (found["answer"], found["only_old"]) == ("regression", ["n002"])
    assert "new/n002.json" in found["damaged"][0]


def test_large_fleets_without_a_common_node_are_refused(node):
    save_fleet(node, "old", 13)
    save(node, "new/a.json", series(), name="a")
    assert "Old has n[001-013], and New has a" in node.run("diff", "old", "new", status=2).err


def test_strict_passes_a_fleet_only_if_its_nodes_or_its_groups_prove_it(node):
    for count, status in ((7, 0), (3, 1)):
        save_fleet(node, "old", 2, count=count, wander=0)
        save_fleet(node, "new", 2, count=count, seed=1, wander=0)
        found = rollout(node, "--strict", status=status)
        assert ("no step is slower by more than" in found["summary"]) == (status == 0)


def test_like_nodes_share_a_row_and_the_sides_say_what_they_are(node):
    save_fleet(node, "old", 12, about={"started": "2026-03-02T03:00:00Z"}, wander=0.01)
    updated = {"driver": "560.2", "times": {"context": 2}}
    odd = dict.fromkeys(range(1, 11), updated) | {11: updated | {"times": {"context": 5}}}
    save_fleet(node, "new", 12, odd, seed=1, about={"started": "2026-03-09T03:00:00Z"}, wander=0.01)
    result = node.run("diff", "old", "new", status=1)
    rows = [line.split()[1].rstrip(":") for line in result.out.splitlines() if line[:3] == "- n"]
    assert rows == ["n011", "n[001-010]"]
    assert "Did not change driver (1): n012" in result.words
    assert "Old: records from 2026-03-02; driver 550.1 on 12 nodes" in result.words
    found = rollout(node, status=1)
    assert found["kept_driver"] == found["new"]["stray_driver"] == ["n012"]
    assert [(each["device"], each["answer"]) for each in found["models"]] == [
        ("H100", "regression")
    ]


def test_a_side_inside_the_other_is_no_part_of_it(node):
    save_fleet(node, "all", 2, wander=0)
    save_fleet(node, "all/new", 2, seed=1, wander=0, times={"context": 2})
    found = node.run("diff", "all", "all/new", "--format", "json", status=1).json
    assert [round(each["ratio"], 1) for each in found["nodes"]] == [2, 2]
