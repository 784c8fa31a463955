"""Which of a workload's pods must find room together."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache

from msgspec import Struct
from msgspec.structs import replace

from gputally.model.cluster import Demand, PodSet, Submission
from gputally.model.grouping import group_by
from gputally.model.objects import Key, Pod, Resources
from gputally.model.placement import Placement, Terms, Toleration, both
from gputally.model.reasons import RANK, Cause, Reason
from gputally.model.text import plural
from gputally.sharing.request_sizes import shape_of
from gputally.vendors.resource_names import may_be_card


class Task(Struct, frozen=True):
    """Those of a gang's pods that share a minimum of their own."""

    name: str
    wanted: tuple[PodSet, ...]  # its pods that have no node
    missing: int = 0  # how many of them it needs to reach that minimum


def unplaced(pods: Iterable[Pod]) -> list[Pod]:
    return [pod for pod in pods if not pod.node and not pod.terminating]


def placed(pods: Iterable[Pod]) -> list[Pod]:
    return [pod for pod in pods if pod.node]


def live(pods: Iterable[Pod]) -> list[Pod]:
    """A terminating pod still has its node, but is no longer one of its gang."""
    return [pod for pod in pods if pod.node and not pod.terminating]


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


def requests_of_pods(pods: Iterable[Pod]) -> Resources:
    return requests_of(PodSet(1, pod) for pod in pods)


def _size(pod_set: PodSet) -> tuple[float, float, float]:
    requests = pod_set.template.requests
    gpus = sum(amount for name, amount in requests.items() if may_be_card(name))
    return gpus, requests.get("cpu", 0), requests.get("memory", 0)


def _split(pod_sets: Iterable[PodSet], count: int) -> tuple[list[PodSet], list[PodSet]]:
    """Returns that many of the smallest pods, and the others."""
    taken, others = [], []
    for pod_set in sorted(pod_sets, key=_size):
        if (part := max(0, min(count, pod_set.count))) > 0:
            taken.append(PodSet(part, pod_set.template))
            count -= part
        if part < pod_set.count:
            others.append(PodSet(pod_set.count - part, pod_set.template))
    return taken, others


def size_of(pod_sets: Iterable[PodSet]) -> int:
    return sum(pod_set.count for pod_set in pod_sets)


def least_pods(tasks: Iterable[Task], missing: int) -> tuple[PodSet, ...]:
    """What each task lacks, and then the smallest of the other pods up to `missing` in all."""
    required, optional = [], []
    for task in tasks:
        taken, others = _split(task.wanted, task.missing)
        required += taken
        optional += others
    return (*required, *_split(optional, missing - size_of(required))[0])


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
    missing = min_member - len(running) if min_member > 1 else 0
    return demand_of_tasks([Task("", tuple(wanted))], running, missing)


def demand_of_tasks(tasks: Sequence[Task], running: Sequence[Pod], missing: int) -> Demand:
    """A gang below a minimum needs its smallest missing pods; other work, its largest pod."""
    sets = tuple(pod_set for task in tasks for pod_set in task.wanted if pod_set.count > 0)
    if not sets:
        return Demand()
    step = least_pods(tasks, missing)
    if not step:
        step = (PodSet(1, max(sets, key=_size).template),)
        return Demand(sets, step, step)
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


def too_few_pods(tasks: Sequence[Task], missing: int, part: str) -> Cause | None:
    """No gang is tried until enough of its pods exist. `part` is the scheduler's word for task."""
    lacks = [(f"Its {part} {t.name}", t.missing - size_of(t.wanted)) for t in tasks if t.name]
    lacks.append(("Its gang", missing - sum(size_of(task.wanted) for task in tasks)))
    for whose, count in lacks:
        if count > 0:
            return Cause(
                Reason.NOT_PICKED_UP,
                f"{whose} is {plural(count, 'pod')} short of its minimum, so the scheduler does not"
                " try to place it.",
                "See why its controller has not created more pods, or lower the minimum.",
                numbers={"pods_missing": float(count)},
            )
    return None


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


def restrict_demand(demand: Demand, placement_of: Callable[[Pod], Placement]) -> Demand:
    """Keeps each pod to the nodes that its scheduler allows it."""

    def restricted(pod_set: PodSet) -> PodSet:
        pod = pod_set.template
        if (placement := placement_of(pod)) == pod.placement:
            return pod_set
        return PodSet(pod_set.count, replace(pod, placement=placement))

    step = tuple(map(restricted, demand.step))
    gang = step if demand.gang is demand.step else tuple(map(restricted, demand.gang))
    return Demand(tuple(map(restricted, demand.wanted)), step, gang)


def held_back(
    submission: Submission, causes: Sequence[Cause], unevaluated: Sequence[str] = ()
) -> Submission:
    return replace(
        submission,
        causes=(*submission.causes, *causes),
        unevaluated=tuple(dict.fromkeys((*submission.unevaluated, *unevaluated))),
    )


def is_settled(causes: Iterable[Cause]) -> bool:
    """Whether one of them comes before any reason that the nodes or a shortage could give."""
    return any(RANK[cause.reason] <= RANK[Reason.EXCEEDS_QUOTA] for cause in causes)


def settled(submission: Submission) -> Submission:
    """Drops the doubts so far if they can no longer change the answer."""
    return replace(submission, unevaluated=()) if is_settled(submission.causes) else submission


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
