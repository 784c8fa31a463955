"""Turns a view of the API server into a Cluster, by asking each scheduler's adapter in turn."""

from collections.abc import Mapping, Sequence
from typing import Any

from msgspec.structs import replace

from gputally.config.accelerators import Accelerator
from gputally.kube.card_lists import CARD_LISTS, with_listed_cards
from gputally.kube.controllers import CONTROLLER_KINDS
from gputally.kube.device_classes import DEVICE_KINDS, device_objects, with_rule_taints
from gputally.kube.dra import CLAIMS, SLICES
from gputally.kube.events import AUTOSCALER_EVENTS
from gputally.kube.kinds import Kind
from gputally.kube.nodes import NODES
from gputally.kube.owners import OWNER_KINDS, metadata_by_key
from gputally.kube.placement_objects import PLACEMENT_KINDS, placement_objects
from gputally.kube.pods import pod_kind
from gputally.kube.views import ApiView
from gputally.model.cluster import Cluster, JobState, Schedule, WorkloadId
from gputally.model.grouping import group_by
from gputally.model.objects import Key, Pod
from gputally.model.partial_read import PartialRead
from gputally.model.sources import Source
from gputally.schedulers.autoscalers import Autoscalers
from gputally.schedulers.inputs import SchedulerInputs
from gputally.schedulers.lifecycle.reading import LIFECYCLE_KINDS, Lifecycle
from gputally.schedulers.lifecycle.refusals import Refusal
from gputally.schedulers.priority_classes import PRIORITY_CLASSES, Priorities
from gputally.schedulers.registry import ADAPTERS
from gputally.schedulers.unqueued import schedule as unqueued
from gputally.schedulers.unqueued.resource_quotas import RESOURCE_QUOTAS
from gputally.schedulers.workloads import JOBS, Ancestry, BatchJob, PodWorkloads
from gputally.sharing.node_context import node_contexts
from gputally.sharing.request_sizes import RequestSizer
from gputally.vendors.cluster_vendors import cluster_vendors

# Pods as a cluster's view holds them: with the annotations that the schedulers ask for.
PODS = pod_kind(
    tuple(prefix for adapter in ADAPTERS.values() for prefix in adapter.pod_annotation_prefixes)
)

_CORE: tuple[Kind[Any], ...] = (NODES, PODS)
_DRA: tuple[Kind[Any], ...] = (SLICES, CLAIMS)
_JOB_QUEUE_LABELS = {adapter.job_queue_label for adapter in ADAPTERS.values()} - {""}
_NODE_POOL_LABELS = {
    name: adapter.node_pool_label for name, adapter in ADAPTERS.items() if adapter.node_pool_label
}
_OWNERS: Mapping[str, Sequence[Kind[Any]]] = group_by(
    (
        JOBS,
        *CONTROLLER_KINDS,
        *OWNER_KINDS,
        *(kind for adapter in ADAPTERS.values() for kind in adapter.owner_kinds),
    ),
    lambda kind: kind.name,
)

KINDS: tuple[Kind[Any], ...] = (
    *_CORE,
    JOBS,
    RESOURCE_QUOTAS,
    *_DRA,
    *DEVICE_KINDS,
    CARD_LISTS,
    *PLACEMENT_KINDS,
    AUTOSCALER_EVENTS,
    *LIFECYCLE_KINDS,
    *OWNER_KINDS,
    PRIORITY_CLASSES,
    *(kind for adapter in ADAPTERS.values() for kind in adapter.kinds),
    *(kind for adapter in ADAPTERS.values() for kind in adapter.supplementary_kinds),
)


