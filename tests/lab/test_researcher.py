"""The real kubectl runs the plugin, with credentials that real RBAC holds to one namespace."""

import json
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from gputally.schedulers.assembly import KINDS
from gputally.sim.manifests import manifest
from tests.lab.lab import eventually
from tests.lab.objects import GPU, container, pod
from tests.support.asking import pick

pytestmark = pytest.mark.xdist_group("lab")

RBAC = "rbac.authorization.k8s.io"
READ = ["get", "list", "watch"]
KUEUES_OWN = {
    "apiGroups": ["kueue.x-k8s.io"],
    "resources": ["localqueues", "workloads"],
    "verbs": READ,
}
JOBS = {"apiGroups": ["batch"], "resources": ["jobs"], "verbs": READ}
BOUND = {"viewer": "view", "editor": "edit", "submitter": "batch-user"}


def access():
    """Kueue's installation adds its own kinds to `view` and `edit` in this way."""
    aggregated = {"labels": {f"{RBAC}/aggregate-to-view": "true"}}
    yield manifest(f"{RBAC}/v1", "ClusterRole", "kueue-viewer", "", aggregated, rules=[KUEUES_OWN])
    yield manifest(f"{RBAC}/v1", "ClusterRole", "batch-user", rules=[KUEUES_OWN, JOBS])
    for account, role in BOUND.items():
        yield manifest("v1", "ServiceAccount", account, "research")
        yield manifest(
            f"{RBAC}/v1",
            "RoleBinding",
            account,
            "research",
            roleRef={"apiGroup": RBAC, "kind": "ClusterRole", "name": role},
            subjects=[{"kind": "ServiceAccount", "namespace": "research", "name": account}],
        )


def write_kubeconfig(lab):
    """It has a context for each account, of which the viewer's is current."""
    config = yaml.safe_load((lab.directory / "etc/admin.conf").read_text())
    for account in BOUND:
        token = lab.kubectl("create", "token", "-n", "research", account).strip()
        config["users"].append({"name": account, "user": {"token": token}})
        context = {"cluster": "lab", "user": account, "namespace": "research"}
        config["contexts"].append({"name": account, "context": context})
    lab.write("researcher.conf", json.dumps(config | {"current-context": "viewer"}))
    return lab.directory / "etc/researcher.conf"


@pytest.fixture(scope="module")
def kubectl(started):
    lab = started.lab
    objects = [*access(), pod("research/large", container("main", {GPU: 64}))]
    lab.apply(*objects)
    lab.kubectl("label", "namespace", "research", "team=vision")
    kubeconfig = write_kubeconfig(lab)
    eventually(lambda: lab.get("pod", "-n", "research", "large")["status"].get("conditions"))
    eventually(lambda: "localqueues" in json.dumps(lab.get("clusterrole", "edit")["rules"]))

    def run(*arguments):
        variables = (f"PATH={Path(sys.executable).parent}", f"KUBECONFIG={kubeconfig}")
        program = lab.directory / "kubernetes/bin/kubectl"
        command = [lab.directory / "bin/net", "env", *variables, program, "gputally", *arguments]
        result = subprocess.run(command, capture_output=True, text=True)
        assert "Traceback" not in result.stderr
        return result

    yield run
    lab.kubectl("label", "namespace", "research", "team-")
    items = json.dumps({"apiVersion": "v1", "kind": "List", "items": objects})
    lab.kubectl("delete", "--filename=-", stdin=items)


def answer(kubectl, *arguments):
    result = kubectl(*arguments, "-o", "json")
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout)


def test_the_view_role_gets_the_schedulers_verdict_and_no_certainty(kubectl):
    found = answer(kubectl, "why", "large")
    assert pick(found, "namespace", "reason", "certain") == ("research", "waiting_for_gpus", False)
    assert f"Insufficient {GPU}" in found["message"]
    assert any(text.startswith("Listing nodes would add") for text in found["more_access"])
    # With every right the nodes show that no waiting would help.
    found = answer(kubectl, "--context=lab", "-n", "research", "why", "large")
    assert pick(found, "reason", "certain", "more_access") == ("exceeds_capacity", True, [])


def test_the_edit_role_sees_its_local_queue_and_batch_user_sees_no_pods(kubectl):
    figures = ("queue", "quota_known", "reserved_gpus", "allocated_gpus", "pending_gpus")
    rows = {row["name"]: row for row in answer(kubectl, "queues", "--context", "editor")}
    assert pick(rows["team"], *figures) == ("training", False, 3, 3, 4)
    assert pick(rows["research"], "scheduler", "waiting_gpus") == ("none", 64)
    impersonating = ("--user=lab", "--as", "system:serviceaccount:research:submitter")
    [row] = answer(kubectl, "queues", *impersonating)
    assert pick(row, *figures) == ("training", False, 3, None, 4)


def test_usage_takes_the_team_from_a_namespace_that_cannot_be_listed(kubectl):
    [row] = answer(kubectl, "usage", "--by", "team")
    assert pick(row, "team", "allocated_gpus", "certain") == ("vision", 3, False)


def test_another_namespace_is_refused_and_not_called_empty(kubectl):
    result = kubectl("why", "-n", "serving", "chat")
    assert (result.returncode, result.stdout) == (1, "")
    assert "may not list pods or jobs in namespace serving" in result.stderr


def test_each_kind_has_the_scope_that_the_api_server_gives_it(started):
    def resources(namespaced):
        flags = (f"--namespaced={namespaced}", "--output=name")
        return set(started.lab.kubectl("api-resources", *flags).split())

    scopes = dict.fromkeys(resources("true"), True) | dict.fromkeys(resources("false"), False)
    served = [kind for kind in KINDS if kind.resource in scopes]
    assert len(served) > 20
    assert [kind.resource for kind in served if kind.namespaced != scopes[kind.resource]] == []
