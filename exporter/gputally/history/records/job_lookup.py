"""Finds the workload that a person means, among all that history holds."""

from msgspec import Struct

from gputally.config.settings import Config
from gputally.history.records.reader import HistoryReader, exactly
from gputally.history.sample_intervals import LONGEST_INTERVAL
from gputally.history.time_ranges import TimeRange
from gputally.metrics.catalogue import fleet, records
from gputally.model.errors import UserError
from gputally.model.text import join_names
from gputally.model.workload_name import WorkloadName, means_kind

# A workload has one of these whenever it holds GPUs or waits for them.
PRESENCE = (fleet.WORKLOAD_GPUS, records.WAITING_SINCE)


class NoRecordError(UserError):
    pass


class SeveralRecordsError(UserError):
    def __init__(self, message: str, choices: list["RecordedWorkload"]) -> None:
        super().__init__(message)
        self.choices = choices


class RecordedWorkload(Struct, frozen=True, order=True):
    cluster: str
    namespace: str
    kind: str
    name: str

    @property
    def labels(self) -> dict[str, tuple[str, ...]]:
        return exactly(namespace=self.namespace, workload=self.name, workload_kind=self.kind)

    def __str__(self) -> str:
        return str(WorkloadName(self.namespace, self.name, self.kind))


def find_workload(reader: HistoryReader, name: WorkloadName, config: Config) -> RecordedWorkload:
    """It never guesses between two, since a bill may rest on the answer."""
    whole = reader.period.time_range
    wide = TimeRange(whole.start - LONGEST_INTERVAL, whole.end)
    found = reader.highest(PRESENCE, exactly(workload=name.name), wide, records.JOBS.labels)
    named = {
        RecordedWorkload(labels["cluster"], labels["namespace"], labels["workload_kind"], name.name)
        for labels, _ in found
    }
    matching = [
        one
        for one in named
        if name.namespace in ("", one.namespace) and means_kind(name.kind, one.kind)
    ]
    if not matching and name.namespace and not name.kind:  # It may be KIND/NAME.
        matching = [one for one in named if means_kind(name.namespace, one.kind)]
    matching = sorted([one for one in matching if one.cluster == config.cluster_name] or matching)
    if not matching:
        reader.require_ledger()
        raise no_record(reader, name, [str(one) for one in sorted(named)])
    if len(clusters := {one.cluster for one in matching}) > 1:
        choices = join_names(sorted(cluster or '""' for cluster in clusters))
        raise SeveralRecordsError(
            f"{name} is in the history of the clusters {choices}: give --cluster", matching
        )
    if len(matching) > 1:
        choices = join_names(map(str, matching), most=8)
        raise SeveralRecordsError(f"{name} could be {choices}: give one of those", matching)
    return matching[0]


def no_record(reader: HistoryReader, name: object, namesakes: list[str]) -> NoRecordError:
    period = reader.period
    start, end = (
        period.local_time(period.time_range.start),
        period.local_time(period.time_range.end),
    )
    advice = (
        f"That name belongs to {join_names(namesakes)}"
        if namesakes
        else "Name the workload that owns the pods, or look further back. Work that is newer, or"
        " that began and ended between two samples, has no record"
    )
    return NoRecordError(
        f"history shows no {name} that held or waited for GPUs from {start:%Y-%m-%d %H:%M} to"
        f" {end:%Y-%m-%d %H:%M} ({period.zone}). {advice}"
    )
