"""Advice on a pool whose figures never change."""

import pytest

from gputally.history.advice.demand import Demand
from gputally.history.advice.pools import judge_pools
from gputally.history.period import Period
from gputally.history.time_ranges import DAY, TimeRange
from gputally.metrics.catalogue import fleet


class SteadyDemand(Demand):
    def __init__(self, figures):
        super().__init__(Period(TimeRange(0, 7 * DAY)))
        for (metric, *labels), value in figures.items():
            moments = range(0, 7 * DAY, self.step)
            is_of_node = metric in (fleet.NODE_INFO, fleet.NODE_PHYSICAL)
            values = dict.fromkeys(moments[-1:] if is_of_node else moments, value)
            self._series[metric][tuple(labels)] = values


@pytest.mark.parametrize(
    ("rest", "advised"),
    [
        ({"free": 16}, 16),
        ({"free": 8, "unavailable": 8}, 24),
        ({"free": 15, "unhealthy": 1}, 24),
        ({"free": 7, "unhealthy": 1, "unavailable": 8}, None),
    ],
)
def test_cards_that_are_out_of_service_are_no_room_to_shrink_into(rest, advised):
    figures = {(fleet.POOL_GPUS, "p", "H100", state): n for state, n in rest.items()}
    figures[fleet.POOL_GPUS, "p", "H100", "active"] = figures[fleet.POOL_ALLOCATED, "p"] = 16
    figures[fleet.POOL_WAITING_GPUS, "p"] = 0
    for node in ("n1", "n2", "n3", "n4"):
        figures |= {(fleet.NODE_INFO, "p", node): 1, (fleet.NODE_PHYSICAL, node): 8}
    [(_, advice)] = judge_pools("", SteadyDemand(figures))
    assert (advice and advice.advised_gpus) == advised
