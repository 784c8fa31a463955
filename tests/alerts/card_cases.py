"""What each alert on a card or a node fires on, and what it must not."""

from tests.alerts.story import (
    CARD,
    EXPORTER,
    OWNER,
    POD,
    POOL,
    QUEUE,
    Case,
    aggregator,
    during,
    exporter,
    finding,
    holder,
    known,
    ledger,
)

LOST = "lost failed hardware reboot"
STUCK = "stuck failed driver reset"
XID_48 = "xid_48 failed hardware reset"
XID_79 = "xid_79 failed hardware reboot"
XID_94 = "xid_94 degraded hardware restart_job"
XID_13 = "xid_13 healthy application restart_job"
PENDING = "row_remap_pending degraded hardware reset"
WORN = "row_remap_failed failed hardware replace"
BAD_FABRIC = "fabric_unhealthy failed hardware reset"
NARROW = "pcie_downgraded degraded hardware none"

PAGE = {"severity": "critical"}
HELD = [holder(), known()]
FREE = exporter("gpu_allocated_ratio", CARD, value=0)
RELEASED = exporter("nvml_released", node="n1")
NODE = {"node": "n1"} | POOL
OTHER_POD = {"namespace": "shop", "pod": "chat-0"}
OTHER_WORKLOAD = {"namespace": "shop", "workload": "chat", "workload_kind": "Deployment"}
OTHER_QUEUE = {"scheduler": "volcano", "queue": "serving"}
NEIGHBOUR = [holder(OTHER_POD), known(OTHER_POD, OTHER_WORKLOAD, OTHER_QUEUE)]
NO_AGGREGATOR = {"alertname": "AggregatorMissing"}


def on_card(judgement, *more):
    reason, _, _, action = judgement.split()
    labels = CARD | POOL | {"reason": reason, "action": action}
    return labels | {key: extra[key] for extra in more for key in extra}


def plain(alert, judgement, at, *more):
    """Returns the series of this finding on a held card."""
    raised = on_card(judgement, OWNER, *more)
    return Case(alert, judgement, [HELD, finding(judgement)], [raised], at)


def blame(reason):
    return exporter("container_fault_timestamp_seconds", CARD, POD, container="main", reason=reason)


LOST_PAGE = on_card(LOST, OWNER, PAGE)
SECOND_POD = POD | {"pod": "train-1"}

