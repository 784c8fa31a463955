"""Prints an answer, and warns of what it may lack."""

from collections.abc import Collection, Iterable, Sequence
from typing import Any

from rich.console import Console
from rich.text import Text

from gputally.analysis.waiting.partial_answers import more_access
from gputally.cli.messages import warn
from gputally.cli.sources import DUMP
from gputally.cli.streams import write_data
from gputally.model.partial_read import PartialRead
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


def warn_of_limits(partial: PartialRead, schedulers: Collection[str]) -> None:
    """`schedulers` are those of the rows that follow."""
    warn(f"these credentials cannot read the whole cluster, so this is the work of {partial.where}")
    if not partial.has_nodes:
        warn("without nodes, one nvidia.com/gpu counts as a card, even where cards are shared")
    for sentence in more_access(partial, schedulers):
        warn(sentence)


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
