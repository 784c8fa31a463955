"""Lists each metric that a card cannot give, and says why."""

from collections.abc import Iterator, Mapping, Sequence

from gputally.doctor.checks import MissingMetrics
from gputally.metrics.catalogue import health
from gputally.metrics.catalogue.cards import CARD_READINGS, MIG_INFO, MIG_READINGS, VGPU_READINGS
from gputally.metrics.metric import Metric
from gputally.model.devices import Absence, Card, Reading
from gputally.model.grouping import group_by
from gputally.node.nvml.messages import XID_EVENTS

_WHY: dict[str, str] = {
    Absence.NOT_SUPPORTED: "this card does not support it, or not in this mode",
    Absence.OLD_DRIVER: "it needs a newer driver",
    Absence.NO_PERMISSION: "the driver refuses this user. Under MIG, set exporter.migMonitoring",
    Absence.NO_DATA: "the driver has no value for it",
    Absence.OUT_OF_RANGE: "the driver gave a value that cannot be true",
    Absence.FAILED: "the driver gave an error",
    Absence.SWITCHED_OFF: "it is switched off: see --gpm and --pcie-throughput",
    Absence.FIRST_SAMPLE: "it needs a second sample",
}


def _names(table: Mapping[Reading, Metric]) -> dict[str, str]:
    return {reading: metric.name for reading, metric in table.items()}


_OF_CARD = (
    _names(CARD_READINGS | health.SIGNALS | {Reading.CLOCK_EVENT_REASONS: health.THROTTLED})
    | {
        reading: f'{health.THROTTLED_TIME.name}{{reason="{reason}"}}'
        for reason, reading in health.THROTTLE_COUNTERS.items()
    }
    | {XID_EVENTS: health.XIDS.name, "mig_instances": MIG_INFO.name}
)


def missing_metrics(cards: Sequence[Card]) -> tuple[MissingMetrics, ...]:
    """Cards that lack the same metrics for the same reason are listed together."""
    found = [(f"GPU {card.index}", missing) for card in cards for missing in _by_reason(card)]
    return tuple(
        MissingMetrics(tuple(name for name, _ in alike), reason, _WHY[reason], metrics)
        for (reason, metrics), alike in group_by(found, lambda entry: entry[1]).items()
    )


def _by_reason(card: Card) -> Iterator[tuple[str, tuple[str, ...]]]:
    parts = [
        (_OF_CARD, card.missing),
        *((_names(MIG_READINGS), instance.missing) for instance in card.instances),
        *((_names(VGPU_READINGS), vgpu.missing) for vgpu in card.vgpus),
    ]
    pairs = {
        (reason, names[reading])
        for names, missing in parts
        for reading, reason in missing.items()
        if reading in names  # the others only feed a verdict
    }
    for reason, alike in group_by(sorted(pairs), lambda pair: pair[0]).items():
        yield reason, tuple(metric for _, metric in alike)
