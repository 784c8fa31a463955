"""The list of pools, and one pool."""

from collections.abc import Callable
from operator import attrgetter
from urllib.parse import urlencode

from markupsafe import Markup, escape
from msgspec import Struct
from msgspec.structs import replace

from gputally.console import bars, cells, clusters, links, widgets
from gputally.console.chart_range import DEFAULTS, chart_range
from gputally.console.clusters import ROW, InCluster
from gputally.console.mentions import Mentions
from gputally.console.pages import incidents, nodes, queues
from gputally.console.search import Labels, Searched
from gputally.console.tables import Table, TableSpec
from gputally.console.view import ConsolePage, ConsoleView, Tab, not_found
from gputally.model.cluster import QueueId
from gputally.model.fleet import ConditionRow, PoolRow, State
from gputally.model.peers import ClusterSummary
from gputally.presentation import ledger, names
from gputally.presentation import pools as pool_columns
from gputally.presentation.columns import amount, drawn, text
from gputally.presentation.filters import Filter
from gputally.presentation.units import timestamp


class _ModelRow(Struct, frozen=True):
    model: str
    states: dict[str, float]


def pool_link(pool: PoolRow, cluster: ClusterSummary | None = None) -> Markup:
    link = widgets.link(links.pool(pool.name, cluster), pool.display_name)
    if pool.display_name == pool.name:
        return link
    return link + Markup("<small>{}</small>").format(pool.name)


def _condition_state(condition: ConditionRow) -> str:
    return {True: "holds", False: "fails", None: "unknown"}[condition.ok]


_POOL_COLUMNS = drawn(
    pool_columns.COLUMNS.console,
    status=lambda pool: widgets.badge(pool.status),
    scheduler=lambda pool: widgets.text(", ".join(pool_columns.schedulers_of(pool))),
    compute_modes=lambda pool: widgets.words(", ".join(pool.compute_modes)),
    gpu_allocated_ratio=lambda pool: bars.capacity_meter(pool_columns.gpu_capacity(pool)),
    cpu_allocated_ratio=lambda pool: bars.capacity_meter(pool.cpu_cores),
    memory_allocated_ratio=lambda pool: bars.capacity_meter(pool.memory_bytes, as_bytes=True),
)
POOLS = TableSpec(
    columns=drawn(
        clusters.with_cluster(_POOL_COLUMNS, after="status"),
        name=lambda listed: pool_link(listed.row, listed.cluster),
    ),
    empty="No GPU node was found. Check that the device plugin advertises the nodes' cards.",
    search="Name, model, workspace or label",
    filters=(
        pool_columns.BY_MODE.of(ROW),
        Filter("scheduler", "Scheduler", lambda listed: pool_columns.schedulers_of(listed.row)),
        pool_columns.BY_STATUS.of(ROW),
    ),
    also_searched=(
        Searched("Name", attrgetter("row.name")),
        Searched("Model", attrgetter("row.models")),
        Searched("Workspace", attrgetter("row.workspace")),
        Labels("Label", names.LABELS.read).of(ROW),
    ),
    shown_as={
        "name": attrgetter("row.display_name"),
        "scheduler": lambda listed: pool_columns.schedulers_of(listed.row),
    },
)
_CONDITIONS = TableSpec(
    columns=(
        text("name", "Condition"),
        cells.badge_column("state", "State", _condition_state),
        text("message", "Message", draw=lambda condition: condition.message),
    ),
    empty="No condition was judged.",
)
_MODELS = TableSpec(
    columns=(
        text("model", "Model"),
        amount("gpus", "GPUs", lambda row: round(sum(row.states.values()), 6)),
        cells.LEDGER,
        *ledger.state_columns(
            ledger.STATES,
            shown=ledger.STATES,
            read=lambda row, state: ledger.part_in_state(row.states, state),
        ),
    ),
    empty="It has no cards. Check its node selector.",
)
_DOMAINS = TableSpec(
    columns=(
        text("kind", "Kind"),
        text("name", "Domain"),
        amount("nodes", "Nodes"),
        amount("gpus", "GPUs"),
        cells.LEDGER,
        *ledger.state_columns(
            ledger.STATES,
            shown=(State.UNHEALTHY, State.UNAVAILABLE, State.STRANDED, State.FREE),
            read=lambda row, state: ledger.part_in_state(row.states, state),
        ),
    ),
    empty="No label of its nodes names a rack, a supernode or an NVLink domain.",
    sort="-free_gpus",
)


