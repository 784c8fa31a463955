"""An estimate of what Volcano's proportion plugin finds each queue to deserve."""

from collections.abc import Iterable, Mapping

from msgspec import Struct

from gputally.model.amounts import EPSILON
from gputally.model.objects import Resources
from gputally.schedulers.volcano.objects import VolcanoQueue
from gputally.schedulers.volcano.plugins import Limits
from gputally.schedulers.volcano.usage import ByQueue
from gputally.sharing.resources import is_gpu_resource
from gputally.vendors.cluster_vendors import Vendors


class Claimant(Struct, frozen=True):
    weight: float
    request: float
    guarantee: float
    ceiling: float


def proportional(total: float, claimants: Mapping[str, Claimant]) -> dict[str, float]:
    """Hands the total out by weight, again and again, until nobody can take more."""
    deserved = dict.fromkeys(claimants, 0.0)
    unsatisfied, remaining = dict(claimants), total
    while unsatisfied and (weights := sum(claimant.weight for claimant in unsatisfied.values())):
        handed_out = 0.0
        for name, claimant in list(unsatisfied.items()):
            offered = deserved[name] + remaining * claimant.weight / weights
            share = max(min(offered, claimant.ceiling, claimant.request), claimant.guarantee)
            if share >= claimant.request or abs(share - deserved[name]) < EPSILON:
                del unsatisfied[name]
            handed_out += share - deserved[name]
            deserved[name] = share
        remaining -= handed_out
        if remaining < EPSILON:
            break
    return deserved


def fair_shares(
    queues: Iterable[VolcanoQueue],
    limits: Mapping[str, Limits],
    requests: ByQueue,
    total: Resources,
    vendors: Vendors,
) -> dict[str, dict[str, float]]:
    """Returns the shares of those queues by resource, and then by queue."""
    sharing = list(queues)

    def claimant(queue: VolcanoQueue, resource: str) -> Claimant:
        limit = limits[queue.name].get(resource)
        return Claimant(
            weight=queue.weight,
            request=requests[queue.name][resource],
            guarantee=queue.guarantee.get(resource, 0),
            ceiling=limit.amount if limit else total[resource],
        )

    return {
        resource: proportional(amount, {queue.name: claimant(queue, resource) for queue in sharing})
        for resource, amount in total.items()
        if is_gpu_resource(resource, vendors) or resource in ("cpu", "memory")
    }
