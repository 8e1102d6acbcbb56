"""What the doctor saved for a program: its record, and its file of settings."""

import json
import subprocess

import jsonschema
from schema import SCHEMA, closed


def saved(node, name):
    record = json.loads((node.directory / name).read_text())
    jsonschema.validate(record, closed(SCHEMA))
    return record


def results(record):
    facts = [series["facts"] for series in record["series"] if series.get("trial") == "remedy"]
    return {each["remedy"]: each["result"] for each in facts}


def source(node, script, before=()):
    command = [*before, "sh", "-euc", ". ./fast.sh; " + script]
    done = subprocess.run(command, env=node.env, cwd=node.directory, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done
