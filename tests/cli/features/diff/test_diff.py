import re

import pytest
from records import measures, save, series, verdicts
from sandbox import DATA


def diff(node, old, new, *flags, status=0):
    files = save(node, "old.json", *old), save(node, "new.json", *new)
    return node.record("diff", *files, *flags, status=status)


def test_unchanged_runs_are_the_same_and_the_limit_of_one_record_is_said(node):
    result = diff(node, [series(1)], [series(2)])
    assert (result["answer"], verdicts(result)) == ("same", {})
    assert "drift between runs cannot be seen" in result["notes"][0]


def test_the_report_leads_with_the_answer_and_then_all_else_that_differs(node):
    save(node, "old.json", series(1, facts={"persistence": "on"}), facts={"os_kernel": "6.1"})
    slow = series(2, driver="580.2", times={"context": 2}, facts={"persistence": "off"})
    save(node, "new.json", slow, facts={"os_kernel": "6.8"}, environment={"CUDA_X": "1"})
    result = node.run("diff", "old.json", "new.json", status=1)
    assert result.out.startswith("Regression: context takes 1.99 times as long (120 ms to 238 ms).")
    for row in ("driver 550.1 580.2", "OS kernel 6.1 6.8", "persistence on off", "X (unset) 1"):
        assert row in result.words
    assert "  context" in result.out and "  load" not in result.out
    assert "  load" in node.run("diff", "old.json", "new.json", "--steps", status=1).out
    rows = node.run("diff", "old.json", "new.json", "--format", "csv", status=1).rows
    assert {r["measure"] for r in rows if r["verdict"] == "slower"} == {"setup", "context", "total"}
    assert node.run("diff", "new.json", "old.json", "--format", "markdown").out.startswith(
        "**Improvement: context is 1.99 times as fast"
    )


def test_a_heading_keeps_the_spelling_of_a_name(node):
    save(node, "old.json", series(1, backend="toy", platform="toy"))
    save(node, "new.json", series(2, backend="toy", platform="toy"))
    assert "\ntoy, H100, 1 GPU" in node.run("diff", "old.json", "new.json").out


def test_a_slower_step_that_hides_in_its_column_is_a_regression(node):
    new = series(2, times={"discovery": 1.4, "context": 0.667})
    assert verdicts(diff(node, [series(1)], [new], status=1)) == {
        "discovery": "slower",
        "context": "faster",
    }


def test_a_change_must_pass_the_threshold_and_the_least_delta(node):
    old, new = [series(1, 30, 0.01)], [series(2, 30, 0.01, times={"exit": 1.1, "build": 5})]
    assert verdicts(diff(node, old, new)) == {}
    found = verdicts(diff(node, old, new, "--threshold", "5%", status=1))
    assert found == {"exit": "slower", "total": "inconclusive"}  # Drift could hide 5% there.
    found = verdicts(diff(node, old, new, "--min-delta", "0.1ms", status=1))
    assert found == {"compilation": "slower"}


def test_same_needs_evidence_and_the_report_says_what_would_settle_it(node):
    result = diff(node, [series(1, 3)], [series(2, 3)])
    total = measures(result)["total"]
    assert (result["answer"], total["verdict"]) == ("inconclusive", "inconclusive")
    assert "--runs" in total["note"]


@pytest.mark.parametrize("seed", range(5))
def test_a_twofold_change_is_called_from_three_samples_or_two_records(node, seed):
    new = series(seed + 100, 3, 0.05, times={"release": 2})
    assert verdicts(diff(node, [series(seed, 3, 0.05)], [new], status=1))["cleanup"] == "slower"
    for run, drift in enumerate([0.96, 1.05]):
        save(node, f"a/{run}.json", series(seed + run, 7, 0.05, drift))
        save(node, f"b/{run}.json", series(seed + run + 9, 7, 0.05, drift, times={"release": 2}))
    assert verdicts(node.record("diff", "a", "b", status=1))["cleanup"] == "slower"


