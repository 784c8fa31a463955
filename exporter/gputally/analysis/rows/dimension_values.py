"""Finds each dimension's value for a pod: its own, else its workload's, else its namespace's."""

from collections.abc import Iterator, Mapping, Sequence

from msgspec import Struct

from gputally.config.attribution import Dimension
from gputally.model.cluster import Cluster, Membership, WorkloadId
from gputally.model.objects import ObjectMeta, Owner, Pod, unpacked

# A workload of these kinds is the pod itself, or the scheduler's record.
_WITHOUT_OWNER = ("Pod", "PodGroup", "Workload")
_MOST_OWNERS_ABOVE = 3  # Owner references can form a cycle.


class Inherited(Struct, frozen=True, gc=False):
    """What a workload and its namespace give to the pods that have no value of their own."""

    values: tuple[str, ...]
    unread: tuple[str, ...]  # for each dimension, what was not read and could have decided it


# A namespace and a pod's own owner, or else its workload. It outlasts the objects above the pod.
_Heir = tuple[str, Owner | WorkloadId]
Inheritances = Mapping[_Heir, Inherited]


class ValueFinder:
    """It lasts for one cycle, and leaves `inherited` for the next."""

    def __init__(self, cluster: Cluster, dimensions: Sequence[Dimension], before: Inheritances):
        self._cluster, self._dimensions, self._before = cluster, dimensions, before
        self._reads_annotations = any(dimension.annotations for dimension in dimensions)
        self._nothing = ("",) * len(dimensions)
        self._of_metadata: dict[tuple[bytes, bytes], tuple[str, ...]] = {}
        self._found: dict[tuple[WorkloadId, Owner | None, Membership | None], Inherited] = {}
        self._of_namespaces = {
            name: self._on(namespace.labels, namespace.packed_annotations)
            for name, namespace in (cluster.placement_objects.namespaces or {}).items()
        }
        self.inherited: dict[_Heir, Inherited] = {}

    def of_pod(self, pod: Pod) -> tuple[str, ...]:
        return self._on(pod.labels, pod.packed_annotations)

    def completed(
        self,
        own: tuple[str, ...],
        workload: WorkloadId,
        owner: Owner | None,
        member: Membership | None,
    ) -> tuple[tuple[str, ...], str]:
        """Fills the gaps in a pod's `own` values. Also says what was not read, if that matters."""
        if all(own):
            return own, ""
        key = (workload, owner, member)
        if (found := self._found.get(key)) is None:
            found = self._inherit(workload, owner, member)
            # A deleted Job's pods hold their GPUs a while longer, and are still its team's.
            heir = (workload.namespace, owner or workload)
            earlier = self._before.get(heir) if any(found.unread) else None
            if earlier and not any(earlier.unread):
                found = earlier
            self._found[key] = self.inherited[heir] = found
        if not any(found.unread):
            return first_of(own, found.values), ""
        doubts = (unread for value, unread in zip(own, found.unread, strict=True) if not value)
        return first_of(own, found.values), next(filter(None, doubts), "")

    def _on(self, labels: Mapping[str, str], packed_annotations: bytes) -> tuple[str, ...]:
        annotations = unpacked(packed_annotations) if self._reads_annotations else {}
        return tuple([_value(dimension, labels, annotations) for dimension in self._dimensions])

    def _inherit(
        self, workload: WorkloadId, owner: Owner | None, member: Membership | None
    ) -> Inherited:
        values, unread = self._nothing, self._nothing
        for source in self._sources(workload, owner, member):
            if isinstance(source, str):
                unread = first_of(unread, tuple(["" if value else source for value in values]))
            else:
                values = first_of(values, source)
            if all(values):
                break
        return Inherited(values, unread)

    def _sources(
        self, workload: WorkloadId, owner: Owner | None, member: Membership | None
    ) -> Iterator[tuple[str, ...] | str]:
        """Yields each object's values in turn, or in words that an object was not read."""
        record = self._record(member)
        if workload.kind not in _WITHOUT_OWNER:
            # A template has no owner, but the scheduler's record of it has the same one.
            yield from self._of_owners(workload, owner or (record.owner if record else None))
        if record:
            yield self._of_object(record)
        unread = "A Namespace was not found" if self._of_namespaces else "Namespaces were not read"
        yield self._of_namespaces.get(workload.namespace, unread)

    def _record(self, member: Membership | None) -> ObjectMeta | None:
        if member is None or member.submission is None:
            return None
        tables = self._cluster.record_metadata.get(member.queue.scheduler, ())
        return next(
            (table[member.submission] for table in tables if member.submission in table), None
        )

    def _of_owners(
        self, workload: WorkloadId, owner: Owner | None
    ) -> Iterator[tuple[str, ...] | str]:
        """First the workload, then a Job between it and the pod, then what owns the workload."""
        is_direct = owner and (owner.kind, owner.name) == (workload.kind, workload.name)
        top = owner if owner and is_direct else Owner(workload.kind, workload.name)
        found = self._find(workload.namespace, top)
        yield self._of_object(found) if found else f"A {workload.kind} was not read"
        if owner and not is_direct and (between := self._find(workload.namespace, owner)):
            yield self._of_object(between)
        for _ in range(_MOST_OWNERS_ABOVE):
            found = self._find(workload.namespace, found.owner) if found and found.owner else None
            if found:
                yield self._of_object(found)

    def _find(self, namespace: str, owner: Owner) -> ObjectMeta | None:
        """Kubernetes and Volcano both have a kind named Job, so the UID decides between them."""
        tables = self._cluster.owner_metadata.get(owner.kind, ())
        named = [meta for table in tables if (meta := table.get((namespace, owner.name)))]
        if len(named) > 1:
            named.sort(key=lambda meta: meta.uid != owner.uid)
        return named[0] if named else None

    def _of_object(self, meta: ObjectMeta) -> tuple[str, ...]:
        key = (meta.packed_labels, meta.packed_annotations if self._reads_annotations else b"")
        if key not in self._of_metadata:
            self._of_metadata[key] = self._on(unpacked(key[0]), key[1])
        return self._of_metadata[key]


def _value(dimension: Dimension, labels: Mapping[str, str], annotations: Mapping[str, str]) -> str:
    for key in dimension.labels:
        if value := labels.get(key):
            return value
    for key in dimension.annotations:
        if value := annotations.get(key):
            return value
    return ""


def first_of(values: tuple[str, ...], others: tuple[str, ...]) -> tuple[str, ...]:
    if not any(values):  # the usual case, for every pod in every cycle
        return others
    return tuple([value or other for value, other in zip(values, others, strict=True)])
