"""Reads a period once, has each workload, queue and pool judged, and ranks the advice."""

from collections import Counter
from collections.abc import Iterator, Sequence
from enum import StrEnum, auto

from msgspec import Struct
from msgspec.structs import replace

from gputally.config.prometheus import TenantPrometheus
from gputally.config.settings import Config
from gputally.history.advice.advice import (
    DEMAND_DAYS,
    WORKLOAD_HOURS,
    Advice,
    AdviceList,
    NotJudged,
    NotJudgedGroup,
    Obstacle,
    Outcome,
    Subject,
)
from gputally.history.advice.demand import Demand
from gputally.history.advice.pools import judge_pools
from gputally.history.advice.queues import judge_queues
from gputally.history.advice.workload_use import read_workloads
from gputally.history.advice.workloads import judge_workload
from gputally.history.building import Progress
from gputally.history.client import Client
from gputally.history.period import Period
from gputally.history.records.reader import HistoryReader, exactly
from gputally.model.grouping import group_by
from gputally.monitoring.scope import Scope

_MOST_NAMED = 50
_BRIEF_WORKLOAD = f"Cards were held for less than {WORKLOAD_HOURS} hours of the period"
_BRIEF_DEMAND = f"The period has less than {DEMAND_DAYS} days of history"
_MESSAGES = {
    Obstacle.UNMEASURED: "Use or memory was not measured throughout",
    Obstacle.SEVERAL_MODELS: "Cards of several models cannot stand in for one another",
    Obstacle.VIDEO_ENGINES: "What the video encoders and decoders need is not judged",
    Obstacle.UNKNOWN_DEMAND: "How many GPUs were waited for was often not known",
}


class Ranking(StrEnum):
    GPU_HOURS = auto()
    COST = auto()


class AdviceRequest(Struct, frozen=True):
    period: Period
    ranking: Ranking = Ranking.GPU_HOURS
    namespace: str = ""  # With one, only its workloads are judged.
    cluster: str = ""


def advise(request: AdviceRequest, config: Config, progress: Progress | None = None) -> AdviceList:
    """Blocks, and raises UserError. It asks `config.prometheus`."""
    is_tenant = isinstance(config.prometheus, TenantPrometheus)
    outcomes: list[tuple[Subject, Outcome]] = []
    with Client(config.prometheus) as client:
        clusters = [request.cluster] if request.cluster else []
        reader = HistoryReader(client, config, request.period, clusters)
        batches = list(reader.batches(progress=progress))
        workloads = read_workloads(reader, batches, exactly(namespace=request.namespace))
        for (cluster, subject), use in workloads.items():
            outcomes.append((subject, judge_workload(cluster, subject, use, request.period)))
        # A tenant cannot see all that waits, and half of the demand would give false advice.
        whole_clusters = [] if is_tenant or request.namespace else batches
        for cluster, own in group_by(whole_clusters, lambda batch: batch.cluster).items():
            demand = Demand(request.period)
            demand.read(client, Scope(config.monitoring), own)
            outcomes += [*judge_queues(cluster, demand), *judge_pools(cluster, demand)]
        read = reader.period_read()
    if is_tenant:
        read = replace(read, notes=("only your own workloads are judged, and no queue or pool",))
    advice = [outcome for _, outcome in outcomes if isinstance(outcome, Advice)]
    skipped = [outcome for _, outcome in outcomes if isinstance(outcome, NotJudged)]
    judged = (subject for subject, outcome in outcomes if not isinstance(outcome, NotJudged))
    return AdviceList(
        **read.about_period(),
        currency=config.currency,
        advice=tuple(sorted(advice, key=lambda one: _rank(one, request.ranking))),
        judged=dict(Counter(subject.type for subject in judged)),
        not_judged=tuple(_grouped(skipped)),
    )


def _rank(advice: Advice, ranking: Ranking) -> tuple[float, float, str, Subject]:
    cost = (advice.cost_saved or 0) if ranking is Ranking.COST else 0
    return -cost, -advice.gpu_hours_saved, advice.cluster, advice.subject


def _grouped(skipped: Sequence[NotJudged]) -> Iterator[NotJudgedGroup]:
    groups = group_by(skipped, lambda one: (one.subject.type, one.reason))
    for (of_type, reason), own in sorted(groups.items()):
        too_little = _BRIEF_WORKLOAD if of_type == "workload" else _BRIEF_DEMAND
        yield NotJudgedGroup(
            type=of_type,
            reason=reason,
            message=_MESSAGES.get(reason, too_little),
            count=len(own),
            subjects=tuple(sorted(one.subject for one in own)[:_MOST_NAMED]),
        )
