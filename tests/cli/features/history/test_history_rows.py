"""A fleet's rows are printed a few histories at a time."""

import pytest
from records import save, series

NODES, DAYS = 70, ("2026-01-05", "2026-01-12")


def test_json_and_csv_have_the_same_rows_of_every_node(node):
    names = [f"n{number:02}" for number in range(NODES)]
    for number, name in enumerate(names):
        for day in DAYS:
            save(
                node,
                f"all/{day}-{name}.json",
                series(number),
                name=name,
                started=f"{day}T03:00:00Z",
            )
    (node.directory / "site.toml").write_text('drivers = ["1"]\n')
    command = ("show", "all", "--by", "week", "--policy", "site.toml", "--format")
    whole, cells = (
        node.run(*command, "json", status=1).json,
        node.run(*command, "csv", status=1).rows,
    )
    assert whole["policy"]
    totals = [(row["machine"], row["week"]) for row in whole["rows"] if row["measure"] == "total"]
    assert totals == [(name, day) for name in names for day in DAYS]
    for row, texts in zip(whole["rows"], cells, strict=True):
        assert row.keys() == texts.keys()
        for key, value in row.items():
            if isinstance(value, float):
                assert float(texts[key]) == pytest.approx(value, abs=1e-9)
            else:
                assert texts[key] == ("" if value is None else str(value))
