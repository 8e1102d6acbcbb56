"""Redirected input reaches every run of a program."""

import os
import pty
import socket
import subprocess

import pytest

AB = ("ab", "--b", "X=1", "--runs", 1)
SUM = ("--", "sh", "-c", "cksum >>sums")
TEXT = "".join(f"line {number}\n" for number in range(30_000))


def run_with(node, stdin, *arguments):
    with node.start(*arguments, stdin=stdin) as process:
        out, err = process.communicate(timeout=60)
    return process.returncode, " ".join((out + err).split())


def each_run_got(node, text):
    sums = (node.directory / "sums").read_text().splitlines(keepends=True)
    expected = subprocess.run("cksum", input=text, text=True, capture_output=True, check=True)
    return len(sums) > 1 and set(sums) == {expected.stdout}


@pytest.mark.parametrize("command", [AB, ("doctor", "--budget", "2s"), ("trace", "--runs", 3)])
@pytest.mark.parametrize("kind", ["file", "pipe"])
def test_every_run_reads_the_whole_input(node, command, kind):
    if kind == "pipe":
        node.run(*command, *SUM, stdin=TEXT, status="any")
    else:
        (node.directory / "in").write_text("read already\n" + TEXT)
        with open(node.directory / "in", "rb", buffering=0) as file:
            file.readline()
            run_with(node, file, *command, *SUM)
    assert each_run_got(node, TEXT)


def test_a_socket_is_repeated_too(node):
    ours, theirs = socket.socketpair()
    with ours, theirs:
        ours.sendall(b"from ssh\n")
        ours.shutdown(socket.SHUT_WR)
        run_with(node, theirs, *AB, *SUM)
    assert each_run_got(node, "from ssh\n")


def test_an_open_pipe_that_no_run_reads_keeps_its_bytes(node):
    reading, writing = os.pipe()
    os.write(writing, b"the rest of a script\n")
    _, words = run_with(node, reading, *AB, "--", "true")
    os.close(writing)
    assert os.read(reading, 99) == b"the rest of a script\n" and "input" not in words
    os.close(reading)


def test_a_closed_input_is_an_empty_one(node):
    with node.start(*AB, *SUM, preexec_fn=lambda: os.close(0)) as process:
        process.communicate(timeout=60)
    assert each_run_got(node, "")


def test_a_terminal_is_not_read(node):
    ours, theirs = pty.openpty()
    run_with(node, theirs, *AB, *SUM)
    os.close(ours)
    os.close(theirs)
    assert each_run_got(node, "")


def test_a_silent_pipe_counts_as_ended_and_what_it_sends_later_is_refused(node):
    reading, writing = os.pipe()
    os.write(writing, b"first\n")
    prepare = f"[ $(wc -l <sums) != 2 ] || echo late >/proc/{os.getpid()}/fd/{writing}"
    (node.directory / "sums").touch()
    status, words = run_with(node, reading, *AB, "--prepare", prepare, *SUM)
    os.close(reading)
    os.close(writing)
    assert each_run_got(node, "first\n")
    assert status == 2 and "sent more after a pause of 5 s" in words


@pytest.mark.sanitize("none")
def test_an_endless_input_is_refused_only_if_the_program_reads_on(node):
    with subprocess.Popen(("cat", "/dev/zero"), stdout=subprocess.PIPE) as source:
        assert run_with(node, source.stdout, *AB, "--", "head", "-c", 9999)[0] in (0, 1)
        status, words = run_with(node, source.stdout, *AB, "--", "wc", "-c")
        source.kill()
    assert status == 2 and "more than 256 MB" in words and "< FILE" in words
