"""Judges a card's NVLinks and its membership of the NVSwitch fabric."""

from collections.abc import Sequence

from gputally.model.devices import Absence, Card, Reading

_JOINING, _JOINED = (1, 2), 3
_UNHEALTHY, _LIMITED = 2, 3
# The health mask has two bits for each condition: 0 is unsupported, 1 is true and 2 is false.
_REDUCED_BANDWIDTH_SHIFT, _UNHEALTHY_ROUTE_SHIFT = 0, 4
_FABRIC_REASONS = ("fabric_not_ready", "fabric_unhealthy", "fabric_limited")


def states(card: Card, most_links: float, neighbours: Sequence[Card]) -> dict[str, bool]:
    """Says whether each condition holds. `neighbours` are the cards of the same node."""
    if card.mig_slices:
        # MIG uses no NVLink. The driver suspends joining the fabric, and runs CUDA without it.
        return dict.fromkeys(("nvlink_down", "nvlinks_inactive", *_FABRIC_REASONS), False)
    return _links(card, most_links, neighbours) | _fabric(card)


def _links(card: Card, most_links: float, neighbours: Sequence[Card]) -> dict[str, bool]:
    found = {}
    active = card.readings.get(Reading.NVLINKS_ACTIVE)
    if active is not None:
        found["nvlink_down"] = active < most_links
    # A driver may also say that a card with no link up has no NVLink at all.
    if active is not None or card.missing.get(Reading.NVLINKS_ACTIVE) == Absence.NOT_SUPPORTED:
        # With vGPU, it is the hypervisor that decides which cards are linked.
        found["nvlinks_inactive"] = (
            not active
            and card.virtualization not in ("vgpu_host", "vgpu_guest")
            and any(peer.name == card.name and _linked_to_switch(peer) for peer in neighbours)
        )
    return found


def _linked_to_switch(card: Card) -> bool:
    """A switched board links every card, whereas bridges can leave one out on purpose."""
    readings = card.readings
    switched = readings.get(Reading.NVSWITCH_LINKS) or Reading.FABRIC_STATE in readings
    return bool(switched and readings.get(Reading.NVLINKS_ACTIVE))


def _fabric(card: Card) -> dict[str, bool]:
    readings = card.readings
    if Reading.FABRIC_STATE not in readings:
        return {}
    state = readings[Reading.FABRIC_STATE]
    if summary := readings.get(Reading.FABRIC_HEALTH):
        unhealthy, limited = summary == _UNHEALTHY, summary == _LIMITED
    else:
        mask = int(readings.get(Reading.FABRIC_HEALTH_MASK, 0))
        unhealthy = _is_true(mask, _UNHEALTHY_ROUTE_SHIFT)
        limited = _is_true(mask, _REDUCED_BANDWIDTH_SHIFT)
    refused = bool(readings.get(Reading.FABRIC_STATUS))
    return {
        # A hypervisor activates a card's partition only for a VM, which we cannot see coming.
        "fabric_not_ready": state in _JOINING and card.virtualization != "vgpu_host",
        "fabric_unhealthy": state == _JOINED and (refused or unhealthy),
        "fabric_limited": state == _JOINED and limited,
    }


def _is_true(mask: int, shift: int) -> bool:
    return (mask >> shift) & 0b11 == 1
