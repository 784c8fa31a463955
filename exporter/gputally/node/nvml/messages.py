"""Defines the messages between the supervisor and the worker, each of which is a line of JSON."""

from enum import StrEnum

from msgspec import Struct

from gputally.model.devices import Card, Driver, Process

XID_EVENTS = "xid_events"  # in a card's `missing` when NVML will not send them
PROCESSES = "processes"  # and when it will not list these


class Problem(StrEnum):
    """These are the failures of the whole driver that have a known cause."""

    NO_LIBRARY = (
        "libnvidia-ml.so.1 was not found: install the NVIDIA driver, or in a container use the"
        " NVIDIA runtime"
    )
    NO_DRIVER = "the NVIDIA driver is not loaded"
    VERSION_MISMATCH = "the NVML library and the loaded NVIDIA driver have different versions"
    NO_PERMISSION = "this process may not open the NVIDIA devices"
    STARTING = "the NVIDIA driver is still starting its cards"
    UNBINDING = "let go of for a moment: a card is being unbound from the NVIDIA driver"
    UNKNOWN = (
        "NVML gives an unknown error; in a container, access to the devices may have been revoked"
    )


class Options(Struct, frozen=True):
    """The supervisor sends these with every request."""

    interval: float
    gpm: bool = True
    pcie_throughput: bool = False

    @property
    def card_deadline(self) -> float:
        """Returns the seconds that a card may take to answer before it counts as unresponsive."""
        return min(max(self.interval, 1.0), 8.0)


class CardSample(Struct, frozen=True):
    card: Card
    processes: tuple[Process, ...] | None = None  # None when they cannot be listed
    samples_lost: bool = False  # the driver overwrote some before they were read
    keeps_freed_memory: bool = False  # it is a NUMA node, whose pages outlast their process


class Xid(Struct, frozen=True):
    uuid: str
    code: int
    at: float
    gpu_instance: int | None = None


class DriverSample(Struct, frozen=True):
    driver: Driver = Driver()
    cards: tuple[CardSample, ...] = ()
    xids: tuple[Xid, ...] = ()  # since the last Sample
    problem: str = ""  # set when the driver as a whole cannot be read
    silent: bool = False  # it has not answered
    refused: bool = False  # as when a container loses access to the devices
    unloaded: bool = False  # it is not loaded, so its cards start afresh
    crashed: bool = False  # a call into the library killed the worker

    @property
    def driver_failed(self) -> bool:
        """Says whether a job would fail too. A missing library or permission may be ours alone."""
        mismatched = self.problem == Problem.VERSION_MISMATCH
        return self.silent or self.unloaded or self.crashed or mismatched
