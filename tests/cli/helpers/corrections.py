"""Released values that were changed on purpose, each with the value that is right today."""

from typing import NamedTuple


class Correction(NamedTuple):
    output: str  # A file in tests/released/outputs.
    place: str  # As in "series.0.measures.3.verdict" or "4.verdict".
    was: object
    now: object
    reason: str


CORRECTIONS: list[Correction] = [
    Correction(
        "show-trace.classic",
        "1.0",
        "vm (trace of python3)",
        "vm (CUDA, 1 GPU, trace of python3)",
        "Only brackets that begin with an API, devices, the cache or a failure are read back as a "
        "label, so that a person's own remark stays in the name.",
    ),
]
