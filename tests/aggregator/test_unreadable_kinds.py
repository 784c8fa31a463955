"""An older role or dump lacks the newer kinds, and a scheduler's objects can be refused."""

import time

import pytest
import urllib3
from msgspec.structs import replace

from gputally.analysis import join
from gputally.config.settings import Config
from gputally.kube.client import ApiClient
from gputally.kube.controllers import REPLICA_SETS
from gputally.kube.events import EVENTS
from gputally.kube.kinds import read_header
from gputally.kube.views import ApiView, list_once
from gputally.kube.watch import EVERYWHERE
from gputally.schedulers.assembly import KINDS, assemble
from gputally.sim.store import address_of
from tests.support.asking import Dump, answer, call, pick
from tests.support.lifecycle import (
    ago,
    bad_image,
    batch_job,
    controller,
    creating,
    of_deployment,
    warning,
)
from tests.support.objects import (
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
from tests.support.scrapes import until

NEWER = {kind.plural for kind in KINDS if kind.supplementary}
OBJECTS = [
    node(gpus=4),
    pod("runs"),
    bad_image("bad-image"),
    creating("mounts"),
    pod("web-abc-x", metadata=of_deployment("web")),
    pod("waits", on="", phase="Pending"),
    batch_job("podless"),
]


@pytest.fixture(params=["role", "dump"])
def older(request, tmp_path):
    if request.param == "dump":
        return Dump(tmp_path, OBJECTS).flags
    api = request.getfixturevalue("api")
    api.store.put(*OBJECTS)
    api.forbidden |= NEWER
    return ["--kubeconfig", api.kubeconfig]


def test_only_the_answers_that_need_a_newer_kind_are_uncertain(older):
    expected = {
        "runs": ("not_waiting", []),
        "bad-image": ("cannot_start", []),
        "waits": ("waiting_for_gpus", []),
        "mounts": ("not_waiting", ["its events, since events cannot be read"]),
        "podless": ("unknown", ["its events, since events cannot be read"]),
        "web": ("not_waiting", ["its Deployment, since deployments.apps cannot be read"]),
    }
    for name, (reason, doubts) in expected.items():
        found = answer("why", f"ml/{name}", *older)
        assert pick(found, "reason", "unevaluated", "certain") == (reason, doubts, not doubts)
    assert call("queues", "--strict", *older).returncode == 0
    assert pick(answer("why", "ml/deploy/absent", *older), "reason", "certain") == (
        "unknown",
        False,
    )
    assert "deployments.apps" in call("why", "ml/absent", *older).stderr


def test_the_doctor_warns_of_an_older_role_and_names_what_to_grant(api):
    api.store.put(node())
    api.forbidden |= NEWER
    checks = answer("doctor", "cluster", "--kubeconfig", api.kubeconfig)["checks"]
    [role] = [check for check in checks if check["name"] == "RBAC"]
    assert role["status"] == "warning"
    assert all(
        kind.resource in role["fix"] for kind in KINDS if kind.supplementary and not kind.optional
    )


def test_an_aggregator_with_an_older_role_is_well_and_quiet(api, aggregator):
    api.store.put(node(), creating("job"), warning("Pod", "job", "FailedMount", "no", age=-1e9))
    api.forbidden |= NEWER
    server = aggregator("--kubeconfig", api.kubeconfig)
    scrape = server.until(lambda scrape: scrape.find("pool_gpus"))
    assert scrape.value("source_up", source="api_server") == 1
    until(lambda: sum("/events?" in request for request in list(api.requests)) >= 3)
    assert server.log.count("cannot watch events") == 2  # once for each of the two watches
    api.forbidden.clear()
    until(lambda: answer("why", "job", "--server", server.url)["reason"] == "cannot_start")
    assert answer("why", "ml/pod/job", "--server", server.url)["kind"] == "Pod"


def test_the_server_leaves_out_events_and_replica_sets_of_no_interest(api):
    kept = warning("Pod", "job", "FailedMount", "no secret")
    normal = warning("Pod", "other", "FailedMount", "") | {"type": "Normal"}
    of_a_deployment = {"labels": {"pod-template-hash": "abc"}}
    api.store.put(kept, normal, warning("Pod", "job", "Unhealthy", "probe failed"))
    api.store.put(controller("ReplicaSet", "bare"))
    api.store.put(controller("ReplicaSet", "web-abc", metadata=of_a_deployment))
    # These keep every object that arrives, so only the server can have left one out.
    kinds = [replace(kind, decode=read_header) for kind in (EVENTS, REPLICA_SETS)]
    listings = list_once(ApiClient(api.kubeconfig), dict.fromkeys(kinds, EVERYWHERE))
    names = [item.metadata.name for listing in listings.values() for item in listing.items]
    assert names == [kept["metadata"]["name"], "bare"]


def test_a_job_of_a_scheduler_that_cannot_be_read_is_not_said_to_be_absent(api):
    api.store.put(node(), *kueue_queue("q", quota(0)), workload("job", "q"))
    api.forbidden.add("workloads")
    found = answer("why", "ml/job", "--kubeconfig", api.kubeconfig)
    doubt = "Kueue's objects, which cannot be read"
    assert pick(found, "reason", "certain", "unevaluated") == ("unknown", False, [doubt])


def test_cards_stay_stranded_while_the_work_that_strands_them_cannot_be_seen(api):
    metadata = in_group("g") | owned_by("Job", "job") | {"creationTimestamp": ago(0)}
    api.store.put(
        *(node(name, 2) for name in ("n1", "n2")),
        *(pod(f"on-{name}", on=name) for name in ("n1", "n2")),
        volcano_queue("q"),
        pod_group("g", "q", "Inqueue", minMember=1, metadata={"creationTimestamp": ago(0)}),
        pod("job-0", 2, on="", phase="Pending", metadata=metadata),
    )
    memory, stranded = join.JoinMemory(), []
    for forbidden in (set(), {"podgroups"}, {"podgroups"}, set()):
        api.forbidden = forbidden
        if len(stranded) == 3:
            api.store.delete(address_of(pod("job-0")))
        listings = list_once(ApiClient(api.kubeconfig), dict.fromkeys(KINDS, EVERYWHERE))
        cluster = assemble(ApiView(time.time(), listings), 120)
        memory, joined = join.step(memory, cluster, None, Config(), cluster.now)
        stranded.append(joined.fleet.accounts.pools[0].states["stranded"])
    assert stranded == [2, 2, 2, 0]


IDLE_HOLDER = """
nodes:
  - name: n1
    cards: [{profile: t4}]
    pods: [{namespace: ml, name: notebook, containers: [{devices: [$gpu0]}]}]
"""


def test_what_would_start_is_unknown_while_a_scheduler_cannot_be_read(api, exporter, aggregator):
    source = exporter(IDLE_HOLDER)
    api.store.put(node(gpus=1), bad_image("notebook"), volcano_queue("q"))
    api.forbidden.add("podgroups")
    flags = ("--kubeconfig", api.kubeconfig, "--exporter", source.url)
    server = aggregator(*flags, config="idle: {window_seconds: 1}")
    row = until(lambda: server.items("idle").get("notebook"))
    assert pick(row, "would_start_count", "stuck_gpus") == (None, 1)
    assert answer("idle", "--server", server.url)[0]["would_start_count"] is None
    assert ",unknown," in call("idle", "--server", server.url, "-o", "csv").stdout.split()[-1]
    released = urllib3.request(
        "GET", f"{server.url}/api/v1/idle", headers={"User-Agent": "gputally/0.1.0"}
    )
    assert released.json()["items"][0]["would_start_count"] == 0
