"""The list of pools, and one pool."""

from collections.abc import Callable

from markupsafe import Markup
from msgspec.structs import replace

from gputally.console import columns, links, widgets
from gputally.console.columns import InCluster
from gputally.console.pages import nodes, queues
from gputally.console.tables import Column, Filter, Table, TableSpec, amount, text
from gputally.console.view import ConsolePage, ConsoleView, Tab, not_found
from gputally.model.cluster import QueueId
from gputally.model.fleet import Capacity, ConditionRow, PoolRow
from gputally.model.peers import ClusterSummary


def _name(each: InCluster[PoolRow]) -> Markup:
    row = each.row
    also = Markup("<small>{}</small>").format(row.name) if row.display_name != row.name else ""
    return widgets.link(links.pool(row.name, each.cluster), row.display_name) + also


def _use(
    key: str, title: str, read: Callable[[PoolRow], Capacity], as_bytes: bool = False
) -> Column:
    return amount(
        f"{key}_allocated_ratio",
        title,
        lambda each: widgets.fullness(read(each.row)),
        show=lambda each: widgets.capacity(read(each.row), as_bytes),
    )


def _words(path: str, title: str) -> Column:
    plain = text(path, title)
    return replace(plain, show=lambda row: widgets.words(plain.value(row)))


NAME = text("row.name", "Pool", show=_name)
STATUS = text("row.status", "Status", show=lambda each: widgets.badge(each.row.status))
POOLS = TableSpec(
    columns=(
        NAME,
        text("row.display_name", "Display name", hidden=True),
        STATUS,
        text("cluster", "Cluster", lambda each: each.cluster.name),
        text("row.business_types", "Business types"),
        _words("row.compute_modes", "Compute mode"),
        text("row.scheduler", "Scheduler"),
        amount("row.nodes", "Nodes"),
        _use("gpu", "GPUs allocated", lambda row: Capacity(row.gpus, row.allocated_gpus)),
        *columns.busy(lambda each: each.row, of_all_cards=True),
        _use("cpu", "CPU allocated", lambda row: row.cpu_cores),
        _use("memory", "Memory allocated", lambda row: row.memory_bytes, as_bytes=True),
        amount("row.gpus", "GPUs", hidden=True),
        *columns.state_columns(widgets.STATES, lambda each: each.row),
        text("row.models", "Models", hidden=True),
        text("row.workspace", "Workspace", hidden=True),
        text("labels", "Labels", lambda each: columns.labels_of(each.row.labels), hidden=True),
    ),
    empty="No GPU node was found. Check that the device plugin advertises the nodes' cards.",
    search="Name, model, workspace or label",
    filters=(
        Filter("mode", "Compute mode", lambda each: each.row.compute_modes),
        Filter("scheduler", "Scheduler", lambda each: [each.row.scheduler or ""]),
        Filter("status", "Status", lambda each: [each.row.status]),
    ),
)
_CONDITIONS = TableSpec(
    columns=(
        text("name", "Condition"),
        text("state", "State", lambda row: _state(row), lambda row: widgets.badge(_state(row))),
        text("message", "Message", show=lambda row: row.message),
    ),
    empty="No condition was judged.",
)
_MODELS = TableSpec(
    columns=(
        text("model", "Model", lambda pair: pair[0]),
        amount("gpus", "GPUs", lambda pair: round(sum(pair[1].values()), 6)),
        text("ledger", "Ledger", lambda p: widgets.described(p[1]), lambda p: widgets.bar(p[1])),
        *(
            amount(f"{state}_gpus", state.capitalize(), lambda p, state=state: p[1].get(state))  # type: ignore[misc]
            for state in widgets.STATES
        ),
    ),
    empty="It has no cards. Check its node selector.",
)


def _state(condition: ConditionRow) -> str:
    return {True: "holds", False: "fails", None: "unknown"}[condition.ok]


def pools(view: ConsoleView) -> ConsolePage:
    tabs, rows, down = columns.by_cluster(view, lambda each: each.pools)
    table = Table(POOLS, rows, view.address)
    return ConsolePage("list.html", "Pools", {"tabs": tabs, "down": down, "table": table})


def pool(view: ConsoleView) -> ConsolePage:
    cluster, name = view.cluster(), view.address.get("name")
    row = next((each for each in cluster.pools if each.name == name), None)
    if row is None:
        raise not_found(f"pool {name}")
    changed = text(
        "changed",
        "Last change",
        lambda each: widgets.stamp(each.changed_at),
        lambda each: widgets.ago(each.changed_at, cluster.now, each.or_earlier),
    )
    latest_first = sorted(row.conditions, key=lambda each: (-each.changed_at, each.ok is not False))
    conditions = replace(_CONDITIONS, columns=(*_CONDITIONS.columns, changed))
    own_queues = [q for q in cluster.queues if QueueId(q.scheduler, q.name) in row.queues]
    flavors = [(q, f) for q in own_queues for f in q.flavors if f.name in row.flavors]
    counts = {
        "nodes": ("Member nodes", row.nodes),
        "models": ("Card models", len(row.models)),
        "cards": ("Cards", row.gpus),
        "flavors": ("Flavors", len(row.flavors)),
        "queues": ("Queues", len(own_queues)),
    }
    chosen = view.address.get("tab") if view.address.get("tab") in counts else "nodes"
    here = links.pool(name, cluster)
    tables: dict[str, Callable[[], Table | None]] = {
        "nodes": lambda: _members(view, cluster, name, cards=False),
        "models": lambda: Table(_MODELS, list(row.models.items()), view.address),
        "cards": lambda: _members(view, cluster, name, cards=True),
        "flavors": lambda: queues.flavor_table(view, cluster, flavors),
        "queues": lambda: Table(
            queues.QUEUES, [InCluster(cluster, each) for each in own_queues], view.address
        ),
    }
    context = {
        "pool": row,
        "cluster": cluster,
        "conditions": Table(conditions, latest_first, view.address, "conditions"),
        "tabs": [Tab(t, f"{here}&tab={k}", k == chosen, n) for k, (t, n) in counts.items()],
        "tab": chosen,
        "table": tables[chosen](),
        "elsewhere": links.on_own_console(f"{links.pool(name)}&tab={chosen}", cluster),
    }
    return ConsolePage("pool.html", row.display_name, context)


def _members(view: ConsoleView, cluster: ClusterSummary, name: str, cards: bool) -> Table | None:
    if cluster.console_url:
        return None
    own = [each for each in view.accounts.nodes if each.pool == name]
    if cards:
        return Table(nodes.CARDS, nodes.Cards(view.joined, own), view.address)
    return nodes.node_table(view, own)
