"""Which of a workload's pods must find room together."""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache

from msgspec.structs import replace

from gputally.model.cluster import Demand, PodSet, Submission
from gputally.model.grouping import group_by
from gputally.model.objects import Key, Pod, Resources
from gputally.model.placement import Placement, Terms, Toleration, both
from gputally.sharing.request_sizes import shape_of
from gputally.sharing.resources import is_gpu_resource


def unplaced(pods: Iterable[Pod]) -> list[Pod]:
    return [pod for pod in pods if not pod.node and not pod.terminating]


def placed(pods: Iterable[Pod]) -> list[Pod]:
    return [pod for pod in pods if pod.node]


def as_pod_sets(pods: Iterable[Pod]) -> tuple[PodSet, ...]:
    """Labels count too, since other pods' rules can tell pods apart by them."""
    groups = group_by(pods, lambda pod: (shape_of(pod), *pod.labels.items()))
    return tuple(PodSet(len(alike), alike[0]) for alike in groups.values())


def requests_of(pod_sets: Iterable[PodSet]) -> Resources:
    summed: Resources = {}
    for pod_set in pod_sets:
        for name, amount in pod_set.template.requests.items():
            summed[name] = summed.get(name, 0) + amount * pod_set.count
    return summed


def _size(pod_set: PodSet) -> tuple[float, float, float]:
    requests = pod_set.template.requests
    gpus = sum(amount for name, amount in requests.items() if is_gpu_resource(name))
    return gpus, requests.get("cpu", 0), requests.get("memory", 0)


def smallest(pod_sets: Sequence[PodSet], count: int) -> tuple[PodSet, ...]:
    taken = []
    for pod_set in sorted(pod_sets, key=_size):
        if (part := min(count, pod_set.count)) > 0:
            taken.append(PodSet(part, pod_set.template))
            count -= part
    return tuple(taken)


def without(pod_sets: Sequence[PodSet], pods: Sequence[Pod]) -> tuple[PodSet, ...]:
    """Takes each pod out of the set that has the same requests, or else out of the largest."""
    counts = [pod_set.count for pod_set in pod_sets]
    for pod in pods:
        if not_empty := [index for index, count in enumerate(counts) if count]:
            alike = [
                index for index in not_empty if pod_sets[index].template.requests == pod.requests
            ]
            counts[max(alike or not_empty, key=lambda index: _size(pod_sets[index]))] -= 1
    return tuple(
        PodSet(count, pod_set.template) for count, pod_set in zip(counts, pod_sets, strict=True)
    )


def demand_of(wanted: Sequence[PodSet], running: Sequence[Pod], min_member: int) -> Demand:
    """A gang below `min_member` needs its smallest missing pods; other work, its largest pod."""
    sets = tuple(pod_set for pod_set in wanted if pod_set.count > 0)
    missing = min_member - len(running)
    if not sets:
        return Demand()
    if missing <= 0 or min_member <= 1:
        step: tuple[PodSet, ...] = (PodSet(1, max(sets, key=_size).template),)
        return Demand(sets, step, step)
    step = smallest(sets, missing)
    # A bound pod's constraints are not kept, so only those like a missing one are counted in.
    alike = Counter(frozenset(pod.requests.items()) for pod in running)
    gang = tuple(
        PodSet(
            pod_set.count + alike.pop(frozenset(pod_set.template.requests.items()), 0),
            pod_set.template,
        )
        for pod_set in step
    )
    return Demand(sets, step, gang)


@lru_cache(maxsize=4096)
def narrow_placement(
    own: Placement, terms: Terms, tolerations: tuple[Toleration, ...] = ()
) -> Placement:
    """Adds the node selector terms and tolerations of a queue or a flavor to a pod's own."""
    return replace(
        own,
        terms=both(own.terms, terms),
        queue_terms=both(own.queue_terms, terms),
        tolerations=own.tolerations + tolerations,
    )


def restrict_to_nodes(pod_sets: Iterable[PodSet], terms: Terms) -> tuple[PodSet, ...]:
    templates = ((pod_set.count, pod_set.template) for pod_set in pod_sets)
    return tuple(
        PodSet(count, replace(pod, placement=narrow_placement(pod.placement, terms)))
        for count, pod in templates
    )


def waiting_since(pods: Iterable[Pod], otherwise: float | None) -> float | None:
    return min((pod.created for pod in unplaced(pods) if pod.created), default=otherwise)


def scheduler_message(pods: Iterable[Pod]) -> str:
    return next((pod.message for pod in unplaced(pods) if pod.message), "")


def queue_positions(submissions: Iterable[Submission]) -> dict[Key, int]:
    """Numbers each queue's waiting work from 1, by priority and then by age.

    This is an estimate, for schedulers that publish no order and whose plugins can change it.
    """
    waiting = sorted(
        (submission for submission in submissions if submission.waiting),
        key=lambda submission: (-(submission.priority or 0), submission.since or 0, submission.key),
    )
    lines = group_by(waiting, lambda submission: submission.queue).values()
    return {
        submission.key: position
        for line in lines
        for position, submission in enumerate(line, start=1)
    }
