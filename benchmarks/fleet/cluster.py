"""A large, full cluster as Kubernetes objects, from a fixed seed.

For each 10 nodes: 80 H100s, 300 pods, one queue and 20 pending workloads. There are 10 pools.
Kueue runs eight of them, with a cohort for each, and Volcano two.
"""

import random
from typing import NamedTuple

from tests.support.objects import GPU, KUEUE, VOLCANO, make

POOLS = 10
_KUEUE_POOLS = 8
_POOL_LABEL = "cloud.google.com/gke-nodepool"
_PODS_PER_NODE = 30
_CREATED = "2026-01-01T00:00:00Z"
# Of each 10 nodes of a pool, four train one job, three have a mix and a free card, three serve.
_LAYOUTS = ([8],) * 4 + ([4, 2, 1],) * 3 + ([1] * 8,) * 3

# What real objects carry and gputally must skip. It brings a pod to about 5 KB.
_MANAGED = [
    {"manager": name, "operation": "Update", "fieldsV1": {f"f:field-{n}": {} for n in range(60)}}
    for name in ("kube-controller-manager", "kubelet")
]
_ENVIRONMENT = [{"name": f"SETTING_{n}", "value": f"value-of-setting-{n}"} for n in range(20)]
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
    {"names": [f"example.com/image-{n}@sha256:{n:064}"], "sizeBytes": 10**9} for n in range(30)
]


class Holder(NamedTuple):
    namespace: str
    pod: str
    cards: int
    idle: bool


def _object(version, kind, name, namespace="", metadata=None, **fields):
    common = {"creationTimestamp": _CREATED, "managedFields": _MANAGED}
    return make(version, kind, name, namespace, common | (metadata or {}), **fields)


def _owner(kind, name):
    reference = {"kind": kind, "name": name, "uid": f"uid-{name}", "controller": True}
    return {"ownerReferences": [reference]}


def _spec(gpus, cpu, pool=None):
    amounts = {"cpu": str(cpu), "memory": f"{int(cpu * 8192)}Mi"} | (
        {GPU: str(gpus)} if gpus else {}
    )
    resources = {"limits": amounts, "requests": amounts}
    container = {
        "name": "main",
        "image": "example.com/a",
        "env": _ENVIRONMENT,
        "resources": resources,
    }
    selector = {"nodeSelector": {_POOL_LABEL: f"pool-{pool}"}} if pool is not None else {}
    return {"containers": [container], "tolerations": _TOLERATIONS, **selector}


def _pod(namespace, name, node, spec, metadata):
    status = {"phase": "Running", "conditions": _CONDITIONS}
    return _object(
        "v1", "Pod", name, namespace, metadata, spec=spec | {"nodeName": node}, status=status
    )


