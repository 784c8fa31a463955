"""What holds for every cluster. Each case's seed is in its name."""

import random
from collections import Counter
from itertools import product
from unittest import mock

import pytest

from gputally.analysis.placement import node_capacity
from gputally.sim.store import address_of
from tests.support.asking import answer
from tests.support.objects import GPU, node, pod, workload
from tests.support.schedulers import SCHEDULERS, clock, job, queue
from tests.support.scrapes import until
from tests.support.tiers import shared
from tests.support.trace import load_trace

MIG = "nvidia.com/mig-2g.20gb"


def random_node(rng, name):
    """Returns a node, its cards, and the resource, number and share of the units it offers."""
    cards = rng.choice([1, 2, 4, 8])
    resource, per_card, share = rng.choice(
        [(GPU, 1, 1), (GPU, 1, 1), (GPU, 4, 0.25), (MIG, 3, 2 / 7)]
    )
    labels = {f"{GPU}.count": str(cards), f"{GPU}.product": rng.choice(["A100", "H100"])}
    labels |= {f"{GPU}.replicas": "4"} if share == 0.25 else {}
    labels |= rng.choice([{}, {"agentpool": "a"}, {"agentpool": "b"}])
    units = cards * per_card
    state = {"ready": rng.random() > 0.15, "unschedulable": rng.random() < 0.15}
    found = node(name, labels=labels, capacity={resource: units}, **state)
    withheld = per_card if rng.random() < 0.2 else 0
    found["status"]["allocatable"] = found["status"]["capacity"] | {resource: units - withheld}
    return found, cards, resource, units, share


def random_cluster(seed):
    """Returns a cluster's objects, its cards, and the cards held in each queue."""
    rng, held, cards = random.Random(seed), Counter(), 0
    items = [clock(1000)]
    for scheduler, name in product(SCHEDULERS[:3], "ab"):
        items += queue(scheduler, name, rng.randint(0, 12))
    for n in range(rng.randint(1, 6)):
        found, own, resource, units, share = random_node(rng, f"n{n}")
        items, cards = [*items, found], cards + own
        while units and rng.random() < 0.8:
            scheduler, name = rng.choice(SCHEDULERS), rng.choice(["a", "b"])
            size, pods = rng.randint(1, units), rng.randint(1, 2)
            asked = {"requests": {resource: size, "cpu": rng.randint(1, 9)}, "queue": name}
            own = job(scheduler, f"j{n}-{units}", count=pods, on=[f"n{n}"], **asked)
            items, units = items + own, units - size
            if rng.random() < 0.15:
                next(e for e in own if e["kind"] == "Pod")["status"]["phase"] = "Succeeded"
            else:
                held[scheduler, "ml" if scheduler == "none" else name] += size * share
    for n in range(rng.randint(0, 5)):
        asked = {"queue": rng.choice("abx"), "created": rng.randint(0, 1000)}
        items += job(rng.choice(SCHEDULERS), f"w{n}", rng.randint(1, 9), rng.randint(1, 3), **asked)
    return list({address_of(item): item for item in items}.values()), cards, held


@pytest.mark.parametrize("seed", range(30))
def test_the_ledger_sums_to_the_cards_and_the_queues_to_their_pods(saved, seed):
    items, cards, held = random_cluster(seed)
    dump = saved(*items)
    pools, queues = dump.pools().values(), answer("queues", *dump.flags)
    assert sum(pool["gpus"] for pool in pools) == cards
    for pool in pools:
        by_model = [gpus for states in pool["models"].values() for gpus in states.values()]
        assert sum(pool["states"].values()) == pytest.approx(pool["gpus"]) == sum(by_model)
        assert min(by_model) >= 0
    found = {(queue["scheduler"], queue["name"]): queue["allocated_gpus"] for queue in queues}
    assert {key: gpus for key, gpus in found.items() if gpus} == pytest.approx(dict(held))
    assert sum(pool["allocated_gpus"] for pool in pools) == pytest.approx(sum(held.values()))
    for row in queues:
        assert sum(row["states"].values()) == pytest.approx(row["allocated_gpus"])


@pytest.mark.parametrize("seed", range(5))
def test_the_order_of_a_dump_does_not_matter(saved, seed):
    def rows(items):
        dump = saved(*items)
        return answer("queues", *dump.flags), dump.pools()

    items, _, _ = random_cluster(seed)
    assert rows(items) == rows(random.Random(seed).sample(items, len(items)))


def timeless(value):
    if isinstance(value, dict):
        moving = ("seconds", "oldest_wait_seconds")
        return {key: timeless(item) for key, item in value.items() if key not in moving}
    return [timeless(item) for item in value] if isinstance(value, list) else value


