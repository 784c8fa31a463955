"""The node's nine cards: the plugins that offer them, and the fake NVML that shows their use."""

import json
from contextlib import contextmanager

from tests.lab.lab import HERE, eventually, script
from tests.lab.objects import GPU, REPLICA

# 0 to 6 are handed out whole, lowest first. 7 is time-sliced, and 8 is the DRA driver's.
UUIDS = [f"GPU-{card:08d}-0000-4000-8000-000000000000" for card in range(9)]
_DEVICES = {GPU: UUIDS[:7], REPLICA: [f"{UUIDS[7]}::{replica}" for replica in range(8)]}
# As GPU feature discovery writes them.
_LABELS = (f"{GPU}.product=NVIDIA-L40S", f"{GPU}.count=9", f"{GPU}.replicas=8")


class Gpus:
    def __init__(self, lab):
        self._lab = lab
        self._processes = {}
        self._save()
        for resource, ids in _DEVICES.items():
            lab.start(resource.replace("/", "-"), *script("device_plugin"), resource, *ids)
        lab.start("dra-driver", *script("dra_driver"), "lab", "gpu-0")
        lab.kubectl("label", "node/lab", *_LABELS)
        lab.kubectl("apply", "--filename=-", stdin=(HERE / "manifests/dra.yaml").read_text())
        self.wait_until_offered()

    def wait_until_offered(self):
        wanted = {resource: str(len(ids)) for resource, ids in _DEVICES.items()}
        eventually(
            lambda: self._lab.get("node/lab")["status"]["allocatable"],
            lambda found: wanted.items() <= found.items(),
        )

    def use(self, path, card, percent, mib):
        """Has NVML list the real process of `namespace/pod/container` on that card."""
        pid = self._lab.container_pid(*path.split("/"))
        self._processes[path, card] = {"pid": pid, "card": card, "sm": percent, "memory_mib": mib}
        self._save()

    @contextmanager
    def paused(self, path):
        """Takes a container's processes off the cards for a while."""
        before = self._processes
        self._processes = {key: value for key, value in before.items() if key[0] != path}
        self._save()
        try:
            yield
        finally:
            self._processes = before
            self._save()

    @contextmanager
    def visited_by(self, pod):
        """Runs a pod for a while, and then takes it away with its processes."""
        before = dict(self._processes)
        self._lab.apply(pod)
        try:
            yield
        finally:
            self._processes = before
            self._save()
            self._lab.kubectl("delete", "--timeout=90s", "--filename=-", stdin=json.dumps(pod))

    def _save(self):
        cards = [{"profile": "l40s", "uuid": uuid} for uuid in UUIDS]
        node = {"name": "lab", "cards": cards, "processes": list(self._processes.values())}
        self.fixture = self._lab.write("nvml.json", json.dumps({"version": 1, "nodes": [node]}))
