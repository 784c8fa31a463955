"""List-and-watch, through the running aggregator."""

import pytest

from gputally.kube.owners import OWNER_KINDS
from gputally.sim.store import address_of
from tests.support.asking import call
from tests.support.commands import rows, run
from tests.support.objects import (
    in_group,
    kueue_queue,
    make,
    node,
    owned_by,
    pod,
    pod_group,
    quota,
    volcano_queue,
    workload,
)
from tests.support.scrapes import until


@pytest.fixture
def watching(api, aggregator):
    api.store.put(node())
    return lambda **options: aggregator("--kubeconfig", api.kubeconfig, **options)


def held(queue, gpus):
    return lambda scrape: scrape.value("queue_gpus", queue=queue, state="unmeasured") == gpus


def lists_of_pods(api):
    return [
        request
        for request in list(api.requests)
        if "/pods?limit" in request and "watch" not in request
    ]


def test_a_long_list_is_paged_and_then_only_watched(api, watching):
    api.store.put(*(pod(f"cpu-{n}", requests={"cpu": 1}) for n in range(1100)), pod("z", 2))
    server = watching()
    server.until(held("ml", 2))
    api.store.put(pod("y", 1))
    server.until(held("ml", 3))
    api.store.delete(address_of(pod("z")))
    server.until(held("ml", 1))
    assert len(lists_of_pods(api)) == 3


def test_a_bookmark_spares_a_list_after_a_reconnect(api, watching):
    api.store.put(pod("a"))
    server = watching()
    server.until(held("ml", 1))
    api.store.put(node("n2"))
    server.after(10)  # a bookmark now carries the pods' watch past that change
    api.down = True
    server.until(lambda scrape: "pods" in server.log)
    api.store.compact()
    api.down = False
    api.store.put(pod("b"))
    server.until(held("ml", 2))
    assert len(lists_of_pods(api)) == 1


def test_an_expired_watch_lists_again_and_never_shows_a_gap(api, watching):
    api.store.put(pod("a", 2), pod("gone", 1))
    server = watching()
    server.until(held("ml", 3))
    api.down = True
    scrape = server.until(
        lambda scrape: "pods" in server.log and scrape.value("cluster_view_age_seconds")
    )
    assert held("ml", 3)(scrape)
    api.store.delete(address_of(pod("gone")))
    api.store.compact()
    api.down = False
    assert held("ml", 2)(server.until(lambda scrape: not held("ml", 3)(scrape)))
    assert len(lists_of_pods(api)) == 2


def test_a_view_too_old_is_withdrawn_and_comes_back(api, watching):
    api.store.put(pod("a"))
    server = watching(config="max_view_age_seconds: 1")
    server.until(held("ml", 1))
    api.down = True
    # Each watch notices by itself, so the queues can go a cycle before the ledger.
    scrape = server.until(lambda scrape: not scrape.find("pool_gpus"))
    assert scrape.find("queue_gpus") == []
    assert scrape.value("cluster_view_age_seconds") > 1
    assert scrape.value("source_up", source="api_server") == 0
    statuses = [server.get(path).status for path in ("/healthz", "/readyz", "/api/v1/queues")]
    assert statuses == [200, 503, 503]
    assert "cannot reach the API server" in call("queues", "--server", server.url).stderr
    api.down = False
    server.until(lambda s: held("ml", 1)(s) and s.value("cluster_view_age_seconds") == 0)


def test_no_ledger_before_the_first_sync(api, watching):
    api.forbidden.add("pods")
    server = watching()
    scrape = server.after(2)
    assert scrape.find("pool_gpus") == []
    assert "pods is forbidden" in server.get("/readyz").data.decode()
    api.forbidden.clear()
    server.until(lambda scrape: scrape.value("pool_gpus", state="free") == 8)


def test_a_rotated_token_is_picked_up(api, watching):
    server = watching()
    server.until(lambda scrape: scrape.find("pool_gpus"))
    api.down = True
    until(lambda: "pods" in server.log)
    api.token = "rotated"
    api.write_kubeconfig(api.kubeconfig)
    api.down = False
    api.store.put(pod("a"))
    assert held("ml", 1)(server.until(lambda scrape: scrape.find("queue_gpus")))
    assert "rotated" not in server.log


@pytest.mark.parametrize("version", ["kueue.x-k8s.io/v1beta2", "kueue.x-k8s.io/v1beta1"])
def test_crds_that_appear_later_are_read(api, watching, version):
    api.forbidden.add("podgroups")  # no rule for a CRD that is not installed is no fault
    server = watching()
    scrape = server.until(lambda scrape: scrape.find("pool_gpus"))
    sources = {"api_server", "config", "discovery", "exporters"}
    assert set(scrape.by("source_up", "source")) == sources
    api.store.put(*kueue_queue("q", quota(4), version), workload("w", "q", version=version))
    scrape = server.until(lambda scrape: scrape.value("queue_pending_workloads", queue="q"))
    assert scrape.value("queue_guaranteed_gpus", queue="q") == 4
    assert scrape.value("source_up", source="kueue") == 1


