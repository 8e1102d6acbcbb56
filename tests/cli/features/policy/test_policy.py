"""--policy, and the first policy that `show` writes."""

import re
import time

import pytest
from fleets import SLOW, hung, inventory, save_fleet
from records import save, series
from sandbox import DATA, SOURCE


def policy(node, text):
    (node.directory / "site.toml").write_text(text)
    return "--policy", "site.toml"


def days_ago(days):
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(time.time() - days * 86400))


def about(gpus=8, days=1):
    return {"backends": inventory(gpus), "started": days_ago(days)}


RULES = """max_age = "14d"
facts.persistence = "on"
[[group]]
model = "H100"
gpus = 8
drivers = ["550"]
max.setup = "500ms"
[[group]]
model = "H1000"
gpus = 4
"""


def test_a_fact_that_explains_a_slow_node_and_breaks_a_rule_is_told_once(node):
    save_fleet(node, "nodes", 20, {2: {"times": SLOW, "facts": {"persistence": "off"}}})
    words = node.run("show", "nodes", *policy(node, 'facts.persistence = "on"'), status=1).words
    assert "persistence off (peers: on); a breach of site.toml:1: facts.persistence" in words
    assert "persistence is off" not in words


def test_a_breach_names_the_node_the_value_the_rule_and_its_line(node):
    odd = {
        2: {"facts": {"persistence": "off"}},
        3: {"facts": {"persistence": "off"}},
        4: {"driver": "535.2"},
        5: {"about": about(gpus=7)},
        6: {"about": about(days=15)},
        7: {"times": SLOW},
        8: hung(),
        9: {"facts": {}},
        10: {"model": "A100"},
    }
    save_fleet(node, "nodes", 20, odd, about=about())
    flags = policy(node, RULES)
    result = node.run("show", "nodes", *flags, status=1)
    assert result.out.startswith("site.toml is breached on 7 of 20 nodes; 2 could not be fully")
    for sentence in (
        'n[002-003]: persistence is off (site.toml:2: facts.persistence = "on")',
        'n004: the driver is 535.2 (site.toml:6: drivers = ["550"]); stray driver',
        "n005: only 7 GPUs, where 17 nodes with H100 have 8; its record shows 7 GPUs (site.toml:5",
        f'n006: its newest record is from {days_ago(15)[:10]} (site.toml:1: max_age = "14d")',
        "n007: slow in Cleanup",
        "; CUDA setup took 6",
        "n008: CUDA hung in context; site.toml allows no failed node. Drain it",
        "n009: persistence is not known",
        "n010: no group in site.toml",
        "site.toml:8: this group matches no node",
    ):
        assert sentence in result.words

    summary = node.run("show", "nodes", *flags, "--summary", "--format", "json", status=1).json
    lines = {each["machine"]: each["line"] for each in summary["policy"]["breaches"]}
    assert lines == {"n002": 2, "n003": 2, "n004": 6, "n005": 5, "n006": 1, "n007": 7, "n008": None}
    assert "n004: the driver" in node.run("show", "nodes", *flags, "--format", "csv", status=1).err
    gauges = node.run("show", "nodes", *flags, "--format", "prometheus", status=1).out
    assert 'gpulife_policy_breaches{machine="n004"} 1' in gauges
    assert node.run("show", "nodes", *flags, "--nodes", "n[011-020]").out.startswith("No breach")


def test_only_a_nodes_latest_record_is_judged(node):
    save(node, "nodes/a.json", series(driver="550.1"), started=days_ago(1))
    save(node, "nodes/b.json", series(driver="535.2"), started=days_ago(90))
    node.run("show", "nodes", *policy(node, 'drivers = "550"\nmax_age = "7d"'))
    node.run("show", "nodes", *policy(node, 'drivers = "535"'), status=1)


def test_findings_of_a_fleet_and_of_a_record_can_fail_or_be_muted(node):
    odd = {2: {"times": SLOW}, 3: hung(), 4: {"driver": "535.2"}, 5: {"about": about(days=90)}}
    save_fleet(node, "nodes", 8, odd, about=about())
    node.run("show", "nodes", *policy(node, 'mute = "node-failed"'))
    for name, id in {"n002": "slow", "n004": "stray-driver", "n005": "stale"}.items():
        flags = policy(node, f'mute = "node-failed"\nfail = "node-{id}"')
        words = node.run("show", "nodes", *flags, status=1).words
        assert "on 1 of 8 nodes." in words
        assert re.search(f"- {name}: [^-]*node-{id} was found \\(site.toml:2", words)

    doctor = DATA / "records/h100-doctor-cache-disabled.json"
    node.run("show", doctor, *policy(node, 'fail = "cache-disabled"'), status=1)
    muted = node.run("show", doctor, *policy(node, 'mute = "cache-disabled"')).words
    assert "[warning] cache-disabled" not in muted
    assert "cache-disabled is muted by site.toml:1" in muted


