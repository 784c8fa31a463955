from sys import intern

from gputally.kube.kinds import Condition, Kind, Metadata, Shape, holds, reading
from gputally.kube.quantity import Quantities, parse_resources
from gputally.model.objects import Node
from gputally.model.placement import Taint
from gputally.sharing.registers import REGISTERS


class _Spec(Shape, frozen=True):
    unschedulable: bool = False
    taints: tuple[Taint, ...] | None = None


class _Status(Shape, frozen=True):
    capacity: Quantities | None = None
    allocatable: Quantities | None = None
    conditions: list[Condition] | None = None


class _Node(Shape, frozen=True):
    metadata: Metadata
    spec: _Spec = _Spec()
    status: _Status = _Status()


def _to_node(node: _Node) -> Node:
    annotations = node.metadata.annotations or {}
    return Node(
        name=node.metadata.name,
        labels={intern(k): intern(v) for k, v in (node.metadata.labels or {}).items()},
        annotations={key: annotations[key] for key in REGISTERS if key in annotations},
        capacity=parse_resources(node.status.capacity or node.status.allocatable),
        allocatable=parse_resources(node.status.allocatable or node.status.capacity),
        ready=holds(node.status.conditions, "Ready"),
        cordoned=node.spec.unschedulable,
        taints=node.spec.taints or (),
        created=node.metadata.created,
        ready_changed_at=next(
            (c.changed_at for c in node.status.conditions or () if c.type == "Ready"), None
        ),
    )


NODES = Kind("Node", "", ("v1",), "nodes", reading(_Node, _to_node))
