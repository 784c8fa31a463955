"""The demo's fixture as it was at one moment of the week."""

from msgspec.structs import replace

from gputally.sim.fixture import (
    ContainerSpec,
    FaultKind,
    FaultSpec,
    Fixture,
    JobSpec,
    NodeSpec,
    PodSpec,
    ProcessSpec,
)
from gputally.sim.manifests import Object
from gputally.sim.nvml.device import ENGINES
from gputally.sim.week.script import LAST_HOUR, Placement, Run, Step, WeekScript

_MEAN_OF_WAVE = 0.75


def fixture_at(live: Fixture, week: WeekScript, moment: int) -> Fixture:
    steps = [
        (run, run.step_at(moment)) for run in week.runs() if run.submitted <= moment < run.ends
    ]
    resources = {node.name: node.plugin.resource for node in live.nodes}

    def exists(item: Object) -> bool:
        names = item["metadata"]
        return item["kind"] != "Pod" or week.arrival(names["namespace"], names["name"]) <= moment

    return replace(
        live,
        objects=tuple(filter(exists, live.objects)),
        jobs=(
            *(job for job in live.jobs if week.arrival(job.namespace, job.name) <= moment),
            *(_job(run, step, resources[run.first_placement.node]) for run, step in steps),
        ),
        nodes=tuple(_node(node, week, steps, moment) for node in live.nodes),
    )


def _job(run: Run, step: Step, resource: str) -> JobSpec:
    return JobSpec(
        run.namespace,
        run.name,
        scheduler=run.job.scheduler,
        queue=run.job.queue,
        flavor=run.job.flavor,
        admitted=step.waits not in ("waiting_for_quota", "preempted"),
        unplaced_pods=0 if step.runs else 1,
        requests={resource: len(run.first_placement.cards)},
        node_selector=run.job.node_selector,
    )


def _node(live: NodeSpec, week: WeekScript, steps: list[tuple[Run, Step]], moment: int) -> NodeSpec:
    arrived = (
        pod for pod in live.pods if week.arrival(pod.namespace, pod.job or pod.name) <= moment
    )
    placed = (
        _pod(run, step.runs) for run, step in steps if step.runs and step.runs.node == live.name
    )
    return replace(
        live,
        cordoned=live.cordoned and moment >= LAST_HOUR,
        pods=(*map(_at_mean_load, arrived), *placed),
        faults=tuple(
            FaultSpec(FaultKind.VALUES, fault.card, values=fault.values)
            for fault in week.faults
            if fault.node == live.name and fault.includes(moment)
        ),
    )


def _pod(run: Run, placement: Placement) -> PodSpec:
    processes = tuple(
        ProcessSpec(card, memory_mib=placement.memory_gib * 1024, sm=placement.use)
        for card in placement.cards
        if card not in placement.unused
    )
    devices = tuple(f"$gpu{card}" for card in placement.cards)
    container = ContainerSpec(devices=devices, processes=processes)
    return PodSpec(run.namespace, f"{run.name}-0", job=run.name, containers=(container,))


def _at_mean_load(pod: PodSpec) -> PodSpec:
    """A load that swings within seconds would be held for hours at whatever level it had."""

    def steady(process: ProcessSpec) -> ProcessSpec:
        if not process.wave_seconds:
            return process
        levels = {engine: round(getattr(process, engine) * _MEAN_OF_WAVE) for engine in ENGINES}
        return replace(process, wave_seconds=0, **levels)

    containers = (
        replace(container, processes=tuple(map(steady, container.processes)))
        for container in pod.containers
    )
    return replace(pod, containers=tuple(containers))
