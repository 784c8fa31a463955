"""What has become of a pod since it was created, and why one with a node does not run."""

from enum import StrEnum, auto

from msgspec import Struct

from gputally.model.time_limits import TimeLimit


class PodFault(Struct, frozen=True):
    reason: str  # the kubelet's own, such as ImagePullBackOff
    detail: str = ""

    def __str__(self) -> str:
        return f"{self.reason} ({self.detail.rstrip('. ')})" if self.detail else self.reason


class PodLife(Struct, frozen=True, gc=False):
    restarts: int = 0  # of all its containers
    failed: bool = False
    fault: PodFault | None = None  # why it failed, or why its work does not run
    side_fault: PodFault | None = None  # of another container, while those with devices run
    # It has a node, where no container has run and no sandbox is ready. Only events say why.
    awaits_sandbox: bool = False
    bound_at: float | None = None  # kept only while it awaits its sandbox
    unseen: bool = False  # it has no node, and no scheduler has written a condition on it
    grace_ends_at: float | None = None  # set once it has been deleted
    time_limit: TimeLimit | None = None  # its activeDeadlineSeconds


# Most pods share this value, so a cycle can pass over them by identity.
UNEVENTFUL = PodLife()


class StuckState(StrEnum):
    CANNOT_START = auto()
    TERMINATING = auto()


class StuckPod(Struct, frozen=True):
    """A pod that keeps its place on a node, and will not run or end by itself."""

    state: StuckState
    fault: PodFault
