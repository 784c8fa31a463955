"""An estimate of what Volcano's proportion plugin finds each queue to deserve, in one resource."""

from collections.abc import Mapping

from msgspec import Struct

from gputally.model.amounts import EPSILON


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
