"""The series that records are made from, cycle by cycle on a clock of our own."""

from datetime import UTC, datetime

from msgspec.structs import replace

from gputally.analysis import join
from gputally.config.settings import Config
from gputally.kube.dump import read_dump
from gputally.metrics.fleet_samples import fleet_samples
from gputally.schedulers.assembly import KINDS, assemble
from tests.support import objects
from tests.support.objects import kueue_queue, node, owned_by, pod, quota, workload, write_dump

START = 1_900_000_000


def stamp(seconds):
    return f"{datetime.fromtimestamp(START + seconds, UTC):%Y-%m-%dT%H:%M:%SZ}"


def created(item, seconds):
    item["metadata"]["creationTimestamp"] = stamp(seconds)
    return item


class Cycles:
    def __init__(self, folder, *lasting):
        self._path, self._lasting, self._memory = folder / "dump.json", lasting, join.JoinMemory()

    def at(self, seconds, *items):
        view = read_dump(write_dump(self._path, *self._lasting, *items), KINDS).view
        cluster = assemble(replace(view, now=START + seconds), 120)
        self._memory, joined = join.step(self._memory, cluster, None, Config(), START + seconds)
        self._samples = list(fleet_samples(joined.fleet, 0))
        return self

    def series(self, name, *labels):
        return sorted(
            (*(s.labels[s.metric.labels.index(label)] for label in labels), s.value)
            for s in self._samples
            if s.metric.name == f"gputally_{name}"
        )

    @property
    def admissions(self):
        return self.series("admission_wait_seconds", "workload", "gpus")


def in_kueue(name, since, gpus=2, **times):
    """Each keyword is a condition that is true, and gives the time when it became so."""
    item = created(workload(name, "q", gpus, conditions=tuple(times)), since)
    for condition in item["status"]["conditions"]:
        condition |= {"lastTransitionTime": stamp(times[condition["type"]]), "reason": "Preempted"}
    return item


def test_kueues_own_times_give_each_wait_and_a_wait_after_eviction_starts_anew(tmp_path):
    cycles = Cycles(tmp_path, node(), *kueue_queue("q", quota(8)))
    cpu_only = in_kueue("cpu", 0, gpus=0, Admitted=50)
    long_ago = in_kueue("old", -9000, Admitted=-400)
    cycles.at(100, in_kueue("a", 0), in_kueue("b", 10, Admitted=70), cpu_only, long_ago)
    assert cycles.admissions == [("b", "2", 60)]
    waiting = cycles.series("workload_waiting_since_timestamp_seconds", "workload", "workload_uid")
    assert ("a", "uid-a", START) in waiting
    assert "cpu" not in [name for name, *_ in waiting]
    # An admission outlasts its workload, until it has surely been scraped.
    assert cycles.at(115, in_kueue("a", 0, Admitted=107)).admissions == [
        ("a", "2", 107),
        ("b", "2", 60),
    ]
    assert cycles.at(1000, in_kueue("a", 0, Evicted=990)).admissions == []
    cycles.at(1015, in_kueue("a", 0, QuotaReserved=1010))
    assert cycles.at(1030, in_kueue("a", 0, Admitted=1020)).admissions == [("a", "2", 30)]


def test_other_work_is_admitted_in_the_cycle_that_sees_it_and_only_if_the_last_was_recent(tmp_path):
    cycles = Cycles(tmp_path, node(), objects.volcano_queue("v"))
    running = pod("running")

    def work(name, on):
        return created(pod(name, 4, on=on, phase="Running" if on else "Pending"), 0)

    assert cycles.at(100, running, work("a", ""), work("b", "")).admissions == []
    cycles.at(115, running, work("a", "n1"), work("b", ""), pod("prompt"))
    assert cycles.admissions == [("a", "4", 115), ("prompt", "1", 0)]
    assert cycles.at(4000, running, work("b", "n1")).admissions == []


def test_a_workloads_uid_is_its_top_owners_whether_it_waits_or_runs(tmp_path):
    spec = {"template": objects.template()}
    job = objects.make("batch/v1", "Job", "part", "ml", owned_by("JobSet", "set"), spec=spec)
    items = (
        job,
        pod("part-0", 2, metadata=owned_by("Job", "part")),
        pod("part-1", 2, on="", phase="Pending", metadata=owned_by("Job", "part")),
        pod("torch-0", metadata=owned_by("PyTorchJob", "torch")),
        pod("bare"),
        pod("bare-waiting", 8, on="", phase="Pending"),
    )
    cycles = Cycles(tmp_path, node()).at(0, *(created(item, 0) for item in items))
    assert cycles.series("workload_node_gpus", "workload", "workload_uid", "node", "cards") == [
        ("bare", "uid-bare", "n1", "", 1),
        ("set", "uid-set", "n1", "", 2),
        ("torch", "uid-torch", "n1", "", 1),
    ]
    assert cycles.series("workload_waiting_since_timestamp_seconds", "workload_uid") == [
        ("uid-bare-waiting", START),
        ("uid-set", START),
    ]
