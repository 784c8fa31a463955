"""Joins one cycle's inputs, and what is remembered of the last cycle, into a NodeReport."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from msgspec import Struct, field
from msgspec.structs import replace

from gputally.config.health_rules import DEFAULT_RULES, Rule
from gputally.config.settings import Idle
from gputally.model.allocations import Allocation, Holder, Offer
from gputally.model.devices import Card
from gputally.model.grouping import group_by
from gputally.model.moments import Moment
from gputally.model.report import (
    REPORT_VERSION,
    CardTally,
    Holding,
    NodeReport,
    ProcessUse,
    stale_seconds,
)
from gputally.model.sources import Source
from gputally.node import known_cards
from gputally.node.activity import Activities, Activity
from gputally.node.allocating import allocate, offers
from gputally.node.health import assessment
from gputally.node.health.assessment import CardUser, HealthInputs, HealthMemory
from gputally.node.health.log_lines import DriverEvent
from gputally.node.holdings import card_holdings, is_offered, taken_of
from gputally.node.kubelet import KubeletListing
from gputally.node.measuring import CardUseMeter, unattributed_use
from gputally.node.nvml.messages import CardSample, DriverSample
from gputally.node.owners import ProcessOwner
from gputally.sharing.node_context import NodeContext, ProcessLocation


class Settings(Struct, frozen=True):
    node: str
    interval: float
    idle_threshold: float = Idle().threshold
    per_process: bool = False
    simulated: bool = False
    rules: Mapping[str, Rule] = field(default_factory=lambda: DEFAULT_RULES)


class Inputs(Struct, frozen=True):
    sample: DriverSample
    owners: Mapping[int, ProcessOwner]
    kubelet: KubeletListing | None
    api: NodeContext  # what the API server says, which is only the node's name when there is none
    sources: tuple[Source, ...]
    log_events: Sequence[DriverEvent] | None = None
    host_pids: bool | None = None  # whether the exporter is in the host's PID namespace


class ReportMemory(Struct, frozen=True):
    at: Moment = 0.0
    cards: tuple[Card, ...] = ()
    activities: Activities = {}
    health: HealthMemory = HealthMemory()


def step(
    memory: ReportMemory, inputs: Inputs, settings: Settings, now: float
) -> tuple[ReportMemory, NodeReport]:
    samples = known_cards.step(memory.cards, inputs.sample)
    cards = tuple(sample.card for sample in samples)
    meters = {
        sample.card.uuid: CardUseMeter(sample, inputs.owners, inputs.host_pids)
        for sample in samples
    }
    context = replace(
        inputs.api, cards=cards, process_locations=_process_locations(samples, inputs.owners)
    )
    allocated = allocate(
        context, inputs.kubelet, {uuid for uuid, meter in meters.items() if meter.has_mps}
    )
    on_card = group_by(allocated.allocations, lambda allocation: allocation.uuid)
    offered = offers(context, inputs.kubelet)
    # After a pause, or a step of the clock, nobody was watching.
    earlier = memory.activities if 0 <= now - memory.at <= stale_seconds(settings.interval) else {}
    holdings: list[Holding] = []
    tallies = []
    for card in cards:
        meter = meters[card.uuid]
        held = card_holdings(
            card,
            meter,
            on_card=on_card[card.uuid],
            allocated=allocated,
            earlier=earlier,
            idle_threshold=settings.idle_threshold,
            now=now,
        )
        holdings += held
        taken = taken_of(card, held, allocated) if inputs.kubelet else None
        unattributed = unattributed_use(card.readings, [holding.use for holding in held])
        offer = offered.get(card.uuid, Offer())
        tallies.append(
            CardTally(
                uuid=card.uuid,
                offer=offer,
                taken=taken,
                host=meter.host(),
                unattributed=unattributed,
                offered=is_offered(card, offer, inputs.kubelet),
            )
        )
    users = _card_users(samples, inputs.owners, allocated.allocations)
    signals = HealthInputs(cards, inputs.sample, inputs.log_events, users)
    health, assessed = assessment.step(
        memory.health,
        signals,
        settings.rules,
        stale_seconds(settings.interval),
        now,
    )
    report = NodeReport(
        version=REPORT_VERSION,
        node=settings.node,
        taken_at=now,
        interval_seconds=settings.interval,
        simulated=settings.simulated,
        sources=(*_driver_sources(inputs, meters), *inputs.sources),
        driver=inputs.sample.driver,
        cards=cards,
        tallies=tuple(tallies),
        holdings=tuple(holdings),
        unresolved=allocated.unresolved if inputs.kubelet else None,
        processes=_processes(samples, inputs.owners) if settings.per_process else (),
        health=assessed.cards,
        other_devices=assessed.other_devices,
        driver_failed=inputs.sample.driver_failed,
    )
    activities = {
        (holding.holder, holding.uuid): Activity(holding.observed_since, holding.last_active)
        for holding in holdings
    }
    return ReportMemory(now, cards, activities, health), report


def _card_users(
    samples: Sequence[CardSample],
    owners: Mapping[int, ProcessOwner],
    allocations: Sequence[Allocation],
) -> tuple[CardUser, ...]:
    running = (
        CardUser(sample.card.uuid, owners[process.pid].holder, process.pid, process.gpu_instance)
        for sample in samples
        for process in sample.processes or ()
    )
    given = (
        CardUser(allocation.uuid, allocation.holder, None, instance)
        for allocation in allocations
        for instance in allocation.gpu_instances or (None,)
    )
    return (*running, *given)


def _process_locations(
    samples: Sequence[CardSample], owners: Mapping[int, ProcessOwner]
) -> dict[Holder, frozenset[ProcessLocation]]:
    seen: defaultdict[Holder, frozenset[ProcessLocation]] = defaultdict(frozenset)
    for sample in samples:
        for process in sample.processes or ():
            if holder := owners[process.pid].holder:
                seen[holder] |= {ProcessLocation(sample.card.uuid, process.gpu_instance)}
    return dict(seen)


def _driver_sources(inputs: Inputs, meters: Mapping[str, CardUseMeter]) -> tuple[Source, Source]:
    problems = [owner.problem for owner in inputs.owners.values() if owner.problem]
    # On a hypervisor the work is that of VMs, which are not processes of the card.
    cards = [sample.card for sample in inputs.sample.cards if not sample.card.vgpus]
    if (
        any(card.uuid in meters and meters[card.uuid].hides_memory for card in cards)
        and not inputs.owners
        and not inputs.host_pids
    ):
        advice = "is hostPID set?" if inputs.host_pids is None else "hostPID is not set"
        problems.append(f"a card is in use and lists no process: {advice}")
    if inputs.sample.problem:
        problems.append("NVML cannot be read")
    return (
        Source("nvml", not inputs.sample.problem, inputs.sample.problem),
        Source("processes", not problems, problems[0] if problems else ""),
    )


def _processes(
    samples: Sequence[CardSample], owners: Mapping[int, ProcessOwner]
) -> tuple[ProcessUse, ...]:
    uses = {
        (sample.card.uuid, process.pid): process.use
        for sample in samples
        for process in sample.processes or ()
    }
    return tuple(
        ProcessUse(uuid, pid, owners[pid].command, owners[pid].holder, use)
        for (uuid, pid), use in uses.items()
    )
