from msgspec import Struct


class CauseRow(Struct, frozen=True):
    reason: str
    message: str
    remedy: str
    resource: str
    numbers: dict[str, float]


class Explanation(Struct, frozen=True):
    """The answer of `gputally why`. `reason` to `numbers` repeat the first of `causes`."""

    namespace: str
    name: str
    kind: str
    reason: str
    message: str
    remedy: str
    resource: str
    numbers: dict[str, float]
    also: tuple[str, ...]
    causes: tuple[CauseRow, ...]
    scheduler: str | None
    queue: str | None
    priority: float | None
    position: int | None  # from 1
    queue_length: int | None
    waiting_gpus: float | None
    waiting_seconds: float | None
    unevaluated: tuple[str, ...]
    scheduler_message: str
    use_measured: bool
