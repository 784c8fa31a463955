"""Device IDs as the kubelet reports them. The form is told from each ID alone."""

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
_TOKEN = re.compile(rf"GPU-{_UUID}-(?:memory-|core-)?[0-9]+")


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


def is_token(text: str) -> bool:
    """Whether this ID only counts a slot, and may name the wrong card."""
    return bool(_TOKEN.fullmatch(text))


def parse_device_id(text: str) -> DeviceId | None:
    replica = _REPLICA.fullmatch(text)
    device = replica["device"] if replica else text
    for form in _FORMS:
        if match := form.fullmatch(device):
            parts = match.groupdict()
            minor, gi, ci = (int(parts[k]) if parts.get(k) else None for k in ("minor", "gi", "ci"))
            uuid, mig_uuid = parts.get("uuid"), parts.get("mig_uuid")
            return DeviceId(device, bool(replica), uuid, mig_uuid, minor, gi, ci)
    return None


def locate(device_id: DeviceId, cards: Sequence[Card]) -> DeviceLocation | None:
    for card in cards:
        named = card.uuid == device_id.uuid or (
            device_id.minor is not None and card.minor == device_id.minor
        )
        if named and device_id.gpu_instance is None:
            return DeviceLocation(card)
        for instance in card.instances:
            in_instance = named and instance.id == device_id.gpu_instance
            if in_instance and device_id.compute_instance is None:
                return DeviceLocation(card, instance)
            for device in instance.devices:
                if device.uuid == device_id.mig_uuid or (
                    in_instance and device.compute_instance == device_id.compute_instance
                ):
                    return DeviceLocation(card, instance, device)
    return None
