"""The table of rules behind every health verdict. The configuration file can override any rule."""

from collections.abc import Mapping
from typing import Annotated

from msgspec import Meta, Struct
from msgspec.structs import asdict, replace

from gputally.model.health import OUT_OF_SERVICE, Action, Fault, Verdict

Duration = Annotated[float, Meta(ge=0, le=366 * 86400)]

_HOLD_SECONDS = 600
_HOLD_UNTIL_RESET_SECONDS = 86400


class Rule(Struct, frozen=True):
    verdict: Verdict
    fault: Fault
    action: Action
    meaning: str
    after_seconds: float = 0  # A state must last this long before it counts.
    hold_seconds: float | None = None  # An event counts for this long.

    @property
    def hold(self) -> float:
        if self.hold_seconds is not None:
            return self.hold_seconds
        return _HOLD_UNTIL_RESET_SECONDS if self.action in OUT_OF_SERVICE else _HOLD_SECONDS


class Override(Struct, frozen=True, forbid_unknown_fields=True):
    verdict: Verdict | None = None
    fault: Fault | None = None
    action: Action | None = None
    meaning: str | None = None
    after_seconds: Duration | None = None
    hold_seconds: Duration | None = None


UNKNOWN_XID = "xid_unknown"
EXPORTER_WARNING, EXPORTER_FAILURE = "exporter_warning", "exporter_failure"

# A key is a reason, or some Xid codes. A value has the verdict, fault and action, then the meaning,
# and then any seconds for which a state must last before it counts.
_TABLE: dict[str | tuple[int, ...], tuple[str, str] | tuple[str, str, int]] = {
    "lost": ("failed hardware reboot", "The card is off the bus, or no longer listed"),
    "reset_required": ("failed driver reset", "The driver refuses calls until a reset"),
    "failing": ("failed driver reset", "The card answers every call with an error"),
    "unresponsive": ("degraded driver none", "A call to the card has not returned"),
    "stuck": ("failed driver reset", "The card has stayed unresponsive", 120),
    "recovery_reset": ("failed driver reset", "The driver asks for a reset"),
    "recovery_reboot": ("failed driver reboot", "The driver asks for a reboot"),
    "recovery_drain": ("degraded driver restart_job", "The driver asks to stop peer traffic"),
    "recovery_other": ("degraded driver none", "The driver asks for another recovery action"),
    "row_remap_pending": ("degraded hardware reset", "A memory row is remapped at the next reset"),
    "row_remap_failed": ("failed hardware replace", "A memory row could not be remapped"),
    "sram_threshold": ("failed hardware replace", "SRAM errors are over the driver's threshold"),
    "retirement_pending": ("degraded hardware reset", "A memory page is retired at the next reset"),
    "retired_pages": ("failed hardware replace", "63 or more memory pages are retired"),
    "ecc_uncorrected": ("degraded hardware reset", "A new uncorrectable memory error"),
    "thermal_throttle": ("degraded hardware none", "Heat has been lowering the clocks", 360),
    "power_brake": ("degraded hardware none", "The power brake has been lowering the clocks", 360),
    "pcie_downgraded": ("degraded hardware none", "The PCIe link is below its best under load", 60),
    "pcie_replays": ("degraded hardware none", "More PCIe replays than the link allows"),
    "nvlink_down": ("degraded hardware none", "An NVLink that was up is down", 60),
    "nvlinks_inactive": ("degraded hardware none", "No NVLink is up, unlike on its peers", 300),
    "nvlink_errors": ("degraded hardware none", "NVLink errors are rising"),
    "nvlink_fatal": ("failed hardware reset", "The kernel log calls an NVLink 5 error fatal"),
    "nvswitch_fatal": ("degraded hardware restart_job", "An NVSwitch logged a fatal SXid"),
    "fabric_not_ready": ("failed driver reset", "The card has not joined the NVLink fabric", 600),
    "fabric_unhealthy": ("failed hardware reset", "The NVLink fabric reports a failure", 60),
    "fabric_limited": ("degraded hardware none", "The NVLink fabric has limited capacity", 60),
    EXPORTER_WARNING: ("degraded hardware none", "The vendor's exporter reports an alarm"),
    EXPORTER_FAILURE: ("failed hardware none", "The vendor's exporter calls the card unhealthy"),
    (13,): ("healthy application restart_job", "Engine exception"),
    (31,): ("healthy application restart_job", "Memory page fault"),
    (8, 11, 25, 32, 68, 69): ("healthy application restart_job", "Channel or decoder error"),
    (39, 40, 41, 70, 71, 72, 75, 76, 77, 85, *range(126, 136)): (
        "healthy application restart_job",
        "Copy engine error",
    ),
    (60, 82, 83, 84, 86, 88, 89, *range(96, 106), 139): (
        "healthy application restart_job",
        "Video, JPEG or optical flow engine error",
    ),
    (80,): ("healthy application restart_job", "Corrupted data was sent to the card"),
    (37, 38, 44, 66, 67): ("healthy driver none", "Driver or firmware error that needs no action"),
    (93,): ("healthy hardware none", "The InfoROM is over its wear limit"),
    (106, 107): ("healthy none none", "Test message"),
    (121,): ("healthy hardware none", "Error on the link to the CPU that needs no action"),
    (137,): ("healthy application none", "NVLink privilege error"),
    (141, 152, 153): ("healthy driver none", "Fast path or DLA error that needs no action"),
    (157, 160, 161): (
        "healthy hardware none",
        "A resource or channel was retired, or failed to be",
    ),
    (43,): ("healthy application none", "Channel stopped"),
    (45,): ("healthy none none", "Channel clean-up, after another error or a killed process"),
    (48, 171, 172): ("failed hardware reset", "Uncorrectable ECC error"),
    (63,): ("healthy hardware none", "Row remap recorded"),
    (64,): ("failed hardware reset", "Row remap failed"),
    (92,): ("degraded hardware none", "Many corrected ECC errors"),
    (94,): ("degraded hardware restart_job", "Contained memory error"),
    (95, 140): ("failed hardware reset", "Uncontained or unrecovered memory error"),
    (46, 62, 109, 158): ("failed driver reset", "Timeout or controller halt"),
    (119, 120): ("failed driver reset", "GSP firmware timeout or error"),
    (110, 136, 143, 155, 156): ("failed hardware reset", "Security, link or start-up error"),
    (74,): ("failed hardware reset", "NVLink error"),
    # NVML's event has no severity, so the log's `Fatal` or a recovery action decides.
    tuple(range(144, 151)): ("healthy hardware none", "NVLink 5 error"),
    (79,): ("failed hardware reboot", "The card fell off the bus"),
    (54,): ("failed hardware reboot", "Auxiliary power is missing: inspect the cables"),
    (154,): ("healthy none none", "The driver's recovery action changed"),
    UNKNOWN_XID: ("degraded driver none", "An Xid that this table does not know"),
}


