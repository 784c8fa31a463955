"""The Pool dashboard shows whether a pool is ready, full or fragmented."""

from gputally.config.settings import Config
from gputally.metrics.catalogue import fleet
from gputally.model.fleet import State
from gputally.monitoring.dashboards import ledger, styles
from gputally.monitoring.dashboards.dashboard import Dashboard, PanelRow
from gputally.monitoring.dashboards.navigation import TO_NODE, TO_QUEUE, WORKLOAD, DashboardLink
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
from gputally.monitoring.dashboards.scope import DashboardScope, Variable
from gputally.monitoring.links import Uid

_MAX_NODES = 200
_CAPACITIES = {"gpu_memory_bytes": "GPU memory", "cpu_cores": "CPU", "memory_bytes": "Host memory"}


def dashboard(config: Config) -> Dashboard:
    cluster = DashboardScope.of_cluster(config.monitoring)
    scope = cluster.with_variables("pool")
    return Dashboard(
        Uid.POOL,
        [
            scope.cluster_variable(),
            Variable("pool", "Pool", cluster.recorded(fleet.POOL_NODES), label="pool"),
        ],
        [
            DashboardLink(Uid.FLEET),
            DashboardLink(Uid.QUEUES),
            DashboardLink(Uid.HEALTH, keep=("pool",)),
        ],
        [
            PanelRow("Is it ready, full or fragmented?", _summary(scope)),
            PanelRow("Room", _capacity(scope)),
            PanelRow("Its queues and nodes", _queues_and_nodes(scope, config.currency)),
        ],
    )


def _summary(scope: DashboardScope) -> list[Panel]:
    gpus = fleet.POOL_GPUS
    return [
        name_stat(
            "Status",
            "The conditions below say why.",
            scope.aggregate("max", f"{scope.recorded(fleet.POOL_STATUS)} == 1", by=["status"]),
            "status",
            styles.STATUS_COLOURS,
            width=6,
        ),
        stat("GPUs", "Its physical cards.", scope.total(gpus), width=3),
        ledger.state_stat(scope, gpus, State.FREE, 3),
        ledger.state_stat(scope, gpus, State.STRANDED, 3),
        stat(
            "Largest fit",
            "The most that one pod could get now. Far below Free, the pool is fragmented.",
            scope.total(fleet.POOL_LARGEST_FIT),
            width=3,
        ),
        stat(
            "Waiting GPUs",
            "Asked for by waiting workloads that could run here. One can count in several pools.",
            scope.total(fleet.POOL_WAITING_GPUS),
            alarm=styles.WARNING,
            width=3,
        ),
        stat(
            "Waiting workloads",
            fleet.POOL_WAITING_WORKLOADS.help,
            scope.total(fleet.POOL_WAITING_WORKLOADS),
            alarm=styles.WARNING,
            width=3,
        ),
        graph("The ledger", "Its cards, by state.", ledger.state_lines(scope, gpus), stacked=True),
        timeline(
            "Conditions",
            "Whether each holds. A gap is unknown. `gputally pools` names the nodes at fault.",
            [
                Line(
                    scope.aggregate("min", scope.recorded(fleet.POOL_CONDITION), by=["condition"]),
                    "{{condition}}",
                )
            ],
            styles.YES_IS_GOOD,
        ),
    ]


def _capacity(scope: DashboardScope) -> list[Panel]:
    gpus = fleet.POOL_GPUS
    panels = [
        graph(
            "Room against demand",
            "Work that waits while cards are stranded, or free above the largest fit, is a sign"
            " of fragmentation.",
            [
                *ledger.state_lines(scope, gpus, [State.FREE, State.STRANDED]),
                Line(
                    scope.total(fleet.POOL_LARGEST_FIT), "largest fit", styles.PLAIN, reference=True
                ),
                Line(scope.total(fleet.POOL_WAITING_GPUS), "waiting", "purple"),
            ],
        ),
        graph(
            "Busy against measured",
            ledger.BUSY_DESCRIPTION,
            [
                Line(scope.total(fleet.POOL_USE["busy_gpus"]), "busy"),
                Line(scope.total(fleet.POOL_USE["measured_gpus"]), "measured"),
                Line(scope.total(gpus), "all cards", reference=True),
            ],
        ),
    ]
    for field, title in _CAPACITIES.items():
        whole, allocated = fleet.POOL_CAPACITIES[field]
        lines = [
            Line(scope.total(allocated), "allocated"),
            Line(scope.total(whole), "all", reference=True),
        ]
        if field == "gpu_memory_bytes":
            lines.append(Line(scope.total(fleet.POOL_USE["memory_used_bytes"]), "used"))
        description = f"{whole.help} {allocated.help}"
        panels.append(graph(title, description, lines, styles.unit_of(whole), width=8))
    return panels


