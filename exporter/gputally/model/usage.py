"""The names that attribution uses. Its rows are `UsagePart`s, in model/fleet.py."""

from msgspec import Struct

UNATTRIBUTED = ""
# The values past a dimension's limit. No label can have this value.
OTHER = "(other)"
SIZE_UNREAD = "The size of a ResourceClaim is not known"
HOLDINGS_UNREAD = "Pods, or the nodes and devices that give their GPUs a size, cannot be read"

BUILT_IN_DIMENSIONS = ("pool", "model", "queue", "namespace", "workload")
# These stand beside the dimensions in rows, in series or in the console's addresses.
RESERVED_NAMES = frozenset(
    {
        *BUILT_IN_DIMENSIONS,
        *("cluster", "scheduler", "workload_kind", "kind", "name", "state", "states"),
        *("dimension", "value", "certain", "notes", "largest", "cost", "currency", "coverage"),
        *("workloads", "month"),
    }
)

# Each configured dimension and its value, in the configuration's order.
Values = tuple[tuple[str, str], ...]


class DimensionState(Struct, frozen=True):
    name: str
    max_values: int
    merged_values: int  # how many are summed under OTHER
