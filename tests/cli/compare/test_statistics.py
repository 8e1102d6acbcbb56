"""gpulife's figures against SciPy's, on the same inputs."""

import importlib

import numpy as np
import pytest
from records import measures, save, series


@pytest.fixture
def stats():
    """Importing it is slow, so only a process that runs these tests does."""
    return importlib.import_module("scipy.stats")


def logs(one, step="context"):
    return np.log([sample["seconds"][step] for sample in one["samples"]])


DRIFT = 2 * 0.015**2  # The variance that is assumed between two runs.


def yuen(stats, values):
    """The variance of a 20% trimmed mean, and its degrees of freedom."""
    kept = len(values) - 2 * (len(values) // 5)
    squares = np.var(stats.mstats.winsorize(values, (0.2, 0.2))) * len(values)
    return squares / (kept * (kept - 1)), kept - 1


def judged(node, old, new):
    files = save(node, "old.json", old), save(node, "new.json", new)
    return measures(node.record("diff", *files, "--threshold", "500%"))


@pytest.mark.parametrize("counts", [(9, 9), (12, 30), (100, 41), (400, 400)])
@pytest.mark.parametrize("factor", [1, 1.04, 1.5])
@pytest.mark.sanitize("none")
def test_samples_are_judged_by_yuens_test_with_drift_added(node, stats, counts, factor):
    old, new = series(1, counts[0], 0.03), series(2, counts[1], 0.04, times={"context": factor})
    context = judged(node, old, new)["context"]
    expected = stats.ttest_ind(logs(new), logs(old), equal_var=False, trim=0.2)
    shift = stats.trim_mean(logs(new), 0.2) - stats.trim_mean(logs(old), 0.2)
    assert context["ratio"] == pytest.approx(np.exp(shift), rel=1e-9)
    sides = yuen(stats, logs(old)), yuen(stats, logs(new))
    variance = sum(own for own, _ in sides)
    assert shift / np.sqrt(variance) == pytest.approx(expected.statistic)
    degrees = min(30, (variance + DRIFT) ** 2 / sum(own**2 / free for own, free in sides))
    p_value = 2 * stats.t.sf(abs(shift) / np.sqrt(variance + DRIFT), degrees)
    assert context["p_value"] == pytest.approx(p_value, rel=1e-6, abs=1e-300)
    assert context["old_s"] == pytest.approx(np.median(np.exp(logs(old))))


def test_few_samples_get_a_t_interval_with_the_noise_floor(node, stats):
    old, new = series(1, 3), series(2, 3, times={"context": 1.3})
    context = judged(node, old, new)["context"]
    shift, error = logs(new).mean() - logs(old).mean(), np.sqrt(0.1**2 * 2 / 3 + DRIFT)
    interval = np.exp(stats.t.interval(0.95, 6, shift, error))
    assert [context["ratio_low"], context["ratio_high"]] == pytest.approx(interval, rel=1e-8)


def test_runs_are_judged_by_welchs_test(node, stats):
    drifts = np.exp(np.random.default_rng(1).normal(0, 0.2, (2, 8)))
    levels = [[], []]
    for (side, run), drift in np.ndenumerate(drifts):
        one = series(10 * side + run, 10, 0.02, drift)
        save(node, f"{side}/{run}.json", one)
        levels[side].append(stats.trim_mean(logs(one), 0.2))
    context = measures(node.record("diff", "0", "1", "--threshold", "500%"))["context"]
    assert context["p_value"] == pytest.approx(stats.ttest_ind(*levels, equal_var=False).pvalue)


def test_pairs_are_judged_by_the_trimmed_mean_of_their_log_ratios(node, stats):
    a, b = series(1, 40, 0.05, side="a"), series(2, 40, 0.05, side="b", times={"context": 1.02})
    file = save(node, "ab.json", a, b, kind="ab", settings={"threshold": "5"})
    ratios = logs(b) - logs(a)
    squares = np.var(stats.mstats.winsorize(ratios, (0.2, 0.2))) * 40
    t = stats.trim_mean(ratios, 0.2) / np.sqrt(squares / (24 * 23))
    context = measures(node.record("diff", file))["context"]
    assert context["p_value"] == pytest.approx(2 * stats.t.sf(abs(t), 23))


def test_p_values_are_corrected_by_holms_method(node):
    found = judged(node, series(1, 20, 0.04), series(2, 20, 0.04, times={"context": 1.05}))
    tested = sorted(
        (m["p_value"], m["adjusted_p_value"]) for m in found.values() if m["old_s"] > 0.002
    )
    raw, adjusted = np.array(tested).T
    expected = np.minimum(1, np.maximum.accumulate(raw * np.arange(len(raw), 0, -1)))
    assert len(raw) == 6 and adjusted == pytest.approx(expected)
