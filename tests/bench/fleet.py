#!/usr/bin/env python3
"""Errors of 'show' and 'diff' on made-up fleets. Status 1 if a target is missed.

The records take about 1.7 GB. The program under test is $GPULIFE_BUILD/gpulife, or build/gpulife.
"""

import argparse
import json
import multiprocessing
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from made_up_fleet import SECONDS, name_of, record

SOURCE = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("GPULIFE_BUILD", SOURCE / "build"))
PROGRAM = (BUILD / "gpulife").resolve()
SMALL, LARGE = 1_000, 10_000
MOST_ACCUSED = 0.001


def doubled_steps(number: int) -> tuple[str, ...]:
    """One node in a hundred, of both types: as a whole, or in one step."""
    if number % 200 not in (7, 108):
        return ()
    return (tuple(SECONDS), ("context",), tuple(SECONDS), ("release",))[number // 200 % 4]


def make_node(job: tuple[Path, int]) -> None:
    root, number = job
    for side, text in (
        ("before", record(number, 0)),
        ("after", record(number, 1, doubled_steps(number))),
    ):
        file = root / f"{side}-{LARGE}" / f"{name_of(number)}.json"
        file.write_text(text)
        if number < SMALL:
            (root / f"{side}-{SMALL}" / file.name).write_text(text)


def make_fleets(root: Path) -> None:
    if (root / "complete").exists():
        return
    for folder in (f"{side}-{size}" for side in ("before", "after") for size in (SMALL, LARGE)):
        (root / folder).mkdir(parents=True, exist_ok=True)
    with multiprocessing.Pool() as pool:
        pool.map(make_node, [(root, number) for number in range(LARGE)], 100)
    (root / "complete").touch()


def answer(root: Path, command: str) -> Any:
    arguments = [str(PROGRAM), *command.split(), "--format", "json"]
    done = subprocess.run(arguments, cwd=root, stdout=subprocess.PIPE)
    if done.returncode not in (0, 1):
        sys.exit(f"gpulife {command} failed")
    return json.loads(done.stdout)


def is_right(what: str, named: list[str], planted: set[str], size: int) -> bool:
    found, accused = len(planted & set(named)), len(set(named) - planted)
    print(f"  {what}: {found} of {len(planted)} planted nodes found, {accused} falsely accused")
    return found == len(planted) and accused <= MOST_ACCUSED * size


def verdicts_are_right(root: Path, size: int) -> bool:
    planted = {name_of(number) for number in range(size) if doubled_steps(number)}
    sick, healthy = (answer(root, f"show {side}-{size} --summary") for side in ("after", "before"))
    nodes = answer(root, f"diff before-{size} after-{size}")["nodes"]
    changed = [each["node"] for each in nodes if each["answer"] in ("regression", "improvement")]
    return all(
        [
            is_right(f"show, {size} nodes", sick["slow"] + sick["fast"], planted, size),
            is_right(f"show, {size} healthy nodes", healthy["slow"] + healthy["fast"], set(), size),
            is_right(f"diff, {size} nodes", changed, planted, size),
        ]
    )


def benchmark(root: Path) -> bool:
    make_fleets(root)
    met = all([verdicts_are_right(root, count) for count in (SMALL, LARGE)])
    print(f"{'met' if met else 'MISSED'}: all found, at most {MOST_ACCUSED:.1%} falsely accused")
    return met


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("directory", nargs="?", type=Path, help="keeps the records for next time")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        all_met = benchmark(options.directory or Path(scratch))
    sys.exit(0 if all_met else 1)
