"""Where a pod's spec lets it go."""

from collections.abc import Iterable, Iterator, Mapping

from msgspec.structs import replace

from gputally.kube.kinds import Metadata, Shape
from gputally.kube.selectors import LabelSelector, NodeSelector, label_terms, node_terms
from gputally.model.placement import (
    DEFAULT_SCHEDULER,
    HostPort,
    Placement,
    PodAffinityTerm,
    Requirement,
    SpreadConstraint,
    Terms,
    Toleration,
    both,
    term_of,
)

_NO_CLAIMS_YET = "its ephemeral volumes, which have no claims yet"


class _NodeAffinity(Shape, frozen=True):
    required_during_scheduling_ignored_during_execution: NodeSelector | None = None


class _RawPodAffinityTerm(Shape, frozen=True):
    topology_key: str = ""
    label_selector: LabelSelector | None = None
    namespaces: tuple[str, ...] | None = None
    namespace_selector: LabelSelector | None = None
    match_label_keys: tuple[str, ...] | None = None
    mismatch_label_keys: tuple[str, ...] | None = None


class _PodAffinity(Shape, frozen=True):
    required_during_scheduling_ignored_during_execution: tuple[_RawPodAffinityTerm, ...] | None = (
        None
    )


class _Affinity(Shape, frozen=True):
    node_affinity: _NodeAffinity | None = None
    pod_affinity: _PodAffinity | None = None
    pod_anti_affinity: _PodAffinity | None = None


class _RawSpread(Shape, frozen=True):
    when_unsatisfiable: str = ""
    topology_key: str = ""
    label_selector: LabelSelector | None = None
    match_label_keys: tuple[str, ...] | None = None
    max_skew: int = 1
    min_domains: int | None = None
    node_affinity_policy: str | None = None
    node_taints_policy: str | None = None


class _ClaimSource(Shape, frozen=True):
    claim_name: str = ""


class _RawVolume(Shape, frozen=True):
    name: str = ""
    persistent_volume_claim: _ClaimSource | None = None
    ephemeral: Shape | None = None


class _RawGate(Shape, frozen=True):
    name: str = ""


class ContainerPort(Shape, frozen=True):
    container_port: int = 0
    host_port: int = 0
    protocol: str = "TCP"
    host_i_p: str = ""  # camel case makes this `hostIP`


class Constraints(Shape, frozen=True):
    """The part of a pod's spec that is about nodes."""

    node_selector: dict[str, str] | None = None
    affinity: _Affinity | None = None
    tolerations: tuple[Toleration, ...] | None = None
    topology_spread_constraints: tuple[_RawSpread, ...] | None = None
    volumes: tuple[_RawVolume, ...] | None = None
    scheduling_gates: tuple[_RawGate, ...] | None = None
    host_network: bool = False
    runtime_class_name: str | None = None
    scheduler_name: str | None = None
    priority_class_name: str | None = None
    preemption_policy: str | None = None
    # Kubernetes 1.35 names a pod's gang in the first of these, and later releases in the second.
    workload_ref: dict[str, object] | None = None
    scheduling_group: dict[str, object] | None = None


def host_ports(spec: Constraints, ports: Iterable[ContainerPort]) -> tuple[HostPort, ...]:
    """On the host's network every container port is a host port."""
    return tuple(
        HostPort(number, port.protocol, "" if port.host_i_p == "0.0.0.0" else port.host_i_p)
        for port in ports
        if (number := port.host_port or (port.container_port if spec.host_network else 0))
    )


def bound_placement(spec: Constraints, pod: Metadata, ports: tuple[HostPort, ...]) -> Placement:
    anti_affinity = spec.affinity.pod_anti_affinity if spec.affinity else None
    return Placement(
        pod_anti_affinity=_pod_terms(anti_affinity, pod.namespace, {}),
        host_ports=ports,
        volume_claims=_volume_claims(spec, ""),
    )


