"""gpulife check: what drains a node, what never does, and that it always ends."""

import fcntl
import json
import os
import re
import signal
import subprocess
import time

import pytest
from sandbox import is_running, need, wait_for

CONTEXT = {"cuda": "cuDevicePrimaryCtxRetain", "opencl": "clCreateCommandQueue"}


def check(node, *arguments, status=0):
    result = node.run("check", *arguments, status=status)
    assert result.out.count("\n") == 1
    return result.out.strip()


def findings(node, *arguments, status=0):
    record = node.record("check", *arguments, status=status)
    return [(finding["id"], finding["severity"]) for finding in record["findings"]]


def test_a_sound_node_passes_with_every_gpu_tried_in_one_worker(node, backend):
    driver = node.driver(backend, "devices 4")
    line = check(node, "--expect-gpus", 4)
    assert line.startswith("OK: ")
    assert "4 GPUs in " in line
    assert [entry["used"] for entry in driver.journal] == [[0, 1, 2, 3]]


def test_cuda_is_started_once_and_nvml_not_at_all(node):
    node.cuda("devices 2\non exit crash time=2\non nvmlInit crash")
    record = node.record("check", "--backend", "cuda")
    assert record["findings"] == []
    assert "nvml_problem" not in record["node"]["facts"]
    (series,) = record["series"]
    assert (series["driver"], len(series["devices"])) == ("999.1", 2)
    assert len(series["samples"][0]["device_seconds"]["context"]) == 2


def test_listing_the_devices_is_in_no_step(node):
    node.cuda("on cuInit sleep 2 time=2")  # The first is discovery's, the second the survey's.
    began = time.monotonic()
    (sample,) = node.record("check", "--backend", "cuda")["series"][0]["samples"]
    assert time.monotonic() - began > 2 > sample["total_seconds"]


def test_a_wrong_answer_names_the_gpu(node, backend):
    node.driver(backend, "devices 4\non result wrong device=2")
    line = check(node, status=1)
    assert line.startswith("CRITICAL: ")
    assert "GPU 2 (0000:" in line
    assert "gave a wrong result in launch" in line


def test_a_stall_is_critical_and_no_further_worker_is_started(node):
    driver = node.cuda("devices 2\non cuDevicePrimaryCtxRetain hang device=1")
    other = node.opencl()
    line = check(node, "--deadline", 6, status=1)
    assert "CUDA GPU 1 (" in line
    assert line.endswith("hung in context, cuDevicePrimaryCtxRetain: no answer within 3.00 s")
    (worker,) = driver.lines("hung")
    assert not is_running(worker)
    assert other.journal == []


@pytest.mark.parametrize(("event", "step"), [("cuInit", "discovery"), ("exit", "exit")])
def test_a_stall_at_either_end_is_critical(node, event, step):
    node.cuda(f"on {event} hang")
    assert f"hung in {step}" in check(node, "--deadline", 6, status=1)


def test_a_deadline_reached_while_steps_complete_only_warns(node):
    node.cuda("devices 8\non cuDevicePrimaryCtxRetain sleep 0.8")
    line = check(node, "--deadline", 5, "--expect-gpus", 8)
    assert line == (
        "WARNING: not finished within 5.00 s: still at work in CUDA context; "
        "unproven: CUDA GPUs 0-7"
    )


def test_a_hang_too_late_for_half_the_deadline_is_judged_by_the_other_gpus(node):
    node.cuda("devices 4\non cuInit sleep 2.2 only=once\non cuDevicePrimaryCtxRetain hang device=3")
    line = check(node, "--deadline", 6, status=1)
    assert line.startswith("CRITICAL: CUDA GPU 3 (")
    assert "where others took" in line


def test_a_step_that_the_deadline_cuts_short_counts_against_its_limit(node):
    node.cuda("devices 16\non cuDevicePrimaryCtxRetain sleep 0.3")
    line = check(node, "--deadline", 3, "--max", "setup=0.5", status=1)
    assert line.startswith("CRITICAL: CUDA setup took at least ")


