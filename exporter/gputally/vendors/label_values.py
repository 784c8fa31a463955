"""Reads numbers out of labels and annotations, where anyone may have written anything."""

import re

_WHOLE = re.compile(r"[0-9]{1,9}")
_DECIMAL = re.compile(r"[0-9]{1,9}(\.[0-9]{0,17})?|\.[0-9]{1,17}")


def whole_number(text: str) -> int | None:
    return int(text) if _WHOLE.fullmatch(text.strip()) else None


def decimal(text: str) -> float | None:
    return float(text) if _DECIMAL.fullmatch(text.strip()) else None
