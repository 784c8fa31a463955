"""`would_start` has only work that Kueue would admit, here, with the idle holder's quota."""

from tests.support.kueue import (
    PROVISIONING,
    admission_check,
    checked_by,
    condition,
    queue_of,
    work,
)
from tests.support.objects import GPU, node
from tests.support.schedulers import flavor, only
from tests.support.scrapes import until

IDLE_HOLDER = """
    labels: {pool: a}
    cards: [{profile: t4, count: 8}]
    pods:
      - {namespace: ml, name: idle, annotations: {kueue.x-k8s.io/workload: job-idle},
         containers: [{devices: [$gpu0, $gpu1]}]}
"""


def test_idle_quota_helps_only_work_in_line_for_that_flavor(cluster, fixture):
    played = fixture(IDLE_HOLDER)
    in_a = {"nodeSelector": {"pool": "a"}}
    backing_off = {"conditions": [condition("Requeued", False, "PodsReadyTimeout")]}
    quotas = {"a": {GPU: 4, "cpu": 4}, "b": {GPU: 8, "cpu": 4}, "burst": {GPU: 2, "cpu": 4}}
    objects = [
        *(node(name, labels={"pool": name}) for name in ("a", "b", "burst")),
        *(flavor(name, {"pool": name}) for name in quotas),
        *queue_of(quotas, **checked_by("nodes", onFlavors=["burst"])),
        admission_check("nodes", PROVISIONING),
        only(work("idle", 2, admitted=True, flavor="a"), "Workload"),
        *work("fills-a", on=["a"], flavor="a", requests={GPU: 2, "cpu": 4}),
        *work("fills-b", 6, on=["b"], flavor="b"),
        *work("fills-burst", 2, on=["burst"], flavor="burst"),
        *work("in-a", 2, **in_a),
        # It lacks 2 GPUs of flavor b, and all 4 of flavor a.
        *work("nearer-to-b", 4),
        *work("short-of-cpu", requests={GPU: 2, "cpu": 1}, **in_a),
        *work("gated", 2, marks={"admission-gated-by": "example.com/stager"}, **in_a),
        *work("backing-off", 2, status=backing_off, **in_a),
        *work("autoscaled", 2, nodeSelector={"pool": "burst"}),
    ]
    played.save(objects=objects)
    server = cluster(played).aggregator
    rows = until(lambda: server.items("idle"), lambda found: "idle" in found)
    assert [row["name"] for row in rows["idle"]["would_start"]] == ["in-a"]
