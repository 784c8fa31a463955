"""Missing cards and RDMA ports, from the exporter to the API, the terminal and the console."""

from tests.support.commands import run
from tests.support.scrapes import until

CLUSTER = """
jobs: [{namespace: research, name: train}]
nodes:
  - name: gpu-1
    cards: [{profile: a100, count: 3}]
    rdma: [{device: mlx5_0}, {device: mlx5_1, cabled: false}]
    pods:
      - {namespace: research, name: train-0, job: train, containers: [{devices: [$gpu0]}]}
      - {namespace: web, name: no-gpu, containers: [{}]}
    faults:
      - {kind: port_down, start: 10, end: 20}
      - {kind: vanished, card: 2, start: 30, driver: vfio-pci}
  - name: gpu-2
    cards: [{profile: a100, count: 2}]
    rdma: [{device: mlx5_0}]
    pods: [{namespace: research, name: train-1, job: train, containers: [{devices: [$gpu0]}]}]
    faults: [{kind: vanished, card: 1}]
"""


def incidents(simulation):
    return {item["id"]: item for item in simulation.aggregator.json("/api/v1/incidents")["items"]}


def test_a_missing_card_and_a_dead_port_are_incidents_everywhere(cluster, fixture, tmp_path):
    config = tmp_path / "exporter.yaml"
    config.write_text("version: 1\nhealth: {missing_after_seconds: 0}")
    simulation = cluster(fixture(CLUSTER), flags=("--config", config))
    aggregator = simulation.aggregator
    simulation.exporters["gpu-1"].settled()
    [missing] = until(lambda: incidents(simulation)).values()
    assert (missing["reason"], missing["part"]["node"]) == ("gpu_missing", "gpu-2")
    assert (missing["pods"], missing["since"]) == ([], None)
    [pool] = aggregator.items("pools").values()
    failing = [each["message"] for each in pool["conditions"] if each["ok"] is False]
    assert (pool["status"], failing) == ("degraded", ["Cards are not advertised on: gpu-2."])

    simulation.fixture.save(clock=10)
    down = until(lambda: incidents(simulation).get("gpu-1/mlx5_0/1"))
    assert len(incidents(simulation)) == 2
    assert down["part"] == {"node": "gpu-1", "device": "mlx5_0", "port": "1"}
    assert [pod["name"] for pod in down["pods"]] == ["train-0"]
    scrape = aggregator.after(1)
    assert scrape.by("node_incident_info", "node", "reason") == {
        ("gpu-1", "rdma_port_down"): 1,
        ("gpu-2", "gpu_missing"): 1,
    }
    assert scrape.by("node_incident_workload_gpus", "workload") == {"train": 2}
    assert not scrape.find("incident_info")  # that series counts cards

    message = "InfiniBand port 1 of mlx5_0 was up, and is down"
    for page in ("/", "/incidents", "/node?name=gpu-1"):
        text = aggregator.get(page).data.decode()
        assert message in text
        assert "gpu-1 mlx5_0 port 1" in text
    assert message not in aggregator.get("/node?name=gpu-2").data.decode()
    for server, job in ((aggregator, "train"), (simulation.exporters["gpu-1"], "train-0")):
        shown = run("top", "--once", "--server", server.url, COLUMNS="200").stdout
        assert f"! gpu-1: {message}. On its GPUs: research/{job}." in shown

    simulation.fixture.save(clock=30)
    aggregator.until(lambda scrape: scrape.value("node_physical_gpus", node="gpu-1") == 2)
    reasons = {item["reason"] for item in incidents(simulation).values()}
    assert reasons == {"gpu_missing", "rdma_port_flapping"}  # the lent card is no incident
