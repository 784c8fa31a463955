"""Selectors, affinity and taints, as the scheduler reads them."""

from collections.abc import Iterable, Mapping

from msgspec import Struct

NODE_NAME = "metadata.name"  # stands for the one field that affinity can match

DEFAULT_SCHEDULER = "default-scheduler"
BLOCKING_EFFECTS = ("NoSchedule", "NoExecute")


class Requirement(Struct, frozen=True, order=True):
    key: str
    operator: str
    values: tuple[str, ...] = ()

    def holds(self, labels: Mapping[str, str]) -> bool:
        value = labels.get(self.key)
        match self.operator:
            case "In":
                return value in self.values
            case "NotIn":
                return value not in self.values
            case "Exists" | "DoesNotExist":
                return (value is not None) == (self.operator == "Exists")
        return _compares(self.operator, value or "", self.values[0] if self.values else "")

    def __str__(self) -> str:
        if self.operator in ("In", "NotIn") and len(self.values) == 1:
            return f"{self.key}{'=' if self.operator == 'In' else '!='}{self.values[0]}"
        if self.operator in ("Exists", "DoesNotExist"):
            return self.key if self.operator == "Exists" else f"!{self.key}"
        return f"{self.key} {self.operator.lower()} ({','.join(self.values)})"


Term = tuple[Requirement, ...]  # all must hold
Terms = tuple[Term, ...]  # any may hold

ANYWHERE: Terms = ((),)


def term_of(labels: Mapping[str, str]) -> Term:
    return tuple(Requirement(key, "In", (value,)) for key, value in sorted(labels.items()))


def both(first: Terms, second: Terms) -> Terms:
    return tuple(dict.fromkeys(tuple(sorted({*a, *b})) for a in first for b in second))


def selects(terms: Terms, labels: Mapping[str, str]) -> bool:
    """Plain loops, since each distinct selector meets every node."""
    for term in terms:
        for requirement in term:
            if not requirement.holds(labels):
                break
        else:
            return True
    return False


def describe(terms: Terms) -> str:
    return " or ".join(",".join(map(str, term)) or "any node" for term in terms) or "no node"


class Taint(Struct, frozen=True):
    key: str
    effect: str
    value: str = ""

    def __str__(self) -> str:
        value = f"={self.value}" if self.value else ""
        return f"{self.key}{value}:{self.effect}"


class Toleration(Struct, frozen=True):
    key: str = ""
    operator: str = ""
    value: str = ""
    effect: str = ""

    def covers(self, taint: Taint) -> bool:
        if self.key not in ("", taint.key) or self.effect not in ("", taint.effect):
            return False
        if self.operator in ("", "Equal"):
            return self.key == taint.key and self.value == taint.value
        return self.operator == "Exists" or _compares(self.operator, taint.value, self.value)


def untolerated(taints: Iterable[Taint], tolerations: Iterable[Toleration]) -> list[Taint]:
    own = list(tolerations)
    return [
        taint
        for taint in taints
        if taint.effect in BLOCKING_EFFECTS
        and not any(toleration.covers(taint) for toleration in own)
    ]


class PodAffinityTerm(Struct, frozen=True, cache_hash=True):
    """One required term of pod affinity or anti-affinity."""

    topology_key: str
    selector: Terms
    namespaces: tuple[str, ...] = ()
    namespace_selector: Terms = ()


class SpreadConstraint(Struct, frozen=True):
    """A topology spread constraint with `whenUnsatisfiable: DoNotSchedule`."""

    topology_key: str
    selector: Terms
    max_skew: int = 1
    min_domains: int = 1
    honors_node_affinity: bool = True
    honors_taints: bool = False


class HostPort(Struct, frozen=True):
    port: int
    protocol: str = "TCP"
    address: str = ""  # empty for every address of the node

    def conflicts(self, other: "HostPort") -> bool:
        overlap = not self.address or not other.address or self.address == other.address
        return overlap and (self.port, self.protocol) == (other.port, other.protocol)

    def __str__(self) -> str:
        return f"{self.port}/{self.protocol}"


class SharedDomain(Struct, frozen=True):
    """The pods of one group must all go to nodes with the same value of a label, such as a rack."""

    label: str
    group: str


class DeviceRequest(Struct, frozen=True):
    """One request of a DRA claim."""

    device_class: str
    count: int | None = 1  # None for all that match on a node
    selectors: tuple[str, ...] = ()  # CEL expressions, all of which must hold
    tolerations: tuple[Toleration, ...] = ()


class LimitingClaim(Struct, frozen=True):
    """A DRA claim that keeps its pod off nodes, however much room they have."""

    name: str  # as KIND/NAME
    state: str  # words that follow the name
    nodes: Terms = ()


class DeviceDemand(Struct, frozen=True):
    """What a pod's DRA claims come to. Pods whose claims differ only in name have equal ones."""

    requests: tuple[DeviceRequest, ...] = ()  # not allocated yet, with their classes' selectors
    gpus: float | None = 0
    limiting: tuple[LimitingClaim, ...] = ()
    shared: tuple[str, ...] = ()  # unallocated claims that other waiting pods may name too


class Placement(Struct, frozen=True, cache_hash=True):
    """Where a pod may go. A bound pod keeps only what can keep other pods away."""

    terms: Terms = ANYWHERE  # its node selector and required node affinity together
    queue_terms: Terms = ANYWHERE  # the part of `terms` that its queue adds, whatever the pod says
    tolerations: tuple[Toleration, ...] = ()
    unevaluated: tuple[str, ...] = ()  # constraints that it has and that we do not judge
    pod_affinity: tuple[PodAffinityTerm, ...] = ()
    pod_anti_affinity: tuple[PodAffinityTerm, ...] = ()
    topology_spread: tuple[SpreadConstraint, ...] = ()
    host_ports: tuple[HostPort, ...] = ()
    volume_claims: tuple[str, ...] = ()  # names of PersistentVolumeClaims
    devices: DeviceDemand = DeviceDemand()  # the placement model fills it in
    gates: tuple[str, ...] = ()
    runtime_class: str = ""
    runtime_class_applied: bool = True  # the API server applies it to a pod, and not to a template
    scheduler_name: str = DEFAULT_SCHEDULER
    shared_domain: SharedDomain | None = None  # its queue asks for it
    priority_class: str = ""
    preempts: bool = True


def _compares(operator: str, left: str, right: str) -> bool:
    try:
        return {"Gt": int(left) > int(right), "Lt": int(left) < int(right)}.get(operator, False)
    except ValueError:
        return False
