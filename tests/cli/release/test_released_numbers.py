"""The statistics in tests/released/outputs, worked out again from the samples."""

import json
import math
import statistics

import pytest
from sandbox import SOURCE

RELEASED = SOURCE / "tests/released"
INDEX = json.loads((RELEASED / "index.json").read_text())["outputs"]
STEPS_OF = {"setup": ("load", "discovery", "context", "queue"), "cleanup": ("release",)}
# Student's t for a 95% interval, from a printed table, at the fewest and most degrees in use.
T_AT_6_DEGREES, T_AT_30_DEGREES = 2.447, 2.042


def output_and_sides(file):
    paths = INDEX[file]["command"].split()[1:3]
    sides = [(SOURCE / path).read_text().splitlines() for path in paths]
    output = json.loads((RELEASED / "outputs" / file).read_text())
    return output, *([json.loads(line) for line in lines] for lines in sides)


def time(sample, measure):
    if measure == "total":
        return sample.get("total_seconds", sum(sample["seconds"].values()))
    return sum(sample["seconds"][step] for step in STEPS_OF.get(measure, (measure,)))


def trimmed_mean(series, measure):
    """Of the logarithms of the times, without a fifth at each end."""
    logs = sorted(math.log(time(each, measure)) for each in series["samples"] if not each["warmup"])
    cut = len(logs) // 5
    return statistics.mean(logs[cut : len(logs) - cut])


def ratio(old, new, measure):
    return math.exp(trimmed_mean(new, measure) - trimmed_mean(old, measure))


def chance_beyond(t, degrees):
    """Student's two-sided tail for even degrees: Abramowitz and Stegun, 26.7.4."""
    angle = math.atan(t / math.sqrt(degrees))
    term = total = 1.0
    for k in range(2, degrees, 2):
        term *= math.cos(angle) ** 2 * (k - 1) / k
        total += term
    return 1 - math.sin(angle) * total


@pytest.mark.parametrize("name", ["setup", "discovery", "context", "cleanup", "exit", "total"])
def test_the_ratio_the_interval_and_the_p_value_follow_from_the_samples(name):
    output, (old,), (new,) = output_and_sides("diff-unchanged.json")
    found = next(each for each in output["series"][0]["measures"] if each["measure"] == name)
    assert found["ratio"] == pytest.approx(ratio(old["series"][0], new["series"][0], name))
    shift, reach = math.log(found["ratio"]), math.log(found["ratio_high"] / found["ratio"])
    assert found["ratio_low"] == pytest.approx(math.exp(shift - reach))
    # Each run is taken to drift by 1.5% at least. Nothing changed, so the interval must hold 1.
    assert reach >= T_AT_30_DEGREES * math.hypot(0.015, 0.015) and abs(shift) < reach
    least = chance_beyond(abs(shift) / reach * T_AT_6_DEGREES, 6)
    most = chance_beyond(abs(shift) / reach * T_AT_30_DEGREES, 30)
    assert least <= found["p_value"] <= most + 0.001
    assert found["p_value"] <= found["adjusted_p_value"] <= 1


@pytest.mark.parametrize("file", ["diff-small-fleet.json", "diff-large-fleet.json"])
def test_a_nodes_ratio_is_that_of_its_trimmed_means(file):
    output, *sides = output_and_sides(file)
    old, new = ({each["node"]["name"]: each["series"][0] for each in side} for side in sides)
    rows = [row for row in output["nodes"] if row.get("ratio")]
    assert rows
    for row in rows:
        assert row["ratio"] == pytest.approx(
            ratio(old[row["node"]], new[row["node"]], row["measure"])
        )
