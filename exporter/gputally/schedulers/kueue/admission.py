"""Whether a pending Kueue Workload fits its ClusterQueue, by assigning flavors as Kueue does."""

from collections.abc import Callable, Hashable, Mapping, Sequence

from msgspec import Struct

from gputally.model.amounts import EPSILON
from gputally.model.objects import Pod
from gputally.model.placement import Placement, untolerated
from gputally.model.reasons import Cause, Reason
from gputally.model.text import join_names, quantity
from gputally.schedulers import quota_causes
from gputally.schedulers.kueue.cohorts import Cohorts, FlavorResource
from gputally.schedulers.kueue.objects import Flavor, Group, QuotaHolder
from gputally.schedulers.kueue.workloads import Workload, WorkloadPodSet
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


class Admission:
    def __init__(self, cohorts: Cohorts, flavors: Mapping[str, Flavor]) -> None:
        self._cohorts = cohorts
        self._flavors = flavors
        self._suited: dict[tuple[tuple[str, ...], Placement], list[Flavor]] = {}
        self._causes: dict[Hashable, list[Cause]] = {}

    def candidates(self, group: Group, pod_set: WorkloadPodSet) -> list[Flavor]:
        if (key := (group.flavors, pod_set.template.placement)) not in self._suited:
            flavors = (self._flavors.get(name, Flavor(name)) for name in group.flavors)
            self._suited[key] = [each for each in flavors if suits(each, pod_set.template)]
        return self._suited[key]

    def causes(self, workload: Workload, queue: QuotaHolder) -> list[Cause]:
        """A queue's workloads that ask alike are judged once."""
        sets = workload.pod_sets
        asks = (
            (*s.needed.items(), s.least, s.evaluated is None, s.template.placement) for s in sets
        )
        if (key := (queue.name, *asks)) not in self._causes:
            self._causes[key] = self._judge(workload, queue)
        return self._causes[key]

    def _judge(self, workload: Workload, queue: QuotaHolder) -> list[Cause]:
        covered = {resource for group in queue.groups for resource in group.resources}
        holder = f"ClusterQueue {queue.name}"
        for pod_set in workload.pod_sets:
            needed = pod_set.needed
            for resource in quota_causes.gpus_first(needed.keys() - covered):
                # Kueue can be told to ignore a resource, which only its own sum would show.
                if pod_set.evaluated is not None or is_gpu_resource(resource):
                    return [quota_causes.exceeds(resource, needed[resource], 0, holder)]
            for group in queue.groups:
                if needed.keys() & group.resources and not self.candidates(group, pod_set):
                    return [_no_flavor(queue, group)]
        if never := self._assign(workload, queue, self._cohorts.ceiling):
            holder += f" in flavor {never.flavor}"
            return [quota_causes.exceeds(never.resource, never.needed, never.room, holder)]
        if later := self._assign(workload, queue, self._cohorts.available):
            return [self._waiting(later, queue)]
        return []

    def _assign(self, workload: Workload, queue: QuotaHolder, room: Room) -> Shortfall | None:
        """What is short in the flavor that comes closest; None if every pod set finds one."""
        taken: dict[FlavorResource, float] = {}
        for pod_set in workload.pod_sets:
            needed = pod_set.needed | {"pods": pod_set.least}
            for group in queue.groups:
                names = quota_causes.gpus_first(needed.keys() & group.resources)
                misses: list[Shortfall] = []
                for flavor in self.candidates(group, pod_set) if names else ():
                    wants = {}
                    for key in ((flavor.name, name) for name in names):
                        wants[key] = taken.get(key, 0) + needed[key[1]]
                        if wants[key] > (left := room(queue, key)) + EPSILON:
                            misses.append(Shortfall(*key, wants[key], left))
                            break
                    else:
                        taken, misses = taken | wants, []
                        break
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
        cause = quota_causes.short(lack.resource, lack.needed, lack.room, ceiling, holder, helpers)
        message = f"{cause.message} It holds {quantity(lack.resource, used)}"
        numbers = cause.numbers | {"used": used}
        if ceiling - used - lack.room > EPSILON:  # others have part of what it could hold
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
        f" {join_names(group.flavors)}.",
        "Change them to agree with a flavor's node labels and taints, or use another queue.",
    )


def in_order(workloads: Sequence[Workload]) -> list[Workload]:
    return sorted(workloads, key=lambda each: (-each.priority, each.queued_at or 0, each.uid))
