"""The inputs of commands.py, each in a small and a large size. None of them is a measurement."""

import datetime
import functools
import math
import os
import random
import shutil
import subprocess
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from fleet import BUILD, PROGRAM
from made_up_fleet import NODE_FACTS, PER_DEVICE, SECONDS, Json, compact, device, sample

SEED = 7321  # No other test or benchmark has it.
FIRST_DAY = datetime.date(2019, 3, 4)
# Each has a number of GPUs, and a factor on the times.
MODELS = {"Made-up A": (1, 1.0), "Made-up B": (2, 1.7), "Made-up C": (4, 0.8)}
MODELS |= {"Made-up D": (8, 1.2), "Made-up E": (1, 2.6)}
DIFFERENT_RUNS = 60  # Of each model. Nodes share them, to keep the making quick.


class Input(NamedTuple):
    what: str  # With a place for the size.
    sizes: tuple[int, int]
    make: Callable[[Path, int], None]


@functools.cache
def samples(gpus: int, factor: float, count: int, run: int) -> str:
    chance = random.Random(f"{SEED} {gpus} {factor} {run}")
    levels = {
        step: seconds
        * factor
        * (gpus if step in PER_DEVICE else 1)
        * math.exp(chance.gauss(0, 0.03))
        for step, seconds in SECONDS.items()
    }
    return ",".join(sample(chance, levels, gpus, turn) for turn in range(count))


def record(number: int, day: int, count: int, slow: bool = False, release: int = 0) -> str:
    """A node's run on a day, with `count` samples in each series, on that release of the driver."""
    chance = random.Random(f"{SEED} {number} {day}")
    model, (gpus, factor) = list(MODELS.items())[number % len(MODELS)]
    devices = [device(number, index, "on") | {"name": model} for index in range(gpus)]
    driver = f"{900 + release}.1"
    series = []
    for used in sorted({1, gpus}):
        head: Json = {"backend": "cuda", "platform": "CUDA", "driver": driver, "gpus": used}
        head |= {"devices": devices[:used], "hiding": "effective", "stopped": "stable"}
        taken = samples(used, factor * (2 if slow else 1), count, chance.randrange(DIFFERENT_RUNS))
        series.append(f'{compact(head)[:-1]},"samples":[{taken}]}}')
    platform = {"index": 0, "name": "CUDA", "driver": driver, "devices": devices}
    survey = {"status": "ok", "warmup": False, "round": 0, "seconds": {}}
    facts = NODE_FACTS | {"nvidia_module": driver, "nvml_driver": driver}
    whole: Json = {"format": "gpulife/1", "kind": "run", "run_id": f"{day:08x}{number:08x}"}
    whole |= {"started": f"{FIRST_DAY + datetime.timedelta(days=day)}T02:00:00Z"}
    whole |= {"node": {"name": f"r{number // 40:02}n{number % 40:02}", "facts": facts}}
    whole |= {"backends": [{"name": "cuda", "survey": survey, "platforms": [platform]}]}
    return f'{compact(whole)[:-1]},"series":[{",".join(series)}],"findings":[]}}\n'


def variables(folder: Path) -> dict[str, str]:
    """They leave gpulife only the simulated drivers in the folder."""
    return {
        "PATH": os.environ["PATH"],
        "HOME": str(folder),
        "OCL_ICD_VENDORS": f"{folder}/icd/",
        "LD_LIBRARY_PATH": f"{folder}/lib",
        "GPULIFE_SYSTEM_ROOT": f"{folder}/root",
    }


def prepare(folder: Path, *arguments: str) -> bytes:
    command = [str(PROGRAM), *arguments]
    done = subprocess.run(command, cwd=folder, env=variables(folder), capture_output=True)
    if done.returncode != 0:
        raise SystemExit(f"{' '.join(command)} failed:\n{done.stderr.decode()}")
    return done.stdout


def put_cuda(folder: Path, gpus: int, version: str = "999.1") -> None:
    folder.mkdir()
    (folder / "scenario").write_text(f"devices {gpus}\ndriver {version}\n")
    shutil.copy(BUILD / "tests/drivers/recent/libcuda.so.1", folder / f"libcuda.so.{version}")
    (folder / "libcuda.so.1").symlink_to(f"libcuda.so.{version}")


