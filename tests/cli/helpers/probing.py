"""What the probes' tests share."""

import os
import shutil

import jsonschema
from sandbox import DRIVERS, SOURCE
from schema import SCHEMA, closed


def story(name, faulty=True):
    text = (SOURCE / "tests/drivers/scenarios" / name).read_text()
    return text if faulty else text[: text.index("# The fault")]


def two_numa_nodes(node):
    """Both have all of this machine's CPUs, so that binding works anywhere."""
    shutil.copy(DRIVERS / "simulated-numa.so", node.libraries / "libnuma.so.1")
    node.system_file("/sys/devices/system/node/online", "0-1\n")
    cpus = ",".join(map(str, os.sched_getaffinity(0)))
    for number in (0, 1):
        node.system_file(f"/sys/devices/system/node/node{number}/cpulist", cpus)


def probe(node, *arguments, status=0):
    """The record, and the report that `show` must give again."""
    result = node.run("probe", *arguments, "-o", "probe.json", status=status)
    record = node.record("show", "probe.json")
    jsonschema.validate(record, closed(SCHEMA))
    assert node.run("show", "probe.json").out == result.out
    commands = {line for finding in record["findings"] for line in finding.get("commands", [])}
    assert all(len(line) <= 100 or line.strip() in commands for line in result.out.splitlines())
    return record, result.words


def findings(record):
    return {finding["id"]: finding for finding in record["findings"]}


def severities(record):
    return {finding["id"]: finding["severity"] for finding in record["findings"]}


def observed(series, name):
    return [
        each
        for sample in series["samples"]
        for each in sample.get("observations", [])
        if each["name"] == name
    ]