@pytest.mark.parametrize(
    ("rules", "plain", "strict", "nagios", "states"),
    [
        ("", 0, 0, 0, ["proven", "proven"]),
        ("on cuDevicePrimaryCtxRetain error 808 device=1", 0, 0, 1, ["proven", "busy"]),
        ("on cuDevicePrimaryCtxRetain error 809", 0, 1, 1, ["busy", "busy"]),
        ("on cuDevicePrimaryCtxRetain error 807", 0, 1, 3, ["unproven", "unproven"]),
        ("on cuDevicePrimaryCtxRetain error 46 device=1", 1, 1, 2, ["proven", "sick"]),
    ],
)
def test_the_status_and_the_metrics_follow_the_gpus_states(
    node, rules, plain, strict, nagios, states
):
    node.cuda("devices 2\n" + rules)
    metrics = node.run("check", "--format", "prometheus", status=plain).out
    assert re.findall(r'state="(\w+)"', metrics) == states
    passed = re.search(r"^gpulife_check_passed\S* (\d)", metrics, re.MULTILINE)[1]
    assert passed == ("1" if nagios < 2 else "0")
    check(node, "--strict", status=strict)
    check(node, "--status", "nagios", status=nagios)


@pytest.mark.parametrize("mistake", ["--max=setup", "--zzz"])
def test_wrong_usage_is_unknown_to_nagios(node, mistake):
    node.run("check", "--status", "nagios", mistake, status=3)


@pytest.mark.parametrize("pipe", ["broken", "full"])
def test_a_stuck_output_loses_nothing_and_does_not_outlast_the_deadline(node, pipe):
    node.cuda("on result wrong")
    reading, writing = os.pipe()
    if pipe == "broken":
        os.close(reading)
    else:
        os.write(writing, b"x" * fcntl.fcntl(writing, fcntl.F_GETPIPE_SZ))
    command = [node.program, "check", "--deadline=3", "--textfile=m.prom", "-o", "r.json"]
    done = subprocess.run(
        command, cwd=node.directory, env=node.env, stdout=writing, stderr=writing, timeout=30
    )
    assert done.returncode == 1
    assert re.search(r"\ngpulife_check_passed\S* 0\n", (node.directory / "m.prom").read_text())
    assert "wrong-result" in (node.directory / "r.json").read_text()


@pytest.mark.sanitize("none")
def test_the_callers_limit_home_and_path_do_not_make_the_node_sick(node):
    node.pocl()
    node.env |= {"HOME": "/proc/none", "PATH": "/none"}
    for cache in ("POCL_CACHE_DIR", "XDG_CACHE_HOME"):
        node.env.pop(cache, None)
    line = check(node, "--device-type", "cpu", "--deadline", 100)
    assert line.startswith("OK: ")
    assert "PATH lacks /usr/bin" in line
    assert "HOME cannot be written" in line

    node.cuda("on cuInit error 304")
    limited = ["/bin/sh", "-c", 'ulimit -n 99; exec "$0" check --backend cuda', node.program]
    done = subprocess.run(limited, env=node.env, capture_output=True, text=True, check=True)
    assert done.stdout.startswith("WARNING: ulimit -n is 99, ")


@pytest.mark.sanitize("none")
def test_a_library_in_the_callers_path_is_named_and_the_gpus_are_proven_without_it(node):
    driver = node.cuda("devices 2")
    old = node.directory / "old"
    old.mkdir()
    (old / "libcuda.so.1").write_text("This is no library.\n" * 100)
    node.env["LD_LIBRARY_PATH"] = f"{old}:{node.env['LD_LIBRARY_PATH']}"
    line = check(node, "--backend", "cuda", "--strict", "--expect-gpus", 2)
    assert line.startswith(f"WARNING: checked without {old} in LD_LIBRARY_PATH, with which CUDA ")
    assert driver.journal[-1]["used"] == [0, 1]

    node.cuda("devices 2\non result wrong device=1")
    assert "GPU 1" in check(node, "--backend", "cuda", status=1)


def test_a_driver_that_starts_after_half_the_deadline_has_not_hung(node):
    node.cuda("on cuInit sleep 3.2 only=once")
    line = check(node, "--backend", "cuda", "--deadline", 6, "--strict")
    assert line.startswith("WARNING: CUDA took 3.")


def test_a_stuck_worker_is_reported_and_not_joined_by_another(node):
    driver = node.cuda("on cuMemAlloc stick 60")
    try:
        line = check(node, "--deadline", 6, status=1)
        need(driver.lines("tracer"), "ptrace")
        assert "the worker could not be killed" in line
        (worker,) = driver.lines("hung")
        line = check(node, "--deadline", 2, status=1)
        assert f"an earlier worker is still stuck in the driver: process {worker}," in line
        assert driver.lines("hung") == [worker]

        node.cuda()
        node.env["SLURMD_NODENAME"] = "neighbour"
        assert check(node).startswith("OK")
        del node.env["SLURMD_NODENAME"]
    finally:
        for pid in driver.lines("tracer"):
            os.kill(int(pid), signal.SIGKILL)
    assert check(node).startswith("OK")


