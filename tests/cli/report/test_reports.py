import json
import os
import pty
import re

import jsonschema
import pytest
from sandbox import DATA, need_plugin, uuid, wait_for
from schema import SCHEMA, closed

RECORDS = sorted((DATA / "records").rglob("*.json"))
CSV_START = (
    "machine,backend,platform,driver,gpus,setup_s,compilation_s,kernel_s,buffer_s,cleanup_s,"
    "launch_s,exit_s,total_s,samples,status"
)


def known_record(node, name="n01"):
    def sample(context, warmup=False):
        seconds = {"spawn": 0.001, "load": 0.002, "discovery": 0.1, "context": context}
        seconds |= {"queue": 0.003, "build": 0.00013, "kernel": 0.000045, "buffer": 0.00023}
        seconds |= {"launch": 0.00007, "release": 3.6, "exit": 0.05}
        return {"status": "ok", "warmup": warmup, "seconds": seconds}

    samples = [sample(9, warmup=True), sample(0.11), sample(0.12), sample(0.15)]
    series = {"backend": "cuda", "driver": "580.1", "gpus": 1, "samples": samples}
    record = {"format": "gpulife/1", "node": {"name": name}, "series": [series], "later": {}}
    (node.directory / "known.json").write_text(json.dumps(record, indent=1))
    return "known.json"


def test_every_format_gives_the_medians_of_the_counted_samples(node):
    file = known_record(node)
    assert node.run("show", file, "--format", "classic").out == (
        "Machine\tSetup\tCompilation\tKernel\tBuffer\tCleanup\n"
        "n01\t0.225000s\t0.000130s\t0.000045s\t0.000230s\t3.600000s\n"
    )
    result = node.run("show", file, "--format", "csv")
    assert result.out.startswith(CSV_START)
    assert float(result.rows[0]["total_s"]) == pytest.approx(3.876475)
    assert (
        "Machine  GPUs   Setup  Compilation   Kernel  Buffer  Cleanup   Launch     Exit   Total"
        "  n\n"
        "n01         1  225 ms       130 us  45.0 us  230 us   3.60 s  70.0 us  50.0 ms  3.88 s"
        "  3\n"
        "                  ±4%          ±0%"
    ) in node.run("show", file).out
    assert "| CUDA, driver 580.1 | n01 | 1 | 225 ms ±4% |" in (
        node.run("show", file, "--format", "markdown").out
    )


def test_a_saved_record_shows_as_the_run_did(node):
    node.cuda("devices 2")
    assert node.run("--runs", 3, "--steps", "-o", "r.json").out == (
        node.run("show", "r.json", "--steps").out
    )
    text = (node.directory / "r.json").read_text()
    assert node.run("show", "-", "--format", "json", stdin=text * 2).out == text * 2


def test_the_record_holds_the_nodes_facts_and_only_gpu_variables(node):
    need_plugin("monitor-nvml")
    node.cuda("persistence 0\ncompute-mode 3\nprocesses 1\nmig 1", version="580.1.2")
    node.opencl()
    node.system_file("/proc/driver/nvidia/version", "NVRM version: NVIDIA x86_64 Module  580.1.2 A")
    node.system_file("/proc/sys/kernel/osrelease", "6.1.0-test\n")
    node.system_file("/proc/cpuinfo", "processor\t: 0\nmodel name\t: Test CPU\n")
    node.system_file("/proc/meminfo", "MemTotal:       1024 kB\n")
    node.system_file("/sys/devices/system/node/online", "0-1\n")
    node.system_file("/sys/bus/pci/devices/0000:10:00.0/numa_node", "1\n")
    node.env |= {"CUDA_MODULE_LOADING": "EAGER", "CUDA_API_KEY": "secret", "PASSWORD": "secret"}
    record = node.record("--runs", 1)
    facts = {"nvidia_module": "580.1.2", "os_kernel": "6.1.0-test", "cpu": "Test CPU"}
    facts |= {"memory_bytes": "1048576", "numa_nodes": "0-1"}
    assert facts.items() <= record["node"]["facts"].items()
    assert set(record["node"]["environment"]) == {"CUDA_MODULE_LOADING", "OCL_ICD_VENDORS"}
    cuda, opencl = record["series"]
    assert cuda["facts"]["library"].endswith("libcuda.so.580.1.2")
    assert "libOpenCL" in opencl["facts"]["loader"] and "libsim.so" in opencl["facts"]["library"]
    instance = uuid(0).replace("GPU-a05e", "MIG-a0c0")
    for (device,), name in ((cuda["devices"], instance), (opencl["devices"], uuid(0))):
        assert (device["uuid"], device["pci"]) == (name, "0000:10:00.0")
        facts = {"persistence": "off", "compute_mode": "exclusive", "mig": "on"}
        facts |= {"other_processes": "1", "numa_node": "1"}
        assert facts.items() <= device["facts"].items()


def test_the_schema_describes_every_key_that_is_written(node):
    node.cuda("devices 2\non cuMemAlloc error 2 device=1\non cuInit print hello")
    node.opencl(name="good")
    node.opencl("on clGetPlatformIDs crash", "bad")
    record = node.record("--runs", 1, "--processes", 2, "--label", "x", status=3)
    jsonschema.validate(record, closed(SCHEMA))


@pytest.mark.parametrize("path", RECORDS, ids=lambda path: path.name)
def test_real_records_fit_the_schema_and_open_whole(node, path):
    saved = json.loads(path.read_text())
    jsonschema.validate(saved, closed(SCHEMA))
    assert node.record("show", path) == saved
    lines = node.run("show", path, "--steps").out.splitlines()
    is_command_to_paste = re.compile(r" {4}\S").match
    assert max(len(line) for line in lines if not is_command_to_paste(line)) <= 100


def test_hostile_names_stay_text_in_every_format(node):
    file = known_record(node, '=cmd|"a",<b>\t*c*\x1b[31m\n' + "long" * 40)
    table = node.run("show", file).out
    assert "\x1b" not in table and max(map(len, table.splitlines())) <= 100
    assert node.run("show", file, "--format", "csv").rows[0]["machine"].startswith('\'=cmd|"a",')
    assert node.run("show", file, "--format", "classic").out.count("\t") == 10
    assert '=cmd\\|"a",&lt;b&gt; \\*c\\*' in node.run("show", file, "--format", "markdown").out


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_record_saved_by_a_windows_editor_gives_the_same_table(node, encoding):
    file = node.directory / known_record(node)
    expected = node.run("show", file).out
    file.write_text(file.read_text(), encoding=encoding, newline="\r\n")
    assert node.run("show", file).out == expected


def terminal_output(node, *arguments):
    ours, theirs = pty.openpty()
    with node.start(*arguments, stdout=theirs, stderr=theirs) as process:
        wait_for(lambda: process.poll() is not None)
    return os.read(ours, 65536).decode()


def test_colour_and_progress_appear_only_on_a_terminal(node):
    node.cuda()
    result = node.run("--runs", 2)
    assert "\x1b" not in result.out + result.err and "\r" not in result.err
    shown = terminal_output(node, "--runs", 2)
    assert "\x1b[1mSetup" in shown and "s left: CUDA, 1 GPU, sample 2" in shown
    node.env["NO_COLOR"] = "1"
    assert "\x1b[1m" not in terminal_output(node, "--runs", 1)
