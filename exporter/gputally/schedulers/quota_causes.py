"""The causes that lie with a queue, worded the same for every scheduler."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Protocol, TypeVar

from gputally.model.amounts import EPSILON
from gputally.model.objects import Resources
from gputally.model.reasons import Cause, Reason
from gputally.model.text import quantity
from gputally.vendors.resource_names import may_be_card


def gpus_first(resources: Iterable[str]) -> list[str]:
    return sorted(sorted(resources), key=may_be_card, reverse=True)


def queue_missing(kind: str, name: str) -> Cause:
    message = f"Its {kind} {name} does not exist." if name else f"It names no {kind}."
    return Cause(Reason.QUEUE_MISSING, message, f"Create that {kind}, or submit to another.")


def parent_missing(queue: str, parent: str) -> Cause:
    message = f"Queue {queue} names the parent {parent}, which does not exist, so nothing below it"
    remedy = f"Create queue {parent}, or give {queue} another parent."
    return Cause(Reason.QUEUE_MISSING, f"{message} is scheduled.", remedy)


def queue_has_children(name: str) -> Cause:
    message = f"Its queue {name} has child queues, and only a queue without any runs work."
    return Cause(Reason.QUEUE_STOPPED, message, "Submit it to one of those children.")


def queue_stopped(kind: str, name: str, state: str) -> Cause:
    return Cause(Reason.QUEUE_STOPPED, f"Its {kind} {name} is {state}.", f"Open that {kind} again.")


def exceeds_quota(resource: str, needed: float, limit: float, holder: str) -> Cause:
    return Cause(
        Reason.EXCEEDS_QUOTA,
        f"Needs {quantity(resource, needed)}, and {holder} can never give more than"
        f" {quantity(resource, limit)}.",
        f"Ask for less, or raise the limit to {quantity(resource, needed)}.",
        resource,
        {"needed": needed, "limit": limit},
    )


def waiting_for_quota(
    resource: str, *, needed: float, left: float, limit: float, holder: str, queues: Iterable[str]
) -> Cause:
    left, deficit = max(0.0, left), max(0.0, -left)
    return Cause(
        Reason.WAITING_FOR_QUOTA,
        f"Needs {quantity(resource, needed)}, and {holder} has {quantity(resource, left)} left of"
        f" {quantity(resource, limit)}.",
        f"Wait for other work to give back {quantity(resource, needed - left + deficit)}.",
        resource,
        {"needed": needed, "available": left, "limit": limit},
        frozenset(queues),
        deficit,
    )


def against_limit(
    *,
    whole: Resources,
    step: Resources,
    limits: Resources,
    used: Mapping[str, float],
    holder: str,
    queues: Iterable[str],
) -> Iterator[Cause]:
    """`whole` is all that the workload needs to run, and `step` what it still lacks of that.

    `holder` names the owner of the limits in a sentence. Work in `queues` can make room by ending.
    """
    for resource in gpus_first(limits.keys() & step.keys()):
        limit, left = limits[resource], limits[resource] - used.get(resource, 0)
        if whole.get(resource, 0) > limit + EPSILON:
            yield exceeds_quota(resource, whole[resource], limit, holder)
        elif step[resource] > max(0, left) + EPSILON:
            yield waiting_for_quota(
                resource,
                needed=step[resource],
                left=left,
                limit=limit,
                holder=holder,
                queues=queues,
            )


class QueueWithParent(Protocol):
    @property
    def name(self) -> str: ...
    @property
    def parent(self) -> str: ...


TreeQueue = TypeVar("TreeQueue", bound=QueueWithParent)


def with_ancestors(name: str, queues: Mapping[str, TreeQueue]) -> list[TreeQueue]:
    """Lists that queue, then those above it. A loop of parents ends where it would repeat."""
    found: dict[str, TreeQueue] = {}
    while name in queues and name not in found:
        found[name] = queues[name]
        name = queues[name].parent
    return list(found.values())
