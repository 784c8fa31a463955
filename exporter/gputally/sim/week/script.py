"""The format of fixtures/demo-week.yaml, which docs/reference/simulation.md describes."""

from collections.abc import Iterator
from typing import Annotated, Literal

from msgspec import Meta, Struct
from msgspec.structs import replace

from gputally.model.durations import parse_duration
from gputally.sim.fixture import FixturePart, Index, Percent

WEEK_VERSION = 1

DAY_SECONDS = 86400
WEEK_SECONDS = 7 * DAY_SECONDS
# This is the longest step at which Prometheus's default lookback always finds a sample.
SAMPLE_SECONDS = 300
# Whatever `live` does not name is as old as the fixture's own objects are.
LAST_HOUR = WEEK_SECONDS - 3600


def seconds(time: str) -> int:
    """Reads a time of the script."""
    found = parse_duration(time)
    if found is None or found % SAMPLE_SECONDS:
        raise ValueError(f"`{time}` must be a time such as 2d9h30m, in whole steps of 5 minutes")
    return int(found)


class Stretch(FixturePart, frozen=True, kw_only=True):
    at: str
    until: str = "8d"

    def includes(self, moment: int) -> bool:
        return seconds(self.at) <= moment < seconds(self.until)


class DailyLoad(Stretch, frozen=True, kw_only=True):
    """Between these times of each day, `use` replaces that of the job's step."""

    use: Percent


class Fault(Stretch, frozen=True, kw_only=True):
    node: str
    card: Index
    xid: int = 0
    values: dict[str, float | None] = {}


class Placement(FixturePart, frozen=True):
    node: str
    cards: tuple[Index, ...]
    use: Percent
    memory_gib: int  # on each card that it uses
    unused: tuple[Index, ...] = ()  # It holds these of its cards, and runs nothing on them.


class Step(FixturePart, frozen=True):
    """What a job does from `at` until its next step."""

    at: str
    runs: Placement | None = None
    # Only `gated` and `preempted` change the job's objects. The aggregator finds the reason itself.
    waits: Literal["gated", "preempted", "waiting_for_quota", "waiting_for_gpus"] | None = None

    def __post_init__(self) -> None:
        if (self.runs is None) == (self.waits is None):
            raise ValueError("a step needs either `runs` or `waits`")


class Job(FixturePart, frozen=True):
    """A job of one pod. With `days` it is submitted on each, and its times count from that day."""

    name: Annotated[str, Meta(pattern="^[^/]+/[^/]+$")]
    steps: Annotated[tuple[Step, ...], Meta(min_length=1)]
    ends: str
    days: tuple[Annotated[int, Meta(ge=1, le=7)], ...] = (1,)
    daily: tuple[DailyLoad, ...] = ()
    scheduler: Literal["kueue", "volcano", "none"] = "none"
    queue: str = ""
    flavor: str = ""
    node_selector: dict[str, str] = {}


class Run(Struct, frozen=True):
    """One submission of a job. Its times are in seconds from the start of the week."""

    job: Job
    namespace: str
    name: str
    steps: dict[int, Step]
    ends: int

    @property
    def submitted(self) -> int:
        return min(self.steps)

    @property
    def first_placement(self) -> Placement:
        return next(step.runs for step in self.steps.values() if step.runs)

    def steps_until(self, moment: int) -> dict[int, Step]:
        return {at: step for at, step in self.steps.items() if at <= moment}

    def step_at(self, moment: int) -> Step:
        step = self.steps[max(self.steps_until(moment))]
        for load in self.job.daily:
            if step.runs and load.includes(moment % DAY_SECONDS):
                return replace(step, runs=replace(step.runs, use=load.use))
        return step


class WeekScript(FixturePart, frozen=True):
    version: int
    gaps: tuple[Stretch, ...] = ()
    live: dict[str, str] = {}
    jobs: tuple[Job, ...] = ()
    faults: tuple[Fault, ...] = ()

    def __post_init__(self) -> None:
        self.changes()  # This reads every time, so a wrong one is reported with the file's name.

    def runs(self) -> Iterator[Run]:
        for job in self.jobs:
            for day in job.days:
                midnight = (day - 1) * DAY_SECONDS
                namespace, name = job.name.replace("{day}", str(day)).split("/")
                steps = {midnight + seconds(step.at): step for step in job.steps}
                yield Run(job, namespace, name, steps, midnight + seconds(job.ends))

    def arrival(self, namespace: str, name: str) -> int:
        """Returns when a workload of the live demo was created."""
        given = self.live.get(f"{namespace}/{name}")
        return LAST_HOUR if given is None else seconds(given)

    def changes(self) -> set[int]:
        """Returns each moment of the week at which something happens."""
        moments = {0, LAST_HOUR, *map(seconds, self.live.values())}
        for stretch in (*self.gaps, *self.faults):
            moments |= {seconds(stretch.at), seconds(stretch.until)}
        for run in self.runs():
            moments |= {*run.steps, run.ends}
            moments |= {
                midnight + seconds(time)
                for load in run.job.daily
                for time in (load.at, load.until)
                for midnight in range(0, WEEK_SECONDS, DAY_SECONDS)
            }
        return {moment for moment in moments if moment <= WEEK_SECONDS}
