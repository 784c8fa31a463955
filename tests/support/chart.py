"""The Helm chart, rendered."""

import json
import subprocess

import yaml

from tests.support import tiers

DAEMONSET = tiers.ROOT / "daemonset"
CHART = DAEMONSET / "chart"
PRESETS = sorted(path.stem for path in (DAEMONSET / "presets").iterdir())
EVERY_OPTION = {
    "exporter": {"kernelLog": True, "migMonitoring": True, "compat": ["dcgm", "cce"]},
    "aggregator": {"replicas": 2, "pathPrefix": "/gpus"},
    "access": {"tokenSecret": "gputally-token", "tlsSecret": "gputally-tls"},
    "image": {"pullSecrets": ["registry"]},
} | {
    key: {"enabled": True}
    for key in ("serviceMonitors", "prometheusRule", "dashboards", "networkPolicy")
}


def preset(name):
    return f"--values={DAEMONSET}/presets/{name}.yaml"


def template(*flags, release="gputally", **values):
    helm = tiers.CACHE / "helm/bin/helm"
    if not helm.exists():
        tiers.not_installed("helm")
    command = [helm, "template", release, CHART, "--namespace=gputally", *flags, "--values=-"]
    nowhere = {"KUBECONFIG": "/dev/null", "HOME": "/nonexistent"}
    return subprocess.run(
        command, input=json.dumps(values), capture_output=True, text=True, env=nowhere
    )


def render(*flags, **values):
    """Returns objects by `Kind/name`."""
    result = template(*flags, **values)
    assert result.returncode == 0, result.stderr
    objects = filter(None, yaml.load_all(result.stdout, yaml.CSafeLoader))
    return {f"{item['kind']}/{item['metadata']['name']}": item for item in objects}
