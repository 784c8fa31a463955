"""The aggregator seldom makes a full collection, unless an old cluster is being kept."""

import gc
import weakref

import pytest

from gputally.aggregator.heap import GarbageCollector


@pytest.fixture(autouse=True)
def thawed_afterwards():
    yield
    gc.unfreeze()


class Held:
    pass


def test_a_cluster_that_only_a_reference_cycle_holds_is_freed_within_three_cycles():
    collector, first = GarbageCollector(), None
    for _ in range(4):
        with collector.paused():
            cluster = Held()
            cluster.itself = cluster
            first = first or weakref.ref(cluster)
            collector.watch(cluster)
    assert first() is None


def garbage():
    held = Held()
    held.itself = held
    return weakref.ref(held)


def test_a_cycle_collects_what_polls_left_and_does_not_examine_the_clusters_objects():
    collector = GarbageCollector()
    with collector.paused():
        of_the_join = garbage()
    for _ in range(10):
        of_a_poll = garbage()
        with collector.paused():
            collector.watch(Held())
        assert of_a_poll() is None
    assert of_the_join() is not None
    for _ in range(100):
        with collector.paused():
            pass
    assert of_the_join() is None
