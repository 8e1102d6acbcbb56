#!/usr/bin/env python3
"""Time, memory and errors of 'show' and 'diff' on made-up fleets. Status 1 if a target is missed.

fleet.py [DIRECTORY]    the records, about 3 GB, are kept in DIRECTORY for the next time
"""

import json
import multiprocessing
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any, NamedTuple

from made_up_fleet import SECONDS, compact, name_of, record

SOURCE = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("GPULIFE_BUILD", SOURCE / "build"))
SMALL, LARGE = 1_000, 10_000
MOST_SECONDS, MOST_MEGABYTES, MOST_ACCUSED = 3, 200, 0.001
MOST_GROWTH = 12  # Of CPU time, for ten times the records.
REPEATS = 3


class Cost(NamedTuple):
    wall: float
    cpu: float
    megabytes: float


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


def copy_real_record(folder: Path) -> None:
    real = json.loads((SOURCE / "data/records/h100.json").read_text())
    text = compact(real | {"node": real["node"] | {"name": "NAME"}})
    folder.mkdir(parents=True, exist_ok=True)
    for name in map(name_of, range(LARGE)):
        (folder / f"{name}.json").write_text(text.replace('"NAME"', f'"{name}"', 1))


def make_fleets(root: Path) -> None:
    if (root / "srun.out").exists():
        return
    for folder in (f"{side}-{size}" for side in ("before", "after") for size in (SMALL, LARGE)):
        (root / folder).mkdir(parents=True, exist_ok=True)
    with multiprocessing.Pool() as pool:
        pool.map(make_node, [(root, number) for number in range(LARGE)], 100)
    with (root / "unfinished").open("w") as stream:
        for rank, file in enumerate(sorted((root / f"after-{LARGE}").iterdir())):
            line = file.read_text().rstrip()
            stream.writelines(
                f"{rank:4}: {line[at : at + 1024]}\n" for at in range(0, len(line), 1024)
            )
    (root / "unfinished").rename(root / "srun.out")


def run_once(root: Path, arguments: list[str]) -> Cost:
    with (root / "out").open("w") as out, (root / "srun.out").open() as stream:
        began = time.monotonic()
        process = subprocess.Popen(
            [(BUILD / "gpulife").resolve(), *arguments],
            cwd=root,
            stdin=stream,
            stdout=out,
            stderr=subprocess.DEVNULL,
        )
        _, status, usage = os.wait4(process.pid, 0)
    if os.waitstatus_to_exitcode(status) not in (0, 1):
        sys.exit(f"gpulife {' '.join(arguments)} failed")
    wall = time.monotonic() - began
    return Cost(wall, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 1e6)


def measure(root: Path, command: str) -> Cost:
    """The run with the median wall time. Its output is in the file 'out'."""
    cost = sorted(run_once(root, command.split()) for _ in range(REPEATS))[REPEATS // 2]
    print(
        f"{command:48}{cost.wall:6.2f} s{cost.cpu:7.2f} s CPU{cost.megabytes:6.0f} MB,"
        f" {(root / 'out').stat().st_size / 1000:.0f} kB of output"
    )
    return cost


def answer(root: Path, command: str) -> Any:
    run_once(root, [*command.split(), "--format", "json"])
    return json.loads((root / "out").read_text())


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
    copy_real_record(root / f"h100-{LARGE}")
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:2])
    size = sum(file.stat().st_size for file in (root / f"after-{LARGE}").iterdir())
    print(f"{LARGE} records are {size / 1e6:.0f} MB. Two cores, median of {REPEATS} runs:")
    small, large = (measure(root, f"show after-{count}") for count in (SMALL, LARGE))
    measure(root, f"show after-{LARGE} --format html")
    measure(root, f"show after-{LARGE} --format csv")
    measure(root, "show -")
    measure(root, f"show h100-{LARGE}")
    measure(root, f"diff before-{LARGE} after-{LARGE}")
    right = [verdicts_are_right(root, count) for count in (SMALL, LARGE)]
    targets = {
        f"at most {MOST_SECONDS} s": large.wall <= MOST_SECONDS,
        f"at most {MOST_MEGABYTES} MB": large.megabytes <= MOST_MEGABYTES,
        "linear growth": large.cpu <= MOST_GROWTH * small.cpu,
        f"all found, at most {MOST_ACCUSED:.1%} falsely accused": all(right),
    }
    for target, met in targets.items():
        print(f"{'met' if met else 'MISSED'}: {target}")
    return all(targets.values())


if __name__ == "__main__":
    if len(sys.argv) > 2 or sys.argv[-1].startswith("-"):
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(0 if benchmark(Path(sys.argv[1] if sys.argv[1:] else scratch)) else 1)
