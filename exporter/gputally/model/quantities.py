"""Parses a Kubernetes quantity, such as `500m` or `16Gi`."""

import re
from decimal import Decimal
from functools import lru_cache

_LARGEST = 2**63 - 1  # Kubernetes caps a quantity here too.
_FORM = re.compile(r"([+-]?(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d{1,5})?)([A-Za-z]{0,2})")
_SUFFIXES = {
    suffix: Decimal(10) ** power
    for suffix, power in zip(["n", "u", "m", "", *"kMGTPE"], range(-9, 19, 3), strict=True)
} | {f"{letter}i": Decimal(1024) ** (power + 1) for power, letter in enumerate("KMGTPE")}


@lru_cache(maxsize=4096)
def parse_quantity(quantity: str | int | float) -> float:
    match = _FORM.fullmatch(str(quantity).strip())
    if not match or match[2] not in _SUFFIXES:
        raise ValueError(f"{quantity!r} is not a quantity")
    # Volcano's sums can dip below zero; no amount that we count can.
    return min(max(0.0, float(Decimal(match[1]) * _SUFFIXES[match[2]])), float(_LARGEST))
