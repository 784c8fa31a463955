"""Turns what gputally prints into sets of names, and compares those with a release's.

A surface maps a subject, such as `flags of top`, to its names.
"""

import csv
import io
from collections import defaultdict

# A series that gains a label breaks its users' joins, so these subjects may not grow either.
LABELS = "labels of "


def broken_promises(released, current):
    broken = []
    for subject, names in released.items():
        if subject not in current:
            broken.append(f"{subject}: gone")
            continue
        if lost := set(names) - set(current[subject]):
            broken.append(f"{subject}: lost {' '.join(sorted(lost))}")
        if subject.startswith(LABELS) and (gained := set(current[subject]) - set(names)):
            broken.append(f"{subject}: gained {' '.join(sorted(gained))}")
    return broken


def json_keys(value, prefix=""):
    """Returns the path of every key, as in `items.name`. A list adds nothing to a path."""
    if isinstance(value, list):
        return {path for item in value for path in json_keys(item, prefix)}
    paths = set()
    for key, inner in value.items() if isinstance(value, dict) else ():
        paths |= {prefix + key} | json_keys(inner, f"{prefix}{key}.")
    return paths


def schema_keys(schema, document, prefix=""):
    """The paths that a JSON schema allows, and `path=value` for each value of an enum.

    References are followed, since the names of definitions come from Python and may change.
    """
    if not isinstance(schema, dict):
        return set()
    if "$ref" in schema:
        target = document
        for step in schema["$ref"].split("/")[1:]:
            target = target[step]
        return schema_keys(target, document, prefix)
    paths = {f"{prefix.rstrip('.')}={value}" for value in schema.get("enum", ())}
    for key, inner in schema.get("properties", {}).items():
        paths |= {prefix + key} | schema_keys(inner, document, f"{prefix}{key}.")
    for inner in (schema.get("items"), *schema.get("anyOf", ()), *schema.get("oneOf", ())):
        paths |= schema_keys(inner, document, prefix)
    return paths | schema_keys(schema.get("additionalProperties"), document, f"{prefix}*.")


def csv_columns(text):
    return set(next(csv.reader(io.StringIO(text.removeprefix("\ufeff"))), ()))


def series_labels(series):
    """Takes pairs of a metric's name and its labels."""
    surface = defaultdict(set)
    for name, labels in series:
        surface[LABELS + name] |= set(labels)
    return dict(surface)
