"""Reports on a terminal of 80 columns."""

import fcntl
import os
import pty
import struct
import termios

import pytest
from records import save, series
from sandbox import DATA
from screen import assert_fits

RECORDS = DATA / "records"
COLUMNS = [
    "GPUs",
    "Setup",
    "Compilation",
    "Kernel",
    "Buffer",
    "Cleanup",
    "Launch",
    "Exit",
    "Total",
    "n",
]
LONG_NAME = "ip-10-120-33-207.eu-central-1.compute.internal.example.org"


def shown(node, columns, *arguments):
    node.env["COLUMNS"] = str(columns)
    return node.run("show", *arguments)


def headings(text):
    return next(line.split() for line in text.splitlines() if " Compilation " in line[:60])


@pytest.mark.parametrize(
    "columns, first", [(80, []), (20, []), (100, ["Machine"]), ("x", ["Machine"])]
)
def test_the_table_stays_one_table_under_its_answer(node, columns, first):
    result = shown(node, columns, RECORDS / "h100.json")
    assert result.out.startswith("A process takes 336 ms (CUDA, 1 GPU) to 375 ms")
    assert headings(result.out) == first + COLUMNS
    assert "warm-up" not in result.err
    assert_fits(result.out, width=100 if first else 80)


def test_the_width_is_that_of_the_stream_that_the_text_goes_to(node):
    reader, terminal = pty.openpty()
    fcntl.ioctl(terminal, termios.TIOCSWINSZ, struct.pack("4H", 24, 80, 0, 0))
    node.env["NO_COLOR"] = "1"
    with node.start("show", RECORDS / "h100-cold-cache.json", stderr=terminal) as process:
        out, _ = process.communicate(timeout=60)
    notes = os.read(reader, 4096).decode()
    os.close(terminal)
    os.close(reader)
    assert headings(out) == ["Machine", *COLUMNS]
    assert "Only 3 samples" in notes
    assert_fits(notes)


@pytest.mark.parametrize("names", [["n01"], [LONG_NAME], ["計算ノード 7"], [LONG_NAME, "n02"]])
def test_a_narrow_table_is_read_back_like_a_wide_one(node, names):
    files = []
    for i, name in enumerate(names):
        model = f"A model with a name that is so long that its heading has to wrap, number {i}"
        both = [series(gpus, gpus=gpus, drift=gpus + i, model=model) for gpus in (1, 2)]
        files.append(save(node, f"{i}.json", *both, name=name, started="2026-01-31T12:00:00Z"))
    narrow, wide = (shown(node, columns, *files).out for columns in (80, 250))
    assert_fits(narrow)
    read = [node.run("show", "-", "--format", "csv", stdin=text) for text in (narrow, wide)]
    assert read[0].rows == read[1].rows
    assert {(row["machine"], row["backend"]) for row in read[0].rows} == {
        (n, "cuda") for n in names
    }
    assert "left out" not in read[0].err


def test_no_cost_per_gpu_is_negative(node):
    both = series(1, noise=0), series(2, noise=0, gpus=2, drift=0.5)
    file = save(node, "r.json", *both, started="2026-01-31T12:00:00Z")
    added = next(
        line for line in shown(node, 80, file).out.splitlines() if line.split()[:1] == ["+1"]
    )
    assert set(added.split()) == {"+1", "~0"}


def test_a_healthy_nodes_doctor_takes_one_screen(node):
    brief = shown(node, 80, RECORDS / "h200-doctor.json").out
    assert_fits(brief)
    parts = ["No problem found", "keep-gpu-open", "Compilation", "UVM_REGISTER_GPU", "--steps adds"]
    assert sorted(parts, key=brief.index) == parts
    full = shown(node, 80, RECORDS / "h200-doctor.json", "--steps").out
    assert_fits(full, lines=None)
    assert "Trials" in full and "Evidence" in full and "Evidence" not in brief


def test_a_problem_comes_first_and_stays_whole(node):
    file = RECORDS / "h200-doctor-old-libcuda.json"
    brief, full = (shown(node, 80, file, *flags).out.split("\n\n") for flags in ([], ["--steps"]))
    assert brief[:2] == full[:2]
    assert brief[1].startswith("[critical] driver-mismatch") and "export LD_LIBRARY" in brief[1]


@pytest.mark.sanitize("none")
def test_the_doctor_of_eight_gpus_with_two_apis_takes_one_screen(node):
    node.cuda("devices 8")
    node.opencl("devices 8")
    node.env["COLUMNS"] = "80"
    assert_fits(node.run("doctor", "--budget", "2s").out)


def test_list_opens_with_what_it_found(node):
    node.cuda("devices 2")
    node.env["COLUMNS"] = "80"
    out = node.run("list", "--name", "n01", "-o", "list.json").out
    assert node.run("show", "list.json").out == out
    assert out.startswith("n01: CUDA lists 2 GPUs.")
    assert_fits(out)


@pytest.mark.parametrize("probe", ["jitter", "leak", "memory", "transfer"])
def test_a_probe_fits_the_width(node, probe):
    assert_fits(shown(node, 80, RECORDS / f"h100-probe-{probe}.json").out, lines=None)
