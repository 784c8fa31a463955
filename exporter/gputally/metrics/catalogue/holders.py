"""Who holds and who uses each card."""

from gputally.metrics.catalogue.cards import CARD
from gputally.metrics.metric import Section

HOLDER = ("namespace", "pod", "container")

CONTAINERS = Section("Containers: one series for each container and card", *CARD, *HOLDER)
_container = CONTAINERS.declare

ALLOCATED = _container("container_allocated_gpus", "Its share of the card.")
ALLOCATION_INFO = _container("container_allocation_info", "How it was given the card.", "mode")
MEMORY_LIMIT = _container(
    "container_memory_limit_bytes", "The memory that it was given. Absent where it has no limit."
)
CORE_LIMIT = _container(
    "container_core_limit_ratio", "The compute that it was given. Absent where it has no cap."
)
UTILIZATION = _container(
    "container_utilization_ratio", "Compute use by its processes, of the whole card."
)
MEMORY_USED = _container("container_memory_used_bytes", "Memory held by its processes.")
ENCODER = _container("container_encoder_utilization_ratio", "Encoder use by its processes.")
DECODER = _container("container_decoder_utilization_ratio", "Decoder use by its processes.")
UNALLOCATED = _container(
    "container_unallocated_use",
    "1 while it runs on a card that it was not given: it has no_allocation, or an other_card.",
    "reason",
)
UNMEASURED = _container(
    "container_unmeasured", "1 while its compute use cannot be known, with the reason.", "reason"
)

TALLIES = Section("Allocation and use per card", *CARD)
_tally = TALLIES.declare

CARD_ALLOCATED = _tally("gpu_allocated_ratio", "The sum of its holders' shares.")
SLOTS_OFFERED = _tally("gpu_slices_offered", "Devices, replicas or vGPU slots that it offers.")
SLOTS_TAKEN = _tally("gpu_slices_allocated", "Those that are taken.")
MEMORY_OFFERED = _tally("gpu_memory_offered_bytes", "Memory that the scheduler may hand out.")
MEMORY_TAKEN = _tally("gpu_memory_allocated_bytes", "The sum of its holders' memory limits.")
CORES_OFFERED = _tally(
    "gpu_cores_offered_ratio", "Compute that the scheduler may hand out. Above 1 is oversubscribed."
)
CORES_TAKEN = _tally("gpu_cores_allocated_ratio", "The sum of its holders' core limits.")
OVERSUBSCRIPTION = _tally(
    "gpu_memory_oversubscription_ratio", "Offered over physical memory. Above 1 is oversubscribed."
)
HOST_UTILIZATION = _tally("gpu_host_utilization_ratio", "Compute use by processes in no pod.")
HOST_MEMORY = _tally("gpu_host_memory_used_bytes", "Memory held by processes in no pod.")
UNATTRIBUTED_UTILIZATION = _tally(
    "gpu_unattributed_utilization_ratio", "The card's compute use less its containers'."
)
UNATTRIBUTED_MEMORY = _tally(
    "gpu_unattributed_memory_bytes", "The card's used memory less its containers'."
)

UNRESOLVED = Section("Allocations that cannot be put on a card", "node")
UNRESOLVED_COUNT = UNRESOLVED.declare(
    "unresolved_allocations", "How many there are. /api/v1/node lists them.", "reason"
)
UNRESOLVED_HOLDER = UNRESOLVED.declare(
    "container_unresolved_allocations", "How many this container has.", *HOLDER, "reason"
)
UNREADABLE = UNRESOLVED.declare(
    "unreadable_annotations_total", "Pods met whose sharing annotation cannot be read."
)

PROCESSES = Section("Processes, with --per-process", *CARD, *HOLDER, "pid", "command")
PROCESS_MEMORY = PROCESSES.declare("process_memory_used_bytes", "Memory that it holds.")
PROCESS_UTILIZATION = PROCESSES.declare("process_utilization_ratio", "Its compute use.")
PROCESS_ENCODER = PROCESSES.declare("process_encoder_utilization_ratio", "Its encoder use.")
PROCESS_DECODER = PROCESSES.declare("process_decoder_utilization_ratio", "Its decoder use.")
