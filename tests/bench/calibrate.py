#!/usr/bin/env python3
"""How often gpulife's verdicts are wrong. Status 1 if a target is missed.

calibrate.py diff DIRECTORY         every pair of its records, as they are and with a step slowed
calibrate.py equal COUNT [FLAG]...  'gpulife ab' with equal sides, COUNT times, on a busied machine
calibrate.py small COUNT [FLAG]...  'gpulife ab' with 5% added to a GPU's discovery, COUNT times
calibrate.py planted                how exactly a delay in a simulated driver lands in its column
"""

import collections
import csv
import itertools
import json
import multiprocessing
import os
import random
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

BUILD = Path(os.environ.get("GPULIFE_BUILD", Path(__file__).resolve().parents[2] / "build"))
Json = dict[str, Any]
LONG_STEP_SECONDS = 0.02


def output_of(*arguments: object, **variables: str) -> str:
    command = [str(BUILD / "gpulife"), *map(str, arguments)]
    result = subprocess.run(command, capture_output=True, text=True, env=os.environ | variables)
    if result.returncode > 1:
        sys.exit(result.stdout + result.stderr)
    return result.stdout


def gpulife(*arguments: object) -> Json:
    parsed: Json = json.loads(output_of(*arguments, "--format", "json"))
    return parsed


def median(series: Json, step: str) -> float:
    return float(statistics.median(sample["seconds"][step] for sample in series["samples"][1:]))


def verdict_on(comparison: Json, series: int, step: str) -> str:
    name = {"build": "compilation", "release": "cleanup"}.get(step, step)
    measures = comparison["series"][series]["measures"]
    return str(next(each["verdict"] for each in measures if each["measure"] == name))


def slowed(path: Path, series: int, step: str) -> str:
    record = json.loads(path.read_text())
    for sample in record["series"][series]["samples"]:
        added = 0.25 * sample["seconds"][step]
        sample["seconds"][step] += added
        sample["total_seconds"] += added
    return json.dumps(record)


def few_false_alarms(answers: "collections.Counter[str]") -> bool:
    """A change found in either direction counts."""
    alarms = answers["regression"] + answers["improvement"]
    print(f"false alarms: {alarms} of {answers.total()} (target 1%); answers: {dict(answers)}")
    return alarms <= 0.01 * answers.total()


def diff(directory: str) -> bool:
    paths = sorted(Path(directory).glob("*.json"))
    pairs = list(itertools.combinations(paths, 2))
    print(f"{len(paths)} runs, {len(pairs)} pairs")
    met = few_false_alarms(collections.Counter(gpulife("diff", *p)["answer"] for p in pairs))
    caught_in_all = tried_in_all = 0
    with tempfile.TemporaryDirectory() as scratch:
        for index, series in enumerate(json.loads(paths[0].read_text())["series"]):
            for step in series["samples"][0]["seconds"]:
                if median(series, step) < LONG_STEP_SECONDS:
                    continue
                for path in paths:
                    Path(scratch, path.name).write_text(slowed(path, index, step))
                results = (gpulife("diff", old, Path(scratch, new.name)) for old, new in pairs)
                caught = sum(verdict_on(result, index, step) == "slower" for result in results)
                print(f"25% planted in {series['backend']} {step}: {caught} of {len(pairs)} caught")
                caught_in_all += caught
                tried_in_all += len(pairs)
    print(f"caught in all: {100 * caught_in_all / tried_in_all:.1f}% (target 95%)")
    return met and caught_in_all >= 0.95 * tried_in_all


def burn_in_bursts(seed: int) -> None:
    bursts = random.Random(seed)
    while True:
        end = time.monotonic() + bursts.expovariate(1)
        while time.monotonic() < end:
            pass
        time.sleep(bursts.expovariate(1))


def equal(count: str, *flags: str) -> bool:
    for seed in range(os.cpu_count() or 1):
        multiprocessing.Process(target=burn_in_bursts, args=(seed,), daemon=True).start()
    answers = (gpulife("ab", *flags)["answer"] for _ in range(int(count)))
    return few_false_alarms(collections.Counter(answers))


def small(count: str, *flags: str) -> bool:
    seconds = 0.05 * median(gpulife(*flags)["series"][0], "discovery")
    preload = f"LD_PRELOAD={BUILD}/tests/bench/plant-delay.so"
    sides = ("--a", preload, "--b", preload, "--b", f"PLANTED_SECONDS={seconds}")
    found = 0
    for _ in range(int(count)):
        result = gpulife("ab", *sides, *flags)
        print(f"{result['series'][0]['new']['samples']} pairs: {result['summary']}", flush=True)
        found += verdict_on(result, 0, "discovery") == "slower"
    print(f"{1000 * seconds:.1f} ms planted in discovery: found {found} of {count} times")
    return found == int(count)


def planted() -> bool:
    calls = {"setup": "cuDevicePrimaryCtxRetain", "compilation": "cuModuleLoadDataEx"}
    calls |= {"kernel": "cuModuleGetFunction", "buffer": "cuMemAlloc", "launch": "cuLaunchKernel"}
    calls |= {"cleanup": "cuDevicePrimaryCtxRelease", "exit": "exit"}
    delay = 0.1

    def columns(scenario: str) -> dict[str, float]:
        with tempfile.TemporaryDirectory() as folder:
            shutil.copy(BUILD / "tests/drivers/simulated-cuda.so", f"{folder}/libcuda.so.1")
            Path(folder, "scenario").write_text(scenario)
            flags = ("--backend", "cuda", "--runs", 15, "--format", "csv")
            text = output_of(*flags, LD_LIBRARY_PATH=folder, CUDA_CACHE_PATH=folder)
        (row,) = csv.DictReader(text.splitlines())
        return {column: float(row[f"{column}_s"]) for column in calls}

    without = columns("")
    met = True
    for column, call in calls.items():
        added = {k: v - without[k] for k, v in columns(f"on {call} sleep {delay}").items()}
        error = added.pop(column) - delay
        leak = max(map(abs, added.values()))
        print(f"100 ms in {column}: off by {error * 1e3:.2f} ms; others by {leak * 1e3:.2f} ms")
        met &= max(abs(error), leak) <= 0.01 * delay + 0.001
    return met


if __name__ == "__main__":
    benchmarks: Json = {each.__name__: each for each in (diff, equal, small, planted)}
    if len(sys.argv) < 2 or sys.argv[1] not in benchmarks:
        sys.exit(__doc__)
    sys.exit(0 if benchmarks[sys.argv[1]](*sys.argv[2:]) else 1)
