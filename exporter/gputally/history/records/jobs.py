"""Builds the record of one job.

`job_lookup` finds the workload, and `runs` the time of the one that is meant if its name was used
again. The hours, energy and cost are those of a report over that time, so the two always agree.
"""

from collections.abc import Iterator, Sequence

from msgspec import Struct
from msgspec.structs import replace

from gputally.config.prometheus import Prometheus
from gputally.config.settings import Config
from gputally.history.building import Progress, build_report
from gputally.history.client import Client
from gputally.history.period import Period
from gputally.history.records import job_lookup
from gputally.history.records.faults import PastFault, read_faults
from gputally.history.records.job_lookup import RecordedWorkload
from gputally.history.records.job_record import (
    JobRecord,
    LastState,
    OtherRun,
    PastWait,
    PeakMemory,
    Placement,
)
from gputally.history.records.job_waits import past_waits, waiting_since
from gputally.history.records.reader import HistoryReader, Span
from gputally.history.records.runs import Run, run_at, runs_of
from gputally.history.report import Figures, Report
from gputally.history.request import Grouping, Request
from gputally.history.sample_intervals import LONGEST_INTERVAL
from gputally.history.time_ranges import SECOND, TimeRange, merged
from gputally.metrics.catalogue import fleet, records
from gputally.model.cluster import QueueId
from gputally.model.fleet import ALLOCATED_STATES
from gputally.model.grouping import group_by
from gputally.model.workload_name import WorkloadName

NOT_RECORDED = "not_recorded"

_NOTHING_HELD = Figures(
    gpu_hours=dict.fromkeys(map(str, ALLOCATED_STATES), 0.0),
    allocated_gpu_hours=0.0,
    busy_gpu_hours=0.0,
    measured_gpu_hours=0.0,
    energy_kwh=0.0,
    cost=None,
    priced_gpu_hours=0.0,
    capacity_cost=None,
    capacity_priced=False,
)


class JobRequest(Struct, frozen=True):
    name: WorkloadName
    period: Period  # This is where to look.
    at: int | None = None  # This chooses among the workloads that have had the name.
    cluster: str = ""


class _Spans(Struct, frozen=True):
    holding: list[Span]
    placed: list[Span]
    waiting: list[Span]

    def of(self, run: Run) -> "_Spans":
        def own(spans: Sequence[Span]) -> list[Span]:
            return [
                replace(span, during=span.during.clipped_to(run.during))
                for span in spans
                if span.during.overlap(run.during)
                and span.labels.get("workload_uid", "") in ("", run.uid)
            ]

        return _Spans(own(self.holding), own(self.placed), own(self.waiting))


