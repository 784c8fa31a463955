"""The room on a card, and what a pod asks of it, in terms that every slicing mode shares."""

from msgspec import Struct


class CardRoom(Struct, frozen=True):
    """What is left on one card. Memory and cores are fractions, in which 1 is the card."""

    memory: float
    cores: float
    slots: float
    uuid: str = ""
    size: float = 0  # all of its memory, in the mode's own unit
    offered_cores: float = 1
    holders: int = 0  # containers


class Slice(Struct, frozen=True):
    """One container's request for the same slice of each of several cards."""

    cards: int
    memory: float = 0.0  # as a fraction of the card
    memory_units: float = 0.0  # in the mode's own unit, if it is given so instead
    cores: float = 0.0

    def memory_on(self, card: CardRoom) -> float:
        if not self.memory_units:
            return self.memory
        return self.memory_units / card.size if card.size else float("inf")


class CardMismatch(Struct, frozen=True):
    """Why none of a node's cards is for a pod, however much room they have."""

    message: str
    advice: str


class SliceNames(Struct, frozen=True):
    """The resources or annotations by which an answer names what is short."""

    memory: str
    cores: str = ""
    slots: str = ""
    memory_unit: str = "MiB"


class SliceRequest(Struct, frozen=True, kw_only=True):
    """All that a pod asks of the cards of one node."""

    names: SliceNames
    slices: tuple[Slice, ...]  # of the containers that run together
    init_slices: tuple[Slice, ...] = ()
    barred_cards: frozenset[str] = frozenset()
    exclusive: bool = False  # it takes only cards that have no holder
    fullest_first: bool = False  # in which order its containers try the cards
    mismatch: CardMismatch | None = None
    unevaluated: tuple[str, ...] = ()

    @property
    def held(self) -> tuple[Slice, ...]:
        """What it keeps from the next pod."""
        return self.slices or self.init_slices[-1:]
