"""Prints an answer, and warns of what it may lack."""

from collections.abc import Iterable, Sequence
from typing import Any

from rich.console import Console
from rich.text import Text

from gputally.cli.messages import warn
from gputally.cli.sources import DUMP
from gputally.cli.streams import write_data
from gputally.model.sources import Source
from gputally.model.unknown_resources import UnknownResource
from gputally.presentation.columns import Column
from gputally.presentation.exports import as_csv, as_json


def warn_of(
    sources: Iterable[Source], simulated: bool, unknown: Iterable[UnknownResource] = ()
) -> bool:
    """Warns of what the answer lacks, and of simulated data. Returns whether every source is up."""
    down = [source for source in sources if not source.up]
    for source in down:
        if source.name != DUMP:  # A dump's gaps were told when it was read.
            warn(f"{source.name} is down, so figures may be missing: {source.message}")
    for resource in unknown:
        warn(resource.message)
    if simulated:
        warn("this data is simulated")
    return not down


def print_data(rows: Sequence[Any], columns: Sequence[Column], output: str) -> None:
    """Prints whole rows as JSON, or these columns as CSV."""
    write_data(as_json(rows) if output == "json" else as_csv(columns, rows))


def print_lines(lines: Iterable[Text]) -> None:
    console = Console()
    for line in lines:
        if console.is_terminal:
            console.print(line, soft_wrap=True)
        else:
            print(line.plain)
