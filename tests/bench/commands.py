#!/usr/bin/env python3
"""Times every command on a small and a large input, and prints a Markdown table.

The program is $GPULIFE_BUILD/gpulife, or build/gpulife. The inputs take about 2 GB. The status
is 1 if a command fails, or takes too much memory.
"""

import argparse
import ctypes
import os
import select
import shutil
import signal
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import command_inputs as inputs
from fleet import PROGRAM

MOST_SECONDS, MOST_MEGABYTES = 120, 300
PR_SET_CHILD_SUBREAPER = 36
LEGEND = """\
Each cell is the wall time, the CPU time of gpulife's own process, and the peak memory of the
largest process. Commands that measure run on simulated drivers that answer at once, so the times
are gpulife's own and say nothing about any GPU. Saved inputs are made up, and in the page cache.
"""


class Case(NamedTuple):
    name: str
    input: inputs.Input
    arguments: str  # For the shell, in the input's folder. $size is the input's size.


class Cost(NamedTuple):
    wall: float
    cpu: float
    megabytes: float

    def __str__(self) -> str:
        return f"{self.wall:.3f} s, {self.cpu:.3f} s, {self.megabytes:.0f} MB"


def in_formats(case: Case, formats: str) -> list[Case]:
    others = (
        Case(f"{case.name} as {each}", case.input, f"{case.arguments} --format {each}")
        for each in formats.split()
    )
    return [case, *others]


CASES = [
    Case("list", inputs.NODE, "list"),
    Case("run", inputs.NODE, "run"),
    Case("run --runs", inputs.SAMPLES, "run --backend cuda --runs $size -o saved.json"),
    Case("check", inputs.NODE, "check"),
    Case("hold", inputs.NODE, "hold -- true"),
    Case("doctor node", inputs.NODE, "doctor"),
    Case("doctor program", inputs.REPEATED_JOB, "doctor -- ./job $size"),
    Case("ab node", inputs.NODE, "ab --a SIDE=a --b SIDE=b"),
    Case("ab drivers", inputs.DRIVERS, "ab --backend cuda $(printf -- '--driver %s ' driver-*)"),
    Case("ab program", inputs.REPEATED_JOB, "ab --a SIDE=a --b SIDE=b --runs 20 -- ./job $size"),
    *(
        Case(f"probe {probe}", inputs.NODE, f"probe {probe} --backend cuda")
        for probe in ("transfer", "memory", "jitter", "leak")
    ),
    Case("trace launches", inputs.LAUNCHES, "trace -- ./launcher $size fake"),
    Case("trace job", inputs.JOB, "trace -o saved.json --timeline calls.json -- ./job $size"),
    *in_formats(Case("show trace", inputs.TRACES, "show new.json"), "html"),
    *in_formats(Case("show record", inputs.RECORDS, "show new.json"), "csv json html"),
    Case("show record --redact", inputs.RECORDS, "show new.json --redact --format json"),
    Case("show machines", inputs.MACHINES, "show machine-*.json"),
    Case("show table", inputs.TABLES, "show new.tsv"),
    *in_formats(
        Case("show fleet", inputs.FLEET, "show new"),
        "classic markdown csv json prometheus html policy",
    ),
    Case("show fleet from srun", inputs.FLEET, "show - < srun.out"),
    Case("show fleet --policy", inputs.FLEET, "show new --policy site.toml"),
    Case("show fleet --redact", inputs.FLEET, "show new --redact"),
    *in_formats(Case("show --by week", inputs.WEEKS, "show records --by week"), "csv json html"),
    Case("show --by driver", inputs.WEEKS, "show records --by driver"),
    Case("show nights", inputs.NIGHTS, "show records"),
    Case("show --by date", inputs.NIGHTS, "show records --by date"),
    Case("diff records", inputs.RECORDS, "diff old.json new.json"),
    Case("diff tables", inputs.TABLES, "diff old.tsv new.tsv"),
    *in_formats(Case("diff rollout", inputs.FLEET, "diff old new"), "json"),
    Case("diff traces", inputs.TRACES, "diff old.json new.json"),
]


