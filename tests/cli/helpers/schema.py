"""The published schema of a record."""

import json

from sandbox import DATA

SCHEMA = json.loads((DATA / "record.schema.json").read_text())


def closed(schema):
    """The schema, refusing the keys that it does not describe."""
    if not isinstance(schema, dict):
        return schema
    result = {key: closed(value) for key, value in schema.items()}
    return {"additionalProperties": False, **result} if "properties" in schema else result
