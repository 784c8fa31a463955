"""Volcano's tests of one resource against a queue's limit or share, in words."""

from msgspec import Struct
from msgspec.structs import replace

from gputally.model.amounts import EPSILON
from gputally.model.reasons import Cause, Reason
from gputally.model.text import quantity
from gputally.schedulers import quota_causes
from gputally.schedulers.volcano.plugins import RealLimit
from gputally.schedulers.volcano.usage import Holdings


class QueueRequest(Struct, frozen=True):
    resource: str
    to_admit: float  # its minResources, or 0 once it is admitted
    to_place: float  # what its next pods ask for
    whole: float  # the least with which it can run


def against_limit(need: QueueRequest, limit: RealLimit, held: Holdings, queue: str) -> Cause | None:
    resource, holder = need.resource, f"queue {queue}"
    if need.whole > limit.amount + EPSILON:
        cause = quota_causes.exceeds_quota(resource, need.whole, limit.amount, holder)
        return _with_guarantees(cause, limit)
    left = limit.amount - held.allocated[resource]
    promised, elastic = held.promised[resource], held.elastic[resource]
    short_to_place = need.to_place - left if need.to_place else 0
    short_to_admit = need.to_admit - (left - promised + elastic) if need.to_admit else 0
    if max(short_to_place, short_to_admit) <= EPSILON:
        return None
    at_admission = short_to_admit >= short_to_place
    cause = quota_causes.waiting_for_quota(
        resource,
        needed=need.to_admit if at_admission else need.to_place,
        left=left - promised + elastic if at_admission else left,
        limit=limit.amount,
        holder=holder,
        queues=held.queues,
    )
    if short_to_admit > EPSILON:
        # Admission does not count elastic pods, so it gains nothing if those are the ones that end.
        cause = with_shortfall(cause, short_to_admit + elastic)
    if at_admission and promised:
        cause = _with_promised(cause, promised)
    return _with_guarantees(cause, limit)


def over_share(need: QueueRequest, used: float, share: float, queue: str) -> Cause:
    resource, needed = need.resource, need.to_place
    return Cause(
        Reason.WAITING_FOR_QUOTA,
        f"Needs {quantity(resource, needed)}, and queue {queue} holds {quantity(resource, used)} of"
        f" its fair share, which we estimate at {quantity(resource, share)}.",
        "Wait until its own queue's work ends, other queues ask for less, or its queue's"
        " weight is raised.",
        resource,
        {"needed": needed, "available": max(0.0, share - used), "used": used, "deserved": share},
        frozenset([queue]),
        deficit=max(0.0, used - share),
    )


def shortfall(cause: Cause) -> float:
    return cause.numbers["needed"] - cause.numbers["available"] + cause.deficit


def with_shortfall(cause: Cause, at_least: float) -> Cause:
    return replace(cause, deficit=cause.deficit + max(0.0, at_least - shortfall(cause)))


def _with_promised(cause: Cause, promised: float) -> Cause:
    held = f" Admitted groups hold {quantity(cause.resource, promised)} for pods that have no node."
    return replace(
        cause,
        message=cause.message + held,
        remedy=f"{cause.remedy} Delete any PodGroup that is left over.",
        numbers=cause.numbers | {"held_unplaced": promised},
    )


def _with_guarantees(cause: Cause, limit: RealLimit) -> Cause:
    if not limit.withheld:
        return cause
    withheld = quantity(cause.resource, limit.withheld)
    message = f"{cause.message} Guarantees keep {withheld} for other queues, even idle ones."
    if cause.reason is Reason.EXCEEDS_QUOTA:
        return replace(cause, message=message, remedy="Ask for less, or lower those guarantees.")
    return replace(cause, message=message)
