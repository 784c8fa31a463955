"""Applies `--submit`: creates what the API server and the controllers would make of manifests."""

from collections.abc import Iterator, Sequence
from itertools import chain, count
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from gputally.config.files import parse_documents
from gputally.kube.device_classes import TEMPLATES
from gputally.kube.dra import CLAIMS
from gputally.kube.kinds import MALFORMED, Kind
from gputally.kube.manifest_reading import (
    KINDS_IN_WORDS,
    MOST_PODS,
    objects_in,
    read_manifest,
    type_of,
    without_unread_fields,
)
from gputally.kube.manifests import Manifest
from gputally.kube.placement_objects import NAMESPACES, STORAGE_CLASSES, VOLUME_CLAIMS
from gputally.kube.pods import PodShape, to_template
from gputally.kube.views import ApiView
from gputally.model.cluster import Cluster, WorkloadId
from gputally.model.errors import UserError
from gputally.model.objects import Key, Pod
from gputally.model.placement import NODE_NAME, Toleration, both, term_of
from gputally.model.placement_objects import VolumeClaim
from gputally.model.pod_life import UNEVENTFUL
from gputally.model.reasons import Cause, Reason
from gputally.model.text import join_names
from gputally.planning.api_admission import ApiAdmission
from gputally.planning.draft import PLANNING, Draft
from gputally.schedulers.lifecycle.later_limits import MODELLED_SCHEDULERS
from gputally.schedulers.planning import NewRecords

DEFAULT_NAMESPACE = "default"
# Work often comes with these, and they bear on where its pods can go.
_CREATED_TOO: dict[tuple[str, str], Kind[Any]] = {
    (kind.group, kind.name): kind for kind in (NAMESPACES, VOLUME_CLAIMS, CLAIMS, TEMPLATES)
}

# These change nothing in a plan. Work may depend on any other kind, or that may be work itself.
_KINDS_WITHOUT_BEARING = (
    *("ConfigMap", "Secret", "Service", "Ingress", "HTTPRoute", "NetworkPolicy", "ServiceAccount"),
    *("Role", "RoleBinding", "ClusterRole", "ClusterRoleBinding", "PodDisruptionBudget"),
    *("ServiceMonitor", "PodMonitor", "PrometheusRule", "CustomResourceDefinition"),
)
# The kubelet runs a pod that names its node in spite of a cordon, or of such a taint.
_PAST_THE_SCHEDULER = (Toleration("", "Exists", effect="NoSchedule"),)


class Submitted(Struct, frozen=True):
    manifests: Sequence[Manifest]
    objects: Sequence[tuple[Kind[Any], Any]]
    ignored: Sequence[str]  # kinds
    essentials: Sequence[dict[str, Any]]  # the same objects, with only what a plan reads


def read_submitted(text: str, source: str, namespace: str = DEFAULT_NAMESPACE) -> Submitted:
    """`source` names the text in errors. `namespace` is for objects that name none."""
    documents = parse_documents(text, Path(source))
    manifests, objects, ignored, essentials = [], [], [], []
    try:
        for item in objects_in(documents):
            own = {key: item[key] for key in ("apiVersion", "kind")}
            if manifest := read_manifest(item, namespace):
                if not manifest.pods:  # Charts often have a Deployment that is scaled to zero.
                    continue
                manifests.append(manifest)
                own = without_unread_fields(item)
                own["metadata"]["namespace"] = manifest.key[0]
            elif kind := _CREATED_TOO.get(type_of(item)):
                own, decoded = _decoded(kind, item, namespace)
                objects += [(kind, decoded)] if decoded else []
            else:
                ignored.append(str(item["kind"]))
            essentials.append(own)
    except UserError as error:
        raise UserError(f"{source}: {error}") from None
    if not manifests:
        raise UserError(f"{source} holds no work with pods: give {KINDS_IN_WORDS}")
    return Submitted(manifests, objects, ignored, essentials)


def _decoded(kind: Kind[Any], item: dict[str, Any], namespace: str) -> tuple[dict[str, Any], Any]:
    try:
        defaults = {} if kind is NAMESPACES else {"namespace": namespace}
        own = item | {"metadata": defaults | (item.get("metadata") or {})}
        return own, kind.decode(msgspec.Raw(msgspec.json.encode(own)))
    except (*MALFORMED, TypeError) as error:
        raise UserError(f"{kind.name}: {error}") from None


def submit(draft: Draft, files: Sequence[Submitted]) -> dict[WorkloadId, Cause]:
    """Returns what holds each workload back before any queue or node could."""
    manifests = [manifest for file in files for manifest in file.manifests]
    if sum(manifest.pods for manifest in manifests) > MOST_PODS:
        raise UserError(f"a plan can submit at most {MOST_PODS} pods")
    if ignored := sorted({kind for file in files for kind in file.ignored}):
        draft.notes.append(f"The plan takes no account of the submitted {join_names(ignored, 8)}.")
    of_all = [f"the {k} that comes with it" for k in ignored if k not in _KINDS_WITHOUT_BEARING]
    before, awaited = draft.view(), set[Key]()
    for kind, item in (pair for file in files for pair in file.objects):
        if kind is CLAIMS:
            draft.claims.setdefault(item.key, item)
        elif kind is NAMESPACES or all(own.key != item.key for own in before.items(kind)):
            draft.put(kind, item)
            if kind is VOLUME_CLAIMS and not _is_bound_with_its_pod(item, before):
                awaited.add(item.key)
    inputs, held = draft.inputs(draft.view(), []), {}
    admission = ApiAdmission(draft, inputs.view, knows_namespaces=bool(before.items(NAMESPACES)))
    names_given = {
        WorkloadId(m.key[0], m.kind, m.key[1]) for m in manifests if not m.generated_name
    }
    for written in manifests:
        manifest = _with_free_name(draft, written, names_given)
        workload = _new_workload(draft, manifest)
        pods, claim_doubts = _without_claims(list(_pods(draft, manifest)), awaited)
        made = (own.records(inputs, manifest, pods) for own in PLANNING.values())
        records = next(filter(None, made), None)
        doubts = [*manifest.unevaluated, *claim_doubts, *admission.doubts(manifest)]
        if records is None:
            names = {pod.placement.scheduler_name for pod in pods} - MODELLED_SCHEDULERS
            doubts += (f"the scheduler {name}" for name in sorted(names))
        if cause := admission.refusal(manifest) or _suspension(manifest, records):
            held[workload], records = cause, None
        records = records or NewRecords((), pods)
        for kind, item in records.objects:
            draft.put(kind, item)
        for pod in records.pods:
            draft.add_pod(pod, workload)
        draft.doubts[workload] += of_all if cause else (*of_all, *doubts, *records.unevaluated)
    return held


