"""The likely reason in a scheduler's last words on a pod, for when the nodes cannot be judged."""

import re
from collections import Counter

from gputally.model.reasons import Cause, Reason
from gputally.vendors.resource_names import may_be_card

_COUNTED = re.compile(r"(\d+) (Insufficient ([\w./-]*\w)|Too many pods)")
_NO_DEVICES = re.compile(r"cannot allocate all claims|enough resources: GPU")
_RULES = (
    Reason.PLACEMENT_RULES,
    "its rules about other pods or host ports close the nodes that have room",
    "See its affinity, topology spread and host ports.",
)
_VOLUMES = (
    Reason.VOLUME_UNAVAILABLE,
    "a claim of its pods is missing, unbound or tied to other nodes",
    "See `kubectl get pvc`.",
)
_GPUS = (
    Reason.WAITING_FOR_GPUS,
    "no node that it may use has enough free GPUs",
    "Wait for other work to end, or ask for fewer GPUs in a pod.",
)
_HOST = (
    Reason.HOST_RESOURCES,
    "the nodes that have its GPUs lack something else, such as CPU or memory",
    "Wait for other work to end, or ask for less of that.",
)
_DOWN = (
    Reason.NODES_UNAVAILABLE,
    "nodes that it might use are cordoned or unwell",
    "Ask the cluster's administrator about those nodes.",
)
_UNMATCHED = (
    Reason.NO_MATCHING_NODE,
    "its selector, affinity or tolerations rule out every node",
    "Correct its selector, affinity or tolerations.",
)


def reported_cause(said: str) -> Cause:
    # What follows this word is about the pods that could be evicted.
    finding = _finding(said.partition("preemption:")[0])
    if finding is None:
        words = f" The scheduler says: {said}" if said else ""
        message = f"Its pods have no node yet, for a cause that cannot be seen from here.{words}"
        return Cause(Reason.UNKNOWN, message, "See its events.")
    reason, what, advice = finding
    return Cause(reason, f"By the scheduler's last verdict, {what}. It says: {said}", advice)


def _finding(said: str) -> tuple[Reason, str, str] | None:
    """A node is reported under the first filter that refuses it, so the last filter tells most."""
    if re.search(r"affinity rules|topology spread", said):
        return _RULES
    if re.search(r"persistent ?volume|volume node affinity|volume zone", said, re.IGNORECASE):
        return _VOLUMES
    nodes_short: Counter[bool] = Counter()
    for count, _, resource in _COUNTED.findall(said):
        nodes_short[may_be_card(resource)] = max(nodes_short[may_be_card(resource)], int(count))
    if nodes_short[False] > nodes_short[True]:
        return _HOST
    if nodes_short[True] or _NO_DEVICES.search(said):
        return _GPUS
    if "free ports" in said:
        return _RULES
    if re.search(r"were unschedulable|node\.kubernetes\.io/", said):
        return _DOWN
    return _UNMATCHED if re.search(r"untolerated taint|node affinity", said) else None
