"""fixtures/incidents.yaml, through exporters and the aggregator."""

import pytest

from tests.support.objects import GPU, node, pod
from tests.support.scrapes import until

QUICK = """
health: {withheld_after_seconds: 1}
suspicion: {hang_seconds: 1, straggler_seconds: 1}
"""


def incidents(simulation):
    return simulation.aggregator.json("/api/v1/incidents")["items"]


def places(incident):
    return [(card["node"], card["gpu"]) for card in incident["cards"]]


@pytest.fixture
def simulation(cluster):
    running = cluster("incidents.yaml", config=QUICK)
    running.aggregator.until(lambda scrape: scrape.value("queue_gpus", state="active") == 4)
    running.aggregator.after(8)
    assert incidents(running) == []
    return running


def test_a_lost_card_names_its_pod_its_whole_workload_and_its_queue(simulation):
    simulation.fixture.save(clock=10)
    [incident] = until(lambda: incidents(simulation))
    assert (incident["reason"], incident["action"], incident["suspected"]) == (
        "lost",
        "reboot",
        False,
    )
    assert places(incident) == [("gpu-1", 1)]
    assert [pod["name"] for pod in incident["pods"]] == ["train-0"]
    [workload] = incident["workloads"]
    assert workload["queues"] == [{"scheduler": "volcano", "name": "research"}]
    assert {pod["node"]: len(pod["cards"]) for pod in workload["pods"]} == {
        "gpu-1": 2,
        "gpu-2": 2,
    }
    scrape = simulation.aggregator.scrape()
    assert scrape.value("incident_info", node="gpu-1", gpu=1, verdict="failed") == 1
    assert scrape.value("incident_pod_info", pod="train-0", workload="train") == 1
    assert scrape.value("incident_workload_gpus", workload="train", queue="research") == 4
    assert scrape.value("queue_gpus", state="unhealthy") == 1
    assert scrape.value("pool_gpus", state="unhealthy") == 1
    simulation.fixture.save(clock=20)
    until(lambda: not incidents(simulation))


def test_a_card_lost_before_its_exporter_started_still_names_its_pod(cluster, fixture):
    played = fixture("incidents.yaml")
    played.save(clock=10)
    simulation = cluster(played)
    [incident] = until(lambda: incidents(simulation))
    assert [pod["name"] for pod in incident["pods"]] == ["train-0"]
    assert simulation.aggregator.scrape().value("pool_gpus", state="free") == 1


def test_a_withheld_card_is_shown_with_its_xid(simulation):
    simulation.fixture.save(clock=30)
    [incident] = until(lambda: incidents(simulation))
    assert (incident["reason"], places(incident)) == ("withheld", [("gpu-1", 2)])
    assert "it has had Xid 63" in incident["evidence"]
    scrape = simulation.aggregator.scrape()
    counts = ("physical", "advertised", "allocatable", "withheld")
    assert [scrape.value(f"node_{state}_gpus", node="gpu-1") for state in counts] == [3, 3, 2, 1]
    assert scrape.value("pool_gpus", state="unhealthy") == 1
    assert scrape.value("pool_gpus", state="free") == 0
    simulation.fixture.save(clock=40)
    until(lambda: not incidents(simulation))


def test_a_restarting_device_plugin_withholds_nothing(cluster):
    simulation = cluster("incidents.yaml")
    simulation.aggregator.until(lambda scrape: scrape.value("queue_gpus", state="active") == 4)
    simulation.fixture.save(faults=[{"kind": "withheld"}])
    simulation.aggregator.until(
        lambda scrape: scrape.value("node_allocatable_gpus", node="gpu-1") == 0
    )
    assert simulation.aggregator.after(3).value("pool_gpus", state="unhealthy") == 0


@pytest.mark.parametrize(("held", "free"), [(0, 6), (6, 0)])
def test_withheld_cards_are_counted_from_a_dump(pools, held, free):
    short = node(gpus=7, labels={f"{GPU}.count": "8"})
    short["status"]["allocatable"] = {GPU: 6}
    [pool] = pools(short, pod("a", held)).values()
    assert [pool["states"][key] for key in ("unhealthy", "unmeasured", "free")] == [2, held, free]


def test_a_suspected_hang_has_its_evidence(simulation):
    simulation.fixture.save(clock=50)
    [incident] = until(lambda: incidents(simulation))
    assert (incident["reason"], incident["suspected"]) == ("suspected_hang", True)
    assert incident["verdict"] is None
    assert places(incident) == [("gpu-2", 1)]
    assert incident["evidence"][:2] == [
        "3 of 4 GPUs read at least 95% busy",
        "they draw a steady 110 W, against 632 W earlier",
    ]
    assert simulation.aggregator.scrape().value("workload_suspected_hang", workload="train") == 1
    simulation.fixture.save(clock=60)
    until(lambda: not incidents(simulation))


def test_a_suspected_straggler_has_its_evidence(simulation):
    simulation.fixture.save(clock=70)
    [incident] = until(lambda: incidents(simulation))
    assert (incident["reason"], places(incident)) == ("suspected_straggler", [("gpu-2", 1)])
    assert incident["evidence"] == [
        "GPU 1 of gpu-2 runs at 1400 MHz, and its peers at 1980 MHz",
        "it is throttled by heat",
    ]
    scrape = simulation.aggregator.scrape()
    assert scrape.value("workload_suspected_straggler", node="gpu-2", gpu=1) == 1
    simulation.fixture.save(clock=80)
    until(lambda: not incidents(simulation))


@pytest.mark.parametrize(
    "values",
    [
        {"power_watts": 110},
        {"power_watts": 110, "tensor": 0, "utilization": 3},
        {"sm_clock_mhz": 900},
    ],
    ids=["tensor-work-at-low-power", "checkpoint", "slow-with-no-cause"],
)
def test_near_misses_raise_no_suspicion(simulation, values):
    card = 0 if "sm_clock_mhz" in values else None
    simulation.fixture.save(faults=[{"kind": "values", "card": card, "values": values}])
    simulation.aggregator.after(12)
    assert incidents(simulation) == []


def test_an_applications_xid_does_not_condemn_the_card(simulation):
    for spec in simulation.fixture.data["nodes"]:
        spec["faults"] = [fault for fault in spec["faults"] if fault["start"] == 90]
    simulation.fixture.save(clock=90)
    [incident] = until(lambda: incidents(simulation))
    assert (incident["verdict"], incident["fault"]) == ("healthy", "application")
    assert [pod["name"] for pod in incident["pods"]] == ["train-0"]
    assert simulation.aggregator.scrape().value("queue_gpus", state="active") == 4
