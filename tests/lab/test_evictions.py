"""A plan's word on which Jobs a drain fails, beside the real Job controller."""

import json

import pytest

from gputally.sim.manifests import manifest
from tests.lab import objects
from tests.lab.lab import eventually
from tests.planning.conftest import plan_of
from tests.planning.test_evictions import FATAL, IGNORED, on_exit, policy

pytestmark = pytest.mark.xdist_group("lab")

NAMESPACE = "evictions"
SPECS = {
    "limit-1": {"backoffLimit": 1},
    "limit-2": {"backoffLimit": 2},
    "counted": policy(on_exit("In", 42), limit=0),
    "ignored": policy(on_exit("In", 42), IGNORED, limit=0),
    "fatal": policy(FATAL),
}


def job_of_two_pods(name, spec):
    pod = objects.pod(f"{NAMESPACE}/{name}", objects.container("main"), restartPolicy="Never")
    spec = spec | {"parallelism": 2, "template": {"spec": pod["spec"]}}
    return manifest("batch/v1", "Job", name, NAMESPACE, spec=spec)


def test_the_jobs_that_a_plan_says_would_fail_are_those_that_do(started, tmp_path):
    lab = started.lab

    def running():
        items = lab.get("pods", "-n", NAMESPACE, "--field-selector=status.phase=Running")["items"]
        return {item["metadata"]["name"] for item in items}

    def outcomes():
        replaced = [name.rpartition("-")[0] for name in running() - evicted]
        return {job: "goes on" for job in replaced if replaced.count(job) == 2} | {
            job["metadata"]["name"]: "fails"
            for job in lab.get("jobs", "-n", NAMESPACE)["items"]
            if any(one["type"] == "Failed" for one in job["status"].get("conditions", ()))
        }

    lab.apply(*objects.namespace(NAMESPACE), *map(job_of_two_pods, SPECS, SPECS.values()))
    try:
        evicted = eventually(running, lambda names: len(names) == 2 * len(SPECS))
        (dump := tmp_path / "dump.json").write_text(json.dumps(lab.get("nodes,pods,jobs", "-A")))
        planned = plan_of(dump, "--drain lab")
        for name in evicted:
            eviction = json.dumps(manifest("policy/v1", "Eviction", name, NAMESPACE))
            path = f"/api/v1/namespaces/{NAMESPACE}/pods/{name}/eviction"
            lab.kubectl("create", "--raw", path, "--filename=-", stdin=eviction)
        real = eventually(outcomes, lambda found: len(found) == len(SPECS))
    finally:
        lab.kubectl("delete", "namespace", NAMESPACE)
    reasons = {name: planned.row(name, "displaced")["reason"] for name in SPECS}
    assert {name for name in real if real[name] == "fails"} == {"limit-1", "counted", "fatal"}
    assert real == {n: "fails" if r == "not_recreated" else "goes on" for n, r in reasons.items()}