CASES = [
    plain("GPULost", LOST, 2, PAGE),
    plain("GPULost", XID_79, 2, PAGE),
    Case("GPULost", "nobody holds it", [finding(LOST)], [on_card(LOST, PAGE)], 2),
    Case(
        "GPULost",
        "two workloads share it, one with two pods that are in two queues",
        [
            *(HELD, NEIGHBOUR, finding(LOST), holder(SECOND_POD), known(SECOND_POD)),
            [aggregator("pod_queue_info", pod, OTHER_QUEUE) for pod in (POD, SECOND_POD)],
        ],
        [LOST_PAGE, on_card(LOST, OTHER_WORKLOAD, OTHER_QUEUE, PAGE)],
        2,
    ),
    Case(
        "GPULost",
        "its job died before the fault was first scraped, and another came later",
        [
            [holder(values=during(0, 9)), known(values=during(0, 9))],
            [holder(OTHER_POD, values=during(11)), known(OTHER_POD, OTHER_WORKLOAD, OTHER_QUEUE)],
            finding(LOST, values=during(10)),
        ],
        [LOST_PAGE],
        12,
    ),
    Case(
        "GPULost",
        "its last job ended long before",
        [holder(values=during(0, 5)), known(values=during(0, 5)), finding(LOST, values=during(10))],
        [on_card(LOST, PAGE)],
        12,
    ),
    Case(
        "GPULost",
        "Xids follow",
        [
            *(HELD, finding(LOST), finding("xid_119 failed driver reset", worst=False)),
            finding(XID_79, worst=False, values=during(1)),
        ],
        [LOST_PAGE],
        2,
    ),
    Case(
        "GPULost",
        "a worse finding hides it from the verdict",
        [HELD, finding(LOST, worst=False), finding(WORN)],
        [LOST_PAGE, on_card(WORN, OWNER, {"alertname": "GPUNeedsReplacement"})],
    ),
    Case(
        "GPULost",
        "there has never been an aggregator",
        [holder(), finding(LOST)],
        [on_card(LOST, PAGE, {"namespace": "ml", "pool": ""}), NO_AGGREGATOR],
        base=EXPORTER,
    ),
    Case(
        "GPULost",
        "the aggregators died first",
        [holder(), known(values=during(0, 3)), finding(LOST, values=during(30))],
        [LOST_PAGE, NO_AGGREGATOR],
        base=[EXPORTER, ledger(during(0, 3))],
    ),
    Case(
        "GPULost",
        "a new exporter knows neither its UUID nor its Xid",
        [
            *(HELD, finding(XID_79, values=during(0, 5), copy=0)),
            finding(LOST, CARD | {"uuid": "unknown-0"}, values=during(8), copy=1),
        ],
        [on_card(XID_79, OWNER, PAGE)],
        2,
    ),
    Case("GPULost", "it is back in time", [HELD, finding(LOST, values=during(0, 1))]),
    Case("GPULost", "maintenance", [HELD, finding(LOST), RELEASED]),
    Case(
        "GPULost",
        "a driver upgrade, or lost access: the source is down and cards have no verdict",
        [HELD, exporter("source_up", node="n1", source="nvml", values=during(0, 9, value=0))],
    ),
    Case(
        "DriverUnresponsive",
        "it stays stuck",
        [HELD, finding(STUCK, values=during(1))],
        [on_card(STUCK, OWNER, PAGE)],
        1,
    ),
    Case("DriverUnresponsive", "a slow call", [finding("unresponsive degraded driver none")]),
    plain("FabricUnhealthy", "nvswitch_fatal degraded hardware restart_job", 2, PAGE),
    plain("FabricUnhealthy", "fabric_not_ready failed driver reset", 2, PAGE),
    plain("FabricUnhealthy", BAD_FABRIC, 9, PAGE),
    Case("FabricUnhealthy", "it recovers", [HELD, finding(BAD_FABRIC, values=during(0, 8))]),
    Case("FabricUnhealthy", "joining at boot", [exporter("gpu_fabric_state", CARD, value=2)]),
    plain("LinkDegraded", "nvlinks_inactive degraded hardware none", 15),
    Case("GPUDegraded", "a non-fatal NVLink 5 Xid", [finding("xid_145 healthy hardware none")]),
    plain("GPUNeedsReset", XID_48, 3, PAGE),
    plain("GPUNeedsReset", "recovery_reboot failed driver reboot", 3, PAGE),
    plain("GPUNeedsReset", "ecc_uncorrected degraded hardware reset", 3),
    Case("GPUNeedsReset", "it is free", [FREE, finding(XID_48)], [on_card(XID_48)], 3),
    Case(
        "GPUNeedsReset",
        "a replayed log",
        [HELD, exporter("gpu_xid_last_timestamp_seconds", CARD, xid="48")],
    ),
    Case(
        "GPUNeedsReset",
        "the card is lost a minute after the Xid",
        [
            *(HELD, finding(XID_48, values=during(0, 0), copy=0), finding(LOST, values=during(1))),
            finding(XID_48, worst=False, copy=1),
        ],
        [LOST_PAGE | {"alertname": "GPULost"}],
    ),
    plain("GPUNeedsReplacement", WORN, 3),
    Case(
        "GPUNeedsReplacement",
        "rows were remapped",
        [exporter("gpu_remapped_rows_uncorrectable_total", CARD, values="0+1x62")],
    ),
    plain("RemapPending", PENDING, 5),
    Case("RemapPending", "a reset came", [finding(PENDING, values=during(0, 4))]),
    Case(
        "ContainedECC",
        "it hit one of two tenants, and is not the worst finding",
        [HELD, NEIGHBOUR, finding(XID_94, worst=False), blame("xid_94")],
        [on_card(XID_94, OWNER)],
        3,
    ),
    plain("ContainedECC", XID_94, 3),
    Case(
        "ContainedECC",
        "lifetime totals",
        [exporter("gpu_ecc_lifetime_uncorrected_errors_total", CARD, value=7)],
    ),
    plain("Throttled", "thermal_throttle degraded hardware none", 1),
    plain("Throttled", "power_brake degraded hardware none", 1),
    Case("Throttled", "the power cap", [exporter("gpu_throttled", CARD, reason="power_cap")]),
    Case("Throttled", "a rule calls it healthy", [finding("power_brake healthy hardware none")]),
    Case(
        "LinkDegraded",
        "jobs come and go meanwhile",
        [
            *(finding(NARROW), known(), holder(values=during(0, 5))),
            [holder(OTHER_POD, values=during(6)), known(OTHER_POD, OTHER_WORKLOAD, OTHER_QUEUE)],
        ],
        [on_card(NARROW, OWNER)],
        15,
    ),
    Case(
        "LinkDegraded",
        "one burst of errors",
        [finding("nvlink_errors degraded hardware none", values=during(0, 10))],
    ),
    plain("GPUDegraded", "xid_777 degraded driver none", 5),
    Case("GPUDegraded", "a remap was recorded", [finding("xid_63 healthy hardware none")]),
    Case(
        "ApplicationXid",
        "its pod is gone, and a neighbour is not",
        [
            *(NEIGHBOUR, holder(values=during(0, 0)), known(values=during(0, 0))),
            *(finding(XID_13), blame("xid_13")),
        ],
        [CARD | OWNER | {"reason": "xid_13"}],
        3,
    ),
    Case(
        "ApplicationXid",
        "the culprit is unknown",
        [HELD, NEIGHBOUR, finding(XID_13)],
        [CARD | {"reason": "xid_13"}],
        3,
    ),
    Case(
        "ApplicationXid",
        "Xid 43 alone",
        [HELD, finding("xid_43 healthy application none"), blame("xid_43")],
    ),
    Case("GPUWithheld", "a card", [aggregator("node_withheld_gpus", node="n1")], [NODE], 15),
    Case("GPUWithheld", "none", [aggregator("node_withheld_gpus", node="n1", value=0)]),
    Case("GPUWithheld", "MIG changes", [aggregator("node_withheld_gpus", node="n1"), RELEASED]),
    Case(
        "UnallocatedUse",
        "a pod on its neighbour's card",
        [known(), exporter("container_unallocated_use", CARD, POD, reason="other_card")],
        [CARD | POOL | POD | OWNER | QUEUE | {"reason": "other_card"}],
        10,
    ),
    Case(
        "UnallocatedUse",
        "a short visit, and a process of the host",
        [
            exporter("container_unallocated_use", CARD, POD, values=during(0, 9)),
            exporter("gpu_host_utilization_ratio", CARD),
        ],
    ),
    Case(
        "LicenseExpiring",
        "a guest's, with six hours and 30 s left at the start",
        [exporter("gpu_license_expiry_timestamp_seconds", CARD, value=21630)],
        [CARD | POOL],
        16,
    ),
    Case(
        "LicenseExpiring",
        "on a hypervisor",
        [exporter("vgpu_license_expiry_timestamp_seconds", CARD, vgpu_uuid="v", value=9000)],
        [CARD | POOL | {"vgpu_uuid": "v"}],
        15,
    ),
    Case(
        "LicenseExpiring",
        "a lease of a day",
        [exporter("gpu_license_expiry_timestamp_seconds", CARD, value=86400)],
    ),
    Case("Unlicensed", "a guest", [exporter("gpu_licensed", CARD, value=0)], [CARD | POOL], 15),
    Case("Unlicensed", "boot", [exporter("gpu_licensed", CARD, values=during(15, before=0))]),
]
