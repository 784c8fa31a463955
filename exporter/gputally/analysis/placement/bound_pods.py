"""The pods that have a node, found by what another pod's rules can say of them."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from itertools import chain

from gputally.analysis.ledger.node_ledger import NodeAllocation
from gputally.analysis.placement.added_labels import RuleOnAddedLabel, rules_on_added_labels
from gputally.analysis.placement.node_index import NodeIndex
from gputally.model.grouping import group_by
from gputally.model.objects import Key, Pod
from gputally.model.placement import PodAffinityTerm, Term, Terms, selects
from gputally.model.placement_objects import Namespace

_NAME_LABEL = "kubernetes.io/metadata.name"

Label = tuple[str, str]


class BoundPods:
    def __init__(self, nodes: NodeIndex, namespaces: Mapping[str, Namespace] | None) -> None:
        self._nodes = nodes
        self._namespaces = namespaces
        self._by_label: dict[str, Mapping[str, list[Pod]]] = {}

    @cached_property
    def _pods(self) -> list[Pod]:
        return [pod for ledger in self._nodes.ledgers for pod in ledger.context.pods]

    @cached_property
    def by_key(self) -> dict[Key, Pod]:
        return {pod.key: pod for pod in self._pods}

    @cached_property
    def _gpu_pods(self) -> dict[Key, Pod]:
        return {key: pod for ledger in self._nodes.ledgers for key, pod in ledger.pods.items()}

    def find(self, key: Key) -> Pod | None:
        """Most that are asked for hold GPUs, and those are a small part of a cluster's pods."""
        return self._gpu_pods.get(key) or self.by_key.get(key)

    def matches(self, term: PodAffinityTerm, pod: Pod) -> bool:
        return selects(term.selector, pod.labels) and (
            pod.namespace in term.namespaces
            or selects(term.namespace_selector, self._namespace_labels(pod.namespace))
        )

    def can_judge(self, term: PodAffinityTerm) -> bool:
        """Without the Namespace objects, only a selector of names can be judged."""
        keys = {requirement.key for part in term.namespace_selector for requirement in part}
        return self._namespaces is not None or keys <= {_NAME_LABEL}

    def _namespace_labels(self, name: str) -> Mapping[str, str]:
        namespace = (self._namespaces or {}).get(name)
        return {_NAME_LABEL: name} | (namespace.labels if namespace else {})

    def selected(self, selector: Terms) -> Iterator[Pod]:
        """The pods with those labels, in any namespace."""
        for term in selector:
            labels = _wanted_labels(term)
            pods = (pod for label in labels for pod in self._with_label(*label))
            yield from (p for p in (pods if labels else self._pods) if selects((term,), p.labels))

    def _with_label(self, key: str, value: str) -> Sequence[Pod]:
        if key not in self._by_label:
            labelled = (pod for pod in self._pods if key in pod.labels)
            self._by_label[key] = group_by(labelled, lambda pod: pod.labels[key])
        return self._by_label[key].get(value, ())

    def anti_affinities_selecting(self, pod: Pod) -> dict[PodAffinityTerm, list[Pod]]:
        """Bound pods' terms that select the labels of `pod`, each with the pods that have it."""
        index = self._anti_affinities
        candidates = (index[label] for label in (None, *pod.labels.items()) if label in index)
        return {
            term: owners
            for terms in candidates
            for term, owners in terms.items()
            if selects(term.selector, pod.labels)
        }

    @cached_property
    def _anti_affinities(self) -> Mapping[Label | None, dict[PodAffinityTerm, list[Pod]]]:
        """Each term is under the labels of which a pod must have one, or else under None."""
        index: dict[Label | None, dict[PodAffinityTerm, list[Pod]]] = defaultdict(dict)
        for pod in chain.from_iterable(self._nodes.for_each(_pods_with_anti_affinity)):
            for term in pod.placement.pod_anti_affinity:
                for part in term.selector:
                    for label in _wanted_labels(part) or (None,):
                        index[label].setdefault(term, []).append(pod)
        return index

    @cached_property
    def rules_on_added_labels(self) -> set[RuleOnAddedLabel]:
        return rules_on_added_labels(term for own in self._anti_affinities.values() for term in own)

    def on_port(self, port: int) -> Sequence[Pod]:
        return self._by_port.get(port, ())

    @cached_property
    def _by_port(self) -> Mapping[int, list[Pod]]:
        index = defaultdict(list)
        for pod in self._pods:
            for host_port in pod.placement.host_ports:
                index[host_port.port].append(pod)
        return index

    def mounting(self, claim: Key) -> Sequence[Pod]:
        return self._by_claim.get(claim, ())

    @cached_property
    def _by_claim(self) -> Mapping[Key, list[Pod]]:
        index = defaultdict(list)
        for pod in self._pods:
            for claim in pod.placement.volume_claims:
                index[pod.namespace, claim].append(pod)
        return index


def _pods_with_anti_affinity(node: NodeAllocation) -> list[Pod]:
    return [pod for pod in node.context.pods if pod.placement.pod_anti_affinity]


def _wanted_labels(term: Term) -> tuple[Label, ...]:
    """Labels of which every pod that the term selects has one. Empty if there are none such."""
    narrowing = next((part for part in term if part.operator == "In"), None)
    return tuple((narrowing.key, value) for value in narrowing.values) if narrowing else ()
