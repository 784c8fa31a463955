"""A real API server refuses the pods, and selects the events. The test acts as the controllers."""

import json

import pytest

from tests.differential.control_plane import Refused, control_plane, installed, until
from tests.support.asking import answer, call, pick
from tests.support.objects import GPU
from tests.support.tiers import not_installed

pytestmark = pytest.mark.xdist_group("differential")

GPUS = f"requests.{GPU}"


def quota(hard, used):
    status = {"hard": hard, "used": used}
    return "resourcequotas", {"spec": {"hard": hard}, "status": status}


# By namespace: what refuses the pod, and the reason that it should get.
RULES = {
    "used-up": (quota({GPUS: "2"}, {GPUS: "2"}), "waiting_for_quota"),
    "too-small": (quota({GPUS: "0"}, {GPUS: "0"}), "exceeds_quota"),
    "no-pods-left": (quota({"count/pods": "3"}, {"count/pods": "3"}), "waiting_for_quota"),
    "wants-memory": (quota({"limits.memory": "1Gi"}, {"limits.memory": "0"}), "refused"),
    "ranged": (
        ("limitranges", {"spec": {"limits": [{"type": "Container", "max": {"cpu": "1"}}]}}),
        "refused",
    ),
}
CONTAINER = {"name": "main", "image": "none", "resources": {"limits": {GPU: 1, "cpu": 2}}}
POD = {"containers": [CONTAINER], "restartPolicy": "Never"}


def refusal(api, namespace):
    try:
        body = {"metadata": {"name": "job-0"}, "spec": POD}
        api("POST", f"/api/v1/namespaces/{namespace}/pods?dryRun=All", body)
    except Refused as error:
        message = json.loads(str(error).split(" ", 3)[3])["message"]
        return "" if "status unknown" in message else message
    return ""


def submit_refused_job(api, namespace, plural, rule):
    api("POST", "/api/v1/namespaces", {"metadata": {"name": namespace}})
    core, named = f"/api/v1/namespaces/{namespace}", {"metadata": {"name": "job"}}
    api("POST", f"{core}/{plural}", named | rule)
    if "status" in rule:
        api("PATCH", f"{core}/{plural}/job/status", {"status": rule["status"]})
    words = until(lambda: refusal(api, namespace), f"a refusal in {namespace}")
    jobs = f"/apis/batch/v1/namespaces/{namespace}/jobs"
    uid = api("POST", jobs, named | {"spec": {"template": {"spec": POD}}})["metadata"]["uid"]
    about = {"kind": "Job", "namespace": namespace, "name": "job", "uid": uid}
    event = {"type": "Warning", "reason": "FailedCreate", "message": f"Error creating: {words}"}
    api("POST", f"{core}/events", named | event | {"involvedObject": about})


def test_the_api_servers_own_refusals_get_their_reasons():
    if not installed():
        not_installed("Kubernetes")
    with control_plane() as plane:
        resources = {"cpu": "8", "pods": "110", GPU: "4"}
        ready = [{"type": "Ready", "status": "True"}]
        status = {"capacity": resources, "allocatable": resources, "conditions": ready}
        plane.api("POST", "/api/v1/nodes", {"metadata": {"name": "n1"}, "status": status})
        for namespace, (rule, _) in RULES.items():
            submit_refused_job(plane.api, namespace, *rule)
        flags = ("--kubeconfig", plane.folder / "kubeconfig")
        for namespace, (_, reason) in RULES.items():
            found = answer("why", f"{namespace}/job", *flags)
            assert pick(found, "reason", "certain") == (reason, True), found
        # This would name the kinds whose selectors the server did not accept.
        assert "cannot be read" not in call("why", "ranged/absent", *flags).stderr
