"""The records that give an alert its pool and its owner.

A pod has one queue here, so that no join is many-to-many. The first two records read their own last
value: they outlive the aggregator, and a pod that a fault has just killed.
"""

from gputally.metrics.catalogue import fleet, health, holders, own
from gputally.metrics.catalogue.cards import CARD
from gputally.monitoring.alerts.alert import if_label, label
from gputally.monitoring.queries import among, either, equal
from gputally.monitoring.scope import Scope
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

CARD_TEXT = f"GPU {label('gpu')} of {label('node')} ({label('uuid')})"
QUEUE_TEXT = f"{label('scheduler')} queue {label('queue')}"
_IN_QUEUE_TEXT = if_label(
    "queue", f'{{{{ if ne $labels.scheduler "none" }}}} in {QUEUE_TEXT}{{{{ end }}}}'
)
OWNER_TEXT = (
    "{{ if $labels.workload }}"
    f"{label('workload_kind')} {label('namespace')}/{label('workload')}"
    f"{{{{ else }}}}a pod of namespace {label('namespace')}{{{{ end }}}}{_IN_QUEUE_TEXT}"
)


def with_pool(scope: Scope, expr: str) -> str:
    return scope.add_labels(expr, ("pool",), source=NODE_POOLS, on=NODE)


def with_owner(scope: Scope, of_pods: str) -> str:
    return scope.add_labels(of_pods, OWNER[1:], source=POD_OWNERS, on=POD)


def with_queue(scope: Scope, of_workloads: str) -> str:
    return scope.add_labels(of_workloads, QUEUE, source=WORKLOAD_QUEUES, on=WORKLOAD)


def outside_maintenance(scope: Scope, expr: str) -> str:
    return scope.join(expr, "unless", f"{scope.exporter(health.RELEASED)} == 1", on=NODE)


def scraped_findings(scope: Scope, *matchers: str) -> str:
    """Selects each card's worst finding on the nodes that another project's exporter measures.

    Only the aggregator judges those cards, so their findings are its incidents.
    """
    of_the_ledger = among("reason", ("last_seen_failed", "withheld"), "!~")
    incidents = scope.recorded(fleet.INCIDENT_INFO, of_the_ledger, *matchers)
    return scope.join(incidents, "and", scope.recorded(fleet.OTHER_EXPORTER), on=NODE)


def worst_findings(scope: Scope, *matchers: str) -> str:
    return either(scope.exporter(health.INFO, *matchers), scraped_findings(scope, *matchers))


def records(scope: Scope) -> dict[str, str]:
    allocated, blame = scope.exporter(holders.ALLOCATED), scope.exporter(health.BLAME)
    recently_allocated = f"last_over_time({allocated}[2m])"
    pools = scope.one_series(scope.recorded(fleet.NODE_INFO), by=NODE)
    kept_pools = scope.join(NODE_POOLS, "and", scope.exporter(own.BUILD_INFO), on=NODE)
    kept_owners = scope.join(POD_OWNERS, "and", either(recently_allocated, blame), on=POD)
    queues = scope.aggregate("group", POD_OWNERS, by=OWNER)
    # Two exporters of one node, as in a rollout, are one after these aggregations.
    every_finding = either(scope.exporter(health.FINDING), scraped_findings(scope))
    findings = scope.aggregate("max", every_finding, by=(*CARD, *health.JUDGEMENT))
    on_cards = scope.join(
        scope.join(allocated, "or", recently_allocated, on=CARD), "and", FINDINGS, on=CARD
    )
    hurt = scope.join(scope.recorded(fleet.INCIDENT_POD), "and", scraped_findings(scope), on=CARD)
    holding = scope.aggregate("group", either(on_cards, hurt), by=(*CARD, *POD))
    blamed = scope.aggregate("group", blame, by=(*CARD, *POD, "reason"))
    return {
        NODE_POOLS: scope.join(pools, "or", kept_pools, on=NODE),
        POD_OWNERS: scope.join(_pod_owners(scope), "or", kept_owners, on=POD),
        WORKLOAD_QUEUES: scope.one_series(queues, by=WORKLOAD),
        FINDINGS: with_pool(scope, findings),
        HOLDERS: scope.aggregate("group", with_owner(scope, holding), by=(*CARD, *OWNER)),
        BLAMED: scope.aggregate("group", with_owner(scope, blamed), by=(*CARD, *OWNER, "reason")),
    }


def _pod_owners(scope: Scope) -> str:
    """A pod in two queues is listed under the scheduler that admits it to the other."""
    queue = scope.recorded(fleet.POD_QUEUE_INFO)
    for name, adapter in reversed(ADAPTERS.items()):
        if adapter.admits_to_other_schedulers:
            admitting = scope.recorded(fleet.POD_QUEUE_INFO, equal("scheduler", name))
            queue = scope.join(admitting, "or", queue, on=POD)
    return scope.add_labels(
        scope.one_series(scope.recorded(fleet.POD_INFO), by=POD), QUEUE, source=queue, on=POD
    )
