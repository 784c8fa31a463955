"""A node on which no job could use a GPU, though the kubelet still offers both of its cards."""

import pytest

from tests.support.scrapes import until

NODE = "{cards: [{profile: a100, count: 2}]}"
QUICK = "health: {withheld_after_seconds: 3600}"


def pool_when(simulation, status):
    def pool():
        [only] = simulation.aggregator.items("pools").values()
        return only

    found = until(pool, lambda row: row["status"] == status)
    states = {state: gpus for state, gpus in found["states"].items() if gpus}
    failing = [check["name"] for check in found["conditions"] if check["ok"] is False]
    return states, found["largest_fit_gpus"], failing


def node_with(fixture, *faults):
    played = fixture(NODE)
    played.save(faults=list(faults))
    return played


def test_a_driver_that_dies_takes_its_cards_out_of_the_free_ones(cluster, fixture):
    simulation = cluster(node_with(fixture), config=QUICK)
    for kind in ("no_driver", "version_mismatch", "crash"):
        assert pool_when(simulation, "ready") == ({"free": 2}, 2, [])
        simulation.fixture.save(faults=[{"kind": kind}])
        assert pool_when(simulation, "degraded") == ({"unavailable": 2}, 0, ["GpusUsable"]), kind
        simulation.fixture.save(faults=[])


def test_a_driver_that_was_dead_from_the_start_stays_dead_while_its_exporter_is_away(
    cluster, fixture
):
    simulation = cluster(node_with(fixture, {"kind": "no_driver"}), config=QUICK)
    simulation.exporters["n1"].after(2)
    simulation.aggregator.after(3)
    assert pool_when(simulation, "degraded") == ({"unavailable": 2}, 0, ["GpusUsable"])
    simulation.exporters["n1"].stop()
    simulation.aggregator.until(lambda scrape: scrape.value("node_exporter_up") == 0)
    assert pool_when(simulation, "degraded")[:2] == ({"unavailable": 2}, 0)


@pytest.mark.parametrize(
    ("fault", "state"),
    [({"kind": "xid", "xid": 79}, "unhealthy"), ({"kind": "hang"}, "unavailable")],
)
def test_a_node_whose_every_card_has_failed_is_not_ready(cluster, fixture, fault, state):
    simulation = cluster(node_with(fixture), config=QUICK)
    simulation.exporters["n1"].settled()
    simulation.fixture.save(faults=[fault | {"card": 0}])
    simulation.aggregator.until(lambda scrape: scrape.value("pool_gpus", state=state) == 1)
    assert pool_when(simulation, "ready") == ({state: 1, "free": 1}, 1, [])
    simulation.fixture.save(faults=[fault | {"card": 0}, fault | {"card": 1}])
    assert pool_when(simulation, "degraded") == ({state: 2}, 0, ["GpusUsable"])


def test_an_exporter_that_cannot_reach_the_driver_says_nothing_against_the_cards(cluster, fixture):
    simulation = cluster(node_with(fixture), config=QUICK)
    assert pool_when(simulation, "ready") == ({"free": 2}, 2, [])
    simulation.fixture.save(faults=[{"kind": "access_revoked"}])
    assert pool_when(simulation, "degraded") == ({"free": 2}, 2, ["ExportersReporting"])


def test_cards_that_have_all_gone_to_virtual_machines_are_not_unhealthy(cluster, fixture):
    """The node keeps its labels and capacity, and the device plugin offers nothing."""
    lent = [{"kind": "vanished", "card": card, "driver": "vfio-pci"} for card in (0, 1)]
    played = node_with(fixture, *lent, {"kind": "withheld"})
    stage = cluster(played, config="health: {withheld_after_seconds: 0}")
    stage.exporters["n1"].settled()
    stage.aggregator.after(3)
    [pool] = stage.aggregator.items("pools").values()
    assert {state: gpus for state, gpus in pool["states"].items() if gpus} == {"unavailable": 2}
    assert [check["name"] for check in pool["conditions"] if check["ok"] is False] == []
    assert stage.aggregator.json("/api/v1/incidents")["items"] == []
