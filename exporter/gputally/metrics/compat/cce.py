"""Huawei CCE's series. Its manual lists no labels, so these are a best reading."""

from collections.abc import Iterator, Sequence

from gputally.metrics.compat.common import (
    Formula,
    Readings,
    memory_free,
    rounded,
    scaled,
    sole_holder,
)
from gputally.metrics.metric import Metric, Sample
from gputally.model.devices import MIB, Card, CardState, Reading
from gputally.model.grouping import group_by
from gputally.model.health import Verdict
from gputally.model.maybe import times
from gputally.model.report import Holding, NodeReport
from gputally.sharing.known_modes import mode_named

LABELS = ("node", "gpu_index", "UUID", "modelName", "namespace", "pod", "container")

_TRANSFERS_PER_LANE = {1: 2.5e9, 2: 5e9, 3: 8e9, 4: 16e9, 5: 32e9, 6: 64e9}
_MEMORY_ISOLATED, _BOTH_ISOLATED, _NO_XGPU = 0, 1, 2


def _metric(name: str, help: str) -> Metric:
    return Metric(name, "gauge", LABELS, help)


def _pcie_bandwidth(readings: Readings) -> float | None:
    per_lane = _TRANSFERS_PER_LANE.get(int(readings.get(Reading.PCIE_GENERATION, 0)))
    return times(per_lane, readings.get(Reading.PCIE_LANES))


def _nvlink_bandwidth(readings: Readings) -> float | None:
    speed = times(readings.get(Reading.NVLINK_SPEED), readings.get(Reading.NVLINKS_ACTIVE))
    return rounded(times(speed, 8e-9))


_CARD_ROWS: dict[str, tuple[str, Formula]] = {
    "utilization": ("Compute use, %.", scaled(Reading.UTILIZATION, 100)),
    "memory_utilization": (
        "Memory bandwidth use, %.",
        scaled(Reading.MEMORY_BANDWIDTH_UTILIZATION, 100),
    ),
    "encoder_utilization": ("Encoder use, %.", scaled(Reading.ENCODER_UTILIZATION, 100)),
    "decoder_utilization": ("Decoder use, %.", scaled(Reading.DECODER_UTILIZATION, 100)),
    "memory_used": ("Memory used, bytes.", scaled(Reading.MEMORY_USED)),
    "memory_total": ("Memory, bytes.", scaled(Reading.MEMORY_TOTAL)),
    "memory_free": ("Memory free, bytes.", memory_free(1)),
    "bar1_memory_used": ("BAR1 used, bytes.", scaled(Reading.BAR1_USED)),
    "bar1_memory_total": ("BAR1, bytes.", scaled(Reading.BAR1_TOTAL)),
    "clock": ("SM clock, MHz.", scaled(Reading.SM_CLOCK, 1e-6)),
    "memory_clock": ("Memory clock, MHz.", scaled(Reading.MEMORY_CLOCK, 1e-6)),
    "graphics_clock": ("Graphics clock, MHz.", scaled(Reading.GRAPHICS_CLOCK, 1e-6)),
    "video_clock": ("Video clock, MHz.", scaled(Reading.VIDEO_CLOCK, 1e-6)),
    "temperature": ("Die temperature, C.", scaled(Reading.TEMPERATURE)),
    "power_usage": ("Power, mW.", scaled(Reading.POWER, 1000)),
    "total_energy_consumption": ("Energy, mJ.", scaled(Reading.ENERGY, 1000)),
    "pcie_link_bandwidth": ("Raw rate of the PCIe link now, bit/s.", _pcie_bandwidth),
    "nvlink_bandwidth": ("Rate of all active NVLinks, Gbit/s.", _nvlink_bandwidth),
    "pcie_throughput_rx": ("PCIe traffic in, KB/s.", scaled(Reading.PCIE_RECEIVE_RATE, 1 / 1024)),
    "pcie_throughput_tx": ("PCIe traffic out, KB/s.", scaled(Reading.PCIE_TRANSMIT_RATE, 1 / 1024)),
    "nvlink_utilization_counter_rx": (
        "NVLink traffic in, KB/s.",
        scaled(Reading.NVLINK_RECEIVE_RATE, 1 / 1024),
    ),
    "nvlink_utilization_counter_tx": (
        "NVLink traffic out, KB/s.",
        scaled(Reading.NVLINK_TRANSMIT_RATE, 1 / 1024),
    ),
    "retired_pages_sbe": (
        "Pages retired for single-bit errors.",
        scaled(Reading.PAGES_RETIRED_SINGLE_BIT),
    ),
    "retired_pages_dbe": (
        "Pages retired for double-bit errors.",
        scaled(Reading.PAGES_RETIRED_DOUBLE_BIT),
    ),
}
_OF_CARD = {_metric(f"cce_gpu_{name}", help): f for name, (help, f) in _CARD_ROWS.items()}
_OF_PROCESSES = {
    _metric(f"cce_gpu_{name}_process", f"{what} use by a container's processes, %."): field
    for name, what, field in (
        ("utilization", "Compute", "compute"),
        ("memory_utilization", "Memory bandwidth", "memory_bandwidth"),
        ("encoder_utilization", "Encoder", "encoder"),
        ("decoder_utilization", "Decoder", "decoder"),
    )
}
_POLICY = _metric("gpu_schedule_policy", "0 memory isolated, 1 memory and cores, 2 no vGPU in use.")
_HEALTH = _metric("xgpu_device_health", "1 if the card has failed, else 0.")
_POD_CORES_TOTAL = _metric("gpu_pod_core_percentage_total", "Compute given, % of one card.")
_POD_CORES_USED = _metric("gpu_pod_core_percentage_used", "Compute used, % of one card.")
_POD_MEMORY_TOTAL = _metric("gpu_pod_memory_total", "Memory given, bytes.")
_POD_MEMORY_USED = _metric("gpu_pod_memory_used", "Memory used, bytes.")
_XGPU_CORES_TOTAL = _metric("xgpu_core_percentage_total", "Compute given to a vGPU, %.")
_XGPU_CORES_USED = _metric("xgpu_core_percentage_used", "Compute used by a vGPU, %.")
_XGPU_MEMORY_TOTAL = _metric("xgpu_memory_total", "Memory given to a vGPU, MiB.")
_XGPU_MEMORY_USED = _metric("xgpu_memory_used", "Memory used by a vGPU, MiB.")


