"""Pods that must all go to one topology domain, such as a rack, whichever that is."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, islice, product
from math import ceil
from typing import Protocol

from msgspec import Struct
from msgspec.structs import replace

from gputally.analysis.placement.assumptions import Assumptions
from gputally.analysis.placement.gang_packing import Part
from gputally.analysis.placement.node_index import NodeIndex
from gputally.analysis.placement.node_sets import NO_NODES, has, members
from gputally.model.cluster import PodSet
from gputally.model.grouping import group_by
from gputally.model.objects import Pod
from gputally.model.placement import SharedDomain, both, term_of

_MOST_CHOICES = 64


class FitJudge(Protocol):
    nodes: NodeIndex

    def parts(self, gang: Sequence[PodSet]) -> list[Part]: ...
    def fits(self, parts: Sequence[Part], assumed: Assumptions) -> bool | None: ...


class DomainChoice(Struct, frozen=True):
    fits: bool | None  # None if there were too many choices to try
    parts: Sequence[Part] = ()  # held to domains in which they fit


def any_in(parts: Sequence[Part]) -> bool:
    return any(fit.pod.placement.shared_domain for fit, _ in parts)


def choose(
    model: FitJudge, parts: Sequence[Part], assumed: Assumptions, preferred: Sequence[int] = ()
) -> DomainChoice:
    """The domains of the `preferred` nodes are tried first."""
    by_domain = group_by(parts, lambda part: part[0].pod.placement.shared_domain)
    roomy = {
        domain: [*islice(_roomy(model.nodes, domain, own, assumed, preferred), _MOST_CHOICES + 1)]
        for domain, own in by_domain.items()
        if domain
    }
    outcome: bool | None = False
    for tried, values in enumerate(product(*roomy.values())):
        if tried == _MOST_CHOICES:
            return DomainChoice(None)
        chosen = dict(zip(roomy, values, strict=True))
        held = model.parts([PodSet(count, _held_to(fit.pod, chosen)) for fit, count in parts])
        fits = model.fits(held, assumed)
        if fits:
            return DomainChoice(True, held)
        if fits is None:
            outcome = None
    return DomainChoice(outcome)


def _roomy(
    nodes: NodeIndex,
    domain: SharedDomain,
    parts: Sequence[Part],
    assumed: Assumptions,
    preferred: Sequence[int],
) -> Iterator[str]:
    """The domains that have room for the pods of each shape, taken by itself."""
    shapes = [(fit.room_levels(assumed, count), count) for fit, count in parts]
    domains = nodes.domains(domain.label).items()
    sizes = (inside.bit_count() for value, inside in domains if value is not None)
    # Some node of the domain must take at least this many pods, which rules out most at once.
    levels, count = shapes[0]
    share = ceil(count / max(sizes, default=1))
    untried = (
        levels[share - 1] & nodes.with_label(domain.label) if len(levels) >= share else NO_NODES
    )
    for node in chain(preferred, members(untried)):
        if not has(untried, node):
            continue
        inside = nodes.domain_of(node, domain.label)
        untried &= ~inside
        if all(sum((level & inside).bit_count() for level in own) >= n for own, n in shapes):
            yield nodes.label_value(node, domain.label) or ""


def _held_to(pod: Pod, chosen: Mapping[SharedDomain, str]) -> Pod:
    if (domain := pod.placement.shared_domain) is None:
        return pod
    terms = both(pod.placement.terms, (term_of({domain.label: chosen[domain]}),))
    return replace(pod, placement=replace(pod.placement, terms=terms, shared_domain=None))
