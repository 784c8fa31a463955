"""What can be said about the nodes when they, or the pods of other namespaces, cannot be read."""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from gputally.analysis.placement.gang_packing import Part
from gputally.analysis.waiting import lasting_blockers
from gputally.analysis.waiting.blockers import Blocker, ClusterFacts
from gputally.analysis.waiting.diagnosis import Diagnoser, PlacementDiagnosis
from gputally.analysis.waiting.reported_refusals import reported_cause
from gputally.model.cluster import Demand
from gputally.model.objects import Pod
from gputally.model.partial_read import PartialRead
from gputally.model.reasons import Reason
from gputally.sharing.request_sizes import RequestSizer
from gputally.sharing.resources import gpus_in

_NO_DEVICES = "the devices that nodes offer through DRA, since those cannot be read"


class PartialDiagnoser(Diagnoser):
    """Keeps the blockers that would hold in an empty cluster, and confirms no way past them."""

    def __init__(self, facts: ClusterFacts, partial: PartialRead) -> None:
        super().__init__(facts)
        self._partial = partial

    def diagnose(self, demand: Demand) -> PlacementDiagnosis:
        found = super().diagnose(demand)
        if not found.step:
            return found
        if not self._partial.has_nodes:
            gated = lasting_blockers.gated(found.step)
            found = PlacementDiagnosis(found.step, (gated,) if gated else ())
        blockers = tuple(replace(blocker, in_model=False) for blocker in found.blockers)
        doubts = found.unevaluated
        if not blockers:
            doubts = (self._partial.doubt_about_room,)
            if pod := next((part.template for part in demand.step if part.template.uid), None):
                cause = reported_cause(pod.message)
                blockers = (Blocker(cause.reason, lambda _: cause),)
        elif blockers[0].reason is Reason.GATED:
            doubts = ()
        elif not self._partial.has_devices:
            doubts += (_NO_DEVICES,)
        return replace(found, blockers=blockers, unevaluated=doubts)

    def can_size(self, demand: Demand) -> bool:
        pods = (part.template for part in demand.wanted)
        return not any(has_unknown_size(pod, self._partial, self.facts.sizer) for pod in pods)

    def _present_blockers(
        self, step: Sequence[Part], unevaluated: list[str]
    ) -> Iterator[Blocker | None]:
        """Room that looks free may be another namespace's."""
        return iter(())


def has_unknown_size(pod: Pod, partial: PartialRead, sizer: RequestSizer) -> bool:
    """Without nodes a plain request is taken as whole cards, but a shared one is surely not."""
    if pod.needs.of_claims and not (partial.has_devices and partial.has_nodes):
        return True
    if partial.has_nodes:
        return False
    is_shared = any(name.endswith(".shared") for name in gpus_in(pod.requests, sizer.vendors))
    return is_shared or sizer.demand(pod) is None