def read_job(
    settings: Prometheus, request: JobRequest, config: Config, progress: Progress | None = None
) -> JobRecord:
    """Blocks, and raises UserError."""
    period = request.period
    with Client(settings) as client:
        named = [request.cluster] if request.cluster else []
        finder = HistoryReader(client, config, period, named)
        job = job_lookup.find_workload(finder, request.name, config)
        reader = HistoryReader(client, config, period, [job.cluster])
        every = _read_spans(reader, job, progress)
        runs = runs_of(
            [*every.holding, *every.placed, *every.waiting],
            lambda start, end: reader.recorded_time(job.cluster, start, end),
        )
        if not runs:
            raise job_lookup.no_record(reader, job, [])
        run = runs[-1] if request.at is None else run_at(runs, request.at)
        spans = every.of(run)
        holding = merged(span.during for span in (*spans.holding, *spans.placed))
        ends = (other.during.end for other in runs if other.during.end <= run.during.start)
        waits = past_waits(reader, spans.waiting, holding, max([period.time_range.start, *ends]))
        placements, memory = _placements(reader, spans.placed), _peak_memory(reader, job, run)
        queues = {*_queues(reader, job, run), *(wait.queue for wait in waits)}
        or_earlier = _began_unseen(reader, job, run, spans)
        warnings = list(_warnings(reader, job, run, or_earlier))
        warnings += [f"the server warns: {warning}" for warning in client.warnings]
    report = _report(settings, config, job, Period(run.during, period.zone), progress)
    figures = report.rows[0] if report.rows else _NOTHING_HELD
    waits_known = spans.waiting or (spans.placed and not or_earlier)
    by_reason = _seconds_by_reason(waits) if waits_known else None
    measured, busy = figures.measured_gpu_hours, figures.busy_gpu_hours
    local = period.local_time
    return JobRecord(
        **{field: getattr(figures, field) for field in Figures.__struct_fields__},
        cluster=job.cluster,
        namespace=job.namespace,
        name=job.name,
        kind=job.kind,
        uid=run.uid,
        state=_last_state(reader, job, run, holding),
        since=local(run.during.start),
        or_earlier=or_earlier,
        until=local(run.during.end),
        timezone=report.timezone,
        currency=report.currency,
        simulated=reader.simulated,
        queues=tuple(sorted(queues)),
        waited_seconds=None if by_reason is None else round(sum(by_reason.values()), 3),
        waited_seconds_by_reason=by_reason,
        waits=tuple(waits),
        started=local(holding[0].start) if holding else None,
        running_seconds=sum(part.length for part in holding) / SECOND,
        placements=placements,
        busy_ratio=round(busy / measured, 6) if busy is not None and measured else None,
        peak_memory=memory,
        faults=_faults(settings, config, period, job, holding, placements),
        other_runs=tuple(
            OtherRun(uid=other.uid, since=local(other.during.start), until=local(other.during.end))
            for other in reversed(runs)
            if other is not run
        ),
        coverage=report.coverage[job.cluster],
        gaps=report.gaps,
        warnings=tuple(dict.fromkeys((*warnings, *report.warnings))),
        notes=(*_notes(run, runs, spans, request.at), *report.notes),
    )


def _read_spans(reader: HistoryReader, job: RecordedWorkload, progress: Progress | None) -> _Spans:
    spans = _Spans([], [], [])
    for batch in reader.batches(reader.days_with(job_lookup.PRESENCE, job.labels), progress):
        spans.holding.extend(reader.spans(batch, fleet.WORKLOAD_GPUS, job.labels, "workload"))
        spans.placed.extend(reader.spans(batch, records.NODE_GPUS, job.labels, "node"))
        spans.waiting.extend(reader.spans(batch, records.WAITING_SINCE, job.labels, "reason"))
    return spans


def _report(
    settings: Prometheus,
    config: Config,
    job: RecordedWorkload,
    period: Period,
    progress: Progress | None,
) -> Report:
    request = Request(period, Grouping.WORKLOAD, {**job.labels, "cluster": (job.cluster,)}, False)
    return build_report(settings, request, config, progress)


def _seconds_by_reason(waits: Sequence[PastWait]) -> dict[str, float]:
    whole = (wait for wait in waits if not wait.partly_running)
    by_reason = group_by(whole, lambda wait: wait.reason or NOT_RECORDED)
    sums = {reason: round(sum(w.seconds for w in own), 3) for reason, own in by_reason.items()}
    return dict(sorted(sums.items(), key=lambda pair: -pair[1]))


def _sampled(run: Run) -> TimeRange:
    """The first sample of the next run lies on the end of this one."""
    return TimeRange(run.during.start - 1, run.during.end - 1)


def _placements(reader: HistoryReader, spans: Sequence[Span]) -> tuple[Placement, ...]:
    by_place = group_by(spans, lambda span: tuple(span.labels.values()))
    placements = [
        Placement(
            node=own[0].labels["node"],
            pool=own[0].labels["pool"],
            model=own[0].labels["model"],
            cards=tuple(int(card) for card in own[0].labels["cards"].split(",") if card),
            since=reader.period.local_time(during.start),
            until=reader.period.local_time(during.end),
        )
        for own in by_place.values()
        for during in merged(span.during for span in own)
    ]
    return tuple(sorted(placements, key=lambda place: (place.since, place.node)))


