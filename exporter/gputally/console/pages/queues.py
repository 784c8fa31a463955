"""The list of queues, and one queue."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from operator import attrgetter

from markupsafe import Markup
from msgspec import Struct
from msgspec.structs import asdict

from gputally.analysis.tenants.visible import VisibleCluster
from gputally.console import bars, cells, clusters, links, queue_trees, quota_holders, widgets
from gputally.console.chart_range import chart_range
from gputally.console.clusters import ROW, InCluster
from gputally.console.mentions import Mentions
from gputally.console.pages import incidents, nodes, workloads
from gputally.console.pages.local_queues import local_queue_table
from gputally.console.search import Identifiers, Labels, Searched
from gputally.console.tables import Table, TableSpec
from gputally.console.view import ConsolePage, ConsoleView, not_found
from gputally.model.cluster import QueueId, WorkloadId
from gputally.model.fleet import FlavorRow, QueueRow, WaitingWorkload
from gputally.model.host_quotas import HostQuota
from gputally.model.peers import ClusterSummary
from gputally.model.text import plural
from gputally.presentation import names
from gputally.presentation import queues as queue_columns
from gputally.presentation.columns import Unit, amount, drawn, text
from gputally.presentation.filters import Filter
from gputally.presentation.units import PAGE, Notation
from gputally.schedulers.registry import ADAPTERS


class QueueFlavor(Struct, frozen=True):
    queue: QueueRow
    flavor: FlavorRow


def _id(row: QueueRow) -> QueueId:
    return QueueId(row.scheduler, row.name)


def _title(row: QueueRow) -> str:
    return names.queue_name(_id(row)) if row.display_name == row.name else row.display_name


def _link(row: QueueRow, cluster: ClusterSummary) -> str:
    return widgets.link(links.queue(_id(row), cluster), _title(row))


def _link_and_family(listed: InCluster[QueueRow]) -> str:
    """A row counts only a queue's own work, so that a column can be added up."""
    link = _link(listed.row, listed.cluster)
    if not listed.row.has_children:
        return link
    family = queue_trees.family(listed.row, listed.cluster.queues)
    whole, number = queue_trees.summed(family), widgets.NOTATION.number
    return Markup("{}<small>With {} below it: {} allocated, {} waiting</small>").format(
        link,
        plural(len(family) - 1, "queue"),
        number(whole.allocated_gpus),
        number(whole.waiting_workloads),
    )


_QUEUE_COLUMNS = drawn(
    queue_columns.COLUMNS.console, state=lambda row: widgets.badge(row.state), quota=bars.quota_bar
)
_FLAVOR_COLUMNS = (
    *drawn(queue_columns.QUOTA_COLUMNS, quota=bars.quota_bar),
    text("node_selector", "Node selector"),
    amount("bound_nodes", "Nodes"),
)
QUEUES = TableSpec(
    columns=drawn(
        clusters.with_cluster(_QUEUE_COLUMNS, after="state"),
        name=_link_and_family,
    ),
    empty="There are no queues here. Kueue's, Volcano's and KAI's appear once they are created.",
    search="Name, UID, status or label",
    filters=(
        queue_columns.BY_SCHEDULER.of(ROW),
        Filter("status", "Status", lambda listed: [listed.row.state]),
    ),
    also_searched=(
        Searched("Name", attrgetter("row.name")),
        Searched("Scheduler", attrgetter("row.scheduler")),
        Searched("Local queue", attrgetter("row.local_queues")),
        Searched("Workspace", attrgetter("row.workspace")),
        Identifiers("UID", attrgetter("row.uid")),
        Labels("Label", names.LABELS.read).of(ROW),
    ),
    shown_as={"name": lambda listed: _title(listed.row)},
)


def queues(view: ConsoleView) -> ConsolePage:
    tabs, rows, down = clusters.by_cluster(view, lambda cluster: cluster.queues)
    own_queues = (listed.row for listed in rows if not listed.cluster.console_url)
    context = {
        "tabs": tabs,
        "down": down,
        "table": Table(QUEUES, rows, view.address),
        "key": "quota",
        "local_queues": local_queue_table(view, own_queues),
    }
    return ConsolePage("list.html", "Queues", context)


def flavor_table(
    view: ConsoleView,
    cluster: ClusterSummary,
    rows: Sequence[QueueFlavor],
    name: str = "",
) -> Table:
    spec = TableSpec(
        columns=(
            text("flavor", "Flavor", attrgetter("flavor.name")),
            text(
                "queue",
                "Queue",
                attrgetter("queue.name"),
                draw=lambda row: _link(row.queue, cluster),
            ),
            *(column.of(attrgetter("flavor")) for column in _FLAVOR_COLUMNS),
        ),
        empty="No flavors. Only Kueue's queues have them.",
        shown_as={"queue": lambda row: _title(row.queue)},
    )
    return Table(spec, rows, view.address, name)


