"""The largest form of submitted work that would start, where it does not start as it is."""

from collections.abc import Sequence

from msgspec.structs import replace

from gputally.analysis.placement import pod_changes
from gputally.model.cluster import Demand, PodSet
from gputally.planning.contest import Contender
from gputally.planning.simulation import Simulation
from gputally.planning.stage import Stage, largest
from gputally.planning.work import Work
from gputally.schedulers import gangs
from gputally.schedulers.lifecycle.later_limits import MODELLED_SCHEDULERS, unknown_to_us
from gputally.schedulers.planning import Turn
from gputally.sharing.request_sizes import RequestSizer


def most_that_starts(work: Work, simulation: Simulation, sizer: RequestSizer) -> Sequence[PodSet]:
    """It tries fewer of the pods that take the most GPUs, and then one of them with fewer GPUs.

    Each try is judged at its worst, against all the other work that may start.
    """
    behind = work.admission and work.admission.behind
    if work.held_by or work.unevaluated or (behind and behind.starting < behind.pods):
        return ()
    wanted = work.submission.demand.wanted
    main = max(
        wanted, key=lambda pods: (pods.count * (sizer.demand(pods.template) or 0), pods.count)
    )
    stages: list[tuple[Stage, Sequence[Contender | None]]] = [
        (simulation.admission, [work.admission]),
        (simulation.creation, [work.creation]),
        (simulation.placement, work.placements),
    ]

    def hold(sign: int) -> None:
        for stage, contenders in stages:
            for one in filter(None, contenders):
                if one.at_most.pods:
                    stage.hold(one, one.at_most, sign, at_best=False)

    def with_main(count: int, gpus: dict[str, float]) -> tuple[PodSet, ...]:
        pod = pod_changes.requesting(main.template, gpus) if gpus else main.template
        return tuple(PodSet(count, pod) if pods is main else pods for pods in wanted)

    hold(-1)
    found: Sequence[PodSet] = ()
    if count := largest(main.count - 1, lambda n: _starts(work, simulation, with_main(n, {}))):
        found = with_main(count, {})
    elif len(names := [*filter(sizer.vendors.owns, main.template.requests)]) == 1:
        [name] = names
        asked = int(main.template.requests[name])
        if gpus := largest(asked - 1, lambda n: _starts(work, simulation, with_main(1, {name: n}))):
            found = with_main(1, {name: gpus})
    hold(1)
    return found


def _starts(work: Work, simulation: Simulation, pod_sets: tuple[PodSet, ...]) -> bool:
    scheduler, pods = work.submission.queue.scheduler, gangs.size_of(pod_sets)

    def passes(stage: Stage, demand: Demand, counted_by: str) -> Contender | None:
        submission = replace(work.submission, demand=demand)
        one = Contender(submission, Turn(()), pods, True, pods, counted_by, resized=True)
        return one if stage.at_worst(one, pods) == pods and not one.unevaluated else None

    demand = Demand(pod_sets, pod_sets, pod_sets)
    if work.admission:
        admitted = passes(simulation.admission, demand, scheduler)
        if admitted is None or admitted.standing.checks:
            return False
        demand = admitted.standing.demand or demand
        placers = {pods.template.placement.scheduler_name for pods in demand.step}
        if not work.is_placed_by_its_queue and placers - MODELLED_SCHEDULERS:
            return False
    shapes = simulation.shapes
    return bool(
        not any(map(shapes.doubts, shapes.takers(demand.step)))
        and not any(any(unknown_to_us(pods.template)) for pods in demand.step)
        and passes(simulation.creation, demand, "none")
        and passes(simulation.placement, demand, scheduler if work.is_placed_by_its_queue else "")
    )
