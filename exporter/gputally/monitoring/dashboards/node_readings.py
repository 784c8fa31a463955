"""The node dashboard's rows of card readings: compute, memory, power, clocks and links."""

from collections.abc import Mapping

from gputally.metrics.catalogue import cards, health
from gputally.metrics.catalogue.cards import CARD
from gputally.model.devices import Reading
from gputally.monitoring.dashboards import styles
from gputally.monitoring.dashboards.panels import (
    Line,
    Panel,
    TableColumn,
    graph,
    table,
    timeline,
)
from gputally.monitoring.dashboards.scope import DashboardScope

_READINGS = cards.CARD_READINGS
_FABRIC_STATES = {
    1: ("not started", styles.BAD),
    2: ("joining", styles.WARNING),
    3: ("done", styles.GOOD),
}
_FABRIC_HEALTH = {
    1: ("healthy", styles.GOOD),
    2: ("unhealthy", styles.BAD),
    3: ("limited", styles.WARNING),
}


def _reading_graph(
    scope: DashboardScope,
    title: str,
    readings: Reading | Mapping[str, Reading],
    limits: Mapping[str, Reading] | None = None,
) -> Panel:
    """Draws a line for each card and reading. A counter is shown as a rate."""
    named = readings if isinstance(readings, Mapping) else {"": readings}
    metrics = {name: _READINGS[reading] for name, reading in {**named, **(limits or {})}.items()}
    first = next(iter(metrics.values()))
    counter = first.type == "counter"
    lines = [
        Line(
            scope.rate(metric) if counter else scope.deduplicated(metric),
            f"GPU {{{{gpu}}}} {name}".strip(),
            reference=name not in named,
        )
        for name, metric in metrics.items()
    ]
    description = " ".join(
        f"{name}: {metric.help}" if name else metric.help for name, metric in metrics.items()
    )
    unit = styles.rate_unit_of(first) if counter else styles.unit_of(first)
    return graph(title, description, lines, unit, width=8)


def compute_panels(scope: DashboardScope) -> list[Panel]:
    pipes = {"FP16": Reading.FP16_ACTIVE, "FP32": Reading.FP32_ACTIVE, "FP64": Reading.FP64_ACTIVE}
    video = {"encoder": Reading.ENCODER_UTILIZATION, "decoder": Reading.DECODER_UTILIZATION}
    use = {"kernel": Reading.UTILIZATION, "engine": Reading.GRAPHICS_ENGINE_ACTIVE}
    return [
        _reading_graph(scope, "Use", use),
        _reading_graph(scope, "SM activity", Reading.SM_ACTIVE),
        _reading_graph(scope, "SM occupancy", Reading.SM_OCCUPANCY),
        _reading_graph(scope, "Tensor activity", Reading.TENSOR_ACTIVE),
        _reading_graph(scope, "Floating-point pipes", pipes),
        _reading_graph(scope, "Video engines", video),
    ]


def memory_panels(scope: DashboardScope) -> list[Panel]:
    sizes = {"total": Reading.MEMORY_TOTAL, "reserved": Reading.MEMORY_RESERVED}
    traffic = {"time": Reading.MEMORY_BANDWIDTH_UTILIZATION, "of peak": Reading.DRAM_ACTIVE}
    return [
        _reading_graph(scope, "Memory in use", Reading.MEMORY_USED, sizes),
        _reading_graph(scope, "Memory bandwidth", traffic),
        _reading_graph(scope, "BAR1", Reading.BAR1_USED, {"total": Reading.BAR1_TOTAL}),
    ]


def power_panels(scope: DashboardScope) -> list[Panel]:
    die = {
        "maximum": Reading.MAX_OPERATING_TEMPERATURE,
        "slowdown": Reading.SLOWDOWN_TEMPERATURE,
        "shutdown": Reading.SHUTDOWN_TEMPERATURE,
    }
    memory = {"maximum": Reading.MEMORY_MAX_OPERATING_TEMPERATURE}
    margins = {"slowdown": Reading.SLOWDOWN_MARGIN, "shutdown": Reading.SHUTDOWN_MARGIN}
    return [
        _reading_graph(scope, "Power draw", Reading.POWER, {"limit": Reading.POWER_LIMIT}),
        _reading_graph(scope, "Mean power, from the energy counter", Reading.ENERGY),
        _reading_graph(scope, "Fan", Reading.FAN_SPEED),
        _reading_graph(scope, "Die temperature", Reading.TEMPERATURE, die),
        _reading_graph(scope, "Memory temperature", Reading.MEMORY_TEMPERATURE, memory),
        _reading_graph(scope, "Temperature margin", Reading.TEMPERATURE_MARGIN, margins),
    ]


def clock_panels(scope: DashboardScope) -> list[Panel]:
    others = {
        "memory": Reading.MEMORY_CLOCK,
        "graphics": Reading.GRAPHICS_CLOCK,
        "video": Reading.VIDEO_CLOCK,
    }
    return [
        _reading_graph(scope, "SM clock", Reading.SM_CLOCK),
        _reading_graph(scope, "Other clocks", others),
        _reading_graph(scope, "Performance state", Reading.PERFORMANCE_STATE),
        timeline(
            "Clocks lowered",
            "Whether anything lowers the card's clocks. A power cap under load is normal.",
            [
                Line(
                    scope.aggregate("max", scope.exporter(health.THROTTLED), by=CARD), "GPU {{gpu}}"
                )
            ],
            {0: ("no", styles.GOOD), 1: ("yes", styles.WARNING)},
        ),
        graph(
            "Time with clocks lowered",
            health.THROTTLED_TIME.help,
            [Line(scope.rate(health.THROTTLED_TIME), "GPU {{gpu}} {{reason}}")],
            styles.RATIO,
        ),
    ]


def link_panels(scope: DashboardScope) -> list[Panel]:
    pcie = {"sent": Reading.PCIE_TRANSMIT_RATE, "received": Reading.PCIE_RECEIVE_RATE}
    nvlink = {"sent": Reading.NVLINK_TRANSMITTED, "received": Reading.NVLINK_RECEIVED}
    return [
        _reading_graph(scope, "PCIe traffic", pcie),
        _reading_graph(scope, "PCIe width", Reading.PCIE_LANES, {"most": Reading.PCIE_MAX_LANES}),
        _reading_graph(
            scope, "PCIe speed", Reading.PCIE_GENERATION, {"most": Reading.PCIE_MAX_GENERATION}
        ),
        _reading_graph(scope, "NVLink traffic", nvlink),
        _reading_graph(scope, "NVLinks up", Reading.NVLINKS_ACTIVE, {"all": Reading.NVLINKS}),
        table(
            "NVLink fabric",
            "On systems with NVSwitch. A status of 0 is success.",
            ["gpu"],
            [
                TableColumn(
                    "State",
                    scope.deduplicated(health.SIGNALS[Reading.FABRIC_STATE]),
                    value_names=_FABRIC_STATES,
                ),
                TableColumn("Status", scope.deduplicated(health.SIGNALS[Reading.FABRIC_STATUS])),
                TableColumn(
                    "Health",
                    scope.deduplicated(health.SIGNALS[Reading.FABRIC_HEALTH]),
                    value_names=_FABRIC_HEALTH,
                ),
            ],
            width=8,
        ),
    ]
