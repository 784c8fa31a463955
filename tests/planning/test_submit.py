"""`--submit`, with each kind of manifest."""

import copy
import json

import pytest
import yaml

from tests.support.asking import call, pick
from tests.support.objects import GPU, make, node, pod, write_dump
from tests.support.schedulers import job, priority_class, queue

CLUSTER = [node("n1"), node("n2"), pod("holder", 4)]  # It has room for three pods of 4 GPUs.
KUEUE_QUEUE = {"labels": {"kueue.x-k8s.io/queue-name": "q"}}


def pods(gpus=4, metadata=None, **spec):
    limits = {GPU: gpus} if gpus else {"cpu": 1}
    main = {"name": "main", "image": "example.com/a", "resources": {"limits": limits}}
    return {"metadata": metadata or {}, "spec": {"containers": [main], **spec}}


def manifest(kind, count, template=None, metadata=None, **more):
    """It has `count` pods of that template."""
    template = template or pods()
    workers = {"replicas": count, "template": template}
    each = {"template": {"spec": {"template": template}}}
    version, spec = {
        "Pod": ("v1", template["spec"]),
        "Job": ("batch/v1", {"parallelism": 99, "completions": count, "template": template}),
        "Deployment": ("apps/v1", workers),
        "JobSet": (
            "jobset.x-k8s.io/v1alpha2",
            {"replicatedJobs": [{"name": "w", "replicas": count} | each]},
        ),
        "VolcanoJob": (
            "batch.volcano.sh/v1alpha1",
            {"queue": "q", "tasks": [{"name": "w"} | workers]},
        ),
        "PyTorchJob": (
            "kubeflow.org/v1",
            {"pytorchReplicaSpecs": {"Master": {"template": pods(0)}, "Worker": workers}},
        ),
        "RayJob": (
            "ray.io/v1",
            {
                "rayClusterSpec": {
                    "headGroupSpec": {"template": pods(0)},
                    "workerGroupSpecs": [{"groupName": "w"} | workers],
                }
            },
        ),
    }[kind]
    names = {"name": "new", "namespace": "ml"} | (metadata or {})
    written = {"kind": kind.removeprefix("Volcano"), "metadata": names, "spec": spec | more}
    return copy.deepcopy({"apiVersion": version, **written})


def with_container(**fields):
    return manifest("Job", 1, {"spec": {"containers": [fields]}})


def with_resources(**resources):
    return with_container(resources=resources)


@pytest.mark.parametrize(
    ("kind", "others"),
    [
        ("Job", 0),
        ("Deployment", 0),
        ("JobSet", 0),
        ("VolcanoJob", 0),
        ("PyTorchJob", 1),
        ("RayJob", 2),
    ],
)
def test_each_kind_starts_if_it_fits_and_else_says_the_most_that_would(plan, kind, others):
    cluster = [*CLUSTER, *queue("volcano")]
    row = plan(cluster, submit=[manifest(kind, 3)]).row("new", "starts")
    assert pick(row, "kind", "pods", "gpus") == (kind.removeprefix("Volcano"), 3 + others, 12)
    assert sorted(row["nodes"]) == ["n1", "n2"]
    row = plan(cluster, submit=[manifest(kind, 4)]).row("new", "still_waiting")
    assert pick(row, "reason", "most_pods", "most_gpus") == ("waiting_for_gpus", 3 + others, 12)


def test_a_pod_that_is_too_large_is_told_the_most_gpus_that_would_start(plan):
    assert plan(CLUSTER, submit=[manifest("Pod", 1, pods(8))]).row("new", "starts")["nodes"] == [
        "n2"
    ]
    row = plan(CLUSTER, submit=[manifest("Pod", 1, pods(12))]).row("new", "still_waiting")
    assert pick(row, "reason", "most_pods", "most_gpus") == ("exceeds_capacity", 1, 8)
    assert row["message"].endswith("is 1 pod with 8 GPUs.")


