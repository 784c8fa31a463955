"""Works out each container's use of one card from its processes, where that can be known."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from enum import StrEnum, auto

from msgspec import Struct
from msgspec.structs import astuple, replace

from gputally.model.allocations import Holder
from gputally.model.devices import MIB, Card, CardState, MigInstance, Process, Reading, Use
from gputally.model.grouping import group_by
from gputally.model.maybe import total
from gputally.node.nvml.messages import CardSample
from gputally.node.owners import OwnerKind, ProcessOwner

# An empty card shows up to about 20 MiB, and the smallest CUDA context is larger than this.
_EMPTY_BYTES = 64 * MIB
# An empty MIG instance of an A100 holds 36 MiB for each slice on R570.
_EMPTY_BYTES_PER_SLICE = 40 * MIB
_BUSY = 0.05
# The card and its processes are sampled over slightly different windows.
_SAMPLING_TOLERANCE = 0.2

_NO_USE = astuple(Use(0, 0.0, 0.0, 0.0, 0.0))

_ENGINES = {
    "compute": Reading.UTILIZATION,
    "encoder": Reading.ENCODER_UTILIZATION,
    "decoder": Reading.DECODER_UTILIZATION,
}


class UnmeasuredReason(StrEnum):
    """Says why a container's compute use is unknown."""

    CARD_DOWN = auto()
    NO_PROCESS_LIST = auto()
    PROCESSES_HIDDEN = auto()
    UNIDENTIFIED_PROCESSES = auto()
    NO_PROCESS_SAMPLES = auto()
    UNEXPLAINED_ACTIVITY = auto()
    MPS = auto()
    NO_MIG_ACTIVITY = auto()
    SHARED_MIG_INSTANCE = auto()


class Measured(Struct, frozen=True):
    use: Use = Use()
    unmeasured: str = ""


def sum_uses(uses: Iterable[Use]) -> Use:
    if not (rows := list(map(astuple, uses))):
        return Use(*_NO_USE)
    memory, *ratios = map(total, zip(_NO_USE, *rows, strict=True))
    return Use(memory, *(None if ratio is None else min(1.0, round(ratio, 9)) for ratio in ratios))


def unattributed_use(card: Mapping[str, float], containers: Sequence[Use]) -> Use:
    """Subtracts what the containers are known to use from the card's use, down to 0."""
    memory, compute = card.get(Reading.MEMORY_USED), card.get(Reading.UTILIZATION)
    held = sum(use.memory_bytes or 0 for use in containers)
    worked = sum(use.compute or 0 for use in containers)
    return Use(
        None if memory is None else max(0, int(memory) - held),
        None if compute is None else max(0.0, round(compute - worked, 9)),
    )


