"""One measurement and one record for each node, under mpirun, clush and the like."""

import json
import os

import pytest
from cluster import gpulife, launch
from sandbox import DATA

RUN = ["run", "--backend", "cuda", "--runs", 1]
STEP = {"SLURM_STEP_NUM_TASKS": "8", "SLURM_LOCALID": "0", "SLURMD_NODENAME": "gpu.7"}


def saved(node):
    """The records' paths, with * for the name that one in a directory gave itself."""
    files = [f for f in node.directory.rglob("*") if f.is_file() and b"gpulife/1" in f.read_bytes()]
    return sorted(f.name if f.parent == node.directory else f"{f.parent.name}/*" for f in files)


def test_mpirun_measures_once_however_many_ranks_land_on_the_node(node):
    driver = node.cuda()
    options = ["--oversubscribe", "--mca", "plm", "isolated", "--mca", "oob_tcp_if_include", "lo"]
    options += ["--allow-run-as-root"] if os.geteuid() == 0 else []
    result = launch(node, "mpirun", *options, "-np", 3, *gpulife(node), *RUN, "-o", "results")
    assert saved(node) == ["results/*"]
    assert len(driver.journal) == 4  # The warm-up, the sample, a primer and a first build.
    assert result.out.count("GPU context lifecycle") == 1


def clush(node, *arguments, status=0):
    """clush's local worker, which puts the node's name for %h."""
    command = ["env", "SLURMD_NODENAME=%h", *gpulife(node), *arguments]
    return launch(node, "clush", "-S", "-R", "exec", "-w", "n[1-3]", *command, status=status)


@pytest.mark.sanitize("none")
def test_clush_gives_a_record_for_each_node(node):
    node.cuda()
    clush(node, *RUN, "-o", "results/")
    records = [json.loads(file.read_text()) for file in (node.directory / "results").iterdir()]
    assert sorted(record["node"]["name"] for record in records) == ["n1", "n2", "n3"]


@pytest.mark.sanitize("none")
def test_records_are_read_from_the_output_of_clush(node):
    node.cuda()
    out = clush(node, *RUN, "--format", "json").out
    rows = node.run("show", "-", "--format", "csv", stdin=out).rows
    assert sorted(row["machine"] for row in rows) == ["n1", "n2", "n3"]


@pytest.mark.sanitize("none")
def test_clush_shows_which_node_fails_its_check(node):
    node.cuda("on result wrong if=SLURMD_NODENAME=n2")
    lines = sorted(clush(node, "check", "--backend", "cuda", status=1).out.splitlines())
    assert [line.split()[:2] for line in lines] == [
        ["n1:", "OK:"],
        ["n2:", "CRITICAL:"],
        ["n3:", "OK:"],
    ]


@pytest.mark.parametrize("command", ["run", "check", "doctor"])
@pytest.mark.parametrize(
    "variables",
    [
        {**STEP, "SLURM_LOCALID": "1"},
        {**STEP, "OMPI_COMM_WORLD_LOCAL_RANK": "1"},
        {**STEP, "MPI_LOCALRANKID": "2"},
    ],
)
def test_a_further_rank_on_the_node_stands_aside(node, command, variables):
    driver = node.cuda()
    node.env.update(variables)
    result = node.run(command, "-o", "results")
    assert (result.out, result.err, driver.journal, saved(node)) == ("", "", [], [])


def test_a_command_that_measures_nothing_runs_on_every_rank(node):
    node.env.update(STEP, SLURM_LOCALID="1")
    assert "ufosrv1" in node.run("show", DATA / "ufo-one-gpu.tsv", status="any").out


@pytest.mark.parametrize(
    ("variables", "output", "expected"),
    [
        (STEP, "results", "results/*"),
        (STEP, "v1.2/", "v1.2/*"),
        (STEP, "out.json", "out.gpu.7.json"),
        ({**STEP, "SLURMD_NODENAME": "../n1"}, "out.json", "out..._n1.json"),
        ({**STEP, "SLURM_LOCALID": "1", "OMPI_COMM_WORLD_LOCAL_RANK": "0"}, "all", "all/*"),
        ({**STEP, "SLURM_STEP_NUM_TASKS": "1"}, "out.json", "out.json"),
        ({**STEP, "SLURM_STEP_NUM_TASKS": "1", "SLURM_PTY_PORT": "1"}, "out", "out"),
        ({"SLURM_LOCALID": "0", "SLURM_NTASKS": "8"}, "out", "out"),  # A batch script.
        ({"SSH_CONNECTION": "x"}, "results", "results/*"),
        ({"SSH_CONNECTION": "x", "TERM": "xterm"}, "out", "out"),
    ],
)
def test_no_node_can_overwrite_anothers_record(node, variables, output, expected):
    node.cuda()
    node.env.update(variables)
    node.run("check", "--backend", "cuda", "-o", output)
    assert saved(node) == [expected]


@pytest.mark.sanitize("none")
def test_nodes_of_a_parallel_shell_keep_their_records_apart(node):
    node.cuda()
    node.env["SSH_CONNECTION"] = "x"
    for _ in range(2):
        processes = [node.start("check", "--name", name, "-o", "out.json") for name in "abc"]
        for process in processes:
            process.communicate()
        files = list(node.directory.glob("out*.json"))
        assert sorted(json.loads(file.read_text())["node"]["name"] for file in files) == list("abc")


def test_redacted_records_of_a_parallel_shell_are_kept_apart_too(node):
    node.cuda()
    node.env["SSH_CONNECTION"] = "x"
    for _ in range(2):
        node.run("check", "--redact", "-o", "out.json")
    assert len(list(node.directory.glob("out*.json"))) == 2
