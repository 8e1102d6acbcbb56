"""The two promises: what a release offered to programs still works. See tests/released."""

import csv
import io
import json
import re

import pytest
from corrections import CORRECTIONS
from sandbox import DRIVERS, SOURCE

RELEASED = SOURCE / "tests/released"
INDEX = json.loads((RELEASED / "index.json").read_text())
# Sentences for people, which must stay but may be reworded.
WORDING = re.compile(
    r"(^|\.)(summary|notes?|damaged|failures?|traits|found|title|cost|what|set_apart_by)$"
)


def parsed(text, form):
    if form == "json":
        return [json.loads(line) for line in text.splitlines()]
    if form == "csv":
        return list(csv.DictReader(io.StringIO(text)))
    if form == "prometheus":
        return dict(line.rsplit(" ", 1) for line in text.splitlines() if "# HELP" not in line)
    return [line.split("\t") for line in text.splitlines()]


def is_same_value(was, now):
    try:
        return type(was) is type(now) and float(now) == pytest.approx(float(was), rel=1e-6)
    except (TypeError, ValueError):
        return was == now


def changes(was, now, place="", wording=WORDING):
    """Each released value that is gone or different, as (place, was, now)."""
    if wording and wording.search(place) and type(was) is type(now):
        return
    if isinstance(was, dict) and isinstance(now, dict):
        for key, value in was.items():
            yield from changes(value, now.get(key, "(gone)"), f"{place}.{key}".lstrip("."), wording)
    elif place.endswith(("differences", "also_changed")) and all("what" in each for each in was):
        for i, each in enumerate(was):  # More may be listed, and the likely causes come first.
            if not any(list(changes(each, other, wording=None)) == [] for other in now):
                yield f"{place}.{i}", each, "(gone)"
    elif isinstance(was, list) and isinstance(now, list) and len(was) == len(now):
        for i, pair in enumerate(zip(was, now, strict=True)):
            yield from changes(*pair, f"{place}.{i}".lstrip("."), wording)
    elif not is_same_value(was, now):
        yield place, was, now


def is_corrected(file, place, was, now):
    # The bound is one-sided now, and so tighter. verdict_test.cpp checks its value.
    if place.endswith("slower_by_at_most_s") and type(was) is type(now):
        return was - max(was / 2, 0.01) <= now < was
    return any(
        (each.output, each.place, each.was, each.now) == (file, place, was, now)
        for each in CORRECTIONS
    )


@pytest.mark.parametrize("file", INDEX["outputs"])
def test_an_output_for_programs_has_only_grown(node, file):
    case, form = INDEX["outputs"][file], file.split(".")[1]
    for folder in ("data", "tests"):
        (node.directory / folder).symlink_to(SOURCE / folder)
    was = (RELEASED / "outputs" / file).read_text()
    now = node.run(*case["command"].split(), "--format", form, status=case["status"]).out
    if form == "csv":
        assert now.startswith(was.split("\n")[0]), "new columns go at the end"
    found = changes(parsed(was, form), parsed(now, form))
    assert [change for change in found if not is_corrected(file, *change)] == []


@pytest.mark.parametrize("file", sorted(RELEASED.glob("records/*")), ids=lambda file: file.stem)
def test_a_released_record_opens_whole(node, file):
    was, *intervals = parsed(file.read_text(), "json")
    for interval in intervals:
        if "sample" in interval:
            was["series"][interval.get("series", 0)]["samples"].append(interval["sample"])
    if intervals:
        was = {"series": was["series"], "findings": intervals[-1].get("findings", [])}
    now = node.record("show", file)
    assert list(changes(was, now, wording=None)) == []
    assert node.run("show", file).out


def test_a_changed_or_missing_value_is_noticed():
    was = {"answer": "same", "rows": [{"s": 1.0, "note": "Old words."}], "gpus": 1}
    now = {"answer": "slower", "rows": [{"s": 1.1, "note": "New words.", "added": 2}]}
    assert [place for place, *_ in changes(was, now)] == ["answer", "rows.0.s", "gpus"]


@pytest.mark.parametrize("command", INDEX["commands"])
def test_a_command_still_takes_its_flags_and_formats(node, command):
    released = INDEX["commands"][command]
    text = " ".join(node.run(command, "--help").out.split())
    for flag, takes_value in released["flags"].items():
        after = "," if len(flag) == 2 else " [A-Z]" if takes_value else " "
        assert re.search(f" {flag}{after}", text), flag
    if not released["formats"]:
        return
    offered = node.run(command, "--format", "zzz", status=2).err
    assert set(released["formats"]) <= set(re.findall("[a-z]+", offered))


@pytest.mark.sanitize("none")
def test_a_plugin_built_against_the_first_header_works(node):
    node.env["GPULIFE_PLUGIN_PATH"] = str(DRIVERS / "released")
    (row,) = node.run("--backend", "released", "--runs", "1", "--format", "csv").rows
    assert (row["platform"], row["driver"], row["status"]) == ("Released API", "3.0", "ok")
    assert node.run("check", "--backend", "released").out.startswith("OK")
    assert node.record("doctor", "--backend", "released")["findings"] == []
