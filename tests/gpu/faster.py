#!/usr/bin/env python3
"""Checks from outside what `gpulife doctor --save-env` gains on real programs.

For each job it runs the doctor, and saves the report, the record and the file of settings. Then it
times the plain program, and the program with nothing but that file and one `gpulife hold`. Status 1
if a result changed or a target was missed. The jobs pyopencl_sum and ufo need no GPU.

A job is NAME[:BUDGET[:SECONDS]], with its own --budget and --seconds. Jobs joined by + run side by
side, which understates the gain: each keeps the driver started for the other's plain runs.
Two jobs check how soon the doctor settles every remedy, and have a budget of their own:
prove_matrix_product, with bytecode kept, also checks the stated gain; prove_torch_compile runs on
the machine as it is found. SECONDS is the most time for the first one's pairs of outside runs.
no_false_gain runs the doctor 20 times on the small program, where no remedy can help. It has a
budget of its own, and fails if a try states a gain or tries no remedy.
A saved file may let Python write bytecode beside its packages, which then speeds up later jobs.
"""

import argparse
import contextlib
import json
import os
import shlex
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from account import BUILD, command_of

GPULIFE = str(BUILD / "gpulife")
TARGETS = {"small_program": 3, "four_streams": 1, "matrix_product": 1.8, "torch_compile": 2}
SMALL_PROGRAM = """#include <cstdio>
__global__ void square(int* numbers) { numbers[threadIdx.x] = threadIdx.x * threadIdx.x; }
int main() {
  int *numbers, last = 0;
  cudaMalloc(&numbers, 256 * sizeof(int));
  square<<<1, 256>>>(numbers);
  cudaMemcpy(&last, numbers + 255, sizeof last, cudaMemcpyDeviceToHost);
  std::printf("%d\\n", last);
  return last != 255 * 255;
}
"""
# Three kernels in turn on each of four streams, for as many rounds as its argument says.
FOUR_STREAMS = """#include <cstdio>
#include <cstdlib>
__global__ void spin(long long cycles) {
  for (const long long began = clock64(); clock64() - began < cycles;) {}
}
int main(int, char** words) {
  cudaStream_t streams[4];
  for (auto& stream : streams) cudaStreamCreate(&stream);
  for (int round = 0; round < std::atoi(words[1]); ++round)
    for (auto stream : streams)
      for (int kernel = 0; kernel < 3; ++kernel) spin<<<1, 1, 0, stream>>>(10000000);
  std::printf("%d\\n", cudaDeviceSynchronize());
}
"""
CUDA_SOURCES = {"small_program": SMALL_PROGRAM, "four_streams": FOUR_STREAMS}
# The arguments that a job is tuned with, and those that it is then timed with.
SHORT_AND_LONG = {"four_streams": (["1"], ["100"])}
# The doctor's budget, and the seconds in which it is to settle every remedy.
PROOFS = {"prove_matrix_product": ("60s", 40), "prove_torch_compile": ("200s", 160)}
MOST_ERROR_OF_GAIN = 0.3
LEAST_PAIRS = 6
# With these, and the driver held, nothing is left to gain. The doctor cannot know that: it still
# tries `hold`, and `without-variables` for the last one, whose value is the default.
TUNED = {"CUDA_DEVICE_MAX_CONNECTIONS": "1", "CUDA_LAUNCH_BLOCKING": "0"}
TUNED_BUDGET = "5s"
# Most of a run's noise is in its import. No remedy of the driver acts before that has ended.
MARKS_END_OF_IMPORT = (
    "import runpy, sys, time, torch; print(time.monotonic()); del sys.argv[0]; "
    "runpy.run_path(sys.argv[0], run_name='__main__')"
)
Environment = dict[str, str]


def output_of(command: list[str], environment: Environment) -> str:
    done = subprocess.run(command, env=environment, capture_output=True, text=True)
    if done.returncode != 0:
        raise RuntimeError(f"{command} gave status {done.returncode}: {done.stderr[-2000:]}")
    return done.stdout


def program_of(job: str, scratch: str, environment: Environment) -> list[str]:
    if job not in CUDA_SOURCES:
        return command_of(job)
    program = f"{scratch}/{job}"
    Path(f"{program}.cu").write_text(CUDA_SOURCES[job])
    path = {"PATH": environment["PATH"] + ":/usr/local/cuda/bin"}
    output_of(["nvcc", "-arch=native", "-o", program, f"{program}.cu"], environment | path)
    return [program]


def timed(
    command: list[str], environment: Environment, seconds: float
) -> tuple[list[float], set[str]]:
    """At least one run, and at most 15. Returns their seconds and their different outputs."""
    times: list[float] = []
    outputs = set()
    while not times or (len(times) < 15 and sum(times) + times[-1] < seconds):
        began = time.perf_counter()
        outputs.add(output_of(command, environment))
        times.append(time.perf_counter() - began)
    return times, outputs


