from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from operator import attrgetter
from typing import TypeVar

Item = TypeVar("Item")
Group = TypeVar("Group")


def group_by(items: Iterable[Item], key: Callable[[Item], Group]) -> defaultdict[Group, list[Item]]:
    groups: defaultdict[Group, list[Item]] = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return groups


def of_namespace(in_order: Sequence[Item], namespace: str) -> Sequence[Item]:
    """The items must be sorted by namespace. Those of other namespaces are then not visited."""
    key = attrgetter("namespace")
    start = bisect_left(in_order, namespace, key=key)
    return in_order[start : bisect_right(in_order, namespace, key=key)]
