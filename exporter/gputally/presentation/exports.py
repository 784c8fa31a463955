"""Writes rows as CSV and JSON, in UTF-8 whatever the locale."""

import csv
import io
from collections.abc import Iterable, Sequence
from typing import Any

import msgspec

from gputally.presentation.columns import Column, Value

# The last four are the full-width forms of the first four.
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "\n", *"\uff1d\uff0b\uff0d\uff20")


def as_json(value: Any) -> bytes:
    return msgspec.json.format(msgspec.json.encode(value)) + b"\n"


def as_csv(columns: Sequence[Column], rows: Iterable[Any]) -> bytes:
    """An unknown value is an empty cell, and an amount is exact."""
    file = io.StringIO()
    writer = csv.writer(file)
    writer.writerow(column.key for column in columns)
    writer.writerows([_inert(column.value(row)) for column in columns] for row in rows)
    return file.getvalue().encode(errors="replace")


def _inert(value: Value) -> Value:
    """A leading quote keeps a spreadsheet from running text from the cluster as a formula."""
    return f"'{value}" if isinstance(value, str) and value.startswith(_FORMULA_STARTS) else value
