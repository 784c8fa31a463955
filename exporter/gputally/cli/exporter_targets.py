"""Reads the values of `--exporter`."""

import re
from collections.abc import Iterable

from gputally.aggregator.discovery import Target
from gputally.cli.server_client import checked_url
from gputally.model.errors import UserError
from gputally.model.grouping import group_by

# A URL can hold `=` too, but not before its colon.
_WITH_NODE = re.compile(r"([^:/=]*)=(.*)", re.DOTALL)


def named_targets(values: Iterable[str]) -> list[Target]:
    targets = list(dict.fromkeys(map(_target, values)))
    others = [target for target in targets if target.is_other]
    for node, alike in group_by(others, lambda target: target.node).items():
        if len(alike) > 1:
            raise UserError(f"--exporter names two URLs for node {node!r}: give one")
    return targets


def _target(value: str) -> Target:
    match = _WITH_NODE.fullmatch(value)
    if match is None:
        return Target(checked_url(value, "--exporter"))
    if not match[1]:
        raise UserError("--exporter needs a node's name before `=`, as in NODE=URL")
    return Target(checked_url(match[2], "--exporter"), match[1], is_other=True)
