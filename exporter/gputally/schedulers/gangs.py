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


def as_sets(pods: Iterable[Pod]) -> tuple[PodSet, ...]:
    return tuple(PodSet(len(alike), alike[0]) for alike in group_by(pods, shape_of).values())


def requests_of(pod_sets: Iterable[PodSet]) -> Resources:
    summed: Resources = {}
    for each in pod_sets:
        for name, amount in each.template.requests.items():
            summed[name] = summed.get(name, 0) + amount * each.count
    return summed


def _size(pod_set: PodSet) -> tuple[float, float, float]:
    requests = pod_set.template.requests
    gpus = sum(amount for name, amount in requests.items() if is_gpu_resource(name))
    return gpus, requests.get("cpu", 0), requests.get("memory", 0)


def smallest(pod_sets: Sequence[PodSet], count: int) -> tuple[PodSet, ...]:
    taken = []
    for each in sorted(pod_sets, key=_size):
        if (part := min(count, each.count)) > 0:
            taken.append(PodSet(part, each.template))
            count -= part
    return tuple(taken)


def less(pod_sets: Sequence[PodSet], pods: Sequence[Pod]) -> tuple[PodSet, ...]:
    """Without those pods: each leaves the set that asks for the same, or else the largest."""
    counts = [each.count for each in pod_sets]
    for pod in pods:
        if left := [n for n, count in enumerate(counts) if count]:
            alike = [n for n in left if pod_sets[n].template.requests == pod.requests]
            counts[max(alike or left, key=lambda n: _size(pod_sets[n]))] -= 1
    return tuple(PodSet(n, each.template) for n, each in zip(counts, pod_sets, strict=True))


def demand_of(wanted: Sequence[PodSet], running: Sequence[Pod], min_member: int) -> Demand:
    """A gang that is short needs its cheapest missing pods. Other work waits for its largest."""
    sets = tuple(each for each in wanted if each.count > 0)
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
        PodSet(each.count + alike.pop(frozenset(each.template.requests.items()), 0), each.template)
        for each in step
    )
    return Demand(sets, step, gang)


@lru_cache(maxsize=4096)
def narrowed(own: Placement, terms: Terms, tolerations: tuple[Toleration, ...] = ()) -> Placement:
    """With what a queue or a flavor adds to where a pod may go."""
    return replace(own, terms=both(own.terms, terms), tolerations=own.tolerations + tolerations)


def restricted(pod_sets: Iterable[PodSet], terms: Terms) -> tuple[PodSet, ...]:
    templates = ((each.count, each.template) for each in pod_sets)
    return tuple(
        PodSet(count, replace(pod, placement=narrowed(pod.placement, terms)))
        for count, pod in templates
    )


def waiting_since(pods: Iterable[Pod], otherwise: float | None) -> float | None:
    return min((pod.created for pod in unplaced(pods) if pod.created), default=otherwise)


def scheduler_message(pods: Iterable[Pod]) -> str:
    return next((pod.message for pod in unplaced(pods) if pod.message), "")


def positions(submissions: Iterable[Submission]) -> dict[Key, int]:
    """By priority, then age. Volcano and KAI publish no order, and their plugins can change it."""
    waiting = sorted(
        (each for each in submissions if each.waiting),
        key=lambda each: (-(each.priority or 0), each.since or 0, each.key),
    )
    lines = group_by(waiting, lambda each: each.queue).values()
    return {each.key: place for line in lines for place, each in enumerate(line, start=1)}
