#!/usr/bin/python3
"""The manual's examples. Run this file to write their output anew, with the build in build/.

A block marked `console` has a command and its output, or the first paragraphs of that and "...".
If the command needs a GPU, a comment before the block names the saved record that it is shown from.
Indented lines that use gpulife are commands too, but their output is not shown.
"""

import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from sandbox import BUILD, DATA, SOURCE

PAGES = [SOURCE / "README.md", *sorted((SOURCE / "docs").glob("*.md"))]
EXAMPLE = re.compile(
    r"(?:<!-- Output of: (?P<saved>.*) -->\n)?```console\n\$ (?P<command>.*)\n"
    r"(?P<output>(?:(?!```).*\n)*)```"
)
CUT = "...\n"


def commands_of(page):
    """In the order of the page, since one may read what an earlier one saved."""
    found = re.findall(r"^(?:    |\$ )(\S.*)$", without_output(page.read_text()), re.MULTILINE)
    return [line for line in found if re.match(r"(srun .* |\w+=\S+ )?gpulife( |$)", line)]


def without_output(text):
    return EXAMPLE.sub(lambda example: f"$ {example['command']}", text)


def add_saved_records(directory):
    (directory / "data").symlink_to(DATA)
    maker = SOURCE / "tests/bench/example_fleet.py"
    subprocess.run([sys.executable, maker, directory / "records"], check=True)


def true_output(example, directory):
    environment = {"PATH": f"{BUILD}:{os.environ['PATH']}", "COLUMNS": "80"}
    command = ["sh", "-c", example["saved"] or example["command"]]
    output = subprocess.run(
        command, cwd=directory, env=environment, capture_output=True, text=True
    ).stdout
    if not example["output"].endswith(CUT):
        return output
    paragraphs = example["output"].count("\n\n") + 1
    return "\n\n".join(output.rstrip("\n").split("\n\n")[:paragraphs]) + "\n" + CUT


def with_true_output(text, directory):
    def renewed(example):
        before = text[example.start() : example.start("output")]
        return f"{before}{true_output(example, directory)}```"

    return EXAMPLE.sub(renewed, text)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        add_saved_records(Path(scratch))
        for page in PAGES:
            page.write_text(with_true_output(page.read_text(), scratch))
