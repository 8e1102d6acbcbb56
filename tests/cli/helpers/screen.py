"""Checks that a report fits one screen."""

import unicodedata

WIDTH, LINES = 80, 40


def display_width(line):
    return sum(
        0 if unicodedata.combining(c) else 2 if unicodedata.east_asian_width(c) in "WF" else 1
        for c in line
    )


def is_command(line):
    """A command to paste stands indented under its item, or is quoted and alone on its line."""
    text = line.lstrip(" ")
    return text.lstrip("-( ").startswith("'gpulife ") or (line[:4] == "    " and "  " not in text)


def assert_fits(text, lines=LINES, width=WIDTH):
    """For output made with node.env["COLUMNS"] = "80". With lines=None any length will do."""
    printed = text.strip("\n").splitlines()
    assert printed, "nothing was printed"
    too_wide = [line for line in printed if display_width(line) > width and not is_command(line)]
    assert not too_wide, "\n".join(too_wide)
    assert lines is None or len(printed) <= lines, f"{len(printed)} lines:\n{text}"
