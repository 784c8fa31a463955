"""The Alertmanager configuration, under amtool and a real Alertmanager."""

import subprocess

import pytest

from tests.alerts.alertmanager import alertmanager
from tests.alerts.generated import files
from tests.alerts.story import CARD, OWNER, POOL, QUEUE
from tests.support.tiers import program

OWNERS = [
    {"receiver": "team-ml", "namespaces": ["ml"]},
    {"receiver": "team-research", "queues": ["research", "a.b"]},
    {"receiver": "team-vision", "teams": ["vision", "视觉"]},
]


def amtool(*arguments):
    result = subprocess.run([program("amtool"), *arguments], capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout.strip()


def test_routes(tmp_path):
    path = tmp_path / "alertmanager.yaml"
    path.write_text(files(owners=OWNERS)["alertmanager.yaml"])
    amtool("check-config", path)
    expected = {
        "GPULost severity=critical audience=operator namespace=ml uuid=a": "gputally-page",
        "GPUNeedsReset severity=warning audience=operator uuid=a": "gputally-ticket",
        "GPUNeedsReplacement severity=warning audience=operator uuid=a": "gputally-ticket",
        "PreemptionChurn severity=warning audience=operator queue=research": "gputally-ticket",
        "AllocatedIdle severity=info audience=owner namespace=ml queue=research": "team-ml",
        "SuspectedHang severity=warning audience=owner namespace=x queue=a.b": "team-research",
        "SuspectedHang severity=warning audience=owner namespace=x queue=axb": "gputally-owner",
        "TeamIdle severity=info audience=owner team=vision": "team-vision",
        "TeamWaiting severity=info audience=owner team=视觉": "team-vision",
        "TeamWaiting severity=info audience=owner team=speech": "gputally-owner",
        "ApplicationXid severity=warning audience=owner uuid=a": "gputally-owner",
    }
    test = ("config", "routes", "test", f"--config.file={path}")
    assert {e: amtool(*test, *f"alertname=Gputally{e}".split()) for e in expected} == expected


def alert(name, *labels, severity="warning", audience="operator", **more):
    merged = {key: label_set[key] for label_set in (*labels, more) for key in label_set}
    return {"alertname": f"Gputally{name}", "severity": severity, "audience": audience} | merged


def page(name, *labels, **more):
    return alert(name, CARD, POOL, *labels, severity="critical", **more)


NODE = {"node": "n1"} | POOL
OTHER_CARD = {"gpu": "1", "uuid": "GPU-b"}
AFTERMATH = [
    alert("GPUWithheld", NODE),
    alert("GPUDegraded", CARD, POOL, OWNER),
    alert("ApplicationXid", CARD, OWNER, audience="owner"),
    alert("SuspectedHang", OWNER, audience="owner"),
    alert("AllocatedIdle", OWNER, audience="owner"),
    alert("PoolNotReady", POOL, condition="CardsAdvertised"),
    alert("PoolNotReady", POOL, condition="GpusUsable"),
    alert("GuaranteesExceedCapacity", POOL),
]

# cluster: what fires there, and the alerts of each notification
STORIES = {
    "a lost card that two workloads share": (
        [
            *(page("GPULost", OWNER), page("GPULost", namespace="shop", workload="chat")),
            *(page("GPUNeedsReset", OWNER), page("DriverUnresponsive", OTHER_CARD)),
            *(page("FabricUnhealthy", OTHER_CARD), alert("LinkDegraded", NODE, OTHER_CARD)),
            *AFTERMATH,
        ],
        ["GPULost GPULost"],
    ),
    "a stuck driver": (
        [
            *(page("DriverUnresponsive", OWNER), page("DriverUnresponsive", OTHER_CARD)),
            *(page("GPUNeedsReset"), alert("SourceDown", NODE, source="nvml"), *AFTERMATH),
        ],
        ["DriverUnresponsive DriverUnresponsive"],
    ),
    "a card that needs a reset": ([page("GPUNeedsReset", OWNER), *AFTERMATH], ["GPUNeedsReset"]),
    "what a lost card does not explain": (
        [
            *(page("GPULost"), page("GPUNeedsReset", node="n2", uuid="GPU-c")),
            alert("SuspectedHang", OWNER, audience="owner"),
            alert("AdmittedButUnplaced", QUEUE),
            alert("PoolNotReady", POOL, condition="NodesReady"),
        ],
        ["AdmittedButUnplaced", "GPULost", "GPUNeedsReset", "PoolNotReady", "SuspectedHang"],
    ),
    "a node of the same name in another cluster": ([alert("GPUWithheld", NODE)], ["GPUWithheld"]),
    "one ticket for a card": (
        [alert(name, CARD, POOL) for name in ("RemapPending", "ContainedECC")],
        ["ContainedECC RemapPending"],
    ),
    "a card that never started": (
        [
            *(alert("GPUMissing", NODE), alert("GPUWithheld", NODE)),
            alert("PoolNotReady", POOL, condition="CardsAdvertised"),
        ],
        ["GPUMissing"],
    ),
    "a dead switch is one ticket, and the owner still hears of the hang": (
        [
            *(alert("RDMAPortDown", NODE, OWNER), alert("RDMAPortDown", POOL, OWNER, node="n2")),
            alert("SuspectedHang", OWNER, audience="owner"),
        ],
        ["RDMAPortDown RDMAPortDown", "SuspectedHang"],
    ),
    "exporters that are missing": (
        [
            *(alert("ExporterMissing", NODE), alert("ExporterMissing", POOL, node="n2")),
            alert("TelemetryStale", NODE),
            alert("PoolNotReady", POOL, condition="ExportersReporting"),
        ],
        ["ExporterMissing ExporterMissing"],
    ),
    "the API server is away": (
        [alert("AggregatorStale"), alert("SourceDown", source="api_server")],
        ["AggregatorStale"],
    ),
    "renamed labels": (
        [alert("LabelsRenamed"), alert("AllocatedIdle", OWNER, audience="owner")],
        ["LabelsRenamed"],
    ),
    "a starved queue": (
        [
            *(alert("QueueBelowGuarantee", QUEUE), alert("StarvedWithFreeGPUs", QUEUE)),
            alert("WorkloadCannotRun", OWNER, audience="owner"),
            alert("AdmittedButUnplaced", OWNER),
        ],
        ["QueueBelowGuarantee", "WorkloadCannotRun"],
    ),
}


@pytest.fixture(scope="module")
def delivered(tmp_path_factory):
    with alertmanager(tmp_path_factory.mktemp("routing"), files()["alertmanager.yaml"]) as running:
        running.post(e | {"cluster": name} for name, (fired, _) in STORIES.items() for e in fired)
        running.notifications()  # groups of one moment are sent in any order
        return running.notifications()


@pytest.mark.xdist_group("alert-routing")
@pytest.mark.parametrize("story", STORIES)
def test_notifications(delivered, story):
    own = (
        notification["alerts"]
        for notification in delivered
        if notification["commonLabels"]["cluster"] == story
    )
    names = (sorted(e["labels"]["alertname"].removeprefix("Gputally") for e in n) for n in own)
    assert sorted(map(" ".join, names)) == STORIES[story][1]
