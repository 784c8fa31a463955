"""What Kueue charges for a pod. Its configuration can exclude, rename or ignore a resource.

That configuration is in no object that we read, so it is inferred from the Workloads that Kueue has
already summed up.
"""

from collections.abc import Mapping, Sequence
from functools import partial
from math import isclose

from msgspec import Struct

from gputally.model.objects import Pod, Resources
from gputally.schedulers.kueue.families import REFUSALS
from gputally.schedulers.kueue.objects import QuotaHolder
from gputally.schedulers.kueue.workloads import Workload, WorkloadPodSet
from gputally.sharing.resources import is_gpu_resource
from gputally.vendors.cluster_vendors import Vendors

# A LimitRange or a RuntimeClass can add these, so they are no sign of a transformation.
_BUILT_IN = frozenset({"cpu", "memory", "ephemeral-storage", "pods"})
_TRANSFORMED = "Kueue's resource transformations, which only other Workloads show"
_CLAIMS = "what Kueue charges for its resource claims"


class Charge(Struct, frozen=True):
    per_pod: Resources  # a resource that the queue does not cover is here only if it blocks
    unevaluated: tuple[str, ...] = ()


class Charges:
    def __init__(
        self, workloads: Sequence[Workload], queues: Mapping[str, QuotaHolder], vendors: Vendors
    ) -> None:
        self._is_gpu = partial(is_gpu_resource, vendors=vendors)
        self._covered = {
            name: frozenset(resource for _, resource in queue.quotas)
            for name, queue in queues.items()
        }
        self._sums: dict[tuple[str, str], Resources] = {}  # by queue ("" for any) and pod size
        self._dropped: set[str] = set()  # excluded or replaced
        self._admitted_without_quota: set[str] = set()
        self._listed: set[str] = set()
        self._transformed: set[str] = set()
        # By input and output. A rate is None where Workloads disagree on it.
        self._rates: dict[tuple[str, str], float | None] = {}
        for workload in workloads:
            for pod_set in workload.pod_sets:
                self._learn(pod_set, workload.cluster_queue)
        self._ignores_undeclared = not self._listed.isdisjoint(self._admitted_without_quota)

    def _learn(self, pod_set: WorkloadPodSet, queue: str) -> None:
        template = pod_set.template
        asked = {name for name, amount in template.requests.items() if amount}
        if pod_set.flavors:
            self._admitted_without_quota |= asked - pod_set.flavors.keys()
        if pod_set.evaluated is not None:
            self._listed |= {name for name, amount in pod_set.evaluated.items() if amount}
            self._dropped |= asked - pod_set.evaluated.keys()
            self._learn_transformations(template, pod_set.evaluated, "")
        if pod_set.charged is not None:
            self._dropped |= (asked & self._covered.get(queue, set())) - pod_set.charged.keys()
            self._learn_transformations(template, pod_set.charged, queue)

    def _learn_transformations(self, template: Pod, summed: Resources, queue: str) -> None:
        if template.needs.of_claims or (queue, template.needs.sizes) in self._sums:
            return
        self._sums[queue, template.needs.sizes] = summed
        asked = {name for name, amount in template.requests.items() if amount}
        outputs = summed.keys() - template.requests.keys() - _BUILT_IN
        inputs = asked - _BUILT_IN - summed.keys() or asked - _BUILT_IN or asked
        if outputs:
            self._transformed |= inputs
        for output in outputs if len(inputs) == 1 else ():
            [source] = inputs
            rate = summed[output] / template.requests[source]
            known = self._rates.setdefault((source, output), rate)
            if known is not None and not isclose(known, rate):
                self._rates[source, output] = None

    def of(self, workload: Workload, pod_set: WorkloadPodSet, queue: QuotaHolder) -> Charge:
        summed = self._summed(pod_set, queue)
        covered = self._covered[queue.name]
        per_pod, unevaluated = {}, [*summed.unevaluated]
        for name, amount in summed.per_pod.items():
            if not amount or (name not in covered and self._is_ignored(name, workload, pod_set)):
                continue
            if name not in covered and not _is_refused_for(name, workload):
                unevaluated.append(f"whether Kueue is set to ignore or rename {name}")
                # A quota for an unknown resource suggests that GPUs are charged under that name.
                may_be_renamed = not all(map(self._is_gpu, covered - _BUILT_IN))
                if pod_set.evaluated is None and (may_be_renamed or not self._is_gpu(name)):
                    continue
            per_pod[name] = amount
        return Charge(per_pod | ({"pods": 1} if "pods" in covered else {}), tuple(unevaluated))

    def _summed(self, pod_set: WorkloadPodSet, queue: QuotaHolder) -> Charge:
        if pod_set.evaluated is not None:
            return Charge(pod_set.evaluated)
        template = pod_set.template
        kept = {name: n for name, n in template.requests.items() if name not in self._dropped}
        if template.needs.of_claims:
            return Charge(kept, (_CLAIMS,))
        if self._transformed.isdisjoint(template.requests):
            return Charge(kept)
        for scope in ("", queue.name):
            if (alike := self._sums.get((scope, template.needs.sizes))) is not None:
                return Charge(alike)
        for (source, output), rate in self._rates.items():
            if rate and source in template.requests:
                kept[output] = kept.get(output, 0) + rate * template.requests[source]
        return Charge(kept, (_TRANSFORMED,))

    def _is_ignored(self, uncovered: str, workload: Workload, pod_set: WorkloadPodSet) -> bool:
        if _names_as_uncovered(workload, uncovered):
            return False
        # Unless it is ignored, a resource that the queue does not cover gives NoMatchingFlavor.
        got_further = workload.code in REFUSALS and workload.code != "NoMatchingFlavor"
        return (
            self._ignores_undeclared
            or uncovered in self._admitted_without_quota
            or (got_further and pod_set.evaluated is not None)
        )


def _names_as_uncovered(workload: Workload, resource: str) -> bool:
    """An older Kueue has one code for every refusal, so only its message tells."""
    return f"resource {resource} unavailable in ClusterQueue" in workload.message


def _is_refused_for(uncovered: str, workload: Workload) -> bool:
    return workload.code == "NoMatchingFlavor" or _names_as_uncovered(workload, uncovered)
