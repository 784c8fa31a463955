"""The health part of a NodeReport as samples."""

from collections.abc import Iterator

from gputally.metrics.catalogue import health as catalogue
from gputally.metrics.metric import Sample
from gputally.model.devices import Card, Reading
from gputally.model.health import Action, CardHealth, Fault, Verdict
from gputally.model.report import NodeReport


def health_samples(report: NodeReport) -> Iterator[Sample]:
    yield catalogue.RELEASED(report.nvml_released, report.node)
    yield catalogue.WORKER_STARTS(report.worker_starts, report.node)
    cards = {card.uuid: card for card in report.cards}
    for health in report.health:
        card = cards[health.uuid]
        labels = (report.node, str(card.index), card.uuid)
        yield from _signals(card, labels)
        yield from _verdict(health, labels)
    for device in report.other_devices:
        if failure := device.init_failure:
            yield catalogue.INIT_FAILURE_TIME(failure.at, report.node, device.pci_address)
        counter, moment = (catalogue.STRAY_XIDS, catalogue.STRAY_XID_TIME)
        if device.switch:
            counter, moment = (catalogue.SXIDS, catalogue.SXID_TIME)
        for xid in device.xids:
            yield counter(xid.count, report.node, device.pci_address, str(xid.code))
            yield moment(xid.last_seen, report.node, device.pci_address, str(xid.code))


def _signals(card: Card, labels: tuple[str, ...]) -> Iterator[Sample]:
    for reading, metric in catalogue.SIGNALS.items():
        yield metric(card.readings.get(reading), *labels)
    for reason, reading in catalogue.THROTTLE_COUNTERS.items():
        yield catalogue.THROTTLED_TIME(card.readings.get(reading), *labels, reason)
    if (bits := card.readings.get(Reading.CLOCK_EVENT_REASONS)) is not None:
        for reason, mask in catalogue.THROTTLE_BITS.items():
            yield catalogue.THROTTLED(bool(int(bits) & mask), *labels, reason)


def _verdict(health: CardHealth, labels: tuple[str, ...]) -> Iterator[Sample]:
    for xid in health.xids:
        yield catalogue.XIDS(xid.count, *labels, str(xid.code))
        yield catalogue.XID_TIME(xid.last_seen, *labels, str(xid.code))
    for finding in health.findings:
        if holder := finding.holder:
            names = (holder.namespace, holder.pod, holder.container)
            yield catalogue.BLAME(finding.since, *labels, *names, finding.reason)
    if health.verdict is None:
        return
    yield catalogue.XIDS_WATCHED(health.xids_watched, *labels)
    for judgement in dict.fromkeys(
        (f.verdict, f.reason, f.fault, f.action) for f in health.findings
    ):
        yield catalogue.FINDING(1, *labels, *judgement)
    for verdict in Verdict:
        yield catalogue.STATUS(verdict == health.verdict, *labels, verdict)
    worst = next(((f.reason, f.fault, f.action) for f in health.findings), None)
    yield catalogue.INFO(1, *labels, health.verdict, *(worst or ("none", Fault.NONE, Action.NONE)))
