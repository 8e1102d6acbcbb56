"""Records of a made-up cluster, as large as real ones and with noise like a real GPU's.

Every other node has 8 GPUs and so four series; the rest have one GPU and two. A series has 8 to 30
samples. Times are near an H100's, but none is a measurement.
"""

import functools
import json
import math
import random
from typing import Any

Json = dict[str, Any]

SECONDS = {"spawn": 0.001, "load": 0.0012, "discovery": 0.102, "context": 0.121, "queue": 0.0001}
SECONDS |= {"build": 0.00013, "kernel": 0.00004, "buffer": 0.0002, "launch": 0.00007}
SECONDS |= {"release": 0.065, "exit": 0.05}
PER_DEVICE = ("context", "queue", "build", "kernel", "buffer", "launch", "release")

# Standard deviations of log times. An idle H100's medians drift by up to 9%.
BETWEEN_NODES = 0.04
BETWEEN_RUNS = 0.04
BETWEEN_SAMPLES = 0.05
SPIKE_RATE = 0.03  # Of a step taking 1.5 to 5 times as long.

NODE_FACTS = {"architecture": "x86_64", "cpu": "Made-up 64-Core Processor", "numa_nodes": "0-1"}
NODE_FACTS |= {"cpus_allowed": "0-127", "cpus_online": "0-127", "cpu_governor": "performance"}
NODE_FACTS |= {"os": "Made-up Linux 9", "os_kernel": "5.14.0-503.el9.x86_64"}
NODE_FACTS |= {"nvidia_module": "999.1", "nvml_driver": "999.1"}
DRIVER_FACTS = {"api_version": "13.0", "cache_directory": "/home/user/.nv/ComputeCache"}
DRIVER_FACTS |= {"cache_file_system": "nfs4", "cache_variable": "CUDA_CACHE_PATH"}
DRIVER_FACTS |= {"library": "/usr/lib64/libcuda.so.999.1", "vendor": "NVIDIA"}


def name_of(number: int) -> str:
    return f"n{number:05}"


def compact(value: object) -> str:
    return json.dumps(value, separators=(",", ":"))


@functools.cache
def unjudged_times(gpus: int) -> str:
    """What makes up most of a sample's text. The same in each, to keep the making quick."""
    cpu = {step: round(seconds * 0.4567, 6) for step, seconds in SECONDS.items()}
    devices = {step: [round(SECONDS[step] * 0.98765432, 9)] * gpus for step in PER_DEVICE}
    return compact({"user_seconds": cpu, "system_seconds": cpu, "device_seconds": devices})[1:-1]


def sample(chance: random.Random, levels: dict[str, float], gpus: int, turn: int) -> str:
    times = {
        step: level
        * math.exp(chance.gauss(0, BETWEEN_SAMPLES))
        * (chance.uniform(1.5, 5) if chance.random() < SPIKE_RATE else 1)
        for step, level in levels.items()
    }
    seconds = ",".join(f'"{step}":{time:.9f}' for step, time in times.items())
    return (
        f'{{"status":"ok","warmup":{compact(turn == 0)},"round":{turn},"started":1800000000.688,'
        f'"seconds":{{{seconds}}},"check_seconds":3.1e-07,'
        f'"total_seconds":{sum(times.values()):.9f},{unjudged_times(gpus)},'
        f'"visible_devices":{gpus}}}'
    )


def device(number: int, index: int, persistence: str) -> Json:
    uuid = f"GPU-{number:08x}-0000-0000-0000-{index:012x}"
    facts = {"compute_capability": "9.0", "compute_mode": "default", "mig": "off"}
    facts |= {"device_file": f"/dev/nvidia{index}", "nvml_index": str(index), "vbios": "96.00.01"}
    facts |= {"memory_bytes": "85017493504", "numa_node": str(index // 4), "other_processes": "0"}
    facts |= {"other_process_ids": "", "graphics_processes": "0", "persistence": persistence}
    address = {"uuid": uuid, "pci": f"0000:{index:02x}:00.0", "visibility_token": uuid}
    return {"index": index, "name": "Made-up GPU", "type": "gpu", **address, "facts": facts}


def record(number: int, run: int, doubled: tuple[str, ...] = ()) -> str:
    """A node keeps its own speed from run to run. The `doubled` steps take twice as long."""
    own, chance = random.Random(number), random.Random(f"{number} {run}")
    speed = {step: math.exp(own.gauss(0, BETWEEN_NODES)) for step in SECONDS}
    devices = [device(number, i, "off" if doubled else "on") for i in range(8 if number % 2 else 1)]
    backends, all_series = [], []
    for backend, platform in (("cuda", "CUDA"), ("opencl", "NVIDIA CUDA")):
        about: Json = {"driver": "999.1", "facts": DRIVER_FACTS}
        survey = json.loads(sample(chance, SECONDS, 1, 0))
        platforms = [{"index": 0, "name": platform, **about, "devices": devices}]
        backends.append({"name": backend, "survey": survey, "platforms": platforms})
        for gpus in sorted({1, len(devices)}):
            levels = {
                step: seconds
                * (gpus if step in PER_DEVICE else 1)
                * (2 if step in doubled else 1)
                * speed[step]
                * math.exp(chance.gauss(0, BETWEEN_RUNS))
                for step, seconds in SECONDS.items()
            }
            samples = (sample(chance, levels, gpus, turn) for turn in range(chance.randint(8, 30)))
            head = {"backend": backend, "platform": platform, "gpus": gpus, **about}
            head |= {"devices": devices[:gpus], "hiding": "effective", "stopped": "stable"}
            all_series.append(f'{compact(head)[:-1]},"samples":[{",".join(samples)}]}}')
    facts = NODE_FACTS | {"memory_bytes": str(2**40 - 4096 * own.randrange(999))}
    whole: Json = {"format": "gpulife/1", "kind": "run", "run_id": f"{run:08x}{number:08x}"}
    whole |= {"node": {"name": name_of(number), "facts": facts}, "backends": backends}
    return f'{compact(whole)[:-1]},"series":[{",".join(all_series)}],"findings":[]}}\n'
