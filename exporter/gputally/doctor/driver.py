"""Checks that NVML loads, and that it can read every card."""

from collections.abc import Iterator

from gputally.doctor.checks import Check, CheckStatus
from gputally.model.devices import CardState
from gputally.model.grouping import group_by
from gputally.model.report import NodeReport
from gputally.model.sources import Source
from gputally.model.text import join_names
from gputally.node.collector import Paths
from gputally.node.nvml.loading import FOLDERS, LIBRARY
from gputally.node.nvml.messages import Problem

_RUNTIME = (
    "In a pod, request no GPU: use the preset for your cluster, or set exporter.runtimeClassName"
    " to the NVIDIA runtime's class. Where there is no such runtime, set exporter.driverDirectory."
)
_TOO_EARLY = "If the pod started before the driver, delete it."
_DRIVER_FIXES: dict[str, str] = {
    Problem.NO_DRIVER: "Install or load it on the host, until `nvidia-smi` works there.",
    Problem.VERSION_MISMATCH: (
        "The driver was upgraded. Delete this pod to get the new library. If `nvidia-smi` fails on"
        " the host too, reboot it."
    ),
    Problem.NO_PERMISSION: f"On a host, give this user access to /dev/nvidia*. {_RUNTIME}",
    Problem.UNBINDING: "Ask again in a moment.",
    Problem.UNKNOWN: "Delete this pod: after a systemd reload, only a new container has access.",
}
_SEE_KERNEL_LOG = "Look for NVRM lines in `dmesg`. The node may need a reboot."
_ONLY_SLOW = "If it is only slow, turn persistence mode on, or give a longer --start-timeout."


def driver_checks(report: NodeReport, nvml: Source, paths: Paths) -> Iterator[Check]:
    if report.nvml_released:
        yield Check("driver", CheckStatus.WARNING, nvml.message, "Ask again after the maintenance.")
        return
    if report.card_count and report.card_count.all_lent_out:
        yield Check("driver", CheckStatus.SKIPPED, "every card is kept for a virtual machine")
        return
    if nvml.message == Problem.NO_LIBRARY and report.driver_failed:
        detail = f"{Problem.NO_DRIVER}, and {LIBRARY} was not found"
        fix = f"{_DRIVER_FIXES[Problem.NO_DRIVER]} {_TOO_EARLY}"
        yield Check("driver", CheckStatus.FAILED, detail, fix)
        return
    if nvml.message == Problem.NO_LIBRARY:
        fix = _RUNTIME
        if paths.driver_dir:
            fix = (
                f"It is in none of {', '.join(FOLDERS)} under {paths.driver_dir}: correct"
                " exporter.driverDirectory, or --driver-dir."
            )
        yield Check("library", CheckStatus.FAILED, nvml.message, f"{fix} {_TOO_EARLY}")
        return
    if nvml.message.startswith(f"{LIBRARY} cannot be loaded"):
        fix = "Point exporter.driverDirectory, or --driver-dir, at this machine's own driver."
        yield Check("library", CheckStatus.FAILED, nvml.message, fix)
        return
    yield Check("library", CheckStatus.OK, "libnvidia-ml.so.1 is there")
    if not nvml.up:
        fix = _DRIVER_FIXES.get(nvml.message, f"{_SEE_KERNEL_LOG} {_ONLY_SLOW}")
        yield Check("driver", CheckStatus.FAILED, nvml.message, fix)
        return
    yield Check("driver", CheckStatus.OK, f"version {report.driver.version or 'unknown'}")
    by_state = group_by(report.cards, lambda card: card.state)
    if up := by_state.pop(CardState.UP, []):
        yield Check("cards", CheckStatus.OK, f"{len(up)} of {len(report.cards)} can be read")
    elif not by_state:
        unstarted = report.card_count and report.card_count.missing
        fix = _SEE_KERNEL_LOG if unstarted else _RUNTIME
        yield Check("cards", CheckStatus.FAILED, "the driver shows no card", fix)
    for state, cards in by_state.items():
        fix = _RUNTIME if state == CardState.NO_PERMISSION else _SEE_KERNEL_LOG
        names = join_names([f"GPU {card.index}" for card in cards])
        yield Check("cards", CheckStatus.FAILED, f"{names}: {state.replace('_', ' ')}", fix)
