"""`diff --format markdown` as a ticket, and what grew between two of the doctor's records."""

import re
import subprocess

import pytest
from records import save, series
from sandbox import DATA

TICKET = ("--redact", "--format", "markdown")


def commands_in(ticket):
    return re.findall("(?m)^      (.*)", ticket)


def save_side(node, name, driver, **keys):
    rows = [series(gpus, driver=driver, gpus=gpus, **keys) for gpus in (1, 8)]
    for row in rows:
        row["facts"] = {"library": f"/usr/lib/libcuda.so.{driver}"}
        row["devices"][0]["uuid"] = f"GPU-{name}-0000"
    rows[1]["samples"] = series(times={"context": 3} if name == "new" else {})["samples"]
    facts = {"os": "Rocky Linux 9.4", "os_kernel": "5.14.0", "cpu": "EPYC 9654"}
    facts |= {"nvidia_module": driver, "nvml_driver": driver}
    facts["memory_bytes"] = str(2**39 + len(driver))
    save(node, f"{name}.json", *rows, name="secret7", facts=facts, tool_version="0.1.0")


def test_a_ticket_has_one_short_table_and_each_fact_once(node):
    save_side(node, "old", "550.1")
    save_side(node, "new", "580.22")
    ticket = node.run("diff", "old.json", "new.json", *TICKET, status=1).out
    assert ticket.startswith("**Regression: context takes 3.0 times as long")
    rows = [line.split(" | ")[:2] for line in ticket.splitlines() if line.startswith("|")]
    assert rows[2:] == [["| 1 GPU", "Total"]] + [
        ["| 8 GPUs", time] for time in ("Setup", "context", "Total")
    ]
    changes = ticket.split("**What changed")[1].split("\n\n")[1]
    assert changes == "- driver: 550.1 → 580.22"
    for once in ("550.1", "H100", "Rocky Linux 9.4", "5.14.0", "EPYC 9654", "gpulife: 0.1.0"):
        assert ticket.count(once) == 1, once
    assert commands_in(ticket)[1] == "gpulife run --backend cuda --gpus 8 -o new/"
    assert "**To reproduce it on CUDA, 8 GPUs**" in ticket
    assert "secret7" not in ticket


@pytest.mark.parametrize(
    "backend, flags",
    [
        ("cuda", "--devices 1 --buffer-size 1MiB --no-hide"),
        ("opencl", "--gpus 2 --context per-device --build-options=-DA\\ -DB"),
    ],
)
@pytest.mark.sanitize("none")
def test_the_tickets_commands_reproduce_it(node, backend, flags):
    call = "cuMemAlloc" if backend == "cuda" else "clCreateBuffer"
    node.driver(backend, f"devices 2\non {call} sleep 0.1 if=CUDA_SLOW")

    def shell(*lines):
        env = node.env | {"PATH": f"{node.program.parent}:{node.env['PATH']}"}
        command = ["sh", "-c", "\n".join(lines)]
        return subprocess.run(command, env=env, cwd=node.directory, capture_output=True, text=True)

    measure = f"gpulife >/dev/null {flags} --runs 5 -o"
    limits = "--threshold 200% --min-delta 50ms"
    diff = f"gpulife diff a.json b.json {limits} --format markdown"
    ticket = shell(f"{measure} a.json", f"CUDA_SLOW='a b' {measure} b.json", diff).stdout
    before, after, compare = commands_in(ticket)
    assert after.startswith("CUDA_SLOW='a b' gpulife run") and compare.endswith(limits)
    assert shell(f"{before} --runs 5", f"{after} --runs 5", compare).returncode == 1
    (again,) = node.record("show", "new")["series"]
    (first,) = node.record("show", "b.json")["series"]
    assert [again[key] == first[key] for key in ("condition", "devices", "platform")] == [True] * 3


