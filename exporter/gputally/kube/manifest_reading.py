"""Finds the work among the documents of a submitted file."""

from collections.abc import Iterator
from typing import Any

import msgspec
from msgspec.structs import replace

from gputally.kube.kinds import MALFORMED
from gputally.kube.manifest_checks import check_names, check_spec
from gputally.kube.manifest_kinds import READERS, WorkShape, delegation_doubts, pod_role
from gputally.kube.manifests import Manifest
from gputally.kube.pods import PodShape
from gputally.model.errors import UserError
from gputally.model.text import join_names

MOST_PODS = 10_000
_MOST_DEPTH = 20
_LONGEST_GENERATE_NAME = 58  # The API server cuts it, to make room for the random part.
_APPLIED = "kubectl.kubernetes.io/last-applied-configuration"
_POD = ("", "Pod")
KINDS_IN_WORDS = "a Pod, Job, Deployment, JobSet, Volcano Job, PyTorchJob or RayJob"


def type_of(item: dict[str, Any]) -> tuple[str, str]:
    """Its API group and its kind."""
    return str(item.get("apiVersion")).rpartition("/")[0], str(item.get("kind"))


def objects_in(documents: list[Any], depth: int = 0) -> Iterator[dict[str, Any]]:
    for document in documents:
        items = document.get("items") if isinstance(document, dict) else document
        if isinstance(items, list) and depth < _MOST_DEPTH:
            yield from objects_in(items, depth + 1)
        elif isinstance(document, dict) and {"apiVersion", "kind"} <= document.keys():
            yield document
        else:
            raise UserError("it holds something that has no apiVersion and kind")


def _makes_pods(value: object, depth: int = 0) -> bool:
    if isinstance(value, dict) and "containers" in value:
        return True
    inner = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return depth < _MOST_DEPTH and any(_makes_pods(part, depth + 1) for part in inner)


def _without_nulls(value: Any, depth: int = 0) -> Any:
    """Kubernetes reads a key with no value, as templates often leave one, as if it were absent."""
    if isinstance(value, dict) and depth < _MOST_DEPTH:
        return {k: _without_nulls(v, depth + 1) for k, v in value.items() if v is not None}
    if isinstance(value, list) and depth < _MOST_DEPTH:
        return [_without_nulls(inner, depth + 1) for inner in value]
    return value


def _has_generated_name(item: dict[str, Any]) -> bool:
    metadata = item.get("metadata")
    return isinstance(metadata, dict) and not metadata.get("name")


def _shape(item: dict[str, Any]) -> PodShape | WorkShape:
    metadata = item.get("metadata") or {}
    if _has_generated_name(item):
        start = str(metadata.get("generateName") or "")[:_LONGEST_GENERATE_NAME]
        metadata = metadata | {"name": start.rstrip("-.")}
    written = {"metadata": metadata, "spec": item.get("spec") or {}}
    shape: Any = PodShape if type_of(item) == _POD else WorkShape
    written = _without_nulls(written)
    read: PodShape | WorkShape = msgspec.json.decode(msgspec.json.encode(written), type=shape)
    check_spec(str(item["apiVersion"]), item["kind"], written["spec"])
    return read


def read_manifest(item: dict[str, Any], namespace: str) -> Manifest | None:
    """None for an object that makes no pods. `namespace` is for one that names none."""
    kind, reader = str(item["kind"]), READERS.get(type_of(item))
    if reader is None and type_of(item) != _POD:
        if kind != "CustomResourceDefinition" and _makes_pods(item.get("spec")):
            what = f"{kind} of {item['apiVersion']}"
            raise UserError(f"a plan cannot create a {what}: give {KINDS_IN_WORDS}")
        return None
    metadata = item.get("metadata")
    name = metadata.get("name") or "" if isinstance(metadata, dict) else ""
    try:
        shape = _shape(item)
        own = replace(shape.metadata, namespace=shape.metadata.namespace or namespace)
        check_names(own, type_of(item))
        if isinstance(shape, PodShape):
            manifest = Manifest(kind, own, (pod_role("main", 1, shape),))
        else:
            base = Manifest(kind, own, (), type_of(item)[0], suspended=bool(shape.spec.suspend))
            manifest = reader(base, shape.spec) if reader else base
            doubts = (*manifest.unevaluated, *delegation_doubts(shape.spec))
            manifest = replace(manifest, unevaluated=doubts)
        if len(names := [role.name for role in manifest.roles]) > len(set(names)):
            raise ValueError(f"its pod templates {join_names(names)} need names that differ")
        if manifest.pods > MOST_PODS:
            raise ValueError(f"it has {manifest.pods} pods, and a plan takes 1 to {MOST_PODS}")
    except (*MALFORMED, TypeError, AttributeError) as error:
        raise UserError(f"{kind} {name}".strip() + f": {error}".replace("`$.", "`")) from None
    roles = tuple(role for role in manifest.roles if role.count)
    return replace(manifest, roles=roles, generated_name=_has_generated_name(item))


def without_unread_fields(item: dict[str, Any]) -> dict[str, Any]:
    """Leaves out commands, variables and the like, which can hold secrets and bear on no plan."""

    def cut(value: Any) -> Any:
        if isinstance(value, dict):
            return {
                key: cut(inner)
                for key, inner in value.items()
                # A label can be called status too.
                if not (key == "status" and isinstance(inner, dict))
                # This is only a pod's default, which the checks refuse where a Job states it.
                if not ((key, inner) == ("restartPolicy", "Always") and "containers" in value)
                if key != _APPLIED and inner is not None and inner != ()
            }
        return [cut(inner) for inner in value] if isinstance(value, list | tuple) else value

    read = cut(msgspec.to_builtins(_shape(item)))
    if _has_generated_name(item):
        read["metadata"]["generateName"] = read["metadata"].pop("name")
    return {"apiVersion": item["apiVersion"], "kind": item["kind"], **read}
