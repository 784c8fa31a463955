"""The node annotations in which HAMi's and Volcano's device plugins list their cards."""

import re
from collections.abc import Callable, Mapping
from typing import Annotated

import msgspec
from msgspec import Meta, Struct

from gputally.model.allocations import Mode
from gputally.sharing.text import whole_number

_Number = Annotated[int, Meta(ge=0, le=10**9)]

# HAMi puts "NVIDIA-" before the driver's name for the card.
_HAMI_ROW = re.compile(
    r"(?P<id>[^,]+),(?P<count>\d+),(?P<devmem>\d+),(?P<devcore>\d+),(?P<type>[^,]*),-?\d+,"
    r"(?P<health>true|false)(,\d+,(?P<mode>[^,]*))?"
)
_VOLCANO_ROW = re.compile(
    r"(?P<id>[^,]+),(?P<count>\d+),(?P<devmem>\d+),(?P<type>[^,]*),"
    r"(?P<health>true|false)(,(?P<mode>[^,]*))?"
)


class RegisteredCard(Struct, frozen=True):
    """The defaults are Go's zero values, which HAMi's JSON leaves out."""

    uuid: str = msgspec.field(name="id")
    slots: _Number = msgspec.field(name="count", default=0)
    memory: _Number = msgspec.field(name="devmem", default=0)  # Volcano: in factor units
    cores: _Number = msgspec.field(name="devcore", default=0)
    product: str = msgspec.field(name="type", default="")
    healthy: bool = msgspec.field(name="health", default=False)
    mode: str = ""


class Register(Struct, frozen=True):
    mode: Mode
    cards: dict[str, RegisteredCard]  # empty when the annotation is unreadable


def _rows(text: str, form: re.Pattern[str]) -> list[RegisteredCard]:
    cards = []
    for row in filter(None, text.strip().split(":")):
        match = form.fullmatch(row)
        if not match:
            return []
        fields = {"devcore": "100"} | match.groupdict(default="")
        slots, memory, cores = (whole_number(fields[key]) for key in ("count", "devmem", "devcore"))
        if slots is None or memory is None or cores is None:
            return []
        healthy = fields["health"] == "true"
        cards.append(
            RegisteredCard(
                fields["id"], slots, memory, cores, fields["type"], healthy, fields["mode"]
            )
        )
    return cards


def _hami(text: str) -> list[RegisteredCard]:
    if not text.lstrip().startswith("["):
        return _rows(text, _HAMI_ROW)
    try:
        return msgspec.json.decode(text, type=list[RegisteredCard])
    except (ValueError, RecursionError):
        return []


def _volcano(text: str) -> list[RegisteredCard]:
    return _rows(text, _VOLCANO_ROW)


REGISTERS: dict[str, tuple[Mode, Callable[[str], list[RegisteredCard]]]] = {
    "hami.io/node-nvidia-register": (Mode.HAMI, _hami),
    "4pd.io/node-nvidia-register": (Mode.HAMI, _hami),
    "volcano.sh/node-vgpu-register": (Mode.VOLCANO_VGPU, _volcano),
}


def read_register(annotations: Mapping[str, str]) -> Register | None:
    for key, (mode, parse) in REGISTERS.items():
        if annotations.get(key):
            return Register(mode, {card.uuid: card for card in parse(annotations[key])})
    return None
