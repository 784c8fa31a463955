"""Searches for the least that works, with few tries, since each try is a plan.

They assume that more never does worse. Where it does, they may miss a smaller answer, but what they
return has always been tried.
"""

from collections.abc import Callable, Sequence
from typing import TypeVar

Item = TypeVar("Item")


def least_number(works: Callable[[int], bool], guess: int, most: int) -> int | None:
    """Zero is known not to work. A right guess takes two tries."""
    failing, working = 0, min(max(1, guess), most)
    if works(working):
        if working == 1 or not works(working - 1):
            return working
        working -= 1
    elif working == most or not works(most):
        return None
    else:
        failing, working = working, min(2 * working, most)
        while not works(working):
            failing, working = working, min(2 * working, most)
    while working - failing > 1:
        middle = (failing + working) // 2
        failing, working = (failing, middle) if works(middle) else (middle, working)
    return working


def fewest(works: Callable[[Sequence[Item]], bool], items: Sequence[Item]) -> list[Item] | None:
    """Gives some of the items of which none can be spared. It does without later ones if it can."""
    if not items or not works(items):
        return None
    needed: list[Item] = []
    others = items
    while others and not (needed and works(needed)):
        # The shortest run of the others that is enough ends with one that is needed.
        def is_enough(count: int, others: Sequence[Item] = others) -> bool:
            return works([*needed, *others[:count]])

        count = least_number(is_enough, 1, len(others))
        assert count is not None
        needed.append(others[count - 1])
        others = others[: count - 1]
    return needed[::-1]
