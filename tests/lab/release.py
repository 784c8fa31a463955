"""The chart, installed in the lab as docs/guides/install.md says. Only NVML is simulated."""

import base64
import json
import subprocess
from contextlib import contextmanager

import trustme
import yaml

from gputally.node.collector import Paths
from tests.lab import objects
from tests.lab.lab import eventually
from tests.lab.prometheus import LabPrometheus
from tests.support.chart import CHART, DAEMONSET
from tests.support.tiers import CACHE, ROOT

NAMESPACE = "gputally"
TOKEN = "the-labs-own-token"
PROMETHEUS = "10.99.0.1:9091"


def values(fixture):
    simulation = {"name": "simulation", "hostPath": {"path": "/run/lab/etc"}}
    # A fixture would simulate these too, unless their defaults are given.
    real = {
        name: getattr(Paths(), name)
        for name in ("kubelet_socket", "proc_root", "container_log_dir")
    }
    flags = real | {"fixture": fixture}
    return {
        "exporter": {
            "intervalSeconds": 1,
            "extraEnv": [
                {"name": f"GPUTALLY_{k.upper()}", "value": str(v)} for k, v in flags.items()
            ],
            "extraVolumes": [simulation, {"name": "tmp", "emptyDir": {}}],
            "extraVolumeMounts": [
                {"name": "simulation", "mountPath": "/run/lab/etc", "readOnly": True},
                {"name": "tmp", "mountPath": "/tmp"},
            ],
        },
        "aggregator": {"intervalSeconds": 1},
    }


def helm(lab, verb, own_values, *flags):
    given = ("--values=-", *flags, "--wait", "--timeout=120s")
    return lab.run(
        "helm", verb, "gputally", CHART, "-n", NAMESPACE, *given, stdin=json.dumps(own_values)
    )


def pods(lab, part):
    """Returns the pods that are not terminating."""
    found = lab.get("pods", "-n", NAMESPACE, f"--selector=app.kubernetes.io/component={part}")
    return [pod for pod in found["items"] if "deletionTimestamp" not in pod["metadata"]]


def execute(lab, part, *arguments):
    eventually(lambda: [pod for pod in pods(lab, part) if pod["status"]["phase"] == "Running"])
    owner = f"{'daemonset' if part == 'exporter' else 'deployment'}/gputally-{part}"
    command = [lab.directory / "bin/kubectl", "-n", NAMESPACE, "exec", owner, "--", "gputally"]
    return subprocess.run([*command, *arguments], input="", capture_output=True, text=True)


@contextmanager
def scraping(lab, name, **job_settings):
    """Uses the shipped jobs and rules. Outside a pod, discovery needs a kubeconfig."""
    config = yaml.safe_load((DAEMONSET / "prometheus-scrape.yaml").read_text())
    lab.apply(*objects.reader("monitoring", "prometheus", {"": ["pods"]}))
    kubeconfig = lab.kubeconfig("monitoring", "prometheus")
    for job in config["scrape_configs"]:
        job["kubernetes_sd_configs"][0]["kubeconfig_file"] = kubeconfig
        job |= json.loads(json.dumps(job_settings).replace("$JOB", job["job_name"]))
    config["global"] = {"scrape_interval": "1s", "evaluation_interval": "2s"}
    # This Prometheus is too old for the alerts.
    shipped = yaml.safe_load((ROOT / "alerts/rules.yaml").read_text())["groups"]
    records = [group for group in shipped if group["name"].startswith("gputally.records")]
    config["rule_files"] = [lab.write("records.yaml", json.dumps({"groups": records}))]
    lab.write(f"{name}.yaml", json.dumps(config))
    try:
        yield LabPrometheus(lab, name, PROMETHEUS, CACHE / "discovering/bin/prometheus")
    finally:
        lab.run("svc", "stop", name)


def make_secrets(lab):
    """Returns what a scrape job then needs."""
    authority = trustme.CA()
    names = (f"gputally-{part}.{NAMESPACE}.svc" for part in ("exporter", "aggregator"))
    issued = authority.issue_cert(*names)
    tls = {
        "ca.crt": authority.cert_pem.bytes(),
        "tls.crt": issued.cert_chain_pems[0].bytes(),
        "tls.key": issued.private_key_pem.bytes(),
    }
    for name, files in (("gputally-tls", tls), ("gputally-token", {"token": TOKEN.encode()})):
        data = {key: base64.b64encode(content).decode() for key, content in files.items()}
        metadata = {"namespace": NAMESPACE, "name": name}
        lab.apply({"apiVersion": "v1", "kind": "Secret", "metadata": metadata, "data": data})
    ca_file = lab.write("gputally-ca.crt", tls["ca.crt"].decode())
    return {
        "scheme": "https",
        "authorization": {"credentials": TOKEN},
        "tls_config": {"ca_file": ca_file, "server_name": f"$JOB.{NAMESPACE}.svc"},
    }