def test_the_worker_of_a_check_that_is_still_running_is_not_stuck(node):
    driver = node.cuda("on cuMemAlloc hang time=1")
    with node.start("check", "--deadline", 100) as first:
        wait_for(lambda: driver.lines("hung"))
        assert check(node).startswith("OK")
        first.terminate()
        line = first.stdout.read()
        assert line == "WARNING: not finished: interrupted by a signal; no GPU is proven\n"
    assert first.returncode == 0


def test_time_spent_suspended_is_not_a_stall(node):
    driver = node.cuda("on cuMemAlloc hang time=1")
    with node.start("check", "--deadline", 4) as process:
        wait_for(lambda: driver.lines("hung"))
        process.send_signal(signal.SIGSTOP)
        time.sleep(4.2)
        process.send_signal(signal.SIGCONT)
        assert process.stdout.read().startswith("WARNING: not finished")
    assert process.returncode == 0


def test_a_file_that_never_answers_does_not_outlast_the_deadline(node):
    node.cuda()
    os.mkfifo(node.directory / "gone")
    result = node.run("check", "--deadline", 1, "--baseline", "gone", status=2)
    assert "the deadline passed while reading the --baseline" in result.err


def test_a_node_without_a_driver_has_no_gpu(node):
    assert check(node, status=1).startswith("CRITICAL: no GPU (CUDA: ")


def test_a_driver_that_shows_no_device_has_no_gpu(node):
    node.cuda("devices 2")
    node.env["CUDA_VISIBLE_DEVICES"] = ""
    assert "no GPU (CUDA: cuInit gives CUDA_ERROR_NO_DEVICE" in check(node, status=1)


def test_a_cpu_passes_only_when_asked_for(node):
    node.opencl("type cpu")
    assert findings(node, status=1) == [("no-gpu", "critical")]
    assert "1 CPU device in" in check(node, "--device-type", "cpu")


def test_a_backend_that_is_named_must_have_a_gpu(node):
    node.cuda()
    assert findings(node, "--backend", "cuda,opencl", status=1) == [("no-gpu", "critical")]


def test_gpus_that_two_apis_show_are_counted_once(node):
    node.cuda("devices 3")
    node.opencl("devices 3")
    assert check(node, "--expect-gpus", 4, status=1) == "CRITICAL: only 3 of 4 GPUs found"
    assert check(node, "--expect-gpus", 2).startswith("OK: CUDA, 3 GPUs in")


def test_only_the_devices_named_are_tried(node):
    driver = node.cuda("devices 4\non result wrong device=0")
    assert check(node, "--devices", "1,3").startswith("OK: CUDA, 2 GPUs")
    assert [entry["used"] for entry in driver.journal] == [[1, 3]]


@pytest.mark.parametrize("rule", ["cuDevicePrimaryCtxRetain error 46", "cuMemAlloc error 2"])
def test_a_busy_gpu_only_warns_and_counts_as_present(node, rule):
    node.cuda(f"devices 2\ncompute-mode 3\non {rule} device=1")
    assert check(node, "--expect-gpus", 2).startswith("WARNING: busy: CUDA GPU 1 (")


def test_a_gpu_that_nobody_may_use_is_not_busy(node):
    node.cuda("compute-mode 2\non cuDevicePrimaryCtxRetain error 46")
    assert findings(node, status=1) == [("driver-error", "critical")]


def test_a_busy_gpu_does_not_hide_a_sick_one(node):
    node.cuda("devices 3\non cuDevicePrimaryCtxRetain error 46 device=0\non result wrong device=2")
    line = check(node, status=1)
    assert line.startswith("CRITICAL: CUDA GPU 2 (")
    assert line.endswith("(and 1 more finding)")


def test_an_error_is_traced_to_its_gpu(node, backend):
    node.driver(backend, f"devices 3\non {CONTEXT[backend]} crash device=1")
    line = check(node, status=1)
    assert " GPU 1 (" in line
    assert line.endswith("SIGSEGV")


@pytest.mark.parametrize("call", ["cuInit", "cuStreamCreate"])
def test_an_error_drains_only_if_it_comes_again(node, call):
    node.cuda(f"on {call} error 999 time=1")
    assert findings(node) == [("failed-once", "warning")]
    node.cuda(f"on {call} error 999")
    assert findings(node, status=1) == [("driver-error", "critical")]


def test_a_wrong_answer_gets_no_second_chance(node):
    node.cuda("on result wrong time=1")
    assert findings(node, status=1) == [("wrong-result", "critical")]


