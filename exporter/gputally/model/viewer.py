"""Whose work a caller of the aggregator may see."""

from msgspec import Struct

from gputally.model.errors import UserError
from gputally.model.text import join_names

# This stands for the name of work that the viewer may not see. Its namespace is then empty.
ANOTHER_TENANT = "another tenant"
# A reply to a tenant has this header, which says in words what they may see.
LIMITED_TO = "Gputally-Limited-To"
_MOST_NAMED = 8


class NotAllowedError(UserError):
    """A tenant asked for something that cannot be limited to their namespaces."""

    def __init__(self, what: str) -> None:
        super().__init__(f"{what} needs the right to list pods in all namespaces")


class Viewer(Struct, frozen=True):
    user: str  # empty unless Kubernetes was asked about them
    namespaces: frozenset[str] | None  # None for all, present and future
    by_proxy: bool = False  # whether a proxy signed them in, and not a token of their own

    @property
    def sees_everything(self) -> bool:
        return self.namespaces is None

    @property
    def extent(self) -> str:
        if self.namespaces is None:
            return "every namespace"
        noun = "namespace" if len(self.namespaces) == 1 else "namespaces"
        return f"the {noun} {join_names(sorted(self.namespaces), _MOST_NAMED)}"

    def sees(self, namespace: str) -> bool:
        return self.namespaces is None or namespace in self.namespaces


OPERATOR = Viewer("", None)