def after_sourcing(file: Path, environment: Environment) -> Environment:
    listed = output_of(["sh", "-c", '. "$0" && exec env -0', str(file.resolve())], environment)
    return dict(entry.split("=", 1) for entry in listed.split("\0") if entry)


def run_doctor(command: list[str], stem: Path, budget: str, environment: Environment) -> str:
    flags = ["--budget", budget, "--save-env", f"{stem}.sh", "-o", f"{stem}.json"]
    Path(f"{stem}.sh").unlink(missing_ok=True)
    with open(f"{stem}.txt", "w") as report, open(f"{stem}.log", "w") as log:
        doctor = [GPULIFE, "doctor", *flags, "--", *command]
        status = subprocess.run(doctor, env=environment, stdout=report, stderr=log).returncode
    text = Path(f"{stem}.txt").read_text()
    if status != 0:
        raise RuntimeError(
            f"the doctor gave status {status}: {text}{Path(f'{stem}.log').read_text()}"
        )
    return text


@contextlib.contextmanager
def holder_of_driver(environment: Environment) -> Iterator[bool]:
    """Says whether the driver is held."""
    with subprocess.Popen([GPULIFE, "hold"], env=environment, stderr=subprocess.PIPE) as holder:
        try:
            assert holder.stderr
            yield b"holding the driver" in holder.stderr.readline()
        finally:
            holder.terminate()


def whole_and_after_import(
    command: list[str], environment: Environment, holds: bool
) -> tuple[float, float]:
    with holder_of_driver(environment) if holds else contextlib.nullcontext():
        began = time.monotonic()
        output = output_of([command[0], "-c", MARKS_END_OF_IMPORT, *command[1:]], environment)
        ended = time.monotonic()
    return ended - began, ended - float(output.split()[0])


def mean_and_error(gains: list[float]) -> tuple[float, float]:
    return statistics.mean(gains), statistics.stdev(gains) / len(gains) ** 0.5


def check_gain(
    command: list[str], sides: list[tuple[Environment, bool]], stated: float, seconds: float
) -> tuple[bool, str]:
    """Takes pairs until the standard error is a third of what is allowed, or the time ends."""
    needed = stated * MOST_ERROR_OF_GAIN / 3
    whole: list[float] = []
    later: list[float] = []
    ends = time.monotonic() + seconds
    while len(later) < 2 or (
        time.monotonic() < ends and (len(later) < LEAST_PAIRS or mean_and_error(later)[1] > needed)
    ):
        order = (0, 1) if len(later) % 2 else (1, 0)
        times = {side: whole_and_after_import(command, *sides[side]) for side in order}
        whole.append(times[0][0] - times[1][0])
        later.append(times[0][1] - times[1][1])
    figures = {"the whole run": mean_and_error(whole), "after the import": mean_and_error(later)}
    best = min(figures, key=lambda name: figures[name][1])
    listed = ", ".join(
        f"{name} {gain:.3f} +- {error:.3f} s" for name, (gain, error) in figures.items()
    )
    return abs(stated - figures[best][0]) <= MOST_ERROR_OF_GAIN * figures[best][0], (
        f"; it states {stated:.3f} s, and {len(later)} pairs from outside give: {listed} "
        f"(judged by: {best})"
    )


def prove(job: str, directory: Path, seconds: float, scratch: str) -> tuple[bool, str]:
    environment = os.environ | {"GPULIFE_CACHE_PARENT": scratch}
    command = command_of(job.removeprefix("prove_"))
    keeps_bytecode = job == "prove_matrix_product"
    if keeps_bytecode:
        environment.pop("PYTHONDONTWRITEBYTECODE", None)
        environment["PYTHONPYCACHEPREFIX"] = f"{scratch}/bytecode"
        whole_and_after_import(command, environment, False)
    budget, target = PROOFS[job]
    began = time.monotonic()
    print(run_doctor(command, directory / job, budget, environment), flush=True)
    took = time.monotonic() - began
    trials = [each["facts"] for each in remedy_trials(directory / f"{job}.json")]
    good = took <= target and all(each["result"] not in ("unclear", "no-time") for each in trials)
    results = ", ".join(f"{each['remedy']} {each['result']}" for each in trials)
    text = f"{job}: {took:.0f} s (target {target}): {results}"
    winners = [each for each in trials if each["result"] == "helps" and "only_if" not in each]
    stated = sum(float(each.get("part_saves_s", 0)) for each in winners)
    good = good and stated > 0
    if keeps_bytecode and stated > 0 and seconds > 0:
        tuned = after_sourcing(directory / f"{job}.sh", environment)
        holds = any(each["remedy"] == "hold" for each in winners)
        agrees, more = check_gain(command, [(environment, False), (tuned, holds)], stated, seconds)
        good, text = good and agrees, text + more
    return good, f"{'ok  ' if good else 'MISS'} {text}"