def test_with_several_records_drift_between_runs_is_counted(node):
    for run, (old, new) in enumerate([(0.8, 1.0), (1.0, 1.2), (1.3, 1.6)]):
        save(node, f"a/{run}.json", series(run, 50, 0.01, old))
        save(node, f"b/{run}.json", series(run + 9, 50, 0.01, new))
    result = node.record("diff", "a", "b")
    assert result["answer"] == "inconclusive"
    assert "runs on each side" in measures(result)["context"]["note"]


def test_another_process_on_one_side_leaves_only_what_it_touches_open(node):
    shared = series(1, facts={"other_processes": "1"}, times={"discovery": 0.1, "exit": 0.14})
    alone = series(2, facts={"other_processes": "0"})
    assert verdicts(diff(node, [shared], [alone])) == dict.fromkeys(
        ["setup", "discovery", "exit", "total"], "inconclusive"
    )
    slow = series(2, facts={"other_processes": "0"}, times={"context": 2})
    assert verdicts(diff(node, [shared], [slow], status=1))["context"] == "slower"


def test_series_are_matched_by_what_they_are_and_the_rest_is_listed(node):
    old = [series(1), series(2, gpus=4, drift=3), series(3, gpus=2)]
    new = [series(4, gpus=4, drift=3, driver="9"), series(5, driver="9"), series(6, backend="x")]
    result = diff(node, old, new)
    assert [each["gpus"] for each in result["series"]] == [1, 4] and result["answer"] == "same"
    assert (result["only_old"][0]["gpus"], result["only_new"][0]["backend"]) == (2, "x")


def test_sole_candidates_are_compared_across_machines_and_that_is_said(node):
    save(node, "a.json", series(1))
    save(node, "b.json", series(2, model="A100", drift=2), name="n02")
    words = node.run("diff", "a.json", "b.json", status=1).words
    assert "across machines: n01 against n02" in words and "device H100 A100" in words


@pytest.mark.parametrize("form", ["json", "csv", "classic", "markdown", "table"])
def test_cold_builds_are_never_set_against_cached_ones(node, form):
    save(node, "cached.json", series(1))
    cold = save(node, "cold.json", series(2, condition={"cache": "cold"}))
    (node.directory / "kept").write_text(node.run("show", cold, "--format", form).out)
    assert "same --cache" in node.run("diff", "cached.json", "kept", status=2).err


@pytest.mark.parametrize(
    "after, cause",
    [
        ("devices 2\non cuMemAlloc crash device=1", "crashed in buffer"),
        ("on cuInit error 803", "CUDA_ERROR_SYSTEM_DRIVER_MISMATCH"),
        ("devices 0", "CUDA_ERROR_NO_DEVICE"),
        ("devices 1", "the driver now shows 1 device"),
    ],
)
def test_a_series_that_worked_and_now_does_not_is_a_regression(node, after, cause):
    node.opencl()
    node.cuda("devices 2")
    node.run("--runs", 1, "-o", "old.json")
    node.cuda(after)
    node.run("--runs", 1, "-o", "new.json", status=0 if "\n" not in after and "dev" in after else 3)
    result = node.record("diff", "old.json", "new.json", status=1)
    assert "worked and now fails" in result["summary"] and cause in result["summary"]
    assert node.record("diff", "new.json", "old.json")["answer"] != "regression"


@pytest.mark.sanitize("none")
def test_a_job_that_was_given_fewer_gpus_is_no_regression(node):
    node.cuda("devices 2")
    node.run("--runs", 1, "-o", "old.json")
    node.env["CUDA_VISIBLE_DEVICES"] = "1"
    node.run("--runs", 1, "-o", "new.json")
    assert node.record("diff", "old.json", "new.json")["only_old"][0]["gpus"] == 2


