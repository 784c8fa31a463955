"""The aggregator seldom makes a full collection, unless an old cluster is being kept."""

import gc
import weakref

import pytest
from msgspec import Struct

from gputally.aggregator.heap import GarbageCollector, parts_of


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


class Pair(Struct):
    first: object
    second: object


def test_the_parts_of_a_snapshot_are_freed_one_at_a_time():
    leaves = [Held() for _ in range(3)]
    watched = list(map(weakref.ref, leaves))
    parts = parts_of(Pair(Pair(*leaves[:2]), leaves[2]))
    leaves.clear()
    alive = [3]
    while parts:
        parts.pop()
        alive.append(sum(leaf() is not None for leaf in watched))
    assert sorted(set(alive)) == [0, 1, 2, 3]
