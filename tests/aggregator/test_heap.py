"""The aggregator seldom makes a full collection, unless an old cluster is being kept."""

import gc
import weakref

from gputally.aggregator.heap import GarbageCollector


class Held:
    pass


def test_a_cluster_that_only_a_reference_cycle_holds_is_freed_within_three_cycles():
    collector, first = GarbageCollector(), None
    for _ in range(4):
        with collector.paused(0):
            cluster = Held()
            cluster.itself = cluster
            first = first or weakref.ref(cluster)
            collector.watch(cluster)
    assert first() is None


def test_clusters_that_are_freed_cause_no_full_collection():
    collector, before = GarbageCollector(), gc.get_stats()[2]["collections"]
    for _ in range(10):
        with collector.paused(0):
            collector.watch(Held())
    assert gc.get_stats()[2]["collections"] == before