@pytest.mark.parametrize("nodes", [1, 10])
def test_diff_takes_a_threshold_for_each_column_unless_the_flag_is_given(node, nodes):
    save_fleet(node, "old", nodes, wander=0, noise=0.005)
    save_fleet(node, "new", nodes, seed=1, wander=0, noise=0.005, times={"release": 1.4})
    loose = policy(node, 'threshold.cleanup = "60%"')
    assert "its threshold in site.toml" in node.run("diff", "old", "new", *loose).words
    node.run("diff", "old", "new", *loose, "--threshold", "15%", status=1)
    tight = policy(node, 'threshold = {default = "60%", cleanup = "20%"}')
    words = node.run("diff", "old", "new", *tight, status=1).words
    assert re.search(r'Cleanup takes \d\d% longer \(site.toml:1: threshold.cleanup = "20%"', words)


def test_diff_holds_only_the_new_side_to_the_rules(node):
    save(node, "old.json", series(driver="535.2"))
    save(node, "new.json", series(1, driver="550.1"))
    flags = policy(node, 'drivers = "550"\nfacts.mig = "off"')
    node.run("diff", "old.json", "new.json", *flags)
    node.run("diff", "old.json", "new.json", *flags, "--strict", status=1)
    found = node.run("diff", "new.json", "old.json", *flags, "--format", "json", status=1).json
    assert (found["answer"], found["policy"]["breaches"][0]["line"]) == ("same", 1)


def test_a_fleet_passes_its_first_policy_and_a_changed_node_does_not(node):
    odd = dict.fromkeys([1, 2], {"model": 'A100 "x"\\', "drift": 3, "driver": "535.2"})
    odd |= {3: {"about": about(gpus=1, days=200)}, 4: {"model": "H100 NVL", "driver": "560.1"}}
    save_fleet(node, "nodes", 16, odd, about=about(gpus=2), gpus=2)
    text = node.run("show", "nodes", "--format", "policy").out
    assert text.startswith("# A first policy") and "max.setup" in text
    flags = policy(node, text)
    assert node.run("show", "nodes", *flags).out.startswith("No breach of site.toml on 16 nodes. ")
    for change in ({"driver": "551.1"}, {"facts": {"persistence": "off"}}, {"drift": 4}):
        save_fleet(node, "later", 5, {5: change}, about=about(gpus=2), gpus=2)
        node.run("show", "later/n005.json", *flags, status=1)


@pytest.mark.parametrize("name", ["h100-unchanged", "h200-doctor.json", "pocl-four-devices.json"])
def test_real_records_pass_their_first_policy(node, name):
    flags = policy(node, node.run("show", DATA / "records" / name, "--format", "policy").out)
    assert "could not be" not in node.run("show", DATA / "records" / name, *flags).words


@pytest.mark.sanitize("none")
def test_check_holds_the_node_to_the_policy_unless_a_flag_overrides_it(node):
    node.cuda("devices 2\npersistence 1")
    node.run("--runs", 1, "-o", "run.json")
    text = node.run("show", "run.json", "--format", "policy").out
    check = ("check", "--name", "n01", *policy(node, re.sub("(?m)^max.*", "", text)))
    assert node.run(*check).out.startswith("OK: ")
    node.cuda("devices 2\npersistence 1\npersistence.1 0")
    line = node.run(*check, status=1).out
    assert line.startswith("CRITICAL: persistence is off for some GPUs on n01 (site.toml:")

    node.cuda("devices 1\non cuStreamCreate sleep 0.02")
    policy(node, 'gpus = 2\nmax.queue = "1ms"')
    assert "only 1 of 2 GPUs found on n01 (site.toml:1: gpus = 2)" in node.run(*check, status=1).out
    assert "site.toml:2" in node.run(*check, "--expect-gpus", 1, status=1).out
    node.run(*check, "--expect-gpus", 1, "--max", "queue=20s")


@pytest.mark.parametrize("command", [["check"], ["show", "a.json"], ["diff", "a.json", "a.json"]])
def test_a_bad_policy_is_wrong_usage(node, command):
    save(node, "a.json", series())
    result = node.run(*command, *policy(node, "\ndriver = '550'"), status=2)
    assert "site.toml:2: there is no key 'driver'. Did you mean 'drivers'?" in result.err
    assert "missing.toml" in node.run(*command, "--policy", "missing.toml", status=2).err


def test_the_manuals_example_is_a_policy(node):
    text = (SOURCE / "docs/cluster.md").read_text().split("```toml\n")[1].split("```")[0]
    facts = {"persistence": "on", "mig": "on"}
    for name, status in (("n60", 1), ("n61", 0)):
        save(node, "a.json", series(facts=facts, driver="570.1"), name=name, **about())
        node.run("show", "a.json", *policy(node, text), status=status)


def test_a_history_takes_the_policys_thresholds(node):
    for age, release in ((2, 1), (1, 1.4)):
        made = series(age, noise=0.005, driver=f"55{2 - age}.1", times={"release": release})
        save(node, f"nodes/{age}.json", made, started=days_ago(age))

    def verdicts(*flags):
        rows = node.run("show", "nodes", "--by", "driver", "--format", "csv", *flags, status="any")
        return {row["verdict"] for row in rows.rows}

    assert "slower" in verdicts()
    assert "slower" not in verdicts(*policy(node, 'threshold.cleanup = "60%"'))
