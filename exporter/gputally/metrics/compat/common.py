from collections.abc import Callable, Mapping, Sequence

from gputally.model.devices import Card, MigInstance, Reading
from gputally.model.maybe import times
from gputally.model.report import Holding
from gputally.sharing.known_modes import mode_named

Readings = Mapping[str, float]
Formula = Callable[[Readings], float | None]


def scaled(reading: Reading, factor: float = 1) -> Formula:
    return lambda readings: rounded(times(readings.get(reading), factor))


def rounded(value: float | None) -> float | None:
    """So that 0.57 comes out as 57, not 56.99999999999999."""
    return None if value is None else round(value, 6)


def memory_free(factor: float) -> Formula:
    def formula(readings: Readings) -> float | None:
        if Reading.MEMORY_USED not in readings:
            return None
        taken = readings[Reading.MEMORY_USED] + readings.get(Reading.MEMORY_RESERVED, 0)
        return max(0, readings[Reading.MEMORY_TOTAL] - taken) * factor

    return formula


def sole_holder(
    card: Card, instance: MigInstance | None, holdings: Sequence[Holding]
) -> tuple[str | None, str | None, str | None]:
    """Namespace, pod and container, only if all of that card or instance is one container's."""
    given = [
        holding.allocation
        for holding in holdings
        if holding.allocation
        and (instance is None or instance.id in holding.allocation.gpu_instances)
    ]
    whole = (instance is None) == (card.mig_slices is None)
    if not whole or len(given) != 1 or not mode_named(given[0].mode).exclusive:
        return None, None, None
    if instance and given[0].memory_limit_bytes is None:  # one of several compute instances
        return None, None, None
    holder = given[0].holder
    return holder.namespace, holder.pod, holder.container
