"""Selectors, affinity and taints, as the scheduler reads them."""

from collections.abc import Iterable, Mapping

from msgspec import Struct

NODE_NAME = "metadata.name"  # stands for the one field that affinity can match

_BLOCKING_EFFECTS = ("NoSchedule", "NoExecute")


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
        for each in term:
            if not each.holds(labels):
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
        return f"{self.key}{'=' * bool(self.value)}{self.value}:{self.effect}"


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
        if taint.effect in _BLOCKING_EFFECTS and not any(each.covers(taint) for each in own)
    ]


class Placement(Struct, frozen=True, cache_hash=True):
    """Where a pod may go."""

    terms: Terms = ANYWHERE  # its node selector and required affinity together
    tolerations: tuple[Toleration, ...] = ()
    unevaluated: tuple[str, ...] = ()  # constraints that it has and that we do not judge


def _compares(operator: str, left: str, right: str) -> bool:
    try:
        return {"Gt": int(left) > int(right), "Lt": int(left) < int(right)}.get(operator, False)
    except ValueError:
        return False