def queue(view: ConsoleView) -> ConsolePage:
    cluster = view.cluster()
    wanted = QueueId(view.address.get("scheduler"), view.address.get("name"))
    row = next((row for row in cluster.queues if _id(row) == wanted), None)
    if row is None:
        raise not_found(f"{wanted.scheduler} queue {wanted.name}")
    flavors = [QueueFlavor(row, flavor) for flavor in row.flavors if flavor.name]
    family = queue_trees.family(row, cluster.queues)
    members = set(map(_id, family))
    below = [InCluster(cluster, member) for member in family[1:]]
    context = {
        "queue": queue_trees.summed(family),
        "below": Table(QUEUES, below, view.address, "below"),
        "host_facts": [
            _host_fact("CPU", row.cpu_cores, Notation.number),
            _host_fact("Memory", row.memory_bytes, Notation.size),
        ],
        "cluster": cluster,
        "waiting": _waiting(view, cluster, family),
        "flavors": flavor_table(view, cluster, flavors, "flavors"),
        "elsewhere": links.on_own_console(links.queue(wanted), cluster),
    }
    if not cluster.console_url:
        by_queue = view.joined.once_per_cycle(_running_by_queue)
        places = sorted({place for member in members for place in by_queue.get(member, ())})
        rows = view.accounts.workloads
        running = [rows[place] for place in places]
        bound = view.joined.bound_nodes(wanted)
        context |= {
            "running": Table(workloads.RUNNING, running, view.address, "running"),
            "holding": quota_holders.table(view, members, running),
            "incidents": incidents.in_queues(view, members),
            "history": chart_range(view, {"of": "queue", **asdict(wanted)}),
            "events": _events(view, members),
            "local_queues": local_queue_table(view, [row]),
            "nodes": nodes.node_table(
                view, [node for node in view.accounts.nodes if node.name in bound], "nodes"
            ),
        }
    adapter = ADAPTERS.get(row.scheduler)
    context["records_evictions"] = adapter is not None and adapter.records_evictions
    return ConsolePage("queue.html", _title(row), context)


def _running_by_queue(visible: VisibleCluster) -> Mapping[QueueId, Sequence[int]]:
    """Gives the places, among the rows of workloads, of those that have pods in each queue."""
    accounts, places = visible.fleet.accounts, defaultdict(list)
    for place, row in enumerate(accounts.workloads if accounts else ()):
        for queue_id in row.queues if row.pods else ():
            places[queue_id].append(place)
    return places


def _host_fact(title: str, quota: HostQuota, unit: Unit) -> tuple[str, Markup | str]:
    bounds = (("guarantee", quota.guaranteed), ("limit", quota.limit))
    against = [f"{name} {unit(PAGE, bound)}" for name, bound in bounds if bound is not None]
    label = ", ".join([unit(PAGE, quota.allocated), *against])
    return f"{title} allocated", bars.meter(quota.allocated, quota.limit, label)


def _waiting(view: ConsoleView, cluster: ClusterSummary, family: Sequence[QueueRow]) -> Table:
    queue_of = {id(waiting): row for row in family for waiting in row.line}
    messages = (
        view.joined.derive(
            lambda joined: {
                wait.submission.workload: joined.waiting.causes(wait)[0].message
                for row in family
                for wait in joined.waiting.by_queue.get(_id(row), ())
            }
        )
        if not cluster.console_url
        else {}
    )

    def message(waiting: WaitingWorkload) -> str | None:
        return messages.get(WorkloadId(waiting.namespace, waiting.kind, waiting.name))

    mentions = None if cluster.console_url else Mentions(view.accounts)

    def why(waiting: WaitingWorkload) -> Markup:
        words = message(waiting)
        if not (words and mentions):
            return _why(widgets.UNKNOWN, "", waiting)
        return _why(mentions.linked(words, waiting.namespace, family[0].scheduler), words, waiting)

    spec = TableSpec(
        columns=(
            names.WORKLOAD.changed(draw=lambda waiting: widgets.workload_link(waiting, cluster)),
            text("kind", "Kind"),
            text(
                "queue",
                "Queue",
                lambda waiting: _title(queue_of[id(waiting)]),
                draw=lambda waiting: _link(queue_of[id(waiting)], cluster),
                hidden=len(family) == 1,
            ),
            amount("position", "Place"),
            amount("priority", "Priority"),
            amount("gpus", "GPUs"),
            amount("seconds", "Waiting for", unit=Notation.duration),
            text("reason", "Reason", draw=lambda row: widgets.reason(row.reason, row.certain)),
            text("message", "Why", message, draw=why),
            amount("placed_pods", "Placed pods", hidden=True),
            amount("unplaced_pods", "Unplaced pods", hidden=True),
            cells.CERTAIN,
            text("unevaluated", "Not judged", hidden=True),
            text("scheduler_message", "The scheduler says", hidden=True),
        ),
        empty="Nothing waits in this queue.",
    )
    return Table(spec, [waiting for row in family for waiting in row.line], view.address, "waiting")


def _why(drawn_message: Markup, message: str, waiting: WaitingWorkload) -> Markup:
    """A peer sends no message, but does send its doubts."""
    said = "" if waiting.scheduler_message in message else waiting.scheduler_message
    doubts = (("Not judged", "; ".join(waiting.unevaluated)), ("The scheduler says", said))
    return Markup("{}{}").format(
        drawn_message,
        Markup().join(
            Markup("<small>{}: {}</small>").format(title, widgets.text(words))
            for title, words in doubts
            if words
        ),
    )


def _events(view: ConsoleView, queues: Collection[QueueId]) -> Table:
    now = view.joined.now
    spec = TableSpec(
        columns=(
            cells.WORKLOAD,
            cells.badge_column("event", "Event"),
            text("cause", "Cause"),
            cells.time_column("at", "When", attrgetter("at"), now),
        ),
        empty="None so far. One is listed when this aggregator sees it happen.",
    )
    own = [event for event in view.accounts.events if event.queue in queues]
    return Table(spec, sorted(own, key=lambda event: -event.at), view.address, "events")
