"""A large, full cluster as Kubernetes objects, from a fixed seed.

For each 10 nodes: 80 H100s, 300 pods, one queue and 20 pending workloads. There are 10 pools.
Kueue runs eight of them, with a cohort for each, and Volcano two.
"""

import random
from typing import NamedTuple

from gputally.sim import manifests
from tests.support.objects import GPU, in_group, owned_by, with_uid

POOLS = 10
_KUEUE_POOLS = 8
_POOL_LABEL = "cloud.google.com/gke-nodepool"
_PODS_PER_NODE = 30
_CREATED = "2026-01-01T00:00:00Z"
# Of each 10 nodes of a pool, four train one job, three have a mix and a free card, three serve.
_LAYOUTS = ([8],) * 4 + ([4, 2, 1],) * 3 + ([1] * 8,) * 3

# What real objects carry and gputally must skip. It brings a pod to about 5 KB.
_MANAGED = [
    {
        "manager": name,
        "operation": "Update",
        "fieldsV1": {f"f:field-{number}": {} for number in range(60)},
    }
    for name in ("kube-controller-manager", "kubelet")
]
_ENVIRONMENT = [
    {"name": f"SETTING_{number}", "value": f"value-of-setting-{number}"} for number in range(20)
]
_CONDITIONS = [
    {"type": kind, "status": "True", "lastTransitionTime": _CREATED}
    for kind in (
        "PodReadyToStartContainers",
        "Initialized",
        "Ready",
        "ContainersReady",
        "PodScheduled",
    )
]
_TOLERATIONS = [
    {"key": f"node.kubernetes.io/{key}", "operator": "Exists", "effect": "NoExecute"}
    for key in ("not-ready", "unreachable")
]
_IMAGES = [
    {"names": [f"example.com/image-{number}@sha256:{number:064}"], "sizeBytes": 10**9}
    for number in range(30)
]


class GpuPod(NamedTuple):
    namespace: str
    pod: str
    cards: int
    idle: bool


def _as_stored(item):
    return manifests.with_default_metadata(
        with_uid(item), creationTimestamp=_CREATED, managedFields=_MANAGED
    )


def _owner(kind, name):
    return owned_by(kind, name, controller=True)


def _spec(gpus, cpu, pool=None):
    amounts = {"cpu": str(cpu), "memory": f"{int(cpu * 8192)}Mi"} | (
        {GPU: str(gpus)} if gpus else {}
    )
    resources = {"limits": amounts, "requests": amounts}
    container = manifests.container("main", resources, image="example.com/a", env=_ENVIRONMENT)
    selector = {"nodeSelector": {_POOL_LABEL: f"pool-{pool}"}} if pool is not None else {}
    return {"containers": [container], "tolerations": _TOLERATIONS, **selector}


def _pod(namespace, name, node, spec, metadata):
    spec = spec | {"nodeName": node}
    return manifests.pod(
        name, namespace, metadata=metadata, spec=spec, phase="Running", conditions=_CONDITIONS
    )


