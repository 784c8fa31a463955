"""The aggregator's metrics from which the records of jobs and cards are made."""

from gputally.metrics.catalogue.cards import CARD
from gputally.metrics.metric import Section

JOBS = Section("For the records of jobs", "namespace", "workload", "workload_kind")
WAITING_SINCE = JOBS.declare(
    "workload_waiting_since_timestamp_seconds",
    "When its present wait for GPUs began. `workload_uid` is empty if it is not known.",
    *("workload_uid", "scheduler", "queue", "reason", "certain"),
)
NODE_GPUS = JOBS.declare(
    "workload_node_gpus",
    "Held on that node. `cards` has the cards' numbers, where they are known.",
    *("workload_uid", "node", "pool", "model", "cards"),
)
CARD_MEMORY = JOBS.declare(
    "workload_card_memory_used_bytes",
    "Its memory on the card where it uses most. `limit_bytes` is its part of a shared card.",
    *("model", "card_bytes", "limit_bytes"),
)
ADMISSION_WAIT = JOBS.declare(
    "admission_wait_seconds",
    "How long it waited, from the Unix time `since`. Each admission is served for 6 minutes.",
    *("scheduler", "queue", "submission", "since", "gpus"),
)

CARDS = Section("For the records of cards", *CARD)
FAULTY_CARD = CARDS.declare(
    "incident_card_info",
    "What a return to the vendor needs, while the card has an incident.",
    *("model", "serial_number", "board_part_number"),
)
