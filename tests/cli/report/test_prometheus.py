"""Prometheus metrics, as the real promtool reads them."""

import json
import re
import subprocess

import pytest
from sandbox import DATA, PROMTOOL, median, need


def metrics(text):
    """By name: each value's labels, and the value."""
    need(PROMTOOL, "promtool")
    done = subprocess.run([PROMTOOL, "check", "metrics"], input=text.encode(), capture_output=True)
    assert done.returncode == 0, done.stderr
    lines = [line.rsplit(" ", 1) for line in text.splitlines() if not line.startswith("#")]
    assert len({line[0] for line in lines}) == len(lines), "promtool lets a repeated series pass"
    found = {}
    for key, value in lines:
        pairs = re.findall(r'(\w+)=("(?:[^"\\]|\\.)*")', key)
        labels = {name: json.loads(quoted) for name, quoted in pairs}
        found.setdefault(key.split("{")[0], []).append((labels, float(value)))
    return found


def value(found, name, **wanted):
    (only,) = (v for labels, v in found[f"gpulife_{name}"] if wanted.items() <= labels.items())
    return only


def test_a_run_gives_the_medians_of_its_record(node):
    node.cuda("devices 2\non cuStreamCreate sleep 0.01")
    found = metrics(node.run("--runs", 3, "--format", "prometheus", "-o", "run.json").out)
    series = json.loads((node.directory / "run.json").read_text())["series"][1]
    assert value(found, "step_seconds", gpus="2", step="queue") == pytest.approx(
        median(series, "queue")
    )
    assert value(found, "column_seconds", gpus="2", column="setup") > 0.02
    assert value(found, "series_samples", gpus="2") == 3
    assert value(found, "series_info", gpus="1", driver="999.1") == 1
    assert abs(value(found, "run_timestamp_seconds") - series["samples"][0]["started"]) < 60


def test_a_failed_series_has_no_times(node):
    node.cuda("on cuMemAlloc crash")
    found = metrics(node.run("--format", "prometheus", status=3).out)
    assert value(found, "series_ok") == 0
    assert "gpulife_step_seconds" not in found


def test_names_stay_text(node):
    node.cuda()
    name = 'a"} 1\\ é\nb'
    out = node.run("check", "--name", name, "--label", "\udcff", "--format", "prometheus").out
    assert value(metrics(out), "check_passed", machine='a"} 1\\ é b', label="\\xff") == 1


def test_platforms_of_one_name_stay_apart(node):
    node.opencl(name="one")
    node.opencl(name="two")
    found = metrics(node.run("check", "--format", "prometheus").out)
    assert len(found["gpulife_series_ok"]) == 2


def test_of_a_machines_records_the_newest_counts(node):
    node.cuda()
    record = node.record("--runs", 1, "--name", "n1")
    for year, seconds in [(2001, 1), (2003, 3), (2002, 2)]:
        record.update(started=f"{year}-01-01T00:00:00Z", run_id=str(year))
        record["series"][0]["samples"][1]["seconds"]["queue"] = seconds
        (node.directory / f"{seconds}.json").write_text(json.dumps(record))
    out = node.run("show", "1.json", "3.json", "2.json", "--format", "prometheus").out
    assert value(metrics(out), "step_seconds", step="queue") == 3


@pytest.mark.sanitize("none")
def test_a_large_fleet_is_one_valid_page_of_metrics(node):
    node.cuda()
    record = node.record("check", "--backend", "cuda")
    lines = [
        json.dumps({**record, "run_id": str(i), "node": {"name": f"n{i}"}}) for i in range(300)
    ]
    out = node.run("show", "-", "--format", "prometheus", stdin="\n".join(lines)).out
    assert len(metrics(out)["gpulife_check_passed"]) == 300


@pytest.mark.parametrize(
    "name", ["ufo-one-gpu.tsv", "records/pocl-ab-3.1-7.1.json", "records/pocl-trace-clpeak.json"]
)
def test_every_kind_of_saved_result_is_valid(node, name):
    assert metrics(node.run("show", DATA / name, "--format", "prometheus").out)


def test_the_textfile_is_replaced_whole_and_is_readable_by_the_exporter(node):
    node.cuda("devices 2")
    file = node.directory / "tmp/gpulife.prom"
    with node.start("check", "--textfile", file, umask=0o077) as process:
        assert process.stdout.read().startswith("OK")
    assert file.stat().st_mode & 0o777 == 0o644

    with file.open() as earlier:
        node.cuda("devices 2\non cuMemAlloc error 999 device=1")
        node.run("check", "--textfile", file, status=1)
        assert value(metrics(earlier.read()), "check_working_gpus") == 2
    found = metrics(file.read_text())
    assert value(found, "check_passed") == 0
    assert value(found, "check_working_gpus") == 1
    assert value(found, "findings", id="driver-error", severity="critical") == 1
    assert list(file.parent.iterdir()) == [file]


@pytest.mark.parametrize(
    ("arguments", "status", "finding"),
    [(["--deadline", 6], 1, "gpu-hang"), (["--baseline", "missing"], 2, "not-checked")],
)
def test_the_textfile_is_written_whatever_went_wrong(node, arguments, status, finding):
    node.cuda("on cuInit hang")
    node.run("check", "--textfile", "out.prom", *arguments, status=status)
    found = metrics((node.directory / "out.prom").read_text())
    assert value(found, "check_passed") == 0
    assert value(found, "findings", id=finding) == 1


def test_a_run_writes_its_textfile_beside_its_table_even_if_it_fails(node):
    file = node.directory / "run.prom"
    node.cuda()
    assert "Setup" in node.run("--runs", 1, "--textfile", file).out
    assert value(metrics(file.read_text()), "series_ok", kind="run") == 1
    assert "Setup" in node.run("--runs", 1, "--textfile", "missing/run.prom", status=2).out
    node.cuda("on cuInit error 999")
    node.run("--runs", 1, "--textfile", file, status=3)
    assert value(metrics(file.read_text()), "series_ok", kind="run") == 0


def test_an_unwritable_textfile_does_not_lose_the_verdict(node):
    node.cuda()
    result = node.run("check", "--textfile", "missing/out.prom", status=2)
    assert result.out.startswith("OK")
    assert "cannot write missing/out.prom: No such file or directory" in result.err
