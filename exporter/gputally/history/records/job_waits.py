"""What a job waited for, and for how long."""

from collections.abc import Iterator, Sequence

from msgspec import Struct

from gputally.history.records.job_record import PastWait
from gputally.history.records.reader import HistoryReader, Span, exactly
from gputally.history.time_ranges import SECOND, TimeRange, merged, uncovered
from gputally.metrics.catalogue import records
from gputally.model.cluster import QueueId
from gputally.model.grouping import group_by


class _Cause(Struct, frozen=True):
    reason: str | None
    certain: bool
    queue: QueueId


def past_waits(
    reader: HistoryReader, spans: Sequence[Span], holding: Sequence[TimeRange], not_before: int
) -> list[PastWait]:
    """`holding` is when it held GPUs, and `not_before` is when the run before it ended."""
    parts = [(_cause(span), span.during) for span in spans]
    parts += _unrecorded(reader, spans, not_before)
    waits = []
    for cause, own in group_by(parts, lambda part: part[0]).items():
        for during in merged(part for _, part in own):
            edges = (edge for held in holding for edge in (held.start, held.end))
            for part in during.split_at(edges):
                # A gap is taken to be like the time that follows it.
                judged = part if cause.reason else TimeRange(part.end, part.end + 1)
                waits.append(
                    PastWait(
                        since=reader.period.local_time(part.start),
                        until=reader.period.local_time(part.end),
                        seconds=part.length / SECOND,
                        reason=cause.reason,
                        certain=cause.certain,
                        queue=cause.queue,
                        partly_running=any(map(judged.overlap, holding)),
                    )
                )
    return sorted(waits, key=lambda wait: wait.since)


def _cause(span: Span) -> _Cause:
    labels = span.labels
    queue = QueueId(labels["scheduler"], labels["queue"])
    return _Cause(labels["reason"], labels["certain"] == "true", queue)


def _unrecorded(
    reader: HistoryReader, spans: Sequence[Span], not_before: int
) -> Iterator[tuple[_Cause, TimeRange]]:
    """The first sample after a gap says since when the job has waited."""
    for span in spans:
        start = span.during.start
        if reader.recorded_time(span.cluster, start - 1, start):
            continue
        since = max(waiting_since(reader, span), not_before)
        if since < start:
            gap = uncovered(TimeRange(since, start), reader.covered[span.cluster])[-1]
            yield _Cause(None, False, _cause(span).queue), gap


def waiting_since(reader: HistoryReader, span: Span) -> int:
    first = span.first_interval
    within = TimeRange(first.start - 1, first.end - 1)
    wanted = exactly(**span.labels)
    found = reader.over(span.source, "max_over_time", records.WAITING_SINCE, wanted, within)
    return max((round(since * SECOND) for _, since in found), default=span.during.start)