def _peak_memory(reader: HistoryReader, job: RecordedWorkload, run: Run) -> tuple[PeakMemory, ...]:
    kind = ("model", "card_bytes", "limit_bytes")
    found = reader.highest([records.CARD_MEMORY], job.labels, _sampled(run), kind)
    peaks = [
        PeakMemory(
            model=model,
            used_bytes=max(used for _, used in own),
            card_bytes=float(card) if card else None,
            limit_bytes=float(limit) if limit else None,
        )
        for (model, card, limit), own in group_by(
            found, lambda pair: tuple(pair[0][label] for label in kind)
        ).items()
    ]
    return tuple(sorted(peaks, key=lambda peak: -(peak.ratio or 0)))


def _queues(reader: HistoryReader, job: RecordedWorkload, run: Run) -> set[QueueId]:
    """All of a workload's pods are in the same queues, so a few of them are enough."""
    pods = reader.highest([fleet.POD_INFO], job.labels, _sampled(run), ["pod"])
    if not (some := sorted(labels["pod"] for labels, _ in pods)[:10]):
        return set()
    wanted = {"namespace": [job.namespace], "pod": some}
    found = reader.highest([fleet.POD_QUEUE_INFO], wanted, _sampled(run), ["scheduler", "queue"])
    return {QueueId(labels["scheduler"], labels["queue"]) for labels, _ in found}


def _faults(
    settings: Prometheus,
    config: Config,
    searched: Period,
    job: RecordedWorkload,
    holding: Sequence[TimeRange],
    placements: Sequence[Placement],
) -> tuple[PastFault, ...]:
    """Reads a little further, since a fault that killed the job may be seen only after its end."""
    if not holding:
        return ()
    ran = TimeRange(holding[0].start, holding[-1].end)
    wide = TimeRange(ran.start - LONGEST_INTERVAL, ran.end + LONGEST_INTERVAL)
    period = Period(wide.clipped_to(searched.time_range), searched.zone)
    nodes = {place.node for place in placements}
    found = read_faults(settings, period, config, nodes, [job.cluster]).faults
    return tuple(
        replace(fault, jobs=(hit,))
        for fault in reversed(found)
        for hit in fault.jobs
        if (hit.namespace, hit.kind, hit.name) == (job.namespace, job.kind, job.name)
        and hit.at < period.local_time(ran.end)
        and fault.until > period.local_time(ran.start)
    )


def _last_state(
    reader: HistoryReader, job: RecordedWorkload, run: Run, holding: Sequence[TimeRange]
) -> LastState:
    end = run.during.end
    if end >= reader.period.time_range.end:
        return LastState.RUNNING if holding and holding[-1].end == end else LastState.WAITING
    later = reader.recorded_time(job.cluster, end, end + 1)
    return LastState.ENDED if later else LastState.UNKNOWN


def _began_unseen(reader: HistoryReader, job: RecordedWorkload, run: Run, spans: _Spans) -> bool:
    """Nothing is missed of a job that was first seen waiting, since its wait says when it began."""
    start = run.during.start
    if reader.recorded_time(job.cluster, start - 1, start):
        return False
    first = next((span for span in spans.waiting if span.during.start == start), None)
    if first is None or any(span.during.start == start for span in spans.holding):
        return True
    return waiting_since(reader, first) < reader.period.time_range.start


def _warnings(
    reader: HistoryReader, job: RecordedWorkload, run: Run, or_earlier: bool
) -> Iterator[str]:
    end, searched = run.during.end, reader.period.time_range
    if or_earlier:
        edge = "the period that was searched" if run.during.start == searched.start else "the data"
        yield f"it was already there when {edge} began, so the figures may be too low"
    if end < searched.end and not reader.recorded_time(job.cluster, end, end + 1):
        yield "the data stops while it was there, so the figures may be too low"
    if run.overlaps:
        yield "another workload had its name and kind at the same time, and the figures hold both"


def _notes(run: Run, runs: Sequence[Run], spans: _Spans, at: int | None) -> Iterator[str]:
    if at is not None and run.distance_to(at) > LONGEST_INTERVAL:
        yield "nothing of this name was there at that time, and this is the nearest"
    if not (spans.placed or spans.waiting):
        yield (
            "its waits, nodes and memory were not recorded. They need this release's aggregator,"
            " and the rules that its `gputally generate alerts` writes"
        )
    if not run.uid and len(runs) > 1:
        yield "its UID was not recorded, so each time that it was absent counts as an end"
