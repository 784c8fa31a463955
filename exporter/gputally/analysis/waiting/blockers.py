"""A reason that applies to some pods, and what its wording may draw on."""

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property

from msgspec import Struct

from gputally.analysis.placement.gang_packing import Part
from gputally.analysis.placement.model import PlacementModel
from gputally.analysis.placement.node_sets import NodeSet, nodes_by_value
from gputally.model.cluster import WorkloadId
from gputally.model.objects import Key
from gputally.model.placement import DeviceRequest
from gputally.model.reasons import Cause, Reason
from gputally.model.text import join_names, plural, quantity
from gputally.sharing.request_sizes import RequestSizer
from gputally.sharing.resources import gpus_in


class Blocker(Struct, frozen=True):
    """A reason that lies with the nodes. It is worded on demand, since only `why` needs words."""

    reason: Reason
    describe: Callable[[NodeSet], Cause]  # takes the nodes whose unallocated cards are stranded
    # Whether the placement model refuses the pods for this cause too. If it does not, it would
    # confirm changes that leave the cause in place, so no start is promised.
    in_model: bool = False


class ClusterFacts(Struct, frozen=True, dict=True):
    """The placement model, with the names and sizes that the wording of a reason needs."""

    model: PlacementModel
    sizer: RequestSizer
    pools: Mapping[str, str]  # by node
    workloads: Mapping[Key, WorkloadId]  # by pod

    @cached_property
    def pool_nodes(self) -> dict[str, NodeSet]:
        names = (ledger.context.node.name for ledger in self.model.nodes.ledgers)
        groups = nodes_by_value(map(self.pools.get, names))
        return {pool: nodes for pool, nodes in groups.items() if pool is not None}

    def pools_of(self, nodes: NodeSet) -> list[str]:
        return sorted(pool for pool, members in self.pool_nodes.items() if members & nodes)

    def workload_names(self, pods: Sequence[Key]) -> list[str]:
        workloads = (self.workloads[pod] for pod in pods)
        return list(dict.fromkeys(f"{w.namespace}/{w.name}" for w in workloads))

    def wants_gpus(self, parts: Sequence[Part]) -> bool:
        return any(self.sizer.demand(fit.pod) != 0 for fit, _ in parts)

    def needs(self, parts: Sequence[Part]) -> str:
        """The sentence with which most messages begin."""
        sizes: dict[str, int] = {}
        for fit, count in parts:
            requests, cards = fit.pod.requests, self.sizer.demand(fit.pod)
            gpus = gpus_in(requests, self.sizer.vendors)
            if devices := fit.pod.placement.devices.requests:
                size = join_names(map(_devices, devices))
            elif cards and not (gpus and all(map(self.sizer.vendors.owns, gpus))):
                size = f"{plural(cards, 'GPU')} in slices"
            else:
                names = self.sizer.not_understood(fit.pod) or ("cpu", "memory")
                asked = gpus or {name: requests[name] for name in names if name in requests}
                size = join_names(quantity(*pair) for pair in asked.items()) or "any size"
            sizes[size] = sizes.get(size, 0) + count
        if sum(sizes.values()) == 1:
            return f"Needs {next(iter(sizes))} on one node."
        groups = (f"{plural(count, 'pod')} of {size}" for size, count in sizes.items())
        domains = (fit.pod.placement.shared_domain for fit, _ in parts)
        labels = join_names(dict.fromkeys(domain.label for domain in domains if domain))
        return f"Needs {join_names(groups)} at once{f', within one {labels}' if labels else ''}."


def _devices(request: DeviceRequest) -> str:
    count = "every device" if request.count is None else plural(request.count, "device")
    return f"{count} of the class {request.device_class}"


def is_or_are(amount: float) -> str:
    return "is" if amount == 1 else "are"
