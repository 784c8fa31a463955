"""Reads numbers out of labels and annotations, where anyone may have written anything."""

import re

_WHOLE = re.compile(r"[0-9]{1,9}")
_DECIMAL = re.compile(r"[0-9]{1,9}(\.[0-9]{0,17})?|\.[0-9]{1,17}")


def whole_number(text: str) -> int | None:
    return int(text) if _WHOLE.fullmatch(text.strip()) else None


def decimal(text: str) -> float | None:
    return float(text) if _DECIMAL.fullmatch(text.strip()) else None


def gibibytes(text: str) -> int | None:
    """The bytes of a size such as `64G`, by which vendors' labels mean GiB."""
    size = whole_number(text.removesuffix("G")) if text.endswith("G") else None
    return size * 2**30 if size else None
