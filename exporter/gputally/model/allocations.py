"""Who has been given which part of which card."""

from enum import StrEnum, auto
from typing import Annotated

from msgspec import Meta, Struct

from gputally.model.devices import Count

Amount = Annotated[float, Meta(ge=0, le=1e6)]


class Holder(Struct, frozen=True, order=True, gc=False):
    namespace: str
    pod: str
    container: str

    @property
    def pod_key(self) -> tuple[str, str]:
        return self.namespace, self.pod


class Allocation(Struct, frozen=True, omit_defaults=True, gc=False):
    """What every sharing mode yields."""

    holder: Holder
    uuid: str  # empty when the amount is known and the card is not
    mode: str  # the name of one of `sharing.known_modes.MODES`
    share: Amount
    memory_limit_bytes: Count | None = None
    core_limit: Amount | None = None
    slots: Count = 1
    gpu_instances: tuple[int, ...] = ()


class Obstacle(StrEnum):
    """Why an allocation cannot be put on a card."""

    UNKNOWN_ID_FORM = auto()
    UNKNOWN_DEVICE = auto()
    LISTED_TWICE = auto()
    REPLICAS_UNKNOWN = auto()
    NEEDS_API = auto()
    UNREADABLE_ANNOTATION = auto()
    CARD_NOT_SEEN = auto()


class Unresolved(Struct, frozen=True):
    holder: Holder
    reason: str
    detail: str
    cards: tuple[str, ...] | None = None  # those it may be on; None is any


class Offer(Struct, frozen=True, omit_defaults=True, gc=False):
    """What one card offers to the scheduler."""

    slots: Count | None = None
    memory_bytes: Count | None = None
    cores: Amount | None = None
