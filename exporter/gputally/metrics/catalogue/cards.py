"""Cards, MIG instances and NVIDIA vGPU instances."""

from gputally.metrics.metric import Metric, Section
from gputally.model.devices import Reading

CARD = ("node", "gpu", "uuid")

CARDS = Section("Cards", *CARD)
_card = CARDS.declare

GPU_INFO = _card(
    "gpu_info",
    "The card's identity.",
    "model",
    "name",
    "pci_bus_id",
    "minor",
    "driver_version",
    "cuda_version",
    "virtualization",
)
BOARD_INFO = _card(
    "gpu_board_info",
    "What a return to the vendor needs. Absent on cards that have neither number, as GeForce.",
    "serial_number",
    "board_part_number",
)
GPU_UP = _card("gpu_up", "1 if the card answered. Absent while the driver cannot be read at all.")

# reading: (name after the prefix, what it is)
_ACTIVITY = {
    Reading.GRAPHICS_ENGINE_ACTIVE: ("graphics_engine_active_ratio", "Time with any work running"),
    Reading.SM_ACTIVE: ("sm_active_ratio", "Time with a warp on an SM, averaged over SMs"),
    Reading.SM_OCCUPANCY: ("sm_occupancy_ratio", "Resident warps over the most that fit"),
    Reading.TENSOR_ACTIVE: ("tensor_active_ratio", "Time with tensor cores working"),
    Reading.FP16_ACTIVE: ("fp16_active_ratio", "Time with the FP16 pipe working"),
    Reading.FP32_ACTIVE: ("fp32_active_ratio", "Time with the FP32 pipe working"),
    Reading.FP64_ACTIVE: ("fp64_active_ratio", "Time with the FP64 pipe working"),
    Reading.DRAM_ACTIVE: ("dram_active_ratio", "Memory bandwidth used, of its peak"),
}


def _activity(section: Section, prefix: str) -> dict[Reading, Metric]:
    return {
        reading: section.declare(f"{prefix}_{name}", f"{what}, over the interval (GPM).")
        for reading, (name, what) in _ACTIVITY.items()
    }


