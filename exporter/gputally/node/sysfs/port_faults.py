"""Finds the RDMA ports that were up and have gone down, for good or for a moment."""

from collections.abc import Collection, Mapping, Sequence

from msgspec import Struct
from msgspec.structs import replace

from gputally.model.hardware import NodeFinding, NodeReason, PortCounter, RdmaPort
from gputally.model.health import Action, Fault, Verdict
from gputally.model.moments import Moment
from gputally.model.text import plural
from gputally.node.sysfs.rdma import ETHERNET, INFINIBAND


class PortHistory(Struct, frozen=True):
    last: RdmaPort  # as it was when its state could last be read
    was_up: bool
    down_since: Moment | None = None  # None if it is up, or was down when it was first read
    drops: int = 0  # losses of the link, each within the hold time of the one before
    first_drop: Moment | None = None
    last_drop: Moment | None = None
    link_downs: int | None = None  # the count when it could last be read


PortKey = tuple[str, str, str]
Histories = Mapping[PortKey, PortHistory]

_GONE = "gone from /sys/class/infiniband"
_KINDS = {INFINIBAND: "InfiniBand", ETHERNET: "RoCE"}  # EFA's link layer is `Unknown`


def step(
    before: Histories, ports: Sequence[RdmaPort], moved: Collection[str], hold: float, now: float
) -> tuple[Histories, list[NodeFinding]]:
    """`moved` are the PCI addresses of working adapters that a pod or a virtual machine took."""
    # A virtual function comes and goes with its pod, and its link is its parent's.
    current = {_key(port): port for port in ports if not port.virtual_function}
    absent = {key: history for key, history in before.items() if key not in current}
    # A device can be renamed, but keeps its address.
    renamed = {(key[0], key[2]): history for key, history in absent.items() if key[0]}
    working = {"", *moved, *(port.pci_address for port in ports)}  # Soft-RoCE has no adapter.
    for key, history in absent.items():
        if history.was_up and history.last.pci_address not in working:
            current[key] = replace(history.last, up=False, state=_GONE, physical_state="")
    after = {}
    for key, port in current.items():
        earlier = before.get(key) or renamed.get((port.pci_address, port.port))
        if port.up is not None:
            after[key] = _next(earlier, port, hold, now) if earlier else _first(port)
        elif earlier:
            after[key] = earlier
    findings = (_finding(history, hold, now) for history in after.values())
    # An adapter that has gone may have left its name to another.
    by_name = {(finding.device, finding.port): finding for finding in findings if finding}
    return after, list(by_name.values())


def _key(port: RdmaPort) -> PortKey:
    return port.pci_address, port.device, port.port


def _afresh(port: RdmaPort, was_up: bool) -> PortHistory:
    return PortHistory(port, was_up, link_downs=port.counters.get(PortCounter.LINK_DOWNS))


def _first(port: RdmaPort) -> PortHistory:
    """Uses the port's counters to tell a failed link from one that was never cabled."""
    if port.link_layer == INFINIBAND:
        switched_off = port.physical_state == "Disabled"
        used = bool(port.counters.get(PortCounter.LINK_DOWNS))
    else:
        switched_off = port.interface_on is False
        # A driver may count a loss of carrier as it starts, so that count proves nothing.
        used = bool(port.counters.get(PortCounter.RECEIVED_BYTES))
    return _afresh(port, bool(port.up) or (used and not switched_off))


def _next(history: PortHistory, port: RdmaPort, hold: float, now: float) -> PortHistory:
    # The kernel switches an interface off as it moves it into a pod or out of one.
    moved = history.last.up and port.interface_on != history.last.interface_on
    # A link may train several times on its way up, which is no loss of a working link.
    if not history.was_up or moved or port.interface_on is False:
        return _afresh(port, bool(port.up))
    downs = port.counters.get(PortCounter.LINK_DOWNS)
    if history.last.up:
        counted = 0 if downs is None or history.link_downs is None else downs - history.link_downs
        drops = max(counted, 0 if port.up else 1)
        down_since = None if port.up else now
        # A loss that was seen must not be counted again when the count can next be read.
        downs = history.link_downs if downs is None and port.up else downs
    else:
        drops, down_since = 0, None if port.up else history.down_since
    after = replace(history, last=port, down_since=down_since, link_downs=downs)
    if drops and _dropped_lately(history, hold, now):
        return replace(after, drops=history.drops + drops, last_drop=now)
    if drops:
        return replace(after, drops=drops, first_drop=now, last_drop=now)
    return after


def _dropped_lately(history: PortHistory, hold: float, now: float) -> bool:
    return history.last_drop is not None and now - history.last_drop < hold


def _finding(history: PortHistory, hold: float, now: float) -> NodeFinding | None:
    port = history.last
    name = f"{_KINDS.get(port.link_layer, 'RDMA')} port {port.port} of {port.device}"
    if history.was_up and not port.up:
        reason, verdict, since = NodeReason.RDMA_PORT_DOWN, Verdict.FAILED, history.down_since
        message = f"{name} was up, and is down"
    elif _dropped_lately(history, hold, now):
        reason, verdict, since = NodeReason.RDMA_PORT_FLAPPING, Verdict.DEGRADED, history.first_drop
        message = f"{name} has lost its link {plural(history.drops, 'time')}, and is up again"
    else:
        return None
    evidence = [f"its state is {', '.join(filter(None, (port.state, port.physical_state)))}"]
    if (downs := port.counters.get(PortCounter.LINK_DOWNS)) is not None:
        evidence.append(f"its count of lost links is {downs}")
    return NodeFinding(
        reason=reason,
        verdict=verdict,
        fault=Fault.HARDWARE,
        action=Action.NONE,
        message=message,
        since=since,
        evidence=tuple(evidence),
        device=port.device,
        port=port.port,
    )
