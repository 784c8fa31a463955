"""The rule groups fit Mimir's default limits, and keep together what needs one timestamp."""

import pytest

from gputally.config.monitoring import Monitoring
from gputally.history.measures import POOL_TOTALS, metrics_for, rule_group_for
from gputally.history.period import parse_period
from gputally.history.request import Grouping, Request
from gputally.monitoring import rollups
from gputally.monitoring.alerts import owners
from gputally.monitoring.queries import recorded_name
from gputally.monitoring.recording import (
    CHOSEN,
    EVICTIONS,
    GROUP_LABEL,
    GROUP_TOTAL,
    RECORDED,
    USAGE_GROUP,
    name_with_usage,
)
from gputally.monitoring.scope import Scope
from tests.alerts.generated import alert_rules, groups

MANY_POOLS = {"GputallyThrottled": {"pools": {f"p{n}": {"for_seconds": n} for n in range(45)}}}


@pytest.fixture(scope="module")
def shipped():
    return {group["name"]: group["rules"] for group in groups()}


def names(rules):
    return [rule.get("record") or rule["alert"] for rule in rules]


@pytest.mark.parametrize("tuning", [{}, MANY_POOLS], ids=["defaults", "many pools"])
def test_mimir_takes_the_groups_with_its_default_limits(tuning):
    written = groups(alerts=tuning)
    assert max(len(group["rules"]) for group in written) <= 20
    assert len({group["name"] for group in written}) == len(written) <= 70
    assert names(alert_rules(written)).count("GputallyThrottled") == (46 if tuning else 1)


def test_each_gauge_and_rollup_is_recorded_once(shipped):
    written = [name for rules in shipped.values() for name in names(rules)]
    wanted = [CHOSEN, EVICTIONS, *map(recorded_name, RECORDED), *(r.name for r in rollups.ROLLUPS)]
    assert [name for name in wanted if written.count(name) != 1] == []


@pytest.mark.parametrize("by", [*Grouping, "team", "team,workload"])
def test_all_that_a_report_reads_is_in_the_group_whose_timestamps_it_takes(shipped, by):
    request = Request(parse_period("1d", "now", "UTC", 1e9), by, for_statement=True)
    group = rule_group_for(request)
    total, *others = shipped[group]
    assert (total["record"], total["labels"]) == (GROUP_TOTAL, {GROUP_LABEL: group})
    assert {recorded_name(metric) for metric in metrics_for(request).values()} <= set(names(others))
    if group == USAGE_GROUP:
        assert set(map(name_with_usage, POOL_TOTALS.values())) <= set(names(others))


def test_no_record_of_the_ledger_reads_one_from_another_group(shipped):
    records = {group: rules for group, rules in shipped.items() if "records" in group}
    every_name = {name for rules in records.values() for name in names(rules)}
    for rules in records.values():
        for index, rule in enumerate(rules):
            read = {name for name in every_name if name in rule["expr"]}
            assert read <= set(names(rules[:index])), rule["record"]


def test_rollups_that_are_divided_or_compared_share_a_group(shipped):
    group_of = {name: group for group, rules in shipped.items() for name in names(rules)}
    assert {group_of[name] for name in group_of if name.endswith("1m")} == {"gputally.rollups"}
    assert group_of[rollups.SOURCES_UP.name] == group_of[rollups.SOURCES.name]


def test_a_page_sees_a_finding_and_its_owners_in_one_evaluation(shipped):
    pages = [
        rule["alert"]
        for rule in alert_rules(groups())
        if rule["labels"]["severity"] == "critical" and owners.FINDINGS in rule["expr"]
    ]
    assert pages
    assert {*pages, *owners.records(Scope(Monitoring()))} <= set(names(shipped["gputally.cards"]))
