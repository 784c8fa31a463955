"""Each alert's public name, its default timing, and what the configuration file may change."""

from enum import StrEnum
from typing import Annotated, Literal

from msgspec import Meta, Struct

PREFIX = "Gputally"


class Name(StrEnum):
    GPU_LOST = "GputallyGPULost"
    DRIVER_UNRESPONSIVE = "GputallyDriverUnresponsive"
    FABRIC_UNHEALTHY = "GputallyFabricUnhealthy"
    GPU_NEEDS_RESET = "GputallyGPUNeedsReset"
    GPU_NEEDS_REPLACEMENT = "GputallyGPUNeedsReplacement"
    REMAP_PENDING = "GputallyRemapPending"
    CONTAINED_ECC = "GputallyContainedECC"
    THROTTLED = "GputallyThrottled"
    LINK_DEGRADED = "GputallyLinkDegraded"
    GPU_DEGRADED = "GputallyGPUDegraded"
    GPU_WITHHELD = "GputallyGPUWithheld"
    GPU_MISSING = "GputallyGPUMissing"
    RDMA_PORT_DOWN = "GputallyRDMAPortDown"
    UNALLOCATED_USE = "GputallyUnallocatedUse"
    LICENSE_EXPIRING = "GputallyLicenseExpiring"
    UNLICENSED = "GputallyUnlicensed"
    APPLICATION_XID = "GputallyApplicationXid"
    SUSPECTED_HANG = "GputallySuspectedHang"
    SUSPECTED_STRAGGLER = "GputallySuspectedStraggler"
    ALLOCATED_IDLE = "GputallyAllocatedIdle"
    VGPU_NEAR_MEMORY_LIMIT = "GputallyVGPUNearMemoryLimit"
    WORKLOAD_CANNOT_RUN = "GputallyWorkloadCannotRun"
    WORKLOAD_STALLED = "GputallyWorkloadStalled"
    STUCK_PODS_HOLD_GPUS = "GputallyStuckPodsHoldGPUs"
    ADMITTED_BUT_UNPLACED = "GputallyAdmittedButUnplaced"
    IDLE_WHILE_OTHERS_WAIT = "GputallyIdleWhileOthersWait"
    TEAM_IDLE = "GputallyTeamIdle"
    TEAM_WAITING = "GputallyTeamWaiting"
    POOL_NOT_READY = "GputallyPoolNotReady"
    GUARANTEES_EXCEED_CAPACITY = "GputallyGuaranteesExceedCapacity"
    QUEUE_BELOW_GUARANTEE = "GputallyQueueBelowGuarantee"
    STARVED_WITH_FREE_GPUS = "GputallyStarvedWithFreeGPUs"
    PREEMPTION_CHURN = "GputallyPreemptionChurn"
    EXPORTER_MISSING = "GputallyExporterMissing"
    TELEMETRY_STALE = "GputallyTelemetryStale"
    AGGREGATOR_MISSING = "GputallyAggregatorMissing"
    AGGREGATOR_STALE = "GputallyAggregatorStale"
    SOURCE_DOWN = "GputallySourceDown"
    LABELS_RENAMED = "GputallyLabelsRenamed"


class Default(Struct, frozen=True):
    scope: Literal["pool", "queue"] | None  # It can be overridden by this label.
    for_seconds: int
    threshold: float | None = None
    unit: str = ""


RATIO = "of the limit"

