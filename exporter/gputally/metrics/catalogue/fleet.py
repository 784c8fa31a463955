"""The aggregator's metrics."""

from gputally.metrics.catalogue.cards import CARD
from gputally.metrics.metric import Metric, Section

# field of a row, and name after the prefix: what it is
_USE = {
    "busy_gpus": "Measured compute use, in cards. With some unmeasured, a lower bound above 0.",
    "measured_gpus": "The cards that the busy figure covers.",
    "memory_used_bytes": "GPU memory in use; a lower bound in the same way.",
    "power_watts": "GPU power, a shared card's by its shares; a lower bound in the same way.",
    "allocated_cost_per_hour": "Allocated cards times their pools' prices. Absent with no price.",
    "priced_gpus": "The allocated cards that the cost covers.",
}


def use_metrics(
    section: Section, prefix: str, *labels: str, fields: tuple[str, ...] = tuple(_USE)
) -> dict[str, Metric]:
    return {name: section.declare(f"{prefix}_{name}", _USE[name], *labels) for name in fields}


POOLS = Section("Pools", "pool")
POOL_GPUS = POOLS.declare("pool_gpus", "The ledger. States sum to the cards.", "model", "state")
POOL_INFO = POOLS.declare(
    "pool_info", "What it is.", "display_name", "scheduler", "workspace", "sharing"
)
POOL_SCHEDULER = POOLS.declare("pool_scheduler_info", "Each of its schedulers.", "scheduler")
POOL_DOMAIN_GPUS = POOLS.declare(
    "pool_domain_gpus",
    "The ledger by rack, supernode or NVLink domain. Never add across kinds of domain.",
    *("domain_kind", "domain", "state"),
)
POOL_STATUS = POOLS.declare("pool_status", "1 for its status, 0 for the other two.", "status")
POOL_CONDITION = POOLS.declare("pool_condition", "1 if it holds. Absent if unknown.", "condition")
POOL_PRICE = POOLS.declare("pool_gpu_price", "The configured price of one GPU for one hour.")
POOL_COST = POOLS.declare("pool_cost_per_hour", "All its cards, held or not, times its price.")
POOL_ALLOCATED = POOLS.declare("pool_allocated_gpus", "Held by bound pods, unhealthy or not.")
POOL_LARGEST_FIT = POOLS.declare("pool_largest_fit_gpus", "The most that one pod could get now.")
POOL_CAPACITIES = {
    field: (
        POOLS.declare(f"pool_{stem}_{unit}", f"{what} of its nodes."),
        POOLS.declare(f"pool_{stem}_allocated_{unit}", "What of that its pods have been given."),
    )
    for field, stem, unit, what in (
        ("cpu_cores", "cpu", "cores", "Allocatable CPU"),
        ("memory_bytes", "host_memory", "bytes", "Allocatable memory"),
        ("gpu_memory_bytes", "gpu_memory", "bytes", "GPU memory"),
    )
}
POOL_NODES = POOLS.declare("pool_nodes", "Its GPU nodes.")
POOL_USE = use_metrics(POOLS, "pool")
POOL_WAITING_WORKLOADS = POOLS.declare(
    "pool_waiting_workloads",
    "Waiting GPU workloads that could run on it. One can count in several pools.",
)
POOL_WAITING_GPUS = POOLS.declare("pool_waiting_gpus", "The cards that those workloads wait for.")

