import pytest
from records import save, series

pytestmark = pytest.mark.sanitize("all")

STARTED = "2026-01-31T12:00:00Z"

# Each is the same table: "my desktop" has 60 ms, nothing, 1.5 s; "node 7" has 3.8 s, 166 us, 2 ms.
SAME_TABLE = {
    "tabs": "Machine\tSetup\tKernel\tCleanup\n"
    "my desktop\t0.06s\t\t1.5s\nnode 7\t3.8s\t166us\t2ms\n",
    "units in headings": (
        'Host,Setup (s),"Kernel [µs]",cleanup_ms\nmy desktop,.06,n/a,"1,500"\nnode 7,3.8,166,2'
    ),
    "decimal commas": (
        "sep=;\nMACHINE;cleanup / ms;SETUP in s;Kernel;\n"
        "my desktop;1.500;0,06;;\n;;;;\nnode 7;2;3,800;0,166 ms;\n"
    ),
    "row of units": "Machine;Setup;Kernel;Cleanup\n;ms;us;s\n"
    "my desktop;60;-;1,5\nnode 7;3 800;166;0,002",
    "markdown": (
        "# Setup, Cleanup and more\n\n| **Machine** | Setup | Kernel | Cleanup |\n"
        "|:--|--:|--:|--:|\n"
        "| my desktop | 60 ms | | **1.5 s** |\n| `node 7` | 3.8 s | 166 μs | 2 ms |\n"
        "\nFrom a ticket.\n"
    ),
    "trac": (
        "||= Machine =||= Setup =||= Kernel =||= Cleanup =||\n"
        "|| my desktop || 0.06s || || 1.5s ||\n|| node 7 || 3.8s || 1.66e-4s || 0.002s ||\n"
    ),
    "aligned": (
        "[lab] results\n\nMachine      Setup   Kernel (us)   Cleanup\n-------      -----\n"
        "my desktop   60 ms                   1.5 s\nnode 7       3.8 s           166      2 ms\n"
    ),
    "single blanks": "Machine Setup Kernel Cleanup\n"
    "my desktop 60ms - 1.5s\nnode 7 3.8s 166us 2ms\n",
}


def show(node, text, status=0, **how):
    (node.directory / "table.txt").write_text(text, **how)
    return node.run("show", "table.txt", "--format", "classic", status=status)