def remedy_trials(record: Path) -> list[dict[str, Any]]:
    series = json.loads(record.read_text())["series"]
    return [each for each in series if each.get("trial") == "remedy"]


def no_false_gain(directory: Path, program: str, tries: int, scratch: str) -> tuple[bool, str]:
    environment = os.environ | TUNED | {"GPULIFE_CACHE_PARENT": scratch}
    command = shlex.split(program) or program_of("small_program", scratch, environment)
    results: Counter[str] = Counter()
    gains = untried = 0
    began = time.monotonic()
    with holder_of_driver(environment) as held:
        if not held:
            raise RuntimeError("the driver cannot be held, so `hold` could really help")
        for number in range(1, tries + 1):
            stem = directory / f"no_false_gain_{number}"
            run_doctor(command, stem, TUNED_BUDGET, environment)
            trials = remedy_trials(Path(f"{stem}.json"))
            results.update("{remedy} {result}".format(**each["facts"]) for each in trials)
            gains += any(each["facts"]["result"] == "helps" for each in trials)
            # No verdict rests on fewer than two pairs.
            untried += all(len(each.get("samples", [])) < 2 for each in trials)
    good = gains == untried == 0
    return good, (
        f"{'ok  ' if good else 'MISS'} no_false_gain: of {tries} tries in "
        f"{time.monotonic() - began:.0f} s, {gains} stated a gain and {untried} tried no remedy: "
        + ", ".join(f"{result} {count} times" for result, count in sorted(results.items()))
    )


def measure(
    job: str, directory: Path, budget: str, seconds: float, scratch: str
) -> tuple[bool, str]:
    if job in PROOFS:
        return prove(job, directory, seconds, scratch)
    environment = os.environ | {
        "GPULIFE_CACHE_PARENT": scratch,
        "UFO_DEVICE_TYPE": "cpu",
        "XLA_PYTHON_CLIENT_PREALLOCATE": "false",
    }
    command = program_of(job, scratch, environment)
    began = time.monotonic()
    short, long = SHORT_AND_LONG.get(job, ([], []))
    report = run_doctor(command + short, directory / job, budget, environment)
    summary = "\n\n".join(report.split("\n\n")[:2])
    print(f"{job}, after {time.monotonic() - began:.0f} s: {summary}\n", flush=True)
    if seconds == 0:
        return True, f"     {job}: not timed from outside"
    command += long
    plain, plain_outputs = timed(command, environment, seconds)
    tuned_environment = after_sourcing(directory / f"{job}.sh", environment)
    with holder_of_driver(environment) as held:
        first, first_outputs = timed(command, tuned_environment, 0)
        tuned, outputs = timed(command, tuned_environment, seconds)
    factor = statistics.median(plain) / statistics.median(tuned)
    same = outputs | first_outputs == plain_outputs
    good = same and factor >= TARGETS.get(job, 0)
    return good, (
        f"{'ok  ' if good else 'MISS'} {job}: {factor:.2f} times as fast"
        f"{f' (target {TARGETS[job]})' if job in TARGETS else ''}, "
        f"{statistics.median(tuned):.3f} s instead of {statistics.median(plain):.3f} s "
        f"(medians of {len(tuned)} and {len(plain)}); the first start took {first[0]:.3f} s; "
        f"the driver was {'held' if held else 'not held'}; "
        f"the output {'is the same' if same else 'DIFFERS'}"
    )


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("directory", type=Path)
    parser.add_argument("jobs", nargs="*", default=list(TARGETS))
    parser.add_argument("--budget", default="10m", help="the doctor's, for each job")
    parser.add_argument("--seconds", default="90", help="for timing each side; 0 for not at all")
    parser.add_argument("--program", default="", help="for no_false_gain, in place of nvcc's")
    parser.add_argument("--tries", type=int, default=20, help="of no_false_gain")
    given = parser.parse_intermixed_args()
    given.directory.mkdir(parents=True, exist_ok=True)

    def report_on(entry: str) -> bool:
        parts = entry.split(":")
        job, budget, seconds = parts + [given.budget, given.seconds][len(parts) - 1 :]
        try:
            with tempfile.TemporaryDirectory() as scratch:
                if job == "no_false_gain":
                    good, text = no_false_gain(given.directory, given.program, given.tries, scratch)
                else:
                    good, text = measure(job, given.directory, budget, float(seconds), scratch)
        except (RuntimeError, OSError) as error:
            good, text = False, f"FAIL {job}: {error}"
        print(text, flush=True)
        with open(given.directory / "factors.txt", "a") as factors:
            print(text, file=factors)
        return good

    with ThreadPoolExecutor(8) as pool:
        results = [list(pool.map(report_on, group.split("+"))) for group in given.jobs]
    return 0 if all(map(all, results)) else 1


if __name__ == "__main__":
    sys.exit(main())
