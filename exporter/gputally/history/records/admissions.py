"""How long queues took to admit work. Each admission is a series, so the percentiles are exact."""

import math
from collections.abc import Sequence
from datetime import datetime
from statistics import median

from msgspec import Struct
from msgspec.structs import asdict, replace

from gputally.config.prometheus import Prometheus, TenantPrometheus
from gputally.config.settings import Config
from gputally.history.building import Progress
from gputally.history.client import Client
from gputally.history.period import Period
from gputally.history.records.reader import HistoryReader, Labels, PeriodRead, exactly
from gputally.history.time_ranges import SECOND
from gputally.metrics.catalogue.records import ADMISSION_WAIT
from gputally.model.cluster import QueueId
from gputally.model.grouping import group_by


class Admission(Struct, frozen=True, kw_only=True):
    cluster: str
    namespace: str
    workload: str
    queue: QueueId
    gpus: float | None
    waited_seconds: float
    at: datetime


class AdmissionHistory(PeriodRead, frozen=True, kw_only=True):
    admissions: tuple[Admission, ...]


class WaitTimes(Struct, frozen=True, kw_only=True):
    size: str  # This is in words, such as "5 to 8 GPUs". It is empty for work of any size.
    count: int
    median_seconds: float
    p95_seconds: float  # With fewer than 20 admissions, this is the longest wait.
    longest_seconds: float


class QueueWaitTimes(WaitTimes, frozen=True, kw_only=True):
    cluster: str
    queue: QueueId


class AdmissionTimes(PeriodRead, frozen=True, kw_only=True):
    """Its JSON is a stored format: docs/guides/records.md describes it."""

    rows: tuple[QueueWaitTimes, ...]  # A queue's row for any size comes before those by size.


def read_admissions(
    settings: Prometheus,
    period: Period,
    config: Config,
    queue: QueueId | None = None,
    clusters: Sequence[str] = (),
    progress: Progress | None = None,
) -> AdmissionHistory:
    """Blocks, and raises UserError. A part of `queue` that is empty matches any."""
    wanted = exactly(scheduler=queue.scheduler, queue=queue.name) if queue else {}
    found: dict[tuple[str, ...], Admission] = {}
    with Client(settings) as client:
        reader = HistoryReader(client, config, period, clusters)
        for batch in reader.batches(progress=progress):
            source, within = batch.source, batch.sampled
            for labels, waited in reader.over(
                source, "min_over_time", ADMISSION_WAIT, wanted, within
            ):
                if admission := _admission(batch.cluster, labels, waited, period):
                    found.setdefault((batch.cluster, *labels.values()), admission)
        in_order = sorted(found.values(), key=lambda admission: admission.at)
        read = reader.period_read()
    if isinstance(settings, TenantPrometheus):
        read = replace(read, notes=("only the work of your own namespaces is counted",))
    return AdmissionHistory(**asdict(read), admissions=tuple(in_order))


def _admission(cluster: str, labels: Labels, waited: float, period: Period) -> Admission | None:
    """A series is served for some minutes, so it can be of an admission before the period."""
    at = round((float(labels["since"]) + waited) * SECOND)
    if not period.time_range.start <= at < period.time_range.end:
        return None
    return Admission(
        cluster=cluster,
        namespace=labels["namespace"],
        workload=labels["workload"],
        queue=QueueId(labels["scheduler"], labels["queue"]),
        gpus=float(labels["gpus"]) if labels["gpus"] else None,
        waited_seconds=waited,
        at=period.local_time(at),
    )


def wait_times(admissions: Sequence[Admission], gpus: float | None = None) -> WaitTimes | None:
    """With `gpus`, only work in the same class of size counts. Returns None if nothing does."""
    size = None if gpus is None else _size_class(gpus)
    waits = sorted(
        admission.waited_seconds
        for admission in admissions
        if size is None or (admission.gpus is not None and _size_class(admission.gpus) == size)
    )
    if not waits:
        return None
    # This is the nearest rank, so the figure is a wait that some workload really had.
    p95 = waits[math.ceil(len(waits) * 95 / 100) - 1]
    return WaitTimes(
        size="" if size is None else _in_words(size),
        count=len(waits),
        median_seconds=median(waits),
        p95_seconds=p95,
        longest_seconds=waits[-1],
    )


def admission_times(history: AdmissionHistory) -> AdmissionTimes:
    rows = []
    by_queue = group_by(history.admissions, lambda admission: (admission.cluster, admission.queue))
    for (cluster, queue), own in sorted(by_queue.items()):
        sizes = sorted({_size_class(one.gpus) for one in own if one.gpus is not None})
        for size in (None, *sizes):
            if times := wait_times(own, size):
                rows.append(QueueWaitTimes(**asdict(times), cluster=cluster, queue=queue))
    return AdmissionTimes(**history.about_period(), rows=tuple(rows))


def _size_class(gpus: float) -> int:
    """Returns the most GPUs in its class, which is a power of two, or 0 for part of a card."""
    return 0 if gpus < 1 else 1 << (math.ceil(gpus) - 1).bit_length()


def _in_words(size: int) -> str:
    small = {0: "under 1 GPU", 1: "1 GPU", 2: "2 GPUs"}
    return small.get(size, f"{size // 2 + 1} to {size} GPUs")
