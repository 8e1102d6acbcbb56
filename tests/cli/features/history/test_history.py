import datetime
import re

import pytest
from records import save, series


def save_weeks(node, name, weeks, factor=lambda week: 1, **keys):
    """A folder for each week. The driver changes in the week of 2026-02-02."""
    (node.directory / "all").mkdir(exist_ok=True)
    for week in range(weeks):
        day = datetime.date(2026, 1, 6) + datetime.timedelta(weeks=week)
        driver = "550.1" if week < 4 else "560.2"
        made = series(f"{name} {week}", drift=factor(week), driver=driver, **keys)
        save(node, f"all/{day}/{name}.json", made, name=name, started=f"{day}T03:00:00Z")


def creep(week):
    return 1.04 ** max(0, week - 3)


def test_a_nodes_creep_is_the_answer_and_its_rows_show_it(node):
    save_weeks(node, "n01", 12, creep)
    words = node.run("show", "all", "--by", "week").words
    assert words.startswith("Slower little by little since about the week of 2026-02-02: context")
    assert "driver 550.1 to 560.2" in words and re.search(r"\+3\d%", words)
    result = node.run("show", "all", "--by", "week", "--format", "csv")
    assert "Slower little by little" in result.err
    totals = [row for row in result.rows if row["measure"] == "total"]
    assert [row["week"] for row in totals[:2]] == ["2026-01-05", "2026-01-12"]
    assert (totals[-1]["verdict"], totals[-1]["baseline_verdict"]) == ("same", "slower")
    for flag in ("--baseline", "--since"):
        later = node.run("show", "all", "--by", "date", flag, "2026-03-11", "--format", "json").json
        assert later["changes"] == [] and later["rows"][-1]["baseline"] == "2026-03-17"


@pytest.mark.sanitize("none")
def test_a_fleets_history_is_one_screen_and_a_page_draws_it(node):
    for number in range(1, 10):
        save_weeks(node, f"h{number}", 11, creep if number == 7 else lambda week: 1)
        save_weeks(node, f"a{number}", 11, lambda week: 1 if week < 4 else 1.5, model="A100")
    result = node.run("show", "all", "--by", "week")
    assert result.words.startswith("18 nodes, 11 weeks: A100 got slower; 1 node did not follow")
    lines = result.out.splitlines()
    assert len(lines) <= 25 and max(map(len, lines)) <= 100
    page = node.run("show", "all", "--by", "week", "--format", "html").out
    assert (
        page.count(">driver 560.2</text>") == page.count("class='event'") == 2
        and ">h7</text>" in page
    )
    summary = ("show", "all", "--by", "week", "--summary", "--format")
    found = node.run(*summary, "json").json
    changes = [(each["scope"], each["nodes"], each["sudden"]) for each in found["changes"]]
    assert changes == [("group", "a[1-9]", True), ("node", "h7", False)] and found["rows"] == []
    assert [row["scope"] for row in node.run(*summary, "csv").rows].count("typical") == 2
    rows = node.run("show", "all", "--by", "week", "--format", "csv").rows
    assert len(rows) == 18 * 11 * 13
    hidden = node.run("show", "all", "--by", "week", "--redact").out
    assert "h7" not in hidden and "HOST" in hidden


def test_a_baseline_must_be_a_period_of_a_history(node):
    save_weeks(node, "n01", 5)
    for flags, advice in (
        (("--by", "driver", "--baseline", "550"), "Choose 550.1 or 560.2."),
        (("--by", "week", "--baseline", "2027-01-01"), "a date from 2026-01-05 to 2026-02-02"),
        (("--baseline", "550.1"), "Add '--by"),
    ):
        assert advice in node.run("show", "all", *flags, status=2).words
