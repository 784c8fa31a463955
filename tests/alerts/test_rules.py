"""The rules under `promtool test rules`."""

from itertools import chain

import pytest

from gputally.config.alerts import Name
from gputally.config.health_rules import DEFAULT_RULES
from gputally.monitoring.recording import EVICTIONS
from tests.alerts import card_cases, fleet_cases, hardware_cases, other_exporter_cases
from tests.alerts.card_cases import HELD, LOST, LOST_PAGE
from tests.alerts.generated import alert_rules, groups
from tests.alerts.story import (
    CARD,
    EXPORTER,
    OWNER,
    POOL,
    QUEUE,
    WORKLOAD,
    Case,
    aggregator,
    during,
    expectation,
    expectations,
    exporter,
    finding,
    holder,
    input_series,
    known,
    ledger,
    needed,
    promtool,
    write_test,
)

CASES = card_cases.CASES + fleet_cases.CASES + hardware_cases.CASES + other_exporter_cases.CASES


@pytest.fixture(scope="module")
def shipped():
    return groups()


@pytest.fixture
def play(tmp_path):
    """Each case is a cluster of one Prometheus, with two aggregators and two exporter pods."""

    def run(rules, cases, end, label="cluster"):
        scopes = [(case, {label: repr(case)}) for case in cases]
        test = {
            "input_series": [s for case, scope in scopes for s in input_series(case.series, scope)],
            "promql_expr_test": [
                e for case, scope in scopes for e in expectations(case, scope, end)
            ],
        }
        promtool("test", "rules", write_test(tmp_path, "cases", rules, test))

    return run


@pytest.fixture
def prove(tmp_path):
    def run(rules, series, **expected):
        test = {"input_series": list(input_series(series, {})), **expected}
        promtool("test", "rules", write_test(tmp_path, "one", rules, test))

    return run


def test_every_alert_has_a_case_that_fires_and_a_near_miss(shipped):
    names = {rule["alert"] for rule in alert_rules(shipped)}
    assert names == set(Name)
    assert {case.alert for case in CASES if case.fires} == names
    assert {case.alert for case in CASES if not case.fires} == names
    assert len({repr(case) for case in CASES}) == len(CASES)


def test_every_case_raises_what_it_should_and_nothing_else(shipped, play):
    # Only these wait over half an hour.
    slow = [Name.ALLOCATED_IDLE], [Name.TEAM_IDLE, Name.TEAM_WAITING]
    play(needed(shipped, *Name), [c for c in CASES if c.alert not in chain(*slow)], end=33)
    for names in slow:
        play(needed(shipped, *names), [case for case in CASES if case.alert in names], end=60)


def test_every_alert_fires_with_no_cluster_label_and_one_of_each_server(shipped, tmp_path):
    paths = []
    for name in Name:
        case = next(case for case in CASES if case.alert == name and case.fires)
        [group] = needed(shipped, name)
        rule = alert_rules([group])[0]
        # As a label, the text can be queried. A template that fails leaves its error in <>.
        text = {"text": " ".join(rule["annotations"].values())}
        group["rules"].append({"alert": "Text", "expr": rule["expr"], "labels": text})
        clean = 'group(ALERTS{alertname="Text", text!~".*([<{]|  ).*"})'
        test = {
            "input_series": list(input_series(case.series, {}, copies=1)),
            "promql_expr_test": [
                *expectations(case, {}, end=case.at),
                expectation(clean, case.at, [({}, 1)]),
            ],
        }
        paths.append(write_test(tmp_path, name, [group], test))
    promtool("test", "rules", *paths)


def test_an_empty_prometheus_says_that_the_aggregator_is_missing(shipped, prove):
    case = Case("AggregatorMissing", "", [], [{}], 5, base=[])
    prove(needed(shipped, case.alert), [], promql_expr_test=list(expectations(case, {}, end=5)))


def test_every_finding_that_needs_attention_raises_one_alert(shipped, prove):
    series, expected = [EXPORTER, ledger()], []
    for reason, rule in DEFAULT_RULES.items():
        judgement = f"{reason} {rule.verdict} {rule.fault} {rule.action}"
        series.append(finding(judgement, CARD | {"uuid": reason}))
        harmless = (rule.verdict, rule.action) == ("healthy", "none") or reason == "unresponsive"
        expected += [] if harmless else [({"uuid": reason}, 1)]
    counted = expectation('count by (uuid) (ALERTS{alertstate="firing"})', 15, expected)
    prove(needed(shipped, *Name), series, promql_expr_test=[counted])


def test_a_page_outlasts_a_restart_of_the_exporter_and_ends_after_the_fault(shipped, prove):
    gap = "1x9 stale _ 1x8 stale"  # minutes 0 to 9, and 12 to 20
    series = [EXPORTER, ledger(), holder(values=during(0, 3)), known(), finding(LOST, values=gap)]
    firing = 'group without (alertname, alertstate, audience) (ALERTS{alertstate="firing"})'
    expected = [expectation(firing, n, [(LOST_PAGE, 1)] if 2 <= n < 26 else []) for n in range(28)]
    prove(needed(shipped, Name.GPU_LOST), series, promql_expr_test=expected)


