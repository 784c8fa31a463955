"""The waiting line judges all waiters at once. It must agree with judging each by itself."""

import random

from gputally.analysis.placement.assumptions import Assumptions
from gputally.analysis.placement.node_sets import has
from gputally.analysis.waiting import would_start
from gputally.analysis.waiting.would_start import WaitingLine
from gputally.cli.sources import DataSource
from gputally.model.reasons import Reason
from tests.support.objects import GPU, in_group, node, pod, pod_group, volcano_queue
from tests.support.schedulers import SCHEDULERS, clock, job, queue

ROOM_OR_QUOTA = {
    *(Reason.FRAGMENTED, Reason.WAITING_FOR_GPUS, Reason.HOST_RESOURCES),
    *(Reason.NODES_UNAVAILABLE, Reason.WAITING_FOR_QUOTA),
}


def joined(dump):
    return DataSource(None, dump.flags[1], None, None, None, None).joined()


def unlike_gang(name, sizes):
    members = (
        pod(f"{name}-{n}", on="", phase="Pending", requests=size, metadata=in_group(name))
        for n, size in enumerate(sizes)
    )
    return [pod_group(name, "gangs", "Inqueue", minMember=len(sizes)), *members]


def crowded_cluster(rng):
    def size():
        return {GPU: rng.choice([1, 1, 2, 4]), "cpu": rng.randint(1, 24)}

    items = [clock(1000), volcano_queue("gangs")]
    for scheduler in SCHEDULERS[:3]:
        items += queue(scheduler, gpus=rng.randint(8, 40))
    for n in range(10):
        items.append(node(f"n{n}", labels={"zone": "ab"[n % 2]}, unschedulable=n == 9))
    for n in range(10):
        scheduler, nodes = rng.choice(SCHEDULERS), [f"n{n}", f"n{(n + 1) % 10}"]
        asked = {GPU: rng.choice([3, 4, 4]), "cpu": rng.randint(1, 30)}
        items += job(scheduler, f"holder-{n}", count=2, on=nodes, requests=asked)
    for n in range(25):
        zone = rng.choice([{}, {"zone": "a"}, {"zone": "b"}])
        count = rng.choice([1, 1, 2, 3, 5, 9])
        asked = {"requests": size(), "created": n, "nodeSelector": zone}
        items += job(rng.choice(SCHEDULERS), f"waiter-{n}", count=count, **asked)
    items += [item for n in range(3) for item in unlike_gang(f"gang-{n}", [size(), size()])]
    nominee = pod("nominee", on="", phase="Pending", priority=10)
    nominee["status"]["nominatedNodeName"] = "n0"
    return [*items, nominee]


def starts_by_itself(wait, model, pods, queues):
    if not (wait.certain and ROOM_OR_QUOTA.issuperset(wait.reasons)):
        return False
    nodes, own = wait.with_quota.matching_nodes, wait.submission.queue.scheduler
    useful = [
        pod
        for pod in pods
        if not wait.submission.quota_follows_nodes or has(nodes, model.nodes.numbers[pod.node])
    ]
    for cause in wait.submission.causes:
        lacking = cause.numbers["needed"] - cause.numbers["available"] + cause.deficit
        helps = any(queue.scheduler == own and queue.name in cause.relieved_by for queue in queues)
        if not helps or sum(pod.requests.get(cause.resource, 0) for pod in useful) < lacking:
            return False
    return model.fits(wait.with_quota.step, Assumptions(freed={pod.key: 1.0 for pod in pods}))


def freeing(model, pods):
    return {model.nodes.numbers[pod.node]: {pod.key: 1.0} for pod in pods}


def test_it_agrees_with_the_placement_model(saved):
    counts = set()
    for seed in range(12):
        found = joined(saved(*crowded_cluster(random.Random(seed))))
        model, waits = found.waiting.facts.model, found.waiting.waits
        line = WaitingLine(model, waits)
        for holder in (row for row in found.fleet.accounts.workloads if row.pods):
            pods = [model.bound.by_key["ml", own.name] for own in holder.pods]
            starting = [w for w in waits if starts_by_itself(w, model, pods, holder.queues)]
            starting.sort(key=lambda wait: (-(wait.seconds or 0), wait.submission.workload))
            expected = tuple(wait.submission.workload for wait in starting)
            starters = line.would_start(freeing(model, pods), holder.queues)
            assert (starters.first, starters.count) == (expected[:10], len(expected)), seed
            counts.add(starters.count)
    assert len(counts) > 8


def test_with_too_much_to_try_the_count_is_unknown_and_the_names_still_hold(saved, monkeypatch):
    gangs = [unlike_gang(f"gang-{n}", [{GPU: 1}, {GPU: 2, "cpu": n + 1}]) for n in range(3)]
    items = [item for gang in gangs for item in gang]
    found = joined(saved(node(), volcano_queue("gangs"), pod("holder", 8), *items))
    model = found.waiting.facts.model
    freed = freeing(model, [model.bound.by_key["ml", "holder"]])
    assert WaitingLine(model, found.waiting.waits).would_start(freed, []).count == 3
    monkeypatch.setattr(would_start, "_MOST_PODS_TRIED", 1)
    starters = WaitingLine(model, found.waiting.waits).would_start(freed, [])
    assert ([workload.name for workload in starters.first], starters.count) == (["gang-0"], None)


def test_a_gang_too_large_to_search_is_still_known_to_lack_gpus(saved):
    nodes = [node(f"n{n}") for n in range(10)]
    gang = unlike_gang("gang", [{GPU: 1, "memory": f"{n + 1}Mi"} for n in range(80)])
    found = saved(*nodes, volcano_queue("gangs"), pod("holder"), *gang).why("gang")
    assert (found["reason"], found["certain"]) == ("waiting_for_gpus", True)
