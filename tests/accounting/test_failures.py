"""Work that has failed, or that has a node and does not run."""

import pytest

from gputally.sim.manifests import volcano_job
from tests.support import schedulers
from tests.support.asking import Dump, pick
from tests.support.lifecycle import (
    RUNNING,
    ago,
    bad_image,
    batch_job,
    cluster,
    condition,
    container,
    controller,
    creating,
    deleted,
    ended,
    failed_pod,
    of_deployment,
    pod_with,
    waiting,
    warning,
)
from tests.support.objects import (
    kueue_queue,
    node,
    owned_by,
    pod,
    quota,
    template,
    volcano_queue,
    workload,
)

OF_JOB = owned_by("Job", "job")
BACKOFF_LIMIT = {"conditions": [condition("Failed", "BackoffLimitExceeded")], "failed": 2}
COMPLETE = {"conditions": [condition("Complete", "CompletionsReached")]}


def why(folder, *items, name="job", gpus=8):
    return Dump(folder, [*cluster(gpus), *items]).why(name)


@pytest.mark.parametrize(
    ("status", "words"),
    [
        (container(waiting("ErrImagePull", "no such host")), "no such host"),
        (container(waiting("InvalidImageName")), "InvalidImageName"),
        (container(waiting("CreateContainerConfigError", 'secret "hf" not found')), '"hf"'),
        (container(waiting("AReasonOfALaterRelease")), "AReasonOfALaterRelease"),
        (container(waiting("CrashLoopBackOff"), 4, ended(137, "OOMKilled")), "137, OOMKilled"),
        (container(ended(1), 3), "restarted 3 times"),
        (container(ended(0, "Completed"), 3), "code 0"),
    ],
)
def test_a_container_that_does_not_run_is_named(tmp_path, status, words):
    answer = why(tmp_path, pod_with("job", status))
    assert pick(answer, "reason", "certain", "waiting_gpus") == ("cannot_start", True, 0)
    assert words in answer["message"]


@pytest.mark.parametrize(
    ("init", "reason"),
    [
        (container(waiting("CrashLoopBackOff"), 2, ended(1), "fetch"), "cannot_start"),
        (container(RUNNING, name="fetch"), "not_waiting"),
        (container(ended(0, "Completed"), 2, name="fetch"), "not_waiting"),
    ],
)
def test_init_containers_count(tmp_path, init, reason):
    main, status = container(waiting("PodInitializing")), {"initContainerStatuses": [init]}
    assert why(tmp_path, pod_with("job", main, phase="Pending", status=status))["reason"] == reason


def test_work_runs_beside_a_crashing_container_that_has_no_gpu(tmp_path):
    logs = container(waiting("CrashLoopBackOff"), 9, ended(1), "logs")
    answer = why(tmp_path, pod_with("job", container(RUNNING), logs))
    assert answer["reason"] == "not_waiting"
    assert "container logs exited" in answer["message"]


def test_a_sidecar_can_keep_the_pod_of_dead_work(tmp_path):
    proxy = container(RUNNING, name="proxy")
    kept = pod_with("job", container(ended(1)), proxy, restartPolicy="Never")
    assert why(tmp_path, kept)["reason"] == "cannot_start"


SANDBOX_MADE = {"conditions": [condition("PodReadyToStartContainers", "")]}


@pytest.mark.parametrize(
    ("event", "status", "reason"),
    [
        (warning("Pod", "job", "FailedMount", "no secret"), None, "cannot_start"),
        (warning("Pod", "job", "FailedPrepareDynamicResources", "no driver"), None, "cannot_start"),
        (warning("Pod", "job", "FailedMount", "no secret"), SANDBOX_MADE, "not_waiting"),
        (warning("Pod", "job", "FailedMount", "no secret", age=3000), None, "not_waiting"),
        (warning("Pod", "job", "FailedMount", "no secret", uid="earlier"), None, "not_waiting"),
        (warning("Pod", "job", "MissingClusterDNS", "harmless"), None, "not_waiting"),
    ],
)
def test_only_a_present_warning_keeps_a_new_pod_from_starting(tmp_path, event, status, reason):
    answer = why(tmp_path, creating("job", status=status), event)
    assert pick(answer, "reason", "certain") == (reason, True)
    assert (event["message"] in answer["message"]) == (reason == "cannot_start")


@pytest.mark.parametrize(("seconds", "certain"), [(60, True), (3600, False)])
def test_a_long_setup_that_no_warning_explains_is_not_certain(tmp_path, seconds, certain):
    bound = condition("PodScheduled", "") | {"lastTransitionTime": ago(seconds)}
    answer = why(tmp_path, creating("job", status={"conditions": [bound]}))
    assert pick(answer, "reason", "certain") == ("not_waiting", certain)


def test_a_pod_cannot_start_on_a_node_that_is_down(tmp_path):
    answer = why(tmp_path, node("n2", ready=False), creating("job", on="n2"))
    assert answer["reason"] == "cannot_start"
    assert "n2 is not ready" in answer["message"]


@pytest.mark.parametrize(("seconds", "is_stuck"), [(-30, False), (60, False), (7200, True)])
def test_a_pod_is_stuck_terminating_only_well_after_its_grace(tmp_path, seconds, is_stuck):
    assert ("is stuck on n1" in why(tmp_path, deleted("job", seconds))["message"]) == is_stuck


@pytest.mark.parametrize(
    ("reason", "words"),
    [
        ("UnexpectedAdmissionError", "kubelet of n1 refused"),
        ("OutOfnvidia.com/gpu", "kubelet of n1 refused"),
        ("Evicted", "ended on n1: Evicted"),
    ],
)
def test_the_kubelets_verdict_is_a_failure(tmp_path, reason, words):
    answer = why(tmp_path, pod_with("job", phase="Failed", status={"reason": reason}))
    assert pick(answer, "reason", "certain") == ("failed", True)
    assert words in answer["message"]


