"""Records as launchers print them, read by `gpulife show -`."""

import itertools
import json
import random

import pytest
from records import save, series

pytestmark = pytest.mark.sanitize("all")

NAMES = ["n01", "n02", "n03"]


def record(name, seed=0, **keys):
    whole = {"format": "gpulife/1", "node": {"name": name}, "series": [series(seed)]}
    return json.dumps(whole | {"findings": []} | keys, separators=(",", ":"))


# The label has what would end a record, or look like a label, if it were not within a string.
RECORDS = [record(name, i, label='}} 1: \\" {"format"' * 90) for i, name in enumerate(NAMES)]
BY_NAME = list(zip(NAMES, RECORDS, strict=True))


def cut(text, size):
    return [text[at : at + size] for at in range(0, len(text), size)]


def in_turn(ranks):
    return "".join(itertools.chain(*itertools.zip_longest(*ranks, fillvalue="")))


def srun(records, size=1024):
    return [[f"{9 + i:2}: {piece}\n" for piece in cut(r, size)] for i, r in enumerate(records)]


def mpirun(tag):
    return in_turn(
        [tag.format(i) + piece for piece in cut(r + "\n", 2048)] for i, r in enumerate(RECORDS)
    )


def shown(node, text, status=0):
    return node.run("show", "-", "--format", "json", stdin=text, status=status)


def names(result):
    return sorted(json.loads(line)["node"]["name"] for line in result.out.splitlines())


LAUNCHERS = {
    "no line ends": "".join(RECORDS),
    "srun -l": in_turn(srun(RECORDS)),
    "srun -l within pdsh": "".join("gw: " + line for line in in_turn(srun(RECORDS)).splitlines(1)),
    "pdsh": "".join(f"{n}: Welcome {{to}} {n}\n{n}: {r}\n" for n, r in BY_NAME),
    "pdsh on a terminal": "".join(f"{n}: {r}\r\n" for n, r in BY_NAME),
    "clush -b": "".join(f"-----\n{n}\n-----\n{r}\n" for n, r in BY_NAME),
    "Open MPI 4": mpirun("[1,{}]<stdout>:") + "[1,0]<stderr>:Notes\n",
    "Open MPI 5": mpirun("[prterun-gw-77@1,{}]<stdout>: "),
    "notes after each": "".join(f"{r}\nNotes\n- Few samples.\n" for r in RECORDS),
}


@pytest.mark.parametrize("launcher", LAUNCHERS)
def test_a_launchers_output_gives_the_records_as_they_were(node, launcher):
    expected = shown(node, "\n".join(RECORDS)).out.splitlines()
    assert sorted(shown(node, LAUNCHERS[launcher]).out.splitlines()) == expected
    assert len(expected) == 3


def test_pieces_are_joined_wherever_they_were_cut_and_whatever_came_between(node):
    chance = random.Random(1)
    records = [record(f"n{i:02}", i, label='\\"}' * 300) for i in range(30)]
    ranks = [[f"{i:2}: {piece}\n" for piece in cut(r, 1000 + i)] for i, r in enumerate(records)]
    for i, pieces in enumerate(ranks):
        pieces.insert(2, f"{i:2}: gpulife: saved n.json\nsrun: error: task 7: Exited\n")
    turns = [i for i, pieces in enumerate(ranks) for _ in pieces]
    chance.shuffle(turns)
    text = "".join(ranks[i].pop(0) for i in turns)
    assert sorted(shown(node, text).out.splitlines()) == sorted(
        shown(node, "\n".join(records)).out.splitlines()
    )


@pytest.mark.parametrize(
    "lost, cause",
    [(0, "(10): a record's start is missing"), (-1, "(n02): the record is truncated")],
)
def test_a_record_that_lost_a_piece_is_named_and_the_others_are_shown(node, lost, cause):
    ranks = srun(RECORDS)
    del ranks[1][lost]
    result = shown(node, in_turn(ranks), status=2)
    assert names(result) == ["n01", "n03"]
    assert cause in result.err and result.err.count("skipped:") == 1


@pytest.mark.parametrize("line_end", ["\n", ""])
def test_a_truncated_record_does_not_take_the_next_ones_with_it(node, line_end):
    result = shown(node, RECORDS[0][:700] + line_end + "\n".join(RECORDS[1:]), status=2)
    assert names(result) == ["n02", "n03"] and "line 1 (n01)" in result.err


def test_unlabelled_pieces_never_give_one_node_the_times_of_another(node):
    # Cut alike, so that one's start and another's end are valid JSON.
    a, b, c = ((r[:400], r[400:] + "\n") for r in RECORDS)
    text = a[0] + b[0] + a[1] + c[0] + b[1] + c[1] + record("n04") + "\n"
    result = shown(node, text, status=2)
    assert names(result) == ["n04"] and "srun -l" in result.err


def test_a_stream_too_long_to_be_read_at_once_loses_no_record(node):
    records = [record(f"n{i:03}", padding="x" * 16000) for i in range(70)]
    text = "".join(itertools.chain(*srun(records)))
    assert len(text) > 1 << 20
    rows = node.run("show", "-", "--format", "csv", stdin=text).rows
    assert [row["machine"] for row in rows] == [f"n{i:03}" for i in range(70)]


def test_a_saved_job_log_is_read_in_any_encoding(node):
    (node.directory / "job.out").write_text(LAUNCHERS["srun -l"], encoding="utf-16", newline="\r\n")
    assert names(node.run("show", "job.out", "--format", "json")) == NAMES


def test_damaged_files_among_many_are_named_and_skipped(node):
    for name in NAMES:
        save(node, f"d/{name}.json", series(), name=name)
    (node.directory / "d/empty.json").write_text("")
    (node.directory / "d/half.json").write_text(RECORDS[0][:900])
    result = node.run("show", "d", "gone.json", "--format", "json", status=2)
    assert names(result) == NAMES
    assert all(name in result.err for name in ("d/empty.json", "d/half.json", "gone.json"))
