"""The commands, with credentials for one namespace, and the rows of LocalQueues."""

import pytest

from gputally.cli.kubectl_plugin import split_flags
from gputally.sim import manifests
from gputally.sim.store import address_of
from tests.support.asking import Dump, answer, by_name, call, pick
from tests.support.lifecycle import bad_image, batch_job
from tests.support.objects import (
    GPU,
    in_group,
    kueue_queue,
    node,
    owned_by,
    pod,
    pod_group,
    quota,
    volcano_queue,
    workload,
)

NO_QUOTA = f"couldn't assign flavors to pod set main: insufficient unused quota for {GPU}"


def in_namespace(namespace, item):
    return item | {"metadata": item["metadata"] | {"namespace": namespace}}


def refused_by_kueue(item):
    condition = {"type": "QuotaReserved", "status": "False", "reason": "Pending"}
    return item | {"status": {"conditions": [condition | {"message": NO_QUOTA}]}}


# ClusterQueue q has 8 GPUs: ml holds 2 and nlp 5, so ml's 4 more must wait.
OBJECTS = [
    node(gpus=16),
    manifests.manifest(manifests.KUEUE, "ResourceFlavor", "default"),
    *kueue_queue("q", quota(8)),
    manifests.local_queue("q", "nlp"),
    workload("runs", "q", 2, conditions=["QuotaReserved", "Admitted"]),
    pod("runs-0", 2, metadata=owned_by("Job", "runs")),
    refused_by_kueue(workload("train", "q", 4)),
    workload("lost", "typo", 1),
    in_namespace("nlp", workload("big", "q", 5, conditions=["QuotaReserved", "Admitted"])),
    pod("big-0", 5, metadata=owned_by("Job", "big"), namespace="nlp"),
    bad_image("notebook"),
    pod("notebook", 0, namespace="nlp"),
    volcano_queue("v"),
    pod_group("g", "v", "Running", minMember=1),
    pod("gang-0", 3, metadata=in_group("g")),
    batch_job("plain"),
]


@pytest.fixture(scope="module")
def using(cluster):
    cluster.store.put(*OBJECTS)
    return lambda *context: ("--kubeconfig", cluster.kubeconfig(*context))


def test_why_answers_from_one_namespace_and_says_what_more_would_add(using):
    found = answer("why", "job/train", *using("view"))
    assert pick(found, "namespace", "reason", "certain") == ("ml", "waiting_for_quota", False)
    assert pick(found, "queue", "position", "waiting_gpus", "numbers") == ("q", None, 4, {})
    assert "clusterqueues and resourceflavors cannot be read" in found["unevaluated"][0]
    assert NO_QUOTA in found["message"]
    more = " ".join(found["more_access"])
    assert all(words in more for words in ("nodes", "clusterqueues", "--server"))
    # With the ClusterQueue readable, its own 2 of 8 must not leave 6 free.
    printed = call("why", "train", "--strict", *using("view, nodes and queues"))
    assert printed.returncode == 3
    assert printed.stdout.startswith("ml/train (Job): waiting_for_quota")
    assert "More access    Listing pods in all namespaces" in printed.stdout
    assert "clusterqueues" not in printed.stdout
    for name, reason in (("notebook", "cannot_start"), ("lost", "queue_missing")):
        found = answer("why", name, *using("view"))
        assert pick(found, "reason", "certain", "more_access") == (reason, True, [])


def test_what_cannot_be_read_is_not_said_to_be_absent(using):
    for name in ("runs", "plain"):
        found = answer("why", name, *using("batch-user"))
        assert pick(found, "reason", "certain", "waiting_gpus") == ("unknown", False, None)
        assert "Whether its pods run cannot be seen" in found["message"]
    errors = {
        ("why", "notebook", *using("batch-user")): "which leaves out pods",
        ("why", "nlp/big", *using("view")): "may not list pods or jobs in namespace nlp",
        ("why", "train", *using("view", "")): "in namespace default. Give your namespace with -n",
        ("queues", "-A", *using("view")): "in all namespaces. Leave out -A",
        ("queues", "-n", "m*", *using("view")): "'m*' is not the name of one",
        ("pools", *using("view")): "may not list its nodes and pods. `why`, `queues` and `usage`",
        ("top", "--once", *using("view and nodes")): "may not list its pods",
    }
    for command, words in errors.items():
        result = call(*command)
        assert (result.returncode, result.stdout) == (1, "")
        assert words in result.stderr


