"""Short forms of gputally.sim.manifests, for objects that a real API server must accept."""

from gputally.sim import manifests
from gputally.sim.manifests import manifest

GPU = "nvidia.com/gpu"
REPLICA = "nvidia.com/gpu.shared"
_RBAC_GROUP = "rbac.authorization.k8s.io"
_RBAC = f"{_RBAC_GROUP}/v1"


def namespace(name):
    """It comes with its ServiceAccount, so that a pod need not wait for the controller."""
    return manifest("v1", "Namespace", name), manifest("v1", "ServiceAccount", "default", name)


def reader(namespace, name, resources_by_group):
    """Makes a ServiceAccount that can list and watch these, and do nothing else."""
    rules = [
        {"apiGroups": [group], "resources": resources, "verbs": ["list", "watch"]}
        for group, resources in resources_by_group.items()
    ]
    role = {"apiGroup": _RBAC_GROUP, "kind": "ClusterRole", "name": name}
    account = {"kind": "ServiceAccount", "namespace": namespace, "name": name}
    return (
        manifest("v1", "ServiceAccount", name, namespace),
        manifest(_RBAC, "ClusterRole", name, rules=rules),
        manifest(_RBAC, "ClusterRoleBinding", name, roleRef=role, subjects=[account]),
    )


def container(name, limits=None, **fields):
    defaults = {"image": "localhost/sleep:lab", "resources": {"limits": limits or {}}}
    return manifests.container(name, **defaults | fields)


def pod(path, *containers, metadata=None, **spec):
    namespace, name = path.split("/")
    quick = {"terminationGracePeriodSeconds": 1, "automountServiceAccountToken": False}
    spec = {"containers": containers} | quick | spec
    return manifests.pod(name, namespace, metadata=metadata, spec=spec)
