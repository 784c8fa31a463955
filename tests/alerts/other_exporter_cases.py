"""The alerts of a node that only another project's exporter measures."""

from tests.alerts.card_cases import NODE, PAGE, WORN, XID_13, XID_48, XID_79, on_card
from tests.alerts.story import CARD, OWNER, POD, POOL, WORKLOAD, Case, aggregator, known, ledger

SCRAPED = [
    ledger(),
    aggregator("node_exporter_up", node="n1"),
    aggregator("node_other_exporter_info", node="n1", exporter="dcgm-exporter"),
]
FAILURE = "exporter_failure failed hardware none"


def incident(judgement):
    labels = dict(zip(("reason", "verdict", "fault", "action"), judgement.split(), strict=True))
    return [
        aggregator("incident_info", CARD, POOL, labels),
        aggregator("incident_pod_info", CARD, WORKLOAD, POD, reason=labels["reason"]),
        known(),
    ]


def broken(alert, judgement, *more):
    raised = on_card(judgement, OWNER, *more)
    return Case(alert, f"scraped, {judgement}", incident(judgement), [raised], base=SCRAPED)


CASES = [
    Case("ExporterMissing", "another project's reports", [], base=SCRAPED),
    Case(
        "ExporterMissing",
        "another project's does not answer",
        [aggregator("node_exporter_up", node="n1", value=0)],
        [NODE],
        5,
        base=ledger(),
    ),
    broken("GPULost", XID_79, PAGE),
    broken("GPUNeedsReset", XID_48, PAGE),
    broken("GPUNeedsReplacement", WORN),
    broken("GPUDegraded", FAILURE),
    Case(
        "ApplicationXid",
        "scraped, so with no culprit",
        incident(XID_13),
        [CARD | {"reason": "xid_13"}],
        base=SCRAPED,
    ),
    Case(
        "GPUDegraded",
        "scraped, and only withheld",
        incident("withheld degraded driver none"),
        base=SCRAPED,
    ),
    Case("GPULost", "where ours runs, only its own findings count", incident(XID_79)),
]
