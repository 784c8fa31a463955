"""Holds the demo's answers to what a real cluster's are held to."""

import copy
import re

import pytest

from gputally.sim.objects import cluster_objects
from gputally.sim.script import Script
from tests.differential import changes, objects
from tests.differential.objects import of_kind
from tests.differential.probes import Case
from tests.support.asking import Dump
from tests.support.commands import Server
from tests.support.fixtures import FIXTURES
from tests.support.objects import GPU, volcano_queue

pytestmark = pytest.mark.xdist_group("differential")

DEMO = list(cluster_objects(Script(FIXTURES / "demo.yaml")))
NAMESPACES = [
    objects.make("Namespace", name)
    for name in sorted({pod["metadata"]["namespace"] for pod in of_kind("Pod", DEMO)})
]
UNALLOCATED = re.compile(
    r"(?P<amount>[\d.]+)(?: \((?P<cards>[\d.]+) cards?\))? (?:is|are)"
    r" (?:free|unallocated \((?:(?P<part>[\d.]+) of them )?(?P<stranded>stranded)\))"
    r" (?:on the nodes that it can use )?in pool (?P<pool>[\w-]+)"
)


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    server = Server(["demo"], tmp_path_factory.mktemp("demo") / "server.log")
    try:
        server.until(lambda s: s.value("workload_gpus", workload="sweep", state="idle") == 2)
        yield server
    finally:
        server.stop()


@pytest.fixture(scope="module")
def answers(demo):
    queues = demo.get("/api/v1/queues").json()["items"]
    names = [f"{wait['namespace']}/{wait['name']}" for queue in queues for wait in queue["line"]]
    return {name: demo.get(f"/api/v1/why/{name}").json()["items"][0] for name in names}


def owner_of(item):
    """Gives the name that `why` knows it by."""
    metadata = item["metadata"]
    [owner] = metadata.get("ownerReferences", [metadata])
    return f"{metadata.get('namespace')}/{owner['name']}"


def for_the_api_server(item):
    """Fills in what a simulated object leaves out, and drops what only its queue reads."""
    item = copy.deepcopy(item)
    item["metadata"] = {
        key: value
        for key, value in item["metadata"].items()
        if key in ("name", "namespace", "labels")
    }
    if item["kind"] == "Node":
        item["spec"].setdefault("taints", [])
        return item
    item["spec"] |= {"priority": 0, "preemptionPolicy": "Never"}
    item["spec"].pop("schedulerName", None)
    for container in objects.containers_of(item):
        limits = container["resources"]["limits"]
        container["resources"] = {"limits": dict(limits), "requests": dict(limits)}
        container["image"] = "example.com/job"
    return item


def test_the_demo_is_certain_and_shows_reasons_of_every_kind(answers):
    assert [name for name, answer in answers.items() if not answer["certain"]] == []
    reasons = {answer["reason"] for answer in answers.values()}
    assert reasons >= {"gated", "volume_unavailable", "placement_rules", "fragmented"}


def test_each_promise_gets_the_pod_bound_by_a_real_scheduler(cluster, answers):
    for namespace in NAMESPACES:
        cluster.api("POST", "/api/v1/namespaces", namespace)
    pods = of_kind("Pod", DEMO)
    placed = [*of_kind("Node", DEMO), *(pod for pod in pods if pod["spec"].get("nodeName"))]

    def bound_to(case):
        cluster.load(case.items)
        return cluster.submit(case.pod).node

    promising = {name: a for name, a in answers.items() if "can start" in a["remedy"]}
    assert len(promising) >= 6
    for name, answer in promising.items():
        [pod] = [pod for pod in pods if owner_of(pod) == name]
        case = Case(for_the_api_server(pod), list(map(for_the_api_server, placed)))
        assert bound_to(case) is None, name
        assert len(answer["options"]) == answer["remedy"].count("; or if ") + 1
        for option in answer["options"]:
            assert bound_to(changes.changed(case, *option["changes"])), (name, option)


def with_the_queue_created(answer):
    return [*DEMO, volcano_queue(re.search(r"queue (\S+) does not exist", answer["message"])[1])]


def with_the_limit_raised(answer):
    limit = int(re.search(r"raise the limit to (\d+) GPUs", answer["remedy"])[1])
    items = copy.deepcopy(DEMO)
    [queue] = [
        q for q in of_kind("ClusterQueue", items) if q["metadata"]["name"] == answer["queue"]
    ]
    resources = queue["spec"]["resourceGroups"][0]["flavors"][0]["resources"]
    [quota] = [quota for quota in resources if quota["name"] == GPU]
    quota["borrowingLimit"] = limit - quota["nominalQuota"]
    return items


def with_quota_given_back(answer, workloads):
    gpus = int(re.search(r"give back (\d+) GPU", answer["remedy"])[1])
    queue = {"scheduler": answer["scheduler"], "name": answer["queue"]}
    ending = next(w for w in workloads if queue in w["queues"] and w["allocated_gpus"] == gpus)
    return [item for item in DEMO if owner_of(item) != f"{ending['namespace']}/{ending['name']}"]


def test_following_advice_that_promises_nothing_removes_its_reason(demo, answers, tmp_path):
    workloads = demo.get("/api/v1/workloads").json()["items"]
    follow = {
        "queue_missing": with_the_queue_created,
        "exceeds_quota": with_the_limit_raised,
        "waiting_for_quota": lambda answer: with_quota_given_back(answer, workloads),
    }
    advising = {name: a for name, a in answers.items() if "can start" not in a["remedy"]}
    assert {answer["reason"] for answer in advising.values()} == set(follow)
    for name, answer in advising.items():
        before, after = (
            Dump(tmp_path, [*NAMESPACES, *items]).why(name)
            for items in (DEMO, follow[answer["reason"]](answer))
        )
        assert before["reason"] == answer["reason"], name
        assert answer["reason"] not in (after["reason"], *after["also"]), name


def test_each_figure_of_unallocated_gpus_is_the_one_on_the_pools_page(demo, answers):
    pools, nodes = demo.items("pools"), demo.items("nodes")
    causes = [cause for answer in answers.values() for cause in answer["causes"]]
    shortages = [c for c in causes if c["reason"] in ("fragmented", "waiting_for_gpus")]
    assert len(shortages) >= 4
    for cause in shortages:
        said = UNALLOCATED.search(cause["message"])
        assert said, cause["message"]
        pool, amount = pools[said["pool"]], float(said["cards"] or said["amount"])
        stranded = float(said["part"] or amount) if said["stranded"] else 0
        shown = (pool["states"]["free"], pool["states"]["stranded"])
        assert (amount - stranded, stranded) == shown, cause["message"]
        assert cause["numbers"]["available"] == float(said["amount"])
        if most := re.search(r"at most ([\d.]+) on one node \(([\w-]+)\)", cause["message"]):
            states = nodes[most[2]]["states"]
            assert float(most[1]) == pool["largest_fit_gpus"] == states["free"] + states["stranded"]


def test_each_limit_in_an_answer_is_the_one_on_the_queues_page(demo, answers):
    queues = demo.items("queues")
    over_quota = [a for a in answers.values() if a["reason"].endswith("_quota")]
    assert len(over_quota) >= 3
    for answer in over_quota:
        numbers, queue = answer["numbers"], queues[answer["queue"]]
        assert numbers["limit"] == queue["limit_gpus"]
        assert numbers.get("used", queue["allocated_gpus"]) == queue["allocated_gpus"]
