"""How long work may run, as its owner has declared."""

from msgspec import Struct

DEFAULT_GRACE_SECONDS = 30


class TimeLimit(Struct, frozen=True, gc=False):
    seconds: float
    since: float | None  # None until its clock starts
    grace_seconds: float  # Its pods may take this much longer to end.

    @property
    def gone_after(self) -> float:
        return self.seconds + self.grace_seconds
