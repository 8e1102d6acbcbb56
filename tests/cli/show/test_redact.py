"""--redact on every command. tests/unit/io/redaction_test.cpp has the rules."""

import shutil
import sys

import pytest
from records import save, series
from sandbox import SOURCE

PRIVATE = ("asmith", "gpunode")


def assert_clean(*texts):
    for name in PRIVATE:
        assert name not in "\n".join(texts)


@pytest.mark.parametrize(
    "command",
    [
        "run --runs 1",
        "list",
        "ab --runs 2 --b CUDA_X=/scratch/asmith",
        "check",
        "probe jitter --duration 0.2s",
        "trace --timeline out/timeline",
    ],
)
def test_a_measuring_command_prints_and_saves_no_private_name(node, command):
    node.cuda("devices 1")
    node.env |= {"SLURMD_NODENAME": "gpunode07", "CUDA_CACHE_PATH": f"{node.directory}/asmith/c"}
    (node.directory / "out").mkdir()
    program = ["--", shutil.copy("/bin/true", node.directory / "asmith-train"), "--user=asmith"]
    flags = ["--redact", "-o", "out/", *(program if "trace" in command else [])]
    result = node.run(*command.split(), *flags, status="any")
    files = list((node.directory / "out").iterdir())
    assert any(file.name.startswith("HOST-") for file in files)
    assert_clean(result.out, result.err, *(file.read_text() for file in files))


@pytest.mark.parametrize("form", ["table", "csv", "json", "html"])
@pytest.mark.parametrize("command", ["show", "diff"])
def test_inputs_paths_and_other_nodes_are_not_named(node, command, form):
    save(node, "asmith/a.json", series(1), name="gpunode07", label="vs gpunode08")
    second = (node.directory / save(node, "b.json", series(2), name="gpunode08")).read_text()
    (node.directory / "asmith/gpunode09-cut.json").write_text(second[:200])
    table = shutil.copy(SOURCE / "data/ufo-one-gpu.tsv", node.directory / "asmith.tsv")
    inputs = ["asmith", "-", *([table] if command == "show" else [])]
    result = node.run(command, *inputs, "--redact", "--format", form, stdin=second, status=2)
    has_node_column = (command, form) != ("diff", "csv")
    assert ("HOST" in result.out) == has_node_column and "an input cannot be read" in result.err
    assert_clean(result.out, result.err)


def test_a_traced_script_is_not_named(node):
    (node.directory / "asmith_job.py").write_text("for _ in range(3_000_000): pass")
    flags = ["--redact", "-o", "r.json", "--timeline", "t.json"]
    result = node.run("trace", *flags, "--", sys.executable, "asmith_job.py")
    saved = [(node.directory / name).read_text() for name in ("r.json", "t.json")]
    assert "cpu FILE" in saved[1]
    assert_clean(result.err, *saved)
