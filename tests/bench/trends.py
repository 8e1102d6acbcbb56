#!/usr/bin/env python3
"""Power and false alarms of 'show --by week'. Status 1 if a target is missed.

Each week of each node is one of the 25 real runs in data/records/h100-unchanged, drawn at random,
with its samples as they are or multiplied by a made-up factor. The records take about 1.1 GB.
"""

import argparse
import datetime
import json
import math
import random
import re
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

from fleet import PROGRAM, SOURCE, answer
from made_up_fleet import compact, name_of

Json = dict[str, Any]
Factors = Callable[[int], dict[str, float]]  # Of the steps in a week; "all" is every step.

REAL = [
    json.loads(file.read_text())
    for file in sorted((SOURCE / "data/records/h100-unchanged").iterdir())
]
FIRST_DAY = datetime.date(2026, 1, 5)
CREEP, WITHIN_WEEKS, FLAT_WEEKS, MOST_ALARMS = 1.04, 8, 26, 0.01
NODES, WEEKS = 1_000, 52
PLAIN = [compact(each | {"node": each["node"] | {"name": "NAME"}}) for each in REAL]


def day_of(week: int) -> str:
    return str(FIRST_DAY + datetime.timedelta(weeks=week))


def record(chance: random.Random, name: str, week: int, factors: dict[str, float]) -> str:
    text = chance.choice(PLAIN).replace('"NAME"', f'"{name}"', 1)
    text = re.sub(r'"started":"[^"]*"', f'"started":"{day_of(week)}T03:00:00Z"', text, count=1)
    if not factors:
        return text + "\n"
    whole = json.loads(text)
    for sample in whole["series"][0]["samples"]:
        for step, seconds in sample["seconds"].items():
            slowed = seconds * factors.get("all", 1) * factors.get(step, 1)
            sample["seconds"][step] = round(slowed, 9)
            sample["total_seconds"] += slowed - seconds
    return compact(whole) + "\n"


def flat(_week: int) -> dict[str, float]:
    return {}


def creeping(step: str, last_flat: int) -> Factors:
    return lambda week: {step: CREEP ** (week - last_flat)} if week > last_flat else {}


def wandering(chance: random.Random, factors: Factors) -> Factors:
    """Adds 4% of made-up drift from week to week: the real runs were all taken within minutes."""
    steps = ("discovery", "context", "release", "exit")
    return lambda week: factors(week) | {step: math.exp(chance.gauss(0, 0.04)) for step in steps}


def shown(records: list[str], *flags: str) -> Json:
    command = [str(PROGRAM), "show", "-", "--by", "week", "--format", "json", *flags]
    out = subprocess.run(
        command, input="".join(records), text=True, capture_output=True, check=True
    )
    found: Json = json.loads(out.stdout)
    return found


def history(chance: random.Random, weeks: int, factors: Factors, name: str = "n") -> list[str]:
    return [record(chance, name, week, factors(week)) for week in range(weeks)]


def slower(found: Json) -> list[Json]:
    return [each for each in found["changes"] if each["verdict"] == "slower"]


def has_alarm(found: Json) -> bool:
    """Anything in the report that says slower: a trend, or any row against any other."""
    return bool(slower(found)) or any(
        "slower" in (row["verdict"], row["baseline_verdict"]) for row in found["rows"]
    )


def false_alarms(title: str, count: int, make: Callable[[], Json]) -> float:
    alarms = sum(has_alarm(make()) for _ in range(count))
    print(f"{title:58}{alarms} of {count} raise an alarm")
    return alarms / count


def creeps_found(
    title: str, count: int, chance: random.Random, factors: Factors, flat_weeks: int
) -> bool:
    """Reads each history after every week, as an administrator would."""
    waits, errors = [], []
    for _ in range(count):
        records = history(chance, flat_weeks + WITHIN_WEEKS, factors)
        for wait in range(1, WITHIN_WEEKS + 1):
            if slower(shown(records[: flat_weeks + wait], "--summary")):
                waits.append(wait)
                break
        for change in slower(shown(records, "--summary")):
            began = datetime.date.fromisoformat(change["began"])
            errors.append(abs((began - FIRST_DAY).days // 7 - flat_weeks))
    dated = sum(error <= 1 for error in errors)
    print(
        f"{title:58}{len(waits)} of {count} found, after {statistics.median(waits or [0])} weeks "
        f"and at most {max(waits, default=0)}; {dated} dated to a week"
    )
    return len(waits) == count


def verdict_targets(count: int) -> dict[str, bool]:
    chance = random.Random(1)

    def fleet() -> Json:
        nodes = (history(chance, FLAT_WEEKS, flat, name_of(number)) for number in range(16))
        return shown([each for records in nodes for each in records], "--summary")

    alone = false_alarms("flat, one node", count, lambda: shown(history(chance, FLAT_WEEKS, flat)))
    together = false_alarms("flat, 16 nodes", count // 10, fleet)
    false_alarms(
        "flat, one node, with made-up drift",
        count // 2,
        lambda: shown(history(chance, FLAT_WEEKS, wandering(chance, flat))),
    )
    found = [
        creeps_found(
            f"creep in {step} after {weeks} flat weeks",
            count // 20,
            chance,
            creeping(step, weeks - 1),
            weeks,
        )
        for step, weeks in (("all", 1), ("all", 18), ("context", 18))
    ]
    drifting = wandering(chance, creeping("all", 17))
    creeps_found(
        "creep in all after 18 flat weeks, with made-up drift", count // 20, chance, drifting, 18
    )
    return {
        f"at most {MOST_ALARMS:.0%} of flat histories raise an alarm": max(alone, together)
        <= MOST_ALARMS,
        f"a creep is found within {WITHIN_WEEKS} weeks": all(found),
    }


def is_planted(number: int) -> bool:
    return number % 100 == 7


def fleet_targets(root: Path) -> dict[str, bool]:
    """One node in a hundred creeps in its last 8 weeks."""
    chance = random.Random(2)
    creep = creeping("all", WEEKS - 1 - WITHIN_WEEKS)
    for week in range(WEEKS):
        with (root / f"{day_of(week)}.json").open("w") as file:
            for number in range(NODES):
                factors = creep(week) if is_planted(number) else {}
                file.write(record(chance, name_of(number), week, factors))
    named = {each["nodes"] for each in answer(root, "show . --by week --summary")["changes"]}
    planted = {name_of(number) for number in range(NODES) if is_planted(number)}
    found, others = len(named & planted), len(named - planted)
    print(
        f"{NODES} nodes by {WEEKS} weeks: {found} of {len(planted)} creeps found, {others} others"
    )
    return {"the fleet's creeps are found, and nothing else": named == planted}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=("verdicts", "fleet"), help="one part alone")
    parser.add_argument("--histories", type=int, default=1000, help="flat ones of one node (1000)")
    options = parser.parse_args()
    targets = {} if options.only == "fleet" else verdict_targets(options.histories)
    if options.only != "verdicts":
        with tempfile.TemporaryDirectory() as scratch:
            targets |= fleet_targets(Path(scratch))
    for target, met in targets.items():
        print(f"{'met' if met else 'MISSED'}: {target}")
    sys.exit(0 if all(targets.values()) else 1)
