"""A NodeReport as samples."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence

from gputally.metrics.catalogue import cards, holders
from gputally.metrics.hardware_samples import hardware_samples
from gputally.metrics.health_samples import health_samples
from gputally.metrics.metric import Metric, Sample
from gputally.metrics.own_samples import own_samples
from gputally.model.allocations import Holder, Obstacle, Unresolved
from gputally.model.devices import Card, CardState, Driver, Reading
from gputally.model.report import CardTally, Holding, NodeReport, ProcessUse, Standing
from gputally.vendors.known_vendors import model_name

Table = Callable[[NodeReport], Iterable[Sample]]
Labels = tuple[str, ...]


def node_samples(report: NodeReport, duration: float, compat: Sequence[Table]) -> Iterator[Sample]:
    node = report.node
    yield from own_samples(node, report.taken_at, duration, report.simulated, report.sources)
    by_uuid = {card.uuid: card for card in report.cards}
    labels = {card.uuid: (node, str(card.index), card.uuid) for card in report.cards}
    for card in report.cards:
        if card.state != CardState.UNKNOWN:
            yield from _card(card, report.driver, labels[card.uuid])
    for tally in report.tallies:
        yield from _tally(tally, by_uuid[tally.uuid], labels[tally.uuid])
    for holding in report.holdings:
        yield from _holding(holding, labels[holding.uuid])
    for process in report.processes:
        yield from _process(process, labels[process.uuid])
    if report.unresolved is not None:
        yield from _unresolved(report.unresolved, node)
        yield holders.UNREADABLE(report.unreadable_annotations, node)
    yield from health_samples(report)
    yield from hardware_samples(report)
    for table in compat:
        yield from table(report)


def stale_samples(node: str, last: NodeReport | None) -> Iterator[Sample]:
    return own_samples(node, last.taken_at if last else None)


def _readings(
    table: Mapping[Reading, Metric], readings: Mapping[str, float], labels: Labels
) -> Iterator[Sample]:
    return (metric(readings[key], *labels) for key, metric in table.items() if key in readings)


def _names(holder: Holder | None) -> Labels:
    return (holder.namespace, holder.pod, holder.container) if holder else ("", "", "")


def _card(card: Card, driver: Driver, labels: Labels) -> Iterator[Sample]:
    minor = "" if card.minor is None else str(card.minor)
    identity = (model_name(card.name), card.name, card.pci_bus_id, minor)
    yield cards.GPU_INFO(
        1, *labels, *identity, driver.version, driver.cuda_version, card.virtualization
    )
    if card.serial_number or card.board_part_number:
        yield cards.BOARD_INFO(1, *labels, card.serial_number, card.board_part_number)
    yield cards.GPU_UP(card.state == CardState.UP, *labels)
    yield from _readings(cards.CARD_READINGS, card.readings, labels)
    for instance in card.instances if card.state == CardState.UP else ():
        own = (*labels, str(instance.id))
        yield cards.MIG_INFO(1, *own, instance.profile)
        yield cards.MIG_SHARE(card.mig_slices and instance.slices / card.mig_slices, *own)
        yield from _readings(cards.MIG_READINGS, instance.readings, own)
    for vgpu in card.vgpus:
        yield cards.VGPU_INFO(1, *labels, vgpu.uuid, vgpu.type_name, vgpu.vm)
        yield from _readings(cards.VGPU_READINGS, vgpu.readings, (*labels, vgpu.uuid))


def _tally(tally: CardTally, card: Card, labels: Labels) -> Iterator[Sample]:
    offer = tally.offer
    yield holders.SLOTS_OFFERED(offer.slots, *labels)
    yield holders.MEMORY_OFFERED(offer.memory_bytes, *labels)
    yield holders.CORES_OFFERED(offer.cores, *labels)
    if offer.memory_bytes and card.memory_bytes:
        yield holders.OVERSUBSCRIPTION(offer.memory_bytes / card.memory_bytes, *labels)
    if taken := tally.taken:
        yield holders.CARD_ALLOCATED(taken.share, *labels)
        yield holders.SLOTS_TAKEN(taken.slots, *labels)
        yield holders.MEMORY_TAKEN(taken.memory_bytes, *labels)
        yield holders.CORES_TAKEN(taken.cores, *labels)
    yield holders.HOST_UTILIZATION(tally.host.compute, *labels)
    yield holders.HOST_MEMORY(tally.host.memory_bytes, *labels)
    yield holders.UNATTRIBUTED_UTILIZATION(tally.unattributed.compute, *labels)
    yield holders.UNATTRIBUTED_MEMORY(tally.unattributed.memory_bytes, *labels)


def _holding(holding: Holding, card: Labels) -> Iterator[Sample]:
    labels = (*card, *_names(holding.holder))
    if given := holding.allocation:
        yield holders.ALLOCATED(given.share, *labels)
        yield holders.ALLOCATION_INFO(1, *labels, given.mode)
        yield holders.MEMORY_LIMIT(given.memory_limit_bytes, *labels)
        yield holders.CORE_LIMIT(given.core_limit, *labels)
        for instance in given.gpu_instances:
            yield cards.MIG_HOLDER(1, *card, str(instance), *_names(holding.holder))
    elif holding.standing != Standing.UNKNOWN:
        yield holders.UNALLOCATED(1, *labels, holding.standing)
    yield holders.UTILIZATION(holding.use.compute, *labels)
    yield holders.MEMORY_USED(holding.use.memory_bytes, *labels)
    yield holders.ENCODER(holding.use.encoder, *labels)
    yield holders.DECODER(holding.use.decoder, *labels)
    if holding.unmeasured:
        yield holders.UNMEASURED(1, *labels, holding.unmeasured)


def _process(process: ProcessUse, card: Labels) -> Iterator[Sample]:
    labels = (*card, *_names(process.holder), str(process.pid), process.command)
    yield holders.PROCESS_MEMORY(process.use.memory_bytes, *labels)
    yield holders.PROCESS_UTILIZATION(process.use.compute, *labels)
    yield holders.PROCESS_ENCODER(process.use.encoder, *labels)
    yield holders.PROCESS_DECODER(process.use.decoder, *labels)


def _unresolved(unresolved: Sequence[Unresolved], node: str) -> Iterator[Sample]:
    by_reason = Counter(device.reason for device in unresolved)
    for obstacle in Obstacle:
        yield holders.UNRESOLVED_COUNT(by_reason[obstacle], node, obstacle)
    for (holder, reason), count in Counter((u.holder, u.reason) for u in unresolved).items():
        yield holders.UNRESOLVED_HOLDER(count, node, *_names(holder), reason)
