"""The table of Kueue's LocalQueues, on the list of queues and on a ClusterQueue's page."""

from collections.abc import Iterable

from gputally.console import widgets
from gputally.console.tables import Table, TableSpec
from gputally.console.view import ConsoleView
from gputally.model.cluster import QueueId
from gputally.model.fleet import QueueRow
from gputally.presentation import local_queues as columns
from gputally.presentation.columns import drawn

_LOCAL_QUEUES = TableSpec(
    columns=drawn(
        columns.COLUMNS.console,
        queue=lambda row: widgets.queue_links([QueueId(row.scheduler, row.queue)]),
        state=lambda row: widgets.badge(row.state),
    ),
    empty="No LocalQueue leads here.",
    search="Name, namespace or queue",
)


def local_queue_table(view: ConsoleView, queues: Iterable[QueueRow]) -> Table | None:
    """`queues` are of this cluster. It is None if no LocalQueue leads to any of them."""
    wanted = {QueueId(queue.scheduler, queue.name) for queue in queues if queue.local_queues}
    if not wanted:
        return None
    rows = [row for row in view.joined.local_queues if QueueId(row.scheduler, row.queue) in wanted]
    return Table(_LOCAL_QUEUES, rows, view.address, "local")