def test_a_scheduler_that_cannot_be_read_takes_only_its_own_figures(api, watching):
    api.store.put(*kueue_queue("k", quota(4)), volcano_queue("v"), pod("a", metadata=in_group("g")))
    api.forbidden.add("podgroups")
    scrape = watching().until(lambda scrape: scrape.find("pool_gpus"))
    assert scrape.value("source_up", source="volcano") == 0
    assert list(scrape.by("queue_info", "scheduler")) == ["kueue"]  # its pod is not called unqueued
    assert scrape.value("pool_gpus", state="unmeasured") == 1


def test_a_malformed_object_is_skipped_and_counted(api, watching):
    api.store.put(pod("good"), pod("bad", "many"))
    server = watching()
    assert server.until(held("ml", 1)).value("malformed_objects_total", resource="pods") == 1
    api.store.put(make("v1", "Pod", "worse", "ml", spec={"containers": 7}), pod("better"))
    assert server.until(held("ml", 2)).value("malformed_objects_total", resource="pods") == 2


def test_an_emptied_queue_reads_zero_and_a_deleted_one_goes(api, watching):
    queue = volcano_queue("q", {"state": "Open", "allocated": {"nvidia.com/gpu": 2}})
    api.store.put(queue, pod_group("g", "q", "Running"), pod("a", 2, metadata=in_group("g")))
    server = watching()
    server.until(held("q", 2))
    api.store.put(pod("a", 2, phase="Succeeded", metadata=in_group("g")))
    scrape = server.until(held("q", 0))
    assert scrape.value("queue_busy_gpus") == scrape.value("queue_pending_workloads") == 0
    api.store.delete(address_of(queue))
    server.until(lambda scrape: 'queue="q"' not in scrape.text)


def test_scrapes_and_pages_cause_no_request(api, aggregator):
    groups = (*kueue_queue("k", quota(1)), volcano_queue("v"))
    api.store.put(node(), *groups)
    api.store.served |= {"batch.volcano.sh/v1alpha1", "resource.k8s.io/v1"}
    api.store.served |= {"scheduling.run.ai/v2", "scheduling.run.ai/v2alpha2"}
    api.store.served |= {"scheduling.koordinator.sh/v1alpha1"}
    api.store.served |= {f"{kind.group}/{kind.versions[0]}" for kind in OWNER_KINDS}

    def lists():  # Watches are renewed when they end, whatever is asked of the aggregator.
        return [request for request in list(api.requests) if "watch=true" not in request]

    server = aggregator("--kubeconfig", api.kubeconfig)
    server.until(lambda scrape: scrape.find("pool_gpus"))
    server.after(4)
    before = lists()
    for _ in range(20):
        server.get("/metrics"), server.get("/api/v1/queues")
    server.after(4)
    assert lists() == before


def test_workloads_are_named_by_their_top_owner(api, watching):
    replica = owned_by("ReplicaSet", "web-5d9c") | {"labels": {"pod-template-hash": "5d9c"}}
    named = owned_by("RayCluster", "ray-x") | {
        "annotations": {"kueue.x-k8s.io/workload": "job-ray"}
    }
    api.store.put(
        pod("web-5d9c-a", metadata=replica),
        pod("nightly-1-a", metadata=owned_by("Job", "nightly-1")),
        make("batch/v1", "Job", "nightly-1", "ml", owned_by("CronJob", "nightly")),
        pod("bare"),
        *kueue_queue("k", quota(4)),
        pod("ray-head", metadata=named),
        workload("ray", "k", conditions=["Admitted"], metadata=owned_by("RayJob", "ray")),
        pod("set-w-0", metadata=owned_by("Job", "set-w")),
        make("batch/v1", "Job", "set-w", "ml", owned_by("JobSet", "set")),
        workload("set", "k", conditions=["Admitted"], metadata=owned_by("JobSet", "set")),
    )
    scrape = watching().until(lambda scrape: scrape.find("pod_info"))
    assert set(scrape.by("pod_info", "pod", "workload_kind", "workload")) == {
        ("web-5d9c-a", "Deployment", "web"),
        ("nightly-1-a", "CronJob", "nightly"),
        ("bare", "Pod", "bare"),
        ("ray-head", "RayJob", "ray"),
        ("set-w-0", "JobSet", "set"),
    }
    assert set(scrape.by("pod_queue_info", "pod", queue="k")) == {"ray-head", "set-w-0"}


def test_the_terminal_commands_read_a_kubeconfig(api):
    api.store.put(node(), pod("a", 2))
    assert rows("queues", "--kubeconfig", api.kubeconfig)["ml"]["allocated_gpus"] == 2
    assert "unknown" in run("pools", KUBECONFIG=str(api.kubeconfig)).stdout
    api.down = True
    result = run("pools", "--kubeconfig", api.kubeconfig)
    assert (result.returncode, result.stdout) == (1, "")
    assert "cannot reach the API server" in result.stderr
