"""The Workload dashboard shows whether a job uses the GPUs that it holds."""

from gputally.config.settings import Config
from gputally.metrics.catalogue import fleet, health, holders
from gputally.metrics.catalogue.cards import CARD_READINGS
from gputally.metrics.metric import Metric
from gputally.model.devices import Reading
from gputally.monitoring import rollups
from gputally.monitoring.dashboards import ledger, styles
from gputally.monitoring.dashboards.dashboard import Dashboard, PanelRow
from gputally.monitoring.dashboards.navigation import TO_CARD, TO_QUEUE, WORKLOAD, DashboardLink
from gputally.monitoring.dashboards.panels import Line, Panel, TableColumn, graph, stat, table
from gputally.monitoring.dashboards.scope import DashboardScope, Variable
from gputally.monitoring.links import Uid

_MAX_LINES, _MAX_ROWS = 32, 200
_RANK_LABELS = holders.ALLOCATED.labels
_LEGEND = "{{pod}} {{container}} GPU {{gpu}}"
_CARD = ("node", "uuid")


def dashboard(config: Config) -> Dashboard:
    cluster = DashboardScope.of_cluster(config.monitoring)
    namespace = cluster.with_variables("namespace")
    named = namespace.with_variables("workload")
    owner = named.with_variables("workload_kind")
    scope = owner.with_variables("pod")
    variables = [
        scope.cluster_variable(),
        Variable(
            "namespace", "Namespace", cluster.recorded(fleet.NAMESPACE_GPUS), label="namespace"
        ),
        Variable("workload", "Workload", namespace.recorded(fleet.WORKLOAD_GPUS), label="workload"),
        Variable(
            "workload_kind",
            "Kind",
            named.recorded(fleet.WORKLOAD_GPUS),
            label="workload_kind",
            choice="any",
        ),
        # These two keep every per-card selector to this workload's pods and nodes.
        Variable("pod", "Pod", owner.recorded(fleet.POD_INFO), label="pod", choice="listed"),
        Variable(
            "node",
            "Node",
            scope.exporter(holders.ALLOCATED),
            label="node",
            choice="listed",
            hidden=True,
        ),
    ]
    return Dashboard(
        Uid.WORKLOAD,
        variables,
        [
            DashboardLink(Uid.QUEUES),
            DashboardLink(Uid.HEALTH),
            DashboardLink(Uid.COST, keep=("namespace",)),
        ],
        [
            PanelRow("Is my job using what it holds?", _summary(scope)),
            PanelRow("Rank against rank", _ranks(scope)),
            PanelRow("The cards that it holds whole", _cards(scope)),
            PanelRow("What is in its way", _problems(scope)),
        ],
        since="now-3h",
    )


def _of_workload(scope: DashboardScope, metric: Metric) -> str:
    """Keeps to this workload's containers, since another workload can reuse a pod's name."""
    return scope.matching(
        scope.deduplicated(metric), scope.recorded(fleet.POD_INFO), on=["namespace", "pod"]
    )


def _summary(scope: DashboardScope) -> list[Panel]:
    use = {name: scope.total(metric) for name, metric in fleet.WORKLOAD_USE.items()}
    return [
        stat("Held", "Cards held by all its bound pods.", scope.total(fleet.WORKLOAD_GPUS)),
        stat("Busy", ledger.BUSY_DESCRIPTION, use["busy_gpus"]),
        stat(
            "Use of what is measured",
            "Busy cards over measured cards. Above 100%, it uses more than its share of a card.",
            scope.ratio(use["busy_gpus"], use["measured_gpus"]),
            styles.RATIO,
        ),
        *(ledger.state_stat(scope, fleet.WORKLOAD_GPUS, state) for state in ledger.HELD_STATES[1:]),
        graph(
            "Held, by state",
            "The whole workload, whichever pods are chosen.",
            [
                *ledger.state_lines(scope, fleet.WORKLOAD_GPUS, ledger.HELD_STATES),
                Line(use["busy_gpus"], "busy", styles.PLAIN, reference=True),
            ],
            stacked=True,
        ),
        graph(
            "GPU memory",
            "In use by all its pods. With some unmeasured, a lower bound.",
            [Line(use["memory_used_bytes"], "used")],
            styles.BYTES,
            width=6,
        ),
        graph(
            "Power",
            "Of its cards; a shared card's is split by shares.",
            [Line(use["power_watts"], "power")],
            styles.WATTS,
            width=6,
        ),
    ]


def _per_rank(
    scope: DashboardScope, title: str, description: str, expr: str, unit: str, *, lowest: bool
) -> Panel:
    lines = scope.top_lines(
        _MAX_LINES, expr, by=_RANK_LABELS, operator="bottomk" if lowest else "topk"
    )
    which = f"The {_MAX_LINES} {'lowest' if lowest else 'highest'} over the range."
    return graph(
        title, f"{description} {which}", [Line(lines, _LEGEND)], unit, links=[TO_CARD], width=8
    )


