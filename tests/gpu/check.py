#!/usr/bin/env python3
"""Checks gpulife on a real NVIDIA node, and saves the records that it makes.

    tests/gpu/check.py DIRECTORY [PART]...

It changes no setting. Without a PART it runs them all. Status 1 if anything fell short.
GPULIFE_OVERHEAD_SECONDS limits the part trace_overhead (200 by default).
"""

import json
import math
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from itertools import combinations_with_replacement
from pathlib import Path
from typing import Any

BUILD = Path(os.environ.get("GPULIFE_BUILD", Path(__file__).resolve().parents[2] / "build"))
GPULIFE = str(BUILD / "gpulife")
Json = dict[str, Any]
JOB = [sys.executable, str(Path(__file__).with_name("frameworks.py"))]
NVCC_PROGRAM = """#include <cstdio>
__global__ void add(int* p) { *p += 3; }
int main() {
  int *p, sum = 0;
  cudaMalloc(&p, 4);
  cudaMemcpy(p, &sum, 4, cudaMemcpyHostToDevice);
  for (int i = 0; i < 5; ++i) add<<<1, 1>>>(p);
  cudaMemcpy(&sum, p, 4, cudaMemcpyDeviceToHost);
  printf("%d\\n", sum);
}"""
BARE_COPIES = """#include <algorithm>
#include <chrono>
#include <cstdio>
int main() {
  const size_t bytes = 64 << 20;
  void *host, *device;
  if (cudaMallocHost(&host, bytes) || cudaMalloc(&device, bytes)) return 1;
  for (bool in : {true, false}) {
    double times[21];
    for (double& time : times) {
      const auto began = std::chrono::steady_clock::now();
      cudaMemcpy(in ? device : host, in ? host : device, bytes, cudaMemcpyDefault);
      time = std::chrono::duration<double>(std::chrono::steady_clock::now() - began).count();
    }
    std::sort(times, times + 21);
    printf("%.9f\\n", times[10]);
  }
}"""
COMPETITOR = """#include <unistd.h>
__global__ void spin(long long cycles) {
  for (long long began = clock64(); clock64() - began < cycles;) {}
}
int main() {
  sleep(4);
  for (int i = 0; i < 100; ++i) spin<<<132, 256>>>(20000000);
  return cudaDeviceSynchronize();
}"""
HARMFUL_PRELOAD = """#define _GNU_SOURCE
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>
int ioctl(int file, unsigned long request, void* argument) {
  if ((request >> 8 & 0xff) == 'F') abort();  /* NVIDIA's requests. */
  return syscall(SYS_ioctl, file, request, argument);
}"""
misses: list[str] = []


def expect(met: bool, claim: str) -> None:
    print(f"{'ok    ' if met else 'MISSED'} {claim}", flush=True)
    if not met:
        misses.append(claim)


def gpulife(record: Path, *arguments: str, status: int = 0, **variables: str) -> Json:
    print("$", *(f"{name}={value}" for name, value in variables.items()), "gpulife", *arguments)
    sys.stdout.flush()
    result = subprocess.run([GPULIFE, *arguments, "-o", record], env=os.environ | variables)
    expect(result.returncode == status, f"the status is {status}")
    saved: Json = json.loads(record.read_text())
    return saved


def median(series: Json, step: str) -> float:
    counted = [s for s in series["samples"] if s["status"] == "ok" and not s["warmup"]]
    return float(statistics.median(sample["seconds"][step] for sample in counted))


def peak_memory(process: "subprocess.Popen[bytes]") -> int:
    """Of the process alone; rusage would add its workers."""
    peak = 0
    while process.poll() is None:
        for line in Path(f"/proc/{process.pid}/status").read_text().splitlines():
            if line.startswith("VmHWM:"):
                peak = int(line.split()[1]) * 1024
        time.sleep(0.02)
    return peak


def table(directory: Path) -> None:
    gpulife(directory / "list.json", "list")
    began = time.monotonic()
    process = subprocess.Popen([GPULIFE])
    peak = peak_memory(process)
    seconds = time.monotonic() - began
    if process.returncode != 0:
        sys.exit("The default run failed, so nothing else is worth checking.")
    expect(seconds <= 9, f"the default run took {seconds:.1f} s (target 9 s with one H100)")
    expect(peak < 20e6, f"the gpulife process peaked at {peak / 1e6:.1f} MB (target 20 MB)")
    series = gpulife(directory / "default.json", "run")["series"]
    first = {each["backend"]: each["devices"][0] for each in series if each["gpus"] == 1}
    expect(set(first) == {"cuda", "opencl"}, "both backends were measured")
    names = {(device["uuid"], device["pci"]) for device in first.values()}
    expect(len(names) == 1, "both give the GPU the same UUID and PCI address")
    expect("persistence" in first["cuda"]["facts"], "NVML's facts are in the record")


