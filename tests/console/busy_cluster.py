"""A made-up cluster with what is easy to miss: paused work, namesakes, held quota, a queue tree."""

from tests.support.objects import (
    in_group,
    make,
    node,
    pod,
    pod_group,
    volcano_queue,
    workload,
)
from tests.support.schedulers import job, queue

CONFIG = """
version: 1
pools:
  - {name: a-pool, display_name: Zebra, node_selector: site=east}
  - {name: z-pool, display_name: Aardvark, node_selector: site=west}
"""
TRAIN_UID = "7d1f0c52-9a3e-4b1c-8f55-0e6a2b9c4d17"


def objects():
    train = job("kueue", "train", gpus=6, on=["east-1"])
    for item in train:
        if item["kind"] == "Workload":
            item["metadata"] |= {"name": "job-train-5f2c1", "uid": TRAIN_UID}
        if item["kind"] == "Pod":
            item["metadata"] |= {"name": "rank-zero", "labels": {"experiment": "falcon"}}
    paused = job("none", "napping", gpus=2)[:1]
    paused[0]["spec"]["suspend"], paused[0]["status"] = True, {}
    paused[0]["metadata"]["labels"] = {"owner": "vision"}
    disk = {"nvidia.com/gpu": 1, "ephemeral-storage": "3Ti"}
    return [
        make("v1", "Namespace", "ml"),
        node("east-1", labels={"site": "east"}),
        node("east-2", labels={"site": "east"}, unschedulable=True),
        node("west-1", gpus=4, labels={"site": "west"}),
        *queue("kueue", gpus=12),
        *train,
        workload("reserved", "q", gpus=3, conditions=["QuotaReserved"]),
        *job("kueue", "greedy", gpus=4, count=5),
        *paused,
        volcano_queue("science"),
        volcano_queue("physics", parent="science"),
        volcano_queue("biology", parent="science"),
        pod_group("collide", "physics", "Running"),
        pod("collide-0", 3, on="west-1", metadata=in_group("collide")),
        pod("twin", 1, on="west-1"),
        *job("none", "twin", gpus=8),
        *job("none", "hoarder", requests=disk),
    ]
