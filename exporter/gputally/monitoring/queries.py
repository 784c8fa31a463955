"""Pieces of PromQL text, with user text quoted. `scope.py` builds queries from them."""

import json
import re
from collections.abc import Iterable

from gputally.metrics.metric import Metric

# This is not a Sequence, so that mypy refuses a bare string.
Labels = tuple[str, ...] | list[str]

_PLAIN_SELECTOR = re.compile(r"[\w:]+(\{[^{}]*\})?")


def quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)


def equal(label: str, value: str) -> str:
    return f"{label}={quoted(value)}"


def escaped(text: str) -> str:
    """Gives the regular expression that matches just this text."""
    return re.sub(r"[\\.+*?()|\[\]{}^$]", r"\\\g<0>", text)


def among(label: str, values: Iterable[str], operator: str = "=~") -> str:
    pattern = "|".join(map(escaped, values))
    return f"{label}{operator}{quoted(pattern)}"


def enclosed(expr: str) -> str:
    return "(\n  " + expr.replace("\n", "\n  ") + "\n)" if "\n" in expr else f"({expr})"


def bracketed(expr: str) -> str:
    """Adds brackets unless the expression is a plain selector, so that it can be an operand."""
    return expr if _PLAIN_SELECTOR.fullmatch(expr) else enclosed(expr)


def either(*exprs: str) -> str:
    return "\nor\n".join(map(bracketed, exprs))


def selector(name: str, *matchers: str) -> str:
    inside = ", ".join(filter(None, matchers))
    return f"{name}{{{inside}}}" if inside else name


def recorded_name(metric: Metric) -> str:
    return f"cluster:{metric.name}:chosen"
