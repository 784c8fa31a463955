"""Through a restart a figure may be absent, but it is never wrong."""

import time
from contextlib import contextmanager

import pytest

from tests.lab import expected
from tests.lab.deployment import EXPORTERS, SERVICES
from tests.lab.expected import EVERYONE, QUEUE, QUEUES, ExpectedHolding, Fact, containers
from tests.lab.lab import eventually, script
from tests.lab.objects import GPU, container, pod
from tests.lab.scenario import FREE_CARD

pytestmark = pytest.mark.xdist_group("lab")

STEADY = [*QUEUES.values()]
for job in EXPORTERS:
    STEADY += [*containers(job, *EVERYONE), expected.cards(job), expected.flagged(job)]

READERS = {"kubelet": EXPORTERS, "api_server": ("exporter", "aggregator")}
OUTAGE_CYCLES = 4


@pytest.fixture
def lab(started):
    return started.lab


@pytest.fixture
def notice(prometheus):
    def outage_of(source):
        """Waits until all who read it say that it is down, and have collected without it."""
        query = f'gputally_source_up{{source="{source}"}}'
        prometheus.expect(query, "job", dict.fromkeys(READERS[source], 0))
        prometheus.let_collect(OUTAGE_CYCLES)

    return outage_of


@pytest.fixture
def nothing_false(started, lab, prometheus, expect):
    @contextmanager
    def throughout():
        pids = {service: lab.pid(service) for service in SERVICES}
        assert all(pids.values())
        expect(*STEADY)
        prometheus.let_collect(1)
        since = time.time()
        yield
        expect(Fact("min(gputally_source_up) and min(up) == 1", "", {"": 1}))
        started.gpus.wait_until_offered()
        expect(*STEADY)
        prometheus.let_collect(OUTAGE_CYCLES)
        for query, labels, values in STEADY:
            seen = prometheus.history(query, labels, since)
            assert seen == {name: {value} for name, value in values.items()}, query
        a_new_pod_appears(started.gpus, expect)
        assert {service: lab.pid(service) for service in SERVICES} == pids

    return throughout


def a_new_pod_appears(gpus, expect):
    late = ExpectedHolding("dev/late/main", FREE_CARD, 1, 0.9, 12000)
    with gpus.visited_by(pod("dev/late", container("main", {GPU: 1}))):
        gpus.use(late.container, FREE_CARD, percent=90, mib=12000)
        for job in EXPORTERS:
            expect(*containers(job, late))
        expect(Fact('gputally_queue_busy_gpus{queue="dev"}', QUEUE, {"none/dev": 0.9}))


def test_the_kubelet_restarts(lab, notice, nothing_false):
    with nothing_false(), lab.stopped("kubelet"):
        notice("kubelet")


def test_the_api_server_restarts(lab, notice, nothing_false):
    with nothing_false(), lab.stopped("apiserver"):
        notice("api_server")


def test_the_kubelet_restarts_while_the_api_server_is_down(lab, notice, nothing_false):
    with nothing_false(), lab.stopped("apiserver"):
        notice("api_server")
        with lab.stopped("kubelet"):
            notice("kubelet")
        # It now answers, with no pods, while they all still run.
        eventually(lambda: lab.run("node", *script("count_pods")), lambda count: count == "0\n")
        notice("kubelet")