class GeneratedCluster:
    def __init__(self, nodes):
        self._random = random.Random(1)
        self._queues = max(1, nodes // 10 // POOLS)  # in each pool
        self._names = (f"job-{number}" for number in range(10**9))
        self.objects, self.holders = [], {}
        for pool in range(POOLS):
            self._add_queues(pool, nodes // POOLS)
            self._add_nodes(pool, nodes // POOLS)
            for _ in range(2 * nodes // POOLS):
                gpus, count = self._random.choice(
                    [(1, 1), (1, 4), (2, 1), (4, 1), (8, 1), (8, 4), (8, 32)]
                )
                self._add_job(pool, gpus, count, gpus * self._random.choice([4, 8, 10]), [])
        self.objects = [_as_stored(item) for item in self.objects]

    def _add_queues(self, pool, nodes):
        quota = nodes * 8 // self._queues
        if pool < _KUEUE_POOLS:
            labels = {_POOL_LABEL: f"pool-{pool}"}
            self.objects.append(manifests.resource_flavor(f"pool-{pool}", nodeLabels=labels))
        for number in range(self._queues):
            name = f"team-{pool}-{number}"
            if pool < _KUEUE_POOLS:
                quotas = {GPU: quota, "cpu": quota * 12, "memory": f"{quota * 128}Gi"}
                groups = manifests.resource_groups(f"pool-{pool}", quotas)
                self.objects += [
                    manifests.cluster_queue(name, groups, cohortName=f"cohort-{pool}"),
                    manifests.local_queue(name, namespace=name),
                ]
            else:
                guarantee, capability = {"resource": {GPU: quota // 2}}, {GPU: quota * 2}
                self.objects.append(
                    manifests.volcano_queue(name, guarantee=guarantee, capability=capability)
                )

    def _add_nodes(self, pool, count):
        names = [f"gpu-{pool}-{number}" for number in range(count)]
        for position, name in enumerate(names):
            layout = _LAYOUTS[position % 10]
            self.holders[name] = []
            self.objects += [
                self._node(name, pool),
                *self._pods_without_gpus(name, _PODS_PER_NODE - len(layout)),
            ]
        for n, name in enumerate(names):
            layout = _LAYOUTS[n % 10]
            if n % 10 == 0:
                self._add_job(pool, 8, 4, 64, names[n : n + 4])
            elif len(layout) == 3:
                for gpus in layout:
                    self._add_job(pool, gpus, 1, gpus * 8, [name])
            elif len(layout) == 8:
                for _ in range(2):
                    self._add_job(pool, 1, 4, 8, [name] * 4)

    def _node(self, name, pool):
        labels = {
            f"feature.node.kubernetes.io/feature-{number}": "true" for number in range(40)
        } | {
            "kubernetes.io/hostname": name,
            _POOL_LABEL: f"pool-{pool}",
            f"{GPU}.product": "NVIDIA-H100-80GB-HBM3",
            f"{GPU}.count": "8",
        }
        amounts = {"cpu": "96", "memory": "1Ti", "pods": "110", GPU: "8"}
        return manifests.node(name, metadata={"labels": labels}, capacity=amounts, images=_IMAGES)

    def _pods_without_gpus(self, node, count):
        """Eight belong to DaemonSets, and the rest to Deployments with about ten pods each."""
        for number in range(count):
            if number < 8:
                name, metadata = f"agent-{number}", _owner("DaemonSet", f"agent-{number}")
            else:
                name = f"service-{self._random.randrange(self._queues * 200)}-5d9c"
                metadata = _owner("ReplicaSet", name) | {"labels": {"pod-template-hash": "5d9c"}}
            spec = _spec(0, self._random.choice([0.1, 0.25, 0.5, 1]))
            yield _pod("services", f"{name}-{node}-{number}", node, spec, metadata)

    def _add_job(self, pool, gpus, count, cpu, nodes):
        """The job is admitted if it has nodes, and pending otherwise."""
        name, team = next(self._names), f"team-{pool}-{self._random.randrange(self._queues)}"
        owned, template = _owner("Job", name), {"spec": _spec(gpus, cpu, pool)}
        if pool < _KUEUE_POOLS:
            self._add_kueue_job(name, team, pool, count, template, bool(nodes))
        else:
            phase = "Running" if nodes else "Pending"
            group = {"queue": team, "minMember": count, "minResources": {GPU: gpus * count}}
            self.objects += [
                manifests.volcano_job(name, team, queue=team, template=template, count=count),
                manifests.pod_group(name, team, metadata=owned, phase=phase, **group),
            ]
            owned = owned | in_group(name)
        idle = self._random.random() < 0.1
        for position, node in enumerate(nodes):
            self.objects.append(_pod(team, f"{name}-{position}", node, template["spec"], owned))
            self.holders[node].append(GpuPod(team, f"{name}-{position}", gpus, idle))

    def _add_kueue_job(self, name, team, pool, count, template, admitted):
        in_queue = {"labels": {manifests.KUEUE_QUEUE_LABEL: team}}
        status = manifests.admitted_status(team, f"pool-{pool}", (GPU, "cpu", "memory"))
        self.objects += [
            manifests.job(
                name, team, metadata=in_queue, template=template, count=count, suspend=not admitted
            ),
            manifests.workload(
                name,
                team,
                metadata=_owner("Job", name),
                queue=team,
                pods=manifests.pod_set(template, count),
                status=status if admitted else {},
            ),
        ]
