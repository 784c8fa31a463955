"""Where nvidia-smi shows each reading, and how closely the exporter must agree with it.

Series names and units are written out here, so that a mistake in the catalogue is not repeated.
"""

from collections.abc import Callable
from dataclasses import dataclass, field

from tests.gpu import smi
from tests.gpu.judging import Tolerance

MIB = 2**20

EXACT = Tolerance()
STATE = Tolerance(moves=True)
COUNTER = Tolerance(counts=True)
SECONDS = Tolerance(0.001, counts=True)
SIZE = Tolerance(2 * MIB)
MEMORY = Tolerance(4 * MIB, moves=True)
RATIO = Tolerance(0.10, moves=True)
CLOCK = Tolerance(relative=0.03, moves=True)
CELSIUS = Tolerance(3, moves=True)
POWER = Tolerance(3, 0.10, moves=True)
ENERGY_RATE = Tolerance(5, 0.20, moves=True)
TRAFFIC = Tolerance(20 * MIB, 0.30, moves=True)


@dataclass(frozen=True)
class Row:
    reading: str  # its key in /api/v1/node
    series: str  # its name after `gputally_gpu_`, or empty if only /api/v1/node has it
    read: Callable  # this takes a Snapshot
    tolerance: Tolerance
    labels: dict = field(default_factory=dict)

    @property
    def name(self):
        return " ".join((self.series or self.reading, *self.labels.values()))


def at(*paths):
    """Reads the first of these paths that has a number, as drivers have renamed many."""

    def read(snapshot):
        values = (snapshot.card.number(path) for path in paths)
        return next((value for value in values if value is not None), None)

    return read


def word(path, meanings):
    return lambda snapshot: meanings.get((snapshot.card.text(path) or "").lower())


def celsius(name):
    """A card without this sensor can show 0 C."""
    return lambda snapshot: snapshot.card.number(f"Temperature/{name}") or None


def power(*names):
    sections = ("GPU Power Readings", "Power Readings")
    return at(*(f"{section}/{name}" for name in names for section in sections))


def clock_event(path):
    return at(f"Clocks Event Reasons/{path}", f"Clocks Throttle Reasons/{path}")


def ecc(period, *layouts):
    """Reads the sum of the first layout whose every part has a number."""

    def read(snapshot):
        for layout in layouts:
            parts = [snapshot.card.number(f"ECC Errors/{period}/{part}") for part in layout]
            if None not in parts:
                return sum(parts)
        return None

    return read


def link_errors(*counters):
    return lambda snapshot: smi.link_total(snapshot.link_errors, *counters)


def link_traffic(counter):
    return lambda snapshot: smi.link_total(snapshot.link_traffic, counter)


def links(snapshot):
    return len(smi.link_speeds(snapshot.links)) or None


def active_links(snapshot):
    return links(snapshot) and sum(map(bool, smi.link_speeds(snapshot.links)))


def link_speed(snapshot):
    return max(filter(None, smi.link_speeds(snapshot.links)), default=None)


_LINK = "PCI/GPU Link Info"
_CORRECTED = (("SRAM Correctable", "DRAM Correctable"), ("Single Bit/Total",))
_UNCORRECTED = (
    ("SRAM Uncorrectable Parity", "SRAM Uncorrectable SEC-DED", "DRAM Uncorrectable"),
    ("SRAM Uncorrectable", "DRAM Uncorrectable"),
    ("Double Bit/Total",),
)
_RECOVERY_ACTIONS = {
    "none": 0,
    "reset": 1,
    "gpu reset": 1,
    "reboot": 2,
    "node reboot": 2,
    "drain p2p": 3,
    "drain and reset": 4,
}
_FABRIC_STATES = {"not started": 1, "in progress": 2, "completed": 3}
_FABRIC_HEALTH = {"healthy": 1, "unhealthy": 2, "limited capacity": 3}

