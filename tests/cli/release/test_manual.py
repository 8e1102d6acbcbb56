"""The man page and the bash completion, against the program that they describe."""

import re
import subprocess

import pytest
from sandbox import BUILD, SOURCE

pytestmark = pytest.mark.sanitize("none")

COMPLETE = """source "$1"; shift
COMP_WORDS=("$@") COMP_CWORD=$(($# - 1))
_gpulife "$1"
printf '%s\\n' "${COMPREPLY[@]}"
"""


def offers(node, *words):
    script = SOURCE / "packaging/manual/completion.bash"
    command = ["bash", "-c", COMPLETE, "bash", script, node.program, *words]
    done = subprocess.run(command, cwd=node.directory, env=node.env, capture_output=True, text=True)
    assert done.stderr == ""
    return [line for line in done.stdout.splitlines() if line]


def commands(node):
    """From the program's error message, so by another way than the help."""
    named = node.run("nonsense", status=2).err.split("The commands are ")[1]
    return [word for word in re.findall("[a-z]+", named) if word != "and"]


def test_the_man_page_and_the_completion_have_all_of_the_help(node):
    man = ["man", "--warnings", "-l", BUILD / "gpulife.1.gz"]
    shown = subprocess.run(man, env=node.env | {"MANWIDTH": "400"}, capture_output=True, text=True)
    assert shown.stderr == ""
    assert offers(node, "") == commands(node)
    for command in commands(node):
        text = node.run(command, "--help").out
        flags = re.findall("^  (?:-., )?(--[a-z-]+)", text, re.MULTILINE)
        assert offers(node, command, "--") == flags and "--help" in flags
        assert " ".join(text.replace("# ", "").replace(":", "").split()) in " ".join(
            shown.stdout.replace(":", "").split()
        )


@pytest.mark.parametrize(
    "words",
    [
        "run --format",
        "diff --format",
        "run --cache",
        "run --context",
        "run --device-type",
        "show --by",
    ],
)
def test_the_offered_values_are_those_that_the_flag_takes(node, words):
    operands = [SOURCE / "data/ufo-one-gpu.tsv"] if "show" in words else []
    complaint = node.run(*words.split(), "zzz", *operands, status=2).err
    taken = re.findall("[a-z-]+", re.search(r"(?:takes|needs) (.*?)(, not|\.)", complaint)[1])
    assert offers(node, *words.split(), "") == [word for word in taken if word != "or"]


def test_files_are_offered_where_files_go(node):
    (node.directory / "my run.json").touch()
    for words in (["show"], ["-o"], ["--output", "="], ["diff", "old"], ["trace", "--", "cat"]):
        assert offers(node, *words, "my") == ["my run.json"], words
    assert offers(node, "--runs", "my") == []
    assert offers(node, "--format", "=", "h") == ["html"]
    assert offers(node, "--steps", "do") == ["doctor"]
    assert offers(node, "probe", "") == ["transfer", "memory", "jitter", "leak"]
    assert offers(node, "trace", "") == ["--"]
    assert "bash" in offers(node, "trace", "--", "bas")
