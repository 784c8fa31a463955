"""dcgm-exporter's default series."""

from collections.abc import Iterator

from gputally.config.health_rules import xid_reason
from gputally.metrics.compat.common import Formula, Readings, memory_free, scaled, sole_holder
from gputally.metrics.metric import Metric, Sample
from gputally.model.devices import MIB, Card, CardState, Reading
from gputally.model.grouping import group_by
from gputally.model.health import CardHealth
from gputally.model.maybe import times, total
from gputally.model.report import NodeReport

# dcgm-exporter renamed Hostname to hostname; dashboards exist for each.
LABELS = (
    *("gpu", "UUID", "pci_bus_id", "device", "modelName", "Hostname", "hostname"),
    *("DCGM_FI_DRIVER_VERSION", "GPU_I_PROFILE", "GPU_I_ID", "namespace", "pod", "container"),
)


def _nvlink_rate(readings: Readings) -> float | None:
    both = (Reading.NVLINK_TRANSMIT_RATE, Reading.NVLINK_RECEIVE_RATE)
    return times(total(map(readings.get, both)), 1 / 1024 / 1000)


def _gauge(name: str, help: str) -> Metric:
    return Metric(f"DCGM_FI_{name}", "gauge", LABELS, help)


def _counter(name: str, help: str) -> Metric:
    """Untyped, since a counter's name would be given the suffix _total."""
    return Metric(f"DCGM_FI_{name}", "unknown", LABELS, help)


_OF_CARD: dict[Metric, Formula] = {
    _gauge("DEV_SM_CLOCK", "SM clock, MHz."): scaled(Reading.SM_CLOCK, 1e-6),
    _gauge("DEV_MEM_CLOCK", "Memory clock, MHz."): scaled(Reading.MEMORY_CLOCK, 1e-6),
    _gauge("DEV_GPU_TEMP", "Die temperature, C."): scaled(Reading.TEMPERATURE),
    _gauge("DEV_MEMORY_TEMP", "Memory temperature, C."): scaled(Reading.MEMORY_TEMPERATURE),
    _gauge("DEV_POWER_USAGE", "Power, W."): scaled(Reading.POWER),
    _counter("DEV_TOTAL_ENERGY_CONSUMPTION", "Energy, mJ."): scaled(Reading.ENERGY, 1000),
    _gauge("DEV_GPU_UTIL", "Compute use, %."): scaled(Reading.UTILIZATION, 100),
    _gauge("DEV_MEM_COPY_UTIL", "Memory bandwidth use, %."): scaled(
        Reading.MEMORY_BANDWIDTH_UTILIZATION, 100
    ),
    _gauge("DEV_ENC_UTIL", "Encoder use, %."): scaled(Reading.ENCODER_UTILIZATION, 100),
    _gauge("DEV_DEC_UTIL", "Decoder use, %."): scaled(Reading.DECODER_UTILIZATION, 100),
    _counter("DEV_PCIE_REPLAY_COUNTER", "PCIe replays."): scaled(Reading.PCIE_REPLAYS),
    _counter("DEV_CORRECTABLE_REMAPPED_ROWS", "Rows remapped for corrected errors."): scaled(
        Reading.ROWS_REMAPPED_CORRECTABLE
    ),
    _counter("DEV_UNCORRECTABLE_REMAPPED_ROWS", "Rows remapped for uncorrected errors."): scaled(
        Reading.ROWS_REMAPPED_UNCORRECTABLE
    ),
    _gauge("DEV_ROW_REMAP_FAILURE", "1 if a row remap failed."): scaled(Reading.ROW_REMAP_FAILED),
    _counter("DEV_NVLINK_BANDWIDTH_TOTAL", "NVLink traffic both ways, 1000 KiB/s."): _nvlink_rate,
    _gauge("PROF_PCIE_TX_BYTES", "PCIe traffic out, bytes/s."): scaled(Reading.PCIE_TRANSMIT_RATE),
    _gauge("PROF_PCIE_RX_BYTES", "PCIe traffic in, bytes/s."): scaled(Reading.PCIE_RECEIVE_RATE),
}
# Under MIG these are given for each instance in place of the card, so that sums stay true.
_OF_PARTITION: dict[Metric, Formula] = {
    _gauge("DEV_FB_FREE", "Memory free, MiB."): memory_free(1 / MIB),
    _gauge("DEV_FB_USED", "Memory used, MiB."): scaled(Reading.MEMORY_USED, 1 / MIB),
    _gauge("DEV_FB_RESERVED", "Memory reserved, MiB."): scaled(Reading.MEMORY_RESERVED, 1 / MIB),
    _gauge("PROF_GR_ENGINE_ACTIVE", "Graphics engine activity, 0 to 1."): scaled(
        Reading.GRAPHICS_ENGINE_ACTIVE
    ),
    _gauge("PROF_PIPE_TENSOR_ACTIVE", "Tensor activity, 0 to 1."): scaled(Reading.TENSOR_ACTIVE),
    _gauge("PROF_DRAM_ACTIVE", "Memory activity, 0 to 1."): scaled(Reading.DRAM_ACTIVE),
}
_LICENSE = _gauge("DEV_VGPU_LICENSE_STATUS", "1 in a licensed vGPU guest; 0 on bare metal too.")

_XID = Metric(
    "DCGM_FI_DEV_XID_ERRORS",
    "gauge",
    (*LABELS, "err_code", "err_msg"),
    "The Xid behind the card's health, or 0.",
)


def samples(report: NodeReport) -> Iterator[Sample]:
    holdings = group_by(report.holdings, lambda each: each.uuid)
    health = {each.uuid: each for each in report.health}
    for card in report.cards:
        device = (str(card.index), card.uuid, card.pci_bus_id, f"nvidia{card.index}", card.name)
        base = (*device, report.node, report.node, report.driver.version)
        labels = (*base, None, None, *sole_holder(card, None, holdings[card.uuid]))
        yield from _xid(health[card.uuid], labels)
        if card.state != CardState.UP:
            continue
        table = _OF_CARD if card.mig_slices else _OF_CARD | _OF_PARTITION
        for metric, formula in table.items():
            yield metric(formula(card.readings), *labels)
        yield _LICENSE(_licensed(card), *labels)
        for instance in card.instances:
            holder = sole_holder(card, instance, holdings[card.uuid])
            for metric, formula in _OF_PARTITION.items():
                yield metric(
                    formula(instance.readings), *base, instance.profile, str(instance.id), *holder
                )


def _licensed(card: Card) -> float | None:
    return card.readings.get(Reading.LICENSED) if card.virtualization == "vgpu_guest" else 0


def _xid(health: CardHealth, labels: tuple[str | None, ...]) -> Iterator[Sample]:
    """The worst that still counts, where dcgm-exporter keeps the last one for ever."""
    codes = {xid_reason(each.code): each.code for each in health.xids}
    if worst := next((each for each in health.findings if each.reason in codes), None):
        yield _XID(codes[worst.reason], *labels, str(codes[worst.reason]), worst.message)
    elif health.xids_watched and health.verdict:
        yield _XID(0, *labels, "0", "No Error")