def make_node(folder: Path, gpus: int) -> None:
    put_cuda(folder / "lib", gpus)
    shutil.copy(BUILD / "tests/drivers/simulated-nvml.so", folder / "lib/libnvidia-ml.so.1")
    shutil.copy(BUILD / "tests/drivers/simulated-icd.so", folder / "lib")
    for name in ("icd", "root"):
        (folder / name).mkdir()
    (folder / "icd/simulated.icd").write_text(f"{folder}/lib/simulated-icd.so\n")


def make_drivers(folder: Path, count: int) -> None:
    make_node(folder, 2)
    for number in range(count):
        put_cuda(folder / f"driver-{number}", 2, f"{900 + number}.1")


def make_program(folder: Path, _size: int) -> None:
    """./launcher launches kernels, and ./job runs so many launchers at once."""
    make_node(folder, 1)
    shutil.copy(BUILD / "tests/programs/launcher-now", folder / "launcher")
    job = folder / "job"
    job.write_text('#!/bin/sh\nfor _ in $(seq "$1"); do ./launcher 100 fake & done\nwait\n')
    job.chmod(0o755)


def make_traces(folder: Path, processes: int) -> None:
    make_program(folder, processes)
    for name in ("old.json", "new.json"):
        prepare(folder, "trace", "--runs", "3", "-o", name, "--", "./job", str(processes))


def make_records(folder: Path, count: int) -> None:
    for day, name in enumerate(("old.json", "new.json")):
        (folder / name).write_text(record(3, day, count, slow=day == 1, release=day))


def make_machines(folder: Path, count: int) -> None:
    for number in range(count):
        (folder / f"machine-{number}.json").write_text(record(number, 0, 30))


def make_tables(folder: Path, rows: int) -> None:
    chance = random.Random(SEED)
    for name in ("old.tsv", "new.tsv"):
        lines = ["Machine\tSetup\tCompilation\tKernel\tBuffer\tCleanup\n"]
        for row in range(rows):
            times = (usual * chance.lognormvariate(0, 0.2) for usual in (1, 2e-4, 1e-5, 1e-5, 0.3))
            lines.append("\t".join([f"lab{row}", *(f"{time:.6f}s" for time in times)]) + "\n")
        (folder / name).write_text("".join(lines))


def make_fleet(folder: Path, nodes: int) -> None:
    """One node in 23 gets slow with the new driver. srun.out has the new records as srun -l
    prints them."""
    for side in ("old", "new"):
        (folder / side).mkdir()
    with (folder / "srun.out").open("w") as stream:
        for number in range(nodes):
            new = record(number, 1, 24, slow=number % 23 == 5, release=1)
            (folder / f"old/{number}.json").write_text(record(number, 0, 24))
            (folder / f"new/{number}.json").write_text(new)
            stream.writelines(
                f"{number:4}: {new[at : at + 1024].rstrip(os.linesep)}\n"
                for at in range(0, len(new) - 1, 1024)
            )
    (folder / "site.toml").write_bytes(prepare(folder, "show", "old", "--format", "policy"))


def make_weeks(folder: Path, nodes: int) -> None:
    (folder / "records").mkdir()
    for week in range(20):
        with (folder / f"records/{week}.json").open("w") as file:
            for number in range(nodes):
                slow = number % 23 == 5 and week > 14
                file.write(record(number, 7 * week, 6, slow, release=week // 6))


def make_nights(folder: Path, nights: int) -> None:
    (folder / "records").mkdir()
    for day in range(nights):
        text = record(1, day, 12, slow=day > 0.7 * nights, release=day // 90)
        (folder / f"records/{day}.json").write_text(text)


NODE = Input("{} simulated GPUs", (1, 64), make_node)
SAMPLES = Input("{} samples, simulated", (10, 1_000), lambda folder, _: make_node(folder, 1))
DRIVERS = Input("{} simulated drivers", (2, 12), make_drivers)
LAUNCHES = Input("{} launches, simulated", (1_000, 20_000_000), make_program)
JOB = Input("{} processes, simulated", (2, 400), make_program)
REPEATED_JOB = Input("{} processes, simulated", (1, 32), make_program)
TRACES = Input("traces of {} processes", (2, 400), make_traces)
RECORDS = Input("{} samples a series", (20, 10_000), make_records)
MACHINES = Input("{} machines", (3, 12), make_machines)
TABLES = Input("{} pasted rows", (8, 20_000), make_tables)
FLEET = Input("{} nodes of 5 models", (30, 3_000), make_fleet)
WEEKS = Input("{} nodes by 20 weeks", (30, 3_000), make_weeks)
NIGHTS = Input("{} nights of a node", (30, 2_500), make_nights)
