"""A week of series. Most hold one value for hours, so they are kept as runs and not as samples."""

from collections.abc import Iterator, Mapping, Sequence

from msgspec import Struct

Labels = tuple[tuple[str, str], ...]  # They are sorted by name, and include `__name__`.


class Samples(Struct, frozen=True, gc=False):
    """`count` samples, `step` seconds apart. A value of None is Prometheus's staleness marker."""

    first: int  # This is a Unix time.
    count: int
    step: int
    value: float | None
    rise: float = 0  # from each sample to the next

    @property
    def end(self) -> int:
        """Returns the time of the sample that would follow."""
        return self.first + self.count * self.step


Series = dict[Labels, list[Samples]]


def labels_of(named: Mapping[str, str | None]) -> Labels:
    """To Prometheus an empty label is no label."""
    return tuple(sorted((name, str(value)) for name, value in named.items() if value))


def append(runs: list[Samples], new: Samples) -> None:
    """Joins the new samples to the last run, if they continue it."""
    if runs and new.value is not None and (last := runs[-1]).value is not None:
        continues = last.end == new.first and last.rise == new.rise
        if continues and last.value + last.rise * last.count == new.value:
            runs[-1] = Samples(last.first, last.count + new.count, last.step, last.value, last.rise)
            return
    runs.append(new)


def with_staleness(
    runs: Sequence[Samples], scraped: frozenset[int], last: int
) -> Iterator[Samples]:
    """Marks the end of a series as Prometheus does, which it cannot do while it is down.

    All series end with the week, or one that the live demo lacks would be added to its others.
    """
    starts = {run.first for run in runs}
    for run in runs:
        yield run
        if run.end not in starts and run.end in scraped:
            yield Samples(run.end, 1, run.step, None)
        elif run.end > last:
            yield Samples(last + 1, 1, run.step, None)
