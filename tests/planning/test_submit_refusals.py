"""Submitted work that kubectl, the API server or another pod's rules would keep from starting."""

import pytest

from tests.planning.test_nodes import HOST, REQUIRED, host, waiting
from tests.planning.test_submit import CLUSTER, KUEUE_QUEUE, manifest, pods
from tests.support.asking import Dump, call
from tests.support.objects import make, pod, write_dump
from tests.support.schedulers import clock, job, queue

JOBS, KEY = "count/jobs.batch", "jobset.sigs.k8s.io/job-key"


def limit(resource, used, hard):
    amounts = {"spec": {"hard": {resource: hard}}, "status": {"used": {resource: used}}}
    return make("v1", "ResourceQuota", "q", "ml", **amounts)


def small(kind="Job", name="new"):
    return manifest(kind, 1, pods(1), {"name": name})


@pytest.mark.parametrize(
    ("metadata", "outcome"),
    [
        ({"deletionTimestamp": "2026-01-01T00:00:00Z"}, "refused"),
        ({"labels": {"pod-security.kubernetes.io/enforce": "baseline"}}, "not_judged?"),
        ({"labels": {"pod-security.kubernetes.io/enforce": "privileged"}}, "starts"),
        ({"labels": {"pod-security.kubernetes.io/warn": "restricted"}}, "starts"),
    ],
)
def test_a_namespace_can_refuse_pods(plan, metadata, outcome):
    namespace = make("v1", "Namespace", "ml", metadata=metadata)
    assert plan([*CLUSTER, namespace], submit=[small()]).outcomes == {"new": outcome}


def test_a_resource_quota_counts_objects(plan):
    two = [small(name="a"), small(name="b")]
    assert plan([*CLUSTER, limit(JOBS, 1, 2)], submit=two).outcomes == {
        "a": "starts",
        "b": "refused",
    }
    full = [*CLUSTER, limit(JOBS, 1, 1), *job("none", "old", 1, on=["n2"])]
    assert plan(full, submit=[small("JobSet")]).outcomes == {"new": "not_judged?"}
    assert plan(full, submit=[small("Deployment")]).outcomes == {"new": "starts"}
    # A Job that has ended still counts until it is deleted, which one of the same name must be.
    assert plan(full, "--remove ml/old", [small()]).outcomes == {"new": "not_judged?"}
    assert plan(full, "--remove ml/old", [small(name="old")]).outcomes == {"old": "starts"}


def keeps_off(*expressions):
    selector = {
        "matchExpressions": [
            dict(zip(("key", "operator", "values"), e, strict=False)) for e in expressions
        ]
    }
    term = {"labelSelector": selector, "topologyKey": HOST}
    return pod("running", 4, affinity={"podAntiAffinity": {REQUIRED: [term]}})


@pytest.mark.parametrize(
    ("kind", "rule", "outcome"),
    [
        ("JobSet", [(KEY, "Exists"), (KEY, "NotIn", ["abc"])], "not_judged?"),
        ("Job", [(KEY, "Exists"), (KEY, "NotIn", ["abc"])], "starts"),
        ("JobSet", [(KEY, "In", ["abc"])], "starts"),
        ("JobSet", [(KEY, "Exists"), ("app", "In", ["other"])], "starts"),
        ("RayJob", [("ray.io/node-type", "In", ["worker"])], "not_judged?"),
    ],
)
def test_a_running_pod_may_keep_off_a_label_that_a_controller_adds(plan, kind, rule, outcome):
    assert plan([host("n1"), keeps_off(*rule)], submit=[small(kind)]).outcomes == {"new": outcome}


def test_why_doubts_that_too_for_pods_that_are_yet_to_be_created(tmp_path):
    pending = [host("n1"), *queue("kueue", gpus=4), *job("kueue", "first", 4, on=["n1"])]
    pending += job("kueue", "job", 2)
    rule = keeps_off(("batch.kubernetes.io/job-name", "Exists"))
    assert Dump(tmp_path, pending).why("job")["certain"]
    [doubt] = Dump(tmp_path, [*pending, rule]).why("job")["unevaluated"]
    assert "label batch.kubernetes.io/job-name" in doubt


def test_kueues_label_is_in_doubt_where_no_kueue_is_seen(plan):
    work = [manifest("Job", 1, metadata=KUEUE_QUEUE)]
    assert plan(CLUSTER, submit=work).outcomes == {"new": "not_judged?"}
    other = queue("kueue", name="other")
    assert plan([*CLUSTER, *other], submit=work).outcomes == {"new": "queue_missing"}


def test_a_pod_that_names_its_node_goes_before_those_that_wait_and_preempts_none(plan):
    cluster = [host("n1"), pod("holder", 8, priority=-1), waiting("first", 8), clock(10)]
    work = [manifest("Pod", 1, pods(8, nodeName="n1"))]
    assert plan(cluster, "--remove ml/holder", work).outcomes == {
        "new": "starts",
        "first": "waiting_for_gpus",
    }
    assert plan(cluster, submit=work).outcomes["new"] == "waiting_for_gpus"


def test_generated_names_never_collide(plan):
    generated = small() | {"metadata": {"generateName": "train-", "namespace": "ml"}}
    cluster = [*CLUSTER, *job("none", "train", 1, on=["n2"])]
    found = plan(cluster, submit=[generated, dict(generated), small(name="train-2")])
    assert found.outcomes == dict.fromkeys(("train-2", "train-3", "train-4"), "starts")


def test_a_lone_equals_sign_is_text(tmp_path):
    (work := tmp_path / "work.yaml").write_text(
        "apiVersion: v1\nkind: Pod\nmetadata: {name: a}\n"
        "spec: {containers: [{name: a, args: [test, a, =, b]}]}\n"
    )
    dump = write_dump(tmp_path / "dump.json", *CLUSTER)
    assert call("plan", "--from", dump, "--submit", work).stdout.startswith("Starts (1)")