def options(directory: Path) -> None:
    quick = ("--gpus", "1", "--runs", "3")
    cold = gpulife(directory / "cold.json", *quick, "--cache", "cold")["series"]
    uuid = cold[0]["devices"][0]["uuid"]
    cached = gpulife(directory / "by-uuid.json", *quick, CUDA_VISIBLE_DEVICES=uuid)["series"]
    for one, other in zip(cold, cached, strict=True):
        expect(median(one, "build") > 3 * median(other, "build"), "a cold build is far slower")
        expect(median(one, "context") < 2 * median(other, "context"), "its context is not")
    gpulife(directory / "processes.json", "--gpus", "1", "--runs", "1", "--processes", "2")
    with tempfile.TemporaryDirectory() as scratch:
        for name, text in [
            ("a.cu", "__global__ void a(int* p) { *p = N; }"),
            ("a.cl", "kernel void a(global int* p) { *p = N; }"),
        ]:
            Path(scratch, name).write_text(text)
            source = ("--source", f"{scratch}/{name}", "--build-options", "-DN=1")
            gpulife(Path(scratch, "source.json"), "--gpus", "1", "--runs", "1", *source)


def overhead(_: Path) -> None:
    for backend in ("cuda", "opencl"):
        result = subprocess.run([BUILD / "gpulife-overhead", backend])
        expect(result.returncode == 0, f"the overhead targets are met for {backend}")


def ab(directory: Path) -> None:
    variable = "CUDA_DEVICE_MAX_CONNECTIONS"
    sides = ("--a", f"{variable}=8", "--b", f"{variable}=32")
    gpulife(directory / "connections-8-32.json", "ab", "--gpus", "1", *sides, status=1)


def doctor(directory: Path) -> None:
    began = time.monotonic()
    healthy = gpulife(directory / "doctor.json", "doctor")
    seconds = time.monotonic() - began
    expect(seconds <= 30, f"the doctor took {seconds:.1f} s (target 30 s)")
    expect(all(f["severity"] == "info" for f in healthy["findings"]), "there is no warning")
    sample = next(s for s in healthy["series"] if s["trial"] == "attribution")["samples"][0]
    registering = [e for e in sample["profile"] if e.get("request") == 0x25]
    share = sum(e["seconds"] for e in registering) / sample["seconds"]["discovery"]
    expect(share > 0.75, f"UVM_REGISTER_GPU is {share:.0%} of discovery")


def planted(directory: Path) -> None:
    def expect_on_top(finding: str, *flags: str, status: int = 0, **variables: str) -> None:
        path = directory / f"doctor-{finding}.json"
        top = gpulife(path, "doctor", *flags, status=status, **variables)["findings"][0]
        expect(top["id"] == finding and top["confirmed"], f"{finding} is on top, confirmed")

    expect_on_top(
        "cache-disabled", "--backend", "opencl", "--budget", "45s", CUDA_CACHE_DISABLE="1"
    )
    expect_on_top(
        "connections-high", "--backend", "cuda", "--budget", "25s", CUDA_DEVICE_MAX_CONNECTIONS="32"
    )
    with tempfile.TemporaryDirectory() as scratch:
        for icd in Path("/etc/OpenCL/vendors").glob("*.icd"):
            Path(scratch, icd.name).write_text(icd.read_text())
        Path(scratch, "gone.icd").write_text("libgone.so.1\n")
        expect_on_top("icd-broken", "--budget", "12s", OCL_ICD_VENDORS=f"{scratch}/")


def cured_by_doctor(record: Path, finding: str, cause: str, **variables: str) -> None:
    """The first finding must name the cause, and its commands must remove it."""
    began = time.monotonic()
    findings = gpulife(record, "doctor", "--budget", "5s", status=1, **variables)["findings"]
    top, seconds = findings[0], time.monotonic() - began
    expect(top["id"] == finding and cause in top["summary"], f"{top['summary']} ({seconds:.0f} s)")
    expect(sum(f["severity"] == "critical" for f in findings) == 1, "nothing else is critical")
    script = "\n".join([*top.get("commands", []), 'exec "$0" --backend cuda --gpus 1 --runs 1'])
    after = subprocess.run(["sh", "-c", script, GPULIFE], env=os.environ | variables)
    expect(after.returncode == 0, f"{top.get('commands')} cures it")


