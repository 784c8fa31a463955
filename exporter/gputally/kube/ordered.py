"""Objects by key, kept in order, since sorting 150,000 pods for each cycle is slow."""

from bisect import bisect_left
from typing import Generic

from gputally.kube.kinds import Value
from gputally.model.objects import Key


class SortedObjects(Generic[Value]):
    def __init__(self) -> None:
        self._keys: list[Key] = []
        self._values: list[Value] = []

    def put(self, key: Key, value: Value | None) -> None:
        """Stores the value, or removes the key if the value is None."""
        start = bisect_left(self._keys, key)
        present = self._keys[start : start + 1] == [key]
        if present and self._values[start] == value:
            return  # Most updates change no field that we read, and results rest on the old object.
        place = slice(start, start + 1 if present else start)
        self._keys[place] = [] if value is None else [_shared_key(key, value)]
        self._values[place] = [] if value is None else [value]

    def in_order(self) -> tuple[Value, ...]:
        return tuple(self._values)


def _shared_key(key: Key, value: object) -> Key:
    """Returns the value's own copy of its key, if it has one, which saves memory."""
    own: Key | None = getattr(value, "key", None)
    return own if own and own == key else key