@pytest.mark.parametrize("kind", ["Job", "Deployment", "JobSet", "PyTorchJob", "RayJob"])
def test_kueue_holds_submitted_work_to_its_quota(plan, kind):
    cluster = [*CLUSTER, *queue("kueue", gpus=12, more={"memory": "1Ti"})]
    cluster += job("kueue", "first", 4, on=["n1"])
    more = {"suspend": True} | ({"shutdownAfterJobFinishes": True} if kind == "RayJob" else {})
    more = {} if kind == "Deployment" else more
    work = [manifest(kind, count, metadata=KUEUE_QUEUE, **more) for count in (2, 3)]
    assert pick(plan(cluster, submit=work[:1]).row("new", "starts"), "scheduler", "queue") == (
        "kueue",
        "q",
    )
    row = plan(cluster, "--add-node n1", work[1:]).row("new", "still_waiting")
    assert pick(row, "reason", "most_gpus") == ("waiting_for_quota", 8)


def test_kai_and_a_resource_quota_limit_submitted_work(plan):
    template = pods(4, {"labels": {"kai.scheduler/queue": "q"}}, schedulerName="kai-scheduler")
    cluster = [*CLUSTER, priority_class("train", 50), *queue("kai", gpus=8)]
    row = plan(cluster, submit=[manifest("JobSet", 3, template)]).row("new", "still_waiting")
    assert pick(row, "scheduler", "reason", "pods_starting", "most_gpus") == (
        "kai",
        "exceeds_quota",
        0,
        8,
    )
    limit = {f"requests.{GPU}": 8}
    status = {"used": {f"requests.{GPU}": 4}}
    quota = make("v1", "ResourceQuota", "q", "ml", spec={"hard": limit}, status=status)
    row = plan([*CLUSTER, quota], submit=[manifest("Job", 3)]).row("new", "still_waiting")
    assert pick(row, "pods_starting", "most_gpus") == (1, 4)
    assert "ResourceQuota q" in row["message"]


def test_submitted_work_comes_after_what_waits_unless_its_class_is_higher(plan):
    cluster = [
        node(),
        pod("holder", 8, priority=1000),
        priority_class("high", 100),
        *job("none", gpus=8),
    ]
    found = plan(cluster, "--remove ml/holder", [manifest("Job", 1, pods(8))])
    assert found.outcomes == {"job": "starts", "new": "waiting_for_gpus"}
    found = plan(
        cluster, "--remove ml/holder", [manifest("Job", 1, pods(8, priorityClassName="high"))]
    )
    assert found.outcomes == {"job": "waiting_for_gpus", "new": "starts"}


@pytest.mark.parametrize(
    ("work", "outcome"),
    [
        (manifest("Job", 1, suspend=True), "suspended"),
        (manifest("Job", 1, metadata={"namespace": "absent"}), "refused"),
        (manifest("Job", 1, pods(priorityClassName="absent")), "refused"),
        (manifest("Job", 1, pods(schedulerName="other")), "not_judged?"),
        (manifest("Deployment", 1, metadata=KUEUE_QUEUE, paused=True), "suspended"),
        (manifest("VolcanoJob", 1, priorityClassName="absent"), "refused"),
        (manifest("Job", 1, pods(nodeSelector={"status": "ready"})), "no_matching_node"),
        (manifest("VolcanoJob", 1, volumes=[{"volumeClaimName": "a"}]), "volume_unavailable"),
        (manifest("Job", 1, pods(nodeSelector={"zone": "none"})), "no_matching_node"),
        (manifest("Pod", 1, pods(8, nodeName="n1")), "waiting_for_gpus"),
        (
            manifest(
                "Job", 1, pods(volumes=[{"name": "a", "persistentVolumeClaim": {"claimName": "a"}}])
            ),
            "volume_unavailable",
        ),
    ],
)
def test_what_would_hold_submitted_work_back(plan, work, outcome):
    cluster = [*CLUSTER, make("v1", "Namespace", "ml"), priority_class("low", 1)]
    cluster += [*queue("volcano"), make("v1", "PersistentVolumeClaim", "other", "ml")]
    assert plan(cluster, submit=[work]).outcomes == {"new": outcome}


