"""What Prometheus should say of scenario.py and manifests/queues.yaml, worked out by hand."""

from typing import NamedTuple

from tests.lab.gpus import UUIDS

HOLDER = "namespace pod container uuid"
QUEUE = "scheduler queue"


class Fact(NamedTuple):
    query: str
    labels: str
    values: dict[str, float]


class ExpectedHolding(NamedTuple):
    container: str
    card: int
    share: float | None
    utilization: float
    mib: int

    @property
    def name(self):
        return f"{self.container}/{UUIDS[self.card]}"


WHOLE = (
    ExpectedHolding("research/train/sidecar", 0, 1, 0.1, 1000),
    ExpectedHolding("research/train/main", 1, 1, 0.8, 30000),
    ExpectedHolding("research/train/main", 2, 1, 0.6, 20000),
    ExpectedHolding("serving/chat/main", 3, 1, 0.5, 40000),
)
# The kubelet does not say what an init container holds.
INIT = ExpectedHolding("data/prepare/init", 4, None, 0.3, 4000)
STRAY = ExpectedHolding("dev/stray/main", 6, None, 0.2, 600)
SLICED = (
    ExpectedHolding("notebooks/ann/main", 7, 1 / 8, 0.4, 3000),
    ExpectedHolding("notebooks/bob/main", 7, 2 / 8, 0.15, 5000),
    ExpectedHolding("notebooks/cy/main", 7, 4 / 8, 0.05, 7000),
)
DRA = ExpectedHolding("serving/embed/main", 8, 1, 0.7, 9000)
EVERYONE = (*WHOLE, INIT, STRAY, *SLICED, DRA)


def containers(job, *holdings):
    """Expects all that is said of these cards, so that another holder of one is an error."""
    where = f'{{job="{job}",gpu=~"{"|".join(str(holding.card) for holding in holdings)}"}}'
    values = {
        "allocated_gpus": {holding.name: holding.share for holding in holdings if holding.share},
        "utilization_ratio": {holding.name: holding.utilization for holding in holdings},
        "memory_used_bytes": {holding.name: holding.mib * 2**20 for holding in holdings},
    }
    return [Fact(f"gputally_container_{name}{where}", HOLDER, v) for name, v in values.items()]


def flagged(job):
    query = f'gputally_container_unallocated_use{{job="{job}"}}'
    return Fact(query, f"{HOLDER} reason", {f"{STRAY.name}/no_allocation": 1})


def cards(job):
    """The init container's card has a test of its own."""
    values = {"0": 1, "1": 1, "2": 1, "3": 1, "5": 0, "6": 0, "7": 7 / 8, "8": 1}
    return Fact(f'gputally_gpu_allocated_ratio{{job="{job}",gpu!="{INIT.card}"}}', "gpu", values)


_HELD = {
    "kueue/training": 3,
    "kueue/spare": 0,
    "volcano/inference": 2,
    "volcano/interactive": 7 / 8,
    "none/data": 1,
}
BUSY = {
    "kueue/training": 1.5,  # 10% + 80% + 60%
    "volcano/inference": 1.2,  # 50% + 70%
    "volcano/interactive": 0.6,  # 40% + 15% + 5%
    "none/data": 0.3,
}
QUEUES = {
    "allocated": Fact("sum by (scheduler, queue) (gputally_queue_gpus)", QUEUE, _HELD),
    "active": Fact('gputally_queue_gpus{state="active"}', QUEUE, _HELD),
    "busy": Fact("gputally_queue_busy_gpus", QUEUE, BUSY | {"kueue/spare": 0}),
    "guaranteed": Fact(
        "gputally_queue_guaranteed_gpus",
        f"{QUEUE} flavor",
        {
            "kueue/training/l40s": 4,
            "kueue/spare/l40s": 3,
            "volcano/inference/": 1,
            "volcano/interactive/": 0,
        },
    ),
    "limit": Fact(
        "gputally_queue_limit_gpus",
        QUEUE,
        # 4 and a borrowing limit of 2; 3 and all 4 of the cohort's other queue; the capability
        {"kueue/training": 6, "kueue/spare": 7, "volcano/inference": 5},
    ),
    "pending": Fact(
        "gputally_queue_pending_workloads",
        QUEUE,
        dict.fromkeys(_HELD, 0) | {"kueue/training": 1, "volcano/inference": 2},
    ),
    "members": Fact(
        "gputally_pod_queue_info",
        f"namespace pod {QUEUE}",
        {
            "research/train/kueue/training": 1,
            "serving/chat/volcano/inference": 1,
            "serving/embed/volcano/inference": 1,
            "notebooks/ann/volcano/interactive": 1,
            "notebooks/bob/volcano/interactive": 1,
            "notebooks/cy/volcano/interactive": 1,
            "data/prepare/none/data": 1,
        },
    ),
}
