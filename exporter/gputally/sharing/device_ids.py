"""Reads the device IDs that the kubelet reports. An ID's own text shows which form it has."""

import re
from collections.abc import Sequence

from msgspec import Struct

from gputally.model.devices import Card, MigDevice, MigInstance

_UUID = r"[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}"
_NUMBER = r"[0-9]{1,6}"
_REPLICA = re.compile(rf"(?P<device>.+)(?:::|/vgpu){_NUMBER}")
_FORMS = (
    re.compile(rf"(?P<uuid>GPU-{_UUID})"),
    re.compile(rf"(?P<mig_uuid>MIG-{_UUID})"),
    re.compile(rf"MIG-(?P<uuid>GPU-{_UUID})/(?P<gi>{_NUMBER})/(?P<ci>{_NUMBER})"),
    re.compile(rf"nvidia(?P<minor>{_NUMBER})(?:/gi(?P<gi>{_NUMBER}))?"),
)
# HAMi and Volcano advertise these, and then mount whichever card their scheduler chose.
_SLOT_ID = re.compile(rf"GPU-{_UUID}-(?:memory-|core-)?[0-9]+")


class DeviceId(Struct, frozen=True):
    device: str  # the ID without its replica number
    replicated: bool
    uuid: str | None = None
    mig_uuid: str | None = None
    minor: int | None = None
    gpu_instance: int | None = None
    compute_instance: int | None = None


class DeviceLocation(Struct, frozen=True):
    """A card, or a GPU instance of it, or one compute instance of that."""

    card: Card
    instance: MigInstance | None = None
    device: MigDevice | None = None


def is_slot_id(text: str) -> bool:
    """Whether this ID only counts a slot, and may name the wrong card."""
    return bool(_SLOT_ID.fullmatch(text))


def parse_device_id(text: str) -> DeviceId | None:
    replica = _REPLICA.fullmatch(text)
    device = replica["device"] if replica else text
    for form in _FORMS:
        if match := form.fullmatch(device):
            parts = match.groupdict()
            return DeviceId(
                device,
                replicated=bool(replica),
                uuid=parts.get("uuid"),
                mig_uuid=parts.get("mig_uuid"),
                minor=_optional_int(parts.get("minor")),
                gpu_instance=_optional_int(parts.get("gi")),
                compute_instance=_optional_int(parts.get("ci")),
            )
    return None


def _optional_int(digits: str | None) -> int | None:
    return int(digits) if digits else None


def locate(device_id: DeviceId, cards: Sequence[Card]) -> DeviceLocation | None:
    for card in cards:
        is_its_card = card.uuid == device_id.uuid or (
            device_id.minor is not None and card.minor == device_id.minor
        )
        if is_its_card and device_id.gpu_instance is None:
            return DeviceLocation(card)
        for instance in card.instances:
            in_instance = is_its_card and instance.id == device_id.gpu_instance
            if in_instance and device_id.compute_instance is None:
                return DeviceLocation(card, instance)
            for device in instance.devices:
                if device.uuid == device_id.mig_uuid or (
                    in_instance and device.compute_instance == device_id.compute_instance
                ):
                    return DeviceLocation(card, instance, device)
    return None
