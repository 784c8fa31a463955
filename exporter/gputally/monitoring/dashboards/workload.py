"""Workload and pod: is my job using what it holds?"""

from gputally.config.settings import Config
from gputally.metrics.catalogue import fleet, health, holders
from gputally.metrics.catalogue.cards import CARD_READINGS
from gputally.metrics.metric import Metric
from gputally.model.devices import Reading
from gputally.monitoring import rollups
from gputally.monitoring.dashboards import ledger, looks
from gputally.monitoring.dashboards.board import Board, PanelRow
from gputally.monitoring.dashboards.navigation import TO_CARD, TO_QUEUE, WORKLOAD, DashboardLink
from gputally.monitoring.dashboards.panels import Line, Panel, TableColumn, graph, stat, table
from gputally.monitoring.dashboards.scope import Scope, Variable
from gputally.monitoring.links import Uid
from gputally.monitoring.queries import Queries

_LINES, _ROWS = 32, 200
_RANK = holders.ALLOCATED.labels
_LEGEND = "{{pod}} {{container}} GPU {{gpu}}"
_CARD = ("node", "uuid")


def board(config: Config) -> Board:
    cluster = Scope(Queries(config.monitoring))
    namespace = cluster.narrowed("namespace")
    named = namespace.narrowed("workload")
    owner = named.narrowed("workload_kind")
    s = owner.narrowed("pod")
    variables = [
        s.cluster_variable(),
        Variable("namespace", "Namespace", cluster.fleet(fleet.NAMESPACE_GPUS), "namespace"),
        Variable("workload", "Workload", namespace.fleet(fleet.WORKLOAD_GPUS), "workload"),
        Variable("workload_kind", "Kind", named.fleet(fleet.WORKLOAD_GPUS), "workload_kind", "any"),
        # These two keep every per-card selector to this workload's pods and nodes.
        Variable("pod", "Pod", owner.fleet(fleet.POD_INFO), "pod", "listed"),
        Variable("node", "Node", s.targets(holders.ALLOCATED), "node", "listed", hidden=True),
    ]
    return Board(
        Uid.WORKLOAD,
        variables,
        [
            DashboardLink(Uid.QUEUES),
            DashboardLink(Uid.HEALTH),
            DashboardLink(Uid.COST, keep=("namespace",)),
        ],
        [
            PanelRow("Is my job using what it holds?", _answer(s)),
            PanelRow("Rank against rank", _ranks(s)),
            PanelRow("The cards that it holds whole", _cards(s)),
            PanelRow("What is in its way", _trouble(s)),
        ],
        since="now-3h",
    )


def _own(s: Scope, metric: Metric) -> str:
    """Of this workload's containers: another workload can take a pod's name later."""
    return s.among(s.exporter(metric), s.fleet(fleet.POD_INFO), "namespace", "pod")


def _answer(s: Scope) -> list[Panel]:
    use = {name: s.total(metric) for name, metric in fleet.WORKLOAD_USE.items()}
    return [
        stat("Held", "Cards held by all its bound pods.", s.total(fleet.WORKLOAD_GPUS)),
        stat("Busy", ledger.BUSY, use["busy_gpus"]),
        stat(
            "Use of what is measured",
            "Busy cards over measured cards. Above 100%, it uses more than its share of a card.",
            s.ratio(use["busy_gpus"], use["measured_gpus"]),
            looks.RATIO,
        ),
        *(ledger.state_stat(s, fleet.WORKLOAD_GPUS, state) for state in ledger.HELD[1:]),
        graph(
            "Held, by state",
            "The whole workload, whichever pods are chosen.",
            [
                *ledger.state_lines(s, fleet.WORKLOAD_GPUS, ledger.HELD),
                Line(use["busy_gpus"], "busy", looks.PLAIN, reference=True),
            ],
            stacked=True,
        ),
        graph(
            "GPU memory",
            "In use by all its pods. With some unmeasured, a lower bound.",
            [Line(use["memory_used_bytes"], "used")],
            looks.BYTES,
            width=6,
        ),
        graph(
            "Power",
            "Of its cards; a shared card's is split by shares.",
            [Line(use["power_watts"], "power")],
            looks.WATTS,
            width=6,
        ),
    ]


def _per_rank(s: Scope, title: str, about: str, expr: str, unit: str, lowest: bool) -> Panel:
    lines = s.top_lines(_LINES, expr, *_RANK, operator="bottomk" if lowest else "topk")
    which = f"The {_LINES} {'lowest' if lowest else 'highest'} over the range."
    return graph(title, f"{about} {which}", [Line(lines, _LEGEND)], unit, links=[TO_CARD], width=8)


