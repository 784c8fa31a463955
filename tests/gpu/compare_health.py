"""Holds the exporter's verdict against the signs of a fault that nvidia-smi shows."""

from tests.gpu.judging import CardCheck, Outcome
from tests.gpu.readings import ROWS

_VERDICTS = ("healthy", "degraded", "failed")
_RETIRED_PAGE_LIMIT = 63


def check_health(seen):
    shown = [{row.name: row.read(snapshot) for row in ROWS} for snapshot in seen.snapshots]
    verdicts = [_least_verdict(values) for values in shown]
    served = seen.label("gpu_health_info", "verdict")

    def result(outcome, why=""):
        return CardCheck("health verdict", outcome, served, verdicts[-1], why)

    if verdicts[-1] is None:
        return result(Outcome.NOT_COMPARABLE, "nvidia-smi shows no sign of health either way")
    if len(set(verdicts)) > 1:
        return result(Outcome.NOT_COMPARABLE, "it moved while it was read")
    if served == verdicts[-1]:
        return result(Outcome.AGREES)
    if served not in _VERDICTS or _VERDICTS.index(served) < _VERDICTS.index(verdicts[-1]):
        return result(Outcome.DIFFERS, "the exporter misses what nvidia-smi shows")
    reason = seen.label("gpu_health_info", "reason")
    signs = [_signs(values).get(reason) for values in shown]
    if any(signs):
        return CardCheck("health verdict", Outcome.AGREES, served, reason)
    if None in signs:
        return result(Outcome.NOT_COMPARABLE, f"nvidia-smi cannot confirm or deny {reason}")
    return result(Outcome.DIFFERS, f"nvidia-smi shows no sign of {reason}")


def _least_verdict(values):
    """Judges only the faults that count at once. The others count only after a wait."""
    signs = _signs(values)
    failed = ("row_remap_failed", "sram_threshold", "retired_pages")
    failed += ("recovery_reset", "recovery_reboot")
    degraded = ("row_remap_pending", "retirement_pending", "recovery_drain")
    if any(signs[reason] for reason in failed):
        return "failed"
    if any(signs[reason] for reason in degraded):
        return "degraded"
    return "healthy" if any(sign is not None for sign in signs.values()) else None


def _signs(values):
    """Says whether nvidia-smi shows the sign of each reason, with None where it cannot tell."""

    def holds(test, *names):
        given = [values[name] for name in names]
        return None if None in given else bool(test(*given))

    def any_set(*names):
        return holds(lambda *given: any(given), *names)

    return {
        **dict.fromkeys(
            ("lost", "failing", "unresponsive", "stuck"),
            holds(lambda _: False, "memory_total_bytes"),
        ),
        "row_remap_failed": any_set("row_remap_failed"),
        "row_remap_pending": any_set("row_remap_pending"),
        "sram_threshold": any_set("sram_threshold_exceeded"),
        "retirement_pending": any_set("page_retirement_pending"),
        "retired_pages": holds(
            lambda single, double: single + double >= _RETIRED_PAGE_LIMIT,
            "retired_pages_single_bit_total",
            "retired_pages_double_bit_total",
        ),
        "recovery_reset": holds(lambda action: action in (1, 4), "recovery_action"),
        "recovery_reboot": holds(lambda action: action == 2, "recovery_action"),
        "recovery_drain": holds(lambda action: action == 3, "recovery_action"),
        "ecc_uncorrected": any_set("ecc_uncorrected_errors_total"),
        "thermal_throttle": any_set("throttled sw_thermal", "throttled hw_thermal"),
        "power_brake": any_set("throttled power_brake"),
        "pcie_replays": any_set("pcie_replays_total"),
        "pcie_downgraded": holds(
            lambda generation, best, lanes, widest: generation < best or lanes < widest,
            *("pcie_generation", "pcie_max_generation", "pcie_lanes", "pcie_max_lanes"),
        ),
        "nvlink_down": holds(lambda active, links: active < links, "nvlinks_active", "nvlinks"),
        "nvlink_errors": any_set(
            "nvlink_replays_total", "nvlink_recoveries_total", "nvlink_crc_errors_total"
        ),
        "fabric_not_ready": holds(lambda state: state != 3, "fabric_state"),
        "fabric_unhealthy": holds(lambda health, _: health == 2, "fabric_health", "fabric_status"),
        "nvlinks_inactive": holds(lambda active: not active, "nvlinks_active"),
        "fabric_limited": holds(lambda health: health == 3, "fabric_health"),
    }
