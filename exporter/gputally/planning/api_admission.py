"""What the API server's own checks would make of submitted work, before any queue sees it."""

from collections import Counter
from collections.abc import Iterator

from gputally.kube.manifests import Manifest
from gputally.kube.placement_objects import NAMESPACES
from gputally.kube.views import ApiView
from gputally.model.cluster import WorkloadId
from gputally.model.grouping import group_by
from gputally.model.reasons import Cause, Reason
from gputally.planning.draft import Draft
from gputally.schedulers.unqueued.resource_quotas import RESOURCE_QUOTAS

_POD_SECURITY = "pod-security.kubernetes.io/enforce"


class ApiAdmission:
    """Ask `doubts` and then `refusal` of each manifest in turn, since objects are counted."""

    def __init__(self, draft: Draft, view: ApiView, knows_namespaces: bool) -> None:
        self._draft, self._knows_namespaces = draft, knows_namespaces
        self._namespaces = {namespace.name: namespace for namespace in view.items(NAMESPACES)}
        self._quotas = group_by(view.items(RESOURCE_QUOTAS), lambda quota: quota.key[0])
        self._created = Counter[tuple[str, str]]()  # by namespace and counted resource
        self._maybe_created = Counter[tuple[str, str]]()

    def refusal(self, manifest: Manifest) -> Cause | None:
        if message := next(self._refusals(manifest), ""):
            return Cause(Reason.REFUSED, message)
        namespace = manifest.key[0]
        self._created[namespace, _counted_as(manifest)] += not self._replaces_itself(manifest)
        for resource in manifest.also_creates:
            self._maybe_created[namespace, resource] += _most_made_for(manifest)
        return None

    def _refusals(self, manifest: Manifest) -> Iterator[str]:
        name, priorities = manifest.key[0], self._draft.priorities
        if name not in self._namespaces and self._knows_namespaces:
            yield f"Its namespace {name} does not exist."
        if name in self._namespaces and self._namespaces[name].terminating:
            yield f"Its namespace {name} is being deleted."
        for priority_class in _priority_classes(manifest) if priorities.known else ():
            if not priorities.has(priority_class):
                yield f"Its PriorityClass {priority_class} does not exist."
        resource = _counted_as(manifest)
        ended = sum((w.namespace, w.kind) == (name, manifest.kind) for w in self._draft.removed)
        for quota, left in self._left(name, resource):
            if left + ended < 1:
                yield f"ResourceQuota {quota} allows its namespace no more of {resource}."

    def doubts(self, manifest: Manifest) -> Iterator[str]:
        name = manifest.key[0]
        for own in () if self._draft.priorities.known else _priority_classes(manifest):
            yield f"its PriorityClass {own}, since priorityclasses cannot be read"
        labels = self._namespaces[name].labels if name in self._namespaces else {}
        if (level := labels.get(_POD_SECURITY, "privileged")) != "privileged":
            yield f"whether its pods meet the Pod Security level {level} of its namespace"
        # Work that ends can stay as an object, and still count.
        needed = dict.fromkeys(manifest.also_creates, _most_made_for(manifest))
        needed[_counted_as(manifest)] = int(not self._replaces_itself(manifest))
        for resource, count in needed.items():
            for quota, left in self._left(name, resource):
                if left - self._maybe_created[name, resource] < count:
                    yield f"what ResourceQuota {quota} leaves of {resource}"

    def _left(self, namespace: str, resource: str) -> Iterator[tuple[str, float]]:
        for quota in self._quotas[namespace]:
            if resource in quota.every_limit:
                used = quota.every_use.get(resource, 0) + self._created[namespace, resource]
                yield quota.key[1], quota.every_limit[resource] - used

    def _replaces_itself(self, manifest: Manifest) -> bool:
        return WorkloadId(manifest.key[0], manifest.kind, manifest.key[1]) in self._draft.removed


def _counted_as(manifest: Manifest) -> str:
    """It is empty for a Pod, since pods are counted as each is created."""
    return f"count/{manifest.kind.lower()}s.{manifest.api_group}" if manifest.api_group else ""


def _most_made_for(manifest: Manifest) -> int:
    """A controller makes at most one object of a kind for each pod, and one for the whole."""
    return manifest.pods + 1


def _priority_classes(manifest: Manifest) -> list[str]:
    names = {role.template.spec.priority_class_name or "" for role in manifest.roles}
    return sorted(names - {""})
