"""The manual's pages, against the program that they describe."""

import re
import shutil
import subprocess

import pytest
from manual import PAGES, add_saved_records, commands_of, with_true_output
from sandbox import BUILD, DRIVERS, SOURCE, Driver
from tracing import PROGRAMS, recent_cuda

pytestmark = pytest.mark.sanitize("none")

# Measurements are kept short, and each status is noted, also within a pipe.
GPULIFE = f"""
case $1 in
  ab) set -- --runs 2 "$@" ;;
  doctor) set -- --budget 1s "$@" ;;
  probe) set -- $(echo "$@" | sed 's/--duration [^ ]*/--duration 1s/; t; s/$/ --budget 1s/') ;;
esac
{BUILD}/gpulife "$@"
echo "$? $*" >> statuses
"""
SRUN = 'while [ "$1" != gpulife ]; do shift; done; SLURMD_NODENAME=n001 exec "$@"'
APP = f"exec {PROGRAMS}/launcher-lazy 1 fake"
PTX = ".version 6.0\n.target sm_35\n.address_size 64\n.visible .entry idle() { ret; }\n"


def add_what_the_commands_name(node):
    def script(path, text):
        file = node.directory / path
        file.parent.mkdir(exist_ok=True)
        file.write_text(f"#!/bin/sh\n{text}\n")
        file.chmod(0o755)

    recent_cuda(node)
    node.opencl()
    add_saved_records(node.directory)
    script("bin/gpulife", GPULIFE)
    script("bin/srun", SRUN)
    for program in ("bin/python", "app", "old/app", "new/app", "job.sh"):
        script(program, APP)
    for folder in ("old", "new"):
        shutil.copy(DRIVERS / "recent/libcuda.so.1", node.directory / folder)
    for version in ("5.0", "6.0", "7.1"):
        prefix = Driver(node.directory / f"pocl-{version}", f"driver {version}").directory
        shutil.copy(DRIVERS / "simulated-icd.so", prefix / "libsim.so")
        (prefix / "sim.icd").write_text("libsim.so\n")
    (node.directory / "mine.cl").write_text("kernel void idle() {}\n")
    (node.directory / "mine.ptx").write_text(PTX)
    node.env["PATH"] = f"{node.directory}/bin:{node.env['PATH']}"


@pytest.mark.parametrize("page", filter(commands_of, PAGES), ids=lambda page: page.name)
def test_every_command_runs(node, page):
    add_what_the_commands_name(node)
    statuses = node.directory / "statuses"
    for command in commands_of(page):
        statuses.write_text("")
        done = subprocess.run(
            ["sh", "-c", command],
            cwd=node.directory,
            env=node.env,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
        )
        ended_with = {line.split()[0] for line in statuses.read_text().splitlines()}
        # Bad news, such as a missing node, is an answer too.
        assert ended_with and ended_with <= {"0", "1"}, f"{command}\n{done.stdout}{done.stderr}"


def test_the_output_that_is_shown_is_what_gpulife_prints(tmp_path):
    add_saved_records(tmp_path)
    for page in PAGES:
        text = page.read_text()
        assert text == with_true_output(text, tmp_path), "Run tests/cli/helpers/manual.py."


def test_the_manual_has_every_flag(node):
    manual = "".join(page.read_text() for page in PAGES)
    commands = [file.stem for file in (SOURCE / "cli/commands").glob("*.cpp")]
    helps = "".join(node.run(command, "--help").out for command in commands)
    flags = set(re.findall(r"^ +(?:-., )?(--[a-z-]+)", helps, re.MULTILINE))
    assert "--runs" in flags
    assert {flag for flag in flags if not re.search(f"{flag}(?![a-z-])", manual)} == set()


def anchors_of(page):
    titles = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles]


def test_every_link_leads_somewhere():
    for page in [*PAGES, SOURCE / "CHANGELOG.md", SOURCE / "data/README.md"]:
        for path, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", page.read_text()):
            target = page.parent / path if path else page
            assert target.exists(), f"{page.name}: {path}"
            assert not anchor or anchor in anchors_of(target), f"{page.name}: {path}#{anchor}"
