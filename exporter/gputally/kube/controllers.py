"""Deployments, ReplicaSets and StatefulSets, which show the pods that could not be created."""

from collections.abc import Callable
from typing import Any

from msgspec import Struct, field
from msgspec.structs import replace

from gputally.kube.kinds import Condition, Kind, Metadata, Shape, reading
from gputally.kube.pod_status import shortened
from gputally.kube.pods import PodShape, to_template
from gputally.model.cluster import PodSet
from gputally.model.objects import Key, ObjectMeta, Owner

_CLAIM_TEMPLATES = "the claims that its volumeClaimTemplates make"


class Controller(Struct, frozen=True, gc=False):
    kind: str
    key: Key
    uid: str
    owner: Owner | None
    created: float | None
    wanted_pods: int
    uncreated: PodSet | None  # the pods that it is trying to create, if there are any
    # Its ReplicaFailure condition. Only Deployments and ReplicaSets have one.
    failure: str = ""
    failed_at: float | None = None
    meta: ObjectMeta = ObjectMeta()


class _ControllerSpec(Shape, frozen=True):
    replicas: int = 1
    pod_management_policy: str = ""
    volume_claim_templates: list[Shape] | None = None
    template: PodShape = field(default_factory=PodShape)


class _ControllerStatus(Shape, frozen=True):
    replicas: int = 0
    ready_replicas: int = 0
    available_replicas: int = 0
    unavailable_replicas: int = 0
    conditions: list[Condition] | None = None


class _ControllerShape(Shape, frozen=True):
    metadata: Metadata
    spec: _ControllerSpec = field(default_factory=_ControllerSpec)
    status: _ControllerStatus = _ControllerStatus()


def _controller(kind: str, shape: _ControllerShape, missing: int) -> Controller:
    metadata, spec = shape.metadata, shape.spec
    uncreated = None
    if missing > 0 and not metadata.deletion_timestamp:
        template = to_template(spec.template, metadata.namespace)
        if spec.volume_claim_templates:
            doubts = (*template.placement.unevaluated, _CLAIM_TEMPLATES)
            template = replace(template, placement=replace(template.placement, unevaluated=doubts))
        uncreated = PodSet(missing, template)
    identity = (metadata.key, metadata.uid, metadata.owner, metadata.created)
    return Controller(kind, *identity, spec.replicas, uncreated, meta=metadata.meta)


def _with_replica_failure(kind: str, shape: _ControllerShape) -> Controller:
    status = shape.status
    for condition in status.conditions or ():
        is_failure = (condition.type, condition.status) == ("ReplicaFailure", "True")
        if is_failure and condition.reason == "FailedCreate":
            # In a rollout it asks for more pods than its replicas, and counts them as unavailable.
            asked = max(
                shape.spec.replicas, status.available_replicas + status.unavailable_replicas
            )
            controller = _controller(kind, shape, asked - status.replicas)
            message = shortened(condition.message) or condition.reason
            return replace(controller, failure=message, failed_at=condition.changed_at)
    return _controller(kind, shape, 0)


def _to_deployment(shape: _ControllerShape) -> Controller:
    return _with_replica_failure("Deployment", shape)


def _to_replica_set(shape: _ControllerShape) -> Controller | None:
    return _with_replica_failure("ReplicaSet", shape) if shape.spec.replicas else None


def _to_stateful_set(shape: _ControllerShape) -> Controller:
    spec, status = shape.spec, shape.status
    # By default it creates the next pod only when all before it are ready.
    has_its_turn = spec.pod_management_policy == "Parallel" or (
        status.ready_replicas >= status.replicas
    )
    return _controller("StatefulSet", shape, spec.replicas - status.replicas if has_its_turn else 0)


def _kind(
    name: str, convert: Callable[[Any], Controller | None], label_selector: str = ""
) -> Kind[Controller]:
    decode = reading(_ControllerShape, convert)
    plural = f"{name.lower()}s"
    return Kind(
        name,
        "apps",
        ("v1",),
        plural,
        decode,
        namespaced=True,
        supplementary=True,
        label_selector=label_selector,
    )


DEPLOYMENTS = _kind("Deployment", _to_deployment)
# A Deployment keeps ten old ReplicaSets and repeats their failures, so its own are not fetched.
REPLICA_SETS = _kind("ReplicaSet", _to_replica_set, label_selector="!pod-template-hash")
STATEFUL_SETS = _kind("StatefulSet", _to_stateful_set)
CONTROLLER_KINDS = (DEPLOYMENTS, REPLICA_SETS, STATEFUL_SETS)