def settings(directory: Path) -> None:
    """OLD_LIBCUDA may name a directory whose libcuda.so.1 is older than the kernel module."""
    toolkit = os.environ.get("CUDA_HOME", "/usr/local/cuda")

    def first_in_path(entry: str) -> dict[str, str]:
        return {"LD_LIBRARY_PATH": f"{entry}:{os.environ.get('LD_LIBRARY_PATH', '')}".rstrip(":")}

    old = os.environ.get("OLD_LIBCUDA", f"{toolkit}/compat")
    cured_by_doctor(directory / "doctor-old.json", "driver-mismatch", old, **first_in_path(old))
    with tempfile.TemporaryDirectory() as scratch:
        Path(scratch, "libcuda.so.1").symlink_to(f"{toolkit}/lib64/stubs/libcuda.so")
        path = first_in_path(scratch)
        cured_by_doctor(directory / "doctor-stub.json", "stub-library", scratch, **path)
        library = f"{scratch}/libharmful.so"
        compiler = ["cc", "-shared", "-fPIC", "-xc", "-", "-o", library]
        subprocess.run(compiler, input=HARMFUL_PRELOAD, text=True, check=True)
        record = directory / "doctor-preload.json"
        cured_by_doctor(record, "driver-error", library, LD_PRELOAD=library)
        # The driver then refuses to compile the kernel's PTX, which an empty cache lacks.
        harmful = {"CUDA_DISABLE_PTX_JIT": "1", "CUDA_CACHE_PATH": f"{scratch}/cache"}
        cured_by_doctor(directory / "doctor-variable.json", "driver-error", "PTX_JIT", **harmful)


def traced(record: Path, *command: object, **variables: str) -> tuple[str, Json]:
    line = [GPULIFE, "trace", "-o", str(record), "--", *map(str, command)]
    result = subprocess.run(line, stdout=subprocess.PIPE, text=True, env=os.environ | variables)
    expect(result.returncode == 0, f"{record.stem} ends with status 0")
    return result.stdout, json.loads(record.read_text())


def launches(record: Json) -> int:
    metrics = record["series"][0]["samples"][0].get("metrics", {})
    return int(metrics.get("launches.0", {"value": 0})["value"])


def plain_output(*command: object) -> str:
    return subprocess.run(list(map(str, command)), capture_output=True, text=True).stdout


def built_by_nvcc(program: Path, source: str) -> Path:
    program.with_suffix(".cu").write_text(source)
    subprocess.run(["nvcc", "-arch=native", "-o", program, program.with_suffix(".cu")], check=True)
    return program


def trace(directory: Path) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        program = built_by_nvcc(Path(scratch, "add"), NVCC_PROGRAM)
        commands = {name: [*JOB, name] for name in ("pytorch", "cupy", "jax")}
        for name, command in (commands | {"nvcc": [str(program)]}).items():
            expected = plain_output(*command)
            output, record = traced(directory / f"trace-{name}.json", *command)
            expect(output == expected != "", f"{name} gives the same result: {output.strip()}")
            expect(launches(record) > 0, f"{name}: {launches(record)} launches were seen")
    output, record = traced(directory / "trace-profiled.json", *JOB, "pytorch_profiled")
    expect(output.strip() == str(launches(record)), f"{launches(record)} against {output.strip()}")
    _, record = traced(directory / "trace-eager.json", *JOB, "pytorch", CUDA_MODULE_LOADING="EAGER")
    expect([f["id"] for f in record["findings"]][:1] == ["eager-loading"], "eager loading is named")
    _, record = traced(directory / "trace-unused.json", *JOB, "pytorch_on_cpu")
    expect("gpu-unused" in [f["id"] for f in record["findings"]], "computing on the CPU is found")


def ratio_with_interval(ratios: list[float]) -> tuple[float, float, float]:
    """The Hodges-Lehmann estimate and its 95% interval, which a few stalled runs do not move."""
    count = len(ratios)
    means = sorted(math.sqrt(a * b) for a, b in combinations_with_replacement(ratios, 2))
    spread = math.sqrt(count * (count + 1) * (2 * count + 1) / 24)
    outside = max(0, int(len(means) / 2 - 1.96 * spread - 0.5))
    return statistics.median(means), means[outside], means[-1 - outside]


def traced_against_plain(command: list[str], limit: float, seconds: float) -> None:
    """Takes pairs until the interval of their ratio lies on one side of the limit."""
    # Each look at the interval is a chance to stop by luck, so there are few of them.
    pairs_per_look = 8
    deadline = time.monotonic() + seconds
    with tempfile.TemporaryDirectory() as bytecode:
        environment = os.environ | {"PYTHONPYCACHEPREFIX": bytecode, "PYTHONDONTWRITEBYTECODE": ""}

        def seconds_of(prefix: list[str]) -> float:
            began = time.monotonic()
            subprocess.run([*prefix, *command], env=environment, capture_output=True, check=True)
            return time.monotonic() - began

        tracer = [GPULIFE, "trace", "--"]
        seconds_of(tracer)  # This run fills the caches.
        plain: list[float] = []
        under: list[float] = []
        while len(plain) < pairs_per_look or time.monotonic() < deadline:
            for times, prefix in [(plain, []), (under, tracer)][:: (-1) ** len(plain)]:
                times.append(seconds_of(prefix))
            ratio, low, high = ratio_with_interval(
                [a / b for a, b in zip(under, plain, strict=True)]
            )
            if len(plain) % pairs_per_look == 0 and not low <= limit < high:
                break
    print("plain: ", *(f"{each:.3f}" for each in plain))
    print("traced:", *(f"{each:.3f}" for each in under))
    expect(
        high <= limit,
        f"traced, it takes {ratio:.3f} times its {statistics.median(plain):.3f} s "
        f"(95%: {low:.3f} to {high:.3f}, {len(plain)} pairs; target {limit})"
        + (", which does not settle it" if low <= limit < high else ""),
    )


