"""What each alert on a workload, a queue, a pool or gputally fires on, and what it must not."""

from tests.alerts.story import (
    CARD,
    EXPORTER,
    OWNER,
    POD,
    POOL,
    QUEUE,
    WORKLOAD,
    Case,
    aggregator,
    during,
    exporter,
    holder,
    known,
    ledger,
)

INFO = {"severity": "info"}
NODE = {"node": "n1"} | POOL
SERVER = WORKLOAD | {"workload_kind": "Deployment"}
NOTEBOOK = WORKLOAD | {"workload": "notebook"}
UNQUEUED = {"scheduler": "none", "queue": "lab"}


def idle(gpus, workload=WORKLOAD, state="idle", **how):
    held = aggregator("workload_gpus", workload, state=state, value=gpus, **how)
    return [known(workload=workload), held]


def of_team(name, workload=WORKLOAD, dimension="team"):
    return aggregator(
        "workload_attribution_info", workload, {"dimension": dimension, "value": name}
    )


def team_waits(name, gpus, **how):
    labels = {"dimension": "team", "value": name}
    return aggregator("attributed_waiting_gpus", labels, value=gpus, **how)


def team(name):
    return INFO | {"dimension": "team", "value": name, "team": name}


def memory(used, share):
    return [
        *(known(), holder(value=share)),
        exporter("container_memory_used_bytes", CARD, POD, container="main", value=used),
        exporter("container_memory_limit_bytes", CARD, POD, container="main", value=100),
    ]


def condition(name, status="degraded"):
    statuses = [
        aggregator("pool_status", POOL, status=listed, value=int(listed == status))
        for listed in ("ready", "preparing", "degraded")
    ]
    return [aggregator("pool_condition", POOL, condition=name, value=0), statuses]


def waits(gpus, reason, workloads=1, queue=QUEUE):
    return [
        aggregator("queue_info", queue),
        aggregator("queue_waiting_gpus", queue, reason=reason, value=gpus),
        aggregator("queue_waiting_workloads", queue, reason=reason, value=workloads),
    ]


def holds(gpus, of, flavor="a100"):
    return [
        aggregator("queue_guaranteed_gpus", QUEUE, flavor=flavor, value=of),
        aggregator("queue_gpus", QUEUE, flavor=flavor, state="active", value=gpus - 1),
        aggregator("queue_gpus", QUEUE, flavor=flavor, state="idle", value=1),
    ]


def free(gpus, pool=POOL, state="free"):
    return [
        aggregator("queue_pool_info", QUEUE, POOL),
        aggregator("pool_gpus", pool, model="A100", state=state, value=gpus),
        aggregator("pool_waiting_gpus", pool, value=2),
    ]


def evicted(values, reason="Preempted"):
    return [
        aggregator("queue_info", QUEUE),
        aggregator("queue_evictions_total", QUEUE, reason=reason, values=values),
    ]


def on_the_bus(expected, lent_out):
    return [
        exporter("node_expected_gpus", node="n1", value=expected),
        exporter("node_passthrough_gpus", node="n1", value=lent_out),
    ]


def source(name, server=exporter, **how):
    node = {"node": "n1"} if server is exporter else {}
    return server("source_up", node, source=name, **{"value": 0} | how)


def snapshot(values, **how):
    return exporter("snapshot_timestamp_seconds", node="n1", values=values, **how)


HANG = aggregator("workload_suspected_hang", WORKLOAD)
BLOCKED = {"reason": "exceeds_quota"}

