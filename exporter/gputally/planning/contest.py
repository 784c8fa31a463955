"""Decides who starts where the order of the work is only partly known.

Each contender is judged twice. At best, only work that is sure to start and to come before it has
taken anything: what fails then waits for certain. At worst, all that may start and is not sure to
come after it has: what passes then starts for certain. An outcome can put others in doubt, so the
judging is repeated until none changes. Outcomes only ever grow less certain, so that ends.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import Protocol

from msgspec import Struct

from gputally.model.cluster import Submission
from gputally.model.objects import Key
from gputally.model.plan import Doubt
from gputally.planning.takers import Taker
from gputally.schedulers.planning import QuotaAmounts, QuotaStanding, Turn


class Share(Struct, frozen=True):
    """What a contender takes."""

    pods: int = 0
    quota: QuotaAmounts = {}
    takers: tuple[Taker, ...] = ()


@dataclass(eq=False)
class Contender:
    submission: Submission  # The step of its demand has the pods at stake.
    turn: Turn
    pods: int
    whole: bool  # Its pods start together or not at all.
    sure_pods: int  # An earlier stage has left no more than these beyond doubt.
    counted_by: str = ""  # the scheduler whose quota it needs in this stage
    behind: "Contender | None" = None  # It starts only if that one does.
    may_preempt: bool = False
    resized: bool = False

    at_most: Share = field(default_factory=Share)
    surely: Share | None = None  # None until it has been judged
    standing: QuotaStanding = field(default_factory=QuotaStanding)
    doubt: Doubt | None = None
    unevaluated: tuple[str, ...] = ()
    victims: Sequence[Key] = ()  # pods
    wanted: tuple[Taker, ...] = ()
    rivals: Sequence[Key] = ()  # some of the pods that take, or may take, its room

    @property
    def starting(self) -> int:
        return self.surely.pods if self.surely else 0


class Judge(Protocol):
    def hold(self, contender: Contender, share: Share, sign: int, at_best: bool) -> None: ...

    def judge(self, contender: Contender, is_stale: bool) -> bool:
        """Sets its shares, and tells whether they changed.

        Unless `is_stale`, nothing that is sure to come before it has changed since last time.
        """


def settle(contenders: Iterable[Contender], judge: Judge, check_time: Callable[[], None]) -> None:
    """Afterwards the judge holds, for the worst case, all that may start."""
    ordered = sorted(contenders, key=lambda contender: contender.turn)
    lines = [list(line) for _, line in groupby(ordered, key=lambda one: one.turn.line)]
    changed = True
    while changed:
        changed = False
        for line in lines:
            changed |= _Pass(judge, check_time).over(line)


class _Pass:
    """One walk along a line, which keeps the judge's two counts right for each contender."""

    def __init__(self, judge: Judge, check_time: Callable[[], None]) -> None:
        self._judge, self._check_time = judge, check_time
        self._changed = self._is_stale = False

    def _hold(self, contenders: Iterable[Contender], sign: int, at_best: bool) -> None:
        for contender in contenders:
            share = contender.surely if at_best else contender.at_most
            if share and share.pods:
                self._judge.hold(contender, share, sign, at_best)

    def over(self, line: Sequence[Contender]) -> bool:
        self._hold(line, -1, at_best=False)
        for _, of_rank in groupby(line, key=lambda one: one.turn.rank):
            rank = list(of_rank)
            self._hold(rank, 1, at_best=False)
            for _, branch in groupby(rank, key=lambda one: one.turn.branch):
                self._over_branch(list(branch))
            self._hold(rank, 1, at_best=True)
        self._hold(line, -1, at_best=True)
        return self._changed

    def _over_branch(self, branch: Sequence[Contender]) -> None:
        self._hold(branch, -1, at_best=False)
        for contender in branch:
            self._check_time()
            before = contender.surely
            self._changed |= self._judge.judge(contender, self._is_stale)
            self._is_stale |= bool(before and before.pods and contender.surely is not before)
            if contender.at_most.pods:
                self._hold([contender], 1, at_best=False)
                self._hold([contender], 1, at_best=True)
        self._hold(branch, -1, at_best=True)
