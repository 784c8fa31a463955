"""Volcano vGPU: as HAMi, but memory is in units of a factor that no annotation states."""

from gputally.model.allocations import Allocation, Holder, Mode
from gputally.model.devices import MIB
from gputally.model.objects import Pod
from gputally.sharing import vgpu
from gputally.sharing.shares import vgpu_share
from gputally.sharing.site import Site

ANNOTATION = "volcano.sh/vgpu-ids-new"
CARDS = "volcano.sh/vgpu-number"
MEMORY = "volcano.sh/vgpu-memory"
MEMORY_PERCENT = "volcano.sh/vgpu-memory-percentage"
CORES = "volcano.sh/vgpu-cores"


def allocations(pod: Pod, site: Site) -> list[Allocation] | None:
    if ANNOTATION not in pod.annotations:
        return None
    found = []
    for entry in vgpu.read_entries(pod, ANNOTATION, (CARDS, MEMORY, MEMORY_PERCENT)):
        holder = Holder(pod.namespace, pod.name, entry.container.name)
        for piece in entry.slices:
            share = vgpu_share(piece.memory, card_units(site, piece.uuid), piece.core_limit)
            unit = unit_bytes(site, piece.uuid)
            limit = piece.memory * unit if unit and piece.memory else None
            held = Allocation(holder, piece.uuid, Mode.VOLCANO_VGPU, share, limit, piece.core_limit)
            found.append(vgpu.in_instance(held, site) if piece.mig else held)
    return found


def card_units(site: Site, uuid: str = "") -> int | None:
    registered = site.register.cards if site.register else {}
    card = registered.get(uuid) or next(iter(registered.values()), None)
    return card.memory if card else None


def unit_bytes(site: Site, uuid: str = "") -> int | None:
    """The memory factor, inferred from the card's real size."""
    physical, units = site.card_memory(uuid), card_units(site, uuid)
    factor = round(physical / MIB / units) if physical and units else 0
    return factor * MIB if 0 < factor <= 1024 else None
