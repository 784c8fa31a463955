"""Exporters and the aggregator together."""

import pytest

from tests.support.asking import call
from tests.support.commands import rows
from tests.support.objects import node, pod


def nonzero(values):
    return {key: value for key, value in values.items() if value}


def measured(scrape):
    return scrape.find("pool_gpus") and not nonzero(
        scrape.by("pool_gpus", "pool", state="unmeasured")
    )


@pytest.mark.smoke
def test_use_per_queue_and_pool(cluster):
    server = cluster("queues.yaml").aggregator
    scrape = server.until(measured)
    assert nonzero(scrape.by("queue_gpus", "scheduler", "queue", "flavor", "state")) == {
        ("kueue", "research", "a100", "active"): 2,
        ("kueue", "research", "a100", "idle"): 1,
        ("volcano", "inference", "", "active"): 1,
        ("none", "lab", "", "idle"): 1,
    }
    assert scrape.by("queue_busy_gpus", "queue") == {
        "research": 1.5,
        "product": 0,
        "inference": 0.4,
        "lab": 0,
    }
    assert scrape.by("queue_limit_gpus", "queue") == {"research": 4, "product": 4, "inference": 1}
    assert nonzero(scrape.by("queue_borrowed_gpus", "queue")) == {"research": 1, "inference": 1}
    assert nonzero(scrape.by("queue_pending_workloads", "queue")) == {"product": 1, "inference": 1}
    assert nonzero(scrape.by("pool_gpus", "pool", "model", "state")) == {
        ("training", "A100-SXM4-80GB", "active"): 2,
        ("training", "A100-SXM4-80GB", "idle"): 1,
        ("training", "A100-SXM4-80GB", "free"): 1,
        ("serving", "Tesla-T4", "active"): 1,
        ("serving", "Tesla-T4", "idle"): 1,
    }
    assert scrape.by("pool_waiting_gpus", "pool") == {"training": 2, "serving": 1}
    assert scrape.value("workload_gpus", workload="train", workload_kind="Job", state="active") == 2
    assert scrape.value("simulated") == 1

    asked = rows("queues", "--server", server.url)
    assert asked.keys() == server.items("queues").keys()
    assert asked["research"] == server.items("queues")["research"]  # the others' waits grow
    assert server.items("pools")["training"]["busy_gpus"] == 1.5
    assert server.items("nodes")["serve-1"]["exporter_up"] is True
    assert len(server.items("workloads")["train"]["pods"][0]["cards"]) == 3
    table = call("queues", "--server", server.url)
    assert "kueue research 2 4 3 1 1.5 0 0" in " ".join(table.stdout.split())
    assert "simulated" in table.stderr
    assert server.stop() == 0


def test_an_unused_card_is_not_idle_until_the_whole_window_has_been_watched(cluster):
    server = cluster("queues.yaml", config="").aggregator
    scrape = server.until(lambda s: s.value("queue_gpus", queue="research", state="active") == 2)
    assert nonzero(scrape.by("queue_gpus", "state", queue="research")) == {
        "active": 2,
        "unmeasured": 1,
    }


def test_what_counts_as_active(cluster):
    server = cluster("""
        plugin: {replicas: 10}
        cards: [{profile: t4, count: 3}, {profile: t4, values: {utilization: 60}}]
        pods:
          - namespace: small-share
            name: a
            containers: [{devices: ["$gpu0::0"], processes: [{card: 0, sm: 1}]}]
          - namespace: large-share
            name: a
            containers:
              - devices: ["$gpu1::0", "$gpu1::1", "$gpu1::2", "$gpu1::3", "$gpu1::4"]
                processes: [{card: 1, sm: 1}]
          - namespace: video
            name: a
            containers: [{devices: ["$gpu2::0"], processes: [{card: 2, decoder: 1}]}]
          - {namespace: unexplained, name: a, containers: [{devices: ["$gpu3::0"]}]}
        processes: [{card: 3, sm: 10}]
    """).aggregator
    server.until(lambda scrape: scrape.value("pool_gpus", state="idle"))
    assert nonzero(server.after(4).by("queue_gpus", "queue", "state")) == {
        ("small-share", "active"): 0.1,
        ("large-share", "idle"): 0.5,
        ("video", "active"): 0.1,
        ("unexplained", "unmeasured"): 0.1,
    }


