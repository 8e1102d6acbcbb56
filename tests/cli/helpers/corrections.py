"""Released values that were changed on purpose, each with the value that is right today."""

from typing import NamedTuple


class Correction(NamedTuple):
    output: str  # A file in tests/released/outputs.
    place: str  # As in "series.0.measures.3.verdict" or "4.verdict".
    was: object
    now: object
    reason: str


CORRECTIONS: list[Correction] = []
