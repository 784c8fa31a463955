"""The node dashboard's row on InfiniBand and RoCE ports, and its count of cards."""

from gputally.metrics.catalogue import hardware
from gputally.model.hardware import PortCounter
from gputally.monitoring.dashboards import looks
from gputally.monitoring.dashboards.panels import Line, Panel, TableColumn, graph, table, timeline
from gputally.monitoring.dashboards.scope import Scope

_PORT = "{{device}}/{{port}}"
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
_LINK: looks.Words = {0: ("down", looks.PLAIN), 1: ("up", looks.GOOD)}


def network_panels(s: Scope) -> list[Panel]:
    def rates(title: str, about: str, counters: dict[str, PortCounter], unit: str) -> Panel:
        lines = [
            Line(s.rate(hardware.COUNTERS[counter]), f"{_PORT} {name}")
            for name, counter in counters.items()
        ]
        return graph(title, about, lines, unit, width=8)

    waiting = {"": PortCounter.TRANSMIT_WAIT_TICKS}
    return [
        table(
            "Ports in trouble",
            "Ports that were up, and are down or have lately lost their link.",
            ["device", "port", "reason"],
            [TableColumn("", s.exporter(hardware.FINDING, 'device!=""'))],
            width=8,
        ),
        timeline(
            "Port state",
            "Empty on a node without RDMA. A port with no cable is down, which is no fault.",
            [Line(s.exporter(hardware.PORT_UP), _PORT)],
            _LINK,
            width=8,
        ),
        graph(
            "Port rate",
            "A port below its peers has trained at a lower speed or width.",
            [Line(s.exporter(hardware.PORT_RATE), _PORT)],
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
            [TableColumn("", s.exporter(hardware.PORT_INFO))],
            sort="device",
            ascending=True,
            width=16,
        ),
    ]


def bus_panel(s: Scope) -> Panel:
    return graph(
        "Cards on the PCI bus",
        "Missing cards are on the bus, and the driver does not list them.",
        [
            Line(s.exporter(hardware.EXPECTED), "expected"),
            Line(s.exporter(hardware.MISSING), "missing"),
            Line(s.exporter(hardware.LENT_OUT), "kept for virtual machines"),
        ],
        width=24,
    )