def samples(report: NodeReport) -> Iterator[Sample]:
    holdings = group_by(report.holdings, lambda holding: holding.uuid)
    verdicts = {card_health.uuid: card_health.verdict for card_health in report.health}
    fully_known = {tally.uuid for tally in report.tallies if tally.taken}
    for card in report.cards:
        if card.state == CardState.UNKNOWN:
            continue
        base = (report.node, str(card.index), card.uuid, card.name)
        owner = sole_holder(card, None, holdings[card.uuid])
        for metric, formula in _OF_CARD.items():
            yield metric(formula(card.readings), *base, *owner)
        if verdict := verdicts[card.uuid]:
            yield _HEALTH(verdict == Verdict.FAILED, *base, None, None, None)
        if card.uuid in fully_known:
            yield _POLICY(_policy(holdings[card.uuid]), *base, None, None, None)
        for holding in holdings[card.uuid]:
            yield from _holding(holding, card, base, exclusive=any(owner))


def _policy(holdings: Sequence[Holding]) -> int:
    allocations = (holding.allocation for holding in holdings)
    slices = [given for given in allocations if given and mode_named(given.mode).is_vgpu]
    if not slices:
        return _NO_XGPU
    return (
        _BOTH_ISOLATED if any(allocation.core_limit for allocation in slices) else _MEMORY_ISOLATED
    )


def _percent(ratio: float | None) -> float | None:
    return rounded(times(ratio, 100))


def _holding(
    holding: Holding, card: Card, base: tuple[str, ...], exclusive: bool
) -> Iterator[Sample]:
    holder, use, given = holding.holder, holding.use, holding.allocation
    labels = (*base, holder.namespace, holder.pod, holder.container)
    for metric, field in _OF_PROCESSES.items():
        yield metric(_percent(getattr(use, field)), *labels)
    if given is None:
        return
    compute = card.readings.get(Reading.UTILIZATION) if exclusive else use.compute
    memory = card.readings.get(Reading.MEMORY_USED) if exclusive else use.memory_bytes
    yield _POD_CORES_TOTAL(_percent(given.core_limit), *labels)
    yield _POD_CORES_USED(_percent(compute), *labels)
    yield _POD_MEMORY_TOTAL(given.memory_limit_bytes, *labels)
    yield _POD_MEMORY_USED(memory, *labels)
    if mode_named(given.mode).is_vgpu:
        yield _XGPU_CORES_TOTAL(_percent(given.core_limit), *labels)
        yield _XGPU_CORES_USED(_percent(use.compute), *labels)
        yield _XGPU_MEMORY_TOTAL(times(given.memory_limit_bytes, 1 / MIB), *labels)
        yield _XGPU_MEMORY_USED(times(use.memory_bytes, 1 / MIB), *labels)
