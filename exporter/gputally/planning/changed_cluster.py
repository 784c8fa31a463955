"""The cluster after a plan's changes. Only what they touch is read anew."""

from bisect import bisect_left
from collections import ChainMap
from collections.abc import Mapping, Sequence
from operator import attrgetter
from typing import Any, cast

from msgspec import Struct
from msgspec.structs import replace

from gputally.analysis.join import Joined
from gputally.analysis.ledger.cluster_ledger import ledger_in_place_of
from gputally.analysis.ledger.node_ledger import NodeLedger
from gputally.analysis.placement.assumptions import AS_NOW
from gputally.analysis.placement.model import PlacementModel
from gputally.analysis.placement.node_sets import NodeSet, only, union
from gputally.analysis.waiting.blockers import ClusterFacts
from gputally.config.settings import Config
from gputally.kube.device_classes import TEMPLATES
from gputally.kube.dra import CLAIMS
from gputally.kube.kinds import Kind
from gputally.kube.nodes import NODES
from gputally.kube.placement_objects import PLACEMENT_KINDS, placement_objects
from gputally.kube.views import ApiView
from gputally.model.cluster import Schedule, WorkloadId
from gputally.model.grouping import group_by
from gputally.model.objects import Key, Pod
from gputally.model.placement_objects import PlacementObjects
from gputally.model.reuse import KeptResults, Reuse
from gputally.planning.draft import PLANNING, Draft
from gputally.schedulers.assembly import PODS, assemble
from gputally.schedulers.inputs import SchedulerInputs
from gputally.schedulers.lifecycle.reading import LIFECYCLE_KINDS
from gputally.schedulers.workloads import JOBS
from gputally.sharing.node_context import node_contexts


class ChangedCluster(Struct, frozen=True):
    """Its nodes keep their numbers, and added ones come last."""

    inputs: SchedulerInputs
    facts: ClusterFacts
    changed_nodes: NodeSet
    nodes_before: int
    touched: Sequence[Schedule]  # They hold only the workloads that were read anew.
    unplaced: Mapping[Key, Pod]
    # These pods were nominated to a node, and now fit. So no room is kept for them any longer.
    nominees: Mapping[Key, str]


def changed_cluster(
    draft: Draft, joined: Joined, config: Config, kept: KeptResults
) -> ChangedCluster:
    cluster, view = joined.cluster, draft.view()
    pods = _with_changes(cluster.pods, draft)
    unplaced = {pod.key: pod for pod in _with_changes(cluster.unplaced_pods, draft) if not pod.node}
    ledgers, changed_nodes = _ledgers(draft, joined, config)
    objects = _objects(draft, view, config)
    model = PlacementModel(ledgers, [*unplaced.values()], objects, Reuse(kept))
    nominees = {
        pod.key: pod.nominated_node
        for pod in unplaced.values()
        if pod.nominated_node and model.fits([(model.fit_of(pod), 1)], AS_NOW)
    }
    if nominees:
        waiting = [
            replace(p, nominated_node="") if p.key in nominees else p for p in unplaced.values()
        ]
        model = PlacementModel(ledgers, waiting, objects, Reuse(kept))
    pools = joined.ledger.pools
    of_copies = {name: pools[first] for name, first in draft.copies.items() if first in pools}
    workloads = ChainMap(draft.owners, cast(dict[Key, WorkloadId], cluster.workloads))
    inputs = draft.inputs(view, pods)
    return ChangedCluster(
        inputs=inputs,
        facts=ClusterFacts(model, inputs.sizer, {**pools, **of_copies}, workloads),
        changed_nodes=changed_nodes,
        nodes_before=len(joined.ledger.nodes),
        touched=_read_touched(draft, inputs, config) if draft.touched else (),
        unplaced=unplaced,
        nominees=nominees,
    )