def _queues_and_nodes(scope: DashboardScope, currency: str) -> list[Panel]:
    queue = ("scheduler", "queue")
    queue_columns = [
        TableColumn("Guarantee", scope.total(fleet.QUEUE_GUARANTEED, by=queue)),
        TableColumn("Allocated", scope.total(fleet.QUEUE_GPUS, by=queue)),
        TableColumn("Waiting", scope.total(fleet.QUEUE_WAITING_GPUS, by=queue)),
    ]
    return [
        table(
            "What it is",
            "From the configuration file. A pool with no price has an empty cell.",
            fleet.POOL_INFO.labels,
            [
                TableColumn("", scope.recorded(fleet.POOL_INFO)),
                TableColumn("Nodes", scope.total(fleet.POOL_NODES, by=["pool"])),
                TableColumn(
                    "Per GPU-hour",
                    scope.total(fleet.POOL_PRICE, by=["pool"]),
                    styles.money(currency),
                ),
            ],
            width=12,
        ),
        table(
            "Queues that can use it",
            "Each queue's figures cover all its pools. Never add across schedulers.",
            queue,
            ledger.only_rows(scope, scope.recorded(fleet.QUEUE_POOL), queue_columns, on=queue),
            links={"queue": TO_QUEUE},
            sort="Allocated",
            width=12,
        ),
        _nodes(scope),
        _domains(scope),
        _cordoned(scope),
    ]


def _domains(scope: DashboardScope) -> Panel:
    domain = ("domain_kind", "domain")
    unallocated = (State.FREE, State.STRANDED, State.UNAVAILABLE)
    return table(
        "Cards by domain",
        "By rack, supernode or NVLink domain, where the nodes' labels give one.",
        domain,
        [
            TableColumn("Cards", scope.total(fleet.POOL_DOMAIN_GPUS, by=domain)),
            *ledger.state_columns(scope, fleet.POOL_DOMAIN_GPUS, unallocated, by=domain),
        ],
        sort="Free",
        width=12,
    )


def _cordoned(scope: DashboardScope) -> Panel:
    held = scope.recorded(fleet.NODE_CORDONED_HOLDER)
    return table(
        "Still held on cordoned nodes",
        "A node's cards are drained when it has no row left.",
        ["node", *WORKLOAD],
        [TableColumn("Cards", scope.matching(held, scope.recorded(fleet.NODE_INFO), on=["node"]))],
        links={"node": TO_NODE},
        sort="Cards",
        width=12,
    )


def _nodes(scope: DashboardScope) -> Panel:
    reporting = scope.total(fleet.EXPORTER_UP, by=["node"])
    allocatable = scope.total(fleet.NODE_ALLOCATABLE, by=["node"])
    cards = scope.total(fleet.NODE_PHYSICAL, by=["node"])
    # The value only ranks the nodes: silent ones first, then those that are short of cards.
    short = f"{cards} - {allocatable}"
    rank = f"({reporting} == 0) + Inf or ({short} > 0) or -{reporting}"
    rows = scope.top(_MAX_NODES, scope.matching(rank, scope.recorded(fleet.NODE_INFO), on=["node"]))
    columns = [
        TableColumn("Reporting", reporting, value_names=styles.YES_IS_GOOD),
        TableColumn("Cards", cards),
        TableColumn("Advertised", scope.total(fleet.NODE_ADVERTISED, by=["node"])),
        TableColumn("Allocatable", allocatable),
        TableColumn("Withheld", scope.total(fleet.NODE_WITHHELD, by=["node"])),
    ]
    return table(
        "Nodes",
        f"At most {_MAX_NODES}. Those that are silent or short of cards are taken first.",
        ["node"],
        ledger.only_rows(scope, rows, columns, on=["node"]),
        links={"node": TO_NODE},
        sort="Reporting",
        ascending=True,
    )
