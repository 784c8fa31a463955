"""A workload is what a person submitted: the top owner of a set of pods."""

from collections.abc import Iterable

from msgspec import Struct

from gputally.kube.kinds import Kind, Metadata, Shape, reading
from gputally.model.cluster import WorkloadId
from gputally.model.objects import Key, Owner, Pod


class BatchJob(Struct, frozen=True):
    key: Key
    owner: Owner | None


class _Job(Shape, frozen=True):
    metadata: Metadata


JOBS = Kind(
    "Job",
    "batch",
    ("v1",),
    "jobs",
    reading(_Job, lambda job: BatchJob(job.metadata.key, job.metadata.owner)),
)


class Ancestry:
    def __init__(self, jobs: Iterable[BatchJob]) -> None:
        self._job_owners = {job.key: job.owner for job in jobs if job.owner}

    def of_owner(self, namespace: str, owner: Owner) -> list[Owner]:
        """That owner and those above it, the top one last."""
        above = self._job_owners.get((namespace, owner.name)) if owner.kind == "Job" else None
        return [owner, above] if above else [owner]

    def of_pod(self, pod: Pod) -> list[Owner]:
        chain = [Owner("Pod", pod.name, pod.uid)]
        if pod.owner is None or pod.owner.kind == "Node":  # a static pod's mirror
            return chain
        chain += self.of_owner(pod.namespace, pod.owner)
        # A Deployment names its ReplicaSets after itself, which spares us watching them.
        suffix = f"-{pod.labels.get('pod-template-hash')}"
        if pod.owner.kind == "ReplicaSet" and pod.owner.name.endswith(suffix):
            chain.append(Owner("Deployment", pod.owner.name.removesuffix(suffix)))
        return chain


def workload_id(namespace: str, chain: list[Owner]) -> WorkloadId:
    return WorkloadId(namespace, chain[-1].kind, chain[-1].name)
