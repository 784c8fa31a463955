"""What a scheduler's folder offers to `gputally plan`, as the `planning` of its adapter."""

from collections.abc import Callable, Collection, Hashable, Iterable, Mapping, Sequence
from typing import Any, Protocol

from msgspec import Struct
from msgspec.structs import replace

from gputally.kube.kinds import Kind
from gputally.kube.manifests import Manifest
from gputally.kube.views import ApiView
from gputally.model.cluster import Demand, Submission
from gputally.model.errors import UserError
from gputally.model.objects import Key, Pod
from gputally.model.reasons import Cause, Reason
from gputally.model.text import join_names
from gputally.schedulers.inputs import SchedulerInputs
from gputally.sharing.resources import is_gpu_resource
from gputally.vendors.cluster_vendors import Vendors

# Amounts of quota, under keys that only the scheduler's own count understands.
QuotaAmounts = Mapping[Hashable, float]

# These are worked out anew in a plan, since changes and other starts decide them.
QUOTA_REASONS = (Reason.EXCEEDS_QUOTA, Reason.WAITING_FOR_QUOTA)


class Turn(Struct, frozen=True, order=True):
    """Where some work stands in its scheduler's order, as far as that order can be known.

    In one line a lower rank goes first, and in one rank and branch a lower place. Work in different
    lines, or in different branches of one rank, can go in either order.
    """

    line: tuple[str, ...]
    rank: tuple[float, ...] = ()
    branch: tuple[str, ...] = ()
    place: tuple[float, ...] = ()


class QuotaStanding(Struct, frozen=True, kw_only=True):
    causes: tuple[Cause, ...] = ()  # empty if it has its quota
    unevaluated: tuple[str, ...] = ()
    takes: QuotaAmounts = {}  # if it passes, or if it preempts
    demand: Demand | None = None  # held to the nodes of the quota that it is given
    needs_room: bool = False  # it is admitted only if the nodes have room for all of it
    checks: tuple[str, ...] = ()  # admission checks that it has yet to pass
    victims: Collection[Key] = ()  # the records of work that it could preempt for its quota


class QuotaCount(Protocol):
    """A scheduler's quota model, with a count of what the work in a plan has taken."""

    def standing(self, submission: Submission, resized: bool) -> QuotaStanding:
        """With `resized`, the pods of its demand stand in for those that its objects declare."""

    def add(self, amounts: QuotaAmounts, sign: int) -> None: ...


class QueueRules:
    """One scheduler's queues after the changes of a plan.

    A count with `at_best` must refuse only what the scheduler is sure to refuse, and one without
    must pass only what it is sure to pass.
    """

    def turn(self, submission: Submission) -> Turn:
        raise NotImplementedError

    def behind(self, submission: Submission) -> Key | None:
        """The record that must be admitted before this one can be."""
        return None

    def admission(self, at_best: bool) -> QuotaCount | None:
        """For pending work. None if the scheduler has no such step."""
        return None

    def placement(
        self, at_best: bool, admitted: Sequence[Submission], maybe_admitted: Sequence[Submission]
    ) -> QuotaCount | None:
        """For pods that are about to be placed, once that pending work has been admitted."""
        return None

    def victims(self, submission: Submission, in_its_queue: bool) -> Collection[Key]:
        """The pods that this scheduler might evict to place it."""
        return ()


class NewRecords(Struct, frozen=True):
    """What a scheduler's controllers would make of a manifest."""

    objects: Sequence[tuple[Kind[Any], Any]]
    pods: Sequence[Pod] = ()  # those that exist before it is admitted
    unevaluated: tuple[str, ...] = ()


class NewQuota(Struct, frozen=True):
    kind: Kind[Any]
    queue: Any  # the queue's object, with that quota
    note: str = ""


class QuotaPart(Struct, frozen=True):
    """One amount of a queue that `--quota` can set."""

    title: str  # the scheduler's own word for it
    part: str  # as `--quota` takes it. It is empty if the queue has only one.
    resource: str  # empty if it is for every kind of GPU request
    amount: float


class Planning(Struct, frozen=True, kw_only=True):
    rules: Callable[[SchedulerInputs], QueueRules]
    # It takes a queue's name, the part of its quota that is meant if any, and the amount.
    with_quota: Callable[[SchedulerInputs, str, str, float], NewQuota]
    # It takes a queue's name, and lists the amounts of GPUs that limit it.
    quota_parts: Callable[[ApiView, str, Vendors], Iterable[QuotaPart]]
    # It takes the pods that the manifest would have. None means that this is not its scheduler.
    records: Callable[[SchedulerInputs, Manifest, Sequence[Pod]], NewRecords | None]
    record_kind: Kind[Any]  # The key of each object is that of its Submission.
    job_kinds: tuple[Kind[Any], ...] = ()  # The key of each object is that of its workload.
    admits: bool = False  # It admits pending work in a step of its own, before any is placed.
    # A doubt that begins like one of these is raised again by a count if it still applies.
    judged_anew: tuple[str, ...] = ()
    # The queues whose work is known to evict other work for quota.
    preempting_queues: Callable[[ApiView], Collection[str]] = lambda view: ()
    # What is not judged about the replacement of these evicted pods, which have one owner.
    doubts_if_recreated: Callable[[Sequence[Pod]], Iterable[str]] = lambda pods: ()
    # What is not judged, and could end the other pods of their workload too.
    risks_of_eviction: Callable[[ApiView, Sequence[Pod]], Iterable[str]] = lambda view, pods: ()
    evicts_incomplete_gangs: bool = False


def with_marks(pod: Pod, annotations: Mapping[str, str], labels: Mapping[str, str] = {}) -> Pod:
    return replace(
        pod, annotations={**pod.annotations, **annotations}, labels={**pod.labels, **labels}
    )


def one_gpu_resource(
    queue: str, names: Collection[str], wanted: str, vendors: Vendors
) -> str | None:
    """Picks the resource that a quota is for, where `wanted` may name it. None if there is none."""
    every = sorted(name for name in names if is_gpu_resource(name, vendors))
    chosen = [name for name in every if wanted in ("", name)]
    if len(chosen) == 1 or not every:
        return next(iter(chosen), None)
    examples = join_names((f"{queue}:{name}" for name in every), 6)
    raise UserError(f"say which quota of {queue} is meant: there is {examples}")