def _ranks(scope: DashboardScope) -> list[Panel]:
    compute, memory = (
        _of_workload(scope, holders.UTILIZATION),
        _of_workload(scope, holders.MEMORY_USED),
    )
    allocated = _of_workload(scope, holders.ALLOCATED)
    # The value only ranks the rows, and puts the unmeasured containers first.
    present = f"{compute} or -({allocated})"
    columns = [
        TableColumn("Share", scope.deduplicated(holders.ALLOCATED)),
        TableColumn("Compute", scope.deduplicated(holders.UTILIZATION), styles.RATIO),
        TableColumn("Memory", scope.deduplicated(holders.MEMORY_USED), styles.BYTES),
        TableColumn("Memory limit", scope.deduplicated(holders.MEMORY_LIMIT), styles.BYTES),
        TableColumn("Encoder", scope.deduplicated(holders.ENCODER), styles.RATIO),
        TableColumn("Decoder", scope.deduplicated(holders.DECODER), styles.RATIO),
    ]
    return [
        graph(
            "Spread of compute use",
            "Over every measured container and card. Ranks that keep step lie close together.",
            [
                Line(scope.aggregate("max", compute), "busiest"),
                Line(scope.aggregate("quantile", f"0.5, {compute}"), "median"),
                Line(scope.aggregate("min", compute), "least busy"),
            ],
            styles.RATIO,
            width=8,
        ),
        _per_rank(
            scope, "Compute by rank", holders.UTILIZATION.help, compute, styles.RATIO, lowest=True
        ),
        _per_rank(
            scope, "Memory by rank", holders.MEMORY_USED.help, memory, styles.BYTES, lowest=False
        ),
        table(
            "Ranks",
            f"One row for each container and card: the {_MAX_ROWS} least busy,"
            " unmeasured ones first.",
            ["pod", "container", "node", "gpu"],
            ledger.only_rows(
                scope, scope.top(_MAX_ROWS, present, "bottomk"), columns, on=_RANK_LABELS
            ),
            links={"pod": DashboardLink(Uid.WORKLOAD, ("pod",), keep=WORKLOAD), "gpu": TO_CARD},
            sort="Compute",
            ascending=True,
        ),
    ]


def _cards(scope: DashboardScope) -> list[Panel]:
    """A shared card's readings are not any one holder's, so only whole cards are shown."""
    on_nodes = scope.with_variables("node")
    whole = scope.one_series(f"({_of_workload(scope, holders.ALLOCATED)}) == 1", by=_CARD)

    def panel(title: str, reading: Reading, lowest: bool = True) -> Panel:
        metric = CARD_READINGS[reading]
        counter = metric.type == "counter"
        card = on_nodes.rate(metric) if counter else on_nodes.deduplicated(metric)
        on_card = scope.grouping(*_CARD)
        expr = f"{card} * on {on_card} group_left (namespace, pod, container) {whole}"
        unit = styles.rate_unit_of(metric) if counter else styles.unit_of(metric)
        return _per_rank(scope, title, metric.help, expr, unit, lowest=lowest)

    return [
        panel("SM activity", Reading.SM_ACTIVE),
        panel("Tensor activity", Reading.TENSOR_ACTIVE),
        panel("NVLink traffic sent", Reading.NVLINK_TRANSMITTED),
        panel("SM clock", Reading.SM_CLOCK),
        panel("Power by card", Reading.POWER),
        panel("Temperature", Reading.TEMPERATURE, lowest=False),
    ]


def _problems(scope: DashboardScope) -> list[Panel]:
    return [
        table(
            "Cards in trouble",
            "Those that hurt its pods now. Health says what to do.",
            ["pod", "node", "gpu", "reason"],
            [TableColumn("", scope.recorded(fleet.INCIDENT_POD))],
            links={"gpu": TO_CARD, "reason": DashboardLink(Uid.HEALTH, ("node",))},
            width=8,
        ),
        table(
            "Its own faults",
            health.BLAME.help,
            ["pod", "container", "node", "gpu", "reason"],
            [
                TableColumn(
                    "Since",
                    scope.top(_MAX_ROWS, _of_workload(scope, health.BLAME)),
                    styles.TIMESTAMP,
                )
            ],
            links={"gpu": TO_CARD},
            width=8,
        ),
        table(
            "Unmeasured containers",
            "Why their compute use cannot be known.",
            ["pod", "container", "node", "gpu", "reason"],
            [TableColumn("", scope.top(_MAX_ROWS, _of_workload(scope, holders.UNMEASURED)))],
            links={"gpu": TO_CARD},
            width=8,
        ),
        graph(
            "Suspected hang or straggler",
            "A line while there is a suspicion. /api/v1/incidents has the evidence.",
            [
                Line(scope.aggregate("max", scope.recorded(fleet.SUSPECTED_HANG)), "looks hung"),
                Line(
                    scope.aggregate(
                        "max", scope.recorded(fleet.SUSPECTED_STRAGGLER), by=["node", "gpu"]
                    ),
                    "held back by {{node}} GPU {{gpu}}",
                ),
            ],
            width=16,
        ),
        table(
            "Its queues",
            "A pod can be in the queues of two schedulers.",
            ["scheduler", "queue"],
            [
                TableColumn(
                    "",
                    scope.aggregate(
                        "group", scope.rollup(rollups.WORKLOAD_QUEUES), by=["scheduler", "queue"]
                    ),
                )
            ],
            links={"queue": TO_QUEUE},
            width=8,
        ),
    ]