def unbound_placement(
    spec: Constraints, pod: Metadata, ports: tuple[HostPort, ...], is_template: bool
) -> Placement:
    affinity, labels = spec.affinity or _Affinity(), pod.labels or {}
    node_affinity = affinity.node_affinity or _NodeAffinity()
    required = node_terms(node_affinity.required_during_scheduling_ignored_during_execution)
    # The API server has already merged a pod's `matchLabelKeys` into its affinity's selectors.
    unmerged = labels if is_template else {}
    unevaluated = tuple(_unknown_until_created(spec, labels)) if is_template else ()
    if spec.workload_ref or spec.scheduling_group:
        unevaluated += ("the gang that kube-scheduler places it with",)
    return Placement(
        terms=both((term_of(spec.node_selector or {}),), required),
        tolerations=spec.tolerations or (),
        unevaluated=unevaluated,
        pod_affinity=_pod_terms(affinity.pod_affinity, pod.namespace, unmerged),
        pod_anti_affinity=_pod_terms(affinity.pod_anti_affinity, pod.namespace, unmerged),
        topology_spread=tuple(_spread(rule, labels) for rule in _required_spread(spec)),
        host_ports=ports,
        volume_claims=_volume_claims(spec, "" if is_template else pod.name),
        gates=tuple(gate.name for gate in spec.scheduling_gates or ()),
        runtime_class=spec.runtime_class_name or "",
        runtime_class_applied=not is_template,
        scheduler_name=spec.scheduler_name or DEFAULT_SCHEDULER,
        priority_class=spec.priority_class_name or "",
        preempts=spec.preemption_policy != "Never",
    )


def recreated_placement(spec: Constraints, pod: Metadata, ports: tuple[HostPort, ...]) -> Placement:
    """A pod's ephemeral volumes end with it, and its replacement gets new ones."""
    if not any(volume.ephemeral for volume in spec.volumes or ()):
        return unbound_placement(spec, pod, ports, is_template=False)
    placement = unbound_placement(spec, replace(pod, name=""), ports, is_template=False)
    return replace(placement, unevaluated=(*placement.unevaluated, _NO_CLAIMS_YET))


def _required_terms(affinity: _PodAffinity | None) -> tuple[_RawPodAffinityTerm, ...]:
    return (affinity.required_during_scheduling_ignored_during_execution or ()) if affinity else ()


def _required_spread(spec: Constraints) -> list[_RawSpread]:
    rules = spec.topology_spread_constraints or ()
    return [rule for rule in rules if rule.when_unsatisfiable == "DoNotSchedule"]


def _same_labels(keys: Iterable[str] | None, operator: str, labels: Mapping[str, str]) -> Terms:
    own = (key for key in keys or () if key in labels)
    return (tuple(Requirement(key, operator, (labels[key],)) for key in own),)


def _pod_terms(
    affinity: _PodAffinity | None, namespace: str, labels: Mapping[str, str]
) -> tuple[PodAffinityTerm, ...]:
    terms = []
    for term in _required_terms(affinity):
        selector = label_terms(term.label_selector)
        selector = both(selector, _same_labels(term.match_label_keys, "In", labels))
        selector = both(selector, _same_labels(term.mismatch_label_keys, "NotIn", labels))
        namespaces = term.namespaces or (() if term.namespace_selector else (namespace,))
        by_label = label_terms(term.namespace_selector)
        terms.append(PodAffinityTerm(term.topology_key, selector, namespaces, by_label))
    return tuple(terms)


def _spread(rule: _RawSpread, labels: Mapping[str, str]) -> SpreadConstraint:
    own_labels = _same_labels(rule.match_label_keys, "In", labels)
    return SpreadConstraint(
        topology_key=rule.topology_key,
        selector=both(label_terms(rule.label_selector), own_labels),
        max_skew=rule.max_skew,
        min_domains=rule.min_domains or 1,
        honors_node_affinity=rule.node_affinity_policy != "Ignore",
        honors_taints=rule.node_taints_policy == "Honor",
    )


def _volume_claims(spec: Constraints, pod_name: str) -> tuple[str, ...]:
    """An ephemeral volume's claim is named after its pod, and is left out with no `pod_name`."""
    names = []
    for volume in spec.volumes or ():
        if volume.persistent_volume_claim:
            names.append(volume.persistent_volume_claim.claim_name)
        elif volume.ephemeral and pod_name:
            names.append(f"{pod_name}-{volume.name}")
    return tuple(dict.fromkeys(names))


def _unknown_until_created(spec: Constraints, labels: Mapping[str, str]) -> Iterator[str]:
    """What of a template cannot be judged before its controller has made pods from it."""
    if any(volume.ephemeral for volume in spec.volumes or ()):
        yield _NO_CLAIMS_YET
    affinity = spec.affinity or _Affinity()
    terms = (*_required_terms(affinity.pod_affinity), *_required_terms(affinity.pod_anti_affinity))
    rules: list[_RawPodAffinityTerm | _RawSpread] = [*terms, *_required_spread(spec)]
    keys = {key for rule in rules for key in rule.match_label_keys or ()}
    keys.update(key for term in terms for key in term.mismatch_label_keys or ())
    selectors = (label_terms(rule.label_selector) for rule in rules)
    keys.update(part.key for selector in selectors for term in selector for part in term)
    for key in sorted(keys - labels.keys()):
        yield f"its rules on the label {key}, which its controller may add to its pods"
