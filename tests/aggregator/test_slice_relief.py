"""An idle slice's ending starts the work that lacks no more of HAMi's quota than it holds."""

from tests.support.objects import GPU, make, pod
from tests.support.scrapes import until

IDLE_SLICE = """
    annotations:
      hami.io/node-nvidia-register: "$gpu0,10,15360,100,NVIDIA-Tesla T4,0,true:"
    plugin: {ids: tokens, replicas: 10}
    cards: [{profile: t4}]
    pods:
      - namespace: ml
        name: notebook
        annotations: {hami.io/vgpu-devices-allocated: "$gpu0,NVIDIA,4000,0:;"}
        containers: [{devices: [$gpu0-0], requests: {nvidia.com/gpumem: 4000}}]
"""


def test_an_idle_slice_gives_its_memory_back_to_the_quota(cluster, fixture):
    played = fixture(IDLE_SLICE)
    hard = {"limits.nvidia.com/gpumem": 6000}
    waiting = (
        pod(name, 0, "", "Pending", requests={GPU: 1, "nvidia.com/gpumem": memory})
        for name, memory in (("fits", 6000), ("too-large", 6001))
    )
    played.save(objects=[make("v1", "ResourceQuota", "q", "ml", spec={"hard": hard}), *waiting])
    server = cluster(played).aggregator
    rows = until(lambda: server.items("idle"), lambda found: len(found) == 1)
    assert [work["name"] for work in rows["notebook"]["would_start"]] == ["fits"]
