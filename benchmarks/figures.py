"""What a benchmark yields, and how it is printed."""

from typing import NamedTuple


class Figure(NamedTuple):
    name: str
    value: str
    target: str = ""
    met: bool | None = None


def at_most(name, value, limit, unit="", places=0):
    shown = f"{value:,.{places}f} {unit}".strip()
    return Figure(name, shown, f"at most {limit:g} {unit}".strip(), value <= limit)


def print_table(title, figures):
    """Prints Markdown, which docs/performance.md quotes."""
    print(f"\n| {title} | Measured | Target | |\n|---|---|---|---|", flush=True)
    for figure in figures:
        verdict = {True: "met", False: "**missed**", None: ""}[figure.met]
        print(f"| {figure.name} | {figure.value} | {figure.target} | {verdict} |", flush=True)
