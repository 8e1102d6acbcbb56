#!/usr/bin/env python3
"""Checks from outside what `gpulife doctor --save-env` gains on real programs.

For each job it runs the doctor, and saves the report, the record and the file of settings. Then it
times the plain program, and the program with nothing but that file and one `gpulife hold`. Status 1
if a result changed or a target was missed. The jobs pyopencl_sum and ufo need no GPU.

A job is NAME[:BUDGET[:SECONDS]], with its own --budget and --seconds. Jobs joined by + run side by
side, which understates the gain: each keeps the driver started for the other's plain runs.
A saved file may let Python write bytecode beside its packages, which then speeds up later jobs.
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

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


def measure(
    job: str, directory: Path, budget: str, seconds: float, scratch: str
) -> tuple[bool, str]:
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
    with subprocess.Popen([GPULIFE, "hold"], env=environment, stderr=subprocess.PIPE) as holder:
        try:
            assert holder.stderr
            held = b"holding the driver" in holder.stderr.readline()
            first, first_outputs = timed(command, tuned_environment, 0)
            tuned, outputs = timed(command, tuned_environment, seconds)
        finally:
            holder.terminate()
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
    given = parser.parse_intermixed_args()
    given.directory.mkdir(parents=True, exist_ok=True)

    def report_on(entry: str) -> bool:
        parts = entry.split(":")
        job, budget, seconds = parts + [given.budget, given.seconds][len(parts) - 1 :]
        try:
            with tempfile.TemporaryDirectory() as scratch:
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
