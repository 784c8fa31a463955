from datetime import datetime
from functools import lru_cache, partial
from sys import intern
from typing import Any

from msgspec import field
from msgspec.structs import replace

from gputally.kube.constraints import (
    Constraints,
    ContainerPort,
    bound_placement,
    host_ports,
    recreated_placement,
    unbound_placement,
)
from gputally.kube.kinds import Kind, Metadata, Shape, holds, reading
from gputally.kube.pod_status import PodStatus, pod_life
from gputally.kube.quantity import Quantities, parse_resources
from gputally.model.objects import ClaimUse, Container, Pod, Resources, Role
from gputally.model.placement import Placement, Toleration
from gputally.model.time_limits import DEFAULT_GRACE_SECONDS, TimeLimit
from gputally.sharing.known_modes import POD_ANNOTATIONS

_NO_REQUESTS: Resources = {}


class _RawClaimUse(Shape, frozen=True):
    name: str
    request: str = ""


class _Resources(Shape, frozen=True):
    requests: Quantities | None = None
    limits: Quantities | None = None
    claims: tuple[_RawClaimUse, ...] = ()


class _RawContainer(Shape, frozen=True):
    ports: tuple[ContainerPort, ...] | None = None
    name: str = ""
    resources: _Resources = _Resources()
    restart_policy: str = ""


class _PodClaim(Shape, frozen=True):
    name: str
    resource_claim_name: str = ""
    resource_claim_template_name: str = ""


class _Spec(Constraints, frozen=True):
    node_name: str = ""
    restart_policy: str = "Always"
    active_deadline_seconds: int | None = None
    termination_grace_period_seconds: int | None = None
    priority: int = 0
    overhead: Quantities | None = None
    resources: _Resources | None = None
    containers: tuple[_RawContainer, ...] = ()
    init_containers: tuple[_RawContainer, ...] = ()
    resource_claims: tuple[_PodClaim, ...] = ()


class _Status(PodStatus, frozen=True):
    resource_claim_statuses: tuple[_PodClaim, ...] = ()


class PodShape(Shape, frozen=True):
    """A pod or a pod template."""

    metadata: Metadata = field(default_factory=Metadata)
    spec: _Spec = _Spec()
    status: _Status = _Status()

    @property
    def grace_seconds(self) -> float:
        declared = self.spec.termination_grace_period_seconds
        return DEFAULT_GRACE_SECONDS if declared is None else declared


def _kept(entries: dict[str, str] | None, prefixes: tuple[str, ...]) -> dict[str, str]:
    """A large cluster has 150,000 pods, so only the annotations that we read are kept."""
    pairs = (entries or {}).items()
    return _shared(
        tuple((k, v) for k, v in pairs if k.startswith(prefixes) or k in POD_ANNOTATIONS)
    )


@lru_cache(maxsize=4096)
def _shared(pairs: tuple[tuple[str, str], ...]) -> dict[str, str]:
    return dict(pairs)


def _containers(pod: PodShape) -> tuple[Container, ...]:
    spec = pod.spec
    declared = (*spec.resource_claims, *pod.status.resource_claim_statuses)
    claims = {claim.name: claim.resource_claim_name for claim in declared}
    templates = {claim.name: claim.resource_claim_template_name for claim in spec.resource_claims}
    roles = [
        (container, Role.SIDECAR if container.restart_policy == "Always" else Role.INIT)
        for container in spec.init_containers
    ] + [(container, Role.MAIN) for container in spec.containers]
    # A claim that no container names is allocated all the same.
    unnamed = claims.keys() - {
        use.name for container, _ in roles for use in container.resources.claims
    }
    containers = []
    for container, role in roles:
        named = [(use.name, use.request) for use in container.resources.claims]
        if role is Role.MAIN and container is spec.containers[0]:
            named += [(name, "") for name in sorted(unnamed)]
        uses = [
            ClaimUse(claims.get(name, ""), request, name, templates.get(name, ""))
            for name, request in named
        ]
        # Templates are not defaulted: there a limit alone stands for the request.
        amounts = (container.resources.limits or {}) | (container.resources.requests or {})
        containers.append((container.name, role, tuple(amounts.items()), tuple(uses)))
    return _shared_containers(tuple(containers))


@lru_cache(maxsize=4096)
def _shared_containers(described: tuple[tuple[Any, ...], ...]) -> tuple[Container, ...]:
    return tuple(
        Container(name, role, parse_resources(dict(amounts)), uses)
        for name, role, amounts, uses in described
    )


