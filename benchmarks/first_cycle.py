"""The aggregator's first cycle, which has no earlier result to reuse, on clusters that are hard."""

import multiprocessing
import os
import time
from collections import Counter, defaultdict
from concurrent.futures import ProcessPoolExecutor
from typing import NamedTuple

import msgspec

from benchmarks.figures import Figure, at_most
from benchmarks.fleet import hard_clusters, reports
from benchmarks.fleet.cluster import GpuPod
from benchmarks.processes import peak_mib
from gputally.aggregator import heap
from gputally.analysis import join
from gputally.config.settings import Config
from gputally.kube.kinds import Listing, read_header
from gputally.kube.views import ApiView
from gputally.metrics.exposition import Exposition
from gputally.metrics.fleet_samples import fleet_samples
from gputally.model.polls import Polls
from gputally.schedulers.assembly import KINDS, assemble

_RUNS = 3


class CycleCost(NamedTuple):
    seconds: float
    mib: float
    answers: Counter  # the waiting workloads, by reason and by whether that is certain
    would_start: Counter  # the idle holders, by how many workloads could take their place


def view_of(objects):
    """Decodes the objects one at a time, as a watch does."""
    kinds = {(kind.group, kind.name): kind for kind in KINDS}
    decoded = defaultdict(dict)
    for item in objects:
        kind = kinds[item["apiVersion"].rpartition("/")[0], item["kind"]]
        raw = msgspec.Raw(msgspec.json.encode(item))
        decoded[kind][read_header(raw).key] = kind.decode(raw)
    now = time.time()
    return ApiView(
        now,
        {
            kind: Listing(tuple(value for _, value in sorted(decoded[kind].items())), age=0.0)
            for kind in KINDS
        },
    )


def _all_idle(model, cluster):
    holders = defaultdict(list)
    for pod in cluster.pods:
        if pod.node:
            holders[pod.node].append(GpuPod(*pod.key, int(pod.requests[hard_clusters.GPU]), True))
    return Polls({node: reports.report_of(model, node, own) for node, own in holders.items()})


def measure(build, arguments, model):
    view, config = view_of(build(*arguments)), Config()
    polls = model and _all_idle(model, assemble(view, 60))
    heap.prepare()
    began = time.process_time()
    with heap.GarbageCollector().paused():
        cluster = assemble(view, 60)
        _, joined = join.step(join.JoinMemory(), cluster, polls, config, view.now)
        Exposition(fleet_samples(joined.fleet, 0))
    seconds, accounts = time.process_time() - began, joined.fleet.accounts
    lines = (wait for queue in accounts.queues for wait in queue.line)
    answers = Counter((wait.reason, wait.certain) for wait in lines)
    would_start = Counter(row.would_start_count for row in accounts.idle)
    return CycleCost(seconds, peak_mib(os.getpid()), answers, would_start)


def _cost(build, *arguments, model=None):
    """Takes the median of a few runs, each in a new process."""
    context = multiprocessing.get_context("spawn")
    with ProcessPoolExecutor(1, context, max_tasks_per_child=1) as pool:
        runs = [pool.submit(measure, build, arguments, model).result() for _ in range(_RUNS)]
    return sorted(runs, key=lambda cost: cost.seconds)[_RUNS // 2]


def figures(model):
    """Each case also checks its answers, since giving up early would be quick too."""
    alike = _cost(hard_clusters.waiting_pods, "")
    name = "600 nodes, 1,500 waiting pods that are alike"
    yield Figure(name, f"{alike.seconds:.2f} s and {alike.mib:.0f} MiB")
    for differing, words in (("memory", "in memory"), ("hostname", "by a hostname `NotIn`")):
        unlike = _cost(hard_clusters.waiting_pods, differing)
        assert unlike.answers == alike.answers == {("fragmented", True): 1500}, unlike
        name = f"The same, all differing {words}"
        yield at_most(f"{name}: CPU", unlike.seconds / alike.seconds, 2, "times", 2)
        yield at_most(f"{name}: peak memory", unlike.mib / alike.mib, 1.3, "times", 2)
    gang = _cost(hard_clusters.unlike_gang)
    assert gang.answers == {("waiting_for_gpus", True): 1}, gang
    yield at_most("A gang of 4,096 unlike pods", gang.seconds, 3, "s", 2)
    cohort = _cost(hard_clusters.large_cohort)
    assert cohort.answers == {("waiting_for_quota", True): 3000}, cohort
    yield at_most("A cohort of 3,000 queues", cohort.seconds, 3, "s", 2)
    idle = _cost(hard_clusters.idle_holders, model=model)
    assert idle.would_start == {1996: 2000}, idle
    yield at_most("2,000 idle holders, with 2,000 unlike waiters", idle.seconds, 3, "s", 2)
