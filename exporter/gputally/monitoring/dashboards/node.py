"""Node and card: every device signal. One node at a time, and no aggregator is needed."""

from collections.abc import Mapping

from gputally.config.settings import Config
from gputally.metrics.catalogue import cards, fleet, health, holders, own
from gputally.metrics.catalogue.cards import CARD
from gputally.model.devices import Reading
from gputally.model.health import Verdict
from gputally.monitoring.dashboards import looks
from gputally.monitoring.dashboards.board import Board, PanelRow
from gputally.monitoring.dashboards.navigation import TO_CARD, WORKLOAD, DashboardLink
from gputally.monitoring.dashboards.node_errors import driver_panels, error_panels
from gputally.monitoring.dashboards.node_network import bus_panel, network_panels
from gputally.monitoring.dashboards.panels import (
    Line,
    Panel,
    TableColumn,
    graph,
    stat,
    table,
    timeline,
)
from gputally.monitoring.dashboards.scope import Scope, Variable
from gputally.monitoring.links import Uid
from gputally.monitoring.queries import Queries

_READINGS = cards.CARD_READINGS
_HOLDER = "GPU {{gpu}} {{namespace}}/{{pod}} {{container}}"


def board(config: Config) -> Board:
    cluster = Scope(Queries(config.monitoring))
    node = cluster.narrowed("node")
    s = node.narrowed("gpu")
    variables = [
        s.cluster_variable(),
        Variable("node", "Node", cluster.targets(own.BUILD_INFO), "node"),
        Variable("gpu", "GPU", node.targets(cards.GPU_INFO), "gpu", "any"),
    ]
    return Board(
        Uid.NODE,
        variables,
        [
            DashboardLink(Uid.FLEET),
            DashboardLink(Uid.SHARED, keep=("node",)),
            DashboardLink(Uid.HEALTH, keep=("node",)),
        ],
        [
            PanelRow("How are this node's cards?", _answer(s)),
            PanelRow("Who holds and uses them", _holders(s)),
            PanelRow("Compute", _compute(s)),
            PanelRow("Memory", _memory(s), collapsed=True),
            PanelRow("Power and heat", _power(s), collapsed=True),
            PanelRow("Clocks", _clocks(s), collapsed=True),
            PanelRow("PCIe and NVLink", _links(s), collapsed=True),
            PanelRow("InfiniBand and RoCE", network_panels(s), collapsed=True),
            PanelRow("Errors", error_panels(s), collapsed=True),
            PanelRow("Driver and exporter", [*driver_panels(s), bus_panel(s)], collapsed=True),
        ],
        since="now-3h",
    )


def _signal(
    s: Scope,
    title: str,
    readings: Reading | Mapping[str, Reading],
    limits: Mapping[str, Reading] | None = None,
) -> Panel:
    """A line for each card and reading, described by the catalogue. Counters are rates."""
    named = readings if isinstance(readings, Mapping) else {"": readings}
    metrics = {name: _READINGS[each] for name, each in {**named, **(limits or {})}.items()}
    first = next(iter(metrics.values()))
    counter = first.type == "counter"
    lines = [
        Line(
            s.rate(metric) if counter else s.exporter(metric),
            f"GPU {{{{gpu}}}} {name}".strip(),
            reference=name not in named,
        )
        for name, metric in metrics.items()
    ]
    about = " ".join(f"{name}: {m.help}" if name else m.help for name, m in metrics.items())
    unit = looks.rate_unit_of(first) if counter else looks.unit_of(first)
    return graph(title, about, lines, unit, width=8)


