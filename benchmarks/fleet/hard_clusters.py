"""Clusters in which nothing that waits is alike, so that no answer serves twice.

Each function yields Kubernetes objects.
"""

from gputally.sim import manifests
from tests.support import objects
from tests.support.objects import GPU

HOSTNAME = "kubernetes.io/hostname"


def avoiding(*hosts):
    """Returns the part of a pod's spec that keeps it off those nodes."""
    term = {"matchExpressions": [{"key": HOSTNAME, "operator": "NotIn", "values": list(hosts)}]}
    required = {"requiredDuringSchedulingIgnoredDuringExecution": {"nodeSelectorTerms": [term]}}
    return {"affinity": {"nodeAffinity": required}}


def _requests(gpus, extra_mib=0):
    return {GPU: gpus, "cpu": 4, "memory": f"{8192 + extra_mib}Mi"}


def _nodes(count):
    return (objects.node(f"n{n}", labels={HOSTNAME: f"n{n}"}) for n in range(count))


def _holder(number, node, gpus):
    return objects.pod(f"holder-{number}", on=f"n{node}", requests=_requests(gpus))


def _waiter(number, gpus, extra_mib=0, **fields):
    requests = _requests(gpus, extra_mib)
    return objects.pod(f"waiter-{number}", on="", phase="Pending", requests=requests, **fields)


def waiting_pods(differing):
    """600 nodes have one free card each, and 1,500 pods wait for two."""
    yield from _nodes(600)
    yield from (_holder(node, node, 7) for node in range(600))
    for number in range(1500):
        # No two pods avoid the same pair of nodes.
        hosts = (f"n{number % 500}", f"n{500 + number // 500}")
        spec = avoiding(*hosts) if differing == "hostname" else {}
        yield _waiter(number, 2, number if differing == "memory" else 0, **spec)


def unlike_gang():
    """A gang of 4,096 pods, each of its own size, needs one card more than is free."""
    yield from _nodes(512)
    yield _holder(0, 0, 1)
    yield objects.volcano_queue("default")
    yield objects.pod_group("gang", "default", "Inqueue", minMember=4096)
    for number in range(4096):
        yield _waiter(number, 1, number, metadata=objects.in_group("gang"), schedulerName="volcano")


def large_cohort():
    """Each of 3,000 queues in one cohort has its one card in use, and a workload that waits."""
    yield from _nodes(375)
    yield manifests.resource_flavor("default")
    for number in range(3000):
        queue, job = f"team-{number}", f"running-{number}"
        yield from objects.kueue_queue(queue, objects.quota(1), cohortName="everyone")
        yield objects.workload(job, queue, conditions=("QuotaReserved", "Admitted"))
        yield objects.pod(job, on=f"n{number // 8}", metadata=objects.owned_by("Job", job))
        yield objects.workload(f"waiting-{number}", queue)


def idle_holders():
    """2,000 pods fill 500 nodes, and any of 2,000 unlike pods could take the place of any."""
    yield from _nodes(500)
    yield from (_holder(number, number // 4, 2) for number in range(2000))
    for number in range(2000):
        yield _waiter(number, 1 + number % 2, number, **avoiding(f"n{number % 500}"))
