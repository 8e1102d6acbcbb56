"""--redact on every command. redaction_test.cpp has the rules, and every field."""

import json
import random
import re
import shutil
import string
import sys

import pytest
from records import save, series
from sandbox import DATA, SOURCE
from tracing import PROGRAMS, recent_cuda

MARK = "".join(random.Random(19).choices(string.ascii_lowercase, k=9))


# Each fact of gpulife's own needs a class in the table of facts, or a redacted report loses it.
UNCLASSED_FACT = re.compile(r'"\(withheld[^"]*":')


def assert_clean(*texts):
    assert not re.findall(f"(?i).{{0,60}}{MARK}.{{0,20}}", "\n".join(texts))


def mark_node(node):
    """The marker is in the names, the variables, the paths and the driver's own output."""
    node.cuda(f'devices 1\non cuInit print "{MARK}-said"', folder=f"{MARK}-lib")
    node.env |= {"SLURMD_NODENAME": f"{MARK}07.lab", "LD_LIBRARY_PATH": f"{MARK}-lib"}
    node.env |= {"CUDA_CACHE_PATH": f"/proc/{MARK}/c", f"CUDA_{MARK}": f"{MARK}-value"}
    (node.vendors / f"{MARK}.icd").write_text(f"/opt/{MARK}/lib{MARK}.so\n")
    (node.directory / f"{MARK}_module.py").write_text("for _ in range(500_000): pass")
    (node.directory / f"{MARK}.py").write_text(f"import {MARK}_module")
    (node.directory / f"{MARK}.ptx").write_text(f".version 6.0\n.entry {MARK}() {{ ret; }}")
    (node.directory / f"{MARK}.toml").write_text(f'facts.preload = "/{MARK}/a.so"')
    (node.directory / f"{MARK}-out").mkdir()
    shutil.copy("/bin/sh", node.directory / f"{MARK}-app")


PROGRAM = ["--", f"./{MARK}-app", "-c"]
COMMANDS = {
    "run": [
        "run",
        "--runs",
        1,
        "--backend",
        "cuda",
        "--source",
        f"{MARK}.ptx",
        f"--build-options=-D{MARK}",
    ],
    "list": ["list"],
    "doctor": ["doctor", "--budget", "1s"],
    "check": ["check", "--policy", f"{MARK}.toml"],
    "probe": ["probe", "transfer", "--runs", 1, "--buffer-size", "1MiB"],
    "ab": ["ab", "--runs", 2, "--b", f"{MARK}_A={MARK}-b", "--b", f"CUDA_X=/scratch/{MARK}"],
    "ab of a program that fails": [
        *("ab", "--runs", 2, "--b", "X=1", "--prepare", f"true {MARK}-prepare", *PROGRAM),
        f'echo {MARK}-line; [ -z "$X" ]',
    ],
    "doctor of a program that fails": ["doctor", *PROGRAM, f"echo {MARK}-line; false"],
    "trace": [
        *("trace", "--timeline", f"{MARK}-out/timeline", "--until", f"output:{MARK}", *PROGRAM),
        f"{sys.executable} {MARK}.py {MARK}-a; {sys.executable} - {MARK}-b < {MARK}.py; true",
    ],
}


@pytest.mark.parametrize("name", COMMANDS)
@pytest.mark.sanitize("none")
def test_no_command_prints_or_saves_what_the_user_or_a_program_supplied(node, name):
    mark_node(node)
    command, *rest = COMMANDS[name]
    tags = ["--label", f"{MARK}-label"] * (command != "list")
    whole = node.run(command, "-o", "whole.json", *tags, *rest, status="any")
    assert whole.status != 2, whole.err
    assert MARK in (node.directory / "whole.json").read_text()

    result = node.run(command, "--redact", "-o", f"{MARK}-out/", *tags, *rest, status="any")
    assert result.status == whole.status or command in ("ab", "doctor", "probe")
    files = list((node.directory / f"{MARK}-out").iterdir())
    (record,) = (file for file in files if file.name.startswith("HOST-"))
    assert_clean(result.out, result.err, *(file.name + file.read_text() for file in files))
    assert not UNCLASSED_FACT.findall(record.read_text())

    node.env = {}
    for form in ("table", "classic", "markdown", "csv", "json", "prometheus", "html", "policy"):
        shown = node.run("show", "whole.json", "--redact", "--format", form, status="any")
        assert_clean(shown.out, shown.err)
    sides = ["whole.json"] * (1 if command == "ab" else 2)
    for form in ("markdown", "csv", "json", "html"):
        shown = node.run("diff", *sides, "--redact", "--format", form, status="any")
        assert_clean(shown.out, shown.err)