def _answer(s: Scope) -> list[Panel]:
    def now(reading: Reading) -> str:
        return s.exporter(_READINGS[reading])

    def column(title: str, reading: Reading) -> TableColumn:
        return TableColumn(title, now(reading), looks.unit_of(_READINGS[reading]))

    unwell = s.exporter(health.STATUS, f'verdict!="{Verdict.HEALTHY}"')
    use, heat = now(Reading.UTILIZATION), now(Reading.TEMPERATURE)
    return [
        stat("Cards answering", cards.GPU_UP.help, s.sum(s.exporter(cards.GPU_UP))),
        stat("Degraded or failed", "Cards with that verdict.", s.sum(unwell), alarm=looks.BAD),
        stat("Allocated", "The sum of all shares.", s.sum(s.exporter(holders.CARD_ALLOCATED))),
        stat("Mean use", "Of the cards that report it.", s.by("avg", use), looks.RATIO),
        stat("Power", "Of the cards that report it.", s.sum(now(Reading.POWER)), looks.WATTS),
        stat("Hottest", "The highest die temperature.", s.by("max", heat), "celsius"),
        table(
            "Cards",
            "An empty cell is a reading that the card does not give.",
            ["node", "gpu", "model", "verdict", "reason", "action"],
            [
                TableColumn("", s.by("group", s.targets(cards.GPU_INFO), *CARD, "model")),
                TableColumn("", s.exporter(health.INFO)),
                TableColumn("Answers", s.exporter(cards.GPU_UP), words=looks.YES_IS_GOOD),
                TableColumn("Allocated", s.exporter(holders.CARD_ALLOCATED), looks.RATIO),
                column("Use", Reading.UTILIZATION),
                column("Memory", Reading.MEMORY_USED),
                column("Power", Reading.POWER),
                column("Temperature", Reading.TEMPERATURE),
            ],
            links={"gpu": TO_CARD},
            sort="gpu",
            ascending=True,
        ),
    ]


def _holders(s: Scope) -> list[Panel]:
    held = s.exporter(holders.ALLOCATION_INFO)
    owned = s.q.adding(held, ("namespace", "pod"), WORKLOAD[1:], s.fleet(fleet.POD_INFO))
    return [
        table(
            "Containers",
            "A reason marks one that runs on a card it was not given. Workloads come from the"
            " aggregator.",
            ["gpu", *WORKLOAD, "pod", "container", "mode", "reason"],
            [
                TableColumn("", owned),
                TableColumn("", s.exporter(holders.UNALLOCATED)),
                TableColumn("Share", s.exporter(holders.ALLOCATED)),
                TableColumn("Compute", s.exporter(holders.UTILIZATION), looks.RATIO),
                TableColumn("Memory", s.exporter(holders.MEMORY_USED), looks.BYTES),
            ],
            links={"workload": DashboardLink(Uid.WORKLOAD, (*WORKLOAD, "pod"))},
            sort="gpu",
            ascending=True,
        ),
        graph(
            "Compute by container",
            "Of the whole card. Processes in no pod are part of what no container explains.",
            [
                Line(s.exporter(holders.UTILIZATION), _HOLDER),
                Line(s.exporter(holders.UNATTRIBUTED_UTILIZATION), "GPU {{gpu}} unattributed"),
                Line(s.exporter(holders.HOST_UTILIZATION), "GPU {{gpu}} in no pod"),
            ],
            looks.RATIO,
        ),
        graph(
            "Memory by container",
            "Processes in no pod are part of what no container explains.",
            [
                Line(s.exporter(holders.MEMORY_USED), _HOLDER),
                Line(s.exporter(holders.UNATTRIBUTED_MEMORY), "GPU {{gpu}} unattributed"),
                Line(s.exporter(holders.HOST_MEMORY), "GPU {{gpu}} in no pod"),
            ],
            looks.BYTES,
        ),
        table(
            "Processes",
            "Only from an exporter with --per-process.",
            ["gpu", "namespace", "pod", "container", "pid", "command"],
            [
                TableColumn("Compute", s.exporter(holders.PROCESS_UTILIZATION), looks.RATIO),
                TableColumn("Memory", s.exporter(holders.PROCESS_MEMORY), looks.BYTES),
                TableColumn("Encoder", s.exporter(holders.PROCESS_ENCODER), looks.RATIO),
                TableColumn("Decoder", s.exporter(holders.PROCESS_DECODER), looks.RATIO),
            ],
            sort="Memory",
        ),
    ]


def _compute(s: Scope) -> list[Panel]:
    pipes = {"FP16": Reading.FP16_ACTIVE, "FP32": Reading.FP32_ACTIVE, "FP64": Reading.FP64_ACTIVE}
    video = {"encoder": Reading.ENCODER_UTILIZATION, "decoder": Reading.DECODER_UTILIZATION}
    use = {"kernel": Reading.UTILIZATION, "engine": Reading.GRAPHICS_ENGINE_ACTIVE}
    return [
        _signal(s, "Use", use),
        _signal(s, "SM activity", Reading.SM_ACTIVE),
        _signal(s, "SM occupancy", Reading.SM_OCCUPANCY),
        _signal(s, "Tensor activity", Reading.TENSOR_ACTIVE),
        _signal(s, "Floating-point pipes", pipes),
        _signal(s, "Video engines", video),
    ]


