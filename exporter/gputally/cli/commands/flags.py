"""Flags that several commands share. Each flag is also a GPUTALLY_* environment variable."""

from enum import StrEnum, auto
from pathlib import Path
from typing import Annotated, Any

import typer

_SHORTEST_INTERVAL, _LONGEST_INTERVAL = 0.1, 3600


class Output(StrEnum):
    TABLE = auto()
    JSON = auto()
    CSV = auto()


def flag(name: str, help: str, metavar: str | None = None, *more: str, **settings: Any) -> Any:
    variable = "GPUTALLY_" + name.partition("/")[0].removeprefix("--").replace("-", "_").upper()
    return typer.Option(name, *more, help=help, metavar=metavar, envvar=variable, **settings)


def _check_interval(seconds: float) -> float:
    if not _SHORTEST_INTERVAL <= seconds <= _LONGEST_INTERVAL:
        raise typer.BadParameter(f"give {_SHORTEST_INTERVAL} to {_LONGEST_INTERVAL} seconds")
    return seconds


Listen = Annotated[str, flag("--listen", "Address to serve on.", "HOST:PORT")]
Interval = Annotated[
    float, flag("--interval", "Time between collections.", "SECONDS", callback=_check_interval)
]
ConfigPath = Annotated[Path | None, flag("--config", "Configuration file.", "FILE")]
Kubeconfig = Annotated[Path | None, flag("--kubeconfig", "Kubeconfig of the cluster.", "FILE")]
Dump = Annotated[
    Path | None, flag("--from", "Read what `kubectl get … -A -o json` printed.", "FILE")
]
FixtureFile = Annotated[
    Path | None, flag("--fixture", "Simulate what this file describes.", "FILE")
]
Server = Annotated[str | None, flag("--server", "Ask this aggregator.", "URL")]
ServerToken = Annotated[Path | None, flag("--token-file", "The token for --server.", "FILE")]
ServerAuthority = Annotated[
    Path | None, flag("--ca-file", "Trust this authority for --server.", "FILE")
]
Format = Annotated[Output, flag("--output", "How to print.", "table|json|csv", "-o")]
Strict = Annotated[
    bool, flag("--strict", "Exit with 3 if the answer has gaps, as when a source is down.")
]
Reverse = Annotated[bool, flag("--reverse", "Turn the order round.")]
