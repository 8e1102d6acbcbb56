"""No output destroys a log, another output, an input or the program."""

import json
import os
import subprocess

import pytest

RUN = ("--backend", "cuda", "--runs", 1)
WATCH = ("probe", "jitter", "--backend", "cuda", "--duration", "0.2s")


def in_shell(node, script, *arguments):
    command = ["sh", "-c", script, "sh", node.program, *map(str, arguments)]
    return subprocess.run(
        command, env=node.env, cwd=node.directory, capture_output=True, text=True, timeout=60
    )


@pytest.mark.parametrize(
    ("arguments", "written"),
    [
        ((*RUN, "-o", "/dev/stdout"), '{"format":"gpulife/1"'),
        ((*RUN, "-o", "link"), '{"format":"gpulife/1"'),
        (("check", "--textfile", "/proc/self/fd/1"), "gpulife_check_passed{"),
        (("trace", "--timeline", "/dev/fd/3", "--", "true"), "traceEvents"),
        ((*WATCH, "-o", "/dev/stdout"), '{"format":"gpulife/1"'),
    ],
)
@pytest.mark.parametrize("redirection", [">", ">>"])
def test_a_stream_keeps_its_earlier_and_later_lines(node, arguments, written, redirection):
    node.cuda()
    node.env |= {"OMPI_COMM_WORLD_LOCAL_RANK": "0", "OMPI_COMM_WORLD_RANK": "0"}
    node.env |= {"OMPI_COMM_WORLD_SIZE": "2"}  # A launcher renames files, but no stream.
    (node.directory / "link").symlink_to("/dev/stdout")
    in_shell(node, f'{{ echo earlier; "$@" 3>&1; echo later; }} {redirection} log', *arguments)
    log = (node.directory / "log").read_text()
    assert log.startswith("earlier\n") and log.endswith("later\n") and log.count(written) == 1


def test_a_watch_keeps_a_fifo_open_to_its_last_line(node):
    node.cuda()
    os.mkfifo(node.directory / "pipe")
    with node.start(*WATCH, "-o", "pipe"):
        lines = (node.directory / "pipe").read_text().splitlines()
    assert len(lines) > 2 and all(json.loads(line) for line in lines)


@pytest.mark.parametrize(
    ("arguments", "status"),
    [
        (("trace", "--timeline", "/dev/full", "--", "true"), 2),
        (("trace", "-o", "/dev/full", "--", "true"), 2),
        (("trace", "--timeline", "/dev/full", "--", "sh", "-c", "exit 7"), 7),
        ((*RUN, "--textfile", "/dev/full"), 2),
        ((*RUN, "--textfile", "/dev/fd/3"), 2),
        (("check", "--textfile", "/dev/full"), 2),
        ((*WATCH, "-o", "/dev/full"), 2),
    ],
)
def test_a_lost_output_is_never_status_0(node, arguments, status):
    node.cuda()
    error = node.run(*arguments, status=status).err
    if "The record is in " in error:
        os.remove(error.split("The record is in ")[1].split()[0])
    assert "cannot save" in error or "cannot write" in error


@pytest.mark.parametrize(
    ("line", "use"),
    [
        ("-o new --textfile ./home/../new", "the file of --textfile"),
        ("-o new/ --textfile new", "the file of --textfile"),
        ("trace -o dangling --timeline new -- true", "the file of --timeline"),
        ("doctor --save-env hard -o mine -- true", "the file of --save-env"),
        ("doctor --save-env soft -- ./mine", "the program"),
        ("trace -o mine -- sh mine", "named in the program's command line"),
        ("trace -o mine -- true --input=soft", "named in the program's command line"),
        ("trace -o tmp/tool -- tool", "the program"),
        ("ab --a-command './mine 1' --b-command true -o mine", "the program"),
        ("--source mine -o hard", "the --source"),
        ("check --policy mine --textfile mine", "the --policy"),
        ("check --baseline mine:n01 -o mine", "the --baseline"),
        ("trace -o mine -- cat < mine", "standard input"),
        ("-o mine >> mine", "standard output"),
    ],
)
def test_an_output_replaces_nothing_that_the_command_uses(node, line, use):
    mine = node.directory / "mine"
    mine.write_text("touch ran\n")
    mine.chmod(0o755)
    os.link(mine, node.directory / "hard")
    (node.directory / "dangling").symlink_to("new")
    for link in ("soft", "tmp/tool"):
        (node.directory / link).symlink_to(mine)
    node.env["PATH"] += f":{node.directory}/tmp"
    before = sorted(os.listdir(node.directory))
    result = in_shell(node, f'"$1" {line}')
    assert result.returncode == 2 and f"which is also {use}." in result.stderr
    assert mine.read_text() == "touch ran\n" and sorted(os.listdir(node.directory)) == before


def test_outputs_may_share_a_stream(node):
    node.cuda()
    out = node.run(*RUN, "-o", "/dev/stdout", "--textfile", "/dev/stdout").out
    assert out.startswith('{"format"') and "gpulife_series_ok{" in out