def pools(view: ConsoleView) -> ConsolePage:
    tabs, rows, down = clusters.by_cluster(view, lambda cluster: cluster.pools)
    table = Table(POOLS, rows, view.address)
    return ConsolePage("list.html", "Pools", {"tabs": tabs, "down": down, "table": table})


def pool(view: ConsoleView) -> ConsolePage:
    cluster, name = view.cluster(), view.address.get("name")
    row = next((row for row in cluster.pools if row.name == name), None)
    if row is None:
        raise not_found(f"pool {name}")
    changed = text(
        "changed",
        "Last change",
        lambda condition: timestamp(condition.changed_at),
        draw=lambda condition: widgets.ago(condition.changed_at, cluster.now, condition.or_earlier),
    )
    failing_first = sorted(
        row.conditions, key=lambda condition: (condition.ok is not False, -condition.changed_at)
    )
    conditions = replace(_CONDITIONS, columns=(*_CONDITIONS.columns, changed))
    own_queues = [
        queue for queue in cluster.queues if QueueId(queue.scheduler, queue.name) in row.queues
    ]
    flavors = [
        queues.QueueFlavor(queue, flavor)
        for queue in own_queues
        for flavor in queue.flavors
        if flavor.name in row.flavors
    ]
    counts = {
        "nodes": ("Member nodes", row.nodes),
        "models": ("Card models", len(row.models)),
        "cards": ("Cards", row.gpus),
        "flavors": ("Flavors", len(row.flavors)),
        "queues": ("Queues", len(own_queues)),
    }
    if row.domains:
        counts["domains"] = ("Domains", len(row.domains))
    chosen = view.address.get("tab") if view.address.get("tab") in counts else "nodes"
    chosen_range = {key: view.address.get(key) for key in DEFAULTS if view.address.get(key)}
    here = "&".join(filter(None, (links.pool(name, cluster), urlencode(chosen_range))))
    tables: dict[str, Callable[[], Table | None]] = {
        "nodes": lambda: _members(view, cluster, name, cards=False),
        "models": lambda: Table(
            _MODELS, [_ModelRow(*pair) for pair in row.models.items()], view.address
        ),
        "cards": lambda: _members(view, cluster, name, cards=True),
        "domains": lambda: Table(_DOMAINS, row.domains, view.address),
        "flavors": lambda: queues.flavor_table(view, cluster, flavors),
        "queues": lambda: Table(
            queues.QUEUES, [InCluster(cluster, queue) for queue in own_queues], view.address
        ),
    }
    context = {
        "pool": row,
        "schedulers": pool_columns.schedulers_of(row),
        "draining": [
            (node.name, nodes.holder_links(node.held_by, cluster))
            for node in row.cordoned_nodes
            if node.held_by
        ],
        "cluster": cluster,
        "incidents": [] if cluster.console_url else incidents.on_nodes(view, set(row.node_names)),
        "linked": escape if cluster.console_url else Mentions(view.accounts).linked,
        "conditions": Table(conditions, failing_first, view.address, "conditions"),
        "tabs": [
            Tab(title, f"{here}&tab={tab}", tab == chosen, count)
            for tab, (title, count) in counts.items()
        ],
        "tab": chosen,
        "history": chart_range(view, {"of": "pool", "name": name}),
        "table": tables[chosen](),
        "elsewhere": links.on_own_console(f"{links.pool(name)}&tab={chosen}", cluster),
    }
    return ConsolePage("pool.html", row.display_name, context)


def _members(view: ConsoleView, cluster: ClusterSummary, name: str, cards: bool) -> Table | None:
    if cluster.console_url:
        return None
    own = [node for node in view.accounts.nodes if node.pool == name]
    if cards:
        return Table(nodes.CARDS, nodes.LazyCards(view.joined, own), view.address)
    return nodes.node_table(view, own)
