"""One simulated node: the C library, real processes, and a kubelet and API server in this one."""

import json
import os
import subprocess
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import NamedTuple

from gputally.sim.script import Script
from gputally.sim.simulation import Simulation
from tests.support.pods import PodSetting, pod_setting

CARDS = 8
_COMPILER_FLAGS = ("-O2", "-shared", "-fPIC", "-finstrument-functions", "-Wl,-Bsymbolic")


class BenchmarkNode(NamedTuple):
    directory: Path
    environment: dict[str, str]
    flags: list[str]
    pod: PodSetting
    processes: int

    def hang_a_card(self):
        Path(self.environment["HANG"]).touch()


def whole_cards(pids):
    """Puts a pod on each card, with its share of the processes."""
    pods = [_pod(card, f"$gpu{card}", pids[card::CARDS], card=card) for card in range(CARDS)]
    return {"cards": [{"profile": "h100", "count": CARDS}], "pods": pods}


def idle_cards(_pids):
    return {"cards": [{"profile": "h100", "count": CARDS}], "pods": [_system_pod()]}


def _system_pod():
    return {"namespace": "kube-system", "name": "device-plugin", "containers": [{}]}


def mig_instances(pids):
    """Gives each process a MIG instance and a pod of its own."""
    places = [(position % CARDS, position // CARDS) for position in range(len(pids))]
    pods = [
        _pod(pid, f"$mig{card}_{slot}", [pid], card=card, instance=slot)
        for pid, (card, slot) in zip(pids, places, strict=True)
    ]
    card = {"profile": "h100", "count": CARDS, "mig": ["1g.10gb"] * (len(pids) // CARDS)}
    return {"cards": [card], "pods": pods}


def time_slices(pids):
    """Gives each process a replica and a pod of its own."""
    pods = [
        _pod(pid, f"$gpu{position % CARDS}::{position // CARDS}", [pid], card=position % CARDS)
        for position, pid in enumerate(pids)
    ]
    cards = [{"profile": "h100", "count": CARDS}]
    return {"cards": cards, "pods": pods, "plugin": {"replicas": len(pids) // CARDS}}


def _pod(number, device, pids, **place):
    container = {"devices": [device], "processes": [{"pid": pid, **place} for pid in pids]}
    return {"namespace": "research", "name": f"training-{number}", "containers": [container]}


def _lines_for_library(machine):
    for card in machine.cards:
        for slot, device in enumerate((card, *card.partitions)):
            yield f"device {card.index} {slot} {device.uuid}\n"
    for process in machine.processes:
        slot = 0 if process.spec.instance is None else process.spec.instance + 1
        yield f"process {process.spec.card} {slot} {process.pid}\n"


@contextmanager
def simulated(directory, layout, processes):
    """The peer reads each process's /proc, so they are real."""
    directory.mkdir()
    source = Path(__file__).with_name("nvml.c")
    library = directory / "libnvidia-ml.so.1"
    subprocess.run(["cc", *_COMPILER_FLAGS, "-o", library, source], check=True)
    with ExitStack() as stack:
        pids = []
        for _ in range(processes):
            process = stack.enter_context(subprocess.Popen(["sleep", "3600"]))
            stack.callback(process.kill)
            pids.append(process.pid)
        fixture = {"version": 1, "nodes": [{"name": "gpu-1"} | layout(pids)]}
        (directory / "node.json").write_text(json.dumps(fixture))
        script = Script(directory / "node.json")
        (directory / "cards").write_text(
            "".join(_lines_for_library(script.scene.machines["gpu-1"]))
        )
        simulation = stack.enter_context(Simulation(script, ["gpu-1"], api=True))
        simulation.api.bookmark_seconds = 60
        paths = simulation.hosts["gpu-1"].paths
        flags = {name: getattr(paths, name) for name in paths.__struct_fields__}
        flags = {name: path for name, path in flags.items() if path} | {"node_name": "gpu-1"}
        libraries = filter(None, (str(directory), os.environ.get("LD_LIBRARY_PATH")))
        environment = {
            "LD_LIBRARY_PATH": os.pathsep.join(libraries),
            "CARDS": str(directory / "cards"),
            "HANG": str(directory / "hang"),
        }
        yield BenchmarkNode(
            directory,
            environment,
            [f"--{flag.replace('_', '-')}={value}" for flag, value in flags.items()],
            pod_setting(simulation.api, directory),
            processes,
        )
