"""Pure: one cycle's inputs, and what is remembered of the last, joined into a NodeReport."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from msgspec import Struct, field
from msgspec.structs import replace

from gputally.config.health_rules import DEFAULT_RULES, Rule
from gputally.config.settings import Idle
from gputally.model.allocations import Allocation, Holder, Mode, Offer
from gputally.model.devices import Card
from gputally.model.grouping import group_by
from gputally.model.maybe import total
from gputally.model.report import (
    REPORT_VERSION,
    CardTally,
    Holding,
    NodeReport,
    ProcessUse,
    Standing,
    Taken,
    stale_seconds,
)
from gputally.model.sources import Source
from gputally.node import activity, known_cards
from gputally.node.activity import Activities, Activity
from gputally.node.allocating import Allocated, allocate, offers
from gputally.node.health import assessment
from gputally.node.health.assessment import CardUser, HealthInputs, HealthMemory
from gputally.node.health.log_lines import DriverEvent
from gputally.node.kubelet import KubeletListing
from gputally.node.measuring import CardUseMeter, unattributed_use
from gputally.node.nvml.messages import CardSample, DriverSample
from gputally.node.owners import ProcessOwner
from gputally.sharing.node_context import NodeContext, ProcessLocation

# In these modes no core limit means that no cores are set aside.
_UNCAPPED_IS_ZERO = (Mode.HAMI, Mode.VOLCANO_VGPU, Mode.XGPU)


class Settings(Struct, frozen=True):
    node: str
    interval: float
    idle_threshold: float = Idle().threshold
    per_process: bool = False
    simulated: bool = False
    rules: Mapping[str, Rule] = field(default_factory=lambda: DEFAULT_RULES)


class Inputs(Struct, frozen=True):
    sample: DriverSample
    identities: Mapping[int, ProcessOwner]
    kubelet: KubeletListing | None
    api: NodeContext  # what the API server says, which is only the node's name when there is none
    sources: tuple[Source, ...]
    log_events: Sequence[DriverEvent] | None = None
    host_pids: bool | None = None  # whether the exporter is in the host's PID namespace


class ReportMemory(Struct, frozen=True):
    at: float = 0.0
    cards: tuple[Card, ...] = ()
    activities: Activities = {}
    health: HealthMemory = HealthMemory()


def step(
    memory: ReportMemory, inputs: Inputs, settings: Settings, now: float
) -> tuple[ReportMemory, NodeReport]:
    samples = known_cards.step(memory.cards, inputs.sample)
    cards = tuple(each.card for each in samples)
    meters = {
        each.card.uuid: CardUseMeter(each, inputs.identities, inputs.host_pids) for each in samples
    }
    context = replace(
        inputs.api, cards=cards, process_locations=_process_locations(samples, inputs.identities)
    )
    allocated = allocate(
        context, inputs.kubelet, {u for u, meter in meters.items() if meter.has_mps}
    )
    on_card = group_by(allocated.allocations, lambda each: each.uuid)
    offered = offers(context, inputs.kubelet)
    # After a pause, or a step of the clock, nobody was watching.
    earlier = memory.activities if 0 <= now - memory.at <= stale_seconds(settings.interval) else {}
    holdings: list[Holding] = []
    tallies = []
    for card in cards:
        meter = meters[card.uuid]
        held = _holdings(card, meter, on_card[card.uuid], allocated, earlier, settings, now)
        holdings += held
        taken = _taken(card, held, allocated) if inputs.kubelet else None
        unattributed = unattributed_use(card.readings, [each.use for each in held])
        offer = offered.get(card.uuid, Offer())
        is_offered = _is_offered(card, offer, inputs.kubelet)
        tallies.append(CardTally(card.uuid, offer, taken, meter.host(), unattributed, is_offered))
    tenants = _tenants(samples, inputs.identities, allocated.allocations)
    signals = HealthInputs(cards, inputs.sample, inputs.log_events, tenants)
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
        processes=_processes(samples, inputs.identities) if settings.per_process else (),
        health=assessed.cards,
        other_devices=assessed.other_devices,
        driver_failed=inputs.sample.driver_failed,
    )
    activities = {(h.holder, h.uuid): Activity(h.observed_since, h.last_active) for h in holdings}
    return ReportMemory(now, cards, activities, health), report


def _is_offered(card: Card, offer: Offer, kubelet: KubeletListing | None) -> bool | None:
    nothing_to_offer = card.mig_slices and not card.instances
    if kubelet is None or kubelet.advertised is None or nothing_to_offer:
        return None
    return bool(offer.slots)


def _tenants(
    samples: Sequence[CardSample],
    identities: Mapping[int, ProcessOwner],
    allocations: Sequence[Allocation],
) -> tuple[CardUser, ...]:
    running = (
        CardUser(sample.card.uuid, identities[each.pid].holder, each.pid, each.gpu_instance)
        for sample in samples
        for each in sample.processes or ()
    )
    given = (
        CardUser(each.uuid, each.holder, None, instance)
        for each in allocations
        for instance in each.gpu_instances or (None,)
    )
    return (*running, *given)


def _process_locations(
    samples: Sequence[CardSample], identities: Mapping[int, ProcessOwner]
) -> dict[Holder, frozenset[ProcessLocation]]:
    seen: defaultdict[Holder, frozenset[ProcessLocation]] = defaultdict(frozenset)
    for sample in samples:
        for process in sample.processes or ():
            if holder := identities[process.pid].holder:
                seen[holder] |= {ProcessLocation(sample.card.uuid, process.gpu_instance)}
    return dict(seen)


def _holdings(
    card: Card,
    meter: CardUseMeter,
    on_card: list[Allocation],
    allocated: Allocated,
    earlier: Activities,
    settings: Settings,
    now: float,
) -> list[Holding]:
    allocations = {each.holder: each for each in on_card}
    explained = meter.explained
    holdings = []
    for holder in sorted({*allocations, *meter.holders}):
        given = allocations.get(holder)
        measured = meter.container(holder, given.gpu_instances if given else ())
        before = earlier.get((holder, card.uuid), Activity())
        # With its share unknown, any work at all must keep it from being called idle.
        share = given.share if given else 0.0
        after = activity.step(before, measured.use, share, explained, settings.idle_threshold, now)
        standing = Standing.ALLOCATED if given else allocated.standing_without(holder)
        holdings.append(
            Holding(
                holder=holder,
                uuid=card.uuid,
                standing=standing,
                allocation=given,
                use=measured.use,
                processes=len(meter.processes_of(holder)),
                unmeasured=measured.blindness,
                observed_since=after.observed_since,
                last_active=after.last_active,
            )
        )
    return holdings


def _taken(card: Card, held: list[Holding], allocated: Allocated) -> Taken | None:
    on_card = [each.allocation for each in held if each.allocation]
    if any(each.standing == Standing.UNKNOWN for each in held) and not on_card:
        return None  # an init container's, perhaps, which the kubelet does not list
    doubtful = any(each.cards is None or card.uuid in each.cards for each in allocated.unresolved)
    if doubtful or card.uuid in allocated.shared_blindly or not card.identified:
        return None
    return Taken(
        share=min(1.0, round(sum(each.share for each in on_card), 9)),
        slots=sum(each.slots for each in on_card),
        memory_bytes=total(each.memory_limit_bytes for each in on_card),
        cores=total(
            each.core_limit or (0.0 if each.mode in _UNCAPPED_IS_ZERO else None) for each in on_card
        ),
    )


def _driver_sources(inputs: Inputs, meters: Mapping[str, CardUseMeter]) -> tuple[Source, Source]:
    problems = [each.problem for each in inputs.identities.values() if each.problem]
    # On a hypervisor the work is that of VMs, which are not processes of the card.
    cards = [each.card for each in inputs.sample.cards if not each.card.vgpus]
    if (
        any(c.uuid in meters and meters[c.uuid].hides_memory for c in cards)
        and not inputs.identities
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
    samples: Sequence[CardSample], identities: Mapping[int, ProcessOwner]
) -> tuple[ProcessUse, ...]:
    uses = {
        (sample.card.uuid, process.pid): process.use
        for sample in samples
        for process in sample.processes or ()
    }
    return tuple(
        ProcessUse(uuid, pid, identities[pid].command, identities[pid].holder, use)
        for (uuid, pid), use in uses.items()
    )
