"""Advice that would harm whoever followed it, from figures that hardly change."""

from collections import defaultdict

import pytest

from gputally.history.advice.advice import Subject
from gputally.history.advice.demand import Demand
from gputally.history.advice.pools import judge_pools
from gputally.history.advice.queues import judge_queues
from gputally.history.advice.workload_use import WorkloadUse
from gputally.history.advice.workloads import judge_workload
from gputally.history.period import Period
from gputally.history.time_ranges import DAY, TimeRange
from gputally.metrics.catalogue import fleet

WEEK = Period(TimeRange(0, 7 * DAY))


class SteadyDemand(Demand):
    def __init__(self, figures):
        super().__init__(WEEK)
        for (metric, *labels), value in figures.items():
            moments = range(0, 7 * DAY, self.step)
            is_of_node = metric in (fleet.NODE_INFO, fleet.NODE_PHYSICAL)
            values = dict.fromkeys(moments[-1:] if is_of_node else moments, value)
            self._series[metric][tuple(labels)] = values


def pool(rest):
    """It has four nodes of 8 cards, of which 16 are active."""
    figures = {(fleet.POOL_GPUS, "p", "H100", state): n for state, n in rest.items()}
    figures[fleet.POOL_GPUS, "p", "H100", "active"] = figures[fleet.POOL_ALLOCATED, "p"] = 16
    figures[fleet.POOL_WAITING_GPUS, "p"] = 0
    for node in ("n1", "n2", "n3", "n4"):
        figures |= {(fleet.NODE_INFO, "p", node): 1, (fleet.NODE_PHYSICAL, node): 8}
    return figures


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
    [(_, advice)] = judge_pools("", SteadyDemand(pool(rest)))
    assert (advice and advice.advised_gpus) == advised


def in_the_last_hours(demand, value, metric, *labels):
    """It is less than the 5% of the time that advice may leave unserved."""
    values = demand.one(metric, *labels)
    values |= dict.fromkeys(sorted(values)[-48:], value)
    return demand


def test_advice_to_shrink_warns_if_more_is_wanted_now():
    demand = in_the_last_hours(SteadyDemand(pool({"free": 16})), 8, fleet.POOL_WAITING_GPUS, "p")
    [(_, advice)] = judge_pools("", demand)
    assert advice.advised_gpus == 16
    assert "24 cards were held or waited for" in advice.caveats[0]


@pytest.mark.parametrize(("held_now", "warns"), [(0, False), (16, True)])
def test_advice_to_lower_a_guarantee_warns_if_the_queue_holds_more_now(held_now, warns):
    figures = pool({"free": 16}) | {
        (fleet.QUEUE_GUARANTEED, "kueue", "a", "f"): 16,
        (fleet.QUEUE_WAITING_GPUS, "kueue", "b", "waiting_for_quota"): 8,
    }
    for name in "ab":
        figures |= {(fleet.QUEUE_GPUS, "kueue", name, "f"): 0}
        figures |= {(fleet.QUEUE_POOL, "kueue", name, "p"): 1}
    demand = in_the_last_hours(SteadyDemand(figures), held_now, fleet.QUEUE_GPUS, "kueue", "a", "f")
    [(_, advice)] = judge_queues("", demand)
    assert (advice.advised_gpus, "it held 16 GPUs" in advice.caveats[0]) == (0, warns)


@pytest.mark.parametrize(("pods", "advised"), [(1, 6), (2, 6), (4, None), (8, None)])
def test_separate_pods_do_not_pool_the_memory_of_their_cards(pods, advised):
    """Each of 8 cards of 80 GiB has 45 GiB in use."""
    use = WorkloadUse(
        hours=168,
        gpu_hours=defaultdict(float, held=8 * 168, measured=8 * 168),
        pod_hours=dict.fromkeys(map(str, range(pods)), 168),
        ran=[WEEK.time_range],
        peak_busy_gpus=2,
        peak_memory_bytes=8 * 45 * 2**30,
        peak_card_memory={("H100", 80 * 2**30): 45 * 2**30},
    )
    advice = judge_workload("", Subject("workload", "a"), use, WEEK)
    assert (advice and advice.advised_gpus) == advised
