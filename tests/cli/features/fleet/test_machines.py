"""The table across unlike machines, and the flags that choose its rows."""

import json
import re

import pytest
from fleets import save_fleet
from records import save, series
from sandbox import SOURCE

PUBLISHED = SOURCE / "data/ufo-one-gpu.tsv"
# Each made-up machine's GPUs, and how many times as long its discovery takes for each of them.
MACHINES = {"my desktop": (1, 1), "ufosrv1": (6, 36), "compute1": (8, 6), "kepler": (2, 2)}
APIS = {"cuda": "CUDA", "opencl": "Made Up (R)"}


def save_machines(node, **keys):
    for name, (gpus, slow) in MACHINES.items():
        made = [
            series(noise=0, model=name + " GPU", times={"discovery": slow * n}, **keys)
            | {"backend": api, "platform": platform, "gpus": n}
            for api, platform in APIS.items()
            for n in sorted({1, gpus})
        ]
        save(node, f"d/{name}.json", *made, name=name, started="2026-01-01T00:00:00Z")
    return "d"


def table_of(node, *arguments):
    """The Machine and GPUs cells of the only table."""
    lines = node.run("show", *arguments, "--format", "markdown").out.splitlines()
    headings, _, *rows = [[c.strip() for c in x.split("|")] for x in lines if x.startswith("|")]
    return [(row[headings.index("Machine")], row[headings.index("GPUs")]) for row in rows]


def test_the_published_table_names_its_slow_machine(node):
    result = node.run("show", PUBLISHED)
    assert result.out.startswith("ufosrv1 takes 5 times as long in Setup as the next slowest")
    assert re.search(r"\nMachine +Setup +Compilation +Kernel +Buffer +Cleanup\n", result.out)


def test_one_run_per_machine_gives_both_tables(node):
    folder = save_machines(node)
    one = [(name, "1") for name in sorted(MACHINES)]
    assert table_of(node, folder) == table_of(node, folder, "--gpus", 1) == one
    assert table_of(node, folder, "--gpus", "all") == [(n, str(MACHINES[n][0])) for n, _ in one]
    assert len(table_of(node, folder, "--gpus", "1,all")) == 7
    assert "different numbers of GPUs" in node.run("show", folder, "--gpus", "all").words
    assert node.run("show", folder).out.count("\nMachine ") == 1


def test_published_rows_and_records_share_the_table(node):
    mine = save(node, "mine.json", series(), name="mine")
    rows = table_of(node, PUBLISHED, mine, "--gpus", 1, "--nodes", "ufosrv1,mine")
    assert rows == [("ufosrv1", "-"), ("mine (CUDA)", "1")]


def test_a_cpu_device_beside_the_table_comes_first_and_is_no_gpu(node):
    cpu = SOURCE / "data/records/pocl.json"
    result = node.run("show", PUBLISHED, cpu)
    assert re.match(
        r"\S+ is not ranked, because its work differs \(OpenCL, 1 CPU device\)\. "
        r"Its Setup takes \S+ ms, and the others' 20.0 ms to 3.80 s\. ufosrv1 takes",
        " ".join(result.out.split()),
    )
    assert re.search(r"\nMachine +Setup ", result.out)
    mine = save(node, "mine.json", series(), name="mine")
    assert {count for _, count in table_of(node, PUBLISHED, cpu, mine)} == {"-", "1", "1 CPU"}


def test_rows_are_chosen_in_every_format(node):
    def show(form):
        flags = ("--nodes", "ufosrv1,kepler", "--backend", "opencl", "--gpus", "all")
        return node.run("show", "d", *flags, "--format", form)

    save_machines(node)
    chosen = [("kepler", "opencl", "2"), ("ufosrv1", "opencl", "6")]
    assert [(r["machine"], r["backend"], r["gpus"]) for r in show("csv").rows] == chosen
    saved = [json.loads(line) for line in show("json").out.splitlines()]
    kept = [(r["node"]["name"], s["backend"], str(s["gpus"])) for r in saved for s in r["series"]]
    assert kept == chosen
    labels = r'series_ok\{machine="(\w+)".*backend="(\w+)".*gpus="(\d)"'
    assert re.findall(labels, show("prometheus").out) == chosen
    assert re.findall(r"\n(\w+)\t", show("classic").out) == ["kepler", "ufosrv1"]


