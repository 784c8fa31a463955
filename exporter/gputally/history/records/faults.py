"""Past faults of cards and nodes, with the jobs that they hit."""

from collections.abc import Collection, Iterator, Sequence
from datetime import datetime

from msgspec import Struct
from msgspec.structs import asdict, replace

from gputally.config.prometheus import Prometheus, TenantPrometheus
from gputally.config.settings import Config
from gputally.history.building import Progress
from gputally.history.client import Client
from gputally.history.period import Period
from gputally.history.records.reader import HistoryReader, Labels, PeriodRead, Span, Wanted
from gputally.history.time_ranges import MINUTE, TimeRange
from gputally.metrics.catalogue import cards, fleet, hardware, records
from gputally.model.grouping import group_by
from gputally.model.health import Action, Fault, Verdict

# A fault that returns within this time is the same one. Some findings flap, and some take six
# minutes to return after their exporter restarts.
SAME_FAULT_WITHIN = 10 * MINUTE

_PLACE = ("node", "uuid", "device", "port")
_SCALES: dict[str, list[str]] = {"verdict": [*Verdict], "fault": [*Fault], "action": [*Action]}
_BOARD = ("model", "serial_number", "board_part_number")


class JobHit(Struct, frozen=True, kw_only=True):
    namespace: str
    name: str
    kind: str
    at: datetime  # It was running at this time, which tells it from others of its name.
    # If not, it held the card at the last sample before the fault, and may have ended by itself.
    certain: bool


class PastFault(Struct, frozen=True, kw_only=True):
    """A fault of a card, of an RDMA port, or with neither, of the node."""

    cluster: str
    node: str
    gpu: int | None
    uuid: str
    device: str
    port: str
    model: str
    serial_number: str
    board_part_number: str
    since: datetime
    or_earlier: bool  # It was already there when the period, or the data, began.
    until: datetime
    or_later: bool
    reasons: tuple[str, ...]  # They are in the order in which they appeared.
    verdict: str  # This and the next two are those of the worst reason.
    fault: str
    action: str
    jobs: tuple[JobHit, ...]


class FaultHistory(PeriodRead, frozen=True, kw_only=True):
    """Its JSON is a stored format: docs/guides/records.md describes it."""

    faults: tuple[PastFault, ...]  # The latest comes first.


def read_faults(
    settings: Prometheus,
    period: Period,
    config: Config,
    nodes: Collection[str] = (),
    clusters: Sequence[str] = (),
    progress: Progress | None = None,
) -> FaultHistory:
    """Blocks, and raises UserError. With no nodes, it reads those of all."""
    wanted = {"node": frozenset(nodes)} if nodes else {}
    with Client(settings) as client:
        reader = HistoryReader(client, config, period, clusters)
        incidents, hits, silences = _read_spans(reader, wanted, progress)
        boards = _boards(reader, incidents)
        hits_at = group_by(hits, _place)
        faults = [
            _fault(reader, episode, hits_at[place], boards.get(place[:3], {}))
            for (place, _), own in group_by(incidents, _place_and_kind).items()
            for episode in _episodes(reader, own, silences.get(place[:2], ()))
        ]
        faults.sort(key=lambda fault: (-fault.since.timestamp(), fault.node, fault.uuid))
        read = reader.period_read()
    if isinstance(settings, TenantPrometheus):
        read = replace(read, notes=("of the jobs that were hit, only your own are shown",))
    return FaultHistory(**asdict(read), faults=tuple(faults))


def _read_spans(
    reader: HistoryReader, wanted: Wanted, progress: Progress | None
) -> tuple[list[Span], list[Span], dict[tuple[str, ...], list[TimeRange]]]:
    """Returns incidents, the workloads in them, and when each faulty node's exporter was down."""
    incidents: list[Span] = []
    hits: list[Span] = []
    silences: dict[tuple[str, ...], list[TimeRange]] = {}
    for batch in reader.batches(progress=progress):
        for info, workloads in (
            (fleet.INCIDENT_INFO, fleet.INCIDENT_GPUS),
            (hardware.INCIDENT_INFO, hardware.INCIDENT_GPUS),
        ):
            if found := list(reader.spans(batch, info, wanted, "node")):
                incidents += found
                hits += reader.spans(batch, workloads, wanted, "node")
        if faulty := {span.labels["node"] for span in incidents}:
            for node, during in reader.times_at_zero(batch, fleet.EXPORTER_UP, "node", faulty):
                silences.setdefault((batch.cluster, node), []).append(during)
    return incidents, hits, silences


def _place(span: Span) -> tuple[str, ...]:
    return (span.cluster, *(span.labels.get(label, "") for label in _PLACE))


def _place_and_kind(span: Span) -> tuple[tuple[str, ...], bool]:
    """An application's error is never part of a fault of the card."""
    return _place(span), span.labels["fault"] == Fault.APPLICATION


