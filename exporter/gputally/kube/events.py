"""The events that say why a pod is not created or does not start, or that a node is coming."""

from collections.abc import Callable, Sequence
from datetime import datetime
from sys import intern

from msgspec import Struct

from gputally.kube.kinds import Kind, Metadata, Shape, reading
from gputally.kube.pod_status import shortened
from gputally.model.objects import Owner

# The second is the reason that Kubeflow's controllers give.
CREATION_REASONS = ("FailedCreate", "FailedCreatePod")
# The kubelet meets these before it has a sandbox, and a pod's status shows none of them.
SANDBOX_REASONS = (
    "FailedAttachVolume",
    "FailedCreatePodContainer",
    "FailedCreatePodSandBox",
    "FailedMapVolume",
    "FailedMount",
    "FailedPrepareDynamicResources",
    "NetworkNotReady",
)
# A field selector cannot list the wanted reasons, so it leaves out the most frequent others.
_FREQUENT_OTHERS = (
    "BackOff",
    "DNSConfigForming",
    "Failed",
    "FailedGetResourceMetric",
    "FailedScheduling",
    "PolicyViolation",
    "Unhealthy",
)
# Cluster Autoscaler gives the first two reasons and Karpenter the third, all in Normal events.
ADDS_NO_NODE = "NotTriggerScaleUp"
_AUTOSCALER_REASONS = (ADDS_NO_NODE, "TriggeredScaleUp", "Nominated")
_FREQUENT_NORMAL_OTHERS = (
    "AddedInterface",
    "BackOff",
    "Created",
    "Killing",
    "Pulled",
    "Pulling",
    "Scheduled",
    "Started",
    "SuccessfulAttachVolume",
)


class ClusterEvent(Struct, frozen=True, gc=False):
    namespace: str
    about: Owner
    reason: str
    message: str
    last_seen: float

    def is_about(self, uid: str) -> bool:
        """Tells its object from a later one of the same name, where both UIDs are known."""
        return not uid or self.about.uid in ("", uid)


class _Reference(Shape, frozen=True):
    kind: str = ""
    name: str = ""
    uid: str = ""


class _Series(Shape, frozen=True):
    last_observed_time: datetime | None = None


class _EventShape(Shape, frozen=True):
    metadata: Metadata
    type: str = ""
    reason: str = ""
    message: str = ""
    involved_object: _Reference = _Reference()
    last_timestamp: datetime | None = None
    event_time: datetime | None = None
    series: _Series | None = None


def _to_event(event: _EventShape) -> ClusterEvent:
    repeated = event.series.last_observed_time if event.series else None
    moments = (repeated, event.last_timestamp, event.event_time, event.metadata.creation_timestamp)
    about = event.involved_object
    return ClusterEvent(
        namespace=intern(event.metadata.namespace),
        about=Owner(about.kind, about.name, about.uid),
        reason=intern(event.reason),
        message=shortened(event.message),
        last_seen=max((moment.timestamp() for moment in moments if moment), default=0.0),
    )


def _to_warning(event: _EventShape) -> ClusterEvent | None:
    is_wanted = event.type == "Warning" and event.reason in (*CREATION_REASONS, *SANDBOX_REASONS)
    return _to_event(event) if is_wanted else None


def _to_autoscaler_event(event: _EventShape) -> ClusterEvent | None:
    is_wanted = event.involved_object.kind == "Pod" and event.reason in _AUTOSCALER_REASONS
    return _to_event(event) if is_wanted else None


def _kind(
    convert: Callable[[_EventShape], ClusterEvent | None], fields: str, left_out: Sequence[str]
) -> Kind[ClusterEvent]:
    selector = ",".join((fields, *(f"reason!={name}" for name in left_out)))
    decode = reading(_EventShape, convert)
    return Kind(
        "Event",
        "",
        ("v1",),
        "events",
        decode,
        namespaced=True,
        supplementary=True,
        field_selector=selector,
    )


EVENTS = _kind(_to_warning, "type=Warning", _FREQUENT_OTHERS)
AUTOSCALER_EVENTS = _kind(
    _to_autoscaler_event, "type=Normal,involvedObject.kind=Pod", _FREQUENT_NORMAL_OTHERS
)
