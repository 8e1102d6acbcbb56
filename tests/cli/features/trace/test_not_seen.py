"""What the tracer cannot see is "not seen" in every command's answer."""

import csv
import json

import pytest
from tracing import PROGRAMS, recent_cuda, script, trace

SEEN = (PROGRAMS / "launcher-lazy", 3, "fake")
HIDDEN = ("env", "-u", "LD_AUDIT", *SEEN)


def line(command):
    return " ".join(map(str, command))


def test_trace_show_and_diff(node):
    recent_cuda(node)
    node.run("trace", "-o", "seen.json", "--", *SEEN)
    result = trace(node, *HIDDEN)
    assert "calls_not_seen" in result.sample["metrics"] and list(result.findings) == ["not-traced"]
    assert "Some GPU calls may be missing" in result.words
    assert result.words.count("ran without the tracer") == 1
    words = node.run("show", "--steps", "t.json").words
    assert "GPU calls not seen" in words and "No GPU calls" not in words
    words = node.run("trace", "--until", "first-kernel", "--", *HIDDEN, status=3).words
    assert "not seen to launch a kernel" in words and "was not ready" not in words
    for name, unseen in (("t.json", "true"), ("seen.json", "false")):
        rows = csv.DictReader(node.run("show", name, "--format", "csv").out.splitlines())
        assert [row["calls_not_seen"] for row in rows] == [unseen]
    assert "new run was not seen" in node.run("diff", "seen.json", "t.json", status=2).words
    words = node.run("diff", "t.json", "t.json").words
    assert "each side was not seen" in words and "none, trace of" not in words


@pytest.mark.sanitize("none")
def test_ab_invents_no_loss_of_work_and_no_failure(node):
    recent_cuda(node)
    sides = ("ab", "--runs", 3, "--a-command", line(SEEN), "--b-command", line(HIDDEN))
    answer = json.loads(node.run(*sides, "--format", "json").out)
    assert answer["calls_not_seen"] == {"old": False, "new": True}
    assert answer["answer"] == "inconclusive" and "B was not seen" in answer["summary"]
    assert "kernels" not in answer["summary"]
    result = node.run(*sides, "--until", "first-kernel", status=2)
    assert "first kernel of B was not seen" in result.words


def test_the_doctor_gives_no_all_clear(node):
    recent_cuda(node)
    words = node.run("doctor", "--", *HIDDEN).words
    assert "was not seen, so a remedy may be missing" in words and "without the tracer" in words
    assert "Nothing to gain" not in words and "never called" not in words
    assert ",not-seen," in node.run("doctor", "--format", "csv", "--", *HIDDEN).out
    words = node.run("doctor", "--until", "first-kernel", "--", *HIDDEN, status=3).words
    assert "was not seen" in words and "Check that it works" not in words


def test_the_doctor_says_when_it_could_not_read_python(node):
    assert "Nothing to gain" in node.run("doctor", "-o", "d.json", "--", "sleep", "0.05").words
    path = node.directory / "d.json"
    record = json.loads(path.read_text())
    sample = record["series"][0]["samples"][0]
    sample["startup_evidence"] = {"unobserved": ["Python cannot be read."]}
    path.write_text(json.dumps(record))
    words = node.run("show", "d.json").words
    assert "Python cannot be read." in words and "Nothing to gain" not in words


@pytest.mark.parametrize(
    "call",
    [
        "clearenv(); libc.execl(echo, *words, None)",
        "clearenv(); libc.execlp(b'echo', *words, None)",
        "execle(echo, *words, None, empty)",
        "fexecve(os.open(echo, 0), (ctypes.c_char_p * 31)(*words), empty)",
    ],
)
def test_a_program_that_clears_its_environment_after_its_first_calls(node, call):
    recent_cuda(node)
    program = f"""context()
libc, echo, empty = ctypes.CDLL(None), b"/bin/echo", (ctypes.c_char_p * 1)()
words = [b"%d" % i for i in range(30)]
libc.{call}"""
    result = trace(node, *script(program))
    assert result.out.split() == [str(i) for i in range(1, 30)]
    assert list(result.findings) == ["not-traced"] and "launched no kernel" not in result.words


def test_an_exec_that_fails_keeps_its_error_and_hides_nothing(node):
    recent_cuda(node)
    program = "libc = ctypes.CDLL(None, use_errno=True)\n"
    program += "print(libc.execl(b'/missing', b'a', None), ctypes.get_errno())"
    result = trace(node, *script(program))
    assert result.out == "-1 2\n" and "not-traced" not in result.findings
