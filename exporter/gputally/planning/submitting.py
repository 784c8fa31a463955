"""Applies `--submit`: creates what the API server and the controllers would make of manifests."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from gputally.config.files import parse_documents
from gputally.kube.device_classes import TEMPLATES
from gputally.kube.dra import CLAIMS
from gputally.kube.kinds import MALFORMED, Kind
from gputally.kube.manifests import (
    KINDS_IN_WORDS,
    MOST_PODS,
    Manifest,
    objects_in,
    read_manifest,
    type_of,
    without_unread_fields,
)
from gputally.kube.placement_objects import NAMESPACES, VOLUME_CLAIMS
from gputally.kube.pods import to_template
from gputally.model.cluster import WorkloadId
from gputally.model.errors import UserError
from gputally.model.objects import Pod
from gputally.model.placement import NODE_NAME, both, term_of
from gputally.model.pod_life import UNEVENTFUL
from gputally.model.reasons import Cause, Reason
from gputally.model.text import join_names
from gputally.planning.draft import PLANNING, Draft
from gputally.schedulers.lifecycle.later_limits import MODELLED_SCHEDULERS
from gputally.schedulers.planning import NewRecords

DEFAULT_NAMESPACE = "default"
# Work often comes with these, and they bear on where its pods can go.
_CREATED_TOO: dict[tuple[str, str], Kind[Any]] = {
    (kind.group, kind.name): kind for kind in (NAMESPACES, VOLUME_CLAIMS, CLAIMS, TEMPLATES)
}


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
        raise UserError(f"{source} holds no work: give {KINDS_IN_WORDS}")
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
    before = draft.view()
    for kind, item in (pair for file in files for pair in file.objects):
        if kind is CLAIMS:
            draft.claims.setdefault(item.key, item)
        elif kind is NAMESPACES or all(own.key != item.key for own in before.items(kind)):
            draft.put(kind, item)
    inputs, held = draft.inputs(draft.view(), [], []), {}
    namespaces = {namespace.name for namespace in inputs.view.items(NAMESPACES)}
    for manifest in manifests:
        workload = _new_workload(draft, manifest)
        pods = list(_pods(draft, manifest))
        made = (own.records(inputs, manifest, pods) for own in PLANNING.values())
        records = next(filter(None, made), None)
        doubts = [*manifest.unevaluated, *_priority_doubts(draft, manifest)]
        if records is None:
            names = {pod.placement.scheduler_name for pod in pods} - MODELLED_SCHEDULERS
            doubts += (f"the scheduler {name}" for name in sorted(names))
        if cause := _hold(
            draft, manifest, records, namespaces if before.items(NAMESPACES) else None
        ):
            held[workload], records = cause, None
        records = records or NewRecords((), pods)
        for kind, item in records.objects:
            draft.put(kind, item)
        for pod in records.pods:
            draft.add_pod(pod, workload)
        draft.doubts[workload] += () if cause else (*doubts, *records.unevaluated)
    return held


def _new_workload(draft: Draft, manifest: Manifest) -> WorkloadId:
    cluster, (namespace, name) = draft.cluster, manifest.key
    workload = WorkloadId(namespace, manifest.kind, name)
    if workload in draft.submitted:
        raise UserError(f"--submit: {manifest.kind} {namespace}/{name} is given twice")
    exists = (
        workload in cluster.controllers
        or (manifest.kind == "Pod" and manifest.key in cluster.workloads)
        or (manifest.kind == "Job" and manifest.key in cluster.jobs)
        or any(own.workload == workload for one in cluster.schedules for own in one.submissions)
    )
    if exists and workload not in draft.removed:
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
        # A pod that names its node needs the same room there as one that selects it.
        on_any_node = replace(role.template, spec=replace(spec, node_name=""))
        pod = to_template(on_any_node, namespace)
        named = (term_of({NODE_NAME: spec.node_name} if spec.node_name else {}),)
        pod = replace(
            pod,
            uid="",
            node="",
            finished=False,
            succeeded=False,
            terminating=False,
            nominated_node="",
            message="",
            life=UNEVENTFUL,
            created=draft.cluster.now,
            owner=None if is_pod else manifest.owner,
            priority=spec.priority or draft.priorities.of_class(pod.placement.priority_class, 0),
            placement=replace(pod.placement, terms=both(pod.placement.terms, named)),
        )
        # No real pod has a name with a colon, so these cannot be mistaken for any.
        for number in range(role.count):
            yield replace(
                pod, name=name if is_pod else f"{name}:{manifest.kind}-{role.name}-{number}"
            )


def _priority_classes(manifest: Manifest) -> list[str]:
    names = {role.template.spec.priority_class_name or "" for role in manifest.roles}
    return sorted(names - {""})


def _priority_doubts(draft: Draft, manifest: Manifest) -> list[str]:
    names = () if draft.priorities.known else _priority_classes(manifest)
    return [f"its PriorityClass {name}, since priorityclasses cannot be read" for name in names]


def _hold(
    draft: Draft, manifest: Manifest, records: NewRecords | None, namespaces: set[str] | None
) -> Cause | None:
    if namespaces is not None and manifest.key[0] not in namespaces:
        return Cause(Reason.REFUSED, f"Its namespace {manifest.key[0]} does not exist.")
    for name in _priority_classes(manifest) if draft.priorities.known else ():
        if not draft.priorities.has(name):
            return Cause(Reason.REFUSED, f"Its PriorityClass {name} does not exist.")
    # A queue that keeps its pods from being created also resumes it.
    if manifest.suspended and (records is None or records.pods):
        return Cause(Reason.SUSPENDED, "Its manifest suspends it, and no queue would resume it.")
    return None