_READINGS = {
    Reading.UTILIZATION: (
        "utilization_ratio",
        "Time with a kernel running: the mean of the driver's samples over the interval, or its"
        " latest figure where it keeps none.",
    ),
    Reading.MEMORY_BANDWIDTH_UTILIZATION: (
        "memory_bandwidth_utilization_ratio",
        "Time with memory being read or written. Not how full it is.",
    ),
    Reading.ENCODER_UTILIZATION: ("encoder_utilization_ratio", "Video encoder use."),
    Reading.DECODER_UTILIZATION: ("decoder_utilization_ratio", "Video decoder use."),
    Reading.MEMORY_USED: ("memory_used_bytes", "Memory in use, less the driver's reservation."),
    Reading.MEMORY_RESERVED: ("memory_reserved_bytes", "Memory that the driver keeps for itself."),
    Reading.MEMORY_TOTAL: ("memory_total_bytes", "Physical memory."),
    Reading.BAR1_USED: ("bar1_used_bytes", "BAR1 address space in use."),
    Reading.BAR1_TOTAL: ("bar1_total_bytes", "BAR1 address space."),
    Reading.SM_CLOCK: ("sm_clock_hertz", "SM clock."),
    Reading.MEMORY_CLOCK: ("memory_clock_hertz", "Memory clock."),
    Reading.GRAPHICS_CLOCK: ("graphics_clock_hertz", "Graphics clock."),
    Reading.VIDEO_CLOCK: ("video_clock_hertz", "Video engine clock."),
    Reading.PERFORMANCE_STATE: ("performance_state", "P-state, from 0 (fastest) to 15."),
    Reading.FAN_SPEED: ("fan_speed_ratio", "Intended fan speed. It can exceed 1."),
    Reading.TEMPERATURE: ("temperature_celsius", "Die temperature."),
    Reading.MEMORY_TEMPERATURE: ("memory_temperature_celsius", "Memory temperature."),
    Reading.MAX_OPERATING_TEMPERATURE: (
        "max_operating_temperature_celsius",
        "Die temperature above which the driver lowers clocks.",
    ),
    Reading.MEMORY_MAX_OPERATING_TEMPERATURE: (
        "memory_max_operating_temperature_celsius",
        "Memory temperature above which the driver lowers clocks.",
    ),
    Reading.SLOWDOWN_TEMPERATURE: (
        "slowdown_temperature_celsius",
        "Temperature at which the hardware slows down.",
    ),
    Reading.SHUTDOWN_TEMPERATURE: (
        "shutdown_temperature_celsius",
        "Temperature at which the card shuts down.",
    ),
    Reading.TEMPERATURE_MARGIN: (
        "temperature_margin_celsius",
        "Degrees left before the driver lowers clocks (T.Limit), on cards with relative limits.",
    ),
    Reading.SLOWDOWN_MARGIN: (
        "slowdown_margin_celsius",
        "The temperature margin at which the hardware slows down.",
    ),
    Reading.SHUTDOWN_MARGIN: (
        "shutdown_margin_celsius",
        "The temperature margin at which the card shuts down.",
    ),
    Reading.POWER: ("power_watts", "Power draw."),
    Reading.POWER_LIMIT: ("power_limit_watts", "The enforced power limit."),
    Reading.ENERGY: ("energy_joules_total", "Energy used since the driver was loaded."),
    Reading.PCIE_GENERATION: ("pcie_generation", "PCIe generation now. It drops at idle."),
    Reading.PCIE_MAX_GENERATION: ("pcie_max_generation", "The most that card and host allow."),
    Reading.PCIE_LANES: ("pcie_lanes", "PCIe link width now."),
    Reading.PCIE_MAX_LANES: ("pcie_max_lanes", "The widest PCIe link possible."),
    Reading.PCIE_TRANSMIT_RATE: (
        "pcie_transmit_bytes_per_second",
        "PCIe traffic from the card: over the interval (GPM), or 20 ms with --pcie-throughput.",
    ),
    Reading.PCIE_RECEIVE_RATE: (
        "pcie_receive_bytes_per_second",
        "PCIe traffic to the card: over the interval (GPM), or 20 ms with --pcie-throughput.",
    ),
    Reading.NVLINKS: ("nvlinks", "NVLinks that the card has."),
    Reading.NVLINKS_ACTIVE: ("nvlinks_active", "NVLinks that are up. None is, with no bridge."),
    Reading.NVLINK_TRANSMITTED: ("nvlink_transmit_bytes_total", "Data sent over all NVLinks."),
    Reading.NVLINK_RECEIVED: ("nvlink_receive_bytes_total", "Data received over all NVLinks."),
    Reading.LICENSED: ("licensed", "In a vGPU guest, 1 if it holds a licence."),
    Reading.LICENSE_EXPIRY: (
        "license_expiry_timestamp_seconds",
        "In a vGPU guest, when its licence ends. Absent for a permanent one.",
    ),
}
CARD_READINGS = {
    reading: _card(f"gpu_{name}", help) for reading, (name, help) in _READINGS.items()
} | _activity(CARDS, "gpu")

MIG = Section("MIG instances", *CARD, "gpu_instance")
MIG_INFO = MIG.declare("mig_info", "A GPU instance.", "profile")
MIG_SHARE = MIG.declare("mig_size_gpus", "Its compute slices over the card's.")
MIG_HOLDER = MIG.declare(
    "mig_container_info", "A container that was given it.", "namespace", "pod", "container"
)
MIG_READINGS = {
    Reading.MEMORY_USED: MIG.declare("mig_memory_used_bytes", "Its memory in use."),
    Reading.MEMORY_TOTAL: MIG.declare("mig_memory_total_bytes", "Its memory."),
} | _activity(MIG, "mig")

VGPU = Section("NVIDIA vGPU instances, on a hypervisor", *CARD, "vgpu_uuid")
VGPU_INFO = VGPU.declare("vgpu_info", "An active vGPU instance.", "vgpu_type", "vm")
VGPU_READINGS = {
    reading: VGPU.declare(f"vgpu_{_READINGS[reading][0]}", help)
    for reading, help in {
        Reading.MEMORY_USED: "Its memory in use.",
        Reading.MEMORY_TOTAL: "The memory of its type.",
        Reading.UTILIZATION: "Its compute use.",
        Reading.ENCODER_UTILIZATION: "Its video encoder use.",
        Reading.DECODER_UTILIZATION: "Its video decoder use.",
        Reading.LICENSED: "1 if its guest holds a licence.",
        Reading.LICENSE_EXPIRY: "When that licence ends. Absent for a permanent one.",
    }.items()
}
