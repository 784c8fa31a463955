"""Whether a pending Kueue Workload fits its ClusterQueue, by assigning flavors as Kueue does."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence

from msgspec import Struct

from gputally.cluster import limits
from gputally.cluster.cohorts import Cohorts, FlavorResource
from gputally.cluster.kueue_objects import Flavor, Group, QuotaHolder
from gputally.cluster.kueue_workloads import Workload, WorkloadPodSet
from gputally.model.objects import Pod, Resources
from gputally.model.placement import untolerated
from gputally.model.reasons import Cause, Reason
from gputally.model.text import listed, quantity
from gputally.sharing.resources import is_gpu_resource

Room = Callable[[QuotaHolder, FlavorResource], float]


class Shortfall(Struct, frozen=True):
    flavor: str
    resource: str
    needed: float
    room: float


def suits(flavor: Flavor, pod: Pod) -> bool:
    """Only the parts of the pod's selector that speak of the flavor's own labels count."""
    placement, labels = pod.placement, flavor.node_labels
    agrees = any(all(r.holds(labels) for r in term if r.key in labels) for term in placement.terms)
    return agrees and not untolerated(flavor.taints, placement.tolerations + flavor.tolerations)


def needs(pod_set: WorkloadPodSet) -> Resources:
    """At its smallest admissible size. Kueue's own sum, where it has one, has renamed resources."""
    count = pod_set.least
    if pod_set.evaluated is None:
        return {name: n * count for name, n in pod_set.template.requests.items() if n}
    return {name: n * count / max(1, pod_set.count) for name, n in pod_set.evaluated.items() if n}


class Admission:
    def __init__(self, cohorts: Cohorts, flavors: Mapping[str, Flavor]) -> None:
        self._cohorts = cohorts
        self._flavors = flavors

    def candidates(self, group: Group, pod_set: WorkloadPodSet) -> list[Flavor]:
        flavors = (self._flavors.get(name, Flavor(name)) for name in group.flavors)
        return [each for each in flavors if suits(each, pod_set.template)]

    def causes(self, workload: Workload, queue: QuotaHolder) -> list[Cause]:
        covered = {resource for group in queue.groups for resource in group.resources}
        holder = f"ClusterQueue {queue.name}"
        for pod_set in workload.pod_sets:
            needed = needs(pod_set)
            for resource in limits.gpus_first(needed.keys() - covered):
                # Kueue can be told to ignore a resource, which only its own sum would show.
                if pod_set.evaluated is not None or is_gpu_resource(resource):
                    return [limits.exceeds(resource, needed[resource], 0, holder)]
            for group in queue.groups:
                if needed.keys() & group.resources and not self.candidates(group, pod_set):
                    return [_no_flavor(queue, group)]
        if never := self._assign(workload, queue, self._cohorts.ceiling):
            holder += f" in flavor {never.flavor}"
            return [limits.exceeds(never.resource, never.needed, never.room, holder)]
        if later := self._assign(workload, queue, self._cohorts.available):
            return [self._waiting(later, queue)]
        return []

    def _assign(self, workload: Workload, queue: QuotaHolder, room: Room) -> Shortfall | None:
        """What is short in the flavor that comes closest; None if every pod set finds one."""
        taken: Counter[FlavorResource] = Counter()
        for pod_set in workload.pod_sets:
            needed = needs(pod_set) | {"pods": pod_set.least}
            for group in queue.groups:
                names = limits.gpus_first(needed.keys() & group.resources)
                misses: list[Shortfall] = []
                for flavor in self.candidates(group, pod_set) if names else ():
                    wants = {(flavor.name, n): taken[flavor.name, n] + needed[n] for n in names}
                    lacking = [
                        Shortfall(*key, amount, left)
                        for key, amount in wants.items()
                        if amount > (left := room(queue, key)) + limits.DUST
                    ]
                    if not lacking:
                        taken.update({(flavor.name, name): needed[name] for name in names})
                        misses = []
                        break
                    misses.append(lacking[0])
                if misses:
                    return max(misses, key=lambda each: each.room / each.needed)
        return None

    def _waiting(self, lack: Shortfall, queue: QuotaHolder) -> Cause:
        key = (lack.flavor, lack.resource)
        ceiling, used = self._cohorts.ceiling(queue, key), self._cohorts.used(queue, key)
        holder = f"ClusterQueue {queue.name} in flavor {lack.flavor}"
        peers = self._cohorts.peers(queue)
        # At its own limit, only its own work can make room.
        helpers = peers if used + lack.needed <= ceiling else [queue.name]
        cause = limits.short(lack.resource, lack.needed, lack.room, ceiling, holder, helpers)
        message = f"{cause.message} It holds {quantity(lack.resource, used)}"
        numbers = cause.numbers | {"used": used}
        if ceiling - used - lack.room > limits.DUST:  # others have part of what it could hold
            others = self._cohorts.used_by_peers(queue, key)
            cohort = self._cohorts.root(queue)
            message += f", and the other queues of cohort {cohort} hold"
            message += f" {quantity(lack.resource, others)}"
            numbers["used_by_others"] = others
        return Cause(
            cause.reason, f"{message}.", cause.remedy, cause.resource, numbers, cause.relieved_by
        )


def _no_flavor(queue: QuotaHolder, group: Group) -> Cause:
    return Cause(
        Reason.NO_MATCHING_NODE,
        f"Its selector, affinity or tolerations rule out every flavor of ClusterQueue {queue.name}:"
        f" {listed(group.flavors)}.",
        "Change them to agree with a flavor's node labels and taints, or use another queue.",
    )


def in_order(workloads: Sequence[Workload]) -> list[Workload]:
    return sorted(workloads, key=lambda each: (-each.priority, each.queued_at or 0, each.uid))
