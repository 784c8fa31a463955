"""Extended resources that the configuration file declares to be whole cards."""

import re

from msgspec import Struct

from gputally.config.pools import Name

_RESOURCE = re.compile(r"[a-z0-9][a-z0-9.-]*/[A-Za-z0-9][A-Za-z0-9._-]*")
_LABEL_VALUE = re.compile(r"[A-Za-z0-9][A-Za-z0-9._ -]*")


class Accelerator(Struct, frozen=True, forbid_unknown_fields=True):
    resource: Name
    vendor: Name
    model: Name

    def __post_init__(self) -> None:
        if not _RESOURCE.fullmatch(self.resource):
            raise ValueError(
                f"`{self.resource}` is not an extended resource: write it as the node's capacity"
                " does, such as `habana.ai/gaudi`"
            )
        for key, value in (("vendor", self.vendor), ("model", self.model)):
            if not _LABEL_VALUE.fullmatch(value):
                raise ValueError(
                    f"`{value}` cannot be a {key}: use letters, digits, spaces, `-`, `_` and `.`"
                )


def check_accelerators(accelerators: tuple[Accelerator, ...]) -> None:
    resources = [accelerator.resource for accelerator in accelerators]
    for index, resource in enumerate(resources):
        if resource in resources[:index]:
            raise ValueError(
                f"`{resource}` is declared twice: remove one"
                f" - at `$.accelerators[{index}].resource`"
            )
