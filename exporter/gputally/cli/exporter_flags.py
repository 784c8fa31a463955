"""The exporter's flags, and a reader for them that needs no command-line library.

The exporter runs on every node for good, so it should not keep typer and the other commands in
memory. Whatever is not plainly valid is left to typer, which gives the help and the errors.
"""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from msgspec import Struct
from msgspec.structs import fields

from gputally.model.durations import parse_interval
from gputally.node.nvml.supervisor import SLOWEST_START_SECONDS

_SWITCH_WORDS = {"true": True, "1": True, "false": False, "0": False}


class ExporterFlags(Struct, frozen=True):
    """A test holds these to the flags that `commands/servers.py` declares."""

    listen: str = ":9420"
    interval: float = 10
    node_name: str = ""
    kubelet_socket: Path | None = None
    proc_root: Path | None = None
    sys_root: Path | None = None
    container_log_dir: Path | None = None
    kernel_log: Path | None = None
    driver_dir: Path | None = None
    release_file: Path | None = None
    start_timeout: float = SLOWEST_START_SECONDS
    kubeconfig: Path | None = None
    config: Path | None = None
    compat: str = ""
    per_process: bool = False
    gpm: bool = True
    pcie_throughput: bool = False
    fixture: Path | None = None
    tls_cert: Path | None = None
    tls_key: Path | None = None
    token_file: Path | None = None


def read_flags(arguments: Sequence[str], variables: Mapping[str, str]) -> ExporterFlags | None:
    """Returns None unless every flag and every GPUTALLY_* variable is plainly valid."""
    types = {field.name: field.type for field in fields(ExporterFlags)}
    names = {"--" + name.replace("_", "-"): name for name in types}
    texts = {name: text for name in types if (text := variables.get(f"GPUTALLY_{name.upper()}"))}
    words = iter(arguments)
    for word in words:
        flag, equals, text = word.partition("=")
        name = names.get(flag)
        if word == "--no-gpm":
            texts["gpm"] = "false"
        elif name is None or (equals and types[name] is bool):
            return None
        elif types[name] is bool:
            texts[name] = "true"
        elif equals:
            texts[name] = text
        elif (value := next(words, None)) is None:
            return None
        else:
            texts[name] = value
    values = {name: _value(text, types[name]) for name, text in texts.items()}
    return None if None in values.values() else ExporterFlags(**values)


def _value(text: str, kind: object) -> Any:
    if kind is str:
        return text
    if kind is bool:
        return _SWITCH_WORDS.get(text)
    if kind is float:
        return parse_interval(text)
    unreadable = os.access(text, os.F_OK) and not os.access(text, os.R_OK)
    return None if unreadable else Path(text)