def test_the_doctor_of_a_program_saves_a_remedy_and_no_private_name(node):
    recent_cuda(node, "on cuDevicePrimaryCtxRetain sleep 0.1 unless=CUDA_DEVICE_MAX_CONNECTIONS=1")
    program = shutil.copy(PROGRAMS / "launcher-now", node.directory / f"{MARK}-app")
    flags = ["--redact", "--budget", "20s", "--save-env", f"{MARK}.sh", "-o", "r.json"]
    result = node.run("doctor", *flags, "--", program, 1, f"{MARK}-argument")
    record, script = ((node.directory / name).read_text() for name in ("r.json", f"{MARK}.sh"))
    assert "CUDA_DEVICE_MAX_CONNECTIONS=1" in result.out and not UNCLASSED_FACT.findall(record)
    assert_clean(result.out, result.err, record, script)


@pytest.mark.sanitize("none")
def test_a_watch_saves_no_private_name(node):
    mark_node(node)
    result = node.run("probe", "jitter", "--duration", "0.2s", "--redact", "-o", "watch.json")
    assert_clean(result.out, result.err, (node.directory / "watch.json").read_text())


@pytest.mark.parametrize(
    "words",
    [
        ["trace", "--", f"./{MARK}"],
        ["run", "--source", f"{MARK}.cl"],
        ["run", "--devices", MARK],
        ["run", "-o", f"/proc/{MARK}/r.json"],
        ["ab", "--b", MARK],
        ["ab", "--prepare", f"echo {MARK}; false", "--", "true"],
        ["check", "--policy", f"{MARK}.toml"],
        ["diff", f"{MARK}.json"],
    ],
    ids=lambda words: " ".join(words[:2]),
)
def test_an_error_message_does_not_repeat_what_was_typed(node, words):
    node.cuda()
    result = node.run(words[0], "--redact", *words[1:], status=127 if "trace" in words else 2)
    assert result.err.startswith("gpulife: ")
    assert_clean(result.out, result.err)


@pytest.mark.parametrize("form", ["table", "csv", "json", "html"])
@pytest.mark.parametrize("command", ["show", "diff"])
def test_inputs_paths_and_other_nodes_are_not_named(node, command, form):
    save(node, f"{MARK}/a.json", series(1), name=f"{MARK}07", label=f"vs {MARK}08")
    second = (node.directory / save(node, "b.json", series(2), name=f"{MARK}08")).read_text()
    (node.directory / f"{MARK}/{MARK}09-cut.json").write_text(second[:200])
    table = shutil.copy(SOURCE / "data/ufo-one-gpu.tsv", node.directory / f"{MARK}.tsv")
    inputs = [MARK, "-", *([table] if command == "show" else [])]
    result = node.run(command, *inputs, "--redact", "--format", form, stdin=second, status=2)
    has_node_column = (command, form) != ("diff", "csv")
    assert ("HOST" in result.out) == has_node_column and "an input cannot be read" in result.err
    assert_clean(result.out, result.err)


def test_a_policy_and_a_baseline_still_apply_to_redacted_records(node):
    for day in (1, 2):
        about = {"label": f"{MARK}{day}", "started": f"2026-01-0{day}T00:00:00Z"}
        save(node, f"all/{day}.json", series(day), facts={"preload": f"/{MARK}/a.so"}, **about)
    for library, status in (("a", 0), ("b", 1)):
        (node.directory / f"{MARK}.toml").write_text(f'facts.preload = "/{MARK}/{library}.so"')
        result = node.run("show", "all", "--redact", "--policy", f"{MARK}.toml", status=status)
        assert_clean(result.out, result.err)
    history = node.run("show", "all", "--redact", "--by", "label", "--baseline", f"{MARK}2")
    assert "LABEL2" in history.out
    assert_clean(history.out, history.err)


def test_a_redacted_trace_keeps_the_public_names_and_the_findings(node):
    path = DATA / "records/h100-trace-pytorch-eager.json"
    whole, redacted = json.loads(path.read_text()), node.record("show", path, "--redact")
    assert whole["findings"]
    for key in ("id", "severity", "summary", "fix"):
        assert [f[key] for f in redacted["findings"]] == [f[key] for f in whole["findings"]]
    for name in ("NVIDIA H100", "cuInit", "CUDA_MODULE_LOADING", "EAGER"):
        assert name in json.dumps(redacted)


def test_a_secret_is_not_stored_even_without_redact(node):
    node.env["CUDA_MIRROR"] = f"https://ann:{MARK}@mirror"
    sides = ["--a", f"URL=db://ann:{MARK}1@db", "--b", f"URL=db://ann:{MARK}2@db"]
    result = node.run("ab", "--runs", 2, *sides, "-o", "r.json", "--", "true", "--api-key", MARK)
    assert "(withheld 2)" in result.words
    assert_clean(result.out, result.err, (node.directory / "r.json").read_text())
