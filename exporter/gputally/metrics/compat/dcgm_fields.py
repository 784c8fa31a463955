"""dcgm-exporter's fields, each with the way to work it out from our readings."""

from typing import Literal

from gputally.metrics.compat.common import Formula, Readings, memory_free, scaled
from gputally.metrics.metric import Metric
from gputally.model.devices import MIB, Reading
from gputally.model.maybe import times, total

# dcgm-exporter renamed Hostname to hostname; dashboards exist for each.
_DEVICE = ("gpu", "UUID", "pci_bus_id", "device", "modelName", "Hostname", "hostname")
_USER = ("GPU_I_PROFILE", "GPU_I_ID", "namespace", "pod", "container")
_LABELS = (*_DEVICE, "DCGM_FI_DRIVER_VERSION", *_USER)
_LABELS_FROM_4_9 = (*_DEVICE, "DCGM_FI_SYSTEM_DRIVER_VERSION", *_USER)

Kind = Literal["gauge", "unknown"]
_GAUGE: Kind = "gauge"
_COUNTER: Kind = "unknown"  # a typed counter's name would be given the suffix _total
# A row has the name after DCGM_FI_, the kind, the help text, and a reading or a formula.
Row = tuple[str, Kind, str, Reading | Formula]


def _table(labels: tuple[str, ...], *rows: Row) -> dict[Metric, Formula]:
    return {
        Metric(f"DCGM_FI_{name}", kind, labels, help): (
            scaled(source) if isinstance(source, Reading) else source
        )
        for name, kind, help, source in rows
    }


def _nvlink_rate(factor: float) -> Formula:
    def formula(readings: Readings) -> float | None:
        both = (Reading.NVLINK_TRANSMIT_RATE, Reading.NVLINK_RECEIVE_RATE)
        return times(total(map(readings.get, both)), factor)

    return formula


def _violation(name: str, cause: str, reading: Reading) -> Row:
    return f"DEV_{name}_VIOLATION", _COUNTER, f"Time slowed by {cause}, ns.", scaled(reading, 1e9)


