"""Real containers' processes, on the devices that a real kubelet gave them."""

import pytest

from tests.lab import expected
from tests.lab.deployment import EXPORTERS
from tests.lab.expected import (
    DRA,
    HOLDER,
    INIT,
    SLICED,
    STRAY,
    WHOLE,
    ExpectedHolding,
    Fact,
    containers,
)
from tests.lab.objects import GPU, container, pod
from tests.lab.scenario import FREE_CARD

pytestmark = pytest.mark.xdist_group("lab")
each_exporter = pytest.mark.parametrize("job", EXPORTERS)


def modes(job, mode):
    return f'gputally_container_allocation_info{{job="{job}",mode="{mode}"}}'


def test_only_one_exporter_reads_the_api_server(expect):
    alone = ("nvml", "processes", "kubelet", "kernel_log")
    sources = [f"exporter/{source}" for source in (*alone, "api_server", "dra")]
    sources += [f"exporter-without-api/{source}" for source in alone]
    expect(Fact('gputally_source_up{job=~"exporter.*"}', "job source", dict.fromkeys(sources, 1)))


@each_exporter
def test_each_container_has_its_own_cards_and_use(expect, job):
    expect(*containers(job, *WHOLE), expected.cards(job))


@each_exporter
def test_time_sliced_pods_each_have_their_own_share_and_use(expect, job):
    expect(*containers(job, *SLICED))
    expect(Fact(modes(job, "time_slicing"), HOLDER, {holding.name: 1 for holding in SLICED}))


@each_exporter
def test_a_dra_pod_is_attributed(expect, job):
    expect(*containers(job, DRA), Fact(modes(job, "dra"), HOLDER, {DRA.name: 1}))


def test_a_dra_pod_with_no_process_is_placed_by_its_resource_slice(started, expect):
    with started.gpus.paused(DRA.container):
        expect(*containers("exporter", DRA._replace(utilization=0, mib=0)))


@each_exporter
def test_a_pod_with_no_request_is_flagged_and_an_init_container_is_not(expect, job):
    expect(*containers(job, INIT, STRAY), expected.flagged(job))


@each_exporter
def test_an_init_containers_card_is_not_called_unallocated(expect, prometheus, job):
    expect(*containers(job, INIT))
    prometheus.let_collect(2)
    query = f'gputally_gpu_allocated_ratio{{job="{job}",gpu="{INIT.card}"}}'
    assert prometheus.now(query, "") in ({}, {"": 1})


def test_an_init_container_keeps_its_use_of_the_card_that_the_main_one_will_get(started, expect):
    init = ExpectedHolding("data/warm/init", FREE_CARD, None, 0.45, 2500)
    main = ExpectedHolding("data/warm/main", FREE_CARD, 1, 0, 0)
    warm = pod(
        "data/warm", container("main", {GPU: 1}), initContainers=[container("init", {GPU: 1})]
    )
    with started.gpus.visited_by(warm):
        started.gpus.use(init.container, FREE_CARD, percent=45, mib=2500)
        for job in EXPORTERS:
            expect(*containers(job, init, main), expected.flagged(job))
