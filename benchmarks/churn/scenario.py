"""What happens during a soak, from a fixed seed: one node with an exporter, and eight without."""

import itertools
import random

from tests.support.objects import GPU, KUEUE, make, quota

NODE = "soaked"
CARDS = 2 + 8 * 4
_XIDS = (13, 31, 48)
_MIG_LAYOUTS = (["3g.40gb", "3g.40gb"], ["1g.10gb"] * 3, ["1g.10gb", "3g.40gb"], [], None)
_FAULTS = (
    {"kind": "kubelet_down"},
    {"kind": "kubelet_empty"},
    {"kind": "api_down"},
    {"kind": "withheld", "card": 0},
    {"kind": "values", "card": 0, "values": {"temperature": 900, "power_watts": None}},
    {"kind": "values", "card": 1, "values": {"ecc_corrected": None, "gpm": None}},
)
# These get a new worker, which would hide a leak in the old one.
_DRIVER_FAULTS = (
    {"kind": "crash"},
    {"kind": "no_driver"},
    {"kind": "slow", "card": 0},
    {"kind": "lost", "card": 0},
    {"kind": "vanished", "card": 1},
)
CONFIG = {
    "version": 1,
    "max_view_age_seconds": 4,
    "idle": {"window_seconds": 1},
    "health": {"rules": {f"xid_{code}": {"hold_seconds": 0.5} for code in _XIDS}},
}


class ChurnScenario:
    def __init__(self):
        self._random = random.Random(17)
        self._names = (f"job-{number}" for number in itertools.count())
        self._xids = []

    def calm(self):
        """Returns a fixture with no fault. It always has the same shape, under new names."""
        return self._fixture(_MIG_LAYOUTS[0], sharers=3, waiting=4, faults=[])

    def with_every_xid(self):
        self._xids += [
            {"kind": "xid", "card": card, "xid": code} for code in _XIDS for card in (0, 1)
        ]
        return self.calm()

    def next(self, driver_faults):
        pick = self._random
        if pick.random() < 0.05:
            self._xids.append({"kind": "xid", "card": pick.randrange(2), "xid": pick.choice(_XIDS)})
        fault = pick.choice(_FAULTS + _DRIVER_FAULTS if driver_faults else _FAULTS)
        faults = [fault] if pick.random() < 0.3 else []
        return self._fixture(
            pick.choice(_MIG_LAYOUTS), pick.randrange(5), pick.randrange(8), faults
        )

    def _fixture(self, mig, sharers, waiting, faults):
        places = [(f"$gpu0::{replica}", {"card": 0}) for replica in range(sharers)]
        places += [
            (f"$mig1_{slot}::0", {"card": 1, "instance": slot}) for slot in range(len(mig or ()))
        ]
        pods = [self._pod(device, place) for device, place in places]
        cards = [{"profile": "t4"}, {"profile": "h100", "mig": mig}]
        soaked = {"name": NODE, "cards": cards, "plugin": {"replicas": 4}, "pods": pods}
        others = [
            {"name": f"other-{number}", "cards": [{"profile": "l40s", "count": 4}]}
            | {"pods": [self._pod("$gpu0", {"card": 0})]}
            for number in range(8)
        ]
        running = [pod["job"] for node in (soaked, *others) for pod in node["pods"]]
        jobs = [_job(name) for name in running] + [
            _job(next(self._names), admitted=False, unplaced_pods=number + 1, requests={GPU: 4})
            for number in range(waiting)
        ]
        return {
            "version": 1,
            "nodes": [soaked | {"faults": self._xids}, *others],
            "jobs": jobs,
            "objects": _QUEUE,
            "faults": faults,
        }

    def _pod(self, device, place):
        name = next(self._names)
        process = {"pid": self._random.randrange(2, 2**22), "sm": 10, **place}
        container = {"devices": [device], "processes": [process]}
        return {"namespace": "team", "name": f"{name}-0", "job": name, "containers": [container]}


def _job(name, **fields):
    queued = {"scheduler": "kueue", "queue": "team", "flavor": "any"}
    return {"namespace": "team", "name": name} | queued | fields


_QUEUE = [
    make(KUEUE, "ResourceFlavor", "any"),
    make(KUEUE, "ClusterQueue", "team", spec={"resourceGroups": quota(24, "any")}),
]
