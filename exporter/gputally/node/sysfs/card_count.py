"""Compares the cards on the PCI bus with those that NVML lists."""

import re
from collections.abc import Collection, Sequence
from enum import Enum, auto

from msgspec import Struct
from msgspec.structs import replace

from gputally.model.devices import Card, CardState
from gputally.model.hardware import CardCount, NodeFinding, NodeReason
from gputally.model.health import Action, Fault, Verdict
from gputally.node.health.log_lines import pci_address
from gputally.node.kubelet import KubeletListing
from gputally.node.sysfs.pci import NVIDIA_DRIVER, BusCard

_UUID = re.compile(r"(?:GPU|MIG)-[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")


class CardAccess(Enum):
    """Says which of the node's cards this process was given. /sys shows all of them anyway."""

    HOST = auto()
    ALL_AT_START = auto()  # a container gets the cards that the driver has when it is created
    SOME = auto()
    UNKNOWN = auto()


class CountContext(Struct, frozen=True):
    """Holds the facts that can explain why NVML does not list a card."""

    access: CardAccess
    nvml_problem: str
    kubelet: KubeletListing | None
    once_lent: Collection[str]  # slots that were kept for a virtual machine while we ran
    failed_starts: Collection[str]  # slots for which the kernel log has RmInitAdapter


def access_of(visible_devices: str, in_container: bool, device_denied: bool) -> CardAccess:
    """`visible_devices` is NVIDIA_VISIBLE_DEVICES, which CDI sets to `void` whatever it gives."""
    if device_denied:
        return CardAccess.SOME
    if visible_devices == "all" or visible_devices.endswith("=all"):
        return CardAccess.ALL_AT_START
    if not visible_devices and not in_container:
        return CardAccess.HOST
    if visible_devices in ("", "void") or visible_devices.startswith("/"):
        return CardAccess.UNKNOWN
    return CardAccess.SOME


def count_cards(
    bus: Sequence[BusCard] | None, cards: Sequence[Card], context: CountContext
) -> CardCount | None:
    # Under WSL or a sandbox, NVML has cards that this bus does not show.
    if bus is None or (not bus and any(card.state == CardState.UP for card in cards)):
        return None
    expected = [card for card in bus if not card.lent_out]
    count = CardCount(expected=len(expected), lent_out=len(bus) - len(expected))
    if context.nvml_problem:
        return replace(count, not_judged="NVML is not being read")
    slots = [pci_address(card.pci_bus_id) for card in cards]
    unlisted = [card for card in expected if card.slot not in slots]
    # A card that NVML lists without a known address may be one of these, and has its own verdict.
    on_bus = {card.slot for card in bus}
    unplaced = sum(
        not slot or (slot not in on_bus and card.state == CardState.UP)
        for slot, card in zip(slots, cards, strict=True)
    )
    if len(unlisted) <= unplaced:
        return replace(count, missing=0)
    doubts = {card: _doubt(card, cards, context) for card in unlisted}
    certain = [card for card, doubt in doubts.items() if not doubt]
    if len(certain) <= unplaced:
        return replace(count, not_judged=next(filter(None, doubts.values())))
    evidence = [_evidence(card, context) for card in certain]
    if unplaced:
        evidence.append(f"NVML does list {unplaced} of these, without saying which")
    return replace(count, missing=len(certain) - unplaced, evidence=tuple(evidence))


def _doubt(card: BusCard, cards: Sequence[Card], context: CountContext) -> str:
    """Returns any reason why the card may be working although NVML does not list it here."""
    access = context.access
    if access is CardAccess.SOME:
        return "this process was given only some of the cards"
    not_started = card.driver != NVIDIA_DRIVER or card.slot in context.failed_starts
    if access is CardAccess.HOST or not_started:
        return ""
    if card.slot in context.once_lent:
        return "a card is back from a virtual machine, and only a new container may get it"
    if access is CardAccess.UNKNOWN and not _sees_what_kubelet_offers(cards, context.kubelet):
        return "this container may have been given only some of the cards"
    return ""


def _sees_what_kubelet_offers(cards: Sequence[Card], kubelet: KubeletListing | None) -> bool:
    """Says whether NVML lists every card that the kubelet's device plugins offer."""
    if kubelet is None:
        return False
    seen = {card.uuid for card in cards}
    seen.update(mig.uuid for card in cards for part in card.instances for mig in part.devices)
    seen.update(f"nvidia{card.minor}" for card in cards)
    offered = " ".join(kubelet.advertised or ())
    return seen.issuperset([*_UUID.findall(offered), *re.findall(r"\bnvidia[0-9]+\b", offered)])


def _evidence(card: BusCard, context: CountContext) -> str:
    if card.slot in context.failed_starts:
        return f"{card.address}: the kernel log says that RmInitAdapter failed"
    return f"{card.address}: bound to {card.driver or 'no driver'}"


def missing_finding(count: CardCount, since: float | None) -> NodeFinding:
    message = f"NVML does not list {count.missing} of the {count.expected} GPUs on the PCI bus"
    return NodeFinding(
        reason=NodeReason.GPU_MISSING,
        verdict=Verdict.FAILED,
        fault=Fault.DRIVER,
        action=Action.REBOOT,
        message=message,
        since=since,
        evidence=count.evidence,
    )
