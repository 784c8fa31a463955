"""A pod that serves dcgm-exporter's format for the lab's node, with its usual label."""

import json
from contextlib import contextmanager

from gputally import __version__
from tests.lab import objects
from tests.lab.gpus import UUIDS

_PROGRAM = """
import pathlib, signal
from gputally.sim.other_exporters.scrapes import SimulatedScrapes
from gputally.sim.other_exporters.server import ScrapeServer
from gputally.sim.script import Script
scrapes = SimulatedScrapes(Script(pathlib.Path("/run/lab/etc/dcgm.json")), "lab")
ScrapeServer(scrapes.text, ("", 9400))
signal.pause()
"""


def _holder(path, container, cards, percent):
    namespace, name = path.split("/")
    devices = [UUIDS[card] for card in cards]
    processes = [{"card": card, "sm": percent} for card in cards]
    own = {"name": container, "devices": devices, "processes": processes}
    return {"namespace": namespace, "name": name, "containers": [own]}


@contextmanager
def running(lab):
    """Of the scenario's pods, it shows research/train at work, and serving/chat doing nothing."""
    node = {
        "name": "lab",
        "exporter": "dcgm-exporter",
        "cards": [{"profile": "l40s", "uuid": uuid} for uuid in UUIDS],
        "pods": [
            _holder("research/train", "main", (1, 2), percent=80),
            _holder("serving/chat", "main", (3,), percent=0),
        ],
        "processes": [{"card": card, "sm": 50} for card in (0, 4, 7, 8)],
    }
    lab.write("dcgm.json", json.dumps({"version": 1, "nodes": [node]}))
    container = objects.container(
        "exporter",
        image=f"localhost/gputally:{__version__}",
        command=["python", "-c", _PROGRAM],
        volumeMounts=[{"name": "simulation", "mountPath": "/run/lab/etc", "readOnly": True}],
    )
    pod = objects.pod(
        "gpu-operator/nvidia-dcgm-exporter",
        container,
        metadata={"labels": {"app": "nvidia-dcgm-exporter"}},
        volumes=[{"name": "simulation", "hostPath": {"path": "/run/lab/etc"}}],
    )
    lab.apply(*objects.namespace("gpu-operator"), pod)
    try:
        yield
    finally:
        lab.kubectl("delete", "--timeout=90s", "--filename=-", stdin=json.dumps(pod))
