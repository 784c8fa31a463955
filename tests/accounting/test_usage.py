"""`gputally usage` on dumps: where a value comes from, what the rows sum to, and bad input."""

import csv
import io
from collections import Counter

import pytest

from gputally.sim import manifests
from tests.accounting.test_kept_results import DUMPS
from tests.support.asking import answer, call, pick
from tests.support.objects import (
    in_group,
    kueue_queue,
    make,
    node,
    owned_by,
    pod,
    pod_group,
    quota,
    template,
    volcano_queue,
    workload,
)

POOL = "cloud.google.com/gke-nodepool"
TWO_DIMENSIONS = """
attribution:
  - {name: team, labels: [team, example.com/team], annotations: [example.com/owner]}
  - {name: cost_center, annotations: [example.com/cost-center]}
"""
PRICES = f"""
currency: EUR
pools:
  - {{name: big, node_selector: {POOL}=big, price_per_gpu_hour: 3}}
"""


def team(name):
    return {"labels": {"team": name}}


def namespace(name="ml", **metadata):
    return make("v1", "Namespace", name, metadata=metadata)


def split(dump, *flags, figure="allocated_gpus"):
    """Gives a figure by each row's values, which come before its figures."""
    rows = answer("usage", *dump.flags, *flags)
    keys = list(rows[0])[: list(rows[0]).index("allocated_gpus")] if rows else []
    return {"/".join(pick(row, *keys)): row[figure] for row in rows}


def test_labels_come_before_annotations_and_a_pod_before_its_workload_and_namespace(saved):
    owner, center = "example.com/owner", "example.com/cost-center"
    in_job = owned_by("Job", "job")
    dump = saved(
        node(gpus=64),
        namespace(annotations={owner: "of-namespace", center: " 4711\n"}),
        make("batch/v1", "Job", "job", "ml", team("of-job") | {"annotations": {center: "9"}}),
        pod("a", 1, metadata={"labels": {"example.com/team": "second", "team": "first"}}),
        pod("b", 2, metadata={"labels": {"example.com/team": "l"}, "annotations": {owner: "x"}}),
        pod("c", 4, metadata=in_job | {"annotations": {owner: "annotated"}}),
        pod("d", 8, metadata=in_job | team("")),
        pod("e", 16),
        config=TWO_DIMENSIONS,
    )
    assert split(dump, "--by", "team,cost_center") == {
        "first/4711": 1,
        "l/4711": 2,
        "annotated/9": 4,
        "of-job/9": 8,
        "of-namespace/4711": 16,
    }
    assert split(dump, "--by", "cost_center", "--where", "team=of-*") == {"9": 8, "4711": 16}


def test_each_kind_of_workload_gives_its_pods_a_team(saved):
    def owner(api_version, kind, name, label, **metadata):
        return make(api_version, kind, name, "ml", (team(label) if label else {}) | metadata)

    in_replica_set = owned_by("ReplicaSet", "web-abc") | {"labels": {"pod-template-hash": "abc"}}
    volcano_job = owner("batch.volcano.sh/v1alpha1", "Job", "twin", "volcano")
    volcano_job["metadata"]["uid"] = "volcano-twin"
    dump = saved(
        node(gpus=64),
        namespace(**team("namespace")),
        owner("apps/v1", "Deployment", "web", "deployment"),
        pod("web-abc-1", metadata=in_replica_set),
        owner("apps/v1", "StatefulSet", "db", "statefulset"),
        pod("db-0", metadata=owned_by("StatefulSet", "db")),
        owner("batch/v1", "CronJob", "nightly", "cronjob"),
        owner("batch/v1", "Job", "nightly-1", "outranked", **owned_by("CronJob", "nightly")),
        pod("nightly-1-a", metadata=owned_by("Job", "nightly-1")),
        owner("jobset.x-k8s.io/v1alpha2", "JobSet", "set", ""),
        owner("batch/v1", "Job", "set-0", "job-between", **owned_by("JobSet", "set")),
        pod("set-0-a", metadata=owned_by("Job", "set-0")),
        owner("ray.io/v1", "RayJob", "tune", "rayjob"),
        owner("ray.io/v1", "RayCluster", "tune-x", "", **owned_by("RayJob", "tune")),
        pod("tune-x-a", metadata=owned_by("RayCluster", "tune-x")),
        owner("kubeflow.org/v1", "PyTorchJob", "torch", "pytorch"),
        pod("torch-0", metadata=owned_by("PyTorchJob", "torch")),
        owner("batch/v1", "Job", "twin", "batch"),
        pod("twin-a", metadata=owned_by("Job", "twin")),
        volcano_job,
        pod("twin-b", metadata=manifests.owned_by("Job", "twin", "volcano-twin")),
        volcano_queue("q"),
        pod_group("group", "q", "Running", metadata=team("podgroup")),
        pod("member", metadata=in_group("group"), schedulerName="volcano"),
    )
    teams = "deployment statefulset cronjob job-between rayjob pytorch batch volcano podgroup"
    assert split(dump) == dict.fromkeys(teams.split(), 1)
    assert call("usage", *dump.flags, "--strict").returncode == 0


