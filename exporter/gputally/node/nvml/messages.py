"""What the supervisor and the worker say to each other, as one line of JSON each."""

from msgspec import Struct

from gputally.model.devices import Card, Driver, Process


class Options(Struct, frozen=True):
    """Sent with every request."""

    interval: float
    gpm: bool = True
    pcie_throughput: bool = False

    @property
    def card_deadline(self) -> float:
        """How long a card may take to answer before it counts as unresponsive."""
        return min(max(self.interval, 1.0), 8.0)


class CardSample(Struct, frozen=True):
    card: Card
    processes: tuple[Process, ...] | None = None  # None when they cannot be listed


class Sample(Struct, frozen=True):
    driver: Driver = Driver()
    cards: tuple[CardSample, ...] = ()
    problem: str = ""  # set when the driver as a whole cannot be read
    error_code: int = 0
