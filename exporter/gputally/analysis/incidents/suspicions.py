"""Hangs and stragglers across a workload's cards. NVML can prove neither, only suggest."""

from collections.abc import Mapping, Sequence
from statistics import median

from msgspec import Struct

from gputally.config.settings import Suspicion as Settings
from gputally.model.devices import Card, Reading
from gputally.model.fleet import HANG, STRAGGLER
from gputally.model.health import HW_SLOWDOWN, HW_THERMAL, POWER_BRAKE, POWER_CAP, SW_THERMAL
from gputally.model.moments import Moment

_SPINNING = 0.95
_WAITING = 0.05
_LOW_POWER = 0.4  # of the card's own earlier level
_FLAT = 0.1  # of that same level
_NO_TENSOR_WORK = 0.01
_NO_TRAFFIC_BYTES_PER_SECOND = 10e6
_SLOW_CLOCK = 0.9
_THROTTLES = {
    "the power cap": POWER_CAP,
    "a hardware slowdown": HW_SLOWDOWN,
    "heat": SW_THERMAL | HW_THERMAL,
    "the power brake": POWER_BRAKE,
}
_LINK_FAULTS = ("pcie_downgraded", "pcie_replays", "nvlink_down", "nvlink_errors")


class Rank(Struct, frozen=True):
    """A whole card that one of the workload's pods holds."""

    node: str
    card: Card
    findings: tuple[str, ...] = ()

    def __getitem__(self, reading: Reading) -> float | None:
        return self.card.readings.get(reading)

    def __str__(self) -> str:
        return f"GPU {self.card.index} of {self.node}"


class WorkloadHistory(Struct, frozen=True):
    """What is remembered of one workload, by card."""

    peak_watts: Mapping[str, float] = {}
    stall_watts: Mapping[str, float] = {}  # when the present stall began
    stalled_since: Moment | None = None
    slow_since: Mapping[str, Moment] = {}


class Suspected(Struct, frozen=True):
    reason: str
    since: float
    suspects: tuple[Rank, ...]
    evidence: tuple[str, ...]


def step(
    before: WorkloadHistory, ranks: Sequence[Rank], settings: Settings, now: float
) -> tuple[WorkloadHistory, list[Suspected]]:
    watts = {r.card.uuid: power for r in ranks if (power := r[Reading.POWER]) is not None}
    peaks = dict(before.peak_watts)  # also of cards that cannot be read now
    for uuid in (rank.card.uuid for rank in ranks):
        peaks[uuid] = max(peaks.get(uuid, 0.0), watts.get(uuid, 0.0))
    low = {uuid for uuid, power in watts.items() if power < _LOW_POWER * peaks[uuid]}
    stalled = [rank for rank in ranks if rank.card.uuid in low and _spins(rank)]
    flat = [
        r
        for r in stalled
        if abs(watts[r.card.uuid] - before.stall_watts.get(r.card.uuid, float("inf")))
        <= _FLAT * peaks[r.card.uuid]
    ]
    since, stall_watts = before.stalled_since, before.stall_watts
    if 2 * len(flat) <= len(ranks):
        since, stall_watts = (now, watts) if 2 * len(stalled) > len(ranks) else (None, {})
    found = []
    if since is not None and now - since >= settings.hang_seconds:
        found.append(_hang(ranks, flat, peaks, since))
    slow_since = {}
    for rank, evidence in _slow(ranks):
        slow_since[rank.card.uuid] = began = before.slow_since.get(rank.card.uuid, now)
        if now - began >= settings.straggler_seconds:
            found.append(Suspected(STRAGGLER, began, (rank,), evidence))
    return WorkloadHistory(peaks, stall_watts, since, slow_since), found


def _spins(rank: Rank) -> bool:
    """A kernel that spins in a collective reads as fully busy, and draws little power."""
    traffic = (rank[Reading.NVLINK_TRANSMIT_RATE] or 0) + (rank[Reading.NVLINK_RECEIVE_RATE] or 0)
    return (
        (rank[Reading.UTILIZATION] or 0) >= _SPINNING
        and (rank[Reading.TENSOR_ACTIVE] or 0) < _NO_TENSOR_WORK
        and traffic < _NO_TRAFFIC_BYTES_PER_SECOND
    )


def _hang(
    ranks: Sequence[Rank], stalled: Sequence[Rank], peaks: Mapping[str, float], since: float
) -> Suspected:
    now_watts = median(rank[Reading.POWER] or 0 for rank in stalled)
    earlier = median(peaks[rank.card.uuid] for rank in stalled)
    quiet = tuple(
        r for r in ranks if (use := r[Reading.UTILIZATION]) is not None and use < _WAITING
    )
    evidence = [
        f"{len(stalled)} of {len(ranks)} GPUs read at least {_SPINNING:.0%} busy",
        f"they draw a steady {now_watts:.0f} W, against {earlier:.0f} W earlier",
    ]
    for reading, name in (
        (Reading.TENSOR_ACTIVE, "tensor activity"),
        (Reading.NVLINK_TRANSMIT_RATE, "NVLink traffic"),
    ):
        measured = all(rank[reading] is not None for rank in stalled)
        evidence.append(f"{name} is {'near zero' if measured else 'not measured'}")
    evidence += [f"{name} is not working, and may be what the others wait for" for name in quiet]
    return Suspected(HANG, since, quiet, tuple(evidence))


def _slow(ranks: Sequence[Rank]) -> list[tuple[Rank, tuple[str, ...]]]:
    """Waiting peers look busy too, so it is the clock that picks a straggler out."""
    clocks = [(rank, clock) for rank in ranks if (clock := rank[Reading.SM_CLOCK])]
    fastest = max((clock for _, clock in clocks), default=0)
    found = []
    for rank, clock in clocks:
        if clock > _SLOW_CLOCK * fastest:
            continue
        bits = int(rank[Reading.CLOCK_EVENT_REASONS] or 0)
        causes = [f"it is throttled by {name}" for name, mask in _THROTTLES.items() if bits & mask]
        causes += [
            f"it has the finding {finding}" for finding in rank.findings if finding in _LINK_FAULTS
        ]
        if not causes or (rank[Reading.UTILIZATION] or 0) < _WAITING:
            continue
        peers = [
            mhz for peer, mhz in clocks if peer is not rank and peer.card.name == rank.card.name
        ]
        if peers and clock <= _SLOW_CLOCK * (usual := median(peers)):
            slow = f"{rank} runs at {clock / 1e6:.0f} MHz, and its peers at {usual / 1e6:.0f} MHz"
            found.append((rank, (slow, *causes)))
    return found