DEFAULTS = {
    Name.GPU_LOST: Default("pool", 120),
    Name.DRIVER_UNRESPONSIVE: Default("pool", 0),  # The exporter has already waited two minutes.
    Name.FABRIC_UNHEALTHY: Default("pool", 120),
    # This fires later than the three above, so that they can inhibit it when its Xid was only their
    # first sign.
    Name.GPU_NEEDS_RESET: Default("pool", 150),
    Name.GPU_NEEDS_REPLACEMENT: Default("pool", 180),
    Name.REMAP_PENDING: Default("pool", 300),
    Name.CONTAINED_ECC: Default("pool", 180),
    Name.THROTTLED: Default("pool", 60),
    Name.LINK_DEGRADED: Default("pool", 900),
    Name.GPU_DEGRADED: Default("pool", 300),
    Name.GPU_WITHHELD: Default("pool", 900),
    Name.GPU_MISSING: Default("pool", 300),
    Name.RDMA_PORT_DOWN: Default("pool", 60),
    Name.UNALLOCATED_USE: Default("pool", 600),
    Name.LICENSE_EXPIRING: Default("pool", 900, 6 * 3600, "seconds left"),
    Name.UNLICENSED: Default("pool", 900),
    Name.APPLICATION_XID: Default("queue", 180),
    Name.SUSPECTED_HANG: Default("queue", 120),
    Name.SUSPECTED_STRAGGLER: Default("queue", 120),
    # With the default idle window of ten minutes, this makes an hour in all.
    Name.ALLOCATED_IDLE: Default("queue", 3000, 0.1, "idle GPUs"),
    Name.VGPU_NEAR_MEMORY_LIMIT: Default("queue", 600, 0.95, RATIO),
    Name.WORKLOAD_CANNOT_RUN: Default("queue", 900),
    Name.WORKLOAD_STALLED: Default("queue", 1800),
    Name.STUCK_PODS_HOLD_GPUS: Default("queue", 1200),
    Name.ADMITTED_BUT_UNPLACED: Default("queue", 900),
    Name.IDLE_WHILE_OTHERS_WAIT: Default("queue", 1200, 1, "idle GPUs"),
    Name.TEAM_IDLE: Default(None, 3000, 1, "idle GPUs"),
    Name.TEAM_WAITING: Default(None, 3600, 1, "waiting GPUs"),
    Name.POOL_NOT_READY: Default("pool", 1200),
    Name.GUARANTEES_EXCEED_CAPACITY: Default("pool", 1800),
    Name.QUEUE_BELOW_GUARANTEE: Default("queue", 1800, 1, "GPUs short"),
    Name.STARVED_WITH_FREE_GPUS: Default("queue", 1800, 1, "free GPUs"),
    Name.PREEMPTION_CHURN: Default("queue", 300, 10, "preemptions an hour"),
    Name.EXPORTER_MISSING: Default("pool", 300),
    Name.TELEMETRY_STALE: Default("pool", 60, 300, "seconds old"),
    Name.AGGREGATOR_MISSING: Default(None, 300),
    Name.AGGREGATOR_STALE: Default(None, 300),
    Name.SOURCE_DOWN: Default("pool", 900),
    Name.LABELS_RENAMED: Default(None, 60),
}


class Limits(Struct, frozen=True, forbid_unknown_fields=True):
    """What is left out is as at the level above."""

    enabled: bool | None = None
    for_seconds: Annotated[int, Meta(ge=0, le=366 * 86400)] | None = None
    threshold: Annotated[float, Meta(gt=0, le=1e9)] | None = None


PoolOrQueueName = Annotated[str, Meta(min_length=1)]


class Tuning(Limits, frozen=True, forbid_unknown_fields=True):
    pools: dict[PoolOrQueueName, Limits] = {}
    queues: dict[PoolOrQueueName, Limits] = {}

    @property
    def overrides(self) -> dict[str, Limits]:
        return self.pools | self.queues


def check_tuning(name: Name, tuning: Tuning) -> None:
    default = DEFAULTS[name]
    for scope, given in (("pool", tuning.pools), ("queue", tuning.queues)):
        if given and scope != default.scope:
            instead = f"only by {default.scope}" if default.scope else "only for the whole cluster"
            raise ValueError(f"`{name}` cannot be set by {scope}, {instead}")
    for threshold in filter(
        None, (limits.threshold for limits in (tuning, *tuning.overrides.values()))
    ):
        if default.threshold is None:
            raise ValueError(f"`{name}` has no threshold: it takes `enabled` and `for_seconds`")
        if default.unit == RATIO and threshold > 1:
            raise ValueError(f"the threshold of `{name}` is a ratio up to 1, not {threshold:g}")
