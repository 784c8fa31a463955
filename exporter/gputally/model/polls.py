from collections.abc import Mapping

from msgspec import Struct

from gputally.model.report import NodeReport
from gputally.model.sources import Source


class Polls(Struct, frozen=True):
    """What the exporters answered, by node."""

    reports: Mapping[str, NodeReport] = {}
    failures: Mapping[str, str] = {}
    sources: tuple[Source, ...] = ()