def test_an_owner_or_namespace_that_was_not_read_is_named(saved):
    dump = saved(
        node(),
        namespace(**team("platform")),
        pod("step", 2, metadata=owned_by("Workflow", "etl")),
        pod("own", 1, metadata=owned_by("Workflow", "other") | team("vision")),
    )
    assert split(dump, figure="certain") == {"platform": False, "vision": True}
    # The workload in doubt may be this team's, although the filter leaves it out.
    result = call("usage", *dump.flags, "--where", "team=vision", "--strict")
    assert result.returncode == 3
    assert "A Workflow was not read, so the team of ml/etl may be wrong" in result.stderr
    assert call("usage", *dump.flags, "--by", "pool", "--strict").returncode == 0

    older = saved(node(), pod("plain"))
    assert "Namespaces were not read" in call("usage", *older.flags).stderr


def test_waiting_work_counts_once_under_its_team_and_a_pool_only_if_one_could_take_it(saved):
    def waits(name, gpus, **spec):
        return pod(name, gpus, on="", phase="Pending", metadata=team("vision"), **spec)

    gated = {"schedulingGates": [{"name": "kueue.x-k8s.io/admission"}]}
    in_kueue = {"labels": {"team": "plain-pod", "kueue.x-k8s.io/queue-name": "q"}}
    dump = saved(
        node("n1", 4, {POOL: "big"}),
        node("n2", 4, {POOL: "small"}),
        namespace(),
        pod("holds", 4, metadata=team("speech")),
        pod("also", 4, on="n2", metadata=team("speech")),
        waits("anywhere", 1),
        waits("pinned", 2, nodeSelector={POOL: "big"}),
        *kueue_queue("q", quota(0)),
        make("batch/v1", "Job", "queued", "ml", team("kueue"), spec={"suspend": True}),
        workload("queued", "q", gpus=2, count=3),
        pod("gated", 3, on="", phase="Pending", metadata=in_kueue, **gated),
        workload("pod-gated", "q", gpus=3, metadata=owned_by("Pod", "gated")),
        config=PRICES,
    )
    wanted = {"kueue": 6, "plain-pod": 3, "speech": 0, "vision": 3}
    assert split(dump, figure="waiting_gpus") == wanted
    assert split(dump, figure="pending_workloads") == dict(zip(wanted, (1, 1, 0, 0), strict=True))
    by_pool = split(dump, "--by", "pool", "--where", "team=vision", figure="waiting_gpus")
    assert by_pool == {"big": 2, "": 1}
    [speech] = answer("usage", *dump.flags, "--where", "team=speech")
    assert pick(speech, "allocated_cost_per_hour", "priced_gpus", "currency") == (12, 4, "EUR")
    assert speech["idle_cost_per_hour"] is None  # A dump does not say what is idle.
    assert "12.00 EUR+" in call("usage", *dump.flags).stdout
    costs = split(dump, "--by", "pool", figure="allocated_cost_per_hour")
    assert costs == {"big": 12, "small": None, "": 0}


def test_pods_of_one_workload_can_be_in_different_teams(saved):
    job = make("batch/v1", "Job", "job", "ml", team("a"), spec={"template": template()})
    job["status"] = {"active": 2}
    mine = owned_by("Job", "job")
    dump = saved(
        node(), namespace(), job, pod("x", 1, metadata=mine), pod("y", 2, metadata=mine | team("b"))
    )
    assert split(dump, "--by", "team,workload") == {"a/ml/job/Job": 1, "b/ml/job/Job": 2}