def folder_of(root: Path, source: inputs.Input, size: int) -> Path:
    """Makes the input, unless an earlier case or run has."""
    folder = root / "-".join(source.what.format(size).replace(",", "").split())
    if not (folder / "complete").exists():
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        source.make(folder, size)
        (folder / "complete").touch()
    return folder


def own_cpu_seconds(pid: int) -> float:
    """Of all its threads, without its children. It works until the process is reaped."""
    clock = ctypes.c_int()
    ctypes.CDLL(None).clock_getcpuclockid(pid, ctypes.byref(clock))
    return time.clock_gettime(clock.value)


def run_once(program: Path, arguments: str, folder: Path, size: int) -> Cost | None:
    """A child of Python would start with Python's peak memory, so this adopts a child of setsid."""
    script = f'echo $$; read -r _; exec "$0" {arguments} > out 2> err'
    with subprocess.Popen(
        ["setsid", "--fork", "sh", "-c", script, program],
        cwd=folder,
        env=inputs.variables(folder) | {"size": str(size)},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
    ) as starter:
        assert starter.stdout is not None
        pid = int(starter.stdout.readline())
        starter.wait()
        began = time.monotonic()  # The command starts when its input is closed.
    ending = os.pidfd_open(pid)
    try:
        select.select([ending], [], [], MOST_SECONDS)
        wall, cpu = time.monotonic() - began, own_cpu_seconds(pid)
    finally:
        os.close(ending)
        os.kill(pid, signal.SIGKILL)
        _, status, usage = os.wait4(pid, 0)
    if (code := os.waitstatus_to_exitcode(status)) in (0, 1):
        return Cost(wall, cpu, usage.ru_maxrss * 1024 / 1e6)
    said = (folder / "err").read_text()[-500:]
    print(f"{program} {arguments}: status {code} after {wall:.0f} s\n{said}", file=sys.stderr)
    return None


def measure(
    case: Case, folder: Path, size: int, programs: list[Path], repeats: int
) -> list[Cost | None]:
    """Each program's medians. They take turns, so that a busy machine slows both alike."""
    runs: list[list[Cost | None]] = [[] for _ in programs]
    for turn in range(repeats):
        for index in sorted(range(len(programs)), reverse=turn % 2 == 1):
            runs[index].append(run_once(programs[index], case.arguments, folder, size))
    return [
        None if None in each else Cost(*map(statistics.median, zip(*each, strict=True)))
        for each in runs
    ]


def benchmark(root: Path, cases: list[Case], programs: list[Path], repeats: int) -> bool:
    print(f"{LEGEND}\n| Command | Input | Small | Large |\n|---|---|--:|--:|")
    missed = []
    for case in cases:
        small, large = (
            measure(case, folder_of(root, case.input, size), size, programs, repeats)
            for size in case.input.sizes
        )
        what = case.input.what.format("{:,} or {:,}".format(*case.input.sizes))
        heads = (f"{case.name} | {what}", "the other gpulife |")
        for head, *costs in zip(heads, small, large, strict=False):
            print(f"| {head} | {' | '.join(str(cost or 'failed') for cost in costs)} |", flush=True)
        if not all(cost and cost.megabytes <= MOST_MEGABYTES for cost in (small[0], large[0])):
            missed.append(case.name)
    if missed:
        print(f"\nMISSED: failed, or took over {MOST_MEGABYTES} MB: {', '.join(missed)}")
    return not missed


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help="only the rows that begin so, such as 'diff'")
    parser.add_argument("--against", type=Path, metavar="OTHER_GPULIFE", help="runs it in turns")
    parser.add_argument("--repeats", type=int, default=1, help="gives medians of so many runs (1)")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="keeps the inputs for next time")
    options = parser.parse_args()
    for name in options.names:
        if not any(case.name.startswith(name) for case in CASES):
            parser.error(
                f"no row begins with '{name}'. The rows: {', '.join(c.name for c in CASES)}"
            )
    cases = [case for case in CASES if case.name.startswith(tuple(options.names) or "")]
    programs = [PROGRAM, options.against.resolve()] if options.against else [PROGRAM]
    ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    with tempfile.TemporaryDirectory() as scratch:
        root = (options.keep or Path(scratch)).resolve()
        return 0 if benchmark(root, cases, programs, options.repeats) else 1


if __name__ == "__main__":
    sys.exit(main())