def test_a_dead_exporter_makes_only_its_own_node_unmeasured(cluster, fixture):
    played = fixture("queues.yaml")
    played.node["feature_discovery"] = False
    played.save()
    simulation = cluster(played)
    simulation.aggregator.until(measured)
    simulation.exporters["train-1"].stop()
    scrape = simulation.aggregator.until(lambda s: s.value("node_exporter_up", node="train-1") == 0)
    assert nonzero(scrape.by("pool_gpus", "model", "state")) == {
        ("A100-SXM4-80GB", "unmeasured"): 3,
        ("A100-SXM4-80GB", "free"): 1,
        ("Tesla-T4", "active"): 1,
        ("Tesla-T4", "idle"): 1,
    }
    assert scrape.value("queue_busy_gpus", queue="research") is None
    assert scrape.by("pool_busy_gpus", "pool") == {"serving": 0.4}


def test_a_silent_kubelet_does_not_empty_a_queue(cluster):
    simulation = cluster("queues.yaml")
    simulation.aggregator.until(measured)
    simulation.fixture.save(faults=[{"kind": "kubelet_empty"}])
    simulation.exporters["train-1"].until(lambda s: s.value("source_up", source="kubelet") == 0)
    scrape = simulation.aggregator.after(3)
    assert nonzero(scrape.by("queue_gpus", "state", queue="research")) == {
        "active": 2,
        "unmeasured": 1,
    }
    assert scrape.value("queue_busy_gpus", queue="research") == 1.5


@pytest.mark.parametrize(
    ("name", "cards", "allocated"),
    [
        ("mig.yaml", 2, 8 / 7),
        ("time-slicing.yaml", 1, 1),
        ("mps.yaml", 1, 0.5),
        ("hami.yaml", 2, 1.75),
        ("volcano-vgpu.yaml", 2, 0.9),
        ("kai.yaml", 1, 0.75),
        ("xgpu.yaml", 2, 1.13),
        ("dra.yaml", 3, 18 / 7),
    ],
)
def test_a_shared_node_counts_the_same_with_and_without_its_exporter(
    cluster, name, cards, allocated
):
    simulation = cluster(name)
    [exporter] = simulation.exporters.values()
    exporter.settled()
    simulation.aggregator.after(2)
    [alone] = rows("pools", "--kubeconfig", simulation.kubeconfig).values()
    [joined] = simulation.aggregator.items("pools").values()
    assert joined["name"] == alone["name"] or name == "mig.yaml"  # that one mixes models
    for pool in (alone, joined):
        assert pool["gpus"] == pytest.approx(sum(pool["states"].values())) == cards
        assert pool["allocated_gpus"] == pytest.approx(allocated)
    assert set(simulation.aggregator.items("queues")) == {"ml"}
    assert joined["states"]["stranded"] == pytest.approx(2 / 7 if name == "mig.yaml" else 0)


def test_a_dump_with_named_exporters(exporter, aggregator, dump):
    running = exporter("whole-cards.yaml")
    path = dump(node("gpu-1", 5), pod("train", 2, on="gpu-1"))
    server = aggregator("--from", path, "--exporter", running.url)
    scrape = server.until(lambda scrape: scrape.value("queue_busy_gpus"))
    assert scrape.value("queue_busy_gpus") == 1.55
    assert scrape.value("pool_gpus", pool="L40S", state="active") == 2


def test_the_api_is_described(aggregator, dump):
    described = aggregator("--from", dump(node())).json("/openapi.json")
    reply = described["paths"]["/api/v1/queues"]["get"]["responses"]["200"]
    page = reply["content"]["application/json"]["schema"]["$ref"].rpartition("/")[2]
    assert "items" in described["components"]["schemas"][page]["properties"]
    assert "allocated_gpus" in described["components"]["schemas"]["QueueRow"]["properties"]
