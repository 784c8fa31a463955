"""The attributed ledger as samples."""

import json
from collections.abc import Iterator, Sequence
from functools import lru_cache

from gputally.metrics.catalogue import attribution as catalogue
from gputally.metrics.metric import Sample
from gputally.model.fleet import UsagePart
from gputally.model.grouping import group_by
from gputally.model.usage import BUILT_IN_DIMENSIONS, DimensionState, Values
from gputally.model.usage_sums import held_by, idle_cost_per_hour, waiting_gpus


def attribution_samples(
    dimensions: Sequence[DimensionState], parts: Sequence[UsagePart]
) -> Iterator[Sample]:
    for name in BUILT_IN_DIMENSIONS:
        yield catalogue.DIMENSION_INFO(1, name)
    for index, dimension in enumerate(dimensions):
        yield catalogue.DIMENSION_INFO(1, dimension.name)
        yield catalogue.MERGED_VALUES(dimension.merged_values, dimension.name)
        for (name, value), own in group_by(parts, lambda p: p.values[index]).items():  # noqa: B023
            yield from _of_value(name, value, own)
    # A pod that only uses a card which it does not hold still adds to the busy figure.
    bound = (
        part for part in parts if part.allocated_gpus or part.memory_used_bytes or part.busy_gpus
    )
    for labels, own in group_by(bound, _crossed_labels).items():
        yield from _crossed(labels, own)


def _of_value(dimension: str, value: str, parts: Sequence[UsagePart]) -> Iterator[Sample]:
    holding = (part for part in parts if part.allocated_gpus)
    for (pool, model), own in group_by(holding, lambda part: (part.pool, part.model)).items():
        for state, gpus in held_by(own).states.items():
            yield catalogue.ATTRIBUTED_GPUS(gpus, dimension, value, pool, model, state)
    held = held_by(parts)
    for field, metric in catalogue.ATTRIBUTED_USE.items():
        yield metric(getattr(held, field), dimension, value)
    yield catalogue.ATTRIBUTED_WAITING_GPUS(waiting_gpus(parts), dimension, value)
    for workload in dict.fromkeys([(p.namespace, p.workload, p.workload_kind) for p in parts]):
        yield catalogue.WORKLOAD_ATTRIBUTION(1, dimension, *workload, value)


def _crossed_labels(part: UsagePart) -> tuple[str, ...]:
    return part.namespace, part.scheduler, part.queue, part.pool, part.model, _as_json(part.values)


@lru_cache(maxsize=4096)
def _as_json(values: Values) -> str:
    return json.dumps(dict(values), sort_keys=True, separators=(",", ":"), ensure_ascii=False)


def _crossed(labels: tuple[str, ...], parts: Sequence[UsagePart]) -> Iterator[Sample]:
    held = held_by(parts)
    for state, gpus in held.states.items():
        yield catalogue.USAGE_GPUS(gpus or None, *labels, state)
    for field, metric in catalogue.USAGE_USE.items():
        yield metric(getattr(held, field), *labels)
    yield catalogue.USAGE_IDLE_COST(idle_cost_per_hour(parts), *labels)
    for part in parts:
        of_workload = (*labels, part.workload, part.workload_kind)
        for state, gpus in part.states.items():
            if gpus:
                yield catalogue.WORKLOAD_USAGE_GPUS(gpus, *of_workload, state)
        if part.priced_gpus:
            for field, metric in catalogue.WORKLOAD_USAGE_USE.items():
                yield metric(getattr(part, field), *of_workload)
