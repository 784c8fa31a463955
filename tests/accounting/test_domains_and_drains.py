"""Pools by rack or interconnect, their schedulers, and their cordoned nodes."""

import csv
import io

import pytest

from gputally.metrics.fleet_samples import fleet_samples
from tests.accounting.test_reason_surfaces import fleet_of
from tests.support.asking import Dump, answer, by_name, call, nonzero, pick
from tests.support.objects import node, owned_by, pod
from tests.support.schedulers import queue

CLIQUE = "nvidia.com/gpu.clique"
SUPERNODE, RACK = "huawei.com/topotree.superpodid", "huawei.com/topotree.rackid"
HAMI = {
    "hami.io/node-nvidia-register": '[{"id": "GPU-a", "count": 8, "devmem": 9, "health": true}]'
}


def pool_config(scheduler):
    return f"pools: [{{name: all, node_selector: '', scheduler: {scheduler}}}]"


def the_pool(dump):
    [pool] = dump.pools().values()
    return pool


def samples(dump, name):
    found = fleet_samples(fleet_of(dump), 0)
    return {s.labels: s.value for s in found if s.metric.name == f"gputally_{name}"}


def prose(*command):
    return " ".join(call(*command).stdout.split())


def test_free_cards_by_nvlink_domain(tmp_path):
    nodes = [
        node("n1", 4, {CLIQUE: "a.1"}),
        node("n2", 4, {CLIQUE: "a.1"}),
        node("n3", 4, {CLIQUE: "a.2"}),
        node("n4", 4, {CLIQUE: "a.2"}, unschedulable=True),
        node("n5", 4),
    ]
    dump = Dump(tmp_path, [*nodes, pod("train", 3)])
    shown = [
        (*pick(row, "kind", "name", "nodes", "gpus"), nonzero(row["states"]))
        for row in the_pool(dump)["domains"]
    ]
    assert shown == [
        ("nvlink", "a.1", 2, 8, {"unmeasured": 3, "free": 5}),
        ("nvlink", "a.2", 2, 8, {"unavailable": 4, "free": 4}),
    ]
    assert "by nvlink: 5 of 8 in a.1 and 4 of 8 in a.2." in prose("pools", *dump.flags)
    [line] = csv.DictReader(io.StringIO(call("pools", *dump.flags, "-o", "csv").stdout))
    assert line["free_by_domain"] == "nvlink:a.1=5, nvlink:a.2=4"
    assert samples(dump, "pool_domain_gpus")["unknown", "nvlink", "a.1", "free"] == 5
    assert {labels[0] for labels in samples(dump, "node_domain_info")} == {"n1", "n2", "n3", "n4"}


def test_racks_of_one_number_in_two_supernodes_are_two_racks(tmp_path):
    nodes = [node(f"n{number}", 8, {SUPERNODE: number, RACK: "0"}) for number in "12"]
    domains = the_pool(Dump(tmp_path, nodes))["domains"]
    assert [pick(row, "kind", "name") for row in domains] == [
        *(("rack", "1/0"), ("rack", "2/0")),
        *(("supernode", "1"), ("supernode", "2")),
    ]


def test_the_configuration_adds_a_kind_replaces_one_and_keeps_the_rest(tmp_path):
    labels = {CLIQUE: "a.1", SUPERNODE: "7", "site/hall": "east", "site/row": "3", "site/rack": "b"}
    config = "domains: {hall: [site/wing, site/hall], rack: [[site/row, site/rack]], nvlink: []}"
    domains = the_pool(Dump(tmp_path, [node(labels=labels)], config))["domains"]
    assert {row["kind"]: row["name"] for row in domains} == {
        "hall": "east",
        "rack": "3/b",
        "supernode": "7",
    }


@pytest.mark.parametrize(
    ("config", "words"),
    [
        ("domains: {rack: ['not a label']}", "`not a label` in `rack` is not a label's name"),
        ("domains: {rack: [[]]}", "length >= 1"),
        (pool_config("hamy"), "Did you mean `hami`?"),
        (pool_config("[kueue, volcan]"), "Did you mean `volcano`?"),
        (pool_config("[]"), "length >= 1"),
        ("queues: [{name: q, scheduler: hami}]", "Use one of `kai`, `kueue`, `none`, `volcano`"),
    ],
)
def test_a_bad_configuration_says_what_is_wrong(tmp_path, config, words):
    result = call("pools", *Dump(tmp_path, [node()], config).flags)
    assert result.returncode != 0
    assert words in result.stderr


@pytest.mark.parametrize(
    ("named", "items", "fault"),
    [
        ("hami", [node(annotations=HAMI)], None),
        ("hami", [node(annotations=HAMI), node("n2")], "No card is registered with hami on: n2."),
        ("[kueue, hami]", [node(annotations=HAMI), *queue("kueue")], None),
        ("[kueue, volcano]", [node(), *queue("kueue"), *queue("volcano")], None),
        ("[kueue, volcano]", [node(), *queue("kueue")], "No queue of volcano can use: n1."),
    ],
)
def test_each_scheduler_that_a_pool_names_must_reach_its_nodes(tmp_path, named, items, fault):
    dump, names = Dump(tmp_path, items, pool_config(named)), named.strip("[]").split(", ")
    pool = the_pool(dump)
    assert pick(pool, "scheduler", "schedulers") == (names[0], names)
    condition = by_name(pool["conditions"])["SchedulerLabelsMatch"]
    assert (None if condition["ok"] else condition["message"]) == fault
    assert answer("pools", *dump.flags, "--scheduler", names[-1]) == [pool]
    assert answer("pools", *dump.flags, "--scheduler", "kai") == []


def test_a_drain_can_be_followed_until_the_last_pod_has_gone(tmp_path):
    leaving = {"deletionTimestamp": "2026-01-01T00:00:00Z"}
    pods = [
        pod("train-0", 2, metadata=owned_by("Job", "train")),
        pod("train-1", 3, metadata=owned_by("Job", "train") | leaving),
        pod("notebook", 1),
    ]
    others = [
        *(node(unschedulable=True), node("n2")),
        *(pod("elsewhere", on="n2"), pod("done", phase="Succeeded"), pod("web", 0)),
    ]
    dump = Dump(tmp_path, [*others, *pods])
    [cordoned] = the_pool(dump)["cordoned_nodes"]
    assert [pick(row, "name", "gpus", "pods") for row in cordoned["held_by"]] == [
        ("train", 5, ["train-0", "train-1"]),
        ("notebook", 1, ["notebook"]),
    ]
    assert "held by ml/train (5 GPUs) and ml/notebook (1 GPU)." in prose("pools", *dump.flags)
    assert samples(dump, "node_cordoned_allocated_gpus") == {("n1",): 6}
    assert samples(dump, "node_cordoned_workload_gpus")["n1", "ml", "train", "Job"] == 5

    drained = Dump(tmp_path, others)
    assert "n1 is cordoned, and no pod holds its GPUs." in prose("pools", *drained.flags)
    assert samples(drained, "node_cordoned_allocated_gpus") == {("n1",): 0}


def test_top_says_where_one_node_is_and_what_still_holds_it(tmp_path):
    nodes = [node(labels={CLIQUE: "a.1"}, unschedulable=True), node("n2")]
    dump = Dump(tmp_path, [*nodes, pod("train", 2)])
    assert (
        "It is in nvlink a.1. n1 is cordoned, and its GPUs are still held by ml/train (2 GPUs)."
        in prose("top", "--once", "--node", "n1", *dump.flags)
    )
