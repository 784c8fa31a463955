from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import TypeVar

Item = TypeVar("Item")
Group = TypeVar("Group")


def group_by(items: Iterable[Item], key: Callable[[Item], Group]) -> defaultdict[Group, list[Item]]:
    groups: defaultdict[Group, list[Item]] = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return groups
