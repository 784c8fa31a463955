import pytest

from tests.support.asking import pick
from tests.support.objects import GPU, make, node, pod
from tests.support.schedulers import job, kai_queue, queue


def test_kai_queues(saved):
    found = saved(
        node(),
        kai_queue("dept", -1),
        kai_queue("a", 2, 6, parentQueue="dept", displayName="视觉"),
        kai_queue("b", 6, parentQueue="dept"),
        *job("kai", "big", 4, on=["n1"], queue="a"),
        *job("kai", "half", requests={}, annotations={"gpu-fraction": "0.5"}, queue="b"),
    ).queues()
    keys = ("guaranteed_gpus", "limit_gpus", "allocated_gpus", "borrowed_gpus", "lent_gpus")
    assert {name: pick(row, *keys, "waiting_gpus") for name, row in found.items()} == {
        "dept": (None, None, 0, None, None, 0),
        "a": (2, 6, 4, 2, 0, 0),
        "b": (6, None, 0, 0, 2, 0.5),
    }
    assert pick(found["a"], "scheduler", "parent", "display_name") == ("kai", "dept", "视觉")


def test_a_kai_parents_limit_covers_its_children(saved):
    found = saved(
        node(),
        kai_queue("dept", limit=5),
        *(kai_queue(name, parentQueue="dept") for name in ("q", "sibling")),
        *job("kai", "big", 4, on=["n1"], queue="sibling"),
        *job("kai", gpus=2),
    ).why()
    assert found["numbers"] == {"needed": 2, "available": 1, "limit": 5}


def test_a_namespaces_limit_is_its_lowest_quota_that_covers_every_pod(saved):
    scoped = {"hard": {f"requests.{GPU}": 1}, "scopes": ["Terminating"]}
    found = saved(
        node(),
        *queue("none", "wide", gpus=6),
        *queue("none", "narrow", gpus=4),
        make("v1", "ResourceQuota", "scoped", "ml", spec=scoped),
        pod("a", 3),
        pod("b", 2, namespace="free"),
    ).queues()
    keys = ("scheduler", "guaranteed_gpus", "limit_gpus", "allocated_gpus")
    assert {name: pick(row, *keys) for name, row in found.items()} == {
        "ml": ("none", None, 4, 3),
        "free": ("none", None, None, 2),
    }


def published(name):
    devices = [
        {"name": f"gpu-{n}", "attributes": {"uuid": {"string": f"GPU-{name}-{n}"}}}
        for n in range(2)
    ]
    spec = {"driver": "gpu.nvidia.com", "nodeName": name, "pool": {"name": name}}
    return make("resource.k8s.io/v1", "ResourceSlice", name, spec=spec | {"devices": devices})


def test_a_node_with_dra_and_a_device_plugin_has_the_cards_of_both(saved):
    mixed = node(gpus=6, labels={f"{GPU}.count": "8"})
    dump = saved(mixed, published("n1"), pod("train", 3))
    [row] = dump.queues().values()
    assert row["allocated_gpus"] == 3
    [pool] = dump.pools().values()
    assert pick(pool["states"], "unmeasured", "free", "unhealthy") == (3, 5, 0)


@pytest.mark.parametrize("scheduler", ["kueue", "volcano", "kai", "none"])
def test_an_unreadable_claim_makes_the_rest_unmeasured_and_omits_its_queue(saved, scheduler):
    def claiming(name, on, claim):
        claims = [{"name": "gpu", "resourceClaimName": claim}]
        return job(scheduler, name, requests={}, on=[on], resourceClaims=claims)

    result = {"request": "gpu", "driver": "gpu.nvidia.com", "pool": "n1", "device": "gpu-0"}
    status = {"allocation": {"devices": {"results": [result]}}}
    items = [
        *(node(name, capacity={"cpu": 8}) for name in ("n1", "n2")),
        *map(published, ("n1", "n2")),
        make("resource.k8s.io/v1", "ResourceClaim", "read", "ml", status=status),
        *queue(scheduler),
        *claiming("known", "n1", "read"),
    ]
    [row] = saved(*items).queues().values()
    assert row["allocated_gpus"] == 1
    dump = saved(*items, *claiming("doubtful", "n2", "unread"))
    assert dump.queues() == {}
    [pool] = dump.pools().values()
    assert pick(pool["states"], "unmeasured", "free") == (3, 1)


def test_the_configuration_describes_a_queue(saved):
    config = """
queues:
  - {name: q, scheduler: volcano, description: 训练队列, job_types: [training], workspace: 0}
  - {name: k, scheduler: volcano, description: of another scheduler}
"""
    found = saved(*queue("volcano"), *queue("kueue", "k"), config=config).queues()
    keys = ("description", "job_types", "workspace")
    assert pick(found["q"], *keys) == ("训练队列", ["training"], "0")
    assert pick(found["k"], *keys) == ("", [], "")