def test_what_is_unattributed_comes_last_with_its_five_largest_workloads(saved):
    strays = [pod(f"stray-{gpus}", gpus) for gpus in range(1, 8)]
    dump = saved(node(gpus=64), namespace(), pod("named", metadata=team("zoo")), *strays)
    named, rest = answer("usage", *dump.flags)
    assert (named["largest"], rest["team"], rest["allocated_gpus"]) == ([], "", 28)
    assert [row["name"] for row in rest["largest"]] == [f"stray-{n}" for n in (7, 6, 5, 4, 3)]
    assert "Largest in (unattributed): ml/stray-7 (holds 7)," in call("usage", *dump.flags).stdout
    assert split(dump, "--where", "team=") == {"": 28}
    assert split(dump, "--where", "team=*") == {"zoo": 1}
    assert list(split(dump, "--sort", "allocated")) == ["", "zoo"]
    assert call("usage", *dump.flags, "-n", "other").stdout == "Nothing matches the filters.\n"


def test_values_past_the_limit_are_summed_under_one_name_and_it_says_so(saved):
    pods = [pod(f"p{gpus}", gpus, metadata=team(f"t{gpus}")) for gpus in range(1, 5)]
    config = "attribution: [{name: team, labels: [team], max_values: 2}]"
    dump = saved(node(gpus=16), namespace(), *pods, pod("stray"), config=config)
    assert split(dump) == {"t3": 3, "t4": 4, "(other)": 3, "": 1}
    assert (
        "more than 2 values, so the rest are summed as (other)" in call("usage", *dump.flags).stderr
    )


def test_a_value_stays_text(saved):
    values = ["007", "=1+1", "\x1b[2J[red]组", "x" * 500]
    pods = [
        pod(f"p{n}", metadata={"annotations": {"example.com/owner": value}})
        for n, value in enumerate(values)
    ]
    dump = saved(node(), namespace(), *pods, config=TWO_DIMENSIONS)
    assert set(split(dump)) == {*values[:3], "x" * 128}
    table = call("usage", *dump.flags).stdout
    assert "\\x1b[2J[red]组" in table
    rows = csv.DictReader(io.StringIO(call("usage", *dump.flags, "-o", "csv").stdout))
    assert {"007", "'=1+1"} < {row["team"] for row in rows}


@pytest.mark.parametrize("dump", DUMPS[::6], ids=lambda path: path.stem)
def test_the_finest_split_sums_to_each_pools_allocation(dump):
    by_pool = Counter()
    for row in answer("usage", "--from", dump, "--by", "team,pool,model,queue,workload"):
        by_pool[row["pool"]] += row["allocated_gpus"]
    pools = {pool["name"]: pool["allocated_gpus"] for pool in answer("pools", "--from", dump)}
    assert {name: by_pool[name] for name in {*pools, *by_pool}} == pytest.approx(
        dict.fromkeys(by_pool, 0) | pools
    )


@pytest.mark.parametrize(
    ("flags", "config", "message"),
    [
        (["--by", "teams"], "", "no dimension `teams` (did you mean `team`?)"),
        (["--where", "project=x"], "", "no dimension `project`"),
        (["--where", "vision"], "", "write DIMENSION=VALUE"),
        (["--by", "team"], "attribution: []", "no dimension `team`"),
        ([], "attribution: [{name: pool, labels: [a]}]", "`pool` is built in"),
        ([], "attribution: [{name: idle_gpus, labels: [a]}]", "`idle_gpus` is built in"),
        ([], "attribution: [{name: Cost Center, labels: [a]}]", "as in `cost_center`"),
        ([], "attribution: [{name: team}]", "needs `labels` or `annotations`"),
        ([], "attribution: [{name: team, labels: [team=x]}]", "is not the key of a label"),
        ([], "attribution: [{name: a, labels: [a]}, {name: a, labels: [b]}]", "two dimensions"),
        ([], f"attribution: {[{'name': n, 'labels': [n]} for n in 'abcdefghi']}", "at most 8"),
    ],
)
def test_bad_input_is_refused_with_its_cause(saved, flags, config, message):
    result = call("usage", *saved(node(), pod("a"), config=config).flags, *flags)
    assert result.returncode in (1, 2)
    assert message in " ".join(result.stderr.split())
