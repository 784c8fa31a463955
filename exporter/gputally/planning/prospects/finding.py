"""Finds what would start a waiting workload, and when it will start. Plans confirm all of it."""

from collections.abc import Iterable, Iterator
from itertools import islice

from gputally.model.cluster import WorkloadId
from gputally.model.explanation import Explanation
from gputally.model.outlooks import OUTLOOKS, Outlook
from gputally.model.plan import Changes
from gputally.model.prospects import Fix, FixAction, Prospects
from gputally.model.reasons import Reason
from gputally.planning.planner import Planner, PlanTooSlowError
from gputally.planning.prospects.adding import more_nodes, more_quota, uncordoning
from gputally.planning.prospects.ending import Ending
from gputally.planning.prospects.latest_start import latest_start
from gputally.planning.prospects.moving import moving_for, moving_in
from gputally.planning.prospects.trials import Trials, Waiter

_OUT_OF_TIME = "The search for fixes was stopped after {:g} s, so it may have missed some."
_PLANS_CAN_HELP = {
    *(Reason.EXCEEDS_QUOTA, Reason.EXCEEDS_CAPACITY),
    *(r for r, own in OUTLOOKS.items() if own in (Outlook.DESPITE_FREE_GPUS, Outlook.FOR_GPUS)),
}


def has_prospects(why: Explanation) -> bool:
    """Work that is held for any other reason needs a change that a plan cannot make."""
    return why.certain and why.reason in _PLANS_CAN_HELP


def prospects_of(planner: Planner, why: Explanation, seconds: float) -> Prospects:
    cluster = planner.joined.cluster
    if not has_prospects(why) or cluster.partial or cluster.unread_schedulers:
        return Prospects()
    waiter = Waiter(Trials(planner, seconds), WorkloadId(why.namespace, why.kind, why.name))
    fixes: dict[str, Fix] = {}
    latest, notes = None, tuple[str, ...]()
    try:
        if waiter.waits and not waiter.starts_after(Changes()):
            latest = latest_start(waiter)
            for fix in _fixes(waiter, why):
                if fix.action == FixAction.END_IDLE:
                    fixes.pop(FixAction.END_WORK, None)
                fixes[fix.action] = fix
    except PlanTooSlowError:
        notes = (_OUT_OF_TIME.format(seconds),)
    return Prospects(_in_order(fixes.values()), latest, notes)


def freeing_a_node(planner: Planner, pool: str, seconds: float) -> Prospects:
    if unread := planner.joined.cluster.unread_schedulers:
        return Prospects(notes=(f"No plan can be made without {unread[0]}.",))
    try:
        return Prospects(tuple(moving_in(Trials(planner, seconds), pool)))
    except PlanTooSlowError:
        return Prospects(notes=(_OUT_OF_TIME.format(seconds),))


def _fixes(waiter: Waiter, why: Explanation) -> Iterator[Fix]:
    """The searches that take few plans come first, in case the time runs out."""
    quota = list(more_quota(waiter))
    yield from quota
    ending = Ending(waiter, why.options).fixes()
    yield from islice(ending, 1)  # The search for cheaper holders is slow, so it comes last.
    yield from uncordoning(waiter)
    if Reason.FRAGMENTED in (why.reason, *why.also):
        yield from moving_for(waiter)
    yield from more_nodes(waiter, with_quota=not quota)
    yield from ending


def _in_order(fixes: Iterable[Fix]) -> tuple[Fix, ...]:
    order: list[str] = [*FixAction]
    return tuple(sorted(fixes, key=lambda fix: (not fix.starts, order.index(fix.action))))