def _with_changes(pods: Sequence[Pod], draft: Draft) -> list[Pod]:
    """`pods` are in the order of their keys, so those that stay need not be visited."""
    kept = list(pods)
    for key in draft.ended:
        place = bisect_left(kept, key, key=attrgetter("key"))
        if place < len(kept) and kept[place].key == key:
            del kept[place]
    kept += draft.new_pods.values()
    return kept


def _ledgers(draft: Draft, joined: Joined, config: Config) -> tuple[list[NodeLedger], NodeSet]:
    before = {ledger.name: ledger for ledger in joined.ledger.nodes}
    names = [name for name in draft.nodes if name in draft.changed_nodes]
    staying = (pod for name in names if name in before for pod in before[name].context.pods)
    contexts = node_contexts(
        (draft.nodes[name] for name in names),
        (*(pod for pod in staying if pod.key not in draft.ended), *draft.new_pods.values()),
        (*joined.cluster.slices, *draft.added_slices),
        draft.claims,
        joined.ledger.vendors,
    )
    after = before | {
        name: ledger_in_place_of(before.get(name), context, config)
        for name, context in zip(names, contexts, strict=True)
    }
    changed = (only(n) for n, name in enumerate(after) if name in draft.changed_nodes)
    return list(after.values()), union(changed)


def _objects(draft: Draft, view: ApiView, config: Config) -> PlacementObjects:
    objects = draft.cluster.placement_objects
    templates = {**objects.devices.templates, **draft.objects.get(TEMPLATES, {})}
    devices = replace(objects.devices, claims=draft.claims, templates=templates)
    if not draft.objects.keys().isdisjoint(PLACEMENT_KINDS):
        objects = placement_objects(view, config.max_view_age_seconds)
    return replace(objects, devices=devices)


def _read_touched(draft: Draft, inputs: SchedulerInputs, config: Config) -> Sequence[Schedule]:
    """Runs the schedulers' readers on a view that holds no other work.

    What they say of quota is then wrong, and is not used.
    """
    cluster, view, touched = draft.cluster, inputs.view, draft.touched
    records: set[Key] = set()
    members: set[Key] = set()
    for schedule in cluster.schedules:
        own = [one for one in schedule.submissions if one.workload in touched]
        keys = {one.key for one in own}
        records |= keys | {(one.key[0], name) for one in own for name in one.other_names}
        members |= {pod for pod, member in schedule.members.items() if member.submission in keys}
    members |= {pod.key for pod in draft.new_pods.values() if not pod.node}
    nearby = (pod for name in sorted({key[0] for key in members}) for pod in cluster.pods_in(name))
    unfinished = [pod for pod in nearby if not pod.finished]
    pods = [pod for pod in _with_changes(unfinished, draft) if pod.key in members]
    by_owner = group_by(pods, lambda pod: (pod.namespace, pod.owner.name if pod.owner else ""))
    owners = {*by_owner, *((workload.namespace, workload.name) for workload in touched)}
    pods += (p for p in inputs.succeeded_pods if p.owner and (p.namespace, p.owner.name) in owners)
    items: dict[Kind[Any], Sequence[Any]] = {
        **dict.fromkeys(LIFECYCLE_KINDS, ()),
        NODES: inputs.nodes,
        PODS: sorted(pods, key=lambda pod: pod.key),
        CLAIMS: [*draft.claims.values()],
    }
    for kind in (JOBS, *(kind for own in PLANNING.values() for kind in own.job_kinds)):
        gone = {(workload.namespace, workload.name) for workload in draft.removed}
        items[kind] = [job for job in view.items(kind) if job.key in owners and job.key not in gone]
    for kind in (own.record_kind for own in PLANNING.values()):
        wanted = records | draft.objects.get(kind, {}).keys()
        items[kind] = [record for record in view.items(kind) if record.key in wanted]
    listings = {kind: replace(view.listing(kind), items=tuple(own)) for kind, own in items.items()}
    small = ApiView(view.now, {**view.listings, **listings})
    return assemble(
        small, config.max_view_age_seconds, config.accelerators, sizer=inputs.sizer
    ).schedules
