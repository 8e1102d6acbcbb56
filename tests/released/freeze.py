"""Saves what a release prints for programs: freeze.py PROGRAM ITS_SOURCE_DIRECTORY."""

import json
import re
import subprocess
import sys
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent
SOURCE = HERE.parents[1]
R = "data/records/"
F = "tests/released/inputs/"
S = "tests/released/records/"
POLICY = f"--policy {F}site.toml"
U = sorted(str(path.relative_to(SOURCE)) for path in (SOURCE / R / "h100-unchanged").iterdir())

ROWS = ("csv", "classic", "prometheus")
DATA = ("csv", "json")
CASES: dict[str, tuple[str, tuple[str, ...]]] = {
    "show-run": (f"show {R}h100.json", ROWS),
    "show-steps": (f"show {R}pocl-four-devices.json --steps", ROWS),
    "show-check": (f"show {R}h100-check.json", ROWS),
    "show-doctor": (f"show {R}h100-doctor-connections-high.json", ROWS),
    "show-ab": (f"show {R}h100-ab-connections-8-32.json", ROWS),
    "show-trace": (f"show {R}h100-trace-pytorch.json", ROWS),
    "show-transfer": (f"show {R}h100-probe-transfer.json", ("csv",)),
    "show-leak": (f"show {R}h100-probe-leak.json", ("csv",)),
    "show-table": ("show data/ufo-one-gpu.tsv", (*ROWS, "json")),
    "show-table-and-run": (f"show data/ufo-all-gpus.tsv {R}h100.json", ROWS),
    "show-runs": (f"show {R}pocl-3.1", ROWS),
    "show-history": (f"show {R}pocl-3.1 {R}pocl-7.1 --by driver", DATA),
    "show-small-fleet": (f"show {F}small-new.json", ROWS),
    "show-small-summary": (f"show {F}small-new.json --summary", (*ROWS, "json")),
    "show-large-fleet": (f"show {F}large-new.json", ROWS),
    "show-large-summary": (f"show {F}large-new.json --summary --expect n[01-21]", (*ROWS, "json")),
    "diff-unchanged": (f"diff {U[0]} {U[1]}", DATA),
    "diff-drivers": (f"diff {R}pocl-3.1 {R}pocl-7.1", DATA),
    "diff-ab": (f"diff {R}h100-ab-connections-8-32.json", DATA),
    "diff-doctor": (f"diff {R}h100.json {R}h100-doctor-connections-high.json", DATA),
    "diff-probes": (f"diff {R}h100-probe-jitter.json {R}h100-probe-jitter-competitor.json", DATA),
    "diff-traces": (f"diff {R}h100-trace-pytorch.json {R}h100-trace-pytorch-eager.json", DATA),
    "diff-tables": ("diff data/ufo-one-gpu.tsv data/ufo-all-gpus.tsv", DATA),
    "diff-node": (f"diff {F}small-old.json:n02 {F}small-new.json:n02", DATA),
    "diff-small-fleet": (f"diff {F}small-old.json {F}small-new.json", DATA),
    "diff-large-fleet": (f"diff {F}large-old.json {F}large-new.json", DATA),
    "show-trends": (f"show {F}weeks.json --by week --summary", DATA),
    "show-node-history": (f"show {F}weeks.json --by date --nodes n03 --since 2026-03-15", DATA),
    "show-trends-policy": (f"show {F}weeks.json --by week --summary {POLICY}", ("json",)),
    "show-policy": (f"show {F}small-new.json --summary {POLICY}", ("json", "prometheus")),
    "diff-policy": (f"diff {F}small-old.json {F}small-new.json {POLICY}", ("json",)),
    "diff-ab-program": (f"diff {S}ab-program.json", DATA),
    "show-remedies": (f"show {R}h100-remedies-torch-compile.json", ("csv",)),
    "show-failed-run": (f"show {S}run-failed.json", ROWS),
    "show-failed-check": (f"show {S}check-failed.json", ("prometheus",)),
    "show-watch": (f"show {S}watch.json", ("csv",)),
}
COMMANDS = ("run", "list", "show", "diff", "ab", "doctor", "probe", "trace", "check", "hold")


def words_of_manual(source: Path) -> set[str]:
    pages = [source / "README.md", source / "data/record.schema.json", *source.glob("docs/*.md")]
    return set(re.findall(r"[\w-]+", " ".join(page.read_text() for page in pages)))


def documented(value: Any, manual: set[str]) -> Any:
    """Without the keys that the manual does not name."""
    if isinstance(value, dict):
        return {key: documented(each, manual) for key, each in value.items() if key in manual}
    return [documented(each, manual) for each in value] if isinstance(value, list) else value


def main(program: Path, manual: set[str]) -> None:
    def run(*words: str) -> subprocess.CompletedProcess[str]:
        return subprocess.run([program, *words], cwd=SOURCE, capture_output=True, text=True)

    frozen: dict[str, Any] = {"commands": {}, "outputs": {}}
    for command in COMMANDS:
        text = run(command, "--help").stdout
        flags = re.findall(r"^ +(?:(-.), )?(--[a-z-]+)( \S)?", text, re.MULTILINE)
        formats = re.findall(r"--format NAME.*: (.*)", text)
        frozen["commands"][command] = {
            "flags": {flag: bool(value) for *names, value in flags for flag in names if flag},
            "formats": sorted(formats[0].split(", ")) if formats else [],
        }
    for name, (line, forms) in CASES.items():
        for form in forms:
            done = run(*line.split(), "--format", form)
            text = done.stdout
            if form == "json":
                values = (documented(json.loads(each), manual) for each in text.splitlines())
                text = "".join(json.dumps(each, separators=(",", ":")) + "\n" for each in values)
            (HERE / "outputs" / f"{name}.{form}").write_text(text)
            frozen["outputs"][f"{name}.{form}"] = {"command": line, "status": done.returncode}
    (HERE / "index.json").write_text(json.dumps(frozen, indent=1) + "\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve(), words_of_manual(Path(sys.argv[2])))
