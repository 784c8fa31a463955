"""Every reason reaches the metrics, alerts, runbooks, dashboards, console and manual."""

import json
import re

import pytest
from msgspec.structs import replace

from gputally.analysis.waiting.blockers import Blocker
from gputally.analysis.waiting.diagnosis import Diagnoser
from gputally.analysis.waiting.would_start import WaitingLine
from gputally.cli.sources import DataSource
from gputally.console import widgets
from gputally.metrics.fleet_samples import fleet_samples
from gputally.model.outlooks import OUTLOOKS, Outlook
from gputally.model.reasons import Cause, Reason
from tests.support.asking import Dump, call, pick
from tests.support.objects import GPU, make, node, pod
from tests.support.schedulers import SCHEDULERS, job, queue
from tests.support.tiers import ROOT

WAITING = [reason for reason in Reason if OUTLOOKS.get(reason) is not Outlook.NOT_WAITING]
RULES = json.loads((ROOT / "daemonset/chart/files/rules.json").read_text())
# Work that is held on purpose is the only kind that no alert counts.
HELD_ON_PURPOSE = {Reason.SUSPENDED, Reason.QUEUE_STOPPED, Reason.ADMISSION_CHECK}
ALERT_OF_SERIES = {
    "workload_blocked": "GputallyWorkloadCannotRun",
    "workload_stalled": "GputallyWorkloadStalled",
}
VOLUME_LIMIT = "0/1 nodes are available: 1 node(s) exceed max volume count."


def joined(dump):
    return DataSource(None, dump.flags[1], None, None, None, None).joined()


def fleet_of(dump):
    return joined(dump).fleet


def series(fleet, name):
    """Gives that metric's values by their last label."""
    samples = (s for s in fleet_samples(fleet, 0) if s.metric.name == f"gputally_{name}")
    return {sample.labels[-1]: sample.value for sample in samples}


def pending(message="", gpus=1, **spec):
    made = pod("job", gpus, on="", phase="Pending", **spec)
    refusal = {"type": "PodScheduled", "status": "False", "reason": "Unschedulable"}
    made["status"]["conditions"] = [refusal | {"message": message}]
    return made


def cluster(folder, *items):
    return Dump(folder, [make("v1", "Namespace", "ml"), node(), *items])


@pytest.fixture(scope="module")
def one_waits(tmp_path_factory):
    return fleet_of(cluster(tmp_path_factory.mktemp("reasons"), pending(gpus=9)))


def with_reason(fleet, reason):
    [row] = fleet.accounts.queues
    line, waiting = ((replace(rows[0], reason=reason),) for rows in (row.line, row.waiting))
    queues = (replace(row, line=line, waiting=waiting),)
    return replace(fleet, accounts=replace(fleet.accounts, queues=queues))


def alerts_that_count(fleet, reason):
    rules = [rule for group in RULES["groups"] for rule in group["rules"] if "alert" in rule]
    by_matcher = {
        rule["alert"]
        for rule in rules
        for listed in re.findall(r'queue_waiting_gpus[^}]*reason=~"([^"]+)"', rule["expr"])
        if reason in listed.split("|")
    }
    by_series = {alert for name, alert in ALERT_OF_SERIES.items() if reason in series(fleet, name)}
    return by_matcher | by_series


def test_every_reason_has_an_outlook_and_a_row_in_the_manual():
    assert list(OUTLOOKS) == list(Reason)
    table = (ROOT / "docs/waiting.md").read_text().partition("## Reasons")[2].partition("###")[0]
    assert re.findall(r"^\| `(\w+)` \|", table, flags=re.M) == list(Reason)


@pytest.mark.parametrize("reason", WAITING)
def test_a_reason_reaches_every_surface(one_waits, reason):
    fleet = with_reason(one_waits, reason)
    assert series(fleet, "queue_waiting_workloads")[reason] == 1
    assert f"`{reason}`" in (ROOT / "dashboards/gputally-queues.json").read_text()
    assert f'title="{OUTLOOKS[reason]}"' in widgets.reason(reason, certain=True)
    alerts = alerts_that_count(fleet, reason)
    assert bool(alerts) != (reason in HELD_ON_PURPOSE)
    runbooks = [(ROOT / f"alerts/runbooks/{alert}.md").read_text() for alert in alerts]
    assert not alerts or any(f"`{reason}`" in runbook for runbook in runbooks)


@pytest.mark.parametrize(("message", "certain"), [("", True), (VOLUME_LIMIT, False)])
def test_only_a_certain_reason_says_that_work_can_never_start(tmp_path, message, certain):
    dump = cluster(tmp_path, pending(message, gpus=9))
    [in_line] = dump.queues()["ml"]["line"]
    assert pick(in_line, "reason", "certain") == ("exceeds_capacity", certain)
    assert in_line["scheduler_message"] == message
    assert in_line["unevaluated"] == dump.why()["unevaluated"]
    assert ("not certain for ml/job" in call("queues", *dump.flags).stdout) != certain
    fleet = fleet_of(dump)
    assert series(fleet, "workload_blocked") == ({"exceeds_capacity": 1} if certain else {})
    assert series(fleet, "queue_uncertain_workloads")["exceeds_capacity"] == int(not certain)


@pytest.mark.parametrize(
    ("spec", "reason"),
    [
        ({"schedulingGates": [{"name": "example.com/wait"}]}, "gated"),
        ({"volumes": [{"persistentVolumeClaim": {"claimName": "data"}}]}, "volume_unavailable"),
    ],
)
def test_work_that_free_gpus_would_not_start_is_stalled_and_not_blocked(tmp_path, spec, reason):
    fleet = fleet_of(cluster(tmp_path, pending(**spec)))
    assert series(fleet, "workload_stalled") == {reason: 1}
    assert series(fleet, "workload_blocked") == {}


@pytest.mark.parametrize("scheduler", SCHEDULERS)
def test_an_empty_queue_has_no_reason_and_its_series_still_sum_to_zero(tmp_path, scheduler):
    dump = cluster(tmp_path, *queue(scheduler), *job(scheduler, requests={GPU: 1}, on=["n1"]))
    assert [row["waiting"] for row in dump.queues().values()] == [[]]
    assert series(fleet_of(dump), "queue_waiting_workloads") == {"unknown": 0}


@pytest.mark.parametrize("reason", [None, Reason.GATED, Reason.PLACEMENT_RULES])
def test_a_blocker_that_the_model_does_not_know_ends_every_promise(tmp_path, monkeypatch, reason):
    known = Diagnoser._blockers
    added = reason and Blocker(reason, lambda _: Cause(reason, "A new rule holds it."))
    monkeypatch.setattr(Diagnoser, "_blockers", lambda *given: [*known(*given), added])
    dump = cluster(tmp_path, pod("holder", 8), pending())
    found, waiting = dump.why(), joined(dump).waiting
    freed = {0: {("ml", "holder"): 1.0}}
    would_start = WaitingLine(waiting.facts.model, waiting.waits).would_start(freed, [])
    promises = ("can start" in found["remedy"], bool(found["options"]), bool(would_start.first))
    assert promises == (reason is None,) * 3