def test_queues_shows_the_namespaces_part_and_no_quota_that_it_could_not_read(using):
    figures = ("state", "queue_limit_gpus", "quota_known", "allocated_gpus", "waiting_gpus")
    rows = by_name(answer("queues", "-n", "ml", *using("view", "")))
    assert {name: pick(row, *figures) for name, row in rows.items()} == {
        "q": ("unknown", None, False, 2, 4),
        "typo": ("missing", None, True, 0, 1),
        "ml": ("open", None, True, 1, 0),  # Volcano's pod is not taken to be in no queue.
    }
    rows = by_name(answer("queues", *using("view, nodes and queues")))
    assert pick(rows["q"], *figures) == ("open", 8, True, 2, 4)
    assert pick(rows["v"], "scheduler", "allocated_gpus") == ("volcano", 3)
    printed = call("queues", "--waiting", "--strict", "--name", "q", *using("batch-user"))
    assert printed.returncode == 3
    assert "Listing pods in ml would add" in printed.stderr
    assert "ml q q ? 2 - 1 -" in " ".join(printed.stdout.split())


def test_usage_counts_the_namespaces_pods_and_leaves_unknown_what_it_cannot_count(using, cluster):
    def usage(role, by="namespace"):
        rows = answer("usage", "--by", by, *using(role))
        return [pick(row, by, "allocated_gpus", "waiting_gpus", "certain") for row in rows]

    assert usage("view and nodes") == [("ml", 6, 5, True)]
    assert usage("view and groups") == [("ml", 6, 5, False)]  # The cards may be shared.
    assert usage("batch-user") == [("ml", None, None, False)]
    assert "only nodes show a GPU's pool" in call("usage", "--by", "pool", *using("view")).stderr
    shared = pod("replica", requests={f"{GPU}.shared": 4}, metadata={"labels": {"team": "asr"}})
    cluster.store.put(shared)
    assert usage("view and groups", "team") == [("asr", None, 0, False), ("", 6, 5, False)]
    printed = call("usage", "--strict", *using("view"))
    cluster.store.delete(address_of(shared))
    assert printed.returncode == 3
    assert "what ml/replica may hold is not known" in printed.stderr
    assert printed.stdout.splitlines()[2].split()[:2] == ["asr", "-"]


def test_with_every_right_the_context_only_settles_a_name_that_two_namespaces_have(using):
    assert answer("why", "notebook", *using("", "nlp"))["reason"] == "not_waiting"
    assert answer("why", "train", *using("", "nlp"))["certain"]
    assert "2 namespaces have a notebook" in call("why", "notebook", *using("", "")).stderr


def test_local_queues_add_up_to_their_cluster_queue_whose_json_is_unchanged(tmp_path):
    dump = Dump(tmp_path, OBJECTS)
    whole = [row for row in answer("queues", *dump.flags) if row["scheduler"] == "kueue"]
    assert [pick(row, "name", "allocated_gpus") for row in whole] == [("", 0), ("q", 7)]
    parts = answer("queues", "-A", "--name", "q", *dump.flags)
    figures = ("namespace", "reserved_gpus", "allocated_gpus", "pending_workloads", "pending_gpus")
    assert [pick(row, *figures) for row in parts] == [("ml", 2, 2, 1, 4), ("nlp", 5, 5, 0, 0)]
    assert len(call("queues", "-n", "nlp", "-o", "csv", *dump.flags).stdout.splitlines()) == 2
    assert "Local queue" in call("queues", *dump.flags).stdout


def test_kubectls_flags_are_taken_from_anywhere_unless_the_command_has_its_own():
    typed = "-n ml --context=a why train --as me --as-group x --as-group=y -o json"
    assert split_flags(typed.split()) == (
        ["why", "-n", "ml", "train", "-o", "json"],
        {"GPUTALLY_KUBE_CONTEXT": "a", "GPUTALLY_KUBE_AS": "me", "GPUTALLY_KUBE_AS_GROUP": "x\ny"},
    )
    for own in ("report --cluster east", "queues --name --as", "why -- --as", "--help"):
        assert split_flags(own.split()) == (own.split(), {})


def test_an_override_takes_effect_or_is_refused_by_name(using):
    outcomes = {
        ("AS", "view"): "may not list its nodes",
        ("TOKEN", "wrong"): "401",
        ("CONTEXT", "gone"): "it has no context 'gone'",
        ("USER", "gone"): "it has no user 'gone'",
        ("REQUEST_TIMEOUT", "soon"): "give --request-timeout as",
    }
    for (name, value), words in outcomes.items():
        assert words in call("pools", *using(), **{f"GPUTALLY_KUBE_{name}": value}).stderr