QUEUES = Section("Queues", "scheduler", "queue")
_queue = QUEUES.declare
QUEUE_INFO = _queue("queue_info", "A queue and its place in a hierarchy.", "parent", "cohort")
QUEUE_OPEN = _queue("queue_open", "1 if it admits work.")
QUEUE_GPUS = _queue(
    "queue_gpus", "Held by its own bound pods. States sum to its allocation.", "flavor", "state"
)
QUEUE_GUARANTEED = _queue("queue_guaranteed_gpus", "Nominal quota, or guarantee.", "flavor")
QUEUE_LIMIT = _queue("queue_limit_gpus", "The most it can hold. Absent if unlimited.", "flavor")
QUEUE_BORROWED = _queue("queue_borrowed_gpus", "Allocated above the guarantee.", "flavor")
QUEUE_LENT = _queue("queue_lent_gpus", "An estimate of its guarantee that others use.", "flavor")
QUEUE_USE = use_metrics(QUEUES, "queue", "flavor")
# field of a queue's row: field of its HostQuota: the metric
QUEUE_HOST_QUOTAS = {
    field: {
        part: _queue(f"queue_{stem}_{part}_{unit}", help.format(what))
        for part, help in (
            ("guaranteed", "Its nominal quota or guarantee of {}, over all flavors."),
            ("limit", "The most {} that it can hold. Absent if unlimited."),
            ("allocated", "The {} that its scheduler counts against those, child queues' too."),
        )
    }
    for field, stem, unit, what in (
        ("cpu_cores", "cpu", "cores", "CPU"),
        ("memory_bytes", "host_memory", "bytes", "memory"),
    )
}
QUEUE_DESERVED = _queue("queue_deserved_gpus", "Volcano's fair share.", "estimated")
QUEUE_UNPLACED = _queue(
    "queue_unplaced_gpus", "Quota held by workloads for pods that have no node."
)
QUEUE_PODLESS = _queue("queue_podless_workloads", "Workloads that hold quota and have no pod.")
QUEUE_NODES = _queue("queue_bound_nodes", "GPU nodes that its quotas apply to.")
QUEUE_POOL = _queue("queue_pool_info", "A pool that it can use.", "pool")
QUEUE_OLDEST = _queue("queue_oldest_wait_seconds", "The longest present wait. Absent with none.")
QUEUE_EVICTIONS = _queue(
    "queue_evictions_total",
    "Kueue's evictions since the aggregator started. The reason Preempted is a preemption.",
    "reason",
    "cause",
)
QUEUE_PENDING = _queue("queue_pending_workloads", "Workloads that it has not admitted yet.")
QUEUE_WAITING_WORKLOADS = _queue(
    "queue_waiting_workloads", "Workloads that are pending or have unplaced pods.", "reason"
)
QUEUE_UNCERTAIN = _queue(
    "queue_uncertain_workloads", "Those of them whose reason is not certain.", "reason"
)
QUEUE_WAITING_GPUS = _queue("queue_waiting_gpus", "The cards that workloads wait for.", "reason")

WORKLOADS = Section("Workloads that hold GPUs", "namespace", "workload", "workload_kind")
WORKLOAD_GPUS = WORKLOADS.declare("workload_gpus", "Held by its bound pods.", "state")
WORKLOAD_USE = use_metrics(WORKLOADS, "workload")

NAMESPACES = Section("Namespaces that hold GPUs", "namespace")
NAMESPACE_GPUS = NAMESPACES.declare("namespace_gpus", "Held by its bound pods.", "state")
NAMESPACE_USE = use_metrics(NAMESPACES, "namespace")

NODES = Section("GPU nodes", "node")
NODE_PHYSICAL = NODES.declare("node_physical_gpus", "Its cards, lost ones included.")
NODE_ADVERTISED = NODES.declare("node_advertised_gpus", "Its capacity, in cards.")
NODE_ALLOCATABLE = NODES.declare("node_allocatable_gpus", "What of that can be given out.")
NODE_WITHHELD = NODES.declare("node_withheld_gpus", "Cards that the device plugin keeps back.")
OTHER_EXPORTER = NODES.declare(
    "node_other_exporter_info", "Another project's exporter, while it measures it.", "exporter"
)
NODE_DOMAIN = NODES.declare(
    "node_domain_info", "Its rack, supernode or NVLink domain.", "domain_kind", "domain"
)
NODE_CORDONED = NODES.declare(
    "node_cordoned_allocated_gpus", "Cards that are still held, while it is cordoned."
)
NODE_CORDONED_HOLDER = NODES.declare(
    "node_cordoned_workload_gpus",
    "Those of them that one workload holds.",
    *("namespace", "workload", "workload_kind"),
)