def test_the_order_of_events_does_not_matter(api, serve, saved):
    """One aggregator is led from cluster to cluster, and must agree with a fresh look at each."""
    config = saved(config="health: {withheld_after_seconds: 0}").flags[2:]
    api.store.put(*(item for seed in range(6) for item in random_cluster(seed)[0]))
    server = serve("aggregator", "--kubeconfig", api.kubeconfig, "--interval", 0.1, *config)
    server.json("/api/v1/queues")
    for seed in range(6):
        items, _, _ = random_cluster(seed)
        gone = sorted(api.store.objects.keys() - set(map(address_of, items)))
        events = [*((api.store.put, e) for e in items), *((api.store.delete, e) for e in gone)]
        for change, subject in random.Random(seed).sample(events, len(events)):
            change(subject)
        expected = timeless(answer("queues", *saved(*items).flags))
        until(lambda: timeless(server.json("/api/v1/queues")["items"]), expected.__eq__)


def can_place(pods, nodes, resources):
    """Tries every assignment of pods to nodes."""
    return any(
        all(
            sum(request[r] for request, where in zip(pods, choice, strict=True) if where == n)
            <= room[r]
            for n, room in enumerate(nodes)
            for r in resources
        )
        for choice in product(range(len(nodes)), repeat=len(pods))
    )


def test_fragmented_agrees_with_brute_force(saved):
    rng, seen = random.Random(5), Counter()
    for _ in range(40):
        sizes = [(rng.choice([2, 4, 8, 8]), 64) for _ in range(rng.randint(2, 4))]
        free = [(rng.randint(0, gpus), rng.choice([16, 64, 64])) for gpus, _ in sizes]
        items, expected = queue("kueue"), {}
        for n, (size, left) in enumerate(zip(sizes, free, strict=True)):
            taken = {GPU: size[0] - left[0], "cpu": size[1] - left[1]}
            items += [node(f"n{n}", size[0]), pod(f"p{n}", on=f"n{n}", requests=taken)]
        for n in range(15):
            shapes = [(rng.randint(1, 5), rng.choice([1, 24])) for _ in range(rng.randint(1, 3))]
            pods = [shape for shape in shapes for _ in range(rng.randint(1, 2))][:4]
            items.append(gang(f"w{n}", pods))
            expected[f"w{n}"] = by_brute_force(pods, sizes, free)
        line = saved(*items).queues()["q"]["line"]
        assert {wait["name"]: wait["reason"] for wait in line} == expected, (sizes, free)
        seen.update(expected.values())
    assert len(seen) == 5
    assert min(seen.values()) >= 20


def gang(name, pods):
    found = workload(name, "q")
    found["spec"]["podSets"] = [
        {"name": f"set-{n}", "count": count, "template": pod("", requests={GPU: gpus, "cpu": cpu})}
        for n, ((gpus, cpu), count) in enumerate(Counter(pods).items())
    ]
    for pod_set in found["spec"]["podSets"]:
        del pod_set["template"]["spec"]["nodeName"]
    return found


def by_brute_force(pods, sizes, free):
    if not can_place(pods, sizes, (0, 1)):
        return "exceeds_capacity"
    if can_place(pods, free, (0, 1)):
        return "unknown"
    # The one pod on each node gives back its CPU too, if it holds GPUs and ends.
    without_holders = [
        size if left[0] < size[0] else left for size, left in zip(sizes, free, strict=True)
    ]
    if can_place(pods, free, (0,)) or not can_place(pods, without_holders, (0, 1)):
        return "host_resources"
    enough = sum(gpus for gpus, _ in free) >= sum(gpus for gpus, _ in pods)
    return "fragmented" if enough else "waiting_for_gpus"


@pytest.mark.parametrize("scheduler", SCHEDULERS)
def test_workloads_of_one_shape_meet_the_nodes_once(saved, scheduler):
    def fittings(workloads):
        items = [item for n in range(20) for item in (node(f"n{n}"), pod(f"p{n}", 5, f"n{n}"))]
        items += [item for n in range(workloads) for item in job(scheduler, f"w{n}", 4)]
        with mock.patch.object(node_capacity, "how_many", wraps=node_capacity.how_many) as fitting:
            rows = saved(*items, *queue(scheduler)).queues().values()
        assert sum(row["waiting_workloads"] for row in rows) == workloads
        return fitting.call_count

    assert fittings(100) == fittings(1) >= 20


def test_the_alibaba_trace_sums_to_its_cards(saved):
    trace = load_trace(shared("data/alibaba-trace"))
    dump = saved(*trace.objects)
    pools, queues = dump.pools().values(), dump.queues().values()
    assert sum(sum(pool["states"].values()) for pool in pools) == pytest.approx(6212)
    for rows in (pools, queues):
        assert sum(row["allocated_gpus"] for row in rows) == pytest.approx(trace.allocated_gpus)
    assert sum(queue["waiting_workloads"] for queue in queues) == trace.waiting_pods > 0
    # The packing found no room for these, so each must have a reason.
    assert "unknown" not in {wait["reason"] for row in queues for wait in row["line"]}