def _episodes(
    reader: HistoryReader, spans: Sequence[Span], silences: Sequence[TimeRange]
) -> Iterator[list[Span]]:
    """Joins the spans of one place, unless it was seen to be well for a while between them."""
    first, *later = sorted(spans, key=lambda span: span.during)
    episode, end = [first], first.during.end
    for span in later:
        between = TimeRange(end, span.during.start)
        recorded = reader.recorded_time(span.cluster, between.start, between.end)
        if recorded - sum(map(between.overlap, silences)) > SAME_FAULT_WITHIN:
            yield episode
            episode = []
        episode.append(span)
        end = max(end, span.during.end)
    yield episode


def _boards(reader: HistoryReader, incidents: Sequence[Span]) -> dict[tuple[str, ...], Labels]:
    """The aggregators of earlier releases served no serial numbers, but their exporters did."""
    places = {_place(span)[:3] for span in incidents if span.labels.get("uuid")}
    boards: dict[tuple[str, ...], dict[str, str]] = {place: {} for place in places}
    for metric in (records.FAULTY_CARD, cards.BOARD_INFO, cards.GPU_INFO):
        gives = [label for label in _BOARD if label in metric.labels]
        lacking = {uuid for (*_, uuid), known in boards.items() if not all(map(known.get, gives))}
        if not lacking:
            continue
        found = reader.highest(
            [metric],
            {"uuid": lacking},
            reader.period.time_range,
            by=("node", "uuid", *gives),
            from_exporters=metric is not records.FAULTY_CARD,
        )
        for labels, _ in found:
            known = boards.get((labels["cluster"], labels["node"], labels["uuid"]), {})
            known.update({label: known.get(label) or labels[label] for label in gives})
    return dict(boards)


def _fault(
    reader: HistoryReader, episode: Sequence[Span], hits: Sequence[Span], board: Labels
) -> PastFault:
    first, worst = episode[0], max(episode, key=_severity).labels
    start, end = first.during.start, max(span.during.end for span in episode)
    reasons = tuple(dict.fromkeys(span.labels["reason"] for span in episode))
    gpu = first.labels.get("gpu", "")
    during = TimeRange(start, end)
    named = [hit for hit in hits if hit.labels["reason"] in reasons and hit.during.overlap(during)]
    # A sample's interval can start before the period does.
    seen_to_start = bool(reader.recorded_time(first.cluster, start - 1, start))
    return PastFault(
        cluster=first.cluster,
        **{label: first.labels.get(label, "") for label in _PLACE},
        gpu=int(gpu) if gpu.isdecimal() else None,
        **{label: board.get(label, "") for label in _BOARD},
        since=reader.period.local_time(start),
        or_earlier=not seen_to_start,
        until=reader.period.local_time(end),
        or_later=not reader.recorded_time(first.cluster, end, end + 1),
        reasons=reasons,
        verdict=worst["verdict"],
        fault=worst["fault"],
        action=worst["action"],
        jobs=_jobs(reader, first, named, seen_to_start),
    )


def _severity(span: Span) -> tuple[int, ...]:
    return tuple(
        scale.index(span.labels[label]) if span.labels[label] in scale else 0
        for label, scale in _SCALES.items()
    )


def _jobs(
    reader: HistoryReader, first: Span, named: Sequence[Span], seen_to_start: bool
) -> tuple[JobHit, ...]:
    """A job that a fault kills is often gone before any incident can name it."""
    found = [
        (hit.labels, max(hit.during.start, first.during.start), True)
        for hit in sorted(named, key=lambda hit: hit.during)
    ]
    is_application = first.labels["fault"] == Fault.APPLICATION
    if seen_to_start and first.labels.get("gpu") and not (is_application and found):
        holders = _holders_before(reader, first)
        # Of those that share a card, only one caused an application's error, and suffered from it.
        if not is_application or len(holders) == 1:
            at = first.during.start - first.first_interval.length // 2
            found += [(labels, at, False) for labels in holders]
    jobs: dict[tuple[str, ...], JobHit] = {}
    for labels, at, certain in found:
        namespace, name, kind = key = tuple(labels[label] for label in records.JOBS.labels)
        when = reader.period.local_time(at)
        hit = JobHit(namespace=namespace, name=name, kind=kind, at=when, certain=certain)
        jobs.setdefault(key, hit)
    return tuple(jobs.values())


def _holders_before(reader: HistoryReader, first: Span) -> list[Labels]:
    start, step = first.first_interval.start, first.first_interval.length
    within = TimeRange(start - step * 3 // 2, start - 1)
    node = {"node": [first.labels["node"]]}
    found = reader.over(first.source, "max_over_time", records.NODE_GPUS, node, within)
    return [labels for labels, _ in found if first.labels["gpu"] in labels["cards"].split(",")]
