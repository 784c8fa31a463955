"""Adds up the parts of the attributed ledger, by any dimensions."""

from collections.abc import Sequence

from gputally.model.amounts import at_least, rounded
from gputally.model.fleet import ALLOCATED_STATES, Held, UsagePart
from gputally.model.maybe import total

_ALLOCATED = tuple(map(str, ALLOCATED_STATES))


def held_by(parts: Sequence[UsagePart]) -> Held:
    if len(parts) == 1:
        return parts[0]
    # What only waits costs 0, which must not pass for the cost of cards that have no price.
    holding = [part for part in parts if part.allocated_gpus] or parts
    priced = [part for part in holding if part.priced_gpus is not None]
    return Held(
        allocated_gpus=rounded(sum([part.allocated_gpus for part in holding])),
        states={state: rounded(sum([p.states[state] for p in holding])) for state in _ALLOCATED},
        busy_gpus=at_least([part.busy_gpus for part in parts]),
        measured_gpus=rounded(sum([part.measured_gpus for part in parts])),
        memory_used_bytes=at_least([part.memory_used_bytes for part in parts]),
        power_watts=at_least([part.power_watts for part in parts]),
        allocated_cost_per_hour=_sum([part.allocated_cost_per_hour for part in priced]),
        priced_gpus=_sum([part.priced_gpus for part in priced]),
    )


def idle_cost_per_hour(parts: Sequence[UsagePart]) -> float | None:
    holding = [part for part in parts if part.allocated_gpus] or parts
    prices = ((part.states["idle"], part.price_per_gpu_hour) for part in holding)
    return _sum([idle * price for idle, price in prices if price is not None])


def waiting_gpus(parts: Sequence[UsagePart]) -> float | None:
    return _sum([part.waiting_gpus for part in parts])


def _sum(amounts: Sequence[float | None]) -> float | None:
    summed = total(amounts) if amounts else None
    return None if summed is None else rounded(summed)
