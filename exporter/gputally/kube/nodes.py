"""Reads Nodes."""

from sys import intern

from gputally.kube.kinds import Condition, Kind, Metadata, Shape, holds, reading
from gputally.kube.quantity import Quantities, parse_resources
from gputally.model.objects import Node
from gputally.model.placement import Taint
from gputally.sharing.known_modes import NODE_ANNOTATIONS


class _RawNodeSpec(Shape, frozen=True):
    unschedulable: bool = False
    taints: tuple[Taint, ...] | None = None


class _NodeStatus(Shape, frozen=True):
    capacity: Quantities | None = None
    allocatable: Quantities | None = None
    conditions: list[Condition] | None = None


class _NodeShape(Shape, frozen=True):
    metadata: Metadata
    spec: _RawNodeSpec = _RawNodeSpec()
    status: _NodeStatus = _NodeStatus()


def _to_node(node: _NodeShape) -> Node:
    annotations = node.metadata.annotations or {}
    return Node(
        name=node.metadata.name,
        labels={intern(key): intern(value) for key, value in (node.metadata.labels or {}).items()},
        annotations={key: annotations[key] for key in NODE_ANNOTATIONS if key in annotations},
        capacity=parse_resources(node.status.capacity or node.status.allocatable),
        allocatable=parse_resources(node.status.allocatable or node.status.capacity),
        ready=holds(node.status.conditions, "Ready"),
        cordoned=node.spec.unschedulable,
        taints=node.spec.taints or (),
        created=node.metadata.created,
        uid=node.metadata.uid,
        ready_changed_at=next(
            (
                condition.changed_at
                for condition in node.status.conditions or ()
                if condition.type == "Ready"
            ),
            None,
        ),
    )


NODES = Kind("Node", "", ("v1",), "nodes", reading(_NodeShape, _to_node))
