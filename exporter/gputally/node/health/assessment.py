"""Pure: a node's events and readings, turned into each card's health."""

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
    """A process on a card, or with no pid, a container that was given it."""

    uuid: str
    holder: Holder | None
    pid: int | None = None
    gpu_instance: int | None = None


class HealthInputs(Struct, frozen=True):
    cards: Sequence[Card]
    sample: DriverSample
    log_events: Sequence[DriverEvent] | None  # None while the kernel log cannot be read
    tenants: tuple[CardUser, ...]


class HealthMemory(Struct, frozen=True):
    book: XidCounts = XidCounts()
    histories: Mapping[str, CardHistory] = {}
    # An Xid often kills its process, which only the last cycle has then seen.
    tenants: tuple[CardUser, ...] = ()
    init_failures: Mapping[str, InitFailure] = {}  # by PCI address


class Assessment(Struct, frozen=True):
    cards: tuple[CardHealth, ...]
    other_devices: tuple[DeviceErrors, ...]


def step(
    memory: HealthMemory,
    signals: HealthInputs,
    rules: Mapping[str, Rule],
    same_xid_within: float,
    now: float,
) -> tuple[HealthMemory, Assessment]:
    devices = {card.uuid: pci_address(card.pci_bus_id) or card.uuid for card in signals.cards}
    from_nvml = [
        DriverEvent(
            devices.get(x.uuid, x.uuid), x.code, x.at, EventSource.NVML, gpu_instance=x.gpu_instance
        )
        for x in signals.sample.xids
    ]
    from_log = [e for e in signals.log_events or () if e.origin is not EventSource.LOG_INIT_FAILURE]
    events = [*from_nvml, *from_log]
    book, current = xids.step(memory.book, events, same_xid_within, now)
    counts = group_by(sorted(book.counts), lambda key: (key.device, key.switch))
    tenants = (*memory.tenants, *signals.tenants)
    histories, cards = {}, []
    for card in signals.cards:
        device = devices[card.uuid]
        own = [each for each in tenants if each.uuid == card.uuid]
        happened = list(_occurrences(card, device, current, own, rules))
        before = memory.histories.get(card.uuid, CardHistory())
        unloaded = signals.sample.unloaded
        history = verdict.step(before, card, happened, unloaded, rules, now, signals.cards)
        histories[card.uuid] = history
        findings = verdict.findings(history, rules)
        worst: str | None = findings[0].verdict if findings else Verdict.HEALTHY
        if not card.readings and worst == Verdict.HEALTHY:
            worst = None
        watched = signals.log_events is not None or _nvml_sends_every_xid(card)
        counted = tuple(book.counts[key] for key in counts[device, False])
        cards.append(CardHealth(card.uuid, worst, findings, counted, watched))
    failures = _init_failures(memory.init_failures, signals)
    others = tuple(_other_devices(book, failures, set(devices.values())))
    remembered = HealthMemory(book, histories, signals.tenants, failures)
    return remembered, Assessment(tuple(cards), others)


def _nvml_sends_every_xid(card: Card) -> bool:
    """A MIG instance's Xids need the monitor privilege, and so does reading its placement."""
    if card.state != CardState.UP or XID_EVENTS in card.missing:
        return False
    return not card.mig_slices or any(part.placement is not None for part in card.instances)


def _init_failures(
    before: Mapping[str, InitFailure], signals: HealthInputs
) -> dict[str, InitFailure]:
    """Old lines count too: a card that has started since then answers, and so is dropped."""
    logged = {
        event.device: InitFailure(event.at, event.init_codes)
        for event in signals.log_events or ()
        if event.origin is EventSource.LOG_INIT_FAILURE
    }
    up = {pci_address(card.pci_bus_id) for card in signals.cards if card.state == CardState.UP}
    failures = {**before, **logged}
    return {address: failure for address, failure in failures.items() if address not in up}


def _other_devices(
    book: XidCounts, failures: Mapping[str, InitFailure], card_addresses: set[str]
) -> Iterator[DeviceErrors]:
    keys = (key for key in sorted(book.counts) if key.switch or key.device not in card_addresses)
    by_device = group_by(keys, lambda key: (key.device, key.switch))
    for address, switch in sorted({*by_device, *((address, False) for address in failures)}):
        counted = tuple(book.counts[key] for key in by_device[address, switch])
        yield DeviceErrors(address, switch, counted, None if switch else failures.get(address))


def _occurrences(
    card: Card,
    device: str,
    events: Sequence[DriverEvent],
    tenants: Sequence[CardUser],
    rules: Mapping[str, Rule],
) -> Iterator[tuple[Occurrence, float]]:
    own = [each for each in events if each.device == device and not each.switch]
    with_pid = {each.code for each in own if each.pid}
    for event in own:
        if event.code in with_pid and not event.pid:
            continue  # NVML's word of what the log tells more fully
        reason = xid_reason(event.code)
        rule = rule_for(reason, rules)
        its_own_job = rule.fault is Fault.APPLICATION or rule.action is Action.RESTART_JOB
        yield (
            Occurrence(reason, _responsible_holder(event, tenants) if its_own_job else None),
            event.at,
        )
        if event.fatal and event.code in _NVLINK5_XIDS:
            yield Occurrence("nvlink_fatal"), event.at
        # Where the driver can be asked, its answer now is better than a line of the log.
        asked = recovery_reason(event.recovery_action)
        if asked and Reading.RECOVERY_ACTION not in card.readings:
            yield Occurrence(asked), event.at
    if card.readings.get(Reading.NVLINKS):
        yield from ((Occurrence("nvswitch_fatal"), e.at) for e in events if e.switch and e.fatal)


def _responsible_holder(event: DriverEvent, tenants: Sequence[CardUser]) -> Holder | None:
    """The owner of the pid if that was a process of this card; with no pid, its only tenant."""
    by_pid = {each.holder for each in tenants if each.pid and each.pid == event.pid}
    inside = {
        each.holder
        for each in tenants
        if event.gpu_instance is None or each.gpu_instance == event.gpu_instance
    }
    suspects = by_pid if event.pid else inside
    return suspects.pop() if len(suspects) == 1 else None
