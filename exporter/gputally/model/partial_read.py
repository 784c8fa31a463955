"""What is known of a cluster whose nodes, or whose pods, the credentials may not all list."""

from msgspec import Struct


class MissingAccess(Struct, frozen=True):
    sentence: str  # It names a right, and what that would add to an answer.
    scheduler: str = ""  # It matters only to this scheduler's work.


class PartialRead(Struct, frozen=True, kw_only=True):
    namespace: str  # It is empty if the work of every namespace was read.
    has_nodes: bool
    has_pods: bool
    has_devices: bool  # DRA's slices and claims were read, or the cluster has no DRA.
    has_namespace_labels: bool
    missing: tuple[MissingAccess, ...]

    @property
    def where(self) -> str:
        return f"namespace {self.namespace}" if self.namespace else "all namespaces"

    @property
    def doubt_about_room(self) -> str:
        """In words that can stand in `unevaluated`."""
        if self.has_nodes:
            return "the room on the nodes, since the pods of other namespaces cannot be read"
        return "whether it fits a node, since nodes cannot be read"