def to_pod(
    pod: PodShape, annotation_prefixes: tuple[str, ...] = (), *, is_template: bool = False
) -> Pod:
    metadata = pod.metadata
    conditions = pod.status.conditions or ()
    refusals = (c for c in conditions if (c.type, c.status) == ("PodScheduled", "False"))
    annotations = _kept(metadata.annotations, annotation_prefixes)
    with_devices = [main.name for main in pod.spec.containers if _asks_for_devices(main)]
    may_want_gpus = bool(with_devices or annotations or pod.spec.resource_claims) or any(
        map(_asks_for_devices, pod.spec.init_containers)
    )
    placement, if_recreated = _placements(pod, is_template)
    return Pod(
        namespace=intern(metadata.namespace),
        name=metadata.name,
        uid=metadata.uid,
        created=metadata.created,
        node=intern(pod.spec.node_name),
        finished=pod.status.phase in ("Succeeded", "Failed"),
        succeeded=pod.status.phase == "Succeeded",
        terminating=metadata.deletion_timestamp is not None,
        initialized=pod.status.phase == "Running" or holds(pod.status.conditions, "Initialized"),
        owner=metadata.owner,
        labels=_shared(tuple((metadata.labels or {}).items())),
        annotations=annotations,
        containers=_containers(pod),
        placement=placement,
        placement_if_recreated=if_recreated,
        overhead=parse_resources(pod.spec.overhead),
        pod_requests=_pod_requests(pod.spec),
        priority=pod.spec.priority,
        nominated_node=pod.status.nominated_node_name,
        message=next((refusal.message for refusal in refusals), ""),
        life=pod_life(
            metadata,
            pod.status,
            node=pod.spec.node_name,
            scheduler=pod.spec.scheduler_name,
            restart_policy=pod.spec.restart_policy,
            time_limit=_time_limit(pod),
            with_devices=with_devices,
        ),
        packed_annotations=metadata.packed_annotations if may_want_gpus else b"",
    )


def _time_limit(pod: PodShape) -> TimeLimit | None:
    if pod.spec.active_deadline_seconds is None:
        return None
    started = pod.status.start_time
    since = datetime.fromisoformat(started).timestamp() if started else None
    return TimeLimit(pod.spec.active_deadline_seconds, since, pod.grace_seconds)


def _asks_for_devices(container: _RawContainer) -> bool:
    resources = container.resources
    names = (*(resources.limits or ()), *(resources.requests or ()))
    return bool(resources.claims) or any("/" in name for name in names)


def _pod_requests(spec: _Spec) -> Resources:
    """In a template, a pod-level limit stands for a request that no container makes either."""
    if spec.resources is None:
        return _NO_REQUESTS
    asks = (container.resources for container in (*spec.init_containers, *spec.containers))
    of_containers = {name for ask in asks for name in (*(ask.requests or ()), *(ask.limits or ()))}
    limits = spec.resources.limits or {}
    defaults = {name: amount for name, amount in limits.items() if name not in of_containers}
    return parse_resources(defaults | (spec.resources.requests or {}))


def _placements(pod: PodShape, is_template: bool) -> tuple[Placement, Placement | None]:
    spec = pod.spec
    sidecars = (c for c in spec.init_containers if c.restart_policy == "Always")
    ports = host_ports(spec, (p for c in (*sidecars, *spec.containers) for p in c.ports or ()))
    if not spec.node_name:
        return _alike(unbound_placement(spec, pod.metadata, ports, is_template)), None
    # Each pod of a DaemonSet names its own node, so no two could share a placement.
    stays = any(owner.kind == "DaemonSet" for owner in pod.metadata.owner_references or ())
    again = None if stays else _alike(recreated_placement(spec, pod.metadata, ports))
    return _alike(bound_placement(spec, pod.metadata, ports)), again


@lru_cache(maxsize=4096)
def _alike(placement: Placement) -> Placement:
    """The first equal one that was seen, which saves memory and makes comparing quick."""
    return placement


def to_template(template: PodShape, namespace: str) -> Pod:
    """A cluster can add a toleration for each extended resource to a new pod, as GKE does."""
    metadata = replace(template.metadata, namespace=namespace)
    pod = to_pod(replace(template, metadata=metadata), is_template=True)
    added = tuple(Toleration(name, "Exists") for name in pod.requests if "/" in name)
    placement = replace(pod.placement, tolerations=pod.placement.tolerations + added)
    return replace(pod, placement=_alike(placement))


def pod_kind(annotation_prefixes: tuple[str, ...] = ()) -> Kind[Pod]:
    """Pods keep the annotations of the sharing modes, and those with one of these prefixes."""
    convert = partial(to_pod, annotation_prefixes=annotation_prefixes)
    return Kind("Pod", "", ("v1",), "pods", reading(PodShape, convert), namespaced=True)


# Pods as the exporter reads them. The view of a whole cluster has schedulers.assembly.PODS instead.
PODS = pod_kind()
