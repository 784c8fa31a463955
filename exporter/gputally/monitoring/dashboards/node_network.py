"""The node dashboard's row on InfiniBand and RoCE ports, and its count of cards."""

from gputally.metrics.catalogue import hardware
from gputally.model.hardware import PortCounter
from gputally.monitoring.dashboards import styles
from gputally.monitoring.dashboards.panels import Line, Panel, TableColumn, graph, table, timeline
from gputally.monitoring.dashboards.scope import DashboardScope

_PORT_LEGEND = "{{device}}/{{port}}"
_TRAFFIC = {"sent": PortCounter.TRANSMITTED_BYTES, "received": PortCounter.RECEIVED_BYTES}
_ERRORS = {
    "link lost": PortCounter.LINK_DOWNS,
    "link retrained": PortCounter.LINK_RECOVERIES,
    "symbol errors": PortCounter.SYMBOL_ERRORS,
    "receive errors": PortCounter.RECEIVE_ERRORS,
    "discards": PortCounter.TRANSMIT_DISCARDS,
}
_RETRIES = {
    "timeouts": PortCounter.ACK_TIMEOUTS,
    "out of order": PortCounter.SEQUENCE_ERRORS,
    "congestion notices": PortCounter.CONGESTION_NOTICES,
}
# A port with no cable is down too, and is no fault.
_LINK: styles.ValueNames = {0: ("down", styles.PLAIN), 1: ("up", styles.GOOD)}


def network_panels(scope: DashboardScope) -> list[Panel]:
    def rates(title: str, description: str, counters: dict[str, PortCounter], unit: str) -> Panel:
        lines = [
            Line(scope.rate(hardware.COUNTERS[counter]), f"{_PORT_LEGEND} {name}")
            for name, counter in counters.items()
        ]
        return graph(title, description, lines, unit, width=8)

    waiting = {"": PortCounter.TRANSMIT_WAIT_TICKS}
    return [
        table(
            "Ports in trouble",
            "Ports that were up, and are down or have lately lost their link.",
            ["device", "port", "reason"],
            [TableColumn("", scope.deduplicated(hardware.FINDING, 'device!=""'))],
            width=8,
        ),
        timeline(
            "Port state",
            "Empty on a node without RDMA. A port with no cable is down, which is no fault.",
            [Line(scope.deduplicated(hardware.PORT_UP), _PORT_LEGEND)],
            _LINK,
            width=8,
        ),
        graph(
            "Port rate",
            "A port below its peers has trained at a lower speed or width.",
            [Line(scope.deduplicated(hardware.PORT_RATE), _PORT_LEGEND)],
            "Bps",
            width=8,
        ),
        rates("RDMA traffic", "On mlx5, other traffic is not counted.", _TRAFFIC, "Bps"),
        rates("Port errors", "New errors on the link.", _ERRORS, "cps"),
        rates("Retries and congestion", "From mlx5's own counters.", _RETRIES, "cps"),
        rates("Waiting to send", "Ticks without credit from the switch.", waiting, "cps"),
        table(
            "Ports",
            hardware.PORT_INFO.help,
            [label for label in hardware.PORT_INFO.labels if label != "node"],
            [TableColumn("", scope.deduplicated(hardware.PORT_INFO))],
            sort="device",
            ascending=True,
            width=16,
        ),
    ]


def bus_panel(scope: DashboardScope) -> Panel:
    return graph(
        "Cards on the PCI bus",
        "Missing cards are on the bus, and the driver does not list them.",
        [
            Line(scope.deduplicated(hardware.EXPECTED), "expected"),
            Line(scope.deduplicated(hardware.MISSING), "missing"),
            Line(scope.deduplicated(hardware.LENT_OUT), "kept for virtual machines"),
        ],
        width=24,
    )
