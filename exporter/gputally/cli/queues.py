"""`gputally queues`: whole queues, or what one namespace has in each of them."""

from collections.abc import Sequence

from msgspec.structs import replace

from gputally.analysis.join import Joined
from gputally.cli import listings
from gputally.cli.output import warn_of_limits
from gputally.cli.server_client import NotAnAggregatorError, ServerClient
from gputally.cli.sources import DataSource, NamespaceChoice
from gputally.model.errors import UserError
from gputally.model.fleet import Page, QueueRow, page_of
from gputally.model.local_queues import LocalQueueRow
from gputally.presentation import queues as queue_columns
from gputally.presentation.filters import RowSelection
from gputally.presentation.ordering import Order


def show(
    source: DataSource, choice: NamespaceChoice, selection: RowSelection, order: Order, output: str
) -> bool:
    """Returns whether the answer is complete."""
    reader = source.server() or source.joined_for(choice)
    partial = reader.cluster.partial if isinstance(reader, Joined) else None
    if not (partial or choice.is_typed):
        return _show_whole_queues(reader, selection, order, output)
    if selection.filters_by("pool") or selection.label_selectors:
        raise UserError("--pool and --label choose whole queues, and these rows are a namespace's")
    page = _local_queues(reader)
    if page is None:
        raise UserError("that aggregator is of an earlier release, and has no rows by namespace")
    if partial:
        warn_of_limits(partial, [row.scheduler for row in page.items])
    else:
        selection = replace(selection, patterns={**selection.patterns, "namespace": choice.names})
    if selection.at_least:  # A row can show that work waits, and not know how much.
        page = replace(page, items=tuple(row for row in page.items if row.waiting))
        selection = replace(selection, at_least={})
    return listings.show(page, "localqueues", selection, order, output) and not partial


def _show_whole_queues(
    reader: ServerClient | Joined, selection: RowSelection, order: Order, output: str
) -> bool:
    page: Page[QueueRow]
    if isinstance(reader, Joined):
        page = page_of(reader.fleet, reader.fleet.accounts.queues if reader.fleet.accounts else ())
    else:
        page = reader.page("queues", QueueRow)
    # JSON and CSV have each GPU in one row, which people rely on to add them up.
    shown = selection.matching(page.items, queue_columns.FILTERS) if output == "table" else []
    return listings.show(page, "queues", selection, order, output, _parts_of(shown, reader))


def _parts_of(queues: Sequence[QueueRow], reader: ServerClient | Joined) -> list[LocalQueueRow]:
    names = {(queue.scheduler, queue.name) for queue in queues if queue.local_queues}
    page = _local_queues(reader) if names else None
    return [row for row in (page.items if page else ()) if (row.scheduler, row.queue) in names]


def _local_queues(reader: ServerClient | Joined) -> Page[LocalQueueRow] | None:
    if isinstance(reader, Joined):
        return page_of(reader.fleet, reader.local_queues)
    try:
        return reader.page("localqueues", LocalQueueRow)
    except NotAnAggregatorError:
        reader.page("queues", QueueRow)  # This fails in turn for a server of another kind.
        return None
