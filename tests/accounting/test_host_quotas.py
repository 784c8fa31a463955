"""Queues show CPU and memory against their quota."""

import csv
import io

import pytest

from gputally.sim import manifests
from tests.accounting.test_reason_surfaces import fleet_of, series
from tests.support.asking import Dump, call
from tests.support.commands import run
from tests.support.objects import GPU, kueue_queue, make, node
from tests.support.schedulers import flavor, job, kai_queue, queue

GIB = 2**30
REQUESTS = {GPU: 1, "cpu": 9, "memory": "4Gi"}


def amounts(guaranteed, limit, allocated):
    return {"guaranteed": guaranteed, "limit": limit, "allocated": allocated}


def running(scheduler, **more):
    return [node(), *job(scheduler, requests=REQUESTS, count=2, on=["n1", "n1"], **more)]


@pytest.mark.parametrize(
    ("scheduler", "spec", "cpu", "memory"),
    [
        ("kueue", {}, (20, 20, 18), (64 * GIB, 64 * GIB, 8 * GIB)),
        ("volcano", {"guarantee": {"resource": {"cpu": 4}}}, (4, 20, 18), (0, 64 * GIB, 8 * GIB)),
        ("kai", {}, (None, 20, 18), (None, None, 8 * GIB)),
        # The quota's controller has not counted memory yet.
        ("none", {"used": {"requests.cpu": "18"}}, (None, 20, 18), (None, 64 * GIB, None)),
    ],
)
def test_each_scheduler(tmp_path, scheduler, spec, cpu, memory):
    limited = queue(scheduler, cpu=20, more={"memory": "64Gi"}, **spec)
    waiting = job(scheduler, "next", requests=REQUESTS)
    dump = Dump(tmp_path, [*limited, *running(scheduler), *waiting])
    [(name, row)] = dump.queues().items()
    assert (row["cpu_cores"], row["memory_bytes"]) == (amounts(*cpu), amounts(*memory))
    fleet = fleet_of(dump)
    assert series(fleet, "queue_cpu_allocated_cores") == {name: 18}
    assert series(fleet, "queue_host_memory_limit_bytes") == {name: memory[1]}
    [line] = csv.DictReader(io.StringIO(call("queues", *dump.flags, "-o", "csv").stdout))
    assert [float(line[key]) for key in ("cpu_allocated_cores", "cpu_limit_cores")] == [18, 20]
    assert "holds 18 CPUs, and its limit is 20 CPUs." in call("queues", *dump.flags).stdout


def test_a_cluster_queue_may_borrow_cpu_and_has_no_memory_unless_it_covers_it(tmp_path):
    groups = manifests.resource_groups("default", {GPU: 4, "cpu": 10})
    cohort = [item for name in "qr" for item in kueue_queue(name, groups, cohortName="all")]
    rows = Dump(tmp_path, [flavor(), *cohort, *running("kueue")]).queues()
    assert rows["q"]["cpu_cores"] == amounts(10, 20, 18)
    assert rows["r"]["cpu_cores"] == amounts(10, 20, 0)
    assert rows["q"]["memory_bytes"] == amounts(None, None, None)


def test_a_parents_limit_is_held_against_what_its_children_hold(tmp_path):
    tree = [kai_queue("top", cpu=30_000), kai_queue("q", parentQueue="top")]
    rows = Dump(tmp_path, [*tree, *running("kai")]).queues()
    assert rows["top"]["cpu_cores"] == amounts(None, 30, 18)


def test_the_lowest_resource_quota_holds_and_a_scoped_one_does_not(tmp_path):
    def quota(name, cpu, **spec):
        spec |= {"hard": {"cpu": cpu}}
        return make("v1", "ResourceQuota", name, "ml", spec=spec, status={"used": {"cpu": 18}})

    quotas = [quota("a", 50), quota("b", 40), quota("c", 1, scopes=["Terminating"])]
    row = Dump(tmp_path, [*quotas, *running("none")]).queues()["ml"]
    assert row["cpu_cores"] == amounts(None, 40, 18)


def test_a_wide_terminal_has_a_column_for_each(tmp_path):
    dump = Dump(tmp_path, [*queue("volcano", cpu=20, more={"memory": "64Gi"}), *running("volcano")])
    table = " ".join(run("queues", *dump.flags, COLUMNS="200").stdout.split())
    assert "CPU Memory" in table
    assert "18 of 20 8 GiB of 64 GiB" in table