def test_a_toleration_that_only_some_clusters_add_is_not_relied_on(plan):
    cluster = [node(taints=[{"key": GPU, "effect": "NoSchedule"}])]
    assert plan(cluster, submit=[manifest("Job", 1)]).outcomes == {"new": "not_judged?"}
    tolerant = pods(tolerations=[{"key": GPU, "operator": "Exists"}])
    assert plan(cluster, submit=[manifest("Job", 1, tolerant)]).outcomes == {"new": "starts"}


def test_a_file_as_people_save_it_gives_the_same_plan(tmp_path):
    work = manifest("Job", 2)
    del work["metadata"]["namespace"]
    service = {"apiVersion": "v1", "kind": "Service", "metadata": {"name": "new"}}
    text = "# A job\n---\n" + yaml.safe_dump_all([service, work]) + "---\n"
    listed = json.dumps({"apiVersion": "v1", "kind": "List", "items": [service, work]}, indent=1)
    dump, answers = write_dump(tmp_path / "dump.json", *CLUSTER), set()
    for saved in (
        text.encode(),
        text.replace("\n", "\r\n").encode("utf-8-sig"),
        listed.encode("utf-16"),
    ):
        (tmp_path / "work").write_bytes(saved)
        answers.add(call("plan", "--from", dump, "--submit", tmp_path / "work", "-n", "ml").stdout)
    [answer] = answers
    assert answer.startswith("Starts (1)\n  ml/new (Job, 2 pods, 8 GPUs)")
    assert "no account of the submitted Service" in answer


@pytest.mark.parametrize(
    ("written", "words"),
    [
        ("", "holds no work"),
        ("a: [", "not valid YAML"),
        ("name: job", "no apiVersion and kind"),
        (manifest("Job", 1) | {"kind": "CronJob"}, "cannot create a CronJob"),
        (manifest("Job", 1) | {"metadata": {}}, "no metadata.name"),
        (manifest("Job", 1) | {"spec": {}}, "has no containers"),
        (manifest("Job", 1, pods("four")), "four"),
        (manifest("Job", 1, pods(0.5)), "must be a whole number"),
        (with_resources(requests={GPU: 1}), "needs a limit of the same amount"),
        (with_resources(requests={GPU: 1}, limits={GPU: 2}), "needs a limit of the same amount"),
        (with_resources(requests={"cpu": 2}, limits={"cpu": 1}), "cpu is above its limit"),
        (with_resources(limit={GPU: 1}), "resources has no field limit"),
        (manifest("Job", 1, pods(0, resources={"limits": {GPU: 1}})), "in a container's resources"),
        (with_container(resource={"limits": {GPU: 1}}), "Did you mean resources?"),
        (with_container(limits={GPU: 1}), "it belongs in its resources"),
        (with_container(nodeSelector={"a": "b"}), "it belongs in the pod's spec"),
        (manifest("Job", 1, pods(nodeselector={"a": "b"})), "Did you mean nodeSelector?"),
        (manifest("Job", 1, tolerations=[]), "it belongs in the spec of its pod template"),
        (manifest("Job", 1, pods(restartPolicy="Always")), "must be Never or OnFailure"),
        (manifest("Job", 1) | {"apiVersion": "batch/v1beta1"}, "must be batch/v1"),
        (manifest("Job", 1, metadata={"name": "a" * 64}), "at most 63 characters"),
        (manifest("Deployment", 0), "holds no work with pods"),
        (manifest("Job", 1, metadata={"name": "My_Job"}), "only lower-case letters"),
        (manifest("Job", 1, metadata={"namespace": "a b"}), "cannot be the name of a namespace"),
        (manifest("VolcanoJob", 2, minAvailable=3), "minAvailable is above"),
        (manifest("RayJob", 1, metadata=KUEUE_QUEUE), "shutdownAfterJobFinishes"),
        (manifest("Deployment", "two"), "spec.replicas"),
        (manifest("Deployment", 10**9), "1 to 10000"),
        (manifest("RayJob", 1) | {"spec": {"clusterSelector": {"a": "b"}}}, "no rayClusterSpec"),
        (manifest("Pod", 1, metadata={"name": "holder"}), "or add --remove ml/holder"),
    ],
)
def test_a_file_that_cannot_be_submitted_gets_an_error_that_says_why(tmp_path, written, words):
    path = tmp_path / "work.yaml"
    path.write_text(written if isinstance(written, str) else yaml.safe_dump(written))
    dump = write_dump(tmp_path / "dump.json", *CLUSTER, *queue("kueue"))
    result = call("plan", "--from", dump, "--submit", path)
    assert (result.returncode, result.stdout) == (1, "")
    assert words in result.stderr


