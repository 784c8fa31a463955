"""Finds the kinds that a dump lacks although its objects point to them."""

from typing import Any

from gputally.kube.dra import CLAIMS, SLICES
from gputally.kube.kinds import Kind
from gputally.kube.nodes import NODES
from gputally.kube.views import ApiView
from gputally.model.text import join_names
from gputally.schedulers.assembly import KINDS, PODS
from gputally.schedulers.interface import DumpContents
from gputally.schedulers.registry import ADAPTERS


def missing_kinds(view: ApiView) -> str:
    """Returns a warning with the command that makes a whole dump, or "" if the dump is whole."""
    present = [kind for kind in KINDS if view.items(kind)]
    needed = _needed_kinds(view)
    missing = [kind for kind in KINDS if kind in needed and kind not in present]
    if not missing:
        return ""
    wanted = {*present, *missing, *(kind for kind in KINDS if not kind.optional)}
    everything = ",".join(dict.fromkeys(kind.resource for kind in KINDS if kind in wanted))
    names = join_names((kind.resource for kind in missing), len(missing))
    return (
        f"the dump has no {names}, though its"
        f" objects imply them, so figures may be wrong. Get them all with: kubectl get {everything}"
        " -A -o json"
    )


def _needed_kinds(view: ApiView) -> set[Kind[Any]]:
    pods = view.items(PODS)
    pod_keys = frozenset(
        key for pod in pods if not pod.finished for key in (*pod.labels, *pod.annotations)
    )
    dump = DumpContents(view, pod_keys)
    scheduler_needs = [adapter.dump_needs(dump) for adapter in ADAPTERS.values()]
    needed = {kind for needs in scheduler_needs for kind in needs.kinds}
    has_work = any(needs.has_work for needs in scheduler_needs)
    if pods or has_work:
        needed.add(NODES)
    if any(needs.has_pods for needs in scheduler_needs) or (view.items(NODES) and not has_work):
        needed.add(PODS)
    if any(container.claims for pod in pods for container in pod.containers):
        needed.add(CLAIMS)
    if any(claim.devices for claim in view.items(CLAIMS)):
        needed.add(SLICES)
    return needed
