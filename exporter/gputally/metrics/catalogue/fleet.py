"""The aggregator's metrics."""

from gputally.metrics.catalogue.cards import CARD
from gputally.metrics.metric import Section

_BUSY = "Measured compute use, in cards. A lower bound while some are unmeasured, and then never 0."
_MEASURED = "The cards that the busy figure covers."

POOLS = Section("Pools", "pool")
POOL_GPUS = POOLS.declare("pool_gpus", "The ledger. States sum to the cards.", "model", "state")
POOL_NODES = POOLS.declare("pool_nodes", "Its GPU nodes.")
POOL_BUSY = POOLS.declare("pool_busy_gpus", _BUSY)
POOL_MEASURED = POOLS.declare("pool_measured_gpus", _MEASURED)
POOL_WAITING_WORKLOADS = POOLS.declare(
    "pool_waiting_workloads",
    "Waiting GPU workloads whose node selector admits it. One can count in several pools.",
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
QUEUE_BUSY = _queue("queue_busy_gpus", _BUSY, "flavor")
QUEUE_MEASURED = _queue("queue_measured_gpus", _MEASURED, "flavor")
QUEUE_PENDING = _queue("queue_pending_workloads", "Workloads that it has not admitted yet.")
QUEUE_WAITING_WORKLOADS = _queue(
    "queue_waiting_workloads", "Workloads that are pending or have unplaced pods.", "reason"
)
QUEUE_WAITING_GPUS = _queue("queue_waiting_gpus", "The cards that they wait for.", "reason")

WORKLOADS = Section("Workloads that hold GPUs", "namespace", "workload", "workload_kind")
WORKLOAD_GPUS = WORKLOADS.declare("workload_gpus", "Held by its bound pods.", "state")
WORKLOAD_BUSY = WORKLOADS.declare("workload_busy_gpus", _BUSY)

NODES = Section("GPU nodes", "node")
NODE_PHYSICAL = NODES.declare("node_physical_gpus", "Its cards, lost ones included.")
NODE_ADVERTISED = NODES.declare("node_advertised_gpus", "Its capacity, in cards.")
NODE_ALLOCATABLE = NODES.declare("node_allocatable_gpus", "What of that can be given out.")
NODE_WITHHELD = NODES.declare("node_withheld_gpus", "Cards that the device plugin keeps back.")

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

JOINS = Section("For joins")
NODE_INFO = JOINS.declare("node_info", "A GPU node and its pool.", "node", "pool")
POD_INFO = JOINS.declare(
    "pod_info", "A GPU pod and its workload.", "namespace", "pod", "workload", "workload_kind"
)
POD_QUEUE_INFO = JOINS.declare(
    "pod_queue_info", "A GPU pod and each of its queues.", "namespace", "pod", "scheduler", "queue"
)

INPUTS = Section("The aggregator's inputs")
EXPORTER_UP = INPUTS.declare("node_exporter_up", "1 if this GPU node's exporter reports.", "node")
VIEW_AGE = INPUTS.declare(
    "cluster_view_age_seconds", "Since nodes and pods were known to be current. 0 while watched."
)
MALFORMED = INPUTS.declare(
    "malformed_objects_total", "API objects that could not be read, and were skipped.", "resource"
)