CASES = [
    Case("SuspectedHang", "it lasts", [known(), HANG], [OWNER], 2),
    Case(
        "SuspectedHang",
        "the replica that sees it takes over from one that did not",
        [
            aggregator("up"),
            aggregator("ledger_since_timestamp_seconds", values=during(0, 9, value=1), copy=0),
            aggregator("ledger_since_timestamp_seconds", value=2, copy=1),
            aggregator("workload_suspected_hang", WORKLOAD, copy=1),
            known(),
        ],
        [OWNER],
        12,
        base=EXPORTER,
    ),
    Case(
        "SuspectedHang",
        "a checkpoint ends",
        [known(), aggregator("workload_suspected_hang", WORKLOAD, values=during(0, 1))],
    ),
    Case(
        "SuspectedStraggler",
        "two cards",
        [known()]
        + [aggregator("workload_suspected_straggler", WORKLOAD, CARD, gpu=n) for n in "01"],
        [OWNER | CARD | INFO | {"gpu": n} for n in "01"],
        2,
    ),
    Case(
        "SuspectedStraggler",
        "it catches up",
        [known(), aggregator("workload_suspected_straggler", WORKLOAD, CARD, values=during(0, 1))],
    ),
    Case("AllocatedIdle", "a quarter of a card", [idle(0.25)], [OWNER | INFO], 50),
    Case(
        "AllocatedIdle",
        "a fail-over does not start the hour again",
        [
            *(aggregator("up"), idle(2)),
            aggregator("ledger_since_timestamp_seconds", values=during(0, 20, value=1), copy=0),
            aggregator("ledger_since_timestamp_seconds", value=2, copy=1),
        ],
        [OWNER | INFO],
        50,
        base=EXPORTER,
    ),
    Case("AllocatedIdle", "unmeasured", [idle(8, state="unmeasured")]),
    Case("AllocatedIdle", "standby serving", [idle(8, SERVER)]),
    Case("AllocatedIdle", "it works again", [idle(8, values=during(0, 49))]),
    Case(
        "TeamIdle",
        "two halves of a card, one of a workload that two teams share",
        [
            *(
                idle(0.5)[1],
                of_team("视觉 $1"),
                of_team("speech"),
                of_team("x", dimension="project"),
            ),
            *(idle(0.5, NOTEBOOK)[1], of_team("视觉 $1", NOTEBOOK)),
        ],
        [team("视觉 $1")],
        50,
    ),
    Case("TeamIdle", "standby serving", [idle(8, SERVER)[1], of_team("vision", SERVER)]),
    Case("TeamIdle", "nobody to tell", [idle(8)[1], of_team(""), of_team("(other)")]),
    Case("TeamWaiting", "for an hour", [team_waits("vision", 8)], [team("vision")], 60),
    Case("TeamWaiting", "it starts", [team_waits("vision", 8, values=during(0, 59, 8))]),
    Case(
        "IdleWhileOthersWait",
        "a server too",
        [idle(1, SERVER), aggregator("workload_blocking_idle_gpus", SERVER)],
        [SERVER | QUEUE],
        20,
    ),
    Case(
        "IdleWhileOthersWait",
        "half a card, which two replicas do not make one",
        [known(), aggregator("workload_blocking_idle_gpus", WORKLOAD, value=0.5)],
    ),
    Case(
        "VGPUNearMemoryLimit",
        "96% of a quarter",
        [memory(96, share=0.25)],
        [CARD | POD | OWNER | INFO | {"container": "main"}],
        10,
    ),
    Case("VGPUNearMemoryLimit", "94%", [memory(94, share=0.25)]),
    Case("VGPUNearMemoryLimit", "a whole card", [memory(99, share=1)]),
    Case(
        "WorkloadCannotRun",
        "too large",
        [aggregator("workload_blocked", OWNER, BLOCKED)],
        [OWNER | BLOCKED],
        15,
    ),
    Case(
        "WorkloadCannotRun",
        "an autoscaler adds its node",
        [aggregator("workload_blocked", OWNER, reason="no_matching_node", values=during(0, 14))],
    ),
    Case(
        "WorkloadStalled",
        "its claim is missing",
        [aggregator("workload_stalled", OWNER, reason="volume_unavailable")],
        [OWNER | {"reason": "volume_unavailable"}],
        30,
    ),
    Case(
        "WorkloadStalled",
        "its gate is lifted",
        [aggregator("workload_stalled", OWNER, reason="gated", values=during(0, 29))],
    ),
    Case(
        "StuckPodsHoldGPUs",
        "a pod that cannot start",
        [known(), aggregator("workload_stuck_gpus", WORKLOAD, state="cannot_start")],
        [OWNER | {"state": "cannot_start"}],
        20,
    ),
    Case(
        "StuckPodsHoldGPUs",
        "an image that is pulled in the end",
        [
            known(),
            aggregator("workload_stuck_gpus", WORKLOAD, state="cannot_start", values=during(0, 10)),
        ],
    ),
    Case(
        "AdmittedButUnplaced",
        "pods with no node",
        [aggregator("workload_unplaced_pods", OWNER), aggregator("queue_unplaced_gpus", QUEUE)],
        [OWNER],
        15,
    ),
    Case(
        "AdmittedButUnplaced",
        "no pods",
        [aggregator("queue_podless_workloads", QUEUE), aggregator("queue_unplaced_gpus", QUEUE)],
        [QUEUE],
        15,
    ),
    Case(
        "AdmittedButUnplaced",
        "placed in time, beside podless work that holds no GPU",
        [
            aggregator("workload_unplaced_pods", OWNER, values=during(0, 14)),
            aggregator("queue_podless_workloads", QUEUE),
            aggregator("queue_unplaced_gpus", QUEUE, value=0),
        ],
    ),
    Case(
        "PoolNotReady",
        "a node",
        [condition("NodesReady")],
        [POOL | {"condition": "NodesReady"}],
        20,
    ),
    Case("PoolNotReady", "scaled to zero", [condition("HasNodes", "preparing")]),
    Case("GuaranteesExceedCapacity", "they do", [condition("GuaranteesFit")], [POOL], 30),
    Case(
        "GuaranteesExceedCapacity",
        "a node reboots",
        [
            aggregator(
                "pool_condition", POOL, condition="GuaranteesFit", values=during(30, before=0)
            )
        ],
    ),
    Case(
        "QueueBelowGuarantee",
        "4 short, and two jobs of 4 wait",
        [holds(4, of=8), waits(8, "waiting_for_gpus", workloads=2)],
        [QUEUE],
        30,
    ),
    Case("QueueBelowGuarantee", "too large", [holds(4, of=8), waits(5, "waiting_for_quota")]),
    Case("QueueBelowGuarantee", "nothing waits", [holds(4, of=8), waits(0, "unknown", 0)]),
    Case("QueueBelowGuarantee", "it can never run", [holds(4, of=8), waits(1, "no_matching_node")]),
    Case(
        "QueueBelowGuarantee",
        "only another flavor is short",
        [holds(8, of=8), holds(1, of=8, flavor="t4"), waits(1, "waiting_for_quota")],
    ),
    Case("StarvedWithFreeGPUs", "quota", [free(2), waits(2, "waiting_for_quota")], [QUEUE], 30),
    Case(
        "StarvedWithFreeGPUs",
        "pods in no queue",
        [free(2, state="stranded"), waits(2, "fragmented", queue=UNQUEUED)],
        [UNQUEUED],
        30,
    ),
    Case(
        "StarvedWithFreeGPUs",
        "another pool",
        [free(2, {"pool": "small"}), waits(2, "waiting_for_quota")],
    ),
    Case("StarvedWithFreeGPUs", "half a card", [free(0.5), waits(2, "waiting_for_quota")]),
    Case("StarvedWithFreeGPUs", "too few are free", [free(2), waits(8, "waiting_for_gpus")]),
    Case("StarvedWithFreeGPUs", "a host port", [free(2), waits(2, "placement_rules")], [QUEUE], 30),
    Case("StarvedWithFreeGPUs", "a volume", [free(2), waits(2, "volume_unavailable")]),
    Case("StarvedWithFreeGPUs", "suspended", [free(2), waits(2, "suspended")]),
    Case("PreemptionChurn", "ten, from 1", [evicted("_ 1+1x9 10x51")], [QUEUE], 15),
    Case("PreemptionChurn", "nine, on each replica", [evicted("_ 1+1x8 9x52")]),
    Case("PreemptionChurn", "before Prometheus looked", [evicted("50x62")]),
    Case("PreemptionChurn", "other evictions", [evicted("0+1x62", "PodsReadyTimeout")]),
    Case(
        "ExporterMissing",
        "the aggregator cannot reach it",
        [aggregator("node_exporter_up", node="n1", value=0)],
        [NODE],
        5,
    ),
    Case("ExporterMissing", "Prometheus cannot", [exporter("up", value=0)], [NODE], 5, ledger()),
    Case(
        "ExporterMissing",
        "with no aggregator",
        [exporter("up", value=0, copy=0)],
        [{"instance": "e1:9420"}, {"alertname": "AggregatorMissing"}],
        5,
        base=[],
    ),
    Case(
        "ExporterMissing",
        "scale-down",
        [
            *(aggregator("up"), aggregator("ledger_since_timestamp_seconds")),
            aggregator("node_info", NODE, values=during(0, 13)),
            exporter("build_info", node="n1", values=during(0, 9)),
            exporter("up", values="1x9 0x3 stale"),
        ],
        base=[],
    ),
    Case("TelemetryStale", "it stops at minute 1", [snapshot("0 60x61")], [NODE], 8),
    Case(
        "TelemetryStale",
        "an old pod beside a new one",
        [snapshot("0x62", copy=0), snapshot("0+60x62", copy=1)],
    ),
    Case("TelemetryStale", "scale-down", [snapshot("0+60x9 stale")]),
    Case("AggregatorMissing", "both are down", [aggregator("up", value=0)], [{}], 5, EXPORTER),
    Case("AggregatorMissing", "its targets go", [aggregator("up", values="1 stale")], [{}], 6, []),
    Case(
        "AggregatorMissing",
        "one is down",
        [
            *(aggregator("up", value=0, copy=0), aggregator("up", copy=1)),
            aggregator("ledger_since_timestamp_seconds", copy=1),
        ],
        base=EXPORTER,
    ),
    Case("AggregatorStale", "no ledger", [aggregator("up")], [{}], 5, EXPORTER),
    Case(
        "AggregatorStale",
        "one lags",
        [aggregator("up"), aggregator("ledger_since_timestamp_seconds", copy=1)],
        base=EXPORTER,
    ),
    Case("SourceDown", "a driver", [source("nvml")], [NODE | {"source": "nvml"}], 15),
    Case(
        "SourceDown",
        "a driver, with no aggregator",
        [source("nvml"), source("kubelet")],
        [{"node": "n1", "source": "nvml"}],
        15,
        base=[aggregator("up"), aggregator("ledger_since_timestamp_seconds")],
    ),
    Case("SourceDown", "a scheduler", [source("kueue", aggregator)], [{"source": "kueue"}], 15),
    Case("SourceDown", "the kernel log", [source("kernel_log")]),
    Case("SourceDown", "maintenance", [source("nvml"), exporter("nvml_released", node="n1")]),
    Case(
        "SourceDown",
        "every card is in a virtual machine",
        [source("nvml"), source("processes"), source("kubelet"), on_the_bus(0, lent_out=2)],
        [NODE | {"source": "kubelet"}],
        15,
    ),
    Case(
        "SourceDown",
        "some cards are in a virtual machine",
        [source("nvml"), on_the_bus(1, lent_out=1)],
        [NODE | {"source": "nvml"}],
        15,
    ),
    Case("SourceDown", "no GPU node", [exporter("source_up", node="c", source="nvml", value=0)]),
    Case(
        "SourceDown",
        "one replica",
        [source("kueue", aggregator, copy=0), source("kueue", aggregator, value=1, copy=1)],
    ),
    Case(
        "LabelsRenamed",
        "both jobs, where every pod then has one name",
        [
            holder({"exported_namespace": "ml", "exported_pod": "a"}),
            [aggregator("pod_info", exported_pod=name, workload=name) for name in "ab"],
        ],
        [{"job": "gputally-exporter"}, {"job": "gputally-aggregator"}],
        1,
    ),
    Case("LabelsRenamed", "target labels that are honoured", [holder(), known()]),
]
