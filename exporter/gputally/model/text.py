"""Wording of amounts, and guards that keep text from a cluster or a user as text."""

import re
from collections.abc import Iterable
from functools import lru_cache

_IN_BYTES = re.compile(r"(.*[.-])?storage|(.*\.)?(memory|hugepages-.*)|koordinator\.sh/gpu-memory")


def printable(text: str) -> str:
    """With control characters spelt out, so that a terminal does not act on them."""
    if text.isprintable():
        return text
    return "".join(
        character if character.isprintable() else ascii(character)[1:-1] for character in text
    )


def number(amount: float) -> str:
    return f"{amount:.2f}".rstrip("0").rstrip(".")


def plural(amount: float, noun: str) -> str:
    return f"{number(amount)} {noun}{'' if number(amount) == '1' else 's'}"


@lru_cache(maxsize=4096)
def quantity(resource: str, amount: float) -> str:
    if resource == "memory":
        return f"{number(amount / 2**30)} GiB of memory"
    if _IN_BYTES.fullmatch(resource):
        unit, size = ("GiB", 2**30) if amount >= 2**30 else ("MiB", 2**20)
        return f"{number(amount / size)} {unit} of {resource}"
    nouns = {"nvidia.com/gpu": "GPU", "cpu": "CPU", "pods": "pod"}
    return plural(amount, nouns[resource]) if resource in nouns else f"{number(amount)} {resource}"


def duration(seconds: float, at_least: bool = False) -> str:
    """Rounded down, so that it never overstates."""
    units = ((2 * 86400, 86400, "d"), (3600, 3600, "h"), (60, 60, "min"), (0, 1, "s"))
    size, unit = next((size, unit) for start, size, unit in units if max(0, seconds) >= start)
    return f"{'at least ' if at_least else ''}{int(max(0, seconds) // size)} {unit}"


def join_names(names: Iterable[str], most: int = 3) -> str:
    every = list(names)
    shown = [*every[:most], f"{len(every) - most} more"] if len(every) > most else every
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))
