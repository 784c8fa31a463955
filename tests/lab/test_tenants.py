"""The console for tenants, with a real API server's tokens and roles."""

import ctypes
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path

import pytest

from gputally.sim.manifests import manifest
from tests.lab.lab import eventually
from tests.support import walk
from tests.support.chart import render
from tests.support.commands import GPUTALLY
from tests.support.prometheus import Prometheus
from tests.support.walk import Work, get

pytestmark = pytest.mark.xdist_group("lab")

URL = "http://127.0.0.1:9431"
CACHE_SECONDS = 2
POOL = "kubernetes.io/hostname=lab"
# The other tenants' namespaces, workloads, pods and label, and the cost of `serving`'s two cards.
SECRETS = (
    *("serving", "notebooks", "data/", "dev/", "rerank", "translate", "prepare", "stray"),
    *(r"\bchat\b", r"\bembed\b", r"\bbob\b", "zebra", walk.cost(15.54)),
)


@contextmanager
def in_the_labs_network(lab):
    """This moves only the calling thread, and the programs that it starts."""

    def enter(namespace):
        assert ctypes.CDLL(None).setns(namespace.fileno(), 0) == 0

    pid = lab.run("init-pid").strip()
    here, there = (Path(f"/proc/{process}/ns/net") for process in ("thread-self", pid))
    with here.open() as ours, there.open() as theirs:
        enter(theirs)
        try:
            yield
        finally:
            enter(ours)


@pytest.fixture(scope="module")
def lab(started, tmp_path_factory):
    """Adds an aggregator that has only the role which the chart gives it."""
    lab, folder = started.lab, tmp_path_factory.mktemp("history")
    chart = render(release="tenants", access={"tokenSecret": "t"}, tenants={"enabled": True})
    rules = chart["ClusterRole/tenants-gputally-aggregator"]["rules"]
    lab.apply(
        manifest("rbac.authorization.k8s.io/v1", "ClusterRole", "console", rules=rules),
        manifest("v1", "ServiceAccount", "console", "monitoring"),
    )
    with ExitStack() as stack:
        binding = ("clusterrolebinding", "console")
        lab.kubectl(
            "create", *binding, "--clusterrole=console", "--serviceaccount=monitoring:console"
        )
        stack.callback(lab.kubectl, "delete", *binding)
        lab.kubectl("label", "namespace", "serving", "team=zebra")
        stack.callback(lab.kubectl, "label", "namespace", "serving", "team-")
        config = lab.write("tenants.yaml", walk.configuration("", POOL))
        lab.start(
            *("tenants", GPUTALLY, "aggregator", "--interval=1", "--listen=127.0.0.1:9431"),
            *("--tenants", f"--tenant-cache={CACHE_SECONDS}", "--tenant-audience=gputally"),
            *(f"--config={config}", f"--kubeconfig={lab.kubeconfig('monitoring', 'console')}"),
        )
        stack.callback(lab.run, "svc", "stop", "tenants")
        eventually(lambda: lab.log("tenants"), lambda log: "serving on" in log)
        stack.enter_context(in_the_labs_network(lab))
        operator = token(lab, "monitoring", "console")

        def read(path):
            return get(URL + path, operator).data.decode()

        eventually(lambda: read("/api/v1/workloads"), lambda text: "rerank" in text)
        exporter = get("http://10.99.0.1:9420/metrics").data.decode()
        walk.load_history(folder, aggregator=read("/metrics"), exporter=exporter)
        prometheus = stack.enter_context(Prometheus(folder))
        lab.write("tenants.yaml", walk.configuration(prometheus.url, POOL))
        eventually(lambda: read("/report?since=1h"), lambda text: "prometheus.url" not in text)
        yield lab
    assert "Traceback" not in lab.log("tenants")
    assert "eyJ" not in lab.log("tenants")  # Every such token begins so.


def token(lab, namespace, account, audience="gputally"):
    flags = [f"--audience={audience}"] if audience else []
    return lab.kubectl("create", "token", "-n", namespace, account, *flags).strip()


@contextmanager
def may_view(lab, namespace, subject):
    lab.kubectl("-n", namespace, "create", "role", "tenant", "--verb=list", "--resource=pods")
    lab.kubectl("-n", namespace, "create", "rolebinding", "tenant", "--role=tenant", subject)
    try:
        yield
    finally:
        lab.kubectl("-n", namespace, "delete", "rolebinding/tenant", "role/tenant")


def sees(bearer):
    reply = get(f"{URL}/api/v1/namespaces", bearer)
    return {row["name"] for row in reply.json()["items"]} if reply.status == 200 else reply.status


def test_no_route_or_page_shows_a_tenant_anothers_work(lab):
    tenant = token(lab, "research", "default")
    with may_view(lab, "research", "--serviceaccount=research:default"):
        eventually(lambda: sees(tenant), lambda found: found == {"research"})
        own, other = (
            Work("research", "Pod", "train", "", "lab"),
            Work("serving", "PodGroup", "models", "zebra", "lab"),
        )
        seen = walk.walk(URL, token(lab, "monitoring", "console"), tenant, own, other, SECRETS)
    assert b"another tenant" in seen["/node?name=lab"].data
    assert b"23.31" in seen["/api/v1/workloads"].data  # This is what its own three cards cost.


def test_a_revoked_role_ends_within_the_stated_time(lab):
    tenant = token(lab, "research", "default")
    assert sees(token(lab, "research", "default", audience="")) == 401
    assert sees(tenant[:-8] + "A" * 8) == 401
    with may_view(lab, "research", "--serviceaccount=research:default"):
        with may_view(lab, "serving", "--group=system:serviceaccounts:research"):
            eventually(lambda: sees(tenant), lambda found: found == {"research", "serving"})
        ends = time.monotonic() + CACHE_SECONDS
        eventually(lambda: time.monotonic() > ends)
        assert sees(tenant) == {"research"}
    eventually(lambda: sees(tenant), lambda found: found == 403)
