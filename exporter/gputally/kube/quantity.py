"""Reads the amounts of resources that objects list."""

from collections.abc import Mapping
from sys import intern

from gputally.model.objects import Resources
from gputally.model.quantities import parse_quantity

Quantities = dict[str, str | int | float]


def parse_resources(quantities: Mapping[str, str | int | float] | None) -> Resources:
    return {intern(name): parse_quantity(amount) for name, amount in (quantities or {}).items()}
