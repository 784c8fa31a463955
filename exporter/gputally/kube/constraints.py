"""Where a pod's spec lets it go."""

from gputally.kube.kinds import Shape
from gputally.model.placement import (
    ANYWHERE,
    Placement,
    Requirement,
    Terms,
    Toleration,
    both,
    term_of,
)


class _Term(Shape, frozen=True):
    match_expressions: tuple[Requirement, ...] | None = None
    match_fields: tuple[Requirement, ...] | None = None


class _NodeSelector(Shape, frozen=True):
    node_selector_terms: tuple[_Term, ...] = ()


class _NodeAffinity(Shape, frozen=True):
    required_during_scheduling_ignored_during_execution: _NodeSelector | None = None


class _PodAffinity(Shape, frozen=True):
    required_during_scheduling_ignored_during_execution: tuple[Shape, ...] | None = None


class _Affinity(Shape, frozen=True):
    node_affinity: _NodeAffinity | None = None
    pod_affinity: _PodAffinity | None = None
    pod_anti_affinity: _PodAffinity | None = None


class _Spread(Shape, frozen=True):
    when_unsatisfiable: str = ""


class _Volume(Shape, frozen=True):
    persistent_volume_claim: Shape | None = None
    ephemeral: Shape | None = None


class _Gate(Shape, frozen=True):
    name: str = ""


class Constraints(Shape, frozen=True):
    """The part of a pod's spec that is about nodes."""

    node_selector: dict[str, str] | None = None
    affinity: _Affinity | None = None
    tolerations: tuple[Toleration, ...] | None = None
    topology_spread_constraints: tuple[_Spread, ...] | None = None
    volumes: tuple[_Volume, ...] | None = None
    scheduling_gates: tuple[_Gate, ...] | None = None


def to_placement(spec: Constraints, also_unevaluated: dict[str, bool]) -> Placement:
    affinity = spec.affinity or _Affinity()
    between_pods = (affinity.pod_affinity, affinity.pod_anti_affinity)
    spread = spec.topology_spread_constraints or ()
    unevaluated = {
        "pod affinity or anti-affinity": any(
            each and each.required_during_scheduling_ignored_during_execution
            for each in between_pods
        ),
        "topology spread": any(each.when_unsatisfiable == "DoNotSchedule" for each in spread),
        "volume binding": any(v.persistent_volume_claim or v.ephemeral for v in spec.volumes or ()),
        **{f"the scheduling gate {gate.name}": True for gate in spec.scheduling_gates or ()},
        **also_unevaluated,
    }
    return Placement(
        both((term_of(spec.node_selector or {}),), _required(affinity.node_affinity)),
        spec.tolerations or (),
        tuple(name for name, present in unevaluated.items() if present),
    )


def _required(affinity: _NodeAffinity | None) -> Terms:
    selector = affinity.required_during_scheduling_ignored_during_execution if affinity else None
    if selector is None:
        return ANYWHERE
    terms = (
        (*(t.match_expressions or ()), *(t.match_fields or ()))
        for t in selector.node_selector_terms
    )
    return tuple(filter(None, terms))  # an empty term matches no node
