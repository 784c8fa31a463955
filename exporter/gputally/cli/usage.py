"""Fetches and prints the answer of `usage`."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any
from urllib.parse import urlencode

from msgspec import to_builtins
from rich.console import Console
from rich.text import Text

from gputally.cli import grid
from gputally.cli.messages import warn
from gputally.cli.output import print_data, print_lines, warn_of
from gputally.cli.own_usage import partial_usage
from gputally.cli.server_client import NotAnAggregatorError
from gputally.cli.sources import DataSource, NamespaceChoice
from gputally.config.loading import ConfigFile
from gputally.model.errors import UserError
from gputally.model.fleet import Page
from gputally.model.text import join_names
from gputally.model.usage_rows import ATTRIBUTION_GAP, UsageRequest, UsageRow, usage_page
from gputally.presentation import usage
from gputally.presentation.ordering import Order

_LEGEND = (
    "In GPUs. Wanted: GPUs waited for. Cost/h is from the pools' prices.",
    "- is not known, or not set. + is at least: some cards are not measured, or have no price.",
)
_UNDECIDED = f"{usage.UNDECIDED} is waiting work that several pools or models could take, or none."


def fetch(source: DataSource, request: UsageRequest, choice: NamespaceChoice) -> Page[UsageRow]:
    if server := source.server():
        where = [("where", f"{name}={p}") for name, own in request.where.items() for p in own]
        try:
            return server.page(
                f"usage?{urlencode([('by', ','.join(request.by)), *where])}", UsageRow
            )
        except NotAnAggregatorError as error:
            raise UserError(f"{error}, or its release is too old for `usage`") from None
    joined, currency = source.joined_for(choice), ConfigFile(source.config).config.currency
    if joined.cluster.partial:
        return partial_usage(joined.fleet, joined.cluster.partial, request, currency)
    return usage_page(joined.fleet, request, currency)


def show(page: Page[UsageRow], request: UsageRequest, order: Order, output: str) -> bool:
    """Prints the rows. Returns whether the answer is complete."""
    gaps = [source.message for source in page.sources if source.name == ATTRIBUTION_GAP]
    sources = (source for source in page.sources if source.name != ATTRIBUTION_GAP)
    sources_up = warn_of(sources, page.simulated, page.unknown_resources)
    for gap in gaps:
        warn(gap)
    rows = order.sort(page.items, usage.SORTS)
    keys = list(rows[0].dimensions if rows else request.by)
    if output == "json":
        print_data(list(map(_flat, rows)), (), output)
    elif output == "csv":
        print_data(rows, [*usage.dimension_columns(keys), *usage.COLUMNS.csv], output)
    elif rows:
        print_lines(_table(rows, keys, Console().width))
    else:
        nothing = f"Nothing {'that was read ' if gaps else ''}holds or wants a GPU."
        print("Nothing matches the filters." if request.where else nothing)
    return sources_up and not gaps


def _flat(row: UsageRow) -> dict[str, Any]:
    figures = to_builtins(row)
    return {**figures.pop("dimensions"), **figures}


def _table(rows: Sequence[UsageRow], keys: Sequence[str], width: int) -> list[Text]:
    names = [
        usage.dimension_column(key).changed(draw=partial(usage.shown, name=key)) for key in keys
    ]
    notes = [line for note in _notes(rows) for line in grid.wrapped(note, width, indent="  ")]
    undecided = any(usage.shown(row, key) == usage.UNDECIDED for row in rows for key in keys)
    legend = (*_LEGEND, _UNDECIDED) if undecided else _LEGEND
    return [
        *grid.lay_out([*names, *usage.COLUMNS.terminal], rows, width),
        *([Text(), *notes] if notes else []),
        Text(),
        *(line for text in legend for line in grid.wrapped(text, width, "dim")),
    ]


def _notes(rows: Sequence[UsageRow]) -> Iterator[str]:
    for row in rows:
        if row.largest and "workload" not in row.dimensions:
            name = ", ".join(usage.shown(row, key) for key in row.dimensions)
            listed = join_names(map(usage.describe_workload, row.largest), len(row.largest))
            yield f"Largest in {name}: {listed}."
