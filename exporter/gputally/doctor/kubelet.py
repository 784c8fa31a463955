"""Checks that the cards' allocations can be read from the kubelet and the API server."""

from collections.abc import Iterator

from gputally.doctor.checks import REPORT_IT, Check, CheckStatus
from gputally.model.allocations import Obstacle, Unresolved
from gputally.model.grouping import group_by
from gputally.model.report import NodeReport
from gputally.model.sources import Source
from gputally.model.text import join_names

_NEW_MIG_DEVICE = (
    "A container gets only the MIG devices that exist when it is created. If the layout has changed"
    " since, delete the exporter's pod. If that does not help, restart the device plugin."
)
_OBSTACLE_FIXES: dict[str, str] = {
    Obstacle.NEEDS_API: "Set exporter.apiAccess=true, or give --kubeconfig.",
    Obstacle.UNKNOWN_DEVICE: (
        "Let the exporter see every card (NVIDIA_VISIBLE_DEVICES=all), or restart the device plugin"
        " if the cards or their MIG layout have changed."
    ),
    Obstacle.REPLICAS_UNKNOWN: "Restart the device plugin.",
    Obstacle.LISTED_TWICE: "Delete the pod that has finished, or set exporter.apiAccess=true.",
    Obstacle.CARD_NOT_SEEN: "This clears when the container starts a process on its card.",
}


def socket_check(kubelet: Source) -> Check:
    if kubelet.up:
        return Check("kubelet socket", CheckStatus.OK, "it lists the pods")
    if "Permission denied" in kubelet.message:
        fix = "Run as UID 0. It needs no capability."
    elif "cannot open" in kubelet.message:
        fix = (
            "See that the kubelet runs. If its --root-dir is not /var/lib/kubelet, set"
            " exporter.kubeletDirectory, or give --kubelet-socket."
        )
    else:
        fix = (
            "See that the kubelet runs and reaches the API server. Mount the socket's directory,"
            " not the file: a restart replaces it."
        )
    return Check("kubelet socket", CheckStatus.FAILED, kubelet.message, fix)


def api_checks(sources: dict[str, Source]) -> Iterator[Check]:
    if "api_server" not in sources:
        yield Check(
            "RBAC", CheckStatus.SKIPPED, "no API access, which only some sharing modes need"
        )
        return
    down = [sources[name] for name in ("api_server", "dra") if name in sources]
    down = [source for source in down if not source.up]
    if not down:
        yield Check("RBAC", CheckStatus.OK, "it can read its node and that node's pods")
    for source in down:
        if "answered 403" in source.message:
            fix = "Allow list and watch on nodes, pods, resourceclaims and resourceslices."
            yield Check("RBAC", CheckStatus.FAILED, source.message, fix)
        else:
            fix = "Check the node's name, the credentials, and the network path to the API server."
            yield Check("API server", CheckStatus.FAILED, source.message, fix)


def allocation_checks(report: NodeReport) -> Iterator[Check]:
    if report.unresolved is None or not report.cards:
        return
    if not report.unresolved:
        yield Check("allocations", CheckStatus.OK, "each is on a known card")
    for reason, found in group_by(report.unresolved, lambda unresolved: unresolved.reason).items():
        pods = join_names(sorted({"/".join(unresolved.holder.pod_key) for unresolved in found}))
        status = CheckStatus.WARNING if reason == Obstacle.CARD_NOT_SEEN else CheckStatus.FAILED
        detail = f"{pods}: {reason}: {found[0].detail}"
        fix = _OBSTACLE_FIXES.get(reason, REPORT_IT)
        unseen_mig = any(map(_is_unseen_mig_device, found))
        yield Check("allocations", status, detail, _NEW_MIG_DEVICE if unseen_mig else fix)


def _is_unseen_mig_device(unresolved: Unresolved) -> bool:
    """The detail is the kubelet's ID, which on GKE is like nvidia0/gi3."""
    is_mig = unresolved.detail.startswith("MIG-") or "/gi" in unresolved.detail
    return unresolved.reason == Obstacle.UNKNOWN_DEVICE and is_mig