def test_work_can_be_submitted_in_place_of_itself(plan):
    cluster = [node(), *job("none", "new", 8, on=["n1"])]
    found = plan(cluster, "--remove ml/new", [manifest("Job", 1, pods(6))])
    assert found.outcomes == {"new": "starts"}
    assert found["ledger"][0]["after"]["allocated"] == 6


MOUNTS = pods(volumes=[{"name": "a", "persistentVolumeClaim": {"claimName": "a"}}])
COSCHEDULED = pods(4, {"labels": {"scheduling.x-k8s.io/pod-group": "g"}})


PREBUILT = {"labels": KUEUE_QUEUE["labels"] | {"kueue.x-k8s.io/prebuilt-workload-name": "a"}}


def autoscaling_under_kueue():
    work = manifest("RayJob", 1, metadata=KUEUE_QUEUE, shutdownAfterJobFinishes=True)
    work["spec"]["rayClusterSpec"]["enableInTreeAutoscaling"] = True
    return work


def after_another_job():
    work = manifest("JobSet", 1)
    [first] = work["spec"]["replicatedJobs"]
    awaited = [{"name": "w", "status": "Complete"}]
    work["spec"]["replicatedJobs"].append(first | {"name": "next", "dependsOn": awaited})
    return work


@pytest.mark.parametrize(
    ("documents", "words"),
    [
        ([manifest("RayJob", 1, metadata={"labels": {"volcano.sh/queue-name": "q"}})], "operator"),
        ([manifest("PyTorchJob", 1, runPolicy={"schedulingPolicy": {"queue": "q"}})], "operator"),
        ([manifest("VolcanoJob", 2, networkTopology={"mode": "hard"})], "network topology"),
        ([manifest("Job", 1, pods(4, KUEUE_QUEUE))], "no label of the job itself"),
        ([manifest("Job", 2, COSCHEDULED, KUEUE_QUEUE)], "pod-group"),
        ([manifest("Job", 1, managedBy="example.com/other")], "example.com/other"),
        ([make("trainer.kubeflow.org/v1alpha1", "TrainJob", "a"), manifest("Job", 1)], "TrainJob"),
        ([manifest("Job", 1, metadata=PREBUILT)], "its prebuilt Workload a"),
        ([autoscaling_under_kueue()], "a Ray cluster that autoscales"),
        ([manifest("JobSet", 1, managedBy="example.com/other")], "example.com/other"),
        ([manifest("PyTorchJob", 1, runPolicy={"managedBy": "example.com/other"})], "example.com"),
        ([after_another_job()], "wait for others to complete"),
        ([make("v1", "PersistentVolumeClaim", "a", "ml"), manifest("Job", 1, MOUNTS)], "new claim"),
        ([manifest("Job", 1, MOUNTS)], "persistentvolumeclaims cannot be read"),
        (
            [priority_class("high", 9), manifest("Job", 1, pods(priorityClassName="high"))],
            "the PriorityClass that comes with it",
        ),
    ],
)
def test_work_that_fits_is_promised_nothing_if_something_unseen_decides(plan, documents, words):
    cluster = [*CLUSTER, *queue("kueue", more={"memory": "1Ti"}), *queue("volcano")]
    cluster.append(priority_class("low", 1))
    row = plan(cluster, submit=documents).row("new", "uncertain")
    assert words in " ".join(row["unevaluated"])
    assert row["most_pods"] == 0


