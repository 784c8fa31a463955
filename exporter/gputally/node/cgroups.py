"""Finds the pod and the container in the text of /proc/PID/cgroup."""

import re
from functools import lru_cache

from msgspec import Struct

# The prefix varies with the cgroup driver and namespace, so nothing is anchored to it.
_POD = re.compile(
    r"pod([0-9a-f]{8}(?:[-_][0-9a-f]{4}){3}[-_][0-9a-f]{12}|[0-9a-f]{32})(?![0-9a-f])"
)
_CONTAINER = re.compile(r"(?<![0-9a-f])[0-9a-f]{64}(?![0-9a-f])")


class Cgroup(Struct, frozen=True):
    pod_uid: str = ""
    container_id: str = ""


@lru_cache(maxsize=1024)
def parse_cgroup(text: str) -> Cgroup:
    paths = [line.split(":", 2)[-1] for line in text.splitlines()]
    for path in paths:
        if pod := _POD.search(path):
            container = _CONTAINER.search(path, pod.end())
            return Cgroup(pod[1].replace("_", "-"), container[0] if container else "")
    # In the reader's own pod the path has no pod part.
    return Cgroup("", next((found[-1] for found in map(_CONTAINER.findall, paths) if found), ""))
