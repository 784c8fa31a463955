"""Turns a node's events and readings into each card's health."""

from collections.abc import Iterator, Mapping, Sequence

from msgspec import Struct

from gputally.config.health_rules import Rule, xid_reason
from gputally.model.allocations import Holder
from gputally.model.devices import Card, CardState, Reading
from gputally.model.grouping import group_by
from gputally.model.health import Action, CardHealth, DeviceErrors, Fault, InitFailure, Verdict
from gputally.node.health import verdict, xids
from gputally.node.health.conditions import recovery_reason
from gputally.node.health.log_lines import DriverEvent, EventSource, pci_address
from gputally.node.health.verdict import CardHistory, Occurrence, rule_for
from gputally.node.health.xids import XidCounts
from gputally.node.nvml.messages import XID_EVENTS, DriverSample

_NVLINK5_XIDS = range(144, 151)


class CardUser(Struct, frozen=True):
    """This is a process on a card or, with no PID, a container that was given the card."""

    uuid: str
    holder: Holder | None
    pid: int | None = None
    gpu_instance: int | None = None


class HealthInputs(Struct, frozen=True):
    cards: Sequence[Card]
    sample: DriverSample
    log_events: Sequence[DriverEvent] | None  # None while the kernel log cannot be read
    users: tuple[CardUser, ...]


class HealthMemory(Struct, frozen=True):
    xid_counts: XidCounts = XidCounts()
    histories: Mapping[str, CardHistory] = {}
    # An Xid often kills its process, which only the last cycle has then seen.
    users: tuple[CardUser, ...] = ()
    init_failures: Mapping[str, InitFailure] = {}  # by PCI address


class Assessment(Struct, frozen=True):
    cards: tuple[CardHealth, ...]
    other_devices: tuple[DeviceErrors, ...]


def step(
    memory: HealthMemory,
    inputs: HealthInputs,
    rules: Mapping[str, Rule],
    same_xid_within: float,
    now: float,
) -> tuple[HealthMemory, Assessment]:
    devices = {card.uuid: pci_address(card.pci_bus_id) or card.uuid for card in inputs.cards}
    from_nvml = [
        DriverEvent(
            devices.get(xid.uuid, xid.uuid),
            xid.code,
            xid.at,
            EventSource.NVML,
            gpu_instance=xid.gpu_instance,
        )
        for xid in inputs.sample.xids
    ]
    from_log = [
        event
        for event in inputs.log_events or ()
        if event.origin is not EventSource.LOG_INIT_FAILURE
    ]
    events = [*from_nvml, *from_log]
    xid_counts, current = xids.step(memory.xid_counts, events, same_xid_within, now)
    counts = group_by(sorted(xid_counts.counts), lambda key: (key.device, key.switch))
    users = (*memory.users, *inputs.users)
    histories, cards = {}, []
    for card in inputs.cards:
        device = devices[card.uuid]
        own = [user for user in users if user.uuid == card.uuid]
        happened = list(_occurrences(card, device, current, own, rules))
        before = memory.histories.get(card.uuid, CardHistory())
        unloaded = inputs.sample.unloaded
        history = verdict.step(before, card, happened, unloaded, rules, now, inputs.cards)
        histories[card.uuid] = history
        findings = verdict.findings(history, rules)
        worst: str | None = findings[0].verdict if findings else Verdict.HEALTHY
        if not card.readings and worst == Verdict.HEALTHY:
            worst = None
        watched = inputs.log_events is not None or _nvml_sends_every_xid(card)
        counted = tuple(xid_counts.counts[key] for key in counts[device, False])
        cards.append(CardHealth(card.uuid, worst, findings, counted, watched))
    failures = _init_failures(memory.init_failures, inputs)
    others = tuple(_other_devices(xid_counts, failures, set(devices.values())))
    remembered = HealthMemory(xid_counts, histories, inputs.users, failures)
    return remembered, Assessment(tuple(cards), others)


def _nvml_sends_every_xid(card: Card) -> bool:
    """A MIG instance's Xids need the monitor privilege, and so does reading its placement."""
    if card.state != CardState.UP or XID_EVENTS in card.missing:
        return False
    return not card.mig_slices or any(part.placement is not None for part in card.instances)


def _init_failures(
    before: Mapping[str, InitFailure], inputs: HealthInputs
) -> dict[str, InitFailure]:
    """Old log lines count too, unless the card answers now and so has started since."""
    logged = {
        event.device: InitFailure(event.at, event.init_codes)
        for event in inputs.log_events or ()
        if event.origin is EventSource.LOG_INIT_FAILURE
    }
    up = {pci_address(card.pci_bus_id) for card in inputs.cards if card.state == CardState.UP}
    failures = {**before, **logged}
    return {address: failure for address, failure in failures.items() if address not in up}


def _other_devices(
    xid_counts: XidCounts, failures: Mapping[str, InitFailure], card_addresses: set[str]
) -> Iterator[DeviceErrors]:
    keys = (
        key for key in sorted(xid_counts.counts) if key.switch or key.device not in card_addresses
    )
    by_device = group_by(keys, lambda key: (key.device, key.switch))
    for address, switch in sorted({*by_device, *((address, False) for address in failures)}):
        counted = tuple(xid_counts.counts[key] for key in by_device[address, switch])
        yield DeviceErrors(address, switch, counted, None if switch else failures.get(address))


def _occurrences(
    card: Card,
    device: str,
    events: Sequence[DriverEvent],
    users: Sequence[CardUser],
    rules: Mapping[str, Rule],
) -> Iterator[tuple[Occurrence, float]]:
    own = [event for event in events if event.device == device and not event.switch]
    with_pid = {event.code for event in own if event.pid}
    for event in own:
        if event.code in with_pid and not event.pid:
            continue  # The log reports the same Xid with its PID.
        reason = xid_reason(event.code)
        rule = rule_for(reason, rules)
        caused_by_job = rule.fault is Fault.APPLICATION or rule.action is Action.RESTART_JOB
        yield (
            Occurrence(reason, _responsible_holder(event, users) if caused_by_job else None),
            event.at,
        )
        if event.fatal and event.code in _NVLINK5_XIDS:
            yield Occurrence("nvlink_fatal"), event.at
        # Where the driver can be asked, its answer now is better than a line of the log.
        asked = recovery_reason(event.recovery_action)
        if asked and Reading.RECOVERY_ACTION not in card.readings:
            yield Occurrence(asked), event.at
    if card.readings.get(Reading.NVLINKS):
        yield from (
            (Occurrence("nvswitch_fatal"), event.at)
            for event in events
            if event.switch and event.fatal
        )


def _responsible_holder(event: DriverEvent, users: Sequence[CardUser]) -> Holder | None:
    """Returns the owner of the event's PID or, if it has none, the card's only user."""
    by_pid = {user.holder for user in users if user.pid and user.pid == event.pid}
    inside = {
        user.holder
        for user in users
        if event.gpu_instance is None or user.gpu_instance == event.gpu_instance
    }
    suspects = by_pid if event.pid else inside
    return suspects.pop() if len(suspects) == 1 else None
