"""Reads the amounts of resources that objects list."""

from collections.abc import Mapping
from sys import intern

from gputally.model.objects import Resources
from gputally.model.quantities import parse_quantity

Quantities = dict[str, str | int | float]

_NOTHING: Resources = {}


def parse_resources(quantities: Mapping[str, str | int | float] | None) -> Resources:
    if not quantities:
        return _NOTHING  # Few of 150,000 pods have an overhead, so they share one empty value.
    return {intern(name): parse_quantity(amount) for name, amount in quantities.items()}
