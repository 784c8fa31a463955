"""What runs in the lab throughout. expected.py has the figures that follow from it."""

import time
from dataclasses import dataclass

from tests.lab import deployment, objects, schedulers
from tests.lab.gpus import Gpus
from tests.lab.lab import Lab
from tests.lab.objects import GPU, REPLICA, container, pod
from tests.lab.prometheus import LabPrometheus

FREE_CARD = 5


@dataclass
class Scenario:
    lab: Lab
    gpus: Gpus
    prometheus: LabPrometheus
    started_at: float
    crds_installed_at: float


def start(lab):
    started_at = time.time()
    for name in ("research", "serving", "data", "notebooks", "dev"):
        lab.apply(*objects.namespace(name))
    gpus = Gpus(lab)
    deployment.deploy(lab, gpus.fixture)
    prometheus = LabPrometheus(lab)
    _run_pods(lab, gpus)
    # The CRDs come only once the aggregator has done without them.
    prometheus.expect('sum(gputally_queue_gpus{scheduler="none",queue="research"})', "", {"": 3})
    crds_installed_at = time.time()
    schedulers.install(lab)
    return Scenario(lab, gpus, prometheus, started_at, crds_installed_at)


def _in_volcano(group):
    return {"annotations": {"scheduling.k8s.io/group-name": group}}


def _run_pods(lab, gpus):
    claiming = container("main", resources={"claims": [{"name": "gpu"}]})
    claims = [{"name": "gpu", "resourceClaimName": "one-gpu"}]
    students = _in_volcano("class")
    lab.apply(
        pod("notebooks/ann", container("main", {REPLICA: 1}), metadata=students),
        pod("notebooks/bob", container("main", {REPLICA: 2}), metadata=students),
        pod("notebooks/cy", container("main", {REPLICA: 4}), metadata=students),
        pod("serving/embed", claiming, metadata=_in_volcano("models"), resourceClaims=claims),
        pod("dev/stray", container("main")),
    )

    # One at a time, so that each is given the next whole cards.
    sidecar = container("sidecar", {GPU: 1}, restartPolicy="Always")
    lab.apply(pod("research/train", container("main", {GPU: 2}), initContainers=[sidecar]))
    gpus.use("research/train/sidecar", card=0, percent=10, mib=1000)
    lab.apply(pod("serving/chat", container("main", {GPU: 1}), metadata=_in_volcano("models")))
    gpus.use("serving/chat/main", card=3, percent=50, mib=40000)
    # Its init container never ends.
    lab.apply(pod("data/prepare", container("main"), initContainers=[container("init", {GPU: 1})]))
    gpus.use("data/prepare/init", card=4, percent=30, mib=4000)

    gpus.use("research/train/main", card=1, percent=80, mib=30000)
    gpus.use("research/train/main", card=2, percent=60, mib=20000)
    gpus.use("dev/stray/main", card=6, percent=20, mib=600)
    gpus.use("notebooks/ann/main", card=7, percent=40, mib=3000)
    gpus.use("notebooks/bob/main", card=7, percent=15, mib=5000)
    gpus.use("notebooks/cy/main", card=7, percent=5, mib=7000)
    gpus.use("serving/embed/main", card=8, percent=70, mib=9000)