@pytest.mark.parametrize(
    ("status", "pods", "reason"),
    [
        (BACKOFF_LIMIT, [], "failed"),
        (
            {"conditions": [condition("FailureTarget", "DeadlineExceeded")]},
            [pod("job-b", metadata=OF_JOB)],
            "failed",
        ),
        ({"failed": 1}, [failed_pod("job-a", metadata=OF_JOB)], "cannot_start"),
        (COMPLETE, [failed_pod("job-a", metadata=OF_JOB)], "not_waiting"),
        (
            {"failed": 1, "active": 1},
            [failed_pod("job-a", metadata=OF_JOB), pod("job-b", metadata=OF_JOB)],
            "not_waiting",
        ),
    ],
)
def test_a_job_has_the_last_word_on_its_pods(tmp_path, status, pods, reason):
    answer = why(tmp_path, batch_job("job", status=status), *pods)
    assert pick(answer, "reason", "certain") == (reason, True)


def test_a_pod_that_is_named_is_judged_alone(tmp_path):
    pods = [failed_pod("a", metadata=OF_JOB), pod("b", metadata=OF_JOB)]
    dump = Dump(tmp_path, [*cluster(), *pods, bad_image("c", metadata=OF_JOB)])
    reasons = [dump.why(name)["reason"] for name in ("a", "b", "c", "job")]
    assert reasons == ["failed", "not_waiting", "cannot_start", "cannot_start"]


@pytest.mark.parametrize(
    ("earlier", "later", "reason"),
    [(BACKOFF_LIMIT, COMPLETE, "not_waiting"), (COMPLETE, BACKOFF_LIMIT, "failed")],
)
def test_a_cron_job_is_judged_by_its_last_run(tmp_path, earlier, later, reason):
    runs = [
        batch_job(
            name, status=status, metadata=owned_by("CronJob", "job") | {"creationTimestamp": at}
        )
        for name, status, at in (("job-9", earlier, ago(7200)), ("job-10", later, ago(60)))
    ]
    assert why(tmp_path, *runs)["reason"] == reason


def test_an_unwatched_kind_with_mixed_endings_has_not_failed_for_certain(tmp_path):
    owner = owned_by("MPIJob", "job")
    worker = failed_pod("worker", metadata=owner)
    assert pick(why(tmp_path, worker), "reason", "certain") == ("failed", True)
    launcher = pod_with("launcher", phase="Succeeded", metadata=owner)
    assert pick(why(tmp_path, worker, launcher), "reason", "certain") == ("failed", False)


def test_a_deployment_scaled_to_zero_has_not_failed_for_an_old_eviction(tmp_path):
    evicted = failed_pod("job-abc-x", metadata=of_deployment("job"))
    answer = why(tmp_path, controller("Deployment", "job", replicas=0), evicted)
    assert answer["message"] == "It is not waiting: it is scaled to zero."


@pytest.mark.parametrize("scheduler", ["kueue", "volcano", "kai"])
def test_queued_work_that_cannot_start_holds_gpus_and_waits_for_none(tmp_path, scheduler):
    *records, own_pod = schedulers.job(scheduler, on=["n1"])
    own_pod["status"] = bad_image("any")["status"]
    dump = Dump(tmp_path, [*cluster(), *schedulers.queue(scheduler), *records, own_pod])
    assert pick(dump.why(), "reason", "queue") == ("cannot_start", "q")
    assert pick(dump.queues()["q"], "allocated_gpus", "waiting_gpus") == (1, 0)


def test_no_start_is_promised_to_the_sibling_of_a_broken_pod(tmp_path):
    sibling = pod("job-b", on="", phase="Pending", metadata=OF_JOB)
    pods = [bad_image("job-a", metadata=OF_JOB), sibling, pod("other")]
    answer = why(tmp_path, *pods, gpus=2)
    assert pick(answer, "reason", "also", "options") == ("cannot_start", ["waiting_for_gpus"], [])


def test_a_remedy_ends_a_broken_pod_first_and_says_that_it_is_stuck(tmp_path):
    pods = [bad_image("broken"), pod("a"), pod("z"), pod("job", on="", phase="Pending")]
    answer = why(tmp_path, *pods, gpus=3)
    assert answer["options"][0]["changes"][0]["targets"] == ["ml/broken"]
    assert "ml/broken is stuck" in answer["remedy"]


@pytest.mark.parametrize(("end", "reason"), [("Failed", "failed"), ("Succeeded", "not_waiting")])
def test_kueue_knows_how_a_job_of_an_unwatched_kind_ended(tmp_path, end, reason):
    record = workload("job", "q", metadata=owned_by("PyTorchJob", "job"))
    record["status"]["conditions"] = [condition("Finished", end)]
    worker = failed_pod("worker", metadata=owned_by("PyTorchJob", "job"))
    answer = why(tmp_path, *kueue_queue("q", quota(8)), record, worker)
    assert pick(answer, "reason", "certain") == (reason, True)


@pytest.mark.parametrize(("end", "reason"), [("Failed", "failed"), ("Completed", "not_waiting")])
def test_a_volcano_job_says_how_it_ended(tmp_path, end, reason):
    status = {"state": {"phase": end}}
    job = volcano_job("job", "ml", queue="q", template=template(), count=1, status=status)
    assert pick(why(tmp_path, volcano_queue("q"), job), "reason", "certain") == (reason, True)