def xid_reason(code: int) -> str:
    return f"xid_{code}"


def _rule(judgement: str, meaning: str, after_seconds: int = 0) -> Rule:
    verdict, fault, action = judgement.split()
    return Rule(Verdict(verdict), Fault(fault), Action(action), meaning, after_seconds)


DEFAULT_RULES = {
    reason: _rule(*row)
    for key, row in _TABLE.items()
    for reason in ([key] if isinstance(key, str) else map(xid_reason, key))
}


def with_overrides(overrides: Mapping[str, Override]) -> dict[str, Rule]:
    rules = dict(DEFAULT_RULES)
    for reason, override in overrides.items():
        changes = {key: value for key, value in asdict(override).items() if value is not None}
        rules[reason] = replace(rules.get(reason, DEFAULT_RULES[UNKNOWN_XID]), **changes)
    return rules


def rules_reference() -> str:
    """Returns the text of the page that lists the default rules."""
    lines = [
        "# Health rules\n",
        "<!-- Written from exporter/gputally/config/health_rules.py by `make generate`. -->\n",
        "The defaults behind each verdict. [Health](health.md) says how to override them.",
        "Xid meanings and first actions follow NVIDIA's Xid catalog; the rest is our reading.\n",
        "| Reason | Verdict | Fault | Action | After | Meaning |",
        "|---|---|---|---|---|---|",
    ]
    for key, row in _TABLE.items():
        reasons = [key] if isinstance(key, str) else map(xid_reason, key)
        rule = _rule(*row)
        after = f"{rule.after_seconds:g} s" if rule.after_seconds else ""
        cells = (rule.verdict, rule.fault, rule.action, after, rule.meaning)
        lines.append(f"| {', '.join(f'`{reason}`' for reason in reasons)} | {' | '.join(cells)} |")
    return "\n".join(lines) + "\n"