class Cluster:
    def __init__(self, nodes):
        self._random = random.Random(1)
        self._queues = max(1, nodes // 10 // POOLS)  # in each pool
        self._names = (f"job-{n}" for n in range(10**9))
        self.objects, self.holders = [], {}
        for pool in range(POOLS):
            self._add_queues(pool, nodes // POOLS)
            self._add_nodes(pool, nodes // POOLS)
            for _ in range(2 * nodes // POOLS):
                gpus, count = self._random.choice(
                    [(1, 1), (1, 4), (2, 1), (4, 1), (8, 1), (8, 4), (8, 32)]
                )
                self._add_job(pool, gpus, count, gpus * self._random.choice([4, 8, 10]), [])

    def _add_queues(self, pool, nodes):
        quota = nodes * 8 // self._queues
        if pool < _KUEUE_POOLS:
            labels = {"nodeLabels": {_POOL_LABEL: f"pool-{pool}"}}
            self.objects.append(_object(KUEUE, "ResourceFlavor", f"pool-{pool}", spec=labels))
        for n in range(self._queues):
            name = f"team-{pool}-{n}"
            if pool >= _KUEUE_POOLS:
                spec = {
                    "guarantee": {"resource": {GPU: quota // 2}},
                    "capability": {GPU: quota * 2},
                }
                self.objects.append(
                    _object(VOLCANO, "Queue", name, spec=spec, status={"state": "Open"})
                )
                continue
            amounts = {GPU: quota, "cpu": quota * 12, "memory": f"{quota * 128}Gi"}
            resources = [{"name": key, "nominalQuota": value} for key, value in amounts.items()]
            groups = [{"flavors": [{"name": f"pool-{pool}", "resources": resources}]}]
            spec = {"cohortName": f"cohort-{pool}", "resourceGroups": groups}
            self.objects.append(_object(KUEUE, "ClusterQueue", name, spec=spec))
            self.objects.append(
                _object(KUEUE, "LocalQueue", name, name, spec={"clusterQueue": name})
            )

    def _add_nodes(self, pool, count):
        names = [f"gpu-{pool}-{n}" for n in range(count)]
        for n, name in enumerate(names):
            layout = _LAYOUTS[n % 10]
            self.holders[name] = []
            self.objects += [
                self._node(name, pool),
                *self._others(name, _PODS_PER_NODE - len(layout)),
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
        labels = {f"feature.node.kubernetes.io/feature-{n}": "true" for n in range(40)} | {
            "kubernetes.io/hostname": name,
            _POOL_LABEL: f"pool-{pool}",
            f"{GPU}.product": "NVIDIA-H100-80GB-HBM3",
            f"{GPU}.count": "8",
        }
        amounts = {"cpu": "96", "memory": "1Ti", "pods": "110", GPU: "8"}
        status = {"capacity": amounts, "allocatable": amounts, "images": _IMAGES}
        status["conditions"] = [{"type": "Ready", "status": "True"}]
        return _object("v1", "Node", name, metadata={"labels": labels}, status=status)

    def _others(self, node, count):
        """Eight of DaemonSets, and the rest of Deployments with about ten pods each."""
        for n in range(count):
            if n < 8:
                name, metadata = f"agent-{n}", _owner("DaemonSet", f"agent-{n}")
            else:
                name = f"service-{self._random.randrange(self._queues * 200)}-5d9c"
                metadata = _owner("ReplicaSet", name) | {"labels": {"pod-template-hash": "5d9c"}}
            spec = _spec(0, self._random.choice([0.1, 0.25, 0.5, 1]))
            yield _pod("services", f"{name}-{node}-{n}", node, spec, metadata)

    def _add_job(self, pool, gpus, count, cpu, nodes):
        """Admitted if it has nodes, and else pending."""
        name, team = next(self._names), f"team-{pool}-{self._random.randrange(self._queues)}"
        owned, template = _owner("Job", name), {"spec": _spec(gpus, cpu, pool)}
        if pool < _KUEUE_POOLS:
            self._add_kueue_job(name, team, pool, count, template, bool(nodes))
        else:
            spec = {"queue": team, "tasks": [{"replicas": count, "template": template}]}
            self.objects.append(_object("batch.volcano.sh/v1alpha1", "Job", name, team, spec=spec))
            spec = {"queue": team, "minMember": count, "minResources": {GPU: gpus * count}}
            status = {"phase": "Running" if nodes else "Pending"}
            self.objects.append(
                _object(VOLCANO, "PodGroup", name, team, owned, spec=spec, status=status)
            )
            owned = owned | {"annotations": {"scheduling.k8s.io/group-name": name}}
        idle = self._random.random() < 0.1
        for n, node in enumerate(nodes):
            self.objects.append(_pod(team, f"{name}-{n}", node, template["spec"], owned))
            self.holders[node].append(Holder(team, f"{name}-{n}", gpus, idle))

    def _add_kueue_job(self, name, team, pool, count, template, admitted):
        labels = {"labels": {"kueue.x-k8s.io/queue-name": team}}
        spec = {"parallelism": count, "suspend": not admitted, "template": template}
        self.objects.append(_object("batch/v1", "Job", name, team, labels, spec=spec))
        status = {}
        if admitted:
            flavors = dict.fromkeys((GPU, "cpu", "memory"), f"pool-{pool}")
            assignments = [{"name": "main", "flavors": flavors}]
            status["admission"] = {"clusterQueue": team, "podSetAssignments": assignments}
            status["conditions"] = [
                {"type": t, "status": "True"} for t in ("QuotaReserved", "Admitted")
            ]
        spec = {
            "queueName": team,
            "podSets": [{"name": "main", "count": count, "template": template}],
        }
        self.objects.append(
            _object(
                KUEUE,
                "Workload",
                f"job-{name}",
                team,
                _owner("Job", name),
                spec=spec,
                status=status,
            )
        )
