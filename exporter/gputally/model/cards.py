"""One node's cards and who is on them. These rows are made only when asked for."""

from msgspec import Struct

from gputally.model.health import Finding


class HolderRow(Struct, frozen=True):
    """One pod on one card, which it was given, or uses, or both."""

    namespace: str
    pod: str
    workload: str
    workload_kind: str
    node: str
    gpu: int | None
    uuid: str  # empty when only the amount is known
    modes: tuple[str, ...]
    allocated_gpus: float
    states: dict[str, float]
    idle_seconds: float | None
    at_least: bool
    utilization: float | None  # of the whole card
    memory_used_bytes: float | None
    memory_limit_bytes: float | None
    gpu_instances: tuple[int, ...]
    unmeasured: str  # why its use is unknown, where the exporter says


class SliceRow(Struct, frozen=True):
    """A MIG instance."""

    gpu_instance: int
    profile: str
    activity: float | None
    memory_used_bytes: float | None
    memory_total_bytes: float | None


class CardRow(Struct, frozen=True):
    node: str
    pool: str
    gpu: int | None
    uuid: str
    model: str
    states: dict[str, float]
    certain: bool  # if not, the node's amounts are right, but may lie on other cards
    verdict: str | None
    findings: tuple[Finding, ...]
    utilization: float | None
    memory_used_bytes: float | None
    memory_total_bytes: float | None
    power_watts: float | None
    temperature_celsius: float | None
    slices: tuple[SliceRow, ...]
    holders: tuple[HolderRow, ...]
    serial_number: str = ""
    board_part_number: str = ""
