"""Finds what on the nodes holds some pods back, by asking what would have to differ."""

from collections.abc import Callable, Hashable, Iterator, Sequence

from msgspec import Struct
from msgspec.structs import replace

from gputally.analysis.placement import pod_changes
from gputally.analysis.placement.assumptions import AS_NOW, EMPTY_CLUSTER, Assumptions, HostRoom
from gputally.analysis.placement.gang_packing import Part
from gputally.analysis.placement.model import PlacementModel
from gputally.analysis.placement.node_sets import EVERY_NODE, NO_NODES, NodeSet, union
from gputally.analysis.placement.pod_fit import PodFit
from gputally.analysis.placement.volumes import ClaimCheck
from gputally.analysis.waiting import lasting_blockers, present_blockers
from gputally.analysis.waiting.blockers import Blocker, ClusterFacts
from gputally.analysis.waiting.gpu_shortage import GpuShortages
from gputally.model.cluster import Demand, PodSet
from gputally.model.objects import Key, Pod

_NO_NODES = "whether it fits a node, since none is known"
_SEARCH_CUT = "every way to pack its pods, which are too many to try"

_WITHOUT_RULES = Assumptions(rules_ignored=True)
_ALL_NODES_WELL = Assumptions(restored=EVERY_NODE)


class PlacementDiagnosis(Struct, frozen=True, eq=False):
    """What keeps some pods off the nodes. Workloads whose pods are alike share one of these."""

    step: Sequence[Part] = ()  # what must be placed at once
    blockers: tuple[Blocker, ...] = ()
    matching_nodes: NodeSet = NO_NODES  # those that its GPU pods may go to, if there is room
    pools: frozenset[str] = frozenset()  # of the nodes that could hold one of its GPU pods
    unevaluated: tuple[str, ...] = ()

    @property
    def in_model(self) -> bool:
        return all(blocker.in_model for blocker in self.blockers)


def with_edited_pods(
    model: PlacementModel, parts: Sequence[Part], edit: Callable[[Pod], Pod]
) -> list[Part]:
    return model.parts([PodSet(count, edit(fit.pod)) for fit, count in parts])


def blocking_claims(model: PlacementModel, step: Sequence[Part]) -> list[ClaimCheck]:
    """The claims that keep ungated pods out of an empty cluster that could hold them otherwise."""
    if not (claims := {claim.name: claim for fit, _ in step for claim in fit.claims}):
        return []
    unusable = {name: claim for name, claim in claims.items() if claim.held_by or not claim.nodes}
    tied = {n: c for n, c in claims.items() if n not in unusable and model.nodes.all & ~c.nodes}

    def fits_without(names: set[str]) -> bool | None:
        edited = with_edited_pods(model, step, lambda pod: pod_changes.without_claims(pod, names))
        return model.fits(edited, EMPTY_CLUSTER)

    if not tied or fits_without({*unusable}) is not False or not fits_without({*claims}):
        return [*unusable.values()]
    alone = (claim for name, claim in tied.items() if fits_without({*unusable, name}))
    culprit = next(alone, None)
    return [*unusable.values(), *([culprit] if culprit else tied.values())]


