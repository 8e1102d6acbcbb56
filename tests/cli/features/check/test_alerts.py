"""The example alert rules, which promtool evaluates on gauges that gpulife itself printed."""

import json
import subprocess

import pytest
from fleets import hung, save_fleet
from sandbox import PROMTOOL, SOURCE, need

pytestmark = pytest.mark.sanitize("none")

RULES = SOURCE / "packaging/prometheus/alerts.yml"
STEPS = 60


def scraped(text, change=lambda name, values: values):
    """Each line as a series that stays the same, but for the time of a check every 5 minutes."""
    found = []
    for name, value in (line.rsplit(" ", 1) for line in text.splitlines() if line[0] != "#"):
        values = f"0+300x{STEPS}" if "timestamp" in name else f"{float(value):f}+0x{STEPS}"
        name = name.replace("{", '{job="node",instance="host:9100",', 1)
        found.append({"series": name, "values": change(name, values)})
    return found


def expect_alerts(node, series, step, firing, texts=()):
    """`firing` has the alerts and their nodes at each moment."""
    need(PROMTOOL, "promtool")
    query = 'group by (alertname, machine) (ALERTS{alertstate="firing"})'
    moments = [
        {
            "expr": query,
            "eval_time": moment,
            "exp_samples": [
                {"labels": f'{{alertname="Gpulife{alert}",machine="{name}"}}', "value": 1}
                for name, alert in alerts.items()
            ],
        }
        for moment, alerts in firing.items()
    ]
    test = {"interval": step, "input_series": series, "promql_expr_test": moments}
    test["alert_rule_test"] = texts
    file = node.directory / "test.yml"
    file.write_text(
        json.dumps({"rule_files": [str(RULES)], "evaluation_interval": step, "tests": [test]})
    )
    done = subprocess.run([PROMTOOL, "test", "rules", file], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


def test_each_alert_names_its_node_and_no_sound_one(node):
    odd = {1: hung(), 2: {"times": {"context": 2}}, 3: {"times": {"discovery": 30}}}
    odd |= {4: {"driver": "535.2"}}
    # Another model is slower and has its own driver, and two nodes are too few to judge.
    odd |= {5: {"model": "V100", "drift": 4, "driver": "470.1"}}
    odd |= {6: {"model": "V100", "drift": 9, "driver": "470.2"}}
    # Most nodes have another process on the GPU, which makes the idle ones look slow.
    odd |= dict.fromkeys(range(8, 15), {"times": {"discovery": 0.1, "exit": 0.14}})
    save_fleet(node, "nodes", 14, odd, wander=0, noise=0)
    series = scraped(node.run("show", "nodes", "--format", "prometheus").out)
    soon = {"n001": "Failed", "n002": "SlowerThanTwins", "n003": "SlowerThanTwins"}
    labels = {"machine": "n004", "kind": "run", "backend": "cuda", "platform": "CUDA"}
    stray = {
        "exp_labels": labels | {"device": "H100", "driver": "535.2", "severity": "warning"},
        "exp_annotations": {
            "summary": "n004 has driver 535.2, unlike most nodes with H100.",
            "description": "It may have missed an update.",
        },
    }
    texts = [{"eval_time": "25h", "alertname": "GpulifeStrayDriver", "exp_alerts": [stray]}]
    firing = {"0m": {}, "1h": soon, "25h": soon | {"n004": "StrayDriver"}}
    expect_alerts(node, series, "1h", firing, texts)


def test_checks_alert_when_they_fail_or_stop_but_not_for_one_slow_sample(node):
    node.cuda()
    record = node.record("check")
    node.cuda("on cuMemAlloc error 999")
    records = dict.fromkeys(["sound", "stopped", "gone", "spike"], record)
    records["sick"] = node.record("check", status=1)
    lines = [
        json.dumps(each | {"run_id": name, "node": {"name": name}})
        for name, each in records.items()
    ]
    text = node.run("show", "-", "--format", "prometheus", stdin="\n".join(lines)).out

    def change(name, values):
        if '"stopped"' in name and "timestamp" in name:
            return f"0+0x{STEPS}"
        if '"spike"' in name and "_seconds" in name and "timestamp" not in name:
            return f"9 9 {values}"
        return values.replace(f"x{STEPS}", "x0 stale") if '"gone"' in name else values

    later = {"sick": "Failed", "stopped": "Stale", "gone": "Stale"}
    expect_alerts(
        node, scraped(text, change), "5m", {"5m": {}, "15m": {"sick": "Failed"}, "1h": later}
    )


def test_a_daily_run_is_stale_after_two_days(node):
    save_fleet(node, "nodes", 1, about={"started": "2026-01-01T00:00:00Z"})
    text = node.run("show", "nodes", "--format", "prometheus").out
    series = scraped(text, lambda name, values: f"0+0x{STEPS}" if "timestamp" in name else values)
    expect_alerts(node, series, "1h", {"47h": {}, "50h": {"n001": "Stale"}})
