"""Made-up scrapes in three exporters' formats, and the aggregator's cycle on a clock of our own."""

from gputally.aggregator.other_exporters import node_reports
from gputally.aggregator.other_exporters.exporter_format import ScrapeError
from gputally.aggregator.other_exporters.parsing import LineFilter
from gputally.aggregator.polling import Answers
from gputally.analysis import join
from gputally.config.settings import Config
from gputally.kube.dump import read_dump
from gputally.schedulers.assembly import KINDS, assemble
from tests.support.objects import write_dump

START = 1_900_000_000
INTERVAL = 15
# More than the default idle window.
LONG = 900


def lines(values, labels, prefix="", stamp=None):
    inside = ",".join(f'{key}="{value}"' for key, value in labels.items())
    end = "" if stamp is None else f" {round(stamp * 1000)}"
    return "".join(
        f"{prefix}{name}{{{inside}}} {value}{end}\n"
        for name, value in values.items()
        if value is not None
    )


def dcgm_labels(gpu, pod="", model="NVIDIA H100 80GB HBM3", **more):
    labels = {"gpu": gpu, "UUID": f"GPU-{gpu}", "device": f"nvidia{gpu}", "modelName": model}
    holder = {"container": "main", "namespace": "ml", "pod": pod} if pod else {}
    return labels | {"Hostname": "nvidia-dcgm-exporter-x7k2p"} | holder | more


def dcgm(now, gpu, pod="", util=0, labels=None, **fields):
    """One card under the old names. Its energy counter rises with `now`."""
    values = {
        "DEV_GPU_TEMP": 40,
        "DEV_POWER_USAGE": 100,
        "DEV_TOTAL_ENERGY_CONSUMPTION": round((now - START + 1000) * 100_000),
        "DEV_GPU_UTIL": util,
        "DEV_XID_ERRORS": 0,
        "DEV_FB_FREE": 60000,
        "DEV_FB_USED": 21080,
        "DEV_FB_RESERVED": 479,
    }
    return lines(values | fields, dcgm_labels(gpu, pod) | (labels or {}), "DCGM_FI_")


def npu_labels(chip, pod="", model="910B3-Ascend-V1", **more):
    holder = {"container_name": pod and "main", "namespace": pod and "ml", "pod_name": pod}
    place = {"pcie_bus_info": f"0000:{chip + 1:02}:00.0", "vdie_id": f"die-{chip}"}
    return holder | {"id": chip, "model_name": model} | place | more


def npu(now, chip, pod="", util=0, labels=None, **fields):
    values = {
        "utilization": util,
        "hbm_used_memory": 3300,
        "hbm_total_memory": 65536,
        "power": 90,
        "temperature": 40,
        "health_status": 1,
    }
    every_label = npu_labels(chip, pod) | (labels or {})
    return lines(values | fields, every_label, "npu_chip_info_", stamp=now - 2)


def amd_labels(gpu, pod="", card=None, partition=0, kind="spx", **more):
    holder = {"container": pod and "main", "namespace": pod and "ml", "pod": pod}
    card = {"card_model": "102-G30211-00", "serial_number": f"69{gpu if card is None else card}"}
    place = {"gpu_id": gpu, "gpu_partition_id": partition, "gpu_compute_partition_type": kind}
    return holder | card | place | more


def amd(now, gpu, pod="", util=0, prefix="", labels=None, **fields):
    values = {
        "gfx_activity": util,
        "used_vram": 283,
        "total_vram": 196592,
        "package_power": 140,
        "energy_consumed": (now - START + 1000) * 140e6,
        "junction_temperature": 45,
        "health": 1,
    }
    return lines(values | fields, amd_labels(gpu, pod) | (labels or {}), f"{prefix}gpu_")


class ScrapedCluster:
    """A dump whose node n1 is scraped every 15 seconds."""

    def __init__(self, folder, *items, now=START):
        self._path, self.now = folder / "dump.json", now
        self.set_objects(*items)
        self.restart()

    def set_objects(self, *items):
        self._cluster = assemble(read_dump(write_dump(self._path, *items), KINDS).view, 120)

    def restart(self):
        self.memories, self._join_memory = {}, join.JoinMemory()

    def run(self, scrape, seconds=0):
        """`scrape` is the text, or a function from the time to the text."""
        for _ in range(seconds // INTERVAL + 1):
            self.now += INTERVAL
            self._cycle(scrape(self.now) if callable(scrape) else scrape)
        return self

    def _cycle(self, text):
        kept = LineFilter()
        try:
            kept.take(text if isinstance(text, bytes) else text.encode())
            answers = Answers({}, {"n1": kept.scrape(self.now)}, {}, 1)
        except ScrapeError as error:
            answers = Answers({}, {}, {"n1": str(error)}, 1)
        cluster, config = self._cluster, Config()
        self.memories, self.polls = node_reports.step(
            self.memories, answers, cluster, config, INTERVAL
        )
        self._join_memory, self._joined = join.step(
            self._join_memory, cluster, self.polls, config, self.now
        )
        self.accounts = self._joined.fleet.accounts

    @property
    def node(self):
        [row] = self.accounts.nodes
        return row

    @property
    def states(self):
        return {state: round(gpus, 3) for state, gpus in self.node.states.items() if gpus}

    @property
    def cards(self):
        return self._joined.cards(self.node)

    @property
    def pods(self):
        """Each pod's states."""
        return {
            row.name: {state: round(gpus, 3) for state, gpus in row.states.items() if gpus}
            for row in self.accounts.workloads
        }

    def workload(self, name):
        return next(row for row in self.accounts.workloads if row.name == name)

    def holder(self, name):
        return next(row for row in self._joined.holders("n1") if row.pod == name)

    @property
    def incidents(self):
        return [
            (found.reason, [pod.name for pod in found.pods]) for found in self.accounts.incidents
        ]
