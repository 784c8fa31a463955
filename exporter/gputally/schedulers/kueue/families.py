"""Several Workloads of one job: the slices of an elastic job, and concurrent variants."""

from collections import defaultdict
from collections.abc import Sequence

from msgspec.structs import replace

from gputally.model.grouping import group_by
from gputally.model.objects import Key
from gputally.schedulers.kueue.cohorts import FlavorResource, Usage
from gputally.schedulers.kueue.workloads import Workload

# The codes of a Workload that has no quota, from the nearest to admission to the farthest.
REFUSALS = ("TopologyPlacementFailed", "WaitingForQuota", "ExceedsMaxQuota", "NoMatchingFlavor")


class Families:
    def __init__(self, workloads: Sequence[Workload]) -> None:
        parents = {workload.key for workload in workloads if workload.is_parent}
        variants = group_by(workloads, _parent_key)
        live = {workload.key: workload for workload in workloads if not workload.finished}
        # For each slice that has not taken over yet, the running one that it is to replace.
        self.running_slices: dict[Key, Workload] = {}
        superseded = set()
        # By a Workload's key, the names of the variants and old slices for which it stands.
        self.other_names = {key: tuple(own.key[1] for own in variants[key]) for key in parents}
        for workload in live.values():
            if workload.replaces and (old := live.get(workload.replaces)):
                if old.cluster_queue and not workload.admitted:
                    self.running_slices[workload.key] = old
                else:
                    superseded.add(old.key)
                    self.other_names[workload.key] = (old.key[1],)
        # Each job once, with a parent standing for its variants.
        self.workloads = [
            _with_variants(workload, variants[workload.key]) if workload.is_parent else workload
            for workload in workloads
            if workload.key not in superseded and _parent_key(workload) not in parents
        ]
        replaced = (old.key for new, old in self.running_slices.items() if live[new].cluster_queue)
        uncharged = {*superseded, *replaced, *(key for key in parents if variants[key])}
        self._charged = [workload for key, workload in live.items() if key not in uncharged]

    def usage(self) -> Usage:
        """It is summed from the Workloads, since a ClusterQueue's status can lag behind them."""
        usage: defaultdict[tuple[str, FlavorResource], float] = defaultdict(float)
        for workload in self._charged:
            for pod_set in workload.pod_sets:
                for resource, flavor in pod_set.flavors.items():
                    held = pod_set.usage.get(resource, 0)
                    usage[workload.cluster_queue, (flavor, resource)] += held
        return dict(usage)


def _parent_key(workload: Workload) -> Key | None:
    owner = workload.owner
    return (workload.key[0], owner.name) if owner and owner.kind == "Workload" else None


def _with_variants(parent: Workload, variants: Sequence[Workload]) -> Workload:
    """A parent that is not admitted has no status of its own, so its best variant speaks for it."""
    active = [variant for variant in variants if variant.active and not variant.finished]
    if parent.admitted or parent.finished or not parent.active or not active:
        return parent
    allowed = (variant.allowed_flavors or () for variant in active)
    return replace(
        min(active, key=_distance_from_admission),
        key=parent.key,
        uid=parent.uid,
        owner=parent.owner,
        owner_uids=parent.owner_uids,
        created=parent.created,
        slice_name=parent.slice_name,
        allowed_flavors=frozenset().union(*allowed) or None,
    )


def _distance_from_admission(variant: Workload) -> tuple[int, ...]:
    code = REFUSALS.index(variant.code) if variant.code in REFUSALS else 0
    return not variant.admitted, not variant.cluster_queue, bool(variant.not_requeued), code
