"""What the alerts on missing cards and RDMA ports fire on, and what they must not."""

from tests.alerts.card_cases import HELD, NEIGHBOUR, NODE, OTHER_QUEUE, OTHER_WORKLOAD, RELEASED
from tests.alerts.story import CARD, OWNER, Case, during, exporter, holder, known


def bus(missing, **how):
    series = [exporter("node_expected_gpus", node="n1", value=8)]
    if missing is not None:
        series.append(exporter("node_missing_gpus", node="n1", value=missing))
    if missing:
        series.append(exporter("node_finding_info", node="n1", reason="gpu_missing", **how))
    return series


def port(reason, device="mlx5_0", **how):
    labels = {"node": "n1", "device": device, "port": "1", "reason": f"rdma_port_{reason}"}
    return exporter("node_finding_info", labels, **how)


NEVER_CABLED = exporter("rdma_port_up", node="n1", device="mlx5_1", port="1", value=0)

CASES = [
    Case("GPUMissing", "one of eight", [bus(1)], [NODE], 5),
    Case("GPUMissing", "all are listed", [bus(0)]),
    Case("GPUMissing", "a container with some of the cards", [bus(None)]),
    Case("GPUMissing", "a slow start", [bus(1, values=during(0, 3))]),
    Case("GPUMissing", "maintenance", [bus(1), RELEASED]),
    Case("RDMAPortDown", "under a job", [HELD, port("down")], [NODE | OWNER], 1),
    Case(
        "RDMAPortDown",
        "two ports under two jobs",
        [HELD, NEIGHBOUR, port("down"), port("flapping", "mlx5_1")],
        [NODE | OWNER, NODE | OTHER_WORKLOAD | OTHER_QUEUE],
        1,
    ),
    Case(
        "RDMAPortDown",
        "it is down and flapping in turn, and its job dies",
        [
            *(holder(values=during(0, 0)), known(values=during(0, 0))),
            *(port("down", values="1 stale 1 stale"), port("flapping", values="_ 1 stale 1x9")),
        ],
        [NODE | OWNER],
        1,
    ),
    Case(
        "RDMAPortDown",
        "the only job is on another node",
        [holder(card=CARD | {"node": "n2"}), known(), port("flapping")],
        [NODE],
        1,
    ),
    Case("RDMAPortDown", "never cabled", [HELD, NEVER_CABLED]),
]