def test_a_volcano_gang_needs_the_minimum_of_each_task(plan):
    """Four of its pods fit, but only one of the two workers."""
    servers = {"name": "ps", "replicas": 3, "minAvailable": 1, "template": pods(0)}
    workers = {"name": "w", "replicas": 2, "template": pods(8)}
    work = manifest("VolcanoJob", 1, tasks=[servers, workers])
    cluster = [*CLUSTER, *queue("volcano")]
    assert plan(cluster, submit=[work]).row("new", "still_waiting")["pods_starting"] == 0
    assert plan(cluster, "--remove ml/holder", [work]).outcomes == {"new": "starts"}


@pytest.mark.parametrize(("minimum", "starting"), [(None, 3), ("4", 0)])
def test_kai_takes_a_job_as_a_gang_only_if_it_states_a_minimum(plan, minimum, starting):
    template = pods(4, {"labels": {"kai.scheduler/queue": "q"}}, schedulerName="kai-scheduler")
    marks = {"annotations": {"kai.scheduler/batch-min-member": minimum}}
    cluster = [*CLUSTER, priority_class("train", 50), *queue("kai")]
    row = plan(cluster, submit=[manifest("Job", 4, template, marks)]).row("new", "still_waiting")
    assert pick(row, "reason", "pods_starting") == ("waiting_for_gpus", starting)


def test_a_job_can_spread_its_pods_by_the_label_that_its_controller_adds(plan):
    host = "kubernetes.io/hostname"
    term = {"topologyKey": host, "labelSelector": {"matchLabels": {"job-name": "new"}}}
    apart = {"podAntiAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": [term]}}
    nodes = [node(name, labels={host: name}) for name in ("n1", "n2")]
    found = plan(nodes, submit=[manifest("Job", 3, pods(1, affinity=apart))])
    assert pick(found.row("new", "still_waiting"), "reason", "most_pods") == ("placement_rules", 2)


def test_rays_workers_and_its_autoscaler_are_counted_as_kuberay_does(plan):
    work = manifest("RayJob", 5, submissionMode="HTTPMode")
    cluster = work["spec"]["rayClusterSpec"]
    cluster["workerGroupSpecs"][0]["maxReplicas"] = 2
    cluster["workerGroupSpecs"].append({"replicas": 9, "suspend": True, "template": pods()})
    one_cpu = [node(capacity={GPU: 8, "cpu": 1})]  # The head takes all of it.
    assert pick(plan(one_cpu, submit=[work]).row("new", "starts"), "pods", "gpus") == (3, 8)
    cluster["enableInTreeAutoscaling"] = True
    assert plan(one_cpu, submit=[work]).row("new", "still_waiting")["pods_starting"] == 2
    cluster["autoscalerOptions"] = {"resources": {"limits": {"cpu": 0}}}
    assert plan(one_cpu, submit=[work]).outcomes == {"new": "starts"}


def test_what_a_chart_has_beside_its_work_is_no_obstacle(plan):
    unused = manifest("Deployment", 0, metadata={"name": "unused"})
    schema = {"versions": [{"schema": {"properties": {"containers": {"type": "array"}}}}]}
    definition = make("apiextensions.k8s.io/v1", "CustomResourceDefinition", "a", spec=schema)
    found = plan(CLUSTER, submit=[definition, unused, manifest("Job", 1)])
    assert found.outcomes == {"new": "starts"}


def test_a_key_with_no_value_is_read_as_absent(plan):
    template = pods(4, initContainers=None, hostNetwork=None)
    template["spec"]["containers"].append({"name": "logs", "resources": None})
    assert plan(CLUSTER, submit=[manifest("Job", 1, template)]).row("new", "starts")["gpus"] == 4


def test_a_pod_that_names_its_node_passes_a_cordon(plan):
    work = manifest("Pod", 1, pods(4, nodeName="n1"))
    assert plan([node(unschedulable=True)], submit=[work]).outcomes == {"new": "starts"}
