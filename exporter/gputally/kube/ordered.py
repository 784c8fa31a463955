"""Objects by key, kept in order, since sorting 150,000 pods for each cycle is slow."""

from bisect import bisect_left
from typing import Generic

from gputally.kube.kinds import Value
from gputally.model.objects import Key


class Ordered(Generic[Value]):
    def __init__(self) -> None:
        self._keys: list[Key] = []
        self._values: list[Value] = []

    def put(self, key: Key, value: Value | None) -> None:
        """None removes it."""
        start = bisect_left(self._keys, key)
        place = slice(start, start + (self._keys[start : start + 1] == [key]))
        self._keys[place] = [] if value is None else [_own(key, value)]
        self._values[place] = [] if value is None else [value]

    def in_order(self) -> tuple[Value, ...]:
        return tuple(self._values)


def _own(key: Key, value: object) -> Key:
    """The value's copy of its key, where it has one, so that only one is kept."""
    own: Key | None = getattr(value, "key", None)
    return own if own and own == key else key
