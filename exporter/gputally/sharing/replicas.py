"""Time-slicing and MPS: a holder's share is its replicas over those advertised."""

from msgspec.structs import replace

from gputally.model.allocations import Allocation, Mode
from gputally.model.objects import Node
from gputally.sharing.text import whole_number

_STRATEGY_LABELS = ("nvidia.com/gpu.sharing-strategy", "cloud.google.com/gke-gpu-sharing-strategy")


def labelled_mps(node: Node) -> bool:
    return any(node.labels.get(key) == "mps" for key in _STRATEGY_LABELS)


def _renames_shared(node: Node, resource: str) -> bool:
    """A capacity of 0 is a kubelet that has just restarted, or a name that is no longer used."""
    capacity = node.capacity.get(f"{resource}.shared")
    # Feature discovery marks the product only where shared cards keep the plain name.
    plain = node.labels.get(f"{resource}.product", "").endswith("-SHARED")
    return bool(capacity) or (capacity == 0 and not plain)


def labelled_replicas(node: Node, resource: str) -> int | None:
    if _renames_shared(node, resource):
        return 1  # the shared cards were renamed, so these are the others
    keys = (
        f"{resource}.replicas",
        f"{resource.removesuffix('.shared')}.replicas",
        "cloud.google.com/gke-max-shared-clients-per-gpu",
    )
    return next(filter(None, (whole_number(node.labels.get(key, "")) for key in keys)), None)


def portion(whole: Allocation, held: int, replicas: int, node: Node, mps_seen: bool) -> Allocation:
    fraction = min(1.0, held / replicas)
    if labelled_mps(node):  # the device plugin then gives each replica an equal, enforced part
        memory = whole.memory_limit_bytes
        limit, cores = (int(memory * fraction) if memory else None), whole.share * fraction
    else:
        limit, cores = None, None
    return replace(
        whole,
        mode=Mode.MPS if mps_seen or labelled_mps(node) else Mode.TIME_SLICING,
        share=whole.share * fraction,
        memory_limit_bytes=limit,
        core_limit=cores,
        slots=held,
    )
