"""Refuses the `resources` that the API server would, since a plan would read them as too little."""

from collections.abc import Iterator
from typing import Any

from gputally.kube.quantity import parse_resources

_FIELDS = ("limits", "requests", "claims")
_MOST_DEPTH = 20


def check_resources(spec: object) -> None:
    """`spec` is as it was written. It raises ValueError."""
    for pod in _pod_specs(spec):
        for name in _amounts(pod, "limits") | _amounts(pod, "requests"):
            if "/" in name:
                raise ValueError(f"{name} belongs in a container's resources, and not in the pod's")
        for container in (*pod["containers"], *pod.get("initContainers", ())):
            _check_container(container)


def _pod_specs(value: object, depth: int = 0) -> Iterator[dict[str, Any]]:
    if isinstance(value, dict) and isinstance(value.get("containers"), list):
        yield value
    elif depth < _MOST_DEPTH and isinstance(value, dict | list):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from _pod_specs(inner, depth + 1)


def _amounts(holder: dict[str, Any], field: str) -> dict[str, float]:
    return parse_resources(holder.get("resources", {}).get(field))


def _check_container(container: dict[str, Any]) -> None:
    for field in container.get("resources", {}):
        if field not in _FIELDS:
            raise ValueError(f"resources has no field {field}: amounts go under limits or requests")
    limits, requests = _amounts(container, "limits"), _amounts(container, "requests")
    for name, amount in (limits | requests).items():
        is_device = "/" in name
        if amount < 0 or (is_device and amount % 1):
            raise ValueError(f"{name} must be a whole number, and not below 0")
        if is_device and amount != limits.get(name):
            raise ValueError(f"a request for {name} needs a limit of the same amount")
        if amount > limits.get(name, amount):
            raise ValueError(f"its request for {name} is above its limit")