# Each line has a reading, the unit that ends its series' name, its source and its tolerance.
_NAMED_ALIKE = (
    ("utilization", "_ratio", at("Utilization/GPU"), RATIO),
    ("memory_bandwidth_utilization", "_ratio", at("Utilization/Memory"), RATIO),
    ("encoder_utilization", "_ratio", at("Utilization/Encoder"), RATIO),
    ("decoder_utilization", "_ratio", at("Utilization/Decoder"), RATIO),
    ("memory_used", "_bytes", at("FB Memory Usage/Used"), MEMORY),
    ("memory_reserved", "_bytes", at("FB Memory Usage/Reserved"), SIZE),
    ("memory_total", "_bytes", at("FB Memory Usage/Total"), SIZE),
    ("bar1_used", "_bytes", at("BAR1 Memory Usage/Used"), MEMORY),
    ("bar1_total", "_bytes", at("BAR1 Memory Usage/Total"), SIZE),
    ("sm_clock", "_hertz", at("Clocks/SM"), CLOCK),
    ("memory_clock", "_hertz", at("Clocks/Memory"), CLOCK),
    ("graphics_clock", "_hertz", at("Clocks/Graphics"), CLOCK),
    ("video_clock", "_hertz", at("Clocks/Video"), CLOCK),
    ("performance_state", "", at("Performance State"), STATE),
    ("fan_speed", "_ratio", at("Fan Speed"), RATIO),
    ("temperature", "_celsius", celsius("GPU Current Temp"), CELSIUS),
    ("memory_temperature", "_celsius", celsius("Memory Current Temp"), CELSIUS),
    ("max_operating_temperature", "_celsius", celsius("GPU Max Operating Temp"), EXACT),
    ("memory_max_operating_temperature", "_celsius", celsius("Memory Max Operating Temp"), EXACT),
    ("slowdown_temperature", "_celsius", celsius("GPU Slowdown Temp"), EXACT),
    ("shutdown_temperature", "_celsius", celsius("GPU Shutdown Temp"), EXACT),
    ("temperature_margin", "_celsius", at("Temperature/GPU T.Limit Temp"), CELSIUS),
    ("slowdown_margin", "_celsius", at("Temperature/GPU Slowdown T.Limit Temp"), EXACT),
    ("shutdown_margin", "_celsius", at("Temperature/GPU Shutdown T.Limit Temp"), EXACT),
    (
        "power",
        "_watts",
        power("Average Power Draw", "Power Draw", "Instantaneous Power Draw"),
        POWER,
    ),
    (
        "power_limit",
        "_watts",
        power("Current Power Limit", "Enforced Power Limit"),
        Tolerance(0.01),
    ),
    ("pcie_generation", "", at(f"{_LINK}/PCIe Generation/Current"), STATE),
    ("pcie_max_generation", "", at(f"{_LINK}/PCIe Generation/Max"), EXACT),
    ("pcie_lanes", "", at(f"{_LINK}/Link Width/Current"), STATE),
    ("pcie_max_lanes", "", at(f"{_LINK}/Link Width/Max"), EXACT),
    ("pcie_replays", "_total", at("PCI/Replays Since Reset"), COUNTER),
    ("nvlinks", "", links, EXACT),
    ("nvlinks_active", "", active_links, EXACT),
    ("nvlink_replays", "_total", link_errors("Replay Errors"), COUNTER),
    ("nvlink_recoveries", "_total", link_errors("Recovery Errors"), COUNTER),
    ("nvlink_crc_errors", "_total", link_errors("CRC Errors"), COUNTER),
    ("ecc_corrected", "_errors_total", ecc("Volatile", *_CORRECTED), COUNTER),
    ("ecc_uncorrected", "_errors_total", ecc("Volatile", *_UNCORRECTED), COUNTER),
    ("ecc_lifetime_corrected", "_errors_total", ecc("Aggregate", *_CORRECTED), COUNTER),
    ("ecc_lifetime_uncorrected", "_errors_total", ecc("Aggregate", *_UNCORRECTED), COUNTER),
    ("sram_threshold_exceeded", "", at("ECC Errors/Aggregate/SRAM Threshold Exceeded"), EXACT),
    ("row_remap_pending", "", at("Remapped Rows/Pending"), EXACT),
    ("row_remap_failed", "", at("Remapped Rows/Remapping Failure Occurred"), EXACT),
    ("page_retirement_pending", "", at("Retired Pages/Pending Page Blacklist"), EXACT),
    ("recovery_action", "", word("GPU Recovery Action", _RECOVERY_ACTIONS), EXACT),
    ("fabric_state", "", word("Fabric/State", _FABRIC_STATES), EXACT),
    ("fabric_status", "", word("Fabric/Status", {"success": 0}), EXACT),
    ("fabric_health", "", word("Fabric/Health/Summary", _FABRIC_HEALTH), EXACT),
)
# Each line has a reading, its series and its source.
_COUNTERS = (
    ("nvlink_transmitted", "nvlink_transmit_bytes", link_traffic("Data Tx")),
    ("nvlink_received", "nvlink_receive_bytes", link_traffic("Data Rx")),
    (
        "rows_remapped_correctable",
        "remapped_rows_correctable",
        at("Remapped Rows/Correctable Error"),
    ),
    (
        "rows_remapped_uncorrectable",
        "remapped_rows_uncorrectable",
        at("Remapped Rows/Uncorrectable Error"),
    ),
    ("pages_retired_single_bit", "retired_pages_single_bit", at("Retired Pages/Single Bit ECC")),
    ("pages_retired_double_bit", "retired_pages_double_bit", at("Retired Pages/Double Bit ECC")),
)
_THROTTLED_NOW = {
    "power_cap": "SW Power Cap",
    "hw_slowdown": "HW Slowdown",
    "sw_thermal": "SW Thermal Slowdown",
    "hw_thermal": "HW Slowdown/HW Thermal Slowdown",
    "power_brake": "HW Slowdown/HW Power Brake Slowdown",
}
_THROTTLED_TIME = {
    "power_cap": "SW Power Capping",
    "sync_boost": "Sync Boost",
    "sw_thermal": "SW Thermal Slowdown",
    "hw_thermal": "HW Thermal Slowdown",
    "power_brake": "HW Power Braking",
}

