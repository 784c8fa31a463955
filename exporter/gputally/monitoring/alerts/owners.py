"""The records that give an alert its pool and its owner.

A pod has one queue here, so that no join is many-to-many. The first two records read their own last
value: they outlive the aggregator, and a pod that a fault has just killed.
"""

from gputally.metrics.catalogue import fleet, health, holders, own
from gputally.metrics.catalogue.cards import CARD
from gputally.monitoring.alerts.alert import label, where
from gputally.monitoring.queries import Queries, either, equal
from gputally.schedulers.registry import ADAPTERS

NODE = ("node",)
POD = ("namespace", "pod")
QUEUE = ("scheduler", "queue")
WORKLOAD = ("namespace", "workload", "workload_kind")
OWNER = (*WORKLOAD, *QUEUE)

NODE_POOLS = "node:gputally_node_info:kept"
POD_OWNERS = "pod:gputally_pod_info:kept"
WORKLOAD_QUEUES = "workload:gputally_pod_queue_info:first"
FINDINGS = "gpu:gputally_gpu_finding_info:max"
HOLDERS = "gpu:gputally_container_allocated_gpus:owners"
BLAMED = "gpu:gputally_container_fault_timestamp_seconds:owners"

THE_CARD = f"GPU {label('gpu')} of {label('node')} ({label('uuid')})"
THE_QUEUE = f"{label('scheduler')} queue {label('queue')}"
_ITS_QUEUE = where("queue", f'{{{{ if ne $labels.scheduler "none" }}}} in {THE_QUEUE}{{{{ end }}}}')
THE_OWNER = (
    "{{ if $labels.workload }}"
    f"{label('workload_kind')} {label('namespace')}/{label('workload')}"
    f"{{{{ else }}}}a pod of namespace {label('namespace')}{{{{ end }}}}{_ITS_QUEUE}"
)


def with_pool(q: Queries, expr: str) -> str:
    return q.adding(expr, NODE, ("pool",), NODE_POOLS)


def with_owner(q: Queries, of_pods: str) -> str:
    return q.adding(of_pods, POD, OWNER[1:], POD_OWNERS)


def with_queue(q: Queries, of_workloads: str) -> str:
    return q.adding(of_workloads, WORKLOAD, QUEUE, WORKLOAD_QUEUES)


def outside_maintenance(q: Queries, expr: str) -> str:
    return q.join(expr, "unless", NODE, f"{q.exporter(health.RELEASED)} == 1")


def records(q: Queries) -> dict[str, str]:
    given, blame = q.exporter(holders.ALLOCATED), q.exporter(health.BLAME)
    lately = f"last_over_time({given}[2m])"
    pools = q.one(NODE, q.fleet(fleet.NODE_INFO))
    kept_pools = q.join(NODE_POOLS, "and", NODE, q.exporter(own.BUILD_INFO))
    kept_owners = q.join(POD_OWNERS, "and", POD, either(lately, blame))
    queues = q.by("group", OWNER, POD_OWNERS)
    # Two exporters of one node, as in a rollout, are one after these aggregations.
    findings = q.by("max", (*CARD, *health.JUDGEMENT), q.exporter(health.FINDING))
    on_cards = q.join(q.join(given, "or", CARD, lately), "and", CARD, FINDINGS)
    holding = q.by("group", (*CARD, *POD), on_cards)
    blamed = q.by("group", (*CARD, *POD, "reason"), blame)
    return {
        NODE_POOLS: q.join(pools, "or", NODE, kept_pools),
        POD_OWNERS: q.join(_pod_owners(q), "or", POD, kept_owners),
        WORKLOAD_QUEUES: q.one(WORKLOAD, queues),
        FINDINGS: with_pool(q, findings),
        HOLDERS: q.by("group", (*CARD, *OWNER), with_owner(q, holding)),
        BLAMED: q.by("group", (*CARD, *OWNER, "reason"), with_owner(q, blamed)),
    }


def _pod_owners(q: Queries) -> str:
    """A pod in two queues is under that of the scheduler which admits it to the other."""
    queue = q.fleet(fleet.POD_QUEUE_INFO)
    for name, adapter in reversed(ADAPTERS.items()):
        if adapter.admits_to_other_schedulers:
            admitting = q.fleet(fleet.POD_QUEUE_INFO, equal("scheduler", name))
            queue = q.join(admitting, "or", POD, queue)
    return q.adding(q.one(POD, q.fleet(fleet.POD_INFO)), POD, QUEUE, queue)