def assemble(
    view: ApiView,
    max_age: float,
    declared: Sequence[Accelerator] = (),
    partial: PartialRead | None = None,
    sizer: RequestSizer | None = None,
) -> Cluster:
    """A kind that is not listed yet, or is too old to trust, is left out with what rests on it."""
    view = view.without_stale(max_age)
    sources = _sources(view, is_partial=bool(partial))
    malformed = {kind.resource: view.listing(kind).malformed for kind in KINDS}
    age = view.age(*_CORE)
    if view.syncing or not (partial or view.usable(max_age, *_CORE)):
        return Cluster(
            now=view.now,
            synced=False,
            view_age_seconds=age,
            sources=sources,
            malformed_objects=malformed,
        )

    card_lists = view.items(CARD_LISTS) if view.usable(max_age, CARD_LISTS) else ()
    nodes = with_listed_cards(view.items(NODES), card_lists)
    pods, succeeded = _unfinished_and_succeeded(view.items(PODS))
    dra_known = view.usable(max_age, *_DRA)
    slices = with_rule_taints(view.items(SLICES), view) if dra_known else ()
    devices = device_objects(view, max_age, slices, view.items(CLAIMS) if dra_known else ())
    claims = devices.claims
    if sizer is None:  # A plan has one for these nodes already.
        vendors = cluster_vendors(nodes, declared)
        sizer = RequestSizer(node_contexts(nodes, (), slices, claims, vendors), devices, vendors)
    ancestry = Ancestry(view.items(JOBS))
    classes = view.items(PRIORITY_CLASSES) if view.usable(max_age, PRIORITY_CLASSES) else ()
    objects = replace(placement_objects(view, max_age), devices=devices)
    inputs = SchedulerInputs(
        view=view,
        nodes=nodes,
        pods=pods,
        succeeded_pods=succeeded,
        priorities=Priorities(classes),
        ancestry=ancestry,
        sizer=sizer,
        namespaces=objects.namespaces,
        partial=bool(partial),
    )

    readable = [
        adapter
        for adapter in ADAPTERS.values()
        if view.usable(max_age, *(adapter.own_kinds if partial else adapter.kinds))
    ]
    schedules = [adapter.read(inputs) for adapter in readable]
    workloads = PodWorkloads(view.items(PODS), ancestry, _workloads_named_by(schedules))
    lifecycle = Lifecycle(inputs, view.items(PODS), max_age)
    schedules, refusals = lifecycle.add_refusals(schedules)
    unread_schedulers = tuple(
        f"{adapter.title}'s objects, which cannot be read"
        for adapter in ADAPTERS.values()
        if adapter not in readable
    )
    # Work in no queue that has no pods yet shows only as a Job, or as a quota's refusal.
    podless_known = view.usable(max_age, JOBS, RESOURCE_QUOTAS)
    # While a scheduler cannot be read, a pod that seems to be in no queue may be in one of its.
    # Few roles for one namespace reach every scheduler, so there a pod's own marks must tell.
    if partial or not unread_schedulers:
        in_no_queue = _read_unqueued(inputs, schedules, workloads, refusals)
        schedules.append(replace(in_no_queue, complete=podless_known))
    completed = lifecycle.complete(schedules, workloads, unread_schedulers)
    autoscalers = Autoscalers(view.items(AUTOSCALER_EVENTS), nodes, pods, view.now)
    return Cluster(
        now=view.now,
        synced=True,
        view_age_seconds=age,
        sources=sources,
        malformed_objects=malformed,
        nodes=nodes,
        pods=pods,
        workloads=workloads,
        schedules=tuple(map(autoscalers.with_doubts, completed)),
        slices=slices,
        claims=claims,
        jobs={job.key: _job_state(job, ancestry) for job in view.items(JOBS)},
        controllers=lifecycle.controllers,
        every_pod=view.items(PODS),
        succeeded_pods=succeeded,
        failed_pods=lifecycle.failed_pods,
        stuck_pods=lifecycle.stuck_pods,
        every_scheduler_read=podless_known and not unread_schedulers,
        unread_schedulers=unread_schedulers,
        unread_kinds=lifecycle.unread_kinds,
        node_pool_labels=_NODE_POOL_LABELS,
        placement_objects=objects,
        partial=partial,
        owner_metadata={name: metadata_by_key(view, kinds) for name, kinds in _OWNERS.items()},
        record_metadata={
            name: metadata_by_key(view, adapter.record_kinds) for name, adapter in ADAPTERS.items()
        },
    )


def _unfinished_and_succeeded(pods: Sequence[Pod]) -> tuple[tuple[Pod, ...], list[Pod]]:
    unfinished, succeeded = [], []
    for pod in pods:
        if not pod.finished:
            unfinished.append(pod)
        elif pod.succeeded:
            succeeded.append(pod)
    return tuple(unfinished), succeeded


def _sources(view: ApiView, is_partial: bool) -> tuple[Source, ...]:
    """DRA and the schedulers are sources only in a cluster that serves some kind of theirs."""
    if is_partial:  # What RBAC refuses is no outage, and `PartialRead` tells of it.
        view = ApiView(view.now, {k: one for k, one in view.listings.items() if not one.forbidden})
    optional = {"dra": _DRA} | {name: adapter.kinds for name, adapter in ADAPTERS.items()}
    problems = {"api_server": view.problem(*_CORE, JOBS, RESOURCE_QUOTAS)}
    for name, kinds in optional.items():
        if any(view.listing(kind).served for kind in kinds):
            problems[name] = view.problem(*kinds)
    return tuple(Source(name, not problem, problem) for name, problem in problems.items())


def _workloads_named_by(schedules: Sequence[Schedule]) -> dict[Key, WorkloadId]:
    """Finds the workload of each pod that a scheduler has a record of.

    Where two schedulers have one, the first wins. It admitted the whole workload, so it knows the
    top owner even if we watch none of the kinds in between.
    """
    named: dict[Key, WorkloadId] = {}
    for schedule in schedules:
        workloads = {submission.key: submission.workload for submission in schedule.submissions}
        for pod_key, member in schedule.members.items():
            if member.submission:
                named.setdefault(pod_key, workloads[member.submission])
    return named


def _read_unqueued(
    inputs: SchedulerInputs,
    schedules: Sequence[Schedule],
    workloads: Mapping[Key, WorkloadId],
    refusals: Sequence[Refusal],
) -> Schedule:
    queued_pods = {pod_key for schedule in schedules for pod_key in schedule.members}
    # The other pods hold no GPU and wait for nothing.
    relevant = (pod for pod in inputs.pods if pod.may_hold_gpus or not pod.node)
    return unqueued.read(
        inputs,
        pods=[pod for pod in relevant if pod.key not in queued_pods],
        jobs=[job for job in inputs.view.items(JOBS) if not _names_a_queue(job)],
        workloads=workloads,
        refusals=refusals,
        queued={
            submission.workload for schedule in schedules for submission in schedule.submissions
        },
    )


def _names_a_queue(job: BatchJob) -> bool:
    return not _JOB_QUEUE_LABELS.isdisjoint(job.labels)


def _job_state(job: BatchJob, ancestry: Ancestry) -> JobState:
    paused = job.suspended and not _names_a_queue(job)
    return JobState(
        workload=ancestry.of_job(job),
        finished=job.finished,
        paused=paused,
        created=job.created,
        wanted_pods=job.wanted_pods if job.runs_here and not job.suspended else 0,
        failed_pods=job.failed_pods,
        failure=job.failure,
        time_limit=job.time_limit,
        retries=job.retries,
        has_later_pods=job.has_later_pods,
        workload_uid=job.owner.uid if job.owner else job.uid,
        evictions_survived=job.evictions_survived,
    )