def _memory(s: Scope) -> list[Panel]:
    sizes = {"total": Reading.MEMORY_TOTAL, "reserved": Reading.MEMORY_RESERVED}
    traffic = {"time": Reading.MEMORY_BANDWIDTH_UTILIZATION, "of peak": Reading.DRAM_ACTIVE}
    return [
        _signal(s, "Memory in use", Reading.MEMORY_USED, sizes),
        _signal(s, "Memory bandwidth", traffic),
        _signal(s, "BAR1", Reading.BAR1_USED, {"total": Reading.BAR1_TOTAL}),
    ]


def _power(s: Scope) -> list[Panel]:
    die = {
        "maximum": Reading.MAX_OPERATING_TEMPERATURE,
        "slowdown": Reading.SLOWDOWN_TEMPERATURE,
        "shutdown": Reading.SHUTDOWN_TEMPERATURE,
    }
    memory = {"maximum": Reading.MEMORY_MAX_OPERATING_TEMPERATURE}
    margins = {"slowdown": Reading.SLOWDOWN_MARGIN, "shutdown": Reading.SHUTDOWN_MARGIN}
    return [
        _signal(s, "Power draw", Reading.POWER, {"limit": Reading.POWER_LIMIT}),
        _signal(s, "Mean power, from the energy counter", Reading.ENERGY),
        _signal(s, "Fan", Reading.FAN_SPEED),
        _signal(s, "Die temperature", Reading.TEMPERATURE, die),
        _signal(s, "Memory temperature", Reading.MEMORY_TEMPERATURE, memory),
        _signal(s, "Temperature margin", Reading.TEMPERATURE_MARGIN, margins),
    ]


def _clocks(s: Scope) -> list[Panel]:
    others = {
        "memory": Reading.MEMORY_CLOCK,
        "graphics": Reading.GRAPHICS_CLOCK,
        "video": Reading.VIDEO_CLOCK,
    }
    return [
        _signal(s, "SM clock", Reading.SM_CLOCK),
        _signal(s, "Other clocks", others),
        _signal(s, "Performance state", Reading.PERFORMANCE_STATE),
        timeline(
            "Clocks lowered",
            "Whether anything lowers the card's clocks. A power cap under load is normal.",
            [Line(s.by("max", s.targets(health.THROTTLED), *CARD), "GPU {{gpu}}")],
            {0: ("no", looks.GOOD), 1: ("yes", looks.WARNING)},
        ),
        graph(
            "Time with clocks lowered",
            health.THROTTLED_TIME.help,
            [Line(s.rate(health.THROTTLED_TIME), "GPU {{gpu}} {{reason}}")],
            looks.RATIO,
        ),
    ]


def _links(s: Scope) -> list[Panel]:
    pcie = {"sent": Reading.PCIE_TRANSMIT_RATE, "received": Reading.PCIE_RECEIVE_RATE}
    nvlink = {"sent": Reading.NVLINK_TRANSMITTED, "received": Reading.NVLINK_RECEIVED}
    return [
        _signal(s, "PCIe traffic", pcie),
        _signal(s, "PCIe width", Reading.PCIE_LANES, {"most": Reading.PCIE_MAX_LANES}),
        _signal(s, "PCIe speed", Reading.PCIE_GENERATION, {"most": Reading.PCIE_MAX_GENERATION}),
        _signal(s, "NVLink traffic", nvlink),
        _signal(s, "NVLinks up", Reading.NVLINKS_ACTIVE, {"all": Reading.NVLINKS}),
        table(
            "NVLink fabric",
            "On systems with NVSwitch. A status of 0 is success.",
            ["gpu"],
            [
                TableColumn(
                    "State", s.exporter(health.SIGNALS[Reading.FABRIC_STATE]), words=_JOINING
                ),
                TableColumn("Status", s.exporter(health.SIGNALS[Reading.FABRIC_STATUS])),
                TableColumn(
                    "Health", s.exporter(health.SIGNALS[Reading.FABRIC_HEALTH]), words=_FABRIC
                ),
            ],
            width=8,
        ),
    ]


_JOINING = {1: ("not started", looks.BAD), 2: ("joining", looks.WARNING), 3: ("done", looks.GOOD)}
_FABRIC = {1: ("healthy", looks.GOOD), 2: ("unhealthy", looks.BAD), 3: ("limited", looks.WARNING)}
