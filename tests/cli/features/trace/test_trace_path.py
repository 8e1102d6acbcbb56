"""The path that a job's start waited on, through real shells, launchers and pools."""

import re
import socket
import sys

import pytest
from tracing import LARGE_SOURCE, recent_cuda, trace

pytestmark = pytest.mark.sanitize("none")

WORKER = "import subprocess\nsubprocess.run(['sleep', '0.5'])\n"
POOL = """
import concurrent.futures, multiprocessing, subprocess, time
def task(seconds):
    subprocess.run(["sleep", str(seconds)])
def report(queue):
    task(0.5), queue.put(1), time.sleep(30)
if __name__ == "__main__":
"""
LAUNCHERS = {
    "shell": "{python} worker.py & sleep 0.05 & wait",
    "xargs": "echo 0.1 0.5 0.2 | xargs -n 1 -P 3 sleep",
    "shell that polls": "ln -s /bin/sleep nap; (sleep 0.5; : > done) &"
    " until [ -e done ]; do ./nap 0.05; done",
    "launcher that polls": "p = subprocess.Popen(['sh', '-c', '{python} worker.py; true'])\n"
    " while p.poll() is None: time.sleep(0.05)",
    "futures": "list(concurrent.futures.ProcessPoolExecutor(2).map(task, [0.1, 0.5]))",
    "spawned pool": "multiprocessing.get_context('spawn').Pool(2).map(task, [0.1, 0.5])",
    "queue": "q = multiprocessing.Queue()\n"
    " multiprocessing.Process(target=report, args=(q,), daemon=True).start(), q.get()",
}


def on_path(sample, process, name=""):
    path = sample["path"]
    assert sum(part["seconds"] for part in path) == pytest.approx(sample["ready_seconds"])
    assert "child" not in {part["kind"] for part in path}
    return sum(p["seconds"] for p in path if p["process"] == process and name in p["name"])


@pytest.mark.parametrize("launcher", LAUNCHERS)
@pytest.mark.sanitize("first")
def test_the_path_leads_through_a_launcher(node, launcher):
    (node.directory / "worker.py").write_text(WORKER)
    text = LAUNCHERS[launcher].replace("{python}", sys.executable)
    (node.directory / "job.py").write_text(f"{POOL} {text}\n")
    is_shell = launcher.startswith(("shell", "xargs"))
    result = trace(node, *(["sh", "-c", text] if is_shell else [sys.executable, "job.py"]))
    assert on_path(result.sample, "sleep") > 0.4, result.err


def test_a_sleep_beside_a_helper_stays_a_sleep(node):
    (node.directory / "job.py").write_text(
        "import select, subprocess, time\n"
        "helper = subprocess.Popen(['sh', '-c', 'while :; do :; done'])\n"
        "time.sleep(0.2)\nfor _ in range(4): time.sleep(0.05)\nselect.poll().poll(200)\n"
        "print('ready', flush=True), time.sleep(30)\n"
    )
    result = trace(node, sys.executable, "job.py", flags=["--until", "output:ready"])
    assert on_path(result.sample, "sh") < 0.05, result.err
    assert on_path(result.sample, result.sample["process"], "job.py") > 0.5, result.err


def test_trace_and_doctor_name_a_slow_probe_behind_a_launcher(node):
    (node.directory / "nvidia-smi").symlink_to("/bin/sleep")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    (node.directory / "agent.py").write_text(
        "import socket, subprocess, time\nsubprocess.run(['./nvidia-smi', '0.5'])\n"
        f"listening = socket.create_server(('127.0.0.1', {port}))\ntime.sleep(30)\n"
    )
    (node.directory / "head.py").write_text(
        "import subprocess, sys, time\nagent = subprocess.Popen([sys.executable, 'agent.py'])\n"
        "while agent.poll() is None: time.sleep(0.1)\n"
    )
    until, command = ["--until", f"port:{port}"], [sys.executable, "head.py"]
    result = trace(node, *command, flags=until)
    assert on_path(result.sample, "nvidia-smi") > 0.45
    assert re.search(r"\nwait +sleep +nvidia-smi +\d+ ms", result.err)
    doctor = node.run("doctor", "--budget", "3", *until, "--", *command)
    assert "sleep (nvidia-smi)" in doctor.out
    shared = node.run("show", "--redact", "--format", "json", "t.json").out
    assert "agent" not in shared and '"path"' in shared


def test_a_worker_that_calls_no_driver_has_its_findings(node):
    node.env["PYTHONDONTWRITEBYTECODE"] = "1"
    (node.directory / "large.py").write_text(LARGE_SOURCE * 2)
    (node.directory / "worker.py").write_text("import large")
    result = trace(node, "sh", "-c", f"{sys.executable} worker.py; true")
    assert "worker.py compiled for" in result.findings["bytecode-not-kept"]["evidence"][0]


@pytest.mark.sanitize("first")
def test_like_ranks_are_one_row_and_their_queue_is_told(node):
    recent_cuda(node, "on cuInit sleep 0.4")
    (node.directory / "rank.py").write_text("from cuda_script import *\ncontext(), launch()\n")
    result = trace(node, "sh", "-c", f"for i in 1 2 3; do {sys.executable} rank.py & done; wait")
    start = next(part for part in result.sample["path"] if part["name"] == "cuInit")
    assert start["workers"]["processes"] == 3 and start["workers"]["least_seconds"] > 0.35
    words = node.run("show", "--steps", "t.json").words
    assert "3 processes were in cuInit at the same time" in words and "they queued" not in words
    assert "rank.py (3 processes)" in result.err and result.err.count("Share") <= 2
    page = node.run("show", "--format", "html", "t.json").out
    assert "The processes on one clock" in page and "rank.py #3" in page


def test_diff_names_the_part_that_changed_in_a_worker(node):
    for name, seconds in ("old", 0), ("new", 0.4):
        (node.directory / "dozing.py").write_text(f"import time\ntime.sleep({seconds})\n")
        command = ["sh", "-c", f"{sys.executable} -BS -c 'import dozing'; true"]
        node.run("trace", "--runs", "5", "-o", f"{name}.json", "--", *command)
    answer = node.run("diff", "old.json", "new.json", status=1).out
    assert re.match(r"Regression: import( dozing|, in all)", answer), answer
