"""Stands in for the Kueue and Volcano controllers: their CRDs, objects and status."""

import yaml

from tests.lab.lab import HERE, eventually
from tests.support.tiers import SHARED

UPSTREAM = SHARED / "data/crds"

# project, group, version, kind, scope, and whether status is a subresource, as it is upstream
_KINDS = (
    ("kueue", "kueue.x-k8s.io", "v1beta2", "ClusterQueue", "Cluster", True),
    ("kueue", "kueue.x-k8s.io", "v1beta2", "Cohort", "Cluster", True),
    ("kueue", "kueue.x-k8s.io", "v1beta2", "LocalQueue", "Namespaced", True),
    ("kueue", "kueue.x-k8s.io", "v1beta2", "ResourceFlavor", "Cluster", False),
    ("kueue", "kueue.x-k8s.io", "v1beta2", "Workload", "Namespaced", True),
    ("volcano", "scheduling.volcano.sh", "v1beta1", "Queue", "Cluster", True),
    ("volcano", "scheduling.volcano.sh", "v1beta1", "PodGroup", "Namespaced", False),
    ("volcano", "batch.volcano.sh", "v1alpha1", "Job", "Namespaced", True),
)


def install(lab):
    lab.apply(*(_crd(*kind) for kind in _KINDS))
    wait_for_crds(lab)
    text = (HERE / "manifests/queues.yaml").read_text()
    uid = lab.get("pod", "-n", "research", "train")["metadata"]["uid"]
    objects = list(yaml.safe_load_all(text.replace("$TRAIN_UID", uid)))
    lab.apply(*objects)
    apart = {kind for *_, kind, _, subresource in _KINDS if subresource}
    with_status = [item for item in objects if item["kind"] in apart and "status" in item]
    lab.apply(*with_status, flags=["--subresource=status"])


def wait_for_crds(lab):
    """`kubectl wait` fails on a CRD that has no conditions yet."""
    eventually(lambda: all(map(_established, lab.get("crd")["items"])))


def _established(crd):
    conditions = crd["status"].get("conditions") or ()
    return any(
        (condition["type"], condition["status"]) == ("Established", "True")
        for condition in conditions
    )


def _crd(project, group, version, kind, scope, subresource):
    """Uses upstream's CRD, which validates our objects, or else one that accepts anything."""
    plural = f"{kind.lower()}s"
    upstream = UPSTREAM / project / f"{group}_{plural}.yaml"
    if upstream.exists():
        return yaml.load(upstream.read_text(), yaml.CSafeLoader)
    anything = {"type": "object", "x-kubernetes-preserve-unknown-fields": True}
    served = {
        "name": version,
        "served": True,
        "storage": True,
        "schema": {"openAPIV3Schema": anything},
        "subresources": {"status": {}} if subresource else {},
    }
    names = {"kind": kind, "plural": plural}
    return {
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": f"{plural}.{group}"},
        "spec": {"group": group, "scope": scope, "names": names, "versions": [served]},
    }
