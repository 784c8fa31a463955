"""A controller adds labels to the pods that it creates, and other pods' rules may select those."""

from collections.abc import Iterable, Iterator

from msgspec import Struct

from gputally.model.objects import Pod
from gputally.model.placement import PodAffinityTerm, Requirement, Term, selects

_OF_JOBS = ("batch.kubernetes.io/", "job-name", "controller-uid")
_OF_JOB_SETS = (*_OF_JOBS, "jobset.sigs.k8s.io/")
# How the labels begin, by the kind of workload. Any other kind may add any of them.
_PREFIXES = {
    "Pod": (),
    "Deployment": ("pod-template-hash",),
    "Job": (*_OF_JOBS, "volcano.sh/"),
    "CronJob": _OF_JOBS,
    "JobSet": _OF_JOB_SETS,
    "PyTorchJob": ("training.kubeflow.org/",),
    "RayJob": (*_OF_JOBS, "ray.io/"),
}
_ANY_PREFIX = tuple({prefix for own in _PREFIXES.values() for prefix in own})
# These have values that many workloads share. The others have a name or an ID of one workload.
_ROLE_ENDINGS = ("-type", "-role", "-index", "/task-spec", "/replicatedjob-name", "/group")


class RuleOnAddedLabel(Struct, frozen=True):
    """An anti-affinity of a bound pod that a template passes only for lack of this label."""

    key: str
    others: Term  # what it requires of the labels that no controller adds
    namespaces: tuple[str, ...] | None  # None if it has a selector of namespaces


def rules_on_added_labels(terms: Iterable[PodAffinityTerm]) -> set[RuleOnAddedLabel]:
    rules = set()
    for term in terms:
        namespaces = None if term.namespace_selector else term.namespaces
        for part in term.selector:
            added = [one for one in part if one.key.startswith(_ANY_PREFIX)]
            others = tuple(one for one in part if one not in added)
            needed = [one for one in added if one.operator in ("In", "Exists")]
            if all(map(_fits_other_workloads, needed)):
                rules |= {RuleOnAddedLabel(one.key, others, namespaces) for one in needed}
    return rules


def _fits_other_workloads(requirement: Requirement) -> bool:
    return requirement.operator == "Exists" or requirement.key.endswith(_ROLE_ENDINGS)


def added_label_doubts(
    kind: str, pods: Iterable[Pod], rules: Iterable[RuleOnAddedLabel]
) -> Iterator[str]:
    """`pods` are those of a workload of that kind. Only templates among them raise a doubt."""
    templates = [pod for pod in pods if not pod.placement.runtime_class_applied]
    keys = {
        rule.key
        for rule in rules
        if rule.key.startswith(_PREFIXES.get(kind, _ANY_PREFIX))
        for pod in templates
        if rule.key not in pod.labels and selects((rule.others,), pod.labels)
        if rule.namespaces is None or pod.namespace in rule.namespaces
    }
    for key in sorted(keys):
        yield f"other pods' rules on the label {key}, which its controller may add to its pods"
