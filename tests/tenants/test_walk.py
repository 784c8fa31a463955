"""What a tenant sees, on the simulated API server. tests/lab has the same walk on a real one."""

import csv
import io
import re

import pytest

from tests.support import asking
from tests.support.walk import Work, cost, get, walk

pytestmark = pytest.mark.xdist_group("tenants")

# At 7.77 an hour, these are the costs of 3, 5 and 9 GPUs, which only the other tenant holds.
COSTS = (cost(23.31), cost(38.85), cost(69.93))


def items(console, path, token="hush-ann"):
    reply = get(f"{console.url}/api/v1/{path}", token)
    assert reply.status == 200, reply.data
    return reply.json()["items"]


def report(console, by, token="hush-ann"):
    reply = get(f"{console.url}/report?since=1h&by={by}&csv=", token)
    assert reply.status == 200, reply.data
    return list(csv.DictReader(io.StringIO(reply.data.decode("utf-8-sig"))))


def test_no_route_or_page_has_the_other_tenants_names_labels_or_costs(console):
    own, other = (
        Work("ours", "Job", "train", "vision", "gpu-1"),
        Work("zebra", "Job", "zebra-train", "zebra-team", "gpu-1"),
    )
    walk(console.url, "hush-root", "hush-ann", own, other, ("zebra", *COSTS))


def test_the_walk_finds_a_cost_however_it_is_rounded_and_takes_no_time_for_one():
    costs = ["$15.54", '"cost":15.54,', "15.540000000000001", "15.539999999999999"]
    others = ["15.549571797233511", "115.54", "1798694115.54", "07:51:15.54Z", "15.53"]
    assert [text for text in costs + others if re.search(cost(15.54), text)] == costs


def test_a_tenant_has_their_own_work_in_full_and_the_totals(console):
    names = ("name", "allocated_gpus", "allocated_cost_per_hour")

    def picked(path):
        return [tuple(row[name] for name in names) for row in items(console, path)]

    assert picked("namespaces") == [("ours", 2, 15.54)]
    assert {row["name"] for row in items(console, "workloads")} == {
        "train",
        "behind",
        "big",
        "notebook",
    }
    assert picked("pools") == [("main", 11, pytest.approx(85.47))]
    assert sorted(picked("queues")) == [
        ("inference", 1, None),
        ("ours", 1, 7.77),
        ("shared", 4, None),
    ]
    [shared] = [queue for queue in items(console, "queues") if queue["name"] == "shared"]
    assert shared["local_queues"] == ["ours/shared"]
    assert [(w["namespace"], w["name"], w["position"], w["gpus"]) for w in shared["line"]] == [
        ("", "another tenant", 1, 2),
        ("ours", "behind", 2, 1),
    ]


def test_the_others_work_is_another_tenant(console):
    [behind] = items(console, "why/ours/behind")
    assert "another tenant is at its head" in behind["message"]
    assert (behind["position"], behind["queue_length"]) == (2, 2)
    # Both tenants have a job of this name.
    assert get(f"{console.url}/api/v1/why/big", "hush-root").status == 409
    [big] = items(console, "why/big")
    assert (big["namespace"], "another tenant" in big["remedy"]) == ("ours", True)
    [idle] = items(console, "idle")
    assert [waiter["name"] for waiter in idle["would_start"]] == ["another tenant"]
    hurt = [row["name"] for each in items(console, "incidents") for row in each["workloads"]]
    assert hurt == ["another tenant"] * 2
    holders = [
        holder["pod"] for card in items(console, "cards?node=gpu-1") for holder in card["holders"]
    ]
    assert holders == ["train-0", "notebook", *["another tenant"] * 4]
    page = get(f"{console.url}/node?name=gpu-2", "hush-ann").data.decode()
    assert "still held by another tenant (5 GPUs)" in page


def test_a_name_of_theirs_gets_the_answer_of_one_that_does_not_exist(console):
    def answer(name):
        reply = get(f"{console.url}/api/v1/why/{name}", "hush-ann")
        return reply.status, reply.data.decode().replace(name, "NAME")

    assert answer("zebra/zebra-train") == answer("yak/yak-train")
    assert answer("zebra/big") == answer("yak/big")
    assert answer("zebra-train") == answer("yak-train")
    assert "Did you mean ours/train?" in answer("ours/trian")[1]


def test_history_has_their_own_namespaces_and_the_totals(console):
    # The operator asks first, so a cache that is shared would show.
    everyone = {row["namespace"]: row for row in report(console, "namespace", "hush-root")}
    [own] = report(console, "namespace")
    hours = float(own["allocated_gpu_hours"])
    assert (own["namespace"], hours > 0) == ("ours", True)
    assert float(own["cost"]) == pytest.approx(hours * 7.77)
    assert [row["namespace"] for row in report(console, "namespace", "hush-zed")] == ["zebra"]
    assert everyone.keys() == {"ours", "zebra"}
    [pool] = report(console, "pool")
    assert float(pool["allocated_gpu_hours"]) == pytest.approx(hours * 11 / 2, rel=0.1)
    queues = report(console, "queue")
    assert {row["queue"]: row["cost"] for row in queues} == {"shared": "", "inference": ""}
    page = get(f"{console.url}/report?since=1h&by=namespace", "hush-ann").data
    assert b"were recorded by" not in page  # Their rows are not meant to add up to the pools.
    assert [row["team"] for row in report(console, "team")] == ["vision"]


def test_the_commands_read_only_the_callers_history_through_the_aggregator(console, tmp_path):
    def asked(token, *command):
        (tmp_path / "token").write_text(token)
        return asking.answer(*command, "--server", console.url, "--token-file", tmp_path / "token")

    for token, namespaces in (("hush-root", {"ours", "zebra"}), ("hush-ann", {"ours"})):
        rows = asked(token, "report", "--since", "1h", "--by", "namespace,team")["rows"]
        assert {row["labels"]["namespace"] for row in rows} == namespaces
    theirs = ("--since", "1h", "--by", "workload", "--namespace", "zebra")
    assert asked("hush-ann", "report", *theirs)["rows"] == []
