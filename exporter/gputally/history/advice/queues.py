"""Judges whether a queue leaves its guarantee unused while other queues wait for quota."""

from collections.abc import Iterator, Sequence

from gputally.history.advice.advice import (
    DEMAND_DAYS,
    Advice,
    AdviceKind,
    NotJudged,
    Obstacle,
    Outcome,
    Saving,
    Subject,
)
from gputally.history.advice.demand import (
    FOR_CARDS,
    FOR_QUOTA,
    SERVED,
    Demand,
    Key,
    Values,
    enough_for,
    summed,
    waiting_gpus,
)
from gputally.history.figures import rounded
from gputally.metrics.catalogue import fleet
from gputally.model.fleet import State
from gputally.model.text import join_names, number, plural

_WANTED = (*FOR_QUOTA, *FOR_CARDS)
_MOST_NAMED = 3
_HELD_NOW = "At the end of the period it held {}, so lowering it now puts running work at risk."
_ABOVE_THE_GUARANTEE = (
    "Above the new guarantee its work must borrow, and can be preempted. If it cannot borrow, a"
    " larger job never starts."
)


def judge_queues(cluster: str, demand: Demand) -> Iterator[tuple[Subject, Outcome]]:
    """A parent's own series leave out its children's work, so only the leaves are judged."""
    parents = {(scheduler, parent) for scheduler, _, parent in demand.series(fleet.QUEUE_INFO)}
    last = demand.last_moment()
    for (scheduler, name, flavor), guarantee in demand.series(fleet.QUEUE_GUARANTEED).items():
        if guarantee.get(last) and (scheduler, name) not in parents:
            subject = Subject("queue", name, scheduler=scheduler, flavor=flavor)
            yield subject, _judge(cluster, subject, guarantee, demand)


def _judge(cluster: str, subject: Subject, guarantee: Values, demand: Demand) -> Outcome:
    queue, flavor = (subject.scheduler, subject.name), subject.flavor
    if len(guarantee) * demand.hours_per_moment < DEMAND_DAYS * 24:
        return NotJudged(cluster, subject, Obstacle.TOO_LITTLE_HISTORY)
    moments = _with_known_demand(demand, queue, sorted(guarantee))
    if len(moments) < len(guarantee) * SERVED:
        return NotJudged(cluster, subject, Obstacle.UNKNOWN_DEMAND)
    own = _wanted(demand, queue, flavor)
    present, advised = guarantee[max(guarantee)], enough_for([own[at] for at in moments])
    if present - advised < 1:
        return None
    lent = summed([demand.one(fleet.QUEUE_LENT, *queue, flavor)])
    pools = _pools(demand, queue)
    free = summed(
        values
        for pool in pools
        for (_, state), values in demand.series(fleet.POOL_GPUS, pool).items()
        if state in (State.FREE, State.STRANDED)
    )
    # Quota that was lent was in use, and quota with no free card behind it would start nothing.
    spare = {
        at: min(present - advised, guarantee[at] - own[at] - lent[at], free[at]) for at in moments
    }
    waits = {
        other: waiting_gpus(demand, other, FOR_QUOTA)
        for other in _rivals(demand, queue, flavor, pools)
    }
    waiting = summed(waits.values())
    helped = {at: min(spare[at], waiting[at]) for at in moments if min(spare[at], waiting[at]) > 0}
    if len(helped) <= len(moments) * (1 - SERVED):
        return None
    during = {other: sum(values[at] for at in helped) for other, values in waits.items()}
    others = sorted(filter(during.get, during), key=lambda other: -during[other])
    peak, hours = max(own[at] for at in moments), len(helped) * demand.hours_per_moment
    served = sum(own[at] <= advised for at in moments) / len(moments)
    names = join_names(name for _, name in others)
    held_now = demand.one(fleet.QUEUE_GPUS, *queue, flavor).get(max(guarantee), 0)
    return Advice(
        kind=AdviceKind.LOWER_GUARANTEE,
        cluster=cluster,
        subject=subject,
        change=f"Lower its guarantee{f' on {flavor}' if flavor else ''} from {number(present)}"
        f" to {advised}, and give the rest to {names}",
        gpus=present,
        advised_gpus=advised,
        gpu_hours_saved=rounded(sum(helped.values()) * demand.hours_per_moment),
        saving=Saving.WAITING,
        since=demand.period.local_time(moments[0]),
        until=demand.period.local_time(
            min(moments[-1] + demand.step, demand.period.time_range.end)
        ),
        recorded_hours=rounded(len(moments) * demand.hours_per_moment),
        figures={
            "peak_demand_gpus": peak,
            "served_ratio": rounded(served),
            "hours_others_waited": rounded(hours),
        },
        evidence=(
            f"{plural(advised, 'GPU')} covered what it held and waited for in"
            f" {int(served * 100)}% of the time. Its peak was {number(peak)}.",
            f"For {hours:.0f} h, {names} waited for quota while its own was unused and cards"
            " were free.",
            *(_need_of(demand, other, flavor, moments) for other in others[:_MOST_NAMED]),
        ),
        caveats=(
            *([_HELD_NOW.format(plural(held_now, "GPU"))] if held_now > advised else []),
            *([_ABOVE_THE_GUARANTEE] if peak > advised else []),
            "Only GPU quota was judged: the others may have waited for CPU or memory quota too.",
        ),
    )


def _with_known_demand(demand: Demand, queue: Key, moments: Sequence[int]) -> list[int]:
    """The GPUs that a queue waits for are absent while some waiting work has an unknown size."""
    unknown = {
        at
        for reason in _WANTED
        for at in demand.one(fleet.QUEUE_WAITING_WORKLOADS, *queue, reason).keys()
        - demand.one(fleet.QUEUE_WAITING_GPUS, *queue, reason).keys()
    }
    return [at for at in moments if at not in unknown]


def _wanted(demand: Demand, queue: Key, flavor: str) -> Values:
    """Waiting work has no flavor yet, so it counts for each one."""
    held = demand.one(fleet.QUEUE_GPUS, *queue, flavor)
    return summed([held, waiting_gpus(demand, queue, _WANTED)])


def _pools(demand: Demand, queue: Key) -> set[str]:
    return {pool for (pool,) in demand.series(fleet.QUEUE_POOL, *queue)}


def _rivals(demand: Demand, queue: Key, flavor: str, pools: set[str]) -> Iterator[Key]:
    """Returns the scheduler's other queues that have quota for the same cards."""
    scheduler = queue[0]
    for name, own_flavor in demand.series(fleet.QUEUE_GPUS, scheduler):
        other = (scheduler, name)
        if other != queue and own_flavor == flavor and pools & _pools(demand, other):
            yield other


def _need_of(demand: Demand, queue: Key, flavor: str, moments: Sequence[int]) -> str:
    wanted = _wanted(demand, queue, flavor)
    need = enough_for([wanted[at] for at in moments])
    limit = demand.one(fleet.QUEUE_LIMIT, *queue, flavor).get(moments[-1])
    has = "" if limit is None else f", and may hold {number(limit)}"
    return f"{queue[1]} needed {need} to be served in {SERVED:.0%} of the time{has}."