ROWS = (
    *(Row(name, name + unit, read, tolerance) for name, unit, read, tolerance in _NAMED_ALIKE),
    *(Row(name, f"{series}_total", read, COUNTER) for name, series, read in _COUNTERS),
    Row("power_limit_requested", "", power("Requested Power Limit"), Tolerance(0.01)),
    Row("nvlink_speed", "", link_speed, Tolerance(relative=0.001)),
    *(
        Row("clock_event_reasons", "throttled", clock_event(path), STATE, {"reason": reason})
        for reason, path in _THROTTLED_NOW.items()
    ),
    *(
        Row(
            f"throttled_{reason}",
            "throttled_seconds_total",
            at(f"Clocks Event Reasons Counters/{path}"),
            SECONDS,
            {"reason": reason},
        )
        for reason, path in _THROTTLED_TIME.items()
    ),
)

# Each line has a reading, its series, its GPM metric ID, and its column and unit in `dmon`.
GPM = (
    ("graphics_engine_active", "graphics_engine_active_ratio", 1, "gract", 0.01),
    ("sm_active", "sm_active_ratio", 2, "smutil", 0.01),
    ("sm_occupancy", "sm_occupancy_ratio", 3, "smocc", 0.01),
    ("tensor_active", "tensor_active_ratio", 5, "mmaact", 0.01),
    ("dram_active", "dram_active_ratio", 10, "dram", 0.01),
    ("fp64_active", "fp64_active_ratio", 11, "fp64", 0.01),
    ("fp32_active", "fp32_active_ratio", 12, "fp32", 0.01),
    ("fp16_active", "fp16_active_ratio", 13, "fp16", 0.01),
    ("pcie_transmit_rate", "pcie_transmit_bytes_per_second", 20, "pcitx", MIB),
    ("pcie_receive_rate", "pcie_receive_bytes_per_second", 21, "pcirx", MIB),
)

# These are the lines of `Fabric/Health` in the order of the mask, which has two bits for each.
FABRIC_MASK = (
    "Bandwidth",
    "Route Recovery in progress",
    "Route Unhealthy",
    "Access Timeout Recovery",
)
FABRIC_MASK_WORDS = {"degraded": 1, "true": 1, "full": 2, "false": 2}

# docs/guides/real-gpus.md says why each of these is left out.
NEVER_COMPARED = (
    "throttled_thermal",
    "throttled_board_limit",
    "throttled_reliability",
    "nvlink_packet_errors",
    "nvlink_flit_errors",
    "nvlink_data_errors",
    "nvswitch_links",
    "nvlink_transmit_rate",
    "nvlink_receive_rate",
    "licensed",
    "license_expiry",
)
