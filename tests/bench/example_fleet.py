#!/usr/bin/env python3
"""Writes the made-up fleet of the manual: a folder for each of 6 weeks, with nodes n01 to n20.

From 2025-03-24 on, a new driver makes context slower on every node but n12, which keeps the old
one. On 2025-04-07, GPU 2 of n09 hangs, and n03 and n17 have persistence off. The files are the same
at every run. No time in them is a measurement.
"""

import argparse
import datetime
import math
import random
from pathlib import Path

from made_up_fleet import PER_DEVICE, SECONDS, Json, compact, device

NODES, GPUS, SAMPLES, WEEKS = 20, 4, 9, 6
FIRST_DAY = datetime.date(2025, 3, 3)
UPDATE_WEEK, KEEPS_DRIVER, HANGS, LOSES_PERSISTENCE = 3, 12, 9, (3, 17)
NOISE = 0.01  # The standard deviation of log times, between runs and between samples.
HANG = {"step": "context", "device": 2, "detail": "no answer within 60.0 s"}


def record(number: int, week: int) -> Json:
    chance = random.Random(number * WEEKS + week)

    def noisy(times: dict[str, float]) -> dict[str, float]:
        return {step: round(s * math.exp(chance.gauss(0, NOISE)), 9) for step, s in times.items()}

    is_last = week == WEEKS - 1
    updated = week >= UPDATE_WEEK and number != KEEPS_DRIVER
    persistent = not (is_last and number in LOSES_PERSISTENCE)
    levels = noisy({step: s * (GPUS if step in PER_DEVICE else 1) for step, s in SECONDS.items()})
    levels["context"] *= 1.3 if updated else 1
    levels["discovery"] *= 1 if persistent else 18
    samples: list[Json] = [{"status": "ok", "seconds": noisy(levels)} for _ in range(SAMPLES)]
    if is_last and number == HANGS:
        samples = [{"status": "timeout", "seconds": {}, "failure": HANG}]
    series: Json = {"backend": "cuda", "platform": "CUDA", "gpus": GPUS}
    series["driver"] = "999.1" if updated else "998.1"
    series["devices"] = [device(number, i, "on" if persistent else "off") for i in range(GPUS)]
    series["samples"] = [each | {"round": i + 1} for i, each in enumerate(samples)]
    started = f"{FIRST_DAY + datetime.timedelta(weeks=week)}T03:00:00Z"
    node = {"name": f"n{number:02}"}
    return {"format": "gpulife/1", "started": started, "node": node, "series": [series]}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("directory", type=Path)
    directory = parser.parse_args().directory
    for week in range(WEEKS):
        folder = directory / str(FIRST_DAY + datetime.timedelta(weeks=week))
        folder.mkdir(parents=True, exist_ok=True)
        for number in range(1, NODES + 1):
            (folder / f"n{number:02}.json").write_text(compact(record(number, week)) + "\n")


if __name__ == "__main__":
    main()