def test_a_leftover_driver_warns_unless_its_gpus_are_there(node):
    node.cuda("on cuInit error 34")
    node.opencl()
    assert findings(node) == [("driver-error", "warning")]
    node.system_file("/sys/bus/pci/devices/0000:41:00.0/vendor", "0x10de")
    node.system_file("/sys/bus/pci/devices/0000:41:00.0/class", "0x030200")
    assert findings(node, status=1) == [("driver-error", "critical")]


def test_a_limit_drains_only_if_it_is_exceeded_twice(node):
    driver = node.cuda("on cuStreamCreate sleep 1.2 time=1")
    assert check(node, "--max", "queue=1s").startswith("OK")
    assert len(driver.journal) == 2
    node.cuda("on cuStreamCreate sleep 0.3")
    line = check(node, "--max", "total=1m", "--max", "Queue = 200ms", status=1)
    assert line.startswith("CRITICAL: CUDA queue took ")
    assert line.endswith(", over the limit of 200 ms")


def test_a_node_too_slow_to_measure_twice_does_not_escape_its_limit(node):
    node.cuda("devices 8\non cuDevicePrimaryCtxRetain sleep 0.35")
    assert "over the limit of 100 ms" in check(
        node, "--deadline", 6, "--max", "context=0.1", status=1
    )


@pytest.mark.sanitize("none")
def test_slower_than_the_baseline_only_warns(node):
    node.cuda("on cuStreamCreate sleep 0.3")
    node.run("--runs", 1, "-o", "good.json")
    node.cuda("on cuStreamCreate sleep 1.5")
    line = check(node, "--baseline", "good.json")
    assert line.startswith("WARNING: CUDA setup took ")
    assert line.endswith(" in the baseline")
    node.cuda("name Other")
    assert findings(node, "--baseline", "good.json") == [("no-baseline", "warning")]


def test_it_needs_no_environment(node):
    node.cuda()
    # These stand in for the system's library path, and keep the test out of the user's home.
    environment = {"LD_LIBRARY_PATH": node.libraries, "CUDA_CACHE_PATH": node.directory / "tmp"}
    command = [node.program, "check", "--backend", "cuda"]
    done = subprocess.run(command, env=environment, cwd="/", capture_output=True, check=True)
    assert done.stdout.startswith(b"OK: CUDA, 1 GPU in ")


@pytest.mark.sanitize("none")
def test_a_driver_that_runs_a_linker_needs_no_path(node):
    node.pocl()
    del node.env["PATH"]
    assert check(node, "--device-type", "cpu", "--deadline", 100).startswith("OK")


def test_a_platform_that_was_never_reached_does_not_hide_a_hang(node):
    node.cuda("on cuMemAlloc hang")
    node.opencl()
    arguments = ["--backend", "cuda,opencl", "--platform", 0, "--deadline", 6]
    assert findings(node, *arguments, status=1) == [("gpu-hang", "critical")]


def test_a_drivers_text_cannot_break_the_line(node):
    node.opencl('platform "two\x1b[2J' + "x" * 400 + '"')
    line = check(node)
    assert "\x1b" not in line
    assert len(line) < 220


def test_the_record_is_saved_and_can_be_shown(node):
    node.cuda("on result wrong")
    result = node.run("check", "-o", "sick.json", "--format", "json", status=1)
    assert result.json == json.loads((node.directory / "sick.json").read_text())
    assert result.json["kind"] == "check"
    assert "CRITICAL: CUDA GPU 0" in result.err
    assert "gave a wrong result" in node.run("show", "sick.json", status="any").words


def test_a_sick_node_fails_with_1_even_if_nothing_can_be_saved(node):
    node.cuda("on result wrong")
    assert check(node, "-o", "/dev/null/x", "--textfile", "no/x", status=1).startswith("CRITICAL")


@pytest.mark.parametrize(
    ("arguments", "advice"),
    [
        (["--max", "setup"], "such as setup=2s"),
        (["--max", "setup=0"], "such as setup=2s"),
        (["--max", "steup=2s"], "a limit on setup, compilation"),
        (["--deadline", "10ms"], "from 1s"),
        (["--expect-gpus", "0"], "a whole number"),
        (["--baseline", "missing.json"], "cannot read missing.json"),
        (["--backend", "metal"], "no backend 'metal'"),
    ],
)
def test_wrong_usage_is_status_2_with_advice(node, arguments, advice):
    driver = node.cuda()
    result = node.run("check", *arguments, status=2)
    assert advice in result.err
    assert (result.out, driver.journal) == ("", [])
