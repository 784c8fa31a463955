"""Refuses what kubectl or the API server would, since a plan would promise that it starts.

Each check raises ValueError.
"""

import re
from collections.abc import Iterator, Sequence
from difflib import get_close_matches
from typing import Any

from gputally.kube.kinds import Metadata
from gputally.kube.quantity import parse_resources

_FIELDS = ("limits", "requests", "claims")
_MOST_DEPTH = 20
_LONGEST_JOB_NAME = 63
_BUILT_IN = {"": "v1", "apps": "apps/v1", "batch": "batch/v1"}
_LABEL = "[a-z0-9]([-a-z0-9]{0,251}[a-z0-9])?"
_OF_THE_POD = ("nodeSelector", "tolerations", "affinity")
# Newer releases add fields, so only what looks like a slip for one of these is refused.
_POD_FIELDS = (
    *(*_OF_THE_POD, "nodeName", "schedulerName", "priorityClassName", "runtimeClassName"),
    *("containers", "initContainers", "resources", "resourceClaims", "volumes", "hostNetwork"),
    "topologySpreadConstraints",
)


def check_names(metadata: Metadata, group_and_kind: tuple[str, str]) -> None:
    if not metadata.name:
        raise ValueError("it has no metadata.name")
    if not all(re.fullmatch(_LABEL, part) for part in metadata.name.split(".")):
        raise ValueError("its name can have only lower-case letters, digits, `-` and `.`")
    if group_and_kind == ("batch", "Job") and len(metadata.name) > _LONGEST_JOB_NAME:
        raise ValueError(f"the name of a Job can have at most {_LONGEST_JOB_NAME} characters")
    if not re.fullmatch(_LABEL, metadata.namespace):
        raise ValueError(f"{metadata.namespace!r} cannot be the name of a namespace")


def check_spec(version: str, kind: str, spec: dict[str, Any]) -> None:
    """`spec` is as it was written."""
    served = _BUILT_IN.get(version.rpartition("/")[0], version)
    if version != served:
        raise ValueError(f"its apiVersion must be {served}")
    if kind != "Pod":
        _check_absent(spec, _OF_THE_POD, "spec", "the spec of its pod template")
    for pod in _pod_specs(spec):
        _check_spelling(pod, _POD_FIELDS, "a pod")
        if (version, pod.get("restartPolicy")) == ("batch/v1", "Always"):
            raise ValueError("the restartPolicy of a Job's pods must be Never or OnFailure")
        for name in _amounts(pod, "limits") | _amounts(pod, "requests"):
            if "/" in name:
                raise ValueError(f"{name} belongs in a container's resources, and not in the pod's")
        for container in (*pod["containers"], *pod.get("initContainers", ())):
            _check_container(container)


def _check_absent(written: dict[str, Any], fields: Sequence[str], where: str, right: str) -> None:
    for field in fields:
        if field in written:
            raise ValueError(f"{where} has no field {field}: it belongs in {right}")


def _check_spelling(written: dict[str, Any], fields: Sequence[str], where: str) -> None:
    for field in written:
        if field not in fields and (meant := get_close_matches(field, fields, n=1, cutoff=0.8)):
            raise ValueError(f"{where} has no field {field}. Did you mean {meant[0]}?")


def _pod_specs(value: object, depth: int = 0) -> Iterator[dict[str, Any]]:
    if isinstance(value, dict) and isinstance(value.get("containers"), list):
        yield value
    elif depth < _MOST_DEPTH and isinstance(value, dict | list):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from _pod_specs(inner, depth + 1)


def _amounts(holder: dict[str, Any], field: str) -> dict[str, float]:
    return parse_resources(holder.get("resources", {}).get(field))


def _check_container(container: dict[str, Any]) -> None:
    _check_spelling(container, ("resources",), "a container")
    _check_absent(container, ("limits", "requests"), "a container", "its resources")
    _check_absent(container, _OF_THE_POD, "a container", "the pod's spec")
    for field in container.get("resources", {}):
        if field not in _FIELDS:
            raise ValueError(f"resources has no field {field}: amounts go under limits or requests")
    limits, requests = _amounts(container, "limits"), _amounts(container, "requests")
    for name, amount in (limits | requests).items():
        is_device = "/" in name and "kubernetes.io/" not in name
        if amount < 0 or (is_device and amount % 1):
            raise ValueError(f"{name} must be a whole number, and not below 0")
        if is_device and amount != limits.get(name):
            raise ValueError(f"a request for {name} needs a limit of the same amount")
        if amount > limits.get(name, amount):
            raise ValueError(f"its request for {name} is above its limit")