@pytest.mark.parametrize(
    "encoding, newline", [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r")]
)
@pytest.mark.parametrize("form", SAME_TABLE)
def test_a_table_is_read_however_it_was_kept(node, form, encoding, newline):
    assert show(node, SAME_TABLE[form], encoding=encoding, newline=newline).out.splitlines()[
        1:
    ] == [
        "my desktop\t0.060000s\t\t\t\t1.500000s",
        "node 7\t3.800000s\t\t0.000166s\t\t0.002000s",
    ]


@pytest.mark.parametrize(
    "text, cause",
    [
        ("Machine,Setup\na,3.8\n", "line 2, column Setup: '3.8' has no unit"),
        ("Machine\tSetup\n\na\t1,234 ms\n", "line 3, column Setup: '1,234' is ambiguous"),
        ("Machine;Setup\na;1.234 ms\n", "'1.234' is ambiguous"),
        ("Machine,Setup (s)\na,3,8\n", "line 2: it has 3 cells under 2 headings"),
        ("Machine,Setup,Setup\na,1s,2s\n", "line 1: two columns are headed"),
        ("Machine,Setup\na,1s\nTotal,1s\n", "line 3: a row of totals"),
        ("Machine,Setup\na,-1s\n", "negative"),
        ("Machine,Setup\na,inf\n", "not a finite time"),
        ("Machine,Setup\na,1e999s\n", "not a finite time"),
        ("Machine,Setup\na,3 MB\n", "not a finite time"),
        ("Machine   Setup     Cleanup\na              1s\n", "line 2: '1s' stands under no single"),
        ("Machine,Setup,Cleanup\na,1s,2s\nb,1s", "truncated"),
        ("Machine,Setup\na,1s\nb,0", "truncated"),
        ("Machine,Setup\na,1s\nb,9m", "not a finite time"),
        ("Machine,Setup,Cleanup\n", "no rows"),
        ("name,age\nAda,36\n", "neither a gpulife record nor a table"),
        ('{"format": "gpulife/2"}', "newer"),
        ('{"format": "gpulife/1", "series": [', "truncated"),
        ("[" * 65 + "]" * 65, "more than 64 deep"),
    ],
)
def test_a_bad_file_is_named_with_its_line_and_cause(node, text, cause):
    message = show(node, text, status=2).err
    assert "table.txt" in message and cause in message


def test_a_huge_file_is_refused_without_being_read(node):
    with (node.directory / "huge.json").open("w") as file:
        file.truncate(1 << 40)
    assert "256 MB" in node.run("diff", "huge.json", "huge.json", status=2).err


def test_gpulifes_own_csv_is_read_back_whole_and_matches_its_record(node):
    node.cuda("devices 2\non cuMemAlloc error 2 device=1")
    flags = ("--runs", 2, "--processes", 2, "--name", "=a,b", "--format", "csv", "--steps")
    text = node.run(*flags, "-o", "r.json", status=3).out
    assert node.run("show", "-", "--format", "csv", "--steps", stdin=text).out == text
    result = node.run("diff", "-", "r.json", "--format", "json", stdin=text).json
    assert len(result["series"]) == 2 and result["notes"] == []


@pytest.mark.parametrize("form", ["table", "markdown"])
def test_a_pasted_report_is_read_back(node, form):
    file = save(node, "r.json", series(1, noise=0), series(2, noise=0, gpus=2, drift=2))
    text = node.run("show", file, "--format", form).out
    rows = node.run("show", "-", "--format", "csv", stdin=text).rows
    assert [(r["backend"], r["gpus"], float(r["cleanup_s"])) for r in rows] == [
        ("cuda", "1", 0.065),
        ("cuda", "2", 0.13),
    ]


@pytest.mark.parametrize("columns", ["80", "200"])
@pytest.mark.parametrize("machines", [1, 2])
def test_a_pasted_report_keeps_its_failures(node, columns, machines):
    failure = {"step": "context", "error": "CUDA_ERROR_UNKNOWN", "detail": "after 3 s" + " ha" * 30}
    failed = {"status": "error", "seconds": {}, "failure": failure}
    flaky = series(3, gpus=4)
    flaky["samples"].append(failed)
    broken = series(backend="opencl", platform="PoCL", gpus=0, samples=[failed])
    rows = broken, series(1), series(gpus=2, samples=[failed]), flaky, series(4, gpus=16)
    files = [save(node, f"{i}.json", *rows, name=f"n{i}", started=STARTED) for i in range(machines)]
    node.env["COLUMNS"] = columns
    text = node.run("show", *files).out
    read = node.run("show", "-", "--format", "csv", stdin=text).rows
    said = "failed in context: CUDA_ERROR_UNKNOWN; " + failure["detail"]
    own = [r for r in read if r["machine"] == "n0"]
    assert sorted((r["backend"], r["gpus"], bool(r["setup_s"]), r["failure"]) for r in own) == [
        ("cuda", "1", True, ""),
        ("cuda", "16", True, ""),
        ("cuda", "2", False, said),
        ("cuda", "4", True, "1 of 8 samples: " + said),
        ("opencl", "", False, said),
    ]
    assert len(read) == len(rows) * machines


def test_a_record_pasted_in_a_code_fence_is_read(node):
    text = (node.directory / save(node, "r.json", series(1))).read_text()
    assert (
        node.run("show", "-", stdin=f"```json\n{text}\n```\n").out == node.run("show", "r.json").out
    )


POSTED = """| Machine | cuInit | Setup | cuCtxDestroy | Comment |
|---|---|---|---|---|
| guest | 180 ms | 4.1 s | 1.2 s | in a VM |
| host | 95 ms | 0.15 s | 0.09 s | |
| spare | 90 ms | | 0.08 s | |
"""


@pytest.mark.parametrize(
    "command, forms",
    [
        (["show", "t.md"], "table markdown html csv classic json prometheus"),
        (["show", "t.md", "--summary"], "table json"),
        (["diff", "t.md:host", "t.md:guest"], "table markdown html csv json"),
    ],
)
def test_columns_and_rows_that_are_left_out_are_named(node, command, forms):
    (node.directory / "t.md").write_text(POSTED)
    for form in forms.split():
        result = node.run(*command, "--format", form)
        text = " ".join((result.out if form in ("markdown", "html") else result.err).split())
        assert text.count("cuInit and cuCtxDestroy.") == 1, form
        assert "known heading: 5." in text and "Comment" not in text, form


@pytest.mark.sanitize("none")
def test_a_large_table_names_its_unknown_column_once(node):
    rows = "".join(f"n{i},1 s,{i} ms\n" for i in range(3000))
    assert show(node, "Machine,Setup,cuInit\n" + rows).err.count("cuInit") == 1


def test_a_time_with_its_spread_is_a_row(node):
    result = show(node, "Machine,Setup (s)\na,3.8±0.1\nb,2 ± 0.2\nc,1\n", encoding="utf-8")
    times = [line.split()[1] for line in result.out.splitlines()[1:]]
    assert times == ["3.800000s", "2.000000s", "1.000000s"]


def test_a_row_with_another_separator_and_a_second_report_are_named(node):
    assert "heading: 3." in " ".join(show(node, "Machine,Setup\na,1s\nb;2s\nc,3s\n").err.split())
    report = node.run("show", save(node, "r.json", series(1))).out
    assert "A further table" in show(node, report + report, encoding="utf-8").err
