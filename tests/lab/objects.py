"""Kubernetes objects for the lab."""

GPU = "nvidia.com/gpu"
REPLICA = "nvidia.com/gpu.shared"


def namespace(name):
    """With its ServiceAccount, so that a pod need not wait for the controller."""
    return (
        {"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": name}},
        _account(name, "default"),
    )


def _account(namespace, name):
    metadata = {"namespace": namespace, "name": name}
    return {"apiVersion": "v1", "kind": "ServiceAccount", "metadata": metadata}


def reader(namespace, name, resources_by_group):
    """A ServiceAccount that can list and watch these, and do nothing else."""
    common = {"apiVersion": "rbac.authorization.k8s.io/v1", "metadata": {"name": name}}
    rules = [
        {"apiGroups": [group], "resources": resources, "verbs": ["list", "watch"]}
        for group, resources in resources_by_group.items()
    ]
    binding = {
        "kind": "ClusterRoleBinding",
        "roleRef": {"apiGroup": "rbac.authorization.k8s.io", "kind": "ClusterRole", "name": name},
        "subjects": [{"kind": "ServiceAccount", "namespace": namespace, "name": name}],
    }
    role = {"kind": "ClusterRole", "rules": rules}
    return _account(namespace, name), common | role, common | binding


def container(name, limits=None, **fields):
    resources = {"limits": limits or {}}
    return {"name": name, "image": "localhost/sleep:lab", "resources": resources} | fields


def pod(path, *containers, metadata=None, **spec):
    namespace, name = path.split("/")
    quick = {"terminationGracePeriodSeconds": 1, "automountServiceAccountToken": False}
    return {
        "apiVersion": "v1",
        "kind": "Pod",
        "metadata": {"namespace": namespace, "name": name} | (metadata or {}),
        "spec": {"containers": containers} | quick | spec,
    }
