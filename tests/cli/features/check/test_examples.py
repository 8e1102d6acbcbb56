"""The schedulers' examples, with stand-ins for the schedulers' own commands."""

import json
import re
import subprocess
import textwrap

import pytest
from sandbox import SOURCE

PACKAGING = SOURCE / "packaging"


def slurm_calls(node, gres, reason=""):
    """What the example asks of scontrol and logger, with gpulife off the PATH."""
    tools = node.directory / "tools"
    tools.mkdir(exist_ok=True)
    bodies = {"sinfo": 'case $* in *%G*) echo "$GRES" ;; *) echo "$REASON" ;; esac'}
    for name in ("sinfo", "scontrol", "logger"):
        (tools / name).write_text("#!/bin/sh\n" + bodies.get(name, f'echo {name} "$@"'))
        (tools / name).chmod(0o755)
    env = {"GPULIFE": str(node.program), **node.env, "PATH": str(tools), "SLURMD_NODENAME": "n1"}
    command = ["/bin/bash", PACKAGING / "slurm/gpulife-health"]
    return subprocess.check_output(command, env={**env, "GRES": gres, "REASON": reason}, text=True)


@pytest.mark.parametrize(
    "gres, drained",
    [("(null)", False), ("nogpu:1", False), ("gpu:4", True), ("nic:1,gpu:h100:8(S:0-1)", True)],
)
def test_slurm_drains_for_lack_of_a_gpu_only_a_node_that_should_have_one(node, gres, drained):
    node.cuda("devices 0")
    assert ("State=DRAIN" in slurm_calls(node, gres)) == drained


def test_slurm_resumes_only_a_node_that_was_checked_too_early(node):
    node.cuda("on cuInit error 802")
    reason = slurm_calls(node, "gpu:8").split("Reason=")[1].strip()
    assert "RESUME" not in slurm_calls(node, "gpu:8", reason)
    node.cuda()
    assert slurm_calls(node, "gpu:8", reason) == "scontrol update NodeName=n1 State=RESUME\n"
    assert slurm_calls(node, "gpu:8", "gpulife: CRITICAL: CUDA GPU 0 hung in context") == ""
    assert slurm_calls(node, "gpu:8", "new fans") == ""


def test_the_daemonsets_container_ends_when_it_has_lost_its_gpus(node):
    node.cuda("devices 0")
    text = (PACKAGING / "kubernetes/daemonset.yaml").read_text()
    script = textwrap.dedent(text.split("- |\n")[1].split("readinessProbe")[0])
    script = script.replace("/opt/gpulife/bin/gpulife", str(node.program))
    script = script.replace("/metrics", str(node.directory)).replace("sleep 300", "exit 0; :")
    env = {**node.env, "NODE": "n1"}
    done = subprocess.run(["sh", "-c", script], env=env, capture_output=True, text=True, timeout=60)
    assert (done.returncode, done.stdout[:16]) == (1, "CRITICAL: no GPU")


DETECTOR = json.loads((PACKAGING / "kubernetes/node-problem-detector.json").read_text())


@pytest.mark.parametrize(
    "scenario, flags, status, start",
    [
        ("", "", 0, "OK: "),
        ("compute-mode 3\nprocesses 1\non cuDevicePrimaryCtxRetain error 46", "", 0, "WARNING: "),
        ("on cuMemAlloc error 999", "", 1, "CRITICAL: "),
        ("", "--expect-gpus 2 --policy long.toml", 1, "CRITICAL: "),
        ("", "--policy missing.toml", 2, "gpulife: "),
    ],
)
def test_the_problem_detector_gets_its_statuses_and_the_whole_line(
    node, scenario, flags, status, start
):
    """To it, 0 is fine, 1 a problem and the rest unknown. It reads only standard output."""
    node.cuda(scenario)
    (node.directory / "long.toml").write_text(f"drivers = {[str(i) for i in range(300)]}")
    (rule,) = DETECTOR["rules"]
    script = rule["args"][1].replace("/opt/gpulife/bin/gpulife", f"{node.program} {flags}")
    command = [rule["path"], rule["args"][0], script]
    done = subprocess.run(command, env=node.env, cwd=node.directory, capture_output=True, text=True)
    assert (done.returncode, done.stdout[: len(start)]) == (status, start)
    assert len(done.stdout.encode()) <= DETECTOR["pluginConfig"]["max_output_length"]


def test_the_problem_detector_waits_longer_than_the_check_can_take():
    deadline = re.search(r"--deadline (\d+)s", DETECTOR["rules"][0]["args"][1])[1]
    assert int(DETECTOR["pluginConfig"]["timeout"].removesuffix("s")) >= int(deadline) + 5
    assert DETECTOR["rules"][0]["condition"] == DETECTOR["conditions"][0]["type"]
