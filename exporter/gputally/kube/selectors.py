"""Label selectors and node selectors, as the API writes them."""

from gputally.kube.kinds import Shape
from gputally.model.placement import ANYWHERE, Requirement, Terms, term_of


class LabelSelector(Shape, frozen=True):
    match_labels: dict[str, str] | None = None
    match_expressions: tuple[Requirement, ...] | None = None


class _NodeSelectorTerm(Shape, frozen=True):
    match_expressions: tuple[Requirement, ...] | None = None
    match_fields: tuple[Requirement, ...] | None = None


class NodeSelector(Shape, frozen=True):
    node_selector_terms: tuple[_NodeSelectorTerm, ...] = ()


def label_terms(selector: LabelSelector | None) -> Terms:
    """An absent selector matches nothing, and an empty one matches everything."""
    if selector is None:
        return ()
    return ((*term_of(selector.match_labels or {}), *(selector.match_expressions or ())),)


def node_terms(selector: NodeSelector | None) -> Terms:
    """An absent selector matches every node, and an empty term matches none."""
    if selector is None:
        return ANYWHERE
    terms = (
        (*(term.match_expressions or ()), *(term.match_fields or ()))
        for term in selector.node_selector_terms
    )
    return tuple(filter(None, terms))
