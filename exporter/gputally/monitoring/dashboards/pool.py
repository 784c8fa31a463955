"""Pool: is it ready, full or fragmented?"""

from gputally.config.settings import Config
from gputally.metrics.catalogue import fleet
from gputally.model.fleet import State
from gputally.monitoring.dashboards import ledger, looks
from gputally.monitoring.dashboards.board import Board, PanelRow
from gputally.monitoring.dashboards.navigation import TO_NODE, TO_QUEUE, DashboardLink
from gputally.monitoring.dashboards.panels import (
    Line,
    Panel,
    TableColumn,
    graph,
    name_stat,
    stat,
    table,
    timeline,
)
from gputally.monitoring.dashboards.scope import Scope, Variable
from gputally.monitoring.links import Uid
from gputally.monitoring.queries import Queries

_NODES = 200
_CAPACITIES = {"gpu_memory_bytes": "GPU memory", "cpu_cores": "CPU", "memory_bytes": "Host memory"}


def board(config: Config) -> Board:
    cluster = Scope(Queries(config.monitoring))
    s = cluster.narrowed("pool")
    return Board(
        Uid.POOL,
        [s.cluster_variable(), Variable("pool", "Pool", cluster.fleet(fleet.POOL_NODES), "pool")],
        [
            DashboardLink(Uid.FLEET),
            DashboardLink(Uid.QUEUES),
            DashboardLink(Uid.HEALTH, keep=("pool",)),
        ],
        [
            PanelRow("Is it ready, full or fragmented?", _answer(s)),
            PanelRow("Room", _room(s)),
            PanelRow("Its queues and nodes", _members(s, config.currency)),
        ],
    )


def _answer(s: Scope) -> list[Panel]:
    gpus = fleet.POOL_GPUS
    return [
        name_stat(
            "Status",
            "The conditions below say why.",
            s.by("max", f"{s.fleet(fleet.POOL_STATUS)} == 1", "status"),
            "status",
            looks.STATUS_COLOURS,
            width=6,
        ),
        stat("GPUs", "Its physical cards.", s.total(gpus), width=3),
        ledger.state_stat(s, gpus, State.FREE, 3),
        ledger.state_stat(s, gpus, State.STRANDED, 3),
        stat(
            "Largest fit",
            "The most that one pod could get now. Far below Free, the pool is fragmented.",
            s.total(fleet.POOL_LARGEST_FIT),
            width=3,
        ),
        stat(
            "Waiting GPUs",
            "Asked for by waiting workloads that could run here. One can count in several pools.",
            s.total(fleet.POOL_WAITING_GPUS),
            alarm=looks.WARNING,
            width=3,
        ),
        stat(
            "Waiting workloads",
            fleet.POOL_WAITING_WORKLOADS.help,
            s.total(fleet.POOL_WAITING_WORKLOADS),
            alarm=looks.WARNING,
            width=3,
        ),
        graph("The ledger", "Its cards, by state.", ledger.state_lines(s, gpus), stacked=True),
        timeline(
            "Conditions",
            "Whether each holds. A gap is unknown. `gputally pools` names the nodes at fault.",
            [Line(s.by("min", s.fleet(fleet.POOL_CONDITION), "condition"), "{{condition}}")],
            looks.YES_IS_GOOD,
        ),
    ]


def _room(s: Scope) -> list[Panel]:
    gpus = fleet.POOL_GPUS
    panels = [
        graph(
            "Room against demand",
            "Work that waits while cards are stranded, or free above the largest fit, is a sign"
            " of fragmentation.",
            [
                *ledger.state_lines(s, gpus, [State.FREE, State.STRANDED]),
                Line(s.total(fleet.POOL_LARGEST_FIT), "largest fit", looks.PLAIN, reference=True),
                Line(s.total(fleet.POOL_WAITING_GPUS), "waiting", "purple"),
            ],
        ),
        graph(
            "Busy against measured",
            ledger.BUSY,
            [
                Line(s.total(fleet.POOL_USE["busy_gpus"]), "busy"),
                Line(s.total(fleet.POOL_USE["measured_gpus"]), "measured"),
                Line(s.total(gpus), "all cards", reference=True),
            ],
        ),
    ]
    for field, title in _CAPACITIES.items():
        whole, allocated = fleet.POOL_CAPACITIES[field]
        lines = [Line(s.total(allocated), "allocated"), Line(s.total(whole), "all", reference=True)]
        if field == "gpu_memory_bytes":
            lines.append(Line(s.total(fleet.POOL_USE["memory_used_bytes"]), "used"))
        about = f"{whole.help} {allocated.help}"
        panels.append(graph(title, about, lines, looks.unit_of(whole), width=8))
    return panels


def _members(s: Scope, currency: str) -> list[Panel]:
    queue = ("scheduler", "queue")
    queue_columns = [
        TableColumn("Guarantee", s.total(fleet.QUEUE_GUARANTEED, *queue)),
        TableColumn("Allocated", s.total(fleet.QUEUE_GPUS, *queue)),
        TableColumn("Waiting", s.total(fleet.QUEUE_WAITING_GPUS, *queue)),
    ]
    return [
        table(
            "What it is",
            "From the configuration file. A pool with no price has an empty cell.",
            fleet.POOL_INFO.labels,
            [
                TableColumn("", s.fleet(fleet.POOL_INFO)),
                TableColumn("Nodes", s.total(fleet.POOL_NODES, "pool")),
                TableColumn(
                    "Per GPU-hour", s.total(fleet.POOL_PRICE, "pool"), looks.money(currency)
                ),
            ],
            width=12,
        ),
        table(
            "Queues that can use it",
            "Each queue's figures cover all its pools. Never add across schedulers.",
            queue,
            ledger.only_rows(s, s.fleet(fleet.QUEUE_POOL), queue_columns, *queue),
            links={"queue": TO_QUEUE},
            sort="Allocated",
            width=12,
        ),
        _nodes(s),
    ]


def _nodes(s: Scope) -> Panel:
    reporting = s.total(fleet.EXPORTER_UP, "node")
    allocatable = s.total(fleet.NODE_ALLOCATABLE, "node")
    cards = s.total(fleet.NODE_PHYSICAL, "node")
    # Only an order: silent nodes, then those that are short of cards, then the rest.
    short = f"{cards} - {allocatable}"
    trouble = f"({reporting} == 0) + Inf or ({short} > 0) or -{reporting}"
    rows = s.top(_NODES, s.among(trouble, s.fleet(fleet.NODE_INFO), "node"))
    columns = [
        TableColumn("Reporting", reporting, words=looks.YES_IS_GOOD),
        TableColumn("Cards", cards),
        TableColumn("Advertised", s.total(fleet.NODE_ADVERTISED, "node")),
        TableColumn("Allocatable", allocatable),
        TableColumn("Withheld", s.total(fleet.NODE_WITHHELD, "node")),
    ]
    return table(
        "Nodes",
        f"At most {_NODES}. Those that are silent or short of cards are taken first.",
        ["node"],
        ledger.only_rows(s, rows, columns, "node"),
        links={"node": TO_NODE},
        sort="Reporting",
        ascending=True,
    )
