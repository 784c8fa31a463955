"""Faults and evictions, as stretches of a chart's steps."""

from msgspec.structs import replace

from gputally.history.charts.chart import Mark, MarkKind
from gputally.history.charts.reader import StepReader
from gputally.history.sample_intervals import LONGEST_INTERVAL
from gputally.history.time_ranges import TimeRange
from gputally.metrics.catalogue import fleet, hardware, records
from gputally.model.reasons import Reason
from gputally.monitoring.queries import Labels, equal

WORKLOAD = ("namespace", "workload", "workload_kind")
_PLACE = ("node", "gpu", "device", "port")


def faults_of_hardware(reader: StepReader, *matchers: str) -> list[Mark]:
    """The matchers can name a node or a pool."""
    seen = (reader.seen(info, *matchers) for info in (fleet.INCIDENT_INFO, hardware.INCIDENT_INFO))
    return _marks(reader, MarkKind.FAULT, " or ".join(seen), _PLACE)


def faults_of_work(reader: StepReader, *matchers: str, among: str = "") -> list[Mark]:
    """`among` is a query whose series name the workloads that count."""
    hurt = (fleet.INCIDENT_GPUS, hardware.INCIDENT_GPUS)
    seen = " or ".join(reader.seen(metric, *matchers) for metric in hurt)
    return _marks(reader, MarkKind.FAULT, _among(seen, among), _PLACE)


def preemptions(reader: StepReader, *matchers: str, among: str = "") -> list[Mark]:
    """Evictions are counted by queue. A workload's show as the start of a wait for this reason."""
    waits = reader.seen(records.WAITING_SINCE, equal("reason", Reason.PREEMPTED), *matchers)
    # A wait that was already there when the data begins or resumes did not start then.
    resumed = {
        reader.steps.start_of(at) for at in (reader.period.start, *(g.end for g in reader.gaps))
    }
    return [
        replace(mark, during=TimeRange(mark.during.start, mark.during.start + reader.steps.size))
        for mark in _marks(reader, MarkKind.EVICTION, _among(waits, among), WORKLOAD)
        if mark.during.start not in resumed
    ]


def evictions(reader: StepReader, *matchers: str) -> list[Mark]:
    """A counter appears with its first eviction, and starts again with its aggregator."""
    counter = reader.scope.replicas(fleet.QUEUE_EVICTIONS, *matchers)
    size, reach = reader.window, f"{LONGEST_INTERVAL}ms"
    now = f"last_over_time({counter}[{size}])"
    before = f"last_over_time({counter}[{reach}] offset {size})"
    replica = reader.scope.replicas(fleet.LEDGER_SINCE)
    watched = f"last_over_time({replica}[{reach}] offset {size})"
    rose = f"({now} > 0 unless {now} == {before}) and on (instance) {watched}"
    return _marks(reader, MarkKind.EVICTION, rose, ("scheduler", "queue"), filled=False)


def _among(expr: str, workloads: str) -> str:
    return f"({expr}) and on ({', '.join(WORKLOAD)}) {workloads}" if workloads else expr


def _marks(
    reader: StepReader, kind: MarkKind, expr: str, by: Labels, filled: bool = True
) -> list[Mark]:
    return [
        Mark(during, kind, reason, dict(zip(by, names, strict=True)))
        for (reason, *names), values in reader.read(
            "group", expr, ("reason", *by), filled=filled
        ).items()
        for during in reader.steps.times_with(values)
    ]
