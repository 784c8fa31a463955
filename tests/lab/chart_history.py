"""The Prometheus that `history.enabled` adds, as a real pod with a real volume."""

import json
import shutil
import subprocess
from urllib.parse import urlencode

import yaml

from tests.lab.lab import CTR, HERE, eventually
from tests.lab.release import NAMESPACE, helm, pods
from tests.support.tiers import CACHE, ROOT

_ALLOCATED = "cluster:gputally_pool_allocated_gpus:chosen"


def _load_image(lab):
    directory = lab.directory / "prometheus-image"
    (directory / "bin").mkdir(parents=True)
    shutil.copy(CACHE / "discovering/bin/prometheus", directory / "bin")
    subprocess.run(["tar", "--remove-files", "-cf", "layer.tar", "bin"], cwd=directory, check=True)
    config = json.dumps({"Entrypoint": ["/bin/prometheus"]})
    script = HERE / "cluster/image.sh"
    subprocess.run(["bash", script, directory, "localhost/prometheus:lab", config], check=True)
    lab.run("node", *CTR, "images", "import", "/run/lab/prometheus-image/image.tar")


def _provide_volume(lab):
    """The lab has no provisioner, so the chart's claim binds to this."""
    lab.run("node", "mkdir", "--mode=777", "/var/lib/history")
    volume = {"capacity": {"storage": "1Gi"}, "accessModes": ["ReadWriteOnce"]}
    volume["hostPath"] = {"path": "/var/lib/history"}
    names = {"apiVersion": "v1", "kind": "PersistentVolume", "metadata": {"name": "history"}}
    lab.apply(names | {"spec": volume})


def _ready_pod(lab):
    def is_ready(pod):
        return any(status["ready"] for status in pod["status"].get("containerStatuses", ()))

    return eventually(lambda: [pod for pod in pods(lab, "history") if is_ready(pod)])[0]


def _ask(lab, pod, **fields):
    url = f"http://{pod['status']['podIP']}:9090/api/v1/query?{urlencode(fields)}"
    return json.loads(lab.run("net", "busybox", "wget", "-qO-", url))["data"]["result"]


def keeps_history(lab, _values):
    """The release has TLS and a token by now, so the scrape jobs must use both."""
    _load_image(lab)
    _provide_volume(lab)
    # This Prometheus is too old for the alerts.
    shipped = yaml.safe_load((ROOT / "alerts/rules.yaml").read_text())["groups"]
    records = [group for group in shipped if group["name"].startswith("gputally.records")]
    history = {
        "enabled": True,
        "image": {"repository": "localhost/prometheus", "tag": "lab"},
        "intervalSeconds": 2,
        "volume": {"sizeGi": 1},
        "rules": json.dumps({"groups": records}),
    }
    helm(lab, "upgrade", {"history": history, "aggregator": {"replicas": 1}}, "--reuse-values")
    first = _ready_pod(lab)
    [before] = eventually(
        lambda: _ask(lab, first, query=f"{_ALLOCATED}[10m]"),
        lambda found: found and len(found[0]["values"]) > 4,
    )
    scraped = _ask(lab, first, query="up == 1")
    assert {one["metric"]["job"] for one in scraped} == {"gputally-exporter", "gputally-aggregator"}

    lab.kubectl("delete", "pod", "-n", NAMESPACE, first["metadata"]["name"])
    second = _ready_pod(lab)
    assert second["metadata"]["uid"] != first["metadata"]["uid"]
    end, _ = before["values"][-1]
    assert _ask(lab, second, query=f"{_ALLOCATED}[10m]", time=end) == [before]
