"""Runs gputally on the lab's node, at the addresses in cluster/etc/prometheus.yaml."""

from gputally.aggregator.discovery import ENDPOINT_SLICES
from gputally.model.grouping import group_by
from gputally.schedulers.assembly import KINDS
from tests.lab import objects
from tests.lab.lab import HERE
from tests.support.commands import GPUTALLY

EXPORTERS = ("exporter", "exporter-without-api")
SERVICES = (*EXPORTERS, "aggregator")

_INTERVAL = "--interval=0.5"
_EXPORTER_READS = {"": ["nodes", "pods"], "resource.k8s.io": ["resourceslices", "resourceclaims"]}
_AGGREGATOR_READS = {
    group: [kind.plural for kind in kinds]
    for group, kinds in group_by((*KINDS, ENDPOINT_SLICES), lambda kind: kind.group).items()
}


def deploy(lab, fixture):
    lab.apply(
        *objects.namespace("monitoring"),
        *objects.reader("monitoring", "exporter", _EXPORTER_READS),
        *objects.reader("monitoring", "aggregator", _AGGREGATOR_READS),
    )
    lab.kubectl("apply", "--filename=-", stdin=(HERE / "manifests/discovery.yaml").read_text())
    exporter = (
        GPUTALLY,
        "exporter",
        _INTERVAL,
        f"--fixture={fixture}",
        "--kubelet-socket=/var/lib/kubelet/pod-resources/kubelet.sock",
        "--proc-root=/proc",
        "--container-log-dir=/var/log/containers",
        "--node-name=lab",
    )
    lab.start("exporter", *exporter, "--listen=10.99.0.1:9420", _credentials(lab, "exporter"))
    lab.start("exporter-without-api", *exporter, "--listen=127.0.0.1:9422")
    lab.start("aggregator", GPUTALLY, "aggregator", _INTERVAL, _credentials(lab, "aggregator"))


def _credentials(lab, account):
    return f"--kubeconfig={lab.kubeconfig('monitoring', account)}"