def test_records_come_from_one_replica_through_a_fail_over(shipped, prove):
    def pool(state, first, second):
        return [
            aggregator("pool_gpus", POOL, state=state, values=during(0, 2, first), copy=0),
            aggregator("pool_gpus", POOL, state=state, value=second, copy=1),
        ]

    since = "ledger_since_timestamp_seconds"
    series = [
        aggregator(since, values="1x2 stale _ 300x9", copy=0),
        aggregator(since, value=2, copy=1),
        *(pool("free", 3, 2), pool("active", 5, 6)),
    ]
    name = "cluster:gputally_pool_gpus:chosen"
    expected = [
        expectation(
            f"sum by (state) ({name})", n, [({"state": "free"}, f), ({"state": "active"}, a)]
        )
        for n, f, a in ((2, 3, 5), (3, 2, 6), (8, 2, 6))
    ]
    prove(needed(shipped, name), series, promql_expr_test=expected)


@pytest.mark.parametrize(
    ("first", "second", "watched", "total"),
    [
        pytest.param("_x3 1x9", "_x4 1x8", "1x12", 1, id="born at 1, on each in its own minute"),
        pytest.param("7x3 9x8", "_x4 2x8", "1x12", 2, id="replicas that started at other times"),
        pytest.param("5 6 7 stale 1 2x7", "_x12 0", "1x12", 4, id="a restart"),
        pytest.param("5x1 stale _x7 5x2", "_x12 0", "1x1 stale _x7 1x2", 0, id="Kueue unreadable"),
        pytest.param("5x3 stale 6x7", "_x12 0", "1x3 stale 1x7", 1, id="a missed scrape"),
    ],
)
def test_evictions_in_the_hour(shipped, prove, first, second, watched, total):
    labels = QUEUE | {"reason": "Preempted"}
    series = [ledger(), aggregator("queue_info", QUEUE, values=watched)]
    for copy, values in enumerate((first, second)):
        series.append(aggregator("queue_evictions_total", labels, values=values, copy=copy))
    expected = [expectation(f"{EVICTIONS} + 0", 12, [(labels, total)])]
    prove(needed(shipped, EVICTIONS), series, promql_expr_test=expected)


ODD = 'a"b\\c $1 {{ .x }} .*'


def test_limits_by_pool_and_by_queue_under_another_cluster_label(play):
    tuned = {
        "GputallyGPULost": {"for_seconds": 240, "pools": {ODD: {"for_seconds": 60}}},
        "GputallyAllocatedIdle": {
            "for_seconds": 600,
            "queues": {"research": {"threshold": 4}, "standby": {"enabled": False}},
        },
        "GputallySuspectedHang": {"enabled": False, "queues": {"research": {"enabled": True}}},
    }

    def lost(pool, at):
        base = [EXPORTER, ledger()[:2], aggregator("node_info", node="n1", pool=pool)]
        return Case("GPULost", pool, [HELD, finding(LOST)], [LOST_PAGE | {"pool": pool}], at, base)

    def owned(alert, queue, series, at=None, severity="info"):
        named = QUEUE | {"queue": queue}
        raised = [OWNER | named | {"severity": severity}] if at else []
        return Case(alert, f"{queue} {at}", [known(queue=named), series], raised, at)

    def idle(gpus):
        return aggregator("workload_gpus", WORKLOAD, state="idle", value=gpus)

    cases = [
        *(lost(ODD, at=1), lost("big", at=4)),
        owned("AllocatedIdle", "research", idle(4), at=10),
        owned("AllocatedIdle", "research", idle(3)),
        owned("AllocatedIdle", "standby", idle(8)),
        owned("AllocatedIdle", "other", idle(1), at=10),
        owned("SuspectedHang", "research", fleet_cases.HANG, at=2, severity="warning"),
        owned("SuspectedHang", "other", fleet_cases.HANG),
    ]
    play(needed(groups(cluster_label="site", alerts=tuned), *tuned), cases, 12, "site")


def test_what_a_person_reads(prove):
    rules = groups(grafana_url="https://grafana.test/g/", runbook_url="https://wiki.test/gpu")
    node = "n&1 {{x}}"
    card = CARD | {"node": node}
    series = [ledger()[:2], aggregator("node_info", POOL, node=node), known(), holder(card=card)]
    series += [finding(LOST, card), exporter("build_info", node=node)]
    alert = {
        "exp_labels": LOST_PAGE | card | {"audience": "operator"},
        "exp_annotations": {
            "summary": "A GPU has fallen off the bus.",
            "description": "GPU 0 of n&1 {{x}} (GPU-a) has fallen off the bus: lost."
            " Action: reboot. It hit Job ml/train in kueue queue research.",
            "dashboard_url": "https://grafana.test/g/d/gputally-node?from=now-3h&to=now"
            "&var-node=n%261+%7B%7Bx%7D%7D&var-gpu=0",
            "runbook_url": "https://wiki.test/gpu/GputallyGPULost.md",
        },
    }
    expected = {"eval_time": "2m", "alertname": "GputallyGPULost", "exp_alerts": [alert]}
    prove(needed(rules, Name.GPU_LOST), series, alert_rule_test=[expected])
