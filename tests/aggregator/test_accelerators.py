"""Other vendors' cards, and those that are not understood, in the aggregator and the doctor."""

import urllib3

from tests.support.asking import answer
from tests.support.objects import node, pod
from tests.support.other_exporters import LONG, ScrapedCluster, dcgm, npu
from tests.support.pools import waiting
from tests.support.scrapes import until

GAUDI, ASCEND = "habana.ai/gaudi", "huawei.com/Ascend910"
DECLARED = f"version: 1\naccelerators: [{{resource: {GAUDI}, vendor: intel, model: Gaudi3}}]"


def test_a_resource_is_named_until_the_configuration_declares_it(aggregator, dump, tmp_path):
    def console():
        return urllib3.request("GET", f"{server.url}/").data.decode()

    path = dump(node(capacity={GAUDI: 8}), pod("a", requests={GAUDI: 3}))
    server = aggregator("--from", path)
    assert server.items("pools") == {}
    [unknown] = server.json("/api/v1/pools")["unknown_resources"]
    assert (unknown["resource"], unknown["node_names"]) == (GAUDI, ["n1"])
    assert f"{GAUDI} on n1" in console()

    (tmp_path / "new.yaml").write_text(DECLARED)
    (tmp_path / "new.yaml").replace(tmp_path / "config.yaml")
    until(lambda: "Gaudi3" in server.items("pools"))
    scrape = server.scrape()
    assert scrape.by("model_info", "model", "vendor") == {("Gaudi3", "intel"): 1}
    assert scrape.value("queue_gpus", queue="ml", state="unmeasured") == 3
    assert GAUDI not in console()


def test_the_doctor_counts_each_vendor_and_names_the_rest(api):
    api.store.put(node(), node("n2", capacity={ASCEND: 16}), node("n3", capacity={GAUDI: 8}))
    checks = answer("doctor", "cluster", "--kubeconfig", api.kubeconfig)["checks"]
    counted, named = (check for check in checks if check["name"] == "accelerators")
    assert counted["detail"] == "it counts 16 of ascend and 8 of nvidia"
    assert named["status"] == "warning"
    assert named["detail"].startswith(f"{GAUDI} on n3")


def test_an_idle_nvidia_holder_would_start_only_nvidia_work(tmp_path):
    cluster = ScrapedCluster(
        tmp_path,
        node(gpus=1),
        node("npu", capacity={ASCEND: 1}),
        pod("idler"),
        pod("busy", on="npu", requests={ASCEND: 1}),
        pod("nvidia-job", on="", phase="Pending"),
        waiting({ASCEND: 1}),
    )
    [idle] = cluster.run(lambda now: dcgm(now, 0, "idler"), LONG).accounts.idle
    assert [workload.name for workload in idle.would_start] == ["nvidia-job"]


def test_npu_exporter_shows_how_many_chips_are_behind_share_dev_count(tmp_path):
    resource = "huawei.com/Ascend310P"
    cluster = ScrapedCluster(
        tmp_path, node(capacity={resource: 200}), pod("a", requests={resource: 25})
    )
    labels = {"model_name": "310P3-Ascend-V1"}
    cluster.run(lambda now: npu(now, 0, labels=labels) + npu(now, 1, labels=labels))
    assert cluster.states == {"unmeasured": 0.25, "free": 1.75}
