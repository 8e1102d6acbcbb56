"""--help: its layout, and whether its examples, defaults and groups are true."""

import json
import re
import shlex

import pytest

pytestmark = pytest.mark.sanitize("none")

COMMANDS = ["run", "list", "show", "diff", "ab", "doctor", "probe", "trace", "check", "hold"]


def sections(node, *command):
    """The entries under each heading, each joined into one line."""
    text = re.sub(r"\n {3,}", " ", node.run(*command, "--help").out)
    found = re.findall(r"^(\S.*):\n((?:  .*\n)+)", text, re.MULTILINE)
    return {heading: [line.strip() for line in body.splitlines()] for heading, body in found}


def flags_under(node, command, heading):
    entries = [e for name, body in sections(node, command).items() if heading in name for e in body]
    return [entry.split()[0] for entry in entries]


@pytest.mark.parametrize("command", [[], *([name] for name in COMMANDS)], ids=str)
def test_help_opens_with_four_examples_that_parse_and_fits_80_columns(node, command):
    assert max(map(len, node.run(*command, "--help").out.splitlines())) <= 80
    parts = sections(node, *command)
    headings = list(parts)
    assert headings[0] == "Examples" and headings[-1] == "Exit status"
    assert headings[1] in (["Common flags", "Flags"] if command else ["Commands"])
    examples = [line for line in parts["Examples"] if not line.startswith("#")]
    assert len(examples) == 4
    for example in examples:
        program, *words = shlex.split(example.split(" > ")[0])
        assert program == "gpulife" and words[: len(command)] == command
        # Only the first mistake is reported, so a planted last one shows that there is no other.
        flag = "--timeout" if command == ["hold"] else "--format"
        end = words.index("--") if "--" in words else len(words)
        words[end:end] = [flag, "planted"]
        assert "not 'planted'" in node.run(*words, status=2).err, example


def test_the_ways_to_ask_for_help_and_the_version(node):
    assert [entry.split()[0] for entry in sections(node)["Commands"]] == COMMANDS
    assert node.run("help").out == node.run("-h").out
    assert node.run("help", "show").out == node.run("show", "-h").out != node.run("-h").out
    assert node.run("version").out == node.run("--version").out
    assert node.run("version").out.startswith("gpulife 0.")


@pytest.mark.parametrize("command", ["ab", "doctor"])
def test_the_flags_listed_for_only_a_node_are_refused_for_a_program(node, command):
    values = {"--no-hide": [], "--deep": [], "--cache": ["cold"], "--context": ["shared"]}
    values |= {"--device-type": ["gpu"], "--buffer-size": ["1MiB"]}
    flags = flags_under(node, command, "Only for the node")
    assert "--backend" in flags
    for flag in flags:
        refused = node.run(command, flag, *values.get(flag, [1]), "--", "true", status=2)
        assert f"{flag} does not apply" in refused.err
    flags = flags_under(node, command, "Only for a program")
    assert "--until" in flags
    for flag in flags:
        assert "-- PROGRAM" in node.run(command, flag, "exit", status=2).err


@pytest.mark.parametrize("program", [[], ["--", "true"]], ids=str)
def test_ab_judges_with_the_defaults_that_its_help_states(node, program):
    node.cuda()
    stated = " ".join(sections(node, "ab")["The verdict"])
    percent, milliseconds = re.search(r"default: (\d+)%.*default: (\d+)ms", stated).groups()
    node.run("ab", "--runs", 1, "-o", "ab.json", *program, status="any")
    settings = json.loads((node.directory / "ab.json").read_text())["settings"]
    assert float(settings["threshold"]) == int(percent) / 100
    assert float(settings["min_delta_seconds"]) == int(milliseconds) / 1000