def _ranks(s: Scope) -> list[Panel]:
    compute, memory = _own(s, holders.UTILIZATION), _own(s, holders.MEMORY_USED)
    allocated = _own(s, holders.ALLOCATED)
    present = f"{compute} or -({allocated})"  # only an order: the unmeasured come first
    columns = [
        TableColumn("Share", s.exporter(holders.ALLOCATED)),
        TableColumn("Compute", s.exporter(holders.UTILIZATION), looks.RATIO),
        TableColumn("Memory", s.exporter(holders.MEMORY_USED), looks.BYTES),
        TableColumn("Memory limit", s.exporter(holders.MEMORY_LIMIT), looks.BYTES),
        TableColumn("Encoder", s.exporter(holders.ENCODER), looks.RATIO),
        TableColumn("Decoder", s.exporter(holders.DECODER), looks.RATIO),
    ]
    return [
        graph(
            "Spread of compute use",
            "Over every measured container and card. Ranks that keep step lie close together.",
            [
                Line(s.by("max", compute), "busiest"),
                Line(s.by("quantile", f"0.5, {compute}"), "median"),
                Line(s.by("min", compute), "least busy"),
            ],
            looks.RATIO,
            width=8,
        ),
        _per_rank(s, "Compute by rank", holders.UTILIZATION.help, compute, looks.RATIO, True),
        _per_rank(s, "Memory by rank", holders.MEMORY_USED.help, memory, looks.BYTES, False),
        table(
            "Ranks",
            f"One row for each container and card: the {_ROWS} least busy, unmeasured ones first.",
            ["pod", "container", "node", "gpu"],
            ledger.only_rows(s, s.top(_ROWS, present, "bottomk"), columns, *_RANK),
            links={"pod": DashboardLink(Uid.WORKLOAD, ("pod",), keep=WORKLOAD), "gpu": TO_CARD},
            sort="Compute",
            ascending=True,
        ),
    ]


def _cards(s: Scope) -> list[Panel]:
    """A shared card's readings are not any one holder's, so only whole cards are shown."""
    on_nodes = s.narrowed("node")
    whole = f"topk by {s.q.labels(*_CARD)} (1, ({_own(s, holders.ALLOCATED)}) == 1)"

    def panel(title: str, reading: Reading, lowest: bool = True) -> Panel:
        metric = CARD_READINGS[reading]
        counter = metric.type == "counter"
        card = on_nodes.rate(metric) if counter else on_nodes.exporter(metric)
        expr = f"{card} * on {s.q.labels(*_CARD)} group_left (namespace, pod, container) {whole}"
        unit = looks.rate_unit_of(metric) if counter else looks.unit_of(metric)
        return _per_rank(s, title, metric.help, expr, unit, lowest)

    return [
        panel("SM activity", Reading.SM_ACTIVE),
        panel("Tensor activity", Reading.TENSOR_ACTIVE),
        panel("NVLink traffic sent", Reading.NVLINK_TRANSMITTED),
        panel("SM clock", Reading.SM_CLOCK),
        panel("Power by card", Reading.POWER),
        panel("Temperature", Reading.TEMPERATURE, lowest=False),
    ]


def _trouble(s: Scope) -> list[Panel]:
    return [
        table(
            "Cards in trouble",
            "Those that hurt its pods now. Health says what to do.",
            ["pod", "node", "gpu", "reason"],
            [TableColumn("", s.fleet(fleet.INCIDENT_POD))],
            links={"gpu": TO_CARD, "reason": DashboardLink(Uid.HEALTH, ("node",))},
            width=8,
        ),
        table(
            "Its own faults",
            health.BLAME.help,
            ["pod", "container", "node", "gpu", "reason"],
            [TableColumn("Since", s.top(_ROWS, _own(s, health.BLAME)), looks.MOMENT)],
            links={"gpu": TO_CARD},
            width=8,
        ),
        table(
            "Unmeasured containers",
            "Why their compute use cannot be known.",
            ["pod", "container", "node", "gpu", "reason"],
            [TableColumn("", s.top(_ROWS, _own(s, holders.UNMEASURED)))],
            links={"gpu": TO_CARD},
            width=8,
        ),
        graph(
            "Suspected hang or straggler",
            "A line while there is a suspicion. /api/v1/incidents has the evidence.",
            [
                Line(s.by("max", s.fleet(fleet.SUSPECTED_HANG)), "looks hung"),
                Line(
                    s.by("max", s.fleet(fleet.SUSPECTED_STRAGGLER), "node", "gpu"),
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
                    "", s.by("group", s.rollup(rollups.WORKLOAD_QUEUES), "scheduler", "queue")
                )
            ],
            links={"queue": TO_QUEUE},
            width=8,
        ),
    ]
