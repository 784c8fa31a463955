"""How `why` finds a workload from a name."""

import pytest

from tests.support.asking import call, pick
from tests.support.objects import make, node, pod
from tests.support.schedulers import (
    at,
    job,
    only,
    queue,
    without,
)


@pytest.mark.parametrize(
    ("scheduler", "name"),
    [("kueue", "job-job"), ("volcano", "job-g"), ("kai", "pg-job"), ("none", "job-0")],
)
def test_a_workload_is_found_by_any_of_its_names(saved, scheduler, name):
    dump = saved(
        node(), pod("a", 8, namespace="other"), *queue(scheduler), *job(scheduler, admitted=True)
    )
    assert dump.why(name) == dump.why("job-0") == dump.why("job")
    assert pick(dump.why(name), "name", "kind", "reason") == ("job", "Job", "waiting_for_gpus")


def test_a_job_that_no_queue_has_seen_is_not_called_finished(saved):
    found = saved(node(), *queue("kueue"), *without(job("kueue"), "Workload")).why()
    assert found["reason"] == "not_picked_up"


def test_a_cron_jobs_runs_are_told_apart(saved):
    def run(name, **status):
        owner = {"ownerReferences": [{"kind": "CronJob", "name": "nightly"}]} | at(0)
        spec = only(job("none", gpus=5), "Job")["spec"]
        return make("batch/v1", "Job", name, "ml", owner, spec=spec, status=status)

    done = run("monday", conditions=[{"type": "Complete", "status": "True"}])
    dump = saved(node(), *queue("none", gpus=4), done, run("tuesday"))
    assert pick(dump.why("tuesday"), "name", "reason") == ("nightly", "exceeds_quota")
    assert dump.why("monday")["reason"] == "not_waiting"


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("ml/trian", "Did you mean ml/train?"),
        ("default/train", "Did you mean ml/train?"),
        ("/train", "NAMESPACE/NAME"),
    ],
)
def test_a_wrong_name(saved, name, message):
    result = call("why", name, *saved(node(), pod("train")).flags)
    assert result.returncode
    assert message in result.stderr