@pytest.mark.parametrize(
    "files, command",
    [
        (
            ["h100-ab-connections-8-32.json"],
            "gpulife ab --backend cuda --gpus 1 --a CUDA_DEVICE_MAX_CONNECTIONS=8 --b CUDA_",
        ),
        (["h100-remedies-torch-compile.json", "h200-remedies-torch-compile.json"], "-o new/ -- "),
        (["h100-probe-memory.json", "h200-probe-memory.json"], "gpulife probe memory --backend"),
        (["pocl-3.1", "pocl-7.1"], "--device-type cpu --gpus 1 --cache cold -o new/"),
    ],
)
def test_every_kind_of_record_gives_its_own_command(node, files, command):
    paths = [DATA / "records" / file for file in files]
    assert command in "\n".join(commands_in(node.run("diff", *paths, *TICKET, status="any").out))


def test_a_program_whose_command_is_not_recorded_has_none(node):
    paths = [DATA / "records" / f"h100-trace-pytorch{end}.json" for end in ("", "-eager")]
    assert commands_in(node.run("diff", *paths, *TICKET).out) == []


def test_a_tables_rows_have_no_command(node):
    rows = [f"{DATA}/ufo-one-gpu.tsv:{name}" for name in ("compute1", "ufosrv1")]
    ticket = node.run("diff", *rows, "--format", "markdown").out
    assert "| Cleanup |" in ticket and "compute1 to ufosrv1" in ticket and not commands_in(ticket)


@pytest.mark.sanitize("none")
def test_the_function_that_a_new_driver_spins_in_is_named(node):
    for version, seconds in (("310.1", 0), ("313.9", 0.15)):
        node.cuda(f"on cuMemAlloc spin {seconds}\non cuStreamCreate sleep 0.03", version)
        node.run("doctor", "-o", f"{version}.json")
    words = node.run("diff", "310.1.json", "313.9.json", "--min-delta", "50ms", status=1).words
    grown = words.split("What grew")[1]
    assert re.search(r"In Buffer: random\(\) in libc.so.6, called from libcuda.so.313.9", grown)
    assert "sleeping" not in grown


def profiled(node, name, version, request, ioctl, with_profile=True):
    """A doctor's record in which `context` is one request and 100 ms of the driver's code."""
    overview = series(noise=0, times={"context": (ioctl + 0.1) / 0.12}, trial="overview")
    call = {"kind": "call", "name": "ioctl", "where": "/dev/nvidiactl", "request": request}
    code = {"kind": "code", "name": "cuInit", "where": f"libcuda.so.{version}", "seconds": 0.1}
    entries = [call | {"calls": round(ioctl * 1000), "seconds": ioctl}, code]
    sample = overview["samples"][0] | {"profile": [each | {"step": "context"} for each in entries]}
    profile = overview | {"trial": "attribution", "samples": [sample]}
    return save(node, name, *[overview, profile][: 1 + with_profile], kind="doctor")


def test_a_request_is_followed_across_drivers_and_an_unchanged_function_is_not_blamed(node):
    old = profiled(node, "old.json", "550.1", 0xC020462B, 0.02)
    new = profiled(node, "new.json", "580.2", 0xC030462B, 0.32)
    (found,) = node.run("diff", old, new, "--format", "json", status=1).json["series"][0]["grown"]
    assert (found["old_s"], found["new_s"]) == pytest.approx((0.02, 0.32))
    said = "RM_ALLOC on /dev/nvidiactl went from 20.0 ms in 20 calls to 320 ms in 320 calls."
    assert said in node.run("diff", old, new, *TICKET, status=1).out
    assert "What grew" not in node.run("diff", new, old).out

    profiled(node, old, "550.1", 0, 0.02, with_profile=False)
    assert "from at most 120 ms to 320 ms" in node.run("diff", old, new, status=1).words
    profiled(node, new, "580.2", 0, 0.32, with_profile=False)
    assert "took no profile on the new side" in node.run("diff", old, new, status=1).words
