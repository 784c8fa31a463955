"""The flags that choose rows. Each can be repeated, and then any of its values will do."""

from enum import StrEnum, auto
from typing import Annotated, Any

import typer

from gputally.cli.commands.flags import flag
from gputally.model.cluster import Scheduler
from gputally.model.durations import parse_duration
from gputally.model.fleet import PoolStatus, State
from gputally.model.pool_schedulers import PoolScheduler


class QueueStatus(StrEnum):
    OPEN = auto()
    CLOSED = auto()


def _one_of(name: str, help: str, choices: type[StrEnum]) -> Any:
    return flag(name, f"{help}: {', '.join(choices)}.", name.removeprefix("--").upper())


def _seconds(text: str) -> float:
    if (seconds := parse_duration(text)) is None:
        raise typer.BadParameter("give a number and a unit, such as 90s, 30m, 1h30m or 1d")
    return seconds


def _check_selectors(selectors: list[str] | None) -> list[str] | None:
    from gputally.config.pools import parse_selector

    try:
        parse_selector(",".join(selectors or ()))
    except ValueError as error:
        raise typer.BadParameter(str(error).replace(" in node_selector", "")) from None
    return selectors


Names = Annotated[list[str] | None, flag("--name", "Only with this name.", "PATTERN")]
Pools = Annotated[list[str] | None, flag("--pool", "Only in this pool.", "PATTERN")]
Queues = Annotated[list[str] | None, flag("--queue", "Only in this queue.", "PATTERN")]
Nodes = Annotated[list[str] | None, flag("--node", "Only on this node.", "PATTERN")]
Modes = Annotated[
    list[str] | None, flag("--mode", "Only with this compute mode, such as mig.", "PATTERN")
]
Namespaces = Annotated[
    list[str] | None, flag("--namespace", "Only what this namespace holds.", "PATTERN", "-n")
]
AllNamespaces = Annotated[
    bool, flag("--all-namespaces", "The work of every namespace.", None, "-A")
]
Schedulers = Annotated[
    list[Scheduler] | None, _one_of("--scheduler", "Only of this scheduler", Scheduler)
]
PoolSchedulers = Annotated[
    list[PoolScheduler] | None, _one_of("--scheduler", "Only of this scheduler", PoolScheduler)
]
PoolStatuses = Annotated[list[PoolStatus] | None, _one_of("--status", "Only if", PoolStatus)]
QueueStatuses = Annotated[list[QueueStatus] | None, _one_of("--status", "Only if", QueueStatus)]
States = Annotated[list[State] | None, _one_of("--state", "Only if some part is", State)]
Labels = Annotated[
    list[str] | None,
    flag("--label", "Only with these labels.", "SELECTOR", "-l", callback=_check_selectors),
]
Waiting = Annotated[bool, flag("--waiting", "Only if work waits for it.")]
LongerThan = Annotated[
    float | None,
    flag("--longer-than", "Only if idle for this long, such as 2h.", "DURATION", parser=_seconds),
]
