"""A large, full cluster as Kubernetes objects, and what happens in it, from a fixed seed.

For each 10 nodes: 80 H100s, 300 pods, one queue and 20 pending workloads. There are 10 pools.
Kueue runs eight of them, with a cohort for each, and Volcano two.
"""

import random
import time
from typing import NamedTuple

from benchmarks.fleet.hard_clusters import HOSTNAME, avoiding
from gputally.sim import manifests
from tests.support.objects import GPU, in_group, owned_by, with_uid

POOLS = 10
_KUEUE_POOLS = 8
_POOL_LABEL = "cloud.google.com/gke-nodepool"
_ZONE_LABEL = "topology.kubernetes.io/zone"
_ZONES = 3
_PODS_PER_NODE = 30
_WAITING_GPUS_AND_PODS = [(1, 1), (1, 4), (2, 1), (4, 1), (8, 1), (8, 4), (8, 32)]
# Each second, for each 5,000 nodes. A kubelet writes its node's status every five minutes.
CHANGES_PER_SECOND = {"service pod": 10, "running job": 4, "waiting job": 4, "node status": 17}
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


class _Job(NamedTuple):
    pool: int
    gpus: int
    nodes: list[str]  # one for each pod, and none while it waits
    objects: list[dict]
    pods: list[GpuPod]


class Change(NamedTuple):
    deleted: list[dict]
    put: list[dict]
    nodes: list[str]  # those whose holders have changed


def _as_stored(item):
    return manifests.with_default_metadata(
        with_uid(item), creationTimestamp=_CREATED, managedFields=_MANAGED
    )


def _owner(kind, name):
    return owned_by(kind, name, controller=True)


def _spec(gpus, cpu, gib, pool=None):
    amounts = {"cpu": str(cpu), "memory": f"{int(gib * 1024)}Mi"}
    amounts |= {GPU: str(gpus)} if gpus else {}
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
        self._pool_size = nodes // POOLS
        self.objects, self.holders = [], {}
        self._nodes, self._service_pods, self._running, self._waiting = [], [], [], []
        for pool in range(POOLS):
            self._add_queues(pool, self._pool_size)
            self._add_nodes(pool, self._pool_size)
            self._waiting += [self._waiting_job(pool) for _ in range(2 * self._pool_size)]
        of_jobs = (item for job in (*self._running, *self._waiting) for item in job.objects)
        self.objects += [*self._nodes, *self._service_pods, *of_jobs]
        self.objects = [_as_stored(item) for item in self.objects]

    def change(self):
        """Replaces one thing, so that the cluster keeps its size."""
        [kind] = self._random.choices([*CHANGES_PER_SECOND], [*CHANGES_PER_SECOND.values()])
        if kind == "node status":
            node = self._random.choice(self._nodes)
            ready = node["status"]["conditions"][0] | {"lastHeartbeatTime": _now()}
            status = node["status"] | {"conditions": [ready]}
            return Change([], [_as_stored(node | {"status": status})], [])
        if kind == "service pod":
            place = self._random.randrange(len(self._service_pods))
            old = self._service_pods[place]
            name = f"replacement-{next(self._names)}"
            self._service_pods[place] = new = old | {"metadata": old["metadata"] | {"name": name}}
            return Change([old], [_as_stored(new)], [])
        jobs = self._running if kind == "running job" else self._waiting
        place = self._random.randrange(len(jobs))
        old = jobs[place]
        for node, pod in zip(old.nodes, old.pods, strict=True):
            self.holders[node].remove(pod)
        jobs[place] = new = (
            self._running_job(old.pool, old.gpus, old.nodes)
            if old.nodes
            else self._waiting_job(old.pool)
        )
        return Change(old.objects, [_as_stored(item) for item in new.objects], old.nodes)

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
            self._nodes.append(self._node(name, pool, position % _ZONES))
            self._service_pods += self._pods_without_gpus(name, _PODS_PER_NODE - len(layout))
        for n, name in enumerate(names):
            layout = _LAYOUTS[n % 10]
            if n % 10 == 0:
                self._running.append(self._running_job(pool, 8, names[n : n + 4]))
            elif len(layout) == 3:
                self._running += [self._running_job(pool, gpus, [name]) for gpus in layout]
            elif len(layout) == 8:
                self._running += [self._running_job(pool, 1, [name] * 4) for _ in range(2)]

    def _node(self, name, pool, zone):
        labels = {
            f"feature.node.kubernetes.io/feature-{number}": "true" for number in range(40)
        } | {
            HOSTNAME: name,
            _ZONE_LABEL: f"zone-{zone}",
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
            cpu = self._random.choice([0.1, 0.25, 0.5, 1])
            yield _pod(
                "services", f"{name}-{node}-{number}", node, _spec(0, cpu, 8 * cpu), metadata
            )

    def _running_job(self, pool, gpus, nodes):
        spec = _spec(gpus, 8 * gpus, gpus * self._random.randint(16, 96), pool)
        return self._job(pool, gpus, len(nodes), spec, nodes)

    def _waiting_job(self, pool):
        """A third of them ask for a zone, and a tenth keep off one node."""
        gpus, count = self._random.choice(_WAITING_GPUS_AND_PODS)
        cpu, gib = gpus * self._random.randint(4, 10), gpus * self._random.randint(16, 96)
        spec = _spec(gpus, cpu, gib, pool)
        if self._random.random() < 1 / 3:
            spec["nodeSelector"][_ZONE_LABEL] = f"zone-{self._random.randrange(_ZONES)}"
        if self._random.random() < 0.1:
            spec |= avoiding(f"gpu-{pool}-{self._random.randrange(self._pool_size)}")
        return self._job(pool, gpus, count, spec, [])

    def _job(self, pool, gpus, count, spec, nodes):
        """The job is admitted if it has nodes, and pending otherwise."""
        name, team = next(self._names), f"team-{pool}-{self._random.randrange(self._queues)}"
        owned, template = _owner("Job", name), {"spec": spec}
        if pool < _KUEUE_POOLS:
            objects = _kueue_job(name, team, pool, count, template, bool(nodes))
        else:
            phase = "Running" if nodes else "Pending"
            group = {"queue": team, "minMember": count, "minResources": {GPU: gpus * count}}
            objects = [
                manifests.volcano_job(name, team, queue=team, template=template, count=count),
                manifests.pod_group(name, team, metadata=owned, phase=phase, **group),
            ]
            owned = owned | in_group(name)
        idle = self._random.random() < 0.1
        pods = [GpuPod(team, f"{name}-{position}", gpus, idle) for position in range(len(nodes))]
        for node, pod in zip(nodes, pods, strict=True):
            objects.append(_pod(team, pod.pod, node, spec, owned))
            self.holders[node].append(pod)
        return _Job(pool, gpus, nodes, objects, pods)


def _now():
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())


def _kueue_job(name, team, pool, count, template, admitted):
    in_queue = {"labels": {manifests.KUEUE_QUEUE_LABEL: team}}
    status = manifests.admitted_status(team, f"pool-{pool}", (GPU, "cpu", "memory"))
    return [
        manifests.job(
            name,
            team,
            metadata=in_queue,
            template=template,
            count=count,
            suspend=not admitted,
            status={"active": count} if admitted else None,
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