def _is_bound_with_its_pod(claim: VolumeClaim, view: ApiView) -> bool:
    late = (own.name for own in view.items(STORAGE_CLASSES) if own.waits_for_pod)
    return not claim.volume and claim.storage_class in late


def _without_claims(pods: list[Pod], awaited: set[Key]) -> tuple[list[Pod], list[str]]:
    """Those new claims may get a volume on any nodes, so the pods are not held to them."""
    freed, names = [], set[str]()
    for pod in pods:
        claims = pod.placement.volume_claims
        names.update(name for name in claims if (pod.namespace, name) in awaited)
        kept = tuple(name for name in claims if name not in names)
        freed.append(replace(pod, placement=replace(pod.placement, volume_claims=kept)))
    doubts = [f"the volume that its new claim {name} will get" for name in sorted(names)]
    return freed if names else pods, doubts


def _exists(cluster: Cluster, workload: WorkloadId) -> bool:
    key = (workload.namespace, workload.name)
    return (
        workload in cluster.controllers
        or (workload.kind == "Pod" and key in cluster.workloads)
        or (workload.kind == "Job" and key in cluster.jobs)
        or any(own.workload == workload for own in cluster.submissions_in(workload.namespace))
    )


def _with_free_name(draft: Draft, manifest: Manifest, given: set[WorkloadId]) -> Manifest:
    if not manifest.generated_name:
        return manifest
    namespace, start = manifest.key
    names = chain([start], (f"{start}-{number}" for number in count(2)))
    workloads = (WorkloadId(namespace, manifest.kind, name) for name in names)
    unused = (own for own in workloads if own not in given and own not in draft.submitted)
    free = next(own for own in unused if not _exists(draft.cluster, own))
    return replace(manifest, metadata=replace(manifest.metadata, name=free.name))


def _new_workload(draft: Draft, manifest: Manifest) -> WorkloadId:
    namespace, name = manifest.key
    workload = WorkloadId(namespace, manifest.kind, name)
    if workload in draft.submitted:
        raise UserError(f"--submit: {manifest.kind} {namespace}/{name} is given twice")
    if _exists(draft.cluster, workload) and workload not in draft.removed:
        raise UserError(
            f"--submit: {manifest.kind} {namespace}/{name} exists already."
            f" Give it another name, or add --remove {namespace}/{name}"
        )
    draft.submitted[workload] = len(draft.submitted)
    draft.touched.add(workload)
    return workload


def _pods(draft: Draft, manifest: Manifest) -> Iterator[Pod]:
    (namespace, name), is_pod = manifest.key, manifest.kind == "Pod"
    for role in manifest.roles:
        spec = role.template.spec
        labels = dict.fromkeys(manifest.name_labels, name) | (role.template.metadata.labels or {})
        metadata = replace(role.template.metadata, labels=labels)
        pod = to_template(PodShape(metadata, replace(spec, node_name="")), namespace)
        # A pod that names its node needs the same room there as one that selects it.
        named = (term_of({NODE_NAME: spec.node_name} if spec.node_name else {}),)
        placement = replace(
            pod.placement,
            terms=both(pod.placement.terms, named),
            tolerations=pod.placement.tolerations + (_PAST_THE_SCHEDULER if spec.node_name else ()),
            preempts=pod.placement.preempts and not spec.node_name,
            volume_claims=(*pod.placement.volume_claims, *manifest.volume_claims),
        )
        pod = replace(
            pod,
            uid="",
            node="",
            finished=False,
            succeeded=False,
            terminating=False,
            nominated_node=spec.node_name,  # It is bound at once, so before any pod that waits.
            message="",
            life=UNEVENTFUL,
            created=draft.cluster.now,
            owner=None if is_pod else manifest.owner,
            priority=spec.priority or draft.priorities.of_class(pod.placement.priority_class, 0),
            placement=placement,
        )
        # No real pod has a name with a colon, so these cannot be mistaken for any.
        for number in range(role.count):
            yield replace(
                pod, name=name if is_pod else f"{name}:{manifest.kind}-{role.name}-{number}"
            )


def _suspension(manifest: Manifest, records: NewRecords | None) -> Cause | None:
    # A queue that keeps a job's pods from being created also resumes it.
    if manifest.suspended and (records is None or records.pods or manifest.kind == "Deployment"):
        return Cause(Reason.SUSPENDED, "Its manifest suspends it, and no queue would resume it.")
    return None
