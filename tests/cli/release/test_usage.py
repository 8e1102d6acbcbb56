import os
import shutil
import stat
import subprocess

import pytest
from sandbox import BUILD

pytestmark = pytest.mark.sanitize("all")


@pytest.mark.parametrize(
    "arguments, advice",
    [
        ("--gpus 9", "only 4 can be used here. Use --gpus 1-4"),
        ("--gpus 0", "use --devices"),
        ("--gpus 3-1", "such as 1, 1,2,4, 1-4"),
        ("--gpu 1", "Did you mean --gpus?"),
        ("--frobnicate", "See 'gpulife run --help'"),
        ("-gpus 1", "no flag -gpus. Did you mean --gpus?"),
        ("--json", "Did you mean '--format json'?"),
        ("-V", "Did you mean --version?"),
        ("--threshold 5%", "It is a flag of 'show', 'diff' and 'ab'"),
        ("python x.py", "gpulife trace -- PROGRAM"),
        ("-- python x.py", "\n    gpulife trace -- python x.py\n"),
        ("doctor python x.py", "\n    gpulife doctor -- python x.py\n"),
        ("trace --runs 2 python -m x", "\n    gpulife trace --runs 2 -- python -m x\n"),
        ("trace cat x --output model.bin", "\n    gpulife trace -- cat x --output model.bin\n"),
        ("trace --rnus 2 -- true", "Did you mean --runs?"),
        ("show a.json -o a.html", "\n    gpulife show a.json --format html > a.html\n"),
        ("python -m x", "there is no command 'python'"),
        ("diff", "gpulife diff OLD NEW"),
        ("lsit", "Did you mean 'list'?"),
        ("old.json", "gpulife show FILE"),
        ("run extra", "'extra' is left over"),
        ("list --runs 3", "'list' has no flag --runs"),
        ("--runs", "--runs needs a value"),
        ("-o --runs 3", "-o needs a value"),
        ("--runs 0", "a whole number from 1"),
        ("--runs 2 --runs 3", "given twice"),
        ("--steps=no", "takes no value"),
        ("--timeout soon", "such as 500ms"),
        ("--buffer-size 12", "from 1KiB"),
        ("--format xml", "table, classic, markdown"),
        ("--cache warm", "system or cold"),
        ("--backend vulkan", "--backend takes cuda"),
        ("--platform nope", "no platform matches 'nope'"),
        ("--devices 7", "Choose among 0 (Simulated GPU)"),
        ("--source missing.cl", "cannot read missing.cl"),
        ("-o no/such/folder.json", "cannot save to no/such/folder.json"),
        ("-o /proc/record.json", "cannot save to"),
        ("show", "needs a file or directory"),
        ("show missing.json", "cannot read missing.json"),
        ("show home", "holds no readable"),
    ],
)
def test_wrong_usage_is_refused_before_measuring_with_what_would_work(node, arguments, advice):
    driver = node.cuda("devices 4")
    result = node.run(*arguments.split(), status=2)
    assert advice in result.err
    assert result.out == "" and driver.journal == []


def test_flags_may_stand_in_any_order(node):
    node.cuda()
    (row,) = node.run("--format=csv", "--label", "list", "run", "--runs", 1).rows
    assert (row["label"], row["samples"]) == ("list", "1")


def test_a_message_wraps_to_the_width_but_its_commands_do_not(node):
    node.env["COLUMNS"] = "80"
    program = ["python", *["--a-long-flag"] * 8]
    *prose, command = node.run("doctor", *program, status=2).err.splitlines()
    assert len(prose) > 1 and max(map(len, prose)) <= 80
    assert command.split() == ["gpulife", "doctor", "--", *program]
    for length in range(1, 40, 3):
        assert "'gpulife trace -- PROGRAM'" in node.run("z" * length, status=2).err


def test_a_directory_gets_a_safe_name_that_no_other_run_takes(node):
    node.cuda()
    for _ in range(2):
        node.run("--runs", 1, "-o", "records/", "--name", "../a b;$(x)")
    names = os.listdir(node.directory / "records")
    assert len(names) == 2 and all(name.startswith("_._a_b___x_-20") for name in names)
    assert len(node.run("show", "records", "--format", "csv").rows) == 2


def test_saving_follows_a_link_and_writes_into_a_pipe_without_replacing_either(node):
    node.cuda()
    (node.directory / "real.json").write_text("old")
    (node.directory / "link.json").symlink_to("real.json")
    node.run("--runs", 1, "-o", "link.json")
    assert (node.directory / "real.json").read_text().startswith('{"format":"gpulife/1"')
    os.mkfifo(node.directory / "pipe")
    with node.start("--runs", 1, "-o", "pipe"):
        assert (node.directory / "pipe").read_text().startswith('{"format"')
    assert stat.S_ISFIFO((node.directory / "pipe").stat().st_mode)


def test_an_installed_tree_can_be_moved(node):
    node.cuda()
    subprocess.run(["cmake", "--install", BUILD, "--prefix", node.directory / "a"], check=True)
    shutil.move(node.directory / "a", node.directory / "moved here")
    node.program = node.directory / "link"
    node.program.symlink_to("moved here/bin/gpulife")
    assert node.run("--runs", 1, "--format", "csv").rows[0]["status"] == "ok"
    for part in (node.directory / "moved here/lib/gpulife").iterdir():
        if part.is_file():
            part.unlink()
    assert "Copy the whole installed tree" in node.run(status=3).err
