"""Reads what each workload held, and the most that it used."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence

from msgspec import Struct, field

from gputally.history.advice.advice import WORKLOAD_HOURS, Subject
from gputally.history.records.reader import Batch, HistoryReader, Labels, Wanted
from gputally.history.time_ranges import HOUR, TimeRange
from gputally.metrics.catalogue import fleet, holders
from gputally.metrics.catalogue.records import CARD_MEMORY
from gputally.metrics.metric import Metric

_WORKLOAD = ("namespace", "workload", "workload_kind")
_CONTAINER_ON_CARD = ("namespace", "pod", "uuid", "container")
_HOLDS = fleet.WORKLOAD_USE["measured_gpus"]  # It is there, if only as 0, while cards are held.
_SUMMED = {
    "held": fleet.WORKLOAD_GPUS,
    "measured": _HOLDS,
    "cost": fleet.WORKLOAD_USE["allocated_cost_per_hour"],
    "priced": fleet.WORKLOAD_USE["priced_gpus"],
}
_OF_CARDS = {
    "compute": holders.UTILIZATION,
    "memory": holders.MEMORY_USED,
    "encoder": holders.ENCODER,
    "decoder": holders.DECODER,
}

_Peaks = dict[str, float]


def _sums() -> defaultdict[str, float]:
    return defaultdict(float)


class WorkloadUse(Struct, kw_only=True):
    """It is filled in as the period is read. One that ran too briefly has only `hours`."""

    hours: float = 0
    gpu_hours: defaultdict[str, float] = field(default_factory=_sums)  # by _SUMMED
    pod_hours: defaultdict[str, float] = field(default_factory=_sums)
    ran: list[TimeRange] = []
    peak_busy_gpus: float | None = None
    peak_memory_bytes: float | None = None  # over all its cards
    # For each model and size of card, this is its most memory on any one card.
    peak_card_memory: dict[tuple[str, int], float] = {}
    # This has the peaks of each pod on each card. Other projects' exporters give none.
    cards: dict[tuple[str, str], _Peaks] = {}


Workloads = dict[tuple[str, Subject], WorkloadUse]  # The string is the cluster.


def read_workloads(reader: HistoryReader, batches: Sequence[Batch], wanted: Wanted) -> Workloads:
    found: defaultdict[tuple[str, Subject], WorkloadUse] = defaultdict(WorkloadUse)
    for batch in batches:
        for labels, hours in _hours(reader, batch, "count_over_time", _HOLDS, wanted):
            found[batch.cluster, _subject(labels)].hours += hours
    long = {key: use for key, use in found.items() if use.hours >= WORKLOAD_HOURS}
    if long:
        named = {
            "namespace": {subject.namespace for _, subject in long},
            "workload": {subject.name for _, subject in long},
        }
        for batch in batches:
            _add_batch(reader, batch, long, named)
        _add_peaks(reader, long, named)
        _add_card_peaks(reader, long, named["namespace"])
    return dict(found)


def _subject(labels: Labels) -> Subject:
    return Subject("workload", labels["workload"], labels["namespace"], labels["workload_kind"])


def _hours(
    reader: HistoryReader, batch: Batch, function: str, metric: Metric, wanted: Wanted
) -> Iterator[tuple[Labels, float]]:
    for labels, amount in reader.over(batch.source, function, metric, wanted, batch.sampled):
        yield labels, amount * batch.samples.milliseconds_per_sample / HOUR


def _add_batch(reader: HistoryReader, batch: Batch, workloads: Workloads, named: Wanted) -> None:
    for name, metric in _SUMMED.items():
        for labels, hours in _hours(reader, batch, "sum_over_time", metric, named):
            if use := workloads.get((batch.cluster, _subject(labels))):
                use.gpu_hours[name] += hours
    for labels, hours in _hours(reader, batch, "count_over_time", fleet.POD_INFO, named):
        if use := workloads.get((batch.cluster, _subject(labels))):
            use.pod_hours[labels["pod"]] += hours
    for span in reader.spans(batch, _HOLDS, named, key="workload"):
        if use := workloads.get((batch.cluster, _subject(span.labels))):
            use.ran.append(span.during)


def _add_peaks(reader: HistoryReader, workloads: Workloads, named: Wanted) -> None:
    def peaks(metric: Metric, *more: str) -> Iterator[tuple[WorkloadUse, Labels, float]]:
        for day in reader.days():
            for labels, peak in reader.highest([metric], named, day, (*_WORKLOAD, *more)):
                if use := workloads.get((labels["cluster"], _subject(labels))):
                    yield use, labels, peak

    for use, _, peak in peaks(fleet.WORKLOAD_USE["busy_gpus"]):
        use.peak_busy_gpus = max(use.peak_busy_gpus or 0, peak)
    for use, _, peak in peaks(fleet.WORKLOAD_USE["memory_used_bytes"]):
        use.peak_memory_bytes = max(use.peak_memory_bytes or 0, peak)
    for use, labels, peak in peaks(CARD_MEMORY, "model", "card_bytes"):
        size = labels["card_bytes"]
        card = labels["model"], int(size) if size.isdecimal() else 0
        use.peak_card_memory[card] = max(use.peak_card_memory.get(card, 0), peak)


def _add_card_peaks(
    reader: HistoryReader, workloads: Workloads, namespaces: Collection[str]
) -> None:
    """The peaks of a pod's containers are added, which can only overstate the pod's own."""
    owners = {
        (cluster, subject.namespace, pod): use
        for (cluster, subject), use in workloads.items()
        for pod in use.pod_hours
    }
    wanted = {"namespace": namespaces, "pod": {pod for _, _, pod in owners}}
    for name, metric in _OF_CARDS.items():
        highest: dict[tuple[str, ...], float] = {}
        for day in reader.days():
            for labels, peak in reader.highest([metric], wanted, day, _CONTAINER_ON_CARD, True):
                key = tuple(labels[label] for label in ("cluster", *_CONTAINER_ON_CARD))
                highest[key] = max(highest.get(key, 0), peak)
        for (cluster, namespace, pod, card, _), peak in highest.items():
            if use := owners.get((cluster, namespace, pod)):
                peaks = use.cards.setdefault((pod, card), {})
                peaks[name] = peaks.get(name, 0) + peak
