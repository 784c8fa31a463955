"""The one way in which a cycle reuses results of the cycle before it."""

from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, field
from typing import Any, TypeVar

Name = TypeVar("Name", bound=Hashable)
Result = TypeVar("Result")


@dataclass(frozen=True)
class _Batch:
    common: tuple[Any, ...]
    inputs: Mapping[Any, Any]
    results: Mapping[Any, Any]


@dataclass(frozen=True)
class KeptResults:
    """Dropping it changes no answer. It holds only what the last cycle used, so it cannot grow."""

    batches: Mapping[Hashable, _Batch] = field(default_factory=dict)


class Reuse:
    """Serves one cycle."""

    def __init__(self, earlier: KeptResults) -> None:
        self._earlier = earlier.batches
        self._kept: dict[Hashable, _Batch] = {}

    def for_each(
        self,
        compute: Callable[..., Result],
        inputs: Mapping[Name, Any],
        *common: Any,
        variant: Hashable = None,
    ) -> Mapping[Name, Result]:
        """Gives `compute(value, *common)` for each value, and calls it only where one has changed.

        `compute` must be a pure function of a module, so that its arguments are all that it knows.
        `variant` tells apart several uses of one function in a cycle.
        """
        last = self._earlier.get((compute, variant))
        if last is None or last.common != common:
            last = _Batch(common, {}, {})
        kept_inputs, results = {}, {}
        for name, value in inputs.items():
            if name in last.inputs and last.inputs[name] == value:
                kept_inputs[name], results[name] = last.inputs[name], last.results[name]
            else:
                kept_inputs[name], results[name] = value, compute(value, *common)
        self._kept[compute, variant] = _Batch(common, kept_inputs, results)
        return results

    def finish(self) -> KeptResults:
        """Returns what the next cycle may reuse. Whatever is asked for after this is not kept."""
        kept, self._earlier, self._kept = self._kept, {}, {}
        return KeptResults(kept)
