"""A real four-node Slurm, on which n3 is slow, n4 hangs, and n1 is configured without a GPU."""

import json

import pytest
from cluster import NODES, gpulife, launch, nodes_in_state, slurm
from sandbox import BUILD, SOURCE, median, wait_for

pytestmark = pytest.mark.sanitize("none")

EXAMPLE = SOURCE / "packaging/slurm/gpulife-health"
SCENARIO = """
on cuInit error 100 if=CUDA_DRIVER_GONE
on cuDevicePrimaryCtxRetain sleep 0.05
on cuDevicePrimaryCtxRetain sleep 0.6 if=SLURMD_NODENAME=n3
on cuDevicePrimaryCtxRetain hang if=SLURMD_NODENAME=n4
"""

# Runs the shipped example once on each node, when the test is ready for it.
HEALTH_CHECK = """
cd {directory} && [ -e armed ] && mkdir "checking-$SLURMD_NODENAME" || exit 0
[ "$SLURMD_NODENAME" != n1 ] || export CUDA_DRIVER_GONE=1
PATH={build} /bin/bash {example} --deadline 6
touch "checked-$SLURMD_NODENAME"
"""

RUN = ["run", "--backend", "cuda", "--runs", 3, "--timeout", 3]


def collect_on_a_shared_file_system(node, driver):
    launch(node, "srun", "-N4", "--ntasks-per-node=2", *gpulife(node), *RUN, "-o", "all", status=3)
    files = sorted((node.directory / "all").iterdir())
    assert [file.name.split("-")[0] for file in files] == NODES
    records = [json.loads(file.read_text()) for file in files]
    assert [record["node"]["name"] for record in records] == NODES
    _, sound, slow, hung = (record["series"][0] for record in records)
    assert median(slow, "context") > 0.6 > median(sound, "context")
    assert hung["samples"][0]["status"] == "timeout"
    # Three nodes, one rank each: a warm-up and three samples, a primer and three first builds.
    assert len(driver.journal) == 3 * 8

    fleet = node.record("show", "all", "--summary", "--expect", "n[1-5]", status=1)
    # On a crowded test machine a sound node may be slow too.
    assert ("n3" in fleet["slow"], fleet["failed"], fleet["missing"]) == (True, ["n4"], ["n5"])


def collect_on_standard_output(node):
    out = launch(node, "srun", "-l", "-N4", *gpulife(node), *RUN, "--format", "json", status=3).out
    rows = node.run("show", "-", "--format", "csv", stdin=out, status="any").rows
    assert sorted((row["machine"], row["status"]) for row in rows) == [
        *((name, "ok") for name in NODES[:3]),
        ("n4", "timeout"),
    ]


def drain_the_hung_node(node):
    (node.directory / "armed").touch()
    wait_for(lambda: len(list(node.directory.glob("checked-*"))) == len(NODES), 60)
    wait_for(lambda: nodes_in_state(node, "idle") == NODES[:3])
    assert nodes_in_state(node, "drained") == ["n4"]
    reason = launch(node, "sinfo", "-h", "-n", "n4", "-o", "%E").out
    assert reason.startswith("gpulife: CRITICAL: CUDA GPU 0 (")
    assert "hung in context, cuDevicePrimaryCtxRetain" in reason

    node.cuda("on result wrong")
    launch(node, "env", "SLURMD_NODENAME=n4", f"PATH={BUILD}", "/bin/bash", EXAMPLE)
    assert launch(node, "sinfo", "-h", "-n", "n4", "-o", "%E").out == reason


def check_as_an_epilog_only_after_the_last_job(node):
    driver = node.cuda()
    epilog = ["env", "SLURMD_NODENAME=n2", f"PATH={BUILD}"]
    # The Epilog of one job runs inside another, and then as that job's own.
    before = len(driver.journal)
    job = ["srun", "-w", "n2", "-N1", *epilog]
    launch(node, *job, "SLURM_JOB_ID=99999", "/bin/bash", EXAMPLE)
    assert len(driver.journal) == before
    launch(node, *job, "/bin/bash", EXAMPLE)
    assert len(driver.journal) == before + 1


def test_slurm_collects_from_every_node_and_drains_only_the_hung_one(node):
    driver = node.cuda(SCENARIO)
    with slurm(node, HEALTH_CHECK.format(directory=node.directory, build=BUILD, example=EXAMPLE)):
        collect_on_a_shared_file_system(node, driver)
        collect_on_standard_output(node)
        drain_the_hung_node(node)
        check_as_an_epilog_only_after_the_last_job(node)
