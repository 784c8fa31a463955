"""Finds the RDMA ports that were up and have gone down, for good or for a moment."""

from collections.abc import Collection, Mapping, Sequence

from msgspec import Struct
from msgspec.structs import replace

from gputally.model.hardware import NodeFinding, NodeReason, PortCounter, RdmaPort
from gputally.model.health import Action, Fault, Verdict
from gputally.model.text import plural
from gputally.node.sysfs.rdma import ETHERNET


class PortHistory(Struct, frozen=True):
    last: RdmaPort  # as it was when its state could last be read
    was_up: bool
    down_since: float | None = None  # None if it is up, or was down when it was first read
    drops: int = 0  # losses of the link, each within the hold time of the one before
    first_drop: float | None = None
    last_drop: float | None = None


PortKey = tuple[str, str]
Histories = Mapping[PortKey, PortHistory]

_GONE = "gone from /sys/class/infiniband"


def step(
    before: Histories, ports: Sequence[RdmaPort], moved: Collection[str], hold: float, now: float
) -> tuple[Histories, list[NodeFinding]]:
    """`moved` are the PCI addresses of working adapters that a pod or a virtual machine took."""
    # A virtual function comes and goes with its pod, and its link is its parent's.
    current = {_key(port): port for port in ports if not port.virtual_function}
    for key, history in before.items():
        if key not in current and history.was_up and history.last.pci_address not in moved:
            current[key] = replace(history.last, up=False, state=_GONE, physical_state="")
    after = {}
    for key, port in current.items():
        if port.up is not None:
            after[key] = _next(before[key], port, hold, now) if key in before else _first(port)
        elif key in before:
            after[key] = before[key]
    findings = (_finding(history, hold, now) for history in after.values())
    # An adapter that has gone may have left its name to another.
    by_name = {(finding.device, finding.port): finding for finding in findings if finding}
    return after, list(by_name.values())


def _key(port: RdmaPort) -> PortKey:
    """A device can be renamed, but keeps its address."""
    return port.pci_address or port.device, port.port


def _first(port: RdmaPort) -> PortHistory:
    """Uses the port's counters to tell a failed link from one that was never cabled."""
    if port.link_layer == ETHERNET:
        # A driver may count a loss of carrier as it starts, so that count proves nothing.
        used = bool(port.counters.get(PortCounter.RECEIVED_BYTES))
    else:
        switched_off = port.physical_state == "Disabled"
        used = bool(port.counters.get(PortCounter.LINK_DOWNS)) and not switched_off
    return PortHistory(port, was_up=bool(port.up) or used)


def _next(history: PortHistory, port: RdmaPort, hold: float, now: float) -> PortHistory:
    if not history.was_up:
        # A link may train several times on its way up, which is no loss of a working link.
        return PortHistory(port, was_up=bool(port.up))
    if history.last.up:
        counts = [reading.counters.get(PortCounter.LINK_DOWNS) for reading in (history.last, port)]
        counted_drops = 0 if counts[0] is None or counts[1] is None else counts[1] - counts[0]
        drops = max(counted_drops, 0 if port.up else 1)
        down_since = None if port.up else now
    else:
        drops, down_since = 0, None if port.up else history.down_since
    after = replace(history, last=port, down_since=down_since)
    if drops and _dropped_lately(history, hold, now):
        return replace(after, drops=history.drops + drops, last_drop=now)
    if drops:
        return replace(after, drops=drops, first_drop=now, last_drop=now)
    return after


def _dropped_lately(history: PortHistory, hold: float, now: float) -> bool:
    return history.last_drop is not None and now - history.last_drop < hold


def _finding(history: PortHistory, hold: float, now: float) -> NodeFinding | None:
    port = history.last
    kind = "RoCE" if port.link_layer == ETHERNET else port.link_layer or "RDMA"
    name = f"{kind} port {port.port} of {port.device}"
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
