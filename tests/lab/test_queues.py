"""The aggregator, on a real API server, with an exporter that it found by itself."""

import pytest

from tests.lab.expected import BUSY, QUEUE, QUEUES, Fact

pytestmark = pytest.mark.xdist_group("lab")


@pytest.mark.parametrize("figure", QUEUES)
def test_each_queue_has_its_figures(expect, figure):
    expect(QUEUES[figure])


def test_container_use_joins_to_queues(expect):
    query = """
        sum by (scheduler, queue) (
            gputally_container_utilization_ratio{job="exporter"}
            * on (namespace, pod) group_left (scheduler, queue) gputally_pod_queue_info
        )"""
    expect(Fact(query, QUEUE, BUSY))


def test_the_exporter_is_found_through_its_service(started, expect):
    query = "gputally_node_exporter_up"
    selector = ("pod", "-n", "monitoring", "placeholder", "--overwrite")
    expect(Fact(query, "node", {"lab": 1}))
    started.lab.kubectl("label", *selector, "app=other")
    try:
        expect(Fact(query, "node", {"lab": 0}))
    finally:
        started.lab.kubectl("label", *selector, "app=gputally-exporter")
    expect(Fact(query, "node", {"lab": 1}))


def test_crds_that_come_later_are_picked_up(started, expect, prometheus):
    query = 'gputally_source_up{job="aggregator",source=~"api_server|kueue|volcano"}'
    expect(Fact(query, "source", {"api_server": 1, "kueue": 1, "volcano": 1}))
    before = prometheus.history(query, "source", started.started_at, started.crds_installed_at)
    assert 1 in before["api_server"]
    assert 1 not in before.get("kueue", set()) | before.get("volcano", set())
