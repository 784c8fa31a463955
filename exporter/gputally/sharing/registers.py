"""A register is the list of cards that a slicing device plugin publishes for its node."""

import re
from typing import Annotated

import msgspec
from msgspec import Meta, Struct

from gputally.vendors.label_values import whole_number

_RegisterNumber = Annotated[int, Meta(ge=0, le=10**9)]


class RegisteredCard(Struct, frozen=True):
    """The JSON names are HAMi's, and the defaults are Go's zero values, which it leaves out."""

    uuid: str = msgspec.field(name="id")  # empty where the node only says how many cards it has
    slots: _RegisterNumber = msgspec.field(name="count", default=0)
    memory: _RegisterNumber = msgspec.field(name="devmem", default=0)  # in the mode's own unit
    cores: _RegisterNumber = msgspec.field(name="devcore", default=0)  # in percent
    product: str = msgspec.field(name="type", default="")
    healthy: bool = msgspec.field(name="health", default=False)
    mode: str = ""
    cordoned: bool = False  # It keeps its pods and takes no new ones. No register says this itself.
    minor: int | None = None  # the number by which pods name it, where they give no UUID


class Register(Struct, frozen=True):
    mode: str  # the name of the sharing mode
    cards: dict[
        str, RegisteredCard
    ]  # by UUID or else position, and empty if the list is unreadable
    vendor: str = ""  # empty if the mode does not say


def read_rows(text: str, row_form: re.Pattern[str]) -> list[RegisteredCard]:
    """Reads rows that end in colons. If one is unreadable, the others are not trusted either."""
    cards = []
    for row in filter(None, text.strip().split(":")):
        match = row_form.fullmatch(row)
        if not match:
            return []
        fields = {"devcore": "100"} | match.groupdict(default="")
        slots, memory, cores = (whole_number(fields[key]) for key in ("count", "devmem", "devcore"))
        if slots is None or memory is None or cores is None:
            return []
        cards.append(
            RegisteredCard(
                uuid=fields["id"],
                slots=slots,
                memory=memory,
                cores=cores,
                product=fields["type"],
                healthy=fields["health"] == "true",
                mode=fields["mode"],
            )
        )
    return cards
