"""The dimensions, such as a team, by which GPUs are attributed."""

import re
from collections.abc import Sequence
from typing import Annotated

from msgspec import Meta, Struct

from gputally.config.pools import LABEL_KEY
from gputally.model.text import printable
from gputally.model.usage import RESERVED_NAMES

MOST_DIMENSIONS = 8

_NAME = re.compile(r"[a-z][a-z0-9_]{0,62}")
# A dimension's name is a key beside figures such as `allocated_gpus`, in JSON and CSV.
_FIGURE = re.compile(r".*_(gpus|hours|hour|ratio|bytes|watts|seconds|workloads|cost)")


class Dimension(Struct, frozen=True, forbid_unknown_fields=True):
    """On each object, the first of `labels` that has a value decides, then of `annotations`."""

    name: str
    labels: tuple[str, ...] = ()
    annotations: tuple[str, ...] = ()
    max_values: Annotated[int, Meta(ge=1, le=10_000)] = 200

    def __post_init__(self) -> None:
        name = printable(self.name)
        if not _NAME.fullmatch(self.name):
            raise ValueError(
                f"`{name}` cannot name a dimension: use small letters, digits and `_`,"
                " and begin with a letter, as in `cost_center`"
            )
        if self.name in RESERVED_NAMES or _FIGURE.fullmatch(self.name):
            raise ValueError(f"`{name}` is built in, so the dimension needs another name")
        if not self.labels and not self.annotations:
            raise ValueError(f"the dimension `{name}` needs `labels` or `annotations` to read")
        for key in (*self.labels, *self.annotations):
            if not re.fullmatch(LABEL_KEY, key):
                raise ValueError(
                    f"`{printable(key)}` in `{name}` is not the key of a label or an annotation"
                )


DEFAULT_ATTRIBUTION = (Dimension("team", labels=("team",)),)


def check_attribution(dimensions: Sequence[Dimension]) -> None:
    if len(dimensions) > MOST_DIMENSIONS:
        raise ValueError(f"there can be at most {MOST_DIMENSIONS} dimensions - at `$.attribution`")
    names = [dimension.name for dimension in dimensions]
    for place, name in enumerate(names):
        if name in names[:place]:
            raise ValueError(f"two dimensions are named `{name}` - at `$.attribution[{place}]`")