def test_a_choice_says_whom_it_leaves_out_and_calls_nobody_missing(node):
    folder = save_machines(node)
    assert "no row matches --gpus 3" in node.run("show", folder, "--gpus", 3, status=2).err
    assert "--nodes nobody,kepler: nobody." in node.run("show", "d", "--nodes=nobody,kepler").err
    result = node.run("show", folder, "--gpus", 6, "--expect", "ufosrv1,kepler")
    assert "compute1,kepler,my desktop" in result.err and "missing" not in result.out
    large = save_fleet(node, "large", 20)
    assert len(node.run("show", large, "--nodes", "n[003-017]", "--format", "csv").rows) == 15


def test_a_slow_peer_among_unlike_machines_is_explained_below_the_one_table(node):
    save_fleet(node, "d", 2, {2: {"times": {"discovery": 5}, "facts": {"persistence": "off"}}})
    save(node, "d/other.json", series(model="K20"), name="other")
    assert len(table_of(node, "d")) == 3
    assert "persistence off (peers: on). As root" in node.run("show", "d").words


@pytest.mark.parametrize("condition", [{}, {"cache": "cold", "processes": 2}])
def test_classic_output_reads_back_as_the_same_machines_and_pairs_with_them(node, condition):
    folder = save_machines(node, condition=condition)
    text = node.run("show", folder, "--format", "classic").out
    (node.directory / "kept.tsv").write_text(text)
    assert node.run("show", "kept.tsv", "--format", "classic").out == text
    assert table_of(node, "kept.tsv", "--gpus", "all") == table_of(node, folder, "--gpus", "all")
    compared = node.record("diff", "kept.tsv", folder)
    assert [each["node"] for each in compared["nodes"]] == sorted(MACHINES)
    pairs = node.record("diff", "kept.tsv", "d/kepler.json")["series"]
    assert [each["old"]["machines"] for each in pairs] == [["kepler"]] * 4
    assert [each["measures"][0]["ratio"] for each in pairs] == pytest.approx([1] * 4, abs=1e-4)


def test_a_persons_own_brackets_stay_in_the_name(node):
    names = ["a (old driver)", "a (OpenCL 1.2)", "a (source build)", "b (new) (CPU)", "c (timeout)"]
    text = "Machine\tSetup\n" + "".join(f"{name}\t1s\n" for name in names)
    rows = node.run("show", "-", "--format", "csv", stdin=text).rows
    assert [row["machine"] for row in rows] == [*names[:3], "b (new)", "c"]
    assert (rows[3]["device_type"], rows[4]["status"]) == ("cpu", "timeout")


def test_diff_pairs_published_rows_with_the_records_of_those_machines(node):
    folder = save_machines(node)
    flags = ("--gpus", 1, "--backend", "opencl")
    compared = node.record("diff", PUBLISHED, folder, *flags)
    assert {(each["backend"], each["gpus"]) for each in compared["nodes"]} == {("opencl", 1)}
    assert compared["only_old"] == ["compute2"]
    assert compared["summary"].startswith("No verdict from single samples, but on ")
    (pair,) = node.record("diff", PUBLISHED, "d/ufosrv1.json", *flags)["series"]
    assert pair["measures"][0]["old_s"] == 3.8
    assert "Choose with --gpus and --backend" in node.run("diff", PUBLISHED, folder).words
    assert "Choose with" not in node.run("diff", PUBLISHED, folder, *flags).words


def test_a_column_has_one_colour_and_the_chart_says_which_steps_make_it_up(node):
    page = node.run("show", f"{save_machines(node)}/ufosrv1.json", "--format", "html").out
    assert "Setup is load, discovery, context and queue." in page
    (of_setup,) = set(re.findall(r"<title>(?:discovery|context) .*?fill='(#\w+)'", page))
    assert f"fill='{of_setup}'" in re.search(r"<span>.*Setup: context</span>", page)[0]
    assert f"color:{of_setup}" in re.search(r"<span>.*\n(.*\n)?</g></svg>Setup</span>", page)[0]
    assert f"fill='{of_setup}'" not in re.search(r"<title>release .*", page)[0]