def trace_overhead(_: Path) -> None:
    seconds = float(os.environ.get("GPULIFE_OVERHEAD_SECONDS", "200"))
    traced_against_plain([*JOB, "pytorch"], 1.03, seconds)


def launch_overhead(_: Path) -> None:
    said = plain_output(GPULIFE, "trace", "--", BUILD / "launch-cost").strip()
    expect(float(said.split()[0]) <= 100, f"a traced launch: {said} (100 ns)")


def timed_probe(directory: Path, name: str) -> Json:
    began = time.monotonic()
    record = gpulife(directory / f"probe-{name}.json", "probe", name)
    seconds = time.monotonic() - began
    expect(seconds <= 15, f"probe {name} took {seconds:.1f} s (target 15 s)")
    expect(all(f["severity"] == "info" for f in record["findings"]), "there is no warning")
    return record


def transfer(directory: Path) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        program = built_by_nvcc(Path(scratch, "copies"), BARE_COPIES)
        runs = [plain_output(program) for _ in range(2)]
        series = timed_probe(directory, "transfer")["series"][0]
        runs += [plain_output(program) for _ in range(2)]
    for position, name in enumerate(("pinned to device", "pinned to host")):
        bare = statistics.median(float(run.split()[position]) for run in runs)
        seen = [each for sample in series["samples"] for each in sample["observations"]]
        ours = statistics.median(v for each in seen if each["name"] == name for v in each["values"])
        rates = f"{(64 << 20) / ours / 1e9:.1f} against {(64 << 20) / bare / 1e9:.1f} GB/s"
        expect(bare / ours >= 0.97, f"{name}: {bare / ours:.1%} of cudaMemcpy's, {rates} (97%)")


def probes(directory: Path) -> None:
    for name in ("memory", "jitter", "leak"):
        timed_probe(directory, name)


def deep(directory: Path) -> None:
    record = gpulife(directory / "doctor-deep.json", "doctor", "--deep")
    expect(all(f["severity"] == "info" for f in record["findings"]), "there is no warning")


def competitor(directory: Path) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        program = built_by_nvcc(Path(scratch, "competitor"), COMPETITOR)
        with subprocess.Popen([program]):
            watch = ("probe", "jitter", "--backend", "cuda", "--duration", "9s")
            record = gpulife(directory / "probe-jitter-competitor.json", *watch)
    summaries = [f["summary"] for f in record["findings"] if f["id"] == "slow-episodes"]
    expect("coincides with another process" in "".join(summaries), "the competitor is identified")


def health(directory: Path) -> None:
    def seconds_of_check() -> float:
        began = time.monotonic()
        subprocess.run([GPULIFE, "check", "--backend", "cuda"], check=False)
        return time.monotonic() - began

    seconds = statistics.median(seconds_of_check() for _ in range(7))
    expect(seconds <= 0.6, f"check --backend cuda takes {seconds:.2f} s (target 0.6 s)")
    gpulife(directory / "check.json", "check", "--expect-gpus", "1")
    expect(subprocess.run([GPULIFE, "check"], env={}).returncode == 0, "it needs no environment")


PARTS: dict[str, Callable[[Path], None]] = {
    part.__name__: part
    for part in (
        table,
        options,
        overhead,
        ab,
        doctor,
        planted,
        settings,
        trace,
        trace_overhead,
        launch_overhead,
        transfer,
        probes,
        competitor,
        deep,
        health,
    )
}

if __name__ == "__main__":
    if len(sys.argv) < 2 or not set(sys.argv[2:]) <= set(PARTS):
        sys.exit(f"{__doc__}\nThe parts are: {' '.join(PARTS)}")
    Path(sys.argv[1]).mkdir(parents=True, exist_ok=True)
    for chosen in sys.argv[2:] or PARTS:
        try:
            PARTS[chosen](Path(sys.argv[1]))
        except Exception as error:  # The other parts are still worth their turn on the GPU.
            expect(False, f"{chosen} ran to its end ({error!r})")
    print("Missed:", "; ".join(misses) or "nothing")
    sys.exit(1 if misses else 0)