_DEFAULT_OF_CARD = _table(
    _LABELS,
    ("DEV_SM_CLOCK", _GAUGE, "SM clock, MHz.", scaled(Reading.SM_CLOCK, 1e-6)),
    ("DEV_MEM_CLOCK", _GAUGE, "Memory clock, MHz.", scaled(Reading.MEMORY_CLOCK, 1e-6)),
    ("DEV_GPU_TEMP", _GAUGE, "Die temperature, C.", Reading.TEMPERATURE),
    ("DEV_MEMORY_TEMP", _GAUGE, "Memory temperature, C.", Reading.MEMORY_TEMPERATURE),
    ("DEV_POWER_USAGE", _GAUGE, "Power, W.", Reading.POWER),
    ("DEV_TOTAL_ENERGY_CONSUMPTION", _COUNTER, "Energy, mJ.", scaled(Reading.ENERGY, 1000)),
    ("DEV_GPU_UTIL", _GAUGE, "Compute use, %.", scaled(Reading.UTILIZATION, 100)),
    (
        "DEV_MEM_COPY_UTIL",
        _GAUGE,
        "Memory bandwidth use, %.",
        scaled(Reading.MEMORY_BANDWIDTH_UTILIZATION, 100),
    ),
    ("DEV_ENC_UTIL", _GAUGE, "Encoder use, %.", scaled(Reading.ENCODER_UTILIZATION, 100)),
    ("DEV_DEC_UTIL", _GAUGE, "Decoder use, %.", scaled(Reading.DECODER_UTILIZATION, 100)),
    ("DEV_PCIE_REPLAY_COUNTER", _COUNTER, "PCIe replays.", Reading.PCIE_REPLAYS),
    (
        "DEV_CORRECTABLE_REMAPPED_ROWS",
        _COUNTER,
        "Rows remapped for corrected errors.",
        Reading.ROWS_REMAPPED_CORRECTABLE,
    ),
    (
        "DEV_UNCORRECTABLE_REMAPPED_ROWS",
        _COUNTER,
        "Rows remapped for uncorrected errors.",
        Reading.ROWS_REMAPPED_UNCORRECTABLE,
    ),
    ("DEV_ROW_REMAP_FAILURE", _GAUGE, "1 if a row remap failed.", Reading.ROW_REMAP_FAILED),
    (
        "DEV_NVLINK_BANDWIDTH_TOTAL",
        _COUNTER,
        "NVLink traffic both ways, 1000 KiB/s.",
        _nvlink_rate(1 / 1024 / 1000),
    ),
    ("PROF_PCIE_TX_BYTES", _GAUGE, "PCIe traffic out, bytes/s.", Reading.PCIE_TRANSMIT_RATE),
    ("PROF_PCIE_RX_BYTES", _GAUGE, "PCIe traffic in, bytes/s.", Reading.PCIE_RECEIVE_RATE),
)
_OPT_IN_OF_CARD = _table(
    _LABELS,
    ("DEV_ECC_SBE_VOL_TOTAL", _COUNTER, "Corrected ECC errors.", Reading.ECC_CORRECTED),
    ("DEV_ECC_DBE_VOL_TOTAL", _COUNTER, "Uncorrected ECC errors.", Reading.ECC_UNCORRECTED),
    (
        "DEV_ECC_SBE_AGG_TOTAL",
        _COUNTER,
        "Lifetime corrected errors.",
        Reading.ECC_LIFETIME_CORRECTED,
    ),
    (
        "DEV_ECC_DBE_AGG_TOTAL",
        _COUNTER,
        "Lifetime uncorrected errors.",
        Reading.ECC_LIFETIME_UNCORRECTED,
    ),
    ("DEV_RETIRED_SBE", _COUNTER, "Pages retired, single-bit.", Reading.PAGES_RETIRED_SINGLE_BIT),
    ("DEV_RETIRED_DBE", _COUNTER, "Pages retired, double-bit.", Reading.PAGES_RETIRED_DOUBLE_BIT),
    ("DEV_RETIRED_PENDING", _GAUGE, "1 if a retirement waits.", Reading.PAGE_RETIREMENT_PENDING),
    ("DEV_ROW_REMAP_PENDING", _GAUGE, "1 if a row remap waits.", Reading.ROW_REMAP_PENDING),
    ("DEV_POWER_MGMT_LIMIT", _GAUGE, "Power limit as set, W.", Reading.POWER_LIMIT_REQUESTED),
    ("DEV_ENFORCED_POWER_LIMIT", _GAUGE, "Power limit in force, W.", Reading.POWER_LIMIT),
    ("DEV_CLOCK_THROTTLE_REASONS", _GAUGE, "NVML's bit mask.", Reading.CLOCK_EVENT_REASONS),
    ("DEV_CLOCKS_EVENT_REASONS", _GAUGE, "NVML's bit mask.", Reading.CLOCK_EVENT_REASONS),
    ("DEV_NVLINK_CRC_FLIT_ERROR_COUNT_TOTAL", _COUNTER, "FLIT errors.", Reading.NVLINK_FLIT_ERRORS),
    ("DEV_NVLINK_CRC_DATA_ERROR_COUNT_TOTAL", _COUNTER, "Data errors.", Reading.NVLINK_DATA_ERRORS),
    _violation("POWER", "the power cap", Reading.THROTTLED_POWER_CAP),
    _violation("THERMAL", "heat", Reading.THROTTLED_THERMAL),
    _violation("SYNC_BOOST", "sync boost", Reading.THROTTLED_SYNC_BOOST),
    _violation("BOARD_LIMIT", "the board's limit", Reading.THROTTLED_BOARD_LIMIT),
    _violation("RELIABILITY", "the reliability limit", Reading.THROTTLED_RELIABILITY),
)
_FROM_4_9_OF_CARD = _table(
    _LABELS_FROM_4_9,
    ("DEV_SM_CLOCK_HERTZ", _GAUGE, "SM clock.", Reading.SM_CLOCK),
    ("DEV_MEMORY_CLOCK_HERTZ", _GAUGE, "Memory clock.", Reading.MEMORY_CLOCK),
    ("DEV_GPU_TEMP_CELSIUS", _GAUGE, "Die temperature.", Reading.TEMPERATURE),
    ("DEV_MEMORY_TEMP_CELSIUS", _GAUGE, "Memory temperature.", Reading.MEMORY_TEMPERATURE),
    ("DEV_BOARD_POWER_WATTS", _GAUGE, "Power.", Reading.POWER),
    ("DEV_GPU_ENERGY_JOULES_TOTAL", _COUNTER, "Energy.", Reading.ENERGY),
    ("DEV_GPU_UTIL_RATIO", _GAUGE, "Compute use.", Reading.UTILIZATION),
    ("DEV_MEMORY_UTIL_RATIO", _GAUGE, "Bandwidth use.", Reading.MEMORY_BANDWIDTH_UTILIZATION),
    ("DEV_ENC_UTIL_RATIO", _GAUGE, "Encoder use.", Reading.ENCODER_UTILIZATION),
    ("DEV_DEC_UTIL_RATIO", _GAUGE, "Decoder use.", Reading.DECODER_UTILIZATION),
    ("DEV_PCIE_REPLAY_TOTAL", _COUNTER, "PCIe replays.", Reading.PCIE_REPLAYS),
    (
        "DEV_ROW_REMAP_CORRECTABLE_TOTAL",
        _COUNTER,
        "Rows remapped for corrected errors.",
        Reading.ROWS_REMAPPED_CORRECTABLE,
    ),
    (
        "DEV_ROW_REMAP_UNCORRECTABLE_TOTAL",
        _COUNTER,
        "Rows remapped for uncorrected errors.",
        Reading.ROWS_REMAPPED_UNCORRECTABLE,
    ),
    ("DEV_ROW_REMAP_FAILED", _GAUGE, "1 if a row remap failed.", Reading.ROW_REMAP_FAILED),
    ("DEV_NVLINK_THROUGHPUT_BYTES_PER_SECOND", _GAUGE, "Traffic both ways.", _nvlink_rate(1)),
)
_DEFAULT_OF_PARTITION = _table(
    _LABELS,
    ("DEV_FB_FREE", _GAUGE, "Memory free, MiB.", memory_free(1 / MIB)),
    ("DEV_FB_USED", _GAUGE, "Memory used, MiB.", scaled(Reading.MEMORY_USED, 1 / MIB)),
    ("DEV_FB_RESERVED", _GAUGE, "Memory reserved, MiB.", scaled(Reading.MEMORY_RESERVED, 1 / MIB)),
    (
        "PROF_GR_ENGINE_ACTIVE",
        _GAUGE,
        "Graphics engine activity, 0 to 1.",
        Reading.GRAPHICS_ENGINE_ACTIVE,
    ),
    ("PROF_PIPE_TENSOR_ACTIVE", _GAUGE, "Tensor activity, 0 to 1.", Reading.TENSOR_ACTIVE),
    ("PROF_DRAM_ACTIVE", _GAUGE, "Memory activity, 0 to 1.", Reading.DRAM_ACTIVE),
)
_OPT_IN_OF_PARTITION = _table(
    _LABELS,
    ("DEV_FB_TOTAL", _GAUGE, "Memory, MiB.", scaled(Reading.MEMORY_TOTAL, 1 / MIB)),
    ("PROF_SM_ACTIVE", _GAUGE, "SM activity, 0 to 1.", Reading.SM_ACTIVE),
    ("PROF_SM_OCCUPANCY", _GAUGE, "SM occupancy, 0 to 1.", Reading.SM_OCCUPANCY),
    ("PROF_PIPE_FP16_ACTIVE", _GAUGE, "FP16 activity, 0 to 1.", Reading.FP16_ACTIVE),
    ("PROF_PIPE_FP32_ACTIVE", _GAUGE, "FP32 activity, 0 to 1.", Reading.FP32_ACTIVE),
    ("PROF_PIPE_FP64_ACTIVE", _GAUGE, "FP64 activity, 0 to 1.", Reading.FP64_ACTIVE),
)
_FROM_4_9_OF_PARTITION = _table(
    _LABELS_FROM_4_9,
    ("DEV_FB_FREE_BYTES", _GAUGE, "Memory free.", memory_free(1)),
    ("DEV_FB_USED_BYTES", _GAUGE, "Memory used.", Reading.MEMORY_USED),
    ("DEV_FB_RESERVED_BYTES", _GAUGE, "Memory reserved.", Reading.MEMORY_RESERVED),
    ("DEV_FB_CAPACITY_BYTES", _GAUGE, "Memory.", Reading.MEMORY_TOTAL),
    ("PROF_GR_ENGINE_UTIL_RATIO", _GAUGE, "Graphics engine use.", Reading.GRAPHICS_ENGINE_ACTIVE),
    ("PROF_TENSOR_UTIL_RATIO", _GAUGE, "Tensor activity.", Reading.TENSOR_ACTIVE),
    ("PROF_DRAM_UTIL_RATIO", _GAUGE, "Memory activity.", Reading.DRAM_ACTIVE),
)

OF_CARD = _DEFAULT_OF_CARD | _OPT_IN_OF_CARD | _FROM_4_9_OF_CARD
# Under MIG these are given for each instance in place of the card, so that sums stay true.
OF_PARTITION = _DEFAULT_OF_PARTITION | _OPT_IN_OF_PARTITION | _FROM_4_9_OF_PARTITION

LICENSE = Metric(
    "DCGM_FI_DEV_VGPU_LICENSE_STATUS",
    _GAUGE,
    _LABELS,
    "1 in a licensed vGPU guest; 0 on bare metal too.",
)
XIDS = [
    Metric(
        name, _GAUGE, (*labels, "err_code", "err_msg"), "The Xid behind the card's health, or 0."
    )
    for name, labels in (
        ("DCGM_FI_DEV_XID_ERRORS", _LABELS),
        ("DCGM_FI_DEV_XID_ERROR", _LABELS_FROM_4_9),
    )
]
