"""A resource that looks like an accelerator, and that gputally cannot count in cards."""

from msgspec import Struct

from gputally.model.text import join_names, plural


class UnknownResource(Struct, frozen=True):
    resource: str
    reason: str
    nodes: int
    node_names: tuple[str, ...]  # the first 100

    @property
    def message(self) -> str:
        where = join_names(self.node_names)
        if self.nodes > 3:
            where = f"{plural(self.nodes, 'node')}, such as {self.node_names[0]},"
        return f"{self.resource} on {where} is left out of every figure: {self.reason}"
