"""A comparison on one screen: the answer, what to do, and then the evidence."""

import re
import shlex

import pytest
from records import save, series
from sandbox import DATA
from screen import assert_fits

RECORDS = DATA / "records"


def report(node, *arguments):
    """The lines of `diff` on a narrow terminal, which must fit one screen."""
    node.env["COLUMNS"] = "80"
    text = node.run("diff", *arguments, status="any").out
    assert_fits(text)
    return text.splitlines()


def advice(lines):
    answer, what_to_do, *_ = "\n".join(lines).split("\n\n")
    assert answer and what_to_do.startswith("What to do\n")
    return " ".join(what_to_do.split())


@pytest.mark.parametrize(
    "files, says",
    [
        ("h100-saved/run-01.json h100-saved/run-02.json", "Nothing, for what was compared."),
        ("pocl-3.1 pocl-7.1", "Go back to driver 3.1+debian"),
        ("h100-ab-connections-8-32.json", "Choose A."),
        ("pocl-drivers.json", "Choose 5.0 or 6.0"),
        ("h200-drivers/ab-575-580-590-595.json", "Choose 580.178.04, 590.48.01 or 595.45.04"),
        ("pocl-four-devices.json pocl-four-devices.json", "--runs 50 -o new/"),
        ("h200-doctor.json h100-doctor-connections-high.json", "The hardware may explain it."),
        ("h100-trace-pytorch.json h100-trace-pytorch-eager.json", "both sides with --runs 7"),
        ("h100-probe-jitter.json h100-probe-jitter-competitor.json", "Read the findings"),
        ("h100-probe-memory.json h200-probe-memory.json", "The hardware may explain it."),
        ("../ufo-one-gpu.tsv ../ufo-all-gpus.tsv", "compare records"),
    ],
)
def test_real_records_get_their_next_step_on_one_screen(node, files, says):
    assert says in advice(report(node, *[RECORDS / file for file in files.split()]))


def test_a_slower_first_build_comes_with_what_later_starts_take(node):
    lines = report(node, RECORDS / "pocl-drivers.json")
    assert "7.1, a first build is slower, but starts with a warm cache are the same" in advice(
        lines
    )
    # The table has 628 ms and 1.18 s, of which the profile explains 155 ms.
    assert re.search(r"400 ms of the added 556 ms", " ".join(" ".join(lines).split()))
    slower_starts = report(node, RECORDS / "h200-drivers/ab-575-580-590-595.json")
    assert "warm cache" not in advice(slower_starts)


def test_many_slower_series_fit_with_the_worst_shown_and_the_rest_counted(node):
    kinds = [(backend, gpus) for backend in ("cuda", "opencl") for gpus in range(1, 9)]
    for name, factor in (("old", 0), ("new", 1)):
        rows = [
            series(
                gpus + factor,
                backend=backend,
                gpus=gpus,
                driver=f"5{factor}0.1",
                times=dict.fromkeys(("context", "release"), 1 + factor * gpus),
            )
            for backend, gpus in kinds
        ]
        variables = {f"CUDA_X{i}": name * 20 for i in range(20)}
        save(node, f"{name}.json", *rows, environment=variables)
    words = " ".join(" ".join(report(node, "old.json", "new.json")).split())
    assert "16 of 16 series are slower" in words and re.search(
        r"--steps adds \d+ slower rows", words
    )
    assert "CUDA, 8 GPUs Setup" in words and "CUDA, 1 GPU " not in words
    assert "$CUDA_X19" in node.run("diff", "old.json", "new.json", "--steps", status=1).out


def test_a_new_driver_is_not_blamed_alone_where_a_setting_changed_too(node):
    save(node, "old.json", series(1, facts={"persistence": "on"}))
    slow = series(2, driver="580.2", times={"discovery": 9}, facts={"persistence": "off"})
    save(node, "new.json", slow)
    assert "likely causes one at a time" in advice(report(node, "old.json", "new.json"))


def test_a_side_that_gains_more_than_it_loses_is_not_simply_rejected(node):
    save(node, "old.json", series(1))
    save(node, "new.json", series(2, driver="580.2", times={"exit": 1.5, "context": 0.2}))
    said = advice(report(node, "old.json", "new.json"))
    assert "larger gain now: context is" in said and "Go back" not in said


@pytest.mark.sanitize("none")
def test_the_command_for_more_samples_takes_them(node):
    node.cuda()
    node.run("ab", "--b", "CUDA_X=a b", "--runs", 1, "-o", "ab.json")
    (command,) = [line for line in report(node, "ab.json") if line.startswith("    gpulife")]
    node.run(*shlex.split(command)[1:], "-o", "more.json", status="any")
    again = node.record("diff", "more.json", status="any")
    assert again["series"][0]["new"]["samples"] == 7
    assert {"what": "$CUDA_X", "old": "(unset)", "new": "a b"} in again["differences"]


def test_a_process_without_gpu_calls_is_not_said_to_run_on_none(node):
    for name, factor in (("old", 1), ("new", 3)):
        work = [{"workload": "trace", "program": program} for program in ("python3", "sh")]
        rows = [series(1, 1, drift=factor, backend="none", platform="", condition=c) for c in work]
        for row in rows:
            row |= {"gpus": 0, "devices": []}
        save(node, f"{name}.json", *rows, kind="trace")
    words = " ".join(" ".join(report(node, "old.json", "new.json")).split())
    assert " in the trace of python3." in words and "none" not in words