class Diagnoser:
    def __init__(self, facts: ClusterFacts) -> None:
        self.facts = facts
        self._model = facts.model
        self._gpu_shortages = GpuShortages(facts)
        self._known: dict[Hashable, PlacementDiagnosis] = {}

    def diagnose(self, demand: Demand) -> PlacementDiagnosis:
        step = self._model.parts(demand.step)
        gang = step if demand.gang is demand.step else self._model.parts(demand.gang)
        if (key := (tuple(step), tuple(gang))) not in self._known:
            self._known[key] = self._diagnose(step, gang)
        return self._known[key]

    def can_size(self, demand: Demand) -> bool:
        """Whether the objects that give its GPUs a size were read."""
        return True

    def _diagnose(self, step: Sequence[Part], gang: Sequence[Part]) -> PlacementDiagnosis:
        unevaluated = [text for fit, _ in step for text in fit.unevaluated]
        unevaluated += (
            f"how {resource} is allocated, which gputally does not understand"
            for fit, _ in step
            for resource in self.facts.sizer.not_understood(fit.pod)
        )
        if not step:
            return PlacementDiagnosis()
        if not self._model.nodes.all:
            return PlacementDiagnosis(
                step, unevaluated=tuple(dict.fromkeys((*unevaluated, _NO_NODES)))
            )
        with_gpus = [fit for fit, count in step if self.facts.wants_gpus([(fit, count)])]
        large_enough = union(fit.matching & fit.with_room(EMPTY_CLUSTER) for fit in with_gpus)
        in_pools = large_enough or union(map(self._with_its_kind_of_card, with_gpus))
        blockers = tuple(filter(None, self._blockers(step, gang, unevaluated)))
        return PlacementDiagnosis(
            step=step,
            blockers=blockers,
            matching_nodes=union(
                fit.eligible(_ALL_NODES_WELL) & fit.request.gpus.offering for fit in with_gpus
            ),
            pools=frozenset(self.facts.pools_of(in_pools)),
            unevaluated=tuple(dict.fromkeys(unevaluated)),
        )

    def _with_its_kind_of_card(self, fit: PodFit) -> NodeSet:
        """The matching nodes that offer what it asks for or, failing that, are of its vendor."""
        vendors = self.facts.sizer.vendors_asked(fit.pod)
        of_vendor = union(self._model.nodes.by_vendor.get(name, NO_NODES) for name in vendors)
        return fit.matching & of_vendor & fit.request.gpus.offering or fit.matching & of_vendor

    def _blockers(
        self, step: Sequence[Part], gang: Sequence[Part], unevaluated: list[str]
    ) -> Iterator[Blocker | None]:
        """Each test sets aside what it has found, so that one cause does not hide the next."""
        model, facts = self._model, self.facts
        if gated := lasting_blockers.gated(step):
            yield gated
            step = with_edited_pods(model, step, pod_changes.without_gates)
        if claims := blocking_claims(model, step):
            yield lasting_blockers.volume_unavailable(claims, facts)
            names = {claim.name for claim in claims}
            step = with_edited_pods(model, step, lambda pod: pod_changes.without_claims(pod, names))
        unmatched = (lasting_blockers.no_matching_node(fit, facts) for fit, _ in step)
        blocker = next(filter(None, unmatched), None)
        if blocker is None:
            blocker = lasting_blockers.exceeds_capacity(self._without_gates_or_claims(gang), facts)
        if blocker:
            yield blocker
        else:
            yield from self._present_blockers(step, unevaluated)

    def _without_gates_or_claims(self, gang: Sequence[Part]) -> Sequence[Part]:
        claims = {claim.name for fit, _ in gang for claim in fit.claims}

        def bare(pod: Pod) -> Pod:
            return pod_changes.without_claims(pod_changes.without_gates(pod), claims)

        is_bare = not any(fit.pod.placement.gates or fit.claims for fit, _ in gang)
        return gang if is_bare else with_edited_pods(self._model, gang, bare)

    def _present_blockers(
        self, step: Sequence[Part], unevaluated: list[str]
    ) -> Iterator[Blocker | None]:
        facts = self.facts

        def fits(assumed: Assumptions) -> bool:
            answer = self._model.fits(step, assumed)
            if answer is None:
                unevaluated.append(_SEARCH_CUT)
            return bool(answer)

        def keeps_its_affinity(assumed: Assumptions) -> bool:
            """A GPU holder cannot both give back its CPU and stay to meet a pod's affinity."""
            if assumed.host_room is not HostRoom.WITHOUT_GPU_PODS or assumed.rules_ignored:
                return True
            holders = dict.fromkeys(self._companions_with_gpus(step), 1.0)
            if not holders or fits(replace(assumed, host_room=HostRoom.FREE)):
                return True
            return fits(replace(assumed, freed=holders))

        def least_room(base: Assumptions) -> Assumptions | None:
            return next(filter(keeps_its_affinity, filter(fits, _with_more_room(base))), None)

        if fits(AS_NOW):
            return
        has_rules = any(fit.has_rules for fit, _ in step)
        # Each of these three is enough by itself, so all that apply are told.
        by_rules = has_rules and fits(_WITHOUT_RULES)
        by_nodes = fits(_ALL_NODES_WELL)
        by_room = least_room(AS_NOW)
        if by_rules:
            yield present_blockers.placement_rules(step, _WITHOUT_RULES, facts)
        if by_nodes:
            yield present_blockers.nodes_unavailable(step, _ALL_NODES_WELL, facts)
        if by_room:
            yield from self._lack_of_room(step, by_room)
        if by_rules or by_nodes or by_room:
            return
        # No single change is enough, so these are all needed together.
        if has_rules and (relaxed := least_room(_WITHOUT_RULES)):
            yield present_blockers.placement_rules(step, relaxed, facts)
            yield from self._lack_of_room(step, relaxed)
        elif relaxed := least_room(_ALL_NODES_WELL):
            yield present_blockers.nodes_unavailable(step, relaxed, facts)
        elif has_rules:
            both = replace(_WITHOUT_RULES, restored=EVERY_NODE)
            if relaxed := both if fits(both) else least_room(both):
                yield present_blockers.placement_rules(step, relaxed, facts)
                yield present_blockers.nodes_unavailable(step, relaxed, facts)

    def _companions_with_gpus(self, step: Sequence[Part]) -> list[Key]:
        checks = (fit.rule_check(AS_NOW) for fit, _ in step if fit.pod.placement.pod_affinity)
        companions = (pod for check in checks for pod in check.companions)
        return [pod for pod in companions if self._model.bound.by_key[pod].may_hold_gpus]

    def _lack_of_room(self, step: Sequence[Part], relaxed: Assumptions) -> Iterator[Blocker | None]:
        if relaxed.host_room is HostRoom.UNLIMITED:
            yield present_blockers.host_resources(step, relaxed, self.facts)
        if relaxed.gpus_free:
            yield self._gpu_shortages.blocker(step, relaxed)


def _with_more_room(base: Assumptions) -> Iterator[Assumptions]:
    """Imagines enough CPU and memory, then no GPU pods on the nodes, and then both."""
    yield replace(base, host_room=HostRoom.UNLIMITED)
    yield replace(base, host_room=HostRoom.WITHOUT_GPU_PODS, gpus_free=True)
    yield replace(base, host_room=HostRoom.UNLIMITED, gpus_free=True)
