import json
import re
import resource
import signal
import time

import jsonschema
import pytest
from probing import findings, observed, probe, severities, story
from sandbox import wait_for
from schema import SCHEMA, closed

WATCH = ("jitter", "--duration", "4s")
DURING = "during=1.2-2.6"


def against_the_gpu(record):
    """A busy test machine really does stall now and then, which the probe gives as information."""
    return {
        finding["id"]: finding["severity"]
        for finding in record["findings"]
        if (finding["id"], finding["severity"]) != ("slow-episodes", "info")
    }


@pytest.mark.parametrize(
    ("suspect", "verdict"),
    [
        (f"on processes value 1 {DURING}", "coincides with another process on the GPU: 4242"),
        (
            f"on throttle value 32 {DURING}\non clock value 300 {DURING}",
            "coincides with thermal throttling",
        ),
        (f"on clock value 300 {DURING}", "coincides with a low clock"),
        ("throttle 4", "does not coincide with a low clock"),
        ("processes 1", "shared throughout with process 4242"),
    ],
)
def test_a_slow_episode_is_placed_in_time_and_its_suspect_named(node, suspect, verdict):
    node.cuda(story("a4000") + suspect)
    record, words = probe(node, *WATCH)
    assert severities(record) == {"slow-episodes": "warning"}
    assert verdict in findings(record)["slow-episodes"]["summary"]
    assert re.search(r"takes 2\d\d ms instead of 3\d\.\d ms", words)
    began = re.search(r"episodes?,.*? at (\S+ \S+)\.\d UTC", words)[1]
    started = record["series"][0]["samples"][0]["started"]
    moments = [time.strftime("%F %T", time.gmtime(started + late)) for late in range(4)]
    assert began in moments


def test_its_healthy_counterpart_has_no_finding(node, backend):
    node.driver(backend, story("a4000", faulty=False))
    record, words = probe(node, "jitter", "--budget", "10s")
    assert against_the_gpu(record) == {}
    launches, gaps = record["series"]
    assert observed(launches, "kernel on device")[0]["values"][0] == pytest.approx(0.03, rel=0.01)
    assert {0.001, 0.01, 0.1} <= {e.get("gap_seconds") for e in observed(gaps, "launch and sync")}
    assert "back to back" in words and "p99" in words


def test_a_period_is_found(node):
    node.cuda("on kernel sleep 0.05\non kernel sleep 0.06 during=0.5-1.3 every=1.6")
    _, words = probe(node, "jitter", "--duration", "9s")
    period = re.search(r"They come every ([\d.]+) (m?s)", words)
    assert float(period[1]) / (1000 if period[2] == "ms" else 1) == pytest.approx(1.6, abs=0.1)


def test_time_lost_on_the_host_does_not_accuse_the_gpu(node):
    node.cuda(f"on kernel sleep 0.03\non cuStreamSynchronize sleep 0.1 {DURING}")
    record, words = probe(node, *WATCH)
    assert severities(record) == {"slow-episodes": "info"}
    assert "the time is lost outside the kernel" in words


@pytest.mark.sanitize("none")
def test_clocks_that_fall_when_idle_are_found(node):
    node.cuda(
        "idles 1\non kernel sleep 0.02\non kernel sleep 0.08 idle=0.6\non clock value 210 idle=0.4"
    )
    record, words = probe(node, "jitter")
    assert against_the_gpu(record) == {"idle-slowdown": "warning"}
    assert "after 1.00 s of idling" in words and "the clock stood at 210 MHz" in words


def test_a_monitor_that_hangs_while_polled_holds_nothing_up(node):
    node.cuda("on kernel sleep 0.03\non clock hang during=0.5-60")
    record, _ = probe(node, "jitter", "--duration", "2s", "--timeout", "10s")
    assert record["series"][0]["samples"][0]["status"] == "ok"


def lines_in(path):
    return path.read_text().splitlines() if path.exists() else []


def start_watch(node, **options):
    node.cuda("on kernel sleep 0.01\non kernel sleep 0.1 during=0.5-1")
    arguments = ("--duration", "5d", "--interval", "1.2s", "-o", "watch.json")
    return node.start("probe", "jitter", *arguments, **options), node.directory / "watch.json"


@pytest.mark.sanitize("none")
def test_a_killed_watch_keeps_every_finished_interval(node):
    process, path = start_watch(node)
    with process:
        wait_for(lambda: len(lines_in(path)) >= 4, 60)
        process.kill()
    header, *intervals = map(json.loads, lines_in(path))
    jsonschema.validate(header, closed(SCHEMA))
    for interval in intervals:
        jsonschema.validate(
            interval, closed({"$defs": SCHEMA["$defs"], "$ref": "#/$defs/interval"})
        )
    whole = node.record("show", path)
    assert sum(len(series["samples"]) for series in whole["series"]) == len(intervals)
    assert whole["interrupted"] and severities(whole)["slow-episodes"] == "warning"

    first, *lines = lines_in(path)
    samples = whole["series"][0]["samples"]
    for damaged, kept, note in [
        ([*lines[:-1], lines[-1][:-40]], samples[:-1], "cut short"),
        ([lines[0], lines[1][:-40], *lines[2:]], samples[1:], "missing from the file"),
        (lines + lines, samples, ""),
    ]:
        path.write_text("\n".join([first, *damaged, ""]))
        record = node.record("show", path)
        assert record["series"][0]["samples"] == kept and note in record["notes"][-1]


def test_a_watch_that_is_asked_to_stop_reports_and_saves_its_findings(node):
    process, path = start_watch(node)
    with process:
        wait_for(lambda: len(lines_in(path)) >= 4, 60)
        process.send_signal(signal.SIGTERM)
        out, _ = process.communicate(timeout=30)
    assert process.returncode == 3 and "slow-episodes" in out
    assert "slow-episodes" in findings(json.loads(lines_in(path)[-1]))


def test_a_full_disk_ends_the_watch_and_leaves_whole_lines(node):
    process, path = start_watch(node)
    with process:
        wait_for(lambda: len(lines_in(path)) >= 3, 60)
        # Room for the workers' channels, but not for the next line.
        path.write_text(path.read_text() + "\n" * 100_000)
        full = path.stat().st_size + 100
        resource.prlimit(process.pid, resource.RLIMIT_FSIZE, (full, full))
        out, err = process.communicate(timeout=30)
    assert process.returncode == 2 and "the file keeps what it had" in err and "back to back" in out
    assert path.read_text().endswith("\n")
    assert node.record("show", path)["series"][0]["samples"]
