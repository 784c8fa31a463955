from functools import lru_cache, partial
from sys import intern
from typing import Any

from msgspec import field
from msgspec.structs import replace

from gputally.kube.constraints import Constraints, to_placement
from gputally.kube.kinds import Condition, Kind, Metadata, Shape, holds, reading
from gputally.kube.quantity import Quantities, parse_resources
from gputally.model.objects import ClaimUse, Container, Pod, Role
from gputally.model.placement import Placement, Toleration
from gputally.sharing.known_modes import POD_ANNOTATIONS, POD_LABEL_PREFIXES

# A large cluster has 150,000 pods, so only the labels and annotations that we read are kept, and
# pods share the parts in which they are alike.
_KEPT_LABEL_PREFIXES = (
    "kueue.x-k8s.io/",
    "volcano.sh/queue-name",
    *POD_LABEL_PREFIXES,
    "pod-template-hash",
    "kai.scheduler/queue",
    "jobset.sigs.k8s.io/jobset-name",
)
_BOUND = Placement()


class _ClaimUse(Shape, frozen=True):
    name: str
    request: str = ""


class _Resources(Shape, frozen=True):
    requests: Quantities | None = None
    limits: Quantities | None = None
    claims: tuple[_ClaimUse, ...] = ()


class _Port(Shape, frozen=True):
    host_port: int = 0


class _Container(Shape, frozen=True):
    ports: tuple[_Port, ...] | None = None
    name: str = ""
    resources: _Resources = _Resources()
    restart_policy: str = ""


class _PodClaim(Shape, frozen=True):
    name: str
    resource_claim_name: str = ""


class _Spec(Constraints, frozen=True):
    node_name: str = ""
    priority: int = 0
    overhead: Quantities | None = None
    resources: _Resources | None = None
    containers: tuple[_Container, ...] = ()
    init_containers: tuple[_Container, ...] = ()
    resource_claims: tuple[_PodClaim, ...] = ()


class _Status(Shape, frozen=True):
    phase: str = ""
    conditions: list[Condition] | None = None
    resource_claim_statuses: tuple[_PodClaim, ...] = ()


class PodShape(Shape, frozen=True):
    """A pod or a pod template."""

    metadata: Metadata = field(default_factory=Metadata)
    spec: _Spec = _Spec()
    status: _Status = _Status()


def _kept(entries: dict[str, str] | None, prefixes: tuple[str, ...]) -> dict[str, str]:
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
    claims = {each.name: each.resource_claim_name for each in declared}
    roles = [
        (each, Role.SIDECAR if each.restart_policy == "Always" else Role.INIT)
        for each in spec.init_containers
    ] + [(each, Role.MAIN) for each in spec.containers]
    # A claim that no container names is allocated all the same.
    unnamed = claims.keys() - {use.name for each, _ in roles for use in each.resources.claims}
    containers = []
    for each, role in roles:
        uses = [ClaimUse(claims.get(use.name, ""), use.request) for use in each.resources.claims]
        if role is Role.MAIN and each is spec.containers[0]:
            uses += [ClaimUse(claims[name]) for name in sorted(unnamed)]
        # Templates are not defaulted: there a limit alone stands for the request.
        amounts = (each.resources.limits or {}) | (each.resources.requests or {})
        containers.append((each.name, role, tuple(amounts.items()), tuple(uses)))
    return _shared_containers(tuple(containers))


@lru_cache(maxsize=4096)
def _shared_containers(described: tuple[tuple[Any, ...], ...]) -> tuple[Container, ...]:
    return tuple(
        Container(name, role, parse_resources(dict(amounts)), uses)
        for name, role, amounts, uses in described
    )


def to_pod(pod: PodShape, namespace: str = "", annotation_prefixes: tuple[str, ...] = ()) -> Pod:
    metadata = pod.metadata
    conditions = pod.status.conditions or ()
    refusals = (c for c in conditions if (c.type, c.status) == ("PodScheduled", "False"))
    return Pod(
        namespace=intern(namespace or metadata.namespace),
        name=metadata.name,
        uid=metadata.uid,
        created=metadata.created,
        node=intern(pod.spec.node_name),
        finished=pod.status.phase in ("Succeeded", "Failed"),
        terminating=metadata.deletion_timestamp is not None,
        initialized=pod.status.phase == "Running" or holds(pod.status.conditions, "Initialized"),
        owner=metadata.owner,
        labels=_kept(metadata.labels, _KEPT_LABEL_PREFIXES),
        annotations=_kept(metadata.annotations, annotation_prefixes),
        containers=_containers(pod),
        placement=_BOUND if pod.spec.node_name else _placement(pod.spec),
        overhead=parse_resources(pod.spec.overhead),
        priority=pod.spec.priority,
        message=next((each.message for each in refusals), ""),
    )


def _placement(spec: _Spec) -> Placement:
    ports = (port.host_port for each in spec.containers for port in each.ports or ())
    unevaluated = {
        "host ports": any(ports),
        "its resource claims": bool(spec.resource_claims),
        "its pod-level resources": spec.resources is not None,
    }
    return _alike(to_placement(spec, unevaluated))


@lru_cache(maxsize=4096)
def _alike(placement: Placement) -> Placement:
    """The first equal one that was seen, which saves memory and makes comparing quick."""
    return placement


def to_template(template: PodShape, namespace: str) -> Pod:
    """A cluster can add a toleration for each extended resource to a new pod, as GKE does."""
    pod = to_pod(template, namespace)
    added = tuple(Toleration(name, "Exists") for name in pod.requests if "/" in name)
    placement = replace(pod.placement, tolerations=pod.placement.tolerations + added)
    return replace(pod, placement=_alike(placement))


def pod_kind(annotation_prefixes: tuple[str, ...] = ()) -> Kind[Pod]:
    """Pods keep the annotations of the sharing modes, and those with one of these prefixes."""
    convert = partial(to_pod, annotation_prefixes=annotation_prefixes)
    return Kind("Pod", "", ("v1",), "pods", reading(PodShape, convert))


# Pods as the exporter reads them. The view of a whole cluster has schedulers.assembly.PODS instead.
PODS = pod_kind()
