"""`would_start` promises a start only if the idle holder's quota is the quota that is lacking."""

from tests.support.objects import GPU, make, node, pod_group, volcano_queue
from tests.support.schedulers import job, kai_queue, priority_class
from tests.support.scrapes import until

IDLE_HOLDERS = """
    cards: [{profile: t4, count: 8}]
    pods:
      - {namespace: ml, name: low, annotations: {pod-group-name: low},
         containers: [{devices: [$gpu0, $gpu1]}]}
      - {namespace: ml, name: high, annotations: {pod-group-name: high},
         containers: [{devices: [$gpu2, $gpu3]}]}
      - {namespace: ml, name: over, annotations: {scheduling.k8s.io/group-name: over},
         containers: [{devices: [$gpu4, $gpu5]}]}
"""


def kai_group(name, queue):
    spec = {"queue": queue, "priorityClassName": name}
    return make("scheduling.run.ai/v2alpha2", "PodGroup", name, "ml", spec=spec)


def test_idle_quota_must_be_of_the_right_kind_and_cover_any_excess(cluster, fixture):
    played = fixture(IDLE_HOLDERS)
    high = {"group": {"priorityClassName": "high"}}
    objects = [
        node("no-exporter", gpus=16),
        priority_class("low", 50),
        priority_class("high", 100),
        *(kai_queue(name, quota=2) for name in ("mixed", "pure")),
        kai_group("low", "mixed"),
        kai_group("high", "pure"),
        *job("kai", "fills-mixed", 2, on=["no-exporter"], queue="mixed", **high),
        *job("kai", "in-mixed", 2, queue="mixed", **high),
        *job("kai", "in-pure", 2, queue="pure", **high),
        # This queue holds 4 GPUs of its 3, so giving back 2 leaves room for 1.
        volcano_queue("q", capability={GPU: 3}),
        pod_group("over", "q", "Running", minResources={GPU: 2}),
        *job("volcano", "fills-q", 2, on=["no-exporter"]),
        *job("volcano", "one", 1),
        *job("volcano", "two", 2),
    ]
    played.save(objects=objects)
    server = cluster(played).aggregator
    rows = until(lambda: server.items("idle"), lambda found: len(found) == 3)
    starters = {name: [work["name"] for work in row["would_start"]] for name, row in rows.items()}
    assert starters == {"low": [], "high": ["in-pure"], "over": ["one"]}