_WORKLOAD = ("namespace", "workload", "workload_kind")
INCIDENTS = Section("Incidents")
INCIDENT_INFO = INCIDENTS.declare(
    "incident_info", "A card in trouble.", *CARD, "pool", "verdict", "reason", "fault", "action"
)
INCIDENT_POD = INCIDENTS.declare(
    "incident_pod_info", "A pod that it hurts.", *CARD, "reason", *_WORKLOAD, "pod"
)
INCIDENT_GPUS = INCIDENTS.declare(
    "incident_workload_gpus",
    "All the cards of a workload that it hurts, once for each of the workload's queues.",
    *(*CARD, "reason", *_WORKLOAD, "scheduler", "queue"),
)
SUSPECTED_HANG = INCIDENTS.declare(
    "workload_suspected_hang",
    "1 while it looks hung. /api/v1/incidents has the evidence.",
    *_WORKLOAD,
)
SUSPECTED_STRAGGLER = INCIDENTS.declare(
    "workload_suspected_straggler", "1 while this card seems to hold it back.", *_WORKLOAD, *CARD
)
WORKLOAD_BLOCKED = INCIDENTS.declare(
    "workload_blocked",
    "1 while it waits for GPUs for a reason that is certain, and that waiting does not cure.",
    *(*_WORKLOAD, "scheduler", "queue", "reason"),
)
WORKLOAD_STALLED = INCIDENTS.declare(
    "workload_stalled",
    "1 while a GPU workload waits for a gate, a volume, or a scheduler to look at it.",
    *(*_WORKLOAD, "scheduler", "queue", "reason"),
)
WORKLOAD_UNPLACED = INCIDENTS.declare(
    "workload_unplaced_pods",
    "Pods with no node, of a GPU workload that its queue has admitted. Absent with none.",
    *(*_WORKLOAD, "scheduler", "queue"),
)
WORKLOAD_STUCK = INCIDENTS.declare(
    "workload_stuck_gpus",
    "Held by its pods that cannot start, or that are stuck terminating. Absent with none.",
    *(*_WORKLOAD, "state"),
)
WORKLOAD_FAILED_PODS = INCIDENTS.declare(
    "workload_failed_pods",
    "Pods that have failed, of a workload that holds or waits for GPUs. Absent with none.",
    *_WORKLOAD,
)
WORKLOAD_RESTARTS = INCIDENTS.declare(
    "workload_restarts",
    "Restarts of containers in its pods that now hold GPUs. Absent with none.",
    *_WORKLOAD,
)
IDLE_BLOCKING = INCIDENTS.declare(
    "workload_blocking_idle_gpus",
    "Its idle cards, while a waiting workload of another queue could start on them.",
    *_WORKLOAD,
)

JOINS = Section("For joins")
NODE_INFO = JOINS.declare("node_info", "A GPU node and its pool.", "node", "pool")
MODEL_INFO = JOINS.declare("model_info", "A model of card and its vendor.", "model", "vendor")
POD_INFO = JOINS.declare(
    "pod_info", "A GPU pod and its workload.", "namespace", "pod", "workload", "workload_kind"
)
POD_QUEUE_INFO = JOINS.declare(
    "pod_queue_info", "A GPU pod and each of its queues.", "namespace", "pod", "scheduler", "queue"
)

INPUTS = Section("The aggregator's inputs")
EXPORTER_UP = INPUTS.declare("node_exporter_up", "1 if this GPU node's exporter reports.", "node")
VIEW_AGE = INPUTS.declare(
    "cluster_view_age_seconds", "Since the API server was last heard on nodes and pods."
)
LEDGER_SINCE = INPUTS.declare(
    "ledger_since_timestamp_seconds",
    "Since when this replica has had a ledger without a break. Absent while it has none.",
)
PEER_UP = INPUTS.declare("peer_up", "1 if this other cluster's aggregator answers.", "peer")
MALFORMED = INPUTS.declare(
    "malformed_objects_total", "API objects that could not be read, and were skipped.", "resource"
)
