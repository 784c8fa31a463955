"""Keeps remembered times right when the wall clock is set.

Times are remembered on the wall clock, since users see them. When it steps, each `Moment` moves
with it, so that every age is what the monotonic clock would give.
"""

from collections.abc import Mapping
from functools import cache
from typing import Annotated, Any, TypeVar, Union, get_args, get_origin, get_type_hints

from msgspec import Struct
from msgspec.structs import replace

Moment = Annotated[float, "on this machine's wall clock"]
Value = TypeVar("Value")

_SMALLEST_STEP_SECONDS = 2


class ClockSteps:
    def __init__(self) -> None:
        self._offset: float | None = None

    def since_last_look(self, wall: float, steady: float) -> float:
        """Returns by how much the wall clock has been set forwards, which is usually 0."""
        before = wall - steady if self._offset is None else self._offset
        self._offset = wall - steady
        step = self._offset - before
        return step if abs(step) >= _SMALLEST_STEP_SECONDS else 0.0


@cache
def _fields(struct: Any) -> dict[str, Any]:
    return get_type_hints(struct, include_extras=True)


def shifted(value: Value, seconds: float) -> Value:
    """Adds the seconds to each field, at any depth, that is declared as a `Moment`."""

    def moved(part: Any, declared: Any) -> Any:
        arguments = get_args(declared) or (Any,)
        if get_origin(declared) is Union:
            return moved(part, arguments[0])
        if declared == Moment:
            return part and part + seconds  # None and 0 both mean "never".
        if isinstance(part, Struct):
            fields = _fields(type(part)).items()
            return replace(part, **{name: moved(getattr(part, name), to) for name, to in fields})
        if isinstance(part, Mapping):
            items = {key: moved(item, arguments[-1]) for key, item in part.items()}
            return part if items == part else items  # A Counter must stay one.
        if type(part) is tuple and get_origin(declared) is tuple:
            types = arguments[:1] * len(part) if arguments[-1] is ... else arguments
            return tuple(map(moved, part, types))
        return part

    result: Value = moved(value, Any) if seconds else value
    return result