class CardUseMeter:
    def __init__(
        self,
        sample: CardSample,
        owners: Mapping[int, ProcessOwner],
        host_pids: bool | None = None,
    ) -> None:
        self._card = sample.card
        self._samples_lost = sample.samples_lost
        # In a PID namespace of our own, such memory may as well be that of a process we cannot see.
        self._ignores_memory = sample.keeps_freed_memory and host_pids is not False
        self._listed = sample.processes is not None
        self._all = sample.processes or ()
        self._identities = owners
        self._by_kind = group_by(self._all, lambda process: owners[process.pid].kind)
        self._by_holder = group_by(self._all, lambda process: owners[process.pid].holder)
        self._seen = sum_uses(process.use for process in self._all)

    @property
    def holders(self) -> list[Holder]:
        return [holder for holder in self._by_holder if holder]

    @property
    def has_mps(self) -> bool:
        return bool(self._by_kind[OwnerKind.MPS_SERVER]) or any(
            process.mps_client for process in self._all
        )

    @property
    def hidden(self) -> bool:
        """Says whether the card is in use but lists no process, as in a separate PID namespace."""
        return self._listed and not self._all and any(map(self._looks_used, self._parts))

    @property
    def hides_memory(self) -> bool:
        """This is surer than `hidden`, since a job that has just ended also leaves activity."""
        return self.hidden and any(map(self._holds_memory, self._parts))

    @property
    def _parts(self) -> Sequence[Card | MigInstance]:
        return self._card.instances if self._card.mig_slices else (self._card,)

    def _holds_memory(self, part: Card | MigInstance) -> bool:
        slices = part.slices if isinstance(part, MigInstance) else 0
        when_empty = max(_EMPTY_BYTES, slices * _EMPTY_BYTES_PER_SLICE)
        return not self._ignores_memory and part.readings.get(Reading.MEMORY_USED, 0) > when_empty

    def _looks_used(self, part: Card | MigInstance) -> bool:
        activity = (Reading.GRAPHICS_ENGINE_ACTIVE, *_ENGINES.values())
        return self._holds_memory(part) or any(
            part.readings.get(reading, 0) >= _BUSY for reading in activity
        )

    @property
    def explained(self) -> bool:
        """Says whether the known processes account for all the card's activity in this cycle."""
        if self._card.mig_slices:
            return True  # an instance's activity is charged whole, or not at all
        named = sum_uses(
            process.use
            for process in self._all
            if self._identities[process.pid].kind is not OwnerKind.UNKNOWN
        )
        readings = self._card.readings
        if self._samples_lost or Reading.UTILIZATION not in readings:
            return False
        # GPM is a second signal: utilisation has been seen stuck at 0 after an Xid.
        if readings.get(Reading.SM_ACTIVE, 0) >= _BUSY and not readings[Reading.UTILIZATION]:
            return False
        for name, reading in _ENGINES.items():
            level = readings.get(reading, 0)
            if level - (getattr(named, name) or 0) >= max(_BUSY, level * _SAMPLING_TOLERANCE):
                return False
        return True

    def processes_of(self, holder: Holder) -> list[Process]:
        return self._by_holder.get(holder, [])

    def host(self) -> Use:
        return self._measure(self._by_kind[OwnerKind.HOST], None, ()).use

    def container(self, holder: Holder, gpu_instances: Collection[int]) -> Measured:
        return self._measure(self.processes_of(holder), holder, gpu_instances)

    def _measure(
        self, own: list[Process], holder: Holder | None, gpu_instances: Collection[int]
    ) -> Measured:
        if self._card.state != CardState.UP:
            return Measured(unmeasured=UnmeasuredReason.CARD_DOWN)
        if not self._listed:
            return Measured(unmeasured=UnmeasuredReason.NO_PROCESS_LIST)
        if self.hidden:
            return Measured(unmeasured=UnmeasuredReason.PROCESSES_HIDDEN)
        if not own and self._by_kind[OwnerKind.UNKNOWN]:
            return Measured(unmeasured=UnmeasuredReason.UNIDENTIFIED_PROCESSES)
        use = sum_uses(process.use for process in own)
        if holder and not own and self._behind_mps(own):  # no client is listed, so it may be one
            return Measured(unmeasured=UnmeasuredReason.MPS)
        if self._card.mig_slices:
            ids = {*gpu_instances, *(process.gpu_instance for process in own)}
            return self._in_instances(
                use, holder, [instance for instance in self._card.instances if instance.id in ids]
            )
        return self._on_whole_card(use, own)

    def _on_whole_card(self, use: Use, own: list[Process]) -> Measured:
        readings = self._card.readings
        # A zero is no reading where the card has no such gauge, or is busy while no process is.
        doubted = {
            name: None
            for name, reading in _ENGINES.items()
            if getattr(use, name) == 0
            and (readings.get(reading, _BUSY) >= _BUSY and not getattr(self._seen, name))
            and (own or reading not in readings or self._seen.compute is not None)
        }
        unmeasured = UnmeasuredReason.NO_PROCESS_SAMPLES if use.compute is None else ""
        if "compute" in doubted:
            unmeasured = UnmeasuredReason.UNEXPLAINED_ACTIVITY
        if self._behind_mps(own) and not use.compute and readings.get(Reading.UTILIZATION) != 0:
            return Measured(Use(use.memory_bytes), UnmeasuredReason.MPS)
        return Measured(replace(use, **doubted), unmeasured)

    def _behind_mps(self, own: list[Process]) -> bool:
        """The driver charges a client's work to the server."""
        clients_listed = any(process.mps_client for process in self._all)
        return any(process.mps_client for process in own) if clients_listed else self.has_mps

    def _in_instances(
        self, use: Use, holder: Holder | None, instances: list[MigInstance]
    ) -> Measured:
        memory_only = Use(use.memory_bytes)
        if not instances:
            return Measured(memory_only, UnmeasuredReason.NO_MIG_ACTIVITY)
        compute = 0.0
        for instance in instances:
            activity = instance.readings.get(Reading.GRAPHICS_ENGINE_ACTIVE)
            if activity is None:
                return Measured(memory_only, UnmeasuredReason.NO_MIG_ACTIVITY)
            users = {
                self._identities[process.pid].holder
                for process in self._all
                if process.gpu_instance == instance.id
            }
            if not users and self._looks_used(instance):
                return Measured(unmeasured=UnmeasuredReason.PROCESSES_HIDDEN)
            if holder in users and len(users) > 1 and activity:  # an MPS server is a user too
                return Measured(memory_only, UnmeasuredReason.SHARED_MIG_INSTANCE)
            if holder in users:
                compute += activity * instance.slices / (self._card.mig_slices or 1)
        return Measured(Use(use.memory_bytes, min(1.0, compute)))
