"""Takes other tenants' work out of any value.

It goes by a value's shape and not by a list of types, so that a new kind of row is hidden until
someone decides what of it may be shown.
"""

import re
from collections.abc import Collection, Mapping
from datetime import datetime
from functools import cache
from typing import Any, TypeVar

from msgspec import Struct
from msgspec.structs import astuple, fields, replace

from gputally.model.cards import HolderRow
from gputally.model.cluster import QueueId, Scheduler, WorkloadId
from gputally.model.fleet import (
    Accounts,
    Held,
    HurtPod,
    IdleRow,
    Incident,
    NamespaceRow,
    NodeHolder,
    PoolRow,
    QueueRow,
    State,
    WaitingWorkload,
    WorkloadRow,
)
from gputally.model.health import Finding
from gputally.model.sources import Source
from gputally.model.viewer import ANOTHER_TENANT, NotAllowedError, Viewer

Value = TypeVar("Value")

# These collections of `Accounts` are about the cluster itself. In the others a row is its
# namespace's, and one with no namespace is left out.
SHARED_COLLECTIONS = ("pools", "queues", "nodes", "namespaces", "incidents")

# Another tenant's row of these kinds stays, with only these fields, since it explains a wait or
# accounts for a card.
_SHOWN_OF_OTHERS: Mapping[type, Collection[str]] = {
    WaitingWorkload: {
        "reason", "certain", "pending", "position", "priority", "gpus", "seconds", "placed_pods",
        "unplaced_pods",
    },
    NodeHolder: {"gpus"},
    HurtPod: (),
    WorkloadRow: {"allocated_gpus", "states", "measured_gpus"},
    HolderRow: {
        "node", "gpu", "uuid", "modes", "allocated_gpus", "states", "idle_seconds", "at_least",
        "utilization", "memory_used_bytes", "memory_limit_bytes", "gpu_instances", "unmeasured",
    },
}  # fmt: skip
_NAME_FIELDS = ("name", "pod", "workload")

_NAMESPACED_NAME = re.compile(r"(?<![\w./-])([a-z0-9-]+)/[^\s,;()]*[^\s,;().:'\"]")
_SEVERAL = re.compile(rf"{ANOTHER_TENANT}(?:(?:, | and ){ANOTHER_TENANT})+(?! \()")
_SOURCE_PROBLEM = "the details are shown to those who may see every namespace"
_PLAIN = frozenset({type(None), bool, int, float, datetime})
_COLLECTIONS = (tuple, list, set, frozenset)
_STATES = frozenset(State)
_HIDDEN: Any = object()


class Hider:
    def __init__(self, viewer: Viewer, namespaces: Collection[str]) -> None:
        """`namespaces` are all the cluster's. They tell a workload from `nvidia.com/gpu`."""
        self._viewer, self._namespaces = viewer, namespaces

    def value(self, value: Value) -> Value:
        shown: Value = self._shown(value)
        if shown is _HIDDEN:
            raise NotAllowedError("this")
        return shown

    def text(self, text: str) -> str:
        def shown(name: re.Match[str]) -> str:
            is_anothers = name[1] in self._namespaces and not self._viewer.sees(name[1])
            return ANOTHER_TENANT if is_anothers else name[0]

        hidden = _NAMESPACED_NAME.sub(shown, text)
        return text if hidden == text else _SEVERAL.sub(ANOTHER_TENANT, hidden)

    def _shown(self, value: Any) -> Any:
        """A value with nothing to hide is returned itself, so that tenants share its memory."""
        if type(value) in _PLAIN:
            return value
        if isinstance(value, str):
            return self.text(value) if "/" in value else value
        if isinstance(value, Struct):
            return self._struct(value)
        if isinstance(value, _COLLECTIONS):
            items = [item for item in map(self._shown, value) if item is not _HIDDEN]
            return value if items == [*value] else type(value)(items)
        if isinstance(value, dict):
            if value.keys() <= _STATES and _PLAIN.issuperset(map(type, value.values())):
                return value  # Nearly every row has these amounts.
            pairs = ((self._shown(key), self._shown(item)) for key, item in value.items())
            kept = {key: item for key, item in pairs if key is not _HIDDEN and item is not _HIDDEN}
            return value if kept == value else kept
        raise NotAllowedError("this")

    def _struct(self, row: Struct) -> Any:
        if not self._may_see(row):
            return _anonymous(row) if type(row) in _SHOWN_OF_OTHERS else _HIDDEN
        row = self._without_private_parts(row)
        changes = {}
        for name, before in zip(row.__struct_fields__, astuple(row), strict=True):
            if not before or type(before) in _PLAIN:  # Most are, and a call for each is slow.
                continue
            after = self._shown(before)
            if after is _HIDDEN:  # A row that is about another's workload or queue goes with it.
                return _HIDDEN
            if after is not before:
                changes[name] = after
        return replace(row, **changes) if changes else row

    def _may_see(self, row: Struct) -> bool:
        if isinstance(row, Incident) and row.suspected:
            return any(map(self._may_see, row.workloads))
        namespace = _namespace_of(row)
        return namespace is None or self._viewer.sees(namespace)

    def _without_private_parts(self, row: Struct) -> Struct:
        if isinstance(row, Held) and not isinstance(row, PoolRow) and _namespace_of(row) is None:
            # One tenant often has a queue or a node alone, and its cost is then theirs.
            row = replace(row, allocated_cost_per_hour=None, priced_gpus=None)
        match row:
            case Accounts():
                private = (name for name in row.__struct_fields__ if name not in SHARED_COLLECTIONS)
                return replace(row, **{name: self._own(getattr(row, name)) for name in private})
            case QueueRow():
                own = (n for n in row.local_queues if self._viewer.sees(n.partition("/")[0]))
                return replace(row, labels={}, local_queues=tuple(own))
            case IdleRow():
                nameless = WorkloadId("", "", ANOTHER_TENANT)
                waiters = (w if self._may_see(w) else nameless for w in row.would_start)
                return replace(row, would_start=tuple(waiters))
            case Finding() if row.holder and not self._may_see(row.holder):
                return replace(row, holder=None)
            case Source() if row.message:  # An error can quote any object, or the configuration.
                return replace(row, message=_SOURCE_PROBLEM)
        return row

    def _own(self, rows: Any) -> tuple[Any, ...]:
        return tuple(row for row in rows if self._viewer.sees(getattr(row, "namespace", "")))


def _namespace_of(row: Struct) -> str | None:
    """It is None for what is no tenant's, or has had its name taken off already."""
    # Work in no queue is listed as a queue that has the name of its namespace.
    if isinstance(row, NamespaceRow) or (
        isinstance(row, QueueRow | QueueId) and row.scheduler == Scheduler.NONE
    ):
        return row.name
    if getattr(row, "name", None) == ANOTHER_TENANT and getattr(row, "namespace", None) == "":
        return None
    return getattr(row, "namespace", None)


def _anonymous(row: Struct) -> Struct:
    def blank(name: str) -> Any:
        value = getattr(row, name)
        if name in _NAME_FIELDS:
            return ANOTHER_TENANT
        if isinstance(value, str):
            return ""
        if isinstance(value, tuple | dict | bool):
            return type(value)()
        return 0 if name in _plain_numbers(type(row)) else None

    shown = _SHOWN_OF_OTHERS[type(row)]
    return replace(
        row, **{name: blank(name) for name in row.__struct_fields__ if name not in shown}
    )


@cache
def _plain_numbers(row: type[Struct]) -> set[str]:
    """Readers of the routes take no null in these fields."""
    return {field.name for field in fields(row) if field.type in (int, float)}
