"""Health signals and verdicts."""

from gputally.metrics.catalogue.cards import CARD
from gputally.metrics.metric import Section
from gputally.model.devices import Reading
from gputally.model.health import HW_SLOWDOWN, HW_THERMAL, POWER_BRAKE, POWER_CAP, SW_THERMAL

JUDGEMENT = ("verdict", "reason", "fault", "action")

HEALTH = Section("Health", *CARD)
_card = HEALTH.declare

STATUS = _card("gpu_health_status", "1 for its verdict, 0 for the other two.", "verdict")
INFO = _card("gpu_health_info", "Its verdict, with the worst finding behind it.", *JUDGEMENT)
FINDING = _card("gpu_finding_info", "Each finding that counts now, not only the worst.", *JUDGEMENT)
XIDS = _card("gpu_xid_errors_total", "Xids since the exporter started, each counted once.", "xid")
XID_TIME = _card(
    "gpu_xid_last_timestamp_seconds",
    "When it was last seen. increase() misses a counter that starts at 1; this does not.",
    "xid",
)
XIDS_WATCHED = _card(
    "gpu_xids_watched",
    "0 if Xids can go unseen: the kernel log is unread, and NVML sends no events, or none of MIG"
    " instances.",
)
BLAME = _card(
    "container_fault_timestamp_seconds",
    "When a finding that still counts first hit this container's own work.",
    *("namespace", "pod", "container", "reason"),
)
THROTTLED = _card("gpu_throttled", "1 while this lowers its clocks.", "reason")
THROTTLE_BITS = {
    "power_cap": POWER_CAP,
    "hw_slowdown": HW_SLOWDOWN,
    "sw_thermal": SW_THERMAL,
    "hw_thermal": HW_THERMAL,
    "power_brake": POWER_BRAKE,
}
THROTTLED_TIME = _card(
    "gpu_throttled_seconds_total", "Time with clocks lowered. Reasons can overlap.", "reason"
)
THROTTLE_COUNTERS = {
    "power_cap": Reading.THROTTLED_POWER_CAP,
    "thermal": Reading.THROTTLED_THERMAL,
    "sync_boost": Reading.THROTTLED_SYNC_BOOST,
    "board_limit": Reading.THROTTLED_BOARD_LIMIT,
    "reliability": Reading.THROTTLED_RELIABILITY,
    "sw_thermal": Reading.THROTTLED_SW_THERMAL,
    "hw_thermal": Reading.THROTTLED_HW_THERMAL,
    "power_brake": Reading.THROTTLED_POWER_BRAKE,
}

_SIGNALS = {
    Reading.ECC_CORRECTED: ("ecc_corrected_errors_total", "Since the driver loaded."),
    Reading.ECC_UNCORRECTED: ("ecc_uncorrected_errors_total", "Since the driver loaded."),
    Reading.ECC_LIFETIME_CORRECTED: ("ecc_lifetime_corrected_errors_total", "In the card's life."),
    Reading.ECC_LIFETIME_UNCORRECTED: (
        "ecc_lifetime_uncorrected_errors_total",
        "In the card's life.",
    ),
    Reading.SRAM_THRESHOLD_EXCEEDED: (
        "sram_threshold_exceeded",
        "1 if SRAM errors are over the driver's threshold.",
    ),
    Reading.ROWS_REMAPPED_CORRECTABLE: (
        "remapped_rows_correctable_total",
        "Memory rows remapped for corrected errors.",
    ),
    Reading.ROWS_REMAPPED_UNCORRECTABLE: (
        "remapped_rows_uncorrectable_total",
        "Memory rows remapped for uncorrectable errors.",
    ),
    Reading.ROW_REMAP_PENDING: ("row_remap_pending", "1 if a remap waits for a reset."),
    Reading.ROW_REMAP_FAILED: ("row_remap_failed", "1 if a remap has ever failed."),
    Reading.PAGES_RETIRED_SINGLE_BIT: (
        "retired_pages_single_bit_total",
        "Pages retired for single-bit errors, before Ampere.",
    ),
    Reading.PAGES_RETIRED_DOUBLE_BIT: (
        "retired_pages_double_bit_total",
        "Pages retired for double-bit errors, before Ampere.",
    ),
    Reading.PAGE_RETIREMENT_PENDING: ("page_retirement_pending", "1 if one waits for a reset."),
    Reading.RECOVERY_ACTION: (
        "recovery_action",
        "What the driver asks for: 0 nothing, 1 reset, 2 reboot, 3 drain peer traffic, 4 drain"
        " and reset, 5 IMEX recovery, 6 bus reset, 7 system reboot.",
    ),
    Reading.PCIE_REPLAYS: ("pcie_replays_total", "PCIe packets sent again."),
    Reading.NVLINK_REPLAYS: ("nvlink_replays_total", "Replays over all links."),
    Reading.NVLINK_RECOVERIES: ("nvlink_recoveries_total", "Recoveries over all links."),
    Reading.NVLINK_CRC_ERRORS: ("nvlink_crc_errors_total", "CRC errors over all links."),
    Reading.NVLINK_PACKET_ERRORS: (
        "nvlink_packet_errors_total",
        "Packet errors over all links, on Blackwell and later.",
    ),
    Reading.FABRIC_STATE: ("fabric_state", "NVLink fabric: 1 not started, 2 joining, 3 done."),
    Reading.FABRIC_STATUS: (
        "fabric_status",
        "NVML's result of joining it, once done. 0 is success.",
    ),
    Reading.FABRIC_HEALTH: ("fabric_health", "1 healthy, 2 unhealthy, 3 limited capacity."),
}
SIGNALS = {reading: _card(f"gpu_{name}", help) for reading, (name, help) in _SIGNALS.items()}

NODE = Section("The node's driver and other PCI devices", "node")
RELEASED = NODE.declare("nvml_released", "1 while NVML is let go of for maintenance.")
WORKER_STARTS = NODE.declare("nvml_worker_starts_total", "NVML worker processes started.")
SXIDS = NODE.declare("nvswitch_sxid_errors_total", "NVSwitch errors.", "pci_address", "sxid")
SXID_TIME = NODE.declare(
    "nvswitch_sxid_last_timestamp_seconds", "When it was last seen.", "pci_address", "sxid"
)
INIT_FAILURE_TIME = NODE.declare(
    "gpu_init_failure_timestamp_seconds",
    "When the kernel last logged `RmInitAdapter failed` for a card that has not answered since.",
    "pci_address",
)
STRAY_XIDS = NODE.declare(
    "unknown_gpu_xid_errors_total", "Xids of a card that NVML never opened.", "pci_address", "xid"
)
STRAY_XID_TIME = NODE.declare(
    "unknown_gpu_xid_last_timestamp_seconds", "When it was last seen.", "pci_address", "xid"
)
