"""dcgm-exporter's series, under their names both before and from its release 4.9."""

from collections.abc import Iterator

from gputally.config.health_rules import xid_reason
from gputally.metrics.compat.common import Readings, sole_holder
from gputally.metrics.compat.dcgm_fields import LICENSE, OF_CARD, OF_PARTITION, XIDS
from gputally.metrics.metric import Sample
from gputally.model.devices import Absence, Card, CardState, Reading
from gputally.model.grouping import group_by
from gputally.model.health import CardHealth
from gputally.model.report import NodeReport

_OF_WHOLE_CARD = OF_CARD | OF_PARTITION
_NO_ACTIVITY_COUNTERS = (Absence.NOT_SUPPORTED, Absence.OLD_DRIVER, Absence.SWITCHED_OFF)


def samples(report: NodeReport) -> Iterator[Sample]:
    holdings = group_by(report.holdings, lambda holding: holding.uuid)
    health = {card_health.uuid: card_health for card_health in report.health}
    for card in report.cards:
        device = (str(card.index), card.uuid, card.pci_bus_id, f"nvidia{card.index}", card.name)
        base = (*device, report.node, report.node, report.driver.version)
        labels = (*base, None, None, *sole_holder(card, None, holdings[card.uuid]))
        yield from _xid(health[card.uuid], labels)
        if card.state != CardState.UP:
            continue
        table = OF_CARD if card.mig_slices else _OF_WHOLE_CARD
        readings = _with_engine_activity(card)
        for metric, formula in table.items():
            yield metric(formula(readings), *labels)
        yield LICENSE(_licensed(card), *labels)
        for instance in card.instances:
            holder = sole_holder(card, instance, holdings[card.uuid])
            for metric, formula in OF_PARTITION.items():
                yield metric(
                    formula(instance.readings), *base, instance.profile, str(instance.id), *holder
                )


def _with_engine_activity(card: Card) -> Readings:
    """OpenCost reads only the engine's activity, which NVML has no counter for before Hopper.

    The driver's utilisation is also the share of time with work running, but is sampled.
    """
    no_counter = card.missing.get(Reading.GRAPHICS_ENGINE_ACTIVE) in _NO_ACTIVITY_COUNTERS
    if no_counter and Reading.UTILIZATION in card.readings:
        return {**card.readings, Reading.GRAPHICS_ENGINE_ACTIVE: card.readings[Reading.UTILIZATION]}
    return card.readings


def _licensed(card: Card) -> float | None:
    return card.readings.get(Reading.LICENSED) if card.virtualization == "vgpu_guest" else 0


def _xid(health: CardHealth, labels: tuple[str | None, ...]) -> Iterator[Sample]:
    """The worst that still counts, where dcgm-exporter keeps the last one for ever."""
    codes = {xid_reason(xid.code): xid.code for xid in health.xids}
    if worst := next((finding for finding in health.findings if finding.reason in codes), None):
        code = codes[worst.reason]
        yield from (metric(code, *labels, str(code), worst.message) for metric in XIDS)
    elif health.xids_watched and health.verdict:
        yield from (metric(0, *labels, "0", "No Error") for metric in XIDS)
