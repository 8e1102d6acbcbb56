"""An output file never holds something other than its name promises."""

import subprocess

import pytest

pytestmark = pytest.mark.sanitize("all")


def commands_in(result):
    return [line.strip() for line in result.err.splitlines() if line.startswith("    gpulife ")]


@pytest.mark.parametrize(
    "typed, advised",
    [
        ("-o report.html", "--format html > report.html"),
        ("--output=R.HTM --gpus 1", "--gpus 1 --format html > R.HTM"),
        ("-o a.tsv --format json", "--format classic > a.tsv"),
        ("list -o a.txt", "list --format table > a.txt"),
        ("probe leak -o a.csv", "probe leak --format csv > a.csv"),
        ("ab -o a.md -- true -o x", "ab --format markdown -- true -o x > a.md"),
        ("check -o a.prom", "check --textfile a.prom"),
        ("doctor -o a.sh -- true", "doctor --save-env a.sh -- true"),
        ("doctor -o a.prom", "doctor -o a.json"),
        ("-o a.pdf", "-o a.json"),
        ("--textfile a.json", "--textfile a.prom"),
        ("check --textfile a.csv", "check --textfile a.prom"),
        ("trace --timeline a.html -- true", "trace --timeline a.json -- true"),
        ("doctor --save-env a.toml -- true", "doctor --save-env a.sh -- true"),
    ],
)
def test_a_name_of_another_format_is_refused_before_measuring(node, typed, advised):
    driver = node.cuda()
    before = set(node.directory.iterdir())
    result = node.run(*typed.split(), status=2)
    assert commands_in(result) == [f"gpulife {advised}"]
    assert result.out == "" and driver.journal == []
    assert set(node.directory.iterdir()) == before


@pytest.mark.parametrize(
    "command, name, start",
    [
        ("--runs 1 -o {}", "my $report.html", "<!"),
        ("--runs 1 -o {}", "site.toml", "#"),
        ("check -o {}", "check.html", "<!"),
        ("check -o {}", "check.csv", "machine,"),
        ("trace -o {} -- true", "trace.html", "<!"),
    ],
)
def test_the_advised_commands_make_the_file(node, command, name, start):
    node.cuda()
    refused = node.run(*[word.format(name) for word in command.split()], status=2)
    env = node.env | {"PATH": f"{node.program.parent}:{node.env['PATH']}"}
    for line in commands_in(refused):
        subprocess.run(line, shell=True, env=env, cwd=node.directory, check=True)
    assert (node.directory / name).read_text().startswith(start)


def test_a_directory_may_have_any_name(node):
    node.cuda()
    for name in ("site.html/", "site.html"):
        node.run("list", "-o", name)
    assert len(list((node.directory / "site.html").glob("*.json"))) == 2


def test_a_refused_check_still_tells_its_textfile(node):
    node.cuda()
    node.run("check", "-o", "a.html", "--textfile", "a.prom", status=2)
    assert "gpulife_check" in (node.directory / "a.prom").read_text()


def test_no_advice_redirects_into_an_input(node):
    (node.directory / "a.tsv").touch()
    assert commands_in(node.run("show", "a.tsv", "-o", "a.tsv", status=2)) == []