def test_published_rows_give_ratios_and_no_claim(node):
    table = DATA / "ufo-one-gpu.tsv"
    result = node.record("diff", f"{table}:compute1", f"{table}:UFOSRV1")
    assert (
        "Setup takes 5.1 times" in result["summary"] and "Cleanup takes 12 t" in result["summary"]
    )
    assert {(m["verdict"], m["ratio_low"]) for m in measures(result).values()} == {
        ("inconclusive", None)
    }
    assert "Choose my desktop, ufosrv1" in node.run("diff", f"{table}:x", table, status=2).err
    mine = save(node, "mine.json", series(1), series(2, backend="opencl"))
    assert "FILE:MACHINE" in node.run("diff", table, mine, status=2).err
    assert len(node.record("diff", f"{table}:kepler", mine)["series"]) == 2
    assert len(node.run("show", table, mine, "--format", "csv").rows) == 7


@pytest.mark.parametrize("flag, value", [("--threshold", "0.15"), ("--min-delta", "2")])
def test_an_ambiguous_limit_is_refused(node, flag, value):
    assert "such as" in node.run("diff", "a", "b", flag, value, status=2).err


def test_history_marks_where_a_step_changed(node):
    for day, (driver, context) in enumerate([("99.1", 1), ("535.9", 1), ("535.10", 2)], start=1):
        one = series(day, driver=driver, times={"context": context})
        save(node, f"h/{9 - day}.json", one, started=f"2026-01-0{day}T00:00:00Z", label=f"L{day}")
    for by, last in [("driver", "535.10"), ("date", "2026-01-03"), ("label", "L3")]:
        rows = node.run("show", "h", "--by", by, "--format", "csv").rows
        assert {(r[by], r["measure"]) for r in rows if r["verdict"] == "slower"} == {
            (last, measure) for measure in ("setup", "context", "total")
        }
    answer, table = node.run("show", "h", "--by", "driver").words.split("Runs", 1)
    assert answer.startswith("At driver 535.10, context takes 2.0 times")
    assert table.index("99.1") < table.index("535.9") < table.index("context takes 2.0 times")


@pytest.mark.parametrize("unlike", [{"gpus": 2}, {"backend": "opencl"}])
def test_another_api_or_count_is_compared_only_across_machines_and_gets_no_verdict(node, unlike):
    save(node, "a.json", series(1))
    save(node, "b.json", series(2, drift=2, **unlike))
    assert "no series in common" in node.run("diff", "a.json", "b.json", status=2).err
    save(node, "b.json", series(2, drift=2, **unlike), name="n02")
    result = node.record("diff", "a.json", "b.json")
    assert result["answer"] == "inconclusive" and "did not do the same work" in result["summary"]


def test_a_step_that_took_no_time_has_no_ratio(node):
    exit_step = measures(diff(node, [series(1, times={"exit": 0})], [series(2)], status=1))["exit"]
    assert (exit_step["ratio"], exit_step["verdict"]) == (None, "slower")


def test_two_real_unchanged_runs_are_the_same_within_a_stated_bound(node):
    old, new = sorted(DATA.glob("records/h100-unchanged/*"))[:2]
    result = node.record("diff", old, new, "--strict")
    bound = result["slower_by_at_most_s"]
    stated = float(re.search(r"no step is slower by more than ([\d.]+) ms", result["summary"])[1])
    assert result["settled"] and bound <= stated / 1000 <= 1.1 * bound
    for name, each in measures(result).items():
        low, high = (max(0, each["old_s"] * (each[key] - 1)) for key in ("ratio", "ratio_high"))
        assert low <= each["slower_by_at_most_s"] <= high
        assert name == "total" or each["slower_by_at_most_s"] <= bound
    assert "too small to matter" in node.run("diff", old, new).words


def test_strict_fails_an_answer_that_proves_nothing(node):
    assert diff(node, [series(1, 3)], [series(2, 3)], "--strict", status=1)["settled"] is False
    faster = [series(2, 3, times={"context": 0.2, "discovery": 1.2})]
    assert "% slower" in diff(node, [series(1, 3)], faster, "--strict", status=1)["summary"]
    faster = [series(2, times={"context": 0.2})]
    assert diff(node, [series(1)], faster, "--strict")["answer"] == "improvement"
