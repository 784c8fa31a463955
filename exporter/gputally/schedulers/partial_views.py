"""Turns a view of one namespace, with whatever else its credentials may list, into a Cluster."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from msgspec.structs import replace

from gputally.config.settings import Config
from gputally.kube.controllers import CONTROLLER_KINDS
from gputally.kube.dra import CLAIMS, SLICES
from gputally.kube.events import EVENTS
from gputally.kube.kinds import Kind, Listing
from gputally.kube.nodes import NODES
from gputally.kube.placement_objects import NAMESPACES
from gputally.kube.views import ApiView
from gputally.model.cluster import Cluster, QueueId, Schedule, Scheduler, Submission
from gputally.model.errors import UserError
from gputally.model.objects import Key, Pod
from gputally.model.partial_read import MissingAccess, PartialRead
from gputally.model.text import join_names
from gputally.schedulers import gangs
from gputally.schedulers.assembly import PODS, assemble
from gputally.schedulers.interface import DumpContents, SchedulerAdapter
from gputally.schedulers.registry import ADAPTERS
from gputally.schedulers.unqueued.resource_quotas import RESOURCE_QUOTAS
from gputally.schedulers.workloads import JOBS

_CORE: tuple[Kind[Any], ...] = (NODES, PODS)
_NEEDS_PODS: Listing[Any] = Listing(problem="it means nothing without pods", forbidden=True)


class NoAccessError(UserError):
    pass


def refused_core_kinds(view: ApiView) -> list[Kind[Any]]:
    """Those of nodes and pods that RBAC refuses. Without both, no card can be called free."""
    return [kind for kind in _CORE if view.listing(kind).forbidden]


def assemble_partial(view: ApiView, everywhere: ApiView, namespace: str, config: Config) -> Cluster:
    """`view` has the work of `namespace`, and `everywhere` shows what is refused beyond it."""
    for kind in _CORE:
        if view.problem(kind) and not view.listing(kind).forbidden:
            raise UserError(f"the cluster cannot be read: {view.problem(kind)}")
    partial = PartialRead(
        namespace=namespace,
        has_nodes=not view.problem(NODES),
        has_pods=not view.problem(PODS),
        has_devices=not view.problem(SLICES, CLAIMS),
        has_namespace_labels=not view.problem(NAMESPACES),
        missing=tuple(_missing_access(view, everywhere, namespace)),
    )
    work: tuple[Kind[Any], ...] = (
        PODS,
        JOBS,
        *(kind for adapter in ADAPTERS.values() for kind in adapter.own_kinds),
    )
    if not any(view.listing(kind).served and not view.problem(kind) for kind in work):
        advice = "Give your namespace with -n" if namespace else "Leave out -A"
        raise NoAccessError(
            f"these credentials may not list pods or jobs in {partial.where}. {advice}, or ask an"
            f" aggregator with --server ({view.problem(PODS)})"
        )
    if not partial.has_pods:
        view = _without_what_needs_pods(view)
    cluster = assemble(view, config.max_view_age_seconds, config.accelerators, partial)
    unread = {name: one for name, one in ADAPTERS.items() if view.problem(*one.own_kinds)}
    schedules = [*cluster.schedules[:-1], *_apart_from_unread(cluster, view, unread)]
    return replace(cluster, schedules=tuple(_with_doubts(s, partial) for s in schedules))


def _without_what_needs_pods(view: ApiView) -> ApiView:
    """A group with no pods would read as finished, and an old warning as still in force."""
    placers = (one for one in ADAPTERS.values() if not one.admits_to_other_schedulers)
    kinds = (EVENTS, *(kind for adapter in placers for kind in adapter.own_kinds))
    dropped = {kind: _NEEDS_PODS for kind in kinds if view.listing(kind).served}
    return ApiView(view.now, {**view.listings, **dropped})


def _missing_access(view: ApiView, everywhere: ApiView, namespace: str) -> Iterator[MissingAccess]:
    here = f"in {namespace}" if namespace else "in all namespaces"

    def right(seen: ApiView, kinds: Sequence[Kind[Any]], where: str) -> str:
        names = [kind.resource for kind in kinds if seen.problem(kind)]
        return f"Listing {join_names(names, len(names))} {where}".strip() if names else ""

    rights = [
        (right(view, [PODS], here), "what its pods hold, and whether they run", ""),
        (
            right(view, [JOBS, *CONTROLLER_KINDS, RESOURCE_QUOTAS, EVENTS], here),
            "work whose pods cannot be created, and the cause",
            "",
        ),
        (
            right(view, [NODES], ""),
            "whether any node could take the work, and each GPU's pool, model and size",
            "",
        ),
        (
            right(everywhere, [PODS], "in all namespaces"),
            "what is free on the nodes, and who holds the rest",
            "",
        ),
        (right(view, [SLICES, CLAIMS], ""), "the GPUs that pods claim through DRA", "dra"),
    ]
    for name, adapter in ADAPTERS.items():
        shared = [kind for kind in adapter.kinds if not kind.namespaced]
        title = adapter.title
        rights += [
            (right(view, adapter.own_kinds, here), f"its work in {title}'s queues", ""),
            (right(view, shared, ""), f"the quota and state of {title}'s queues", name),
            (
                right(everywhere, adapter.own_kinds, "in all namespaces"),
                "the quota that is left, and the order of the line",
                name,
            ),
        ]
    pods = view.items(PODS)
    for text, adds, scheduler in rights:
        if text and (scheduler != "dra" or any(pod.needs.of_claims for pod in pods)):
            yield MissingAccess(
                f"{text} would add {adds}.", scheduler if scheduler in ADAPTERS else ""
            )


def _apart_from_unread(
    cluster: Cluster, view: ApiView, unread: dict[str, SchedulerAdapter]
) -> list[Schedule]:
    """Takes the pods of a scheduler that cannot be read out of the work that is in no queue."""
    unqueued = cluster.schedules[-1]
    job_labels = {job.key: job.labels for job in view.items(JOBS)}
    scheduler_of: dict[Key | None, str] = {
        unqueued.members[pod.key].submission: name
        for pod in cluster.pods
        for name, adapter in unread.items()
        if pod.key in unqueued.members and _is_marked(pod, job_labels, name, adapter)
    }

    def part(scheduler: str) -> Schedule:
        def is_in(key: Key | None) -> bool:
            return scheduler_of.get(key, Scheduler.NONE) == scheduler

        submissions = tuple(one for one in unqueued.submissions if is_in(one.key))
        members = {pod: one for pod, one in unqueued.members.items() if is_in(one.submission)}
        if scheduler == Scheduler.NONE:
            in_use = {one.queue for one in submissions if one.placed_pods or one.waiting}
            queues = tuple(
                q
                for q in unqueued.queues
                if q.id in in_use or any(x.limit is not None for x in q.quotas)
            )
            return replace(unqueued, queues=queues, submissions=submissions, members=members)
        queue = QueueId(scheduler, "")
        doubt = f"its place in {unread[scheduler].title}'s queues, which cannot be read"
        return Schedule(
            submissions=tuple(
                replace(gangs.held_back(s, (), [doubt]), queue=queue) for s in submissions
            ),
            members={pod: replace(member, queue=queue) for pod, member in members.items()},
            complete=False,
        )

    return [*map(part, sorted(set(scheduler_of.values()))), part(Scheduler.NONE)]


def _is_marked(
    pod: Pod, job_labels: Mapping[Key, dict[str, str]], scheduler: str, adapter: SchedulerAdapter
) -> bool:
    of_job = job_labels.get((pod.namespace, pod.owner.name), {}) if pod.owner else {}
    keys = frozenset((*pod.labels, *pod.annotations, *of_job))
    return (
        adapter.job_queue_label in keys
        or pod.placement.scheduler_name.startswith(scheduler)
        or bool(adapter.dump_needs(DumpContents(ApiView(0, {}), keys)).kinds)
    )


def _with_doubts(schedule: Schedule, partial: PartialRead) -> Schedule:
    def doubted(submission: Submission) -> Submission:
        if not submission.waiting:
            return submission
        # A claim that cannot be read may be for GPUs.
        if not partial.has_devices and any(
            p.template.needs.of_claims for p in submission.demand.wanted
        ):
            submission = replace(submission, counted=True)
        # Work that has pods to place gets this doubt where the nodes are judged.
        if not submission.demand.step and not gangs.is_settled(submission.causes):
            submission = gangs.held_back(submission, (), [partial.doubt_about_room])
        return replace(submission, position=None)

    return replace(schedule, submissions=tuple(map(doubted, schedule.submissions)))
