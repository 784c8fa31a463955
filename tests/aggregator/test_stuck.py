"""GPUs that stuck pods hold, and a workload's failed pods and restarts, on every surface."""

from http import HTTPStatus

from tests.support.asking import Dump, answer, call, pick
from tests.support.lifecycle import (
    RUNNING,
    bad_image,
    batch_job,
    cluster,
    container,
    controller,
    deleted,
    failed_pod,
    pod_with,
)
from tests.support.objects import owned_by, pod

OF_JOB = owned_by("Job", "train")
OBJECTS = [
    *cluster(),
    batch_job("train", count=2, status={"active": 2, "failed": 3}),
    failed_pod("train-a", metadata=OF_JOB),
    pod_with("train-b", container(RUNNING, restarts=5), metadata=OF_JOB),
    bad_image("train-c", gpus=2, metadata=OF_JOB),
    deleted("hung", 7200),
    deleted("leaving", 10),
    bad_image("no-gpu", requests={"cpu": 1}),
    pod("well"),
    controller("Deployment", "web", replicas=0),
    batch_job("web", suspend=True),
    pod("well", namespace="lab"),
]


def test_the_command_lists_stuck_pods_that_hold_gpus(tmp_path):
    flags = Dump(tmp_path, OBJECTS).flags
    rows = answer("stuck", "--sort", "gpus", *flags)
    assert [pick(row, "name", "pod", "gpus", "state", "reason") for row in rows] == [
        ("train", "train-c", 2, "cannot_start", "ImagePullBackOff"),
        ("hung", "hung", 1, "terminating", "Terminating"),
    ]
    assert "its grace period ended 2 h ago" in call("stuck", *flags).stdout
    assert answer("stuck", "-n", "lab", *flags) == []


def test_the_aggregator_shows_them_in_rows_metrics_and_pages(tmp_path, aggregator):
    server = aggregator(*Dump(tmp_path, OBJECTS).flags)
    scrape = server.until(lambda scrape: scrape.find("pool_gpus"))
    assert scrape.by("workload_stuck_gpus", "workload") == {"train": 2, "hung": 1}
    assert scrape.by("workload_failed_pods", "workload") == {"train": 3}
    assert scrape.by("workload_restarts", "workload") == {"train": 5}
    row = server.items("workloads")["train"]
    assert pick(row, "failed_pods", "restarts", "waiting") == (3, 5, False)
    assert pick(row, "reason", "stuck_gpus") == ("cannot_start", {"cannot_start": 2})

    def page(address):
        return server.get(address).data.decode()

    listed = page("/workloads?status=cannot_start")
    assert ("name=train" in listed, "name=well" in listed) == (True, False)
    own = page("/workload?namespace=ml&name=train&kind=Job")
    assert all(words in own for words in ("Stuck pods", "ImagePullBackOff", "Failed pods"))
    assert "kind=Deployment" in page("/workload?namespace=ml&name=web")
    assert "scaled to zero" in page("/workload?namespace=ml&name=web&kind=Deployment")
    assert server.get("/api/v1/why/well").status == HTTPStatus.CONFLICT
