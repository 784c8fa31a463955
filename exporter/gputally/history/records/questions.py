"""What can be asked of the records, in a caller's own words.

A command's flags, a route's query and a page's address are the same parameters. All three come
here, and so give the same answer.
"""

import re
from collections.abc import Callable, Mapping
from typing import Generic, TypeVar

from msgspec import Struct

from gputally.config.settings import Config
from gputally.history.building import Progress
from gputally.history.period import BadRequestError, Period, parse_moment, parse_period
from gputally.history.records.admissions import AdmissionTimes, admission_times, read_admissions
from gputally.history.records.faults import FaultHistory, read_faults
from gputally.history.records.job_record import JobRecord
from gputally.history.records.jobs import JobRequest, read_job
from gputally.history.records.offenders import Offenders, RankedBy, rank_offenders
from gputally.history.records.past_waits import QueueHistory, queue_history
from gputally.model.cluster import QueueId, Scheduler
from gputally.model.errors import UserError
from gputally.model.workload_name import parse_workload_name

Answer = TypeVar("Answer")
Parameters = Mapping[str, str]

_LONGEST_PARAMETER = 1000
_AMOUNT = re.compile(r"[0-9]{1,7}(\.[0-9]+)?")


class Question(Struct, Generic[Answer], frozen=True, eq=False):
    name: str  # This is its command and its route.
    answer_type: type[Answer]
    own_defaults: Parameters
    read: Callable[[Parameters, Period, Config, float, Progress | None], Answer]

    @property
    def defaults(self) -> Parameters:
        return {"until": "now", "timezone": "UTC", "cluster": "", **self.own_defaults}

    def completed(self, given: Parameters) -> dict[str, str]:
        """Keeps the parameters that it takes, and fills in those that are missing or empty."""
        return {
            name: given.get(name, "").strip() or or_else for name, or_else in self.defaults.items()
        }

    def checked(self, given: Parameters, now: float) -> tuple[Parameters, Period]:
        asked = self.completed(given)
        for name, value in asked.items():
            if len(value) > _LONGEST_PARAMETER or not value.isprintable():
                raise BadRequestError(
                    f"`{name}` must be printable, and at most {_LONGEST_PARAMETER} characters long"
                )
        return asked, parse_period(asked["since"], asked["until"], asked["timezone"], now)

    def ask(
        self, given: Parameters, config: Config, now: float, progress: Progress | None = None
    ) -> Answer:
        """Blocks, and raises UserError. It asks `config.prometheus`."""
        return self.read(*self.checked(given, now), config, now, progress)


def _if_given(value: str) -> list[str]:
    return [value] if value else []


def _job(
    asked: Parameters, period: Period, config: Config, now: float, progress: Progress | None
) -> JobRecord:
    try:
        name = parse_workload_name(asked["workload"])
    except UserError as error:
        raise BadRequestError(str(error)) from None
    at = parse_moment(asked["at"], period.zone, now) if asked["at"] else None
    request = JobRequest(name, period, at, asked["cluster"])
    return read_job(config.prometheus, request, config, progress)


def _admissions(
    asked: Parameters, period: Period, config: Config, _: float, progress: Progress | None
) -> AdmissionTimes:
    queue, clusters = _queue(asked), _if_given(asked["cluster"])
    history = read_admissions(config.prometheus, period, config, queue, clusters, progress)
    return admission_times(history)


def _past_waits(
    asked: Parameters, period: Period, config: Config, _: float, progress: Progress | None
) -> QueueHistory:
    if not (asked["queue"] and _AMOUNT.fullmatch(asked["gpus"])):
        raise BadRequestError("give a `queue`, and a number of `gpus`")
    history = read_admissions(config.prometheus, period, config, _queue(asked), (), progress)
    return queue_history(history, float(asked["gpus"]), asked["cluster"] or config.cluster_name)


def _queue(asked: Parameters) -> QueueId:
    if asked["scheduler"] and asked["scheduler"] not in set(Scheduler):
        raise BadRequestError(f"the scheduler is one of {', '.join(Scheduler)}")
    return QueueId(asked["scheduler"], asked["queue"])


def _faults(
    asked: Parameters, period: Period, config: Config, _: float, progress: Progress | None
) -> FaultHistory:
    nodes, clusters = _if_given(asked["node"]), _if_given(asked["cluster"])
    return read_faults(config.prometheus, period, config, nodes, clusters, progress)


def _offenders(
    asked: Parameters, period: Period, config: Config, now: float, progress: Progress | None
) -> Offenders:
    by, fewest = asked["by"].lower(), asked["min_faults"]
    if by not in set(RankedBy):
        raise BadRequestError(f"offenders are ranked by card or by node, not by {by!r}")
    if not (fewest.isascii() and fewest.isdecimal() and len(fewest) < 7 and int(fewest)):
        raise BadRequestError(f"the fewest faults must be a number from 1, not {fewest!r}")
    faults = _faults({**asked, "node": ""}, period, config, now, progress)
    return rank_offenders(faults, RankedBy(by), int(fewest))


JOB = Question("job", JobRecord, {"workload": "", "since": "90d", "at": ""}, _job)
ADMISSIONS = Question(
    "admissions", AdmissionTimes, {"since": "7d", "scheduler": "", "queue": ""}, _admissions
)
PAST_WAITS = Question(
    "waits", QueueHistory, {"since": "7d", "scheduler": "", "queue": "", "gpus": ""}, _past_waits
)
FAULTS = Question("faults", FaultHistory, {"since": "30d", "node": ""}, _faults)
OFFENDERS = Question(
    "offenders", Offenders, {"since": "30d", "by": "card", "min_faults": "2"}, _offenders
)
