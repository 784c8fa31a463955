"""Finds the fault conditions that a card's readings show, given its earlier readings."""

from collections.abc import Mapping, Sequence

from msgspec import Struct

from gputally.model.devices import Card, CardState, Reading
from gputally.model.health import HW_THERMAL, POWER_BRAKE, SW_THERMAL
from gputally.model.moments import Moment
from gputally.node.health import nvlink

_RECOVERY = {
    0: None,
    1: "recovery_reset",
    2: "recovery_reboot",
    3: "recovery_drain",
    4: "recovery_reset",
    6: "recovery_reset",
    7: "recovery_reboot",
}
RECOVERY_REASONS = ("recovery_reset", "recovery_reboot", "recovery_drain", "recovery_other")
INTERMITTENT = {"thermal_throttle": SW_THERMAL | HW_THERMAL, "power_brake": POWER_BRAKE}

_DOWN = {
    CardState.LOST: ("lost",),
    CardState.RESET_REQUIRED: ("reset_required",),
    CardState.FAILING: ("failing",),
    CardState.UNRESPONSIVE: ("unresponsive", "stuck"),
}
_FLAGS = {
    "row_remap_pending": Reading.ROW_REMAP_PENDING,
    "row_remap_failed": Reading.ROW_REMAP_FAILED,
    "sram_threshold": Reading.SRAM_THRESHOLD_EXCEEDED,
    "retirement_pending": Reading.PAGE_RETIREMENT_PENDING,
}
_RETIRED_PAGE_LIMIT = 63
_UNDER_LOAD = 0.5
_REPLAYS_PER_LANE_MINUTE = {1: 0.15, 2: 0.3, 3: 0.48, 4: 0.96, 5: 1.92, 6: 3.84}
_CRC_ERRORS_PER_MINUTE = 100 * 60
_RATE_WINDOW_SECONDS = 60


class Baseline(Struct, frozen=True):
    counters: Mapping[str, tuple[float, Moment]] = {}  # each one's value, and when it was taken
    most_nvlinks: float = 0
    most_lanes: float = 0


def recovery_reason(action: float | None) -> str | None:
    return None if action is None else _RECOVERY.get(int(action), "recovery_other")


def states(card: Card, baseline: Baseline, neighbours: Sequence[Card]) -> dict[str, bool]:
    """Says whether each condition holds. One that cannot be judged now is left out."""
    found = {reason: card.state == state for state, reasons in _DOWN.items() for reason in reasons}
    readings = card.readings
    found |= {reason: bool(readings[key]) for reason, key in _FLAGS.items() if key in readings}
    if Reading.RECOVERY_ACTION in readings:
        asked = recovery_reason(readings[Reading.RECOVERY_ACTION])
        found |= {reason: reason == asked for reason in RECOVERY_REASONS}
    if Reading.PAGES_RETIRED_SINGLE_BIT in readings:
        pages = (Reading.PAGES_RETIRED_SINGLE_BIT, Reading.PAGES_RETIRED_DOUBLE_BIT)
        found["retired_pages"] = sum(readings.get(key, 0) for key in pages) >= _RETIRED_PAGE_LIMIT
    if Reading.CLOCK_EVENT_REASONS in readings:
        bits = int(readings[Reading.CLOCK_EVENT_REASONS])
        found |= {reason: bool(bits & mask) for reason, mask in INTERMITTENT.items()}
    return found | _pcie(card, baseline) | nvlink.states(card, baseline.most_nvlinks, neighbours)


def _pcie(card: Card, baseline: Baseline) -> dict[str, bool]:
    """An idle card slows its link to save power, so only load shows a fault."""
    readings = card.readings
    bests = {
        Reading.PCIE_GENERATION: readings.get(Reading.PCIE_MAX_GENERATION, 0),
        Reading.PCIE_LANES: baseline.most_lanes,  # its slot may be narrower than the card
    }
    pairs = [(readings[key], best) for key, best in bests.items() if key in readings]
    below = any(now < best for now, best in pairs)
    loads = (
        instance.readings.get(Reading.GRAPHICS_ENGINE_ACTIVE, 0) for instance in card.instances
    )
    loaded = max([readings.get(Reading.UTILIZATION, 0), *loads]) >= _UNDER_LOAD
    return {"pcie_downgraded": below} if pairs and (loaded or not below) else {}


def rising_counters(card: Card, baseline: Baseline, now: float) -> tuple[Baseline, set[str]]:
    """Finds the counters that grew too fast. Errors from before the first reading do not count."""
    readings = card.readings
    per_lane = _REPLAYS_PER_LANE_MINUTE.get(int(readings.get(Reading.PCIE_MAX_GENERATION, 0)))
    replays = per_lane * readings.get(Reading.PCIE_MAX_LANES, 16) if per_lane else float("inf")
    allowed_per_minute = {
        Reading.ECC_UNCORRECTED: ("ecc_uncorrected", 0),
        Reading.PCIE_REPLAYS: ("pcie_replays", replays),
        Reading.NVLINK_CRC_ERRORS: ("nvlink_errors", _CRC_ERRORS_PER_MINUTE),
        Reading.NVLINK_REPLAYS: ("nvlink_errors", 0),
        Reading.NVLINK_RECOVERIES: ("nvlink_errors", 0),
        Reading.NVLINK_PACKET_ERRORS: ("nvlink_errors", 0),
    }
    counters, found = dict(baseline.counters), set()
    for key, (reason, allowed) in allowed_per_minute.items():
        if key not in readings:
            continue
        value, at = counters.setdefault(key, (readings[key], now))
        too_fast = readings[key] - value > allowed * max(1, (now - at) / 60)
        if too_fast:
            found.add(reason)
        if too_fast or readings[key] < value or now - at >= _RATE_WINDOW_SECONDS:
            counters[key] = (readings[key], now)
    links = max(baseline.most_nvlinks, readings.get(Reading.NVLINKS_ACTIVE, 0))
    lanes = max(baseline.most_lanes, readings.get(Reading.PCIE_LANES, 0))
    return Baseline(counters, links, lanes), found


def was_reset(before: Mapping[str, float], after: Mapping[str, float]) -> bool:
    """The driver starts these counters again when it loads or resets the card."""
    restarted = (Reading.ENERGY, Reading.ECC_UNCORRECTED)
    return any(key in before and key in after and after[key] < before[key] for key in restarted)
