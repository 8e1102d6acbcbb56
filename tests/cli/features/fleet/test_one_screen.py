"""Reports on many nodes lead with the bad nodes, and fit one screen."""

import subprocess
import sys

import pytest
from fleets import SLOW, hung, inventory, save_fleet
from records import save, series
from sandbox import DATA, SOURCE
from screen import assert_fits


@pytest.fixture(autouse=True)
def narrow(node):
    node.env["COLUMNS"] = "80"


def leading_nodes(text):
    entries = text.split("\n\n")[1].splitlines()
    return [line.split()[1].rstrip(":") for line in entries if line.startswith("- ")]


def test_a_fleet_a_history_and_a_rollout_lead_with_the_same_nodes(node):
    script = SOURCE / "tests/bench/example_fleet.py"
    subprocess.run([sys.executable, "-B", script, node.directory / "d"], check=True)
    fleet = node.run("show", "d/2025-04-07")
    history = node.run("show", "d", "--by", "week")
    rollout = node.run("diff", "d/2025-03-31", "d/2025-04-07", status=1)
    for result in (fleet, history, rollout):
        assert_fits(result.out)
        assert leading_nodes(result.out) == ["n09", "n[03,17]", "n12"]
        assert "n09: GPU 2 hung in context" in result.words
        assert "Drain it" in result.words and "turn persistence mode on" in result.words
    page = node.run("show", "d/2025-04-07", "--format", "html").out
    assert page.index("GPU 2 hung") < page.index("stray driver 998.1") < page.index("<table")


def test_a_rollout_with_many_kinds_of_trouble_fits_and_steps_has_the_rest(node):
    models = {n: {"model": f"NVIDIA Model {n % 3} 80GB HBM3"} for n in range(1, 41)}
    common = {"about": {"backends": inventory(8), "started": "2026-03-02T03:00:00Z"}, "wander": 0}
    odd = {n: {"times": {"context": 1.5**n}} for n in range(1, 10)}
    odd |= {10: hung(), 11: hung("release"), 12: {"about": {"backends": inventory(7)}}}
    odd |= {13: {"times": SLOW, "facts": {"persistence": "off"}}, 14: {"drift": 0.3}}
    odd |= {15: {"driver": "550.1"}, 16: {"condition": {"cache": "cold"}}, 17: {"noise": 0.5}}
    save_fleet(node, "old", 40, models, **common)
    new = {n: model | odd.get(n, {}) for n, model in models.items()}
    save_fleet(node, "new", 38, new, seed=1, driver="560.2", **common)
    save(node, "new/extra.json", series(), name="gpu1")
    result = node.run("diff", "old", "new", status=1)
    assert_fits(result.out)
    assert leading_nodes(result.out)[:2] == ["n010", "n011"] and "Also slower: n[" in result.out
    assert "Also" not in node.run("diff", "old", "new", "--steps", status=1).out
    assert_fits(node.run("show", "new").out)


def test_the_published_table_with_a_row_of_ones_own(node):
    result = node.run("show", DATA / "ufo-one-gpu.tsv", DATA / "records/h100.json")
    assert_fits(result.out)
    assert result.out.startswith("In Setup, vm is quicker than 3 of the other 5 (223 ms). ufosrv1")
    assert "Launch" not in result.out.split("Medians")[0]


def test_a_machines_rows_from_two_tables_are_told_apart(node):
    out = node.run("show", *DATA.glob("*.tsv")).out
    assert "ufosrv1 (ufo-one-gpu.tsv)" in out and "ufosrv1 (ufo-all-gpus.tsv)" in out
    assert "kepler (" not in out


def test_many_records_of_one_node_are_cut_down_to_the_latest(node):
    for i in range(56):
        started = f"2026-{i // 28 + 1:02}-{i % 28 + 1:02}T03:00:00Z"
        save(node, f"d/{i}.json", series(i), started=started)
    for flags in ((), ("--by", "date")):
        out = node.run("show", "d", *flags).out
        assert_fits(out)
        assert "2026-02-28" in out and "2026-01-15" not in out
    assert node.run("show", "d", "--steps").out.count("\nn01") >= 56
    assert "2026-01-15" in node.run("show", "d", "--by", "date", "--steps").out
