"""Whose work a caller of the aggregator may see."""

from msgspec import Struct

from gputally.model.errors import UserError

# This stands for the name of work that the viewer may not see. Its namespace is then empty.
ANOTHER_TENANT = "another tenant"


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

    def sees(self, namespace: str) -> bool:
        return self.namespaces is None or namespace in self.namespaces


OPERATOR = Viewer("", None)
