from collections.abc import Iterable, Iterator

from gputally import __version__
from gputally.metrics.catalogue import own
from gputally.metrics.metric import Sample
from gputally.model.sources import Source


def own_samples(
    node: str | None,
    taken_at: float | None,
    duration: float | None = None,
    simulated: bool | None = None,
    sources: Iterable[Source] = (),
) -> Iterator[Sample]:
    """The aggregator has no node."""
    yield own.BUILD_INFO(1, node, __version__)
    yield own.SIMULATED(simulated, node)
    yield own.SNAPSHOT_TIME(taken_at, node)
    yield own.CYCLE_DURATION(duration, node)
    for source in sources:
        yield own.SOURCE_UP(source.up, node, source.name)
