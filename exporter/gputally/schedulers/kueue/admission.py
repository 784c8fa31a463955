"""Whether a pending Kueue Workload fits its ClusterQueue, by assigning flavors as Kueue does."""

from collections.abc import Callable, Hashable

from msgspec import Struct
from msgspec.structs import replace

from gputally.model.amounts import EPSILON
from gputally.model.reasons import Cause, Reason
from gputally.model.text import join_names, quantity
from gputally.schedulers import quota_causes
from gputally.schedulers.kueue.cohorts import Cohorts, FlavorResource
from gputally.schedulers.kueue.flavors import FlavorChoices
from gputally.schedulers.kueue.objects import QuotaHolder, ResourceGroup
from gputally.schedulers.kueue.workloads import Workload
from gputally.sharing.resources import is_gpu_resource

QuotaLookup = Callable[[QuotaHolder, FlavorResource], float]


class Shortfall(Struct, frozen=True):
    flavor: str
    resource: str
    needed: float
    obtainable: float


class Admission:
    def __init__(self, cohorts: Cohorts, flavors: FlavorChoices) -> None:
        self._cohorts = cohorts
        self._flavors = flavors
        self._causes: dict[Hashable, list[Cause]] = {}

    def causes(self, workload: Workload, queue: QuotaHolder) -> list[Cause]:
        """A queue's workloads that ask alike are judged once."""
        asks = (
            (
                *pod_set.needed.items(),
                pod_set.min_count,
                pod_set.evaluated is None,
                pod_set.template.placement,
            )
            for pod_set in workload.pod_sets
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
                    return [quota_causes.exceeds_quota(resource, needed[resource], 0, holder)]
            for group in queue.groups:
                if needed.keys() & group.resources and not self._flavors.candidates(group, pod_set):
                    return [_no_flavor(queue, group)]
        if never := self._assign(workload, queue, self._cohorts.ceiling):
            holder += f" in flavor {never.flavor}"
            return [
                quota_causes.exceeds_quota(never.resource, never.needed, never.obtainable, holder)
            ]
        if later := self._assign(workload, queue, self._cohorts.available):
            return [self._waiting(later, queue)]
        return []

    def _assign(
        self, workload: Workload, queue: QuotaHolder, obtainable: QuotaLookup
    ) -> Shortfall | None:
        """Gives None if every pod set finds a flavor, or else what the closest flavor lacks."""
        taken: dict[FlavorResource, float] = {}
        for pod_set in workload.pod_sets:
            needed = pod_set.needed | {"pods": pod_set.min_count}
            for group in queue.groups:
                names = quota_causes.gpus_first(needed.keys() & group.resources)
                misses: list[Shortfall] = []
                for flavor in self._flavors.candidates(group, pod_set) if names else ():
                    wants = {}
                    for key in ((flavor.name, name) for name in names):
                        wants[key] = taken.get(key, 0) + needed[key[1]]
                        if wants[key] > (left := obtainable(queue, key)) + EPSILON:
                            misses.append(Shortfall(*key, wants[key], left))
                            break
                    else:
                        taken, misses = taken | wants, []
                        break
                if misses:
                    return max(misses, key=lambda miss: miss.obtainable / miss.needed)
        return None

    def _waiting(self, shortfall: Shortfall, queue: QuotaHolder) -> Cause:
        key = (shortfall.flavor, shortfall.resource)
        ceiling, used = self._cohorts.ceiling(queue, key), self._cohorts.used(queue, key)
        holder = f"ClusterQueue {queue.name} in flavor {shortfall.flavor}"
        peers = self._cohorts.peers(queue)
        # At its own limit, only its own work can make room.
        relieved_by = peers if used + shortfall.needed <= ceiling else [queue.name]
        cause = quota_causes.waiting_for_quota(
            shortfall.resource,
            needed=shortfall.needed,
            left=shortfall.obtainable,
            limit=ceiling,
            holder=holder,
            queues=relieved_by,
        )
        message = f"{cause.message} It holds {quantity(shortfall.resource, used)}"
        numbers = cause.numbers | {"used": used}
        if (
            ceiling - used - shortfall.obtainable > EPSILON
        ):  # others have part of what it could hold
            others = self._cohorts.used_by_peers(queue, key)
            cohort = self._cohorts.root(queue)
            message += f", and the other queues of cohort {cohort} hold"
            message += f" {quantity(shortfall.resource, others)}"
            numbers["used_by_others"] = others
        return replace(cause, message=f"{message}.", numbers=numbers)


def _no_flavor(queue: QuotaHolder, group: ResourceGroup) -> Cause:
    return Cause(
        Reason.NO_MATCHING_NODE,
        f"Its selector, affinity or tolerations rule out every flavor of ClusterQueue {queue.name}:"
        f" {join_names(group.flavors)}.",
        "Change them to agree with a flavor's node labels and taints, or use another queue.",
    )
