"""The statement for the simulated day's month, and its FOCUS export."""

import csv
import io
import json
import re
from datetime import UTC, datetime

import pytest
from msgspec.structs import replace

from gputally.config.prometheus import Prometheus as Connection
from gputally.config.prometheus import TenantPrometheus
from gputally.config.settings import Config
from gputally.history.billing import build_statement
from gputally.history.building import build_report
from gputally.history.period import BadRequestError, parse_period
from gputally.history.request import Request
from gputally.history.statement_request import StatementRequest, parse_month
from gputally.presentation.focus import as_focus
from tests.history.test_teams import BY_HAND, hours
from tests.support.asking import call
from tests.support.history import (
    HOSTILE,
    MIDNIGHT,
    SINCE,
    UNTIL,
    at,
    load,
    report_of,
    series,
    truth,
)
from tests.support.prometheus import Prometheus

pytestmark = pytest.mark.xdist_group("history-day")


@pytest.fixture
def statement(url, tmp_path):
    config = tmp_path / "config.yaml"
    config.write_text(json.dumps({"version": 1, "currency": "EUR", "prometheus": {"url": url}}))
    month = ("--month", "2026-03", "--where", "cluster=east")
    return lambda *flags: call("statement", "--config", config, *month, *flags, NO_COLOR="1")


# The month holds the day, and an hour on either side of it.
RECORDED = truth("pool", -at("1"), at("25"))


def test_statements_with_the_unallocated_cost_spread_sum_to_each_pools_full_cost(statement):
    result = statement("--spread", "-o", "json")
    assert result.returncode == 3  # Most of the month has no data.
    answer = json.loads(result.stdout)
    lines = {
        (account["labels"]["team"], line["pool"], line["charge"]): line
        for account in answer["accounts"]
        for line in account["lines"]
    }
    pools = {pool["pool"]: pool for pool in answer["pools"]}
    for name in ("h100", "l4"):
        charged = sum(line["cost"] for line in lines.values() if line["pool"] == name)
        assert charged == pytest.approx(pools[name]["capacity_cost"], rel=1e-12)
        assert charged == pytest.approx(RECORDED["east", name]["capacity_cost"], rel=0.01)
    h100 = RECORDED["east", "h100"]
    share = BY_HAND["east", "speech"] / h100["allocated_gpu_hours"]
    spread = lines["speech", "h100", "unallocated"]["cost"]
    assert spread == pytest.approx(share * (h100["capacity_cost"] - h100["cost"]), rel=0.01)
    # The notebook is idle from 06:10:13 to 18:10:13, across the outage and the change of price.
    idle = lines["", "h100", "allocated"]
    by_hand = 4 * (at("4:19:47") * 4 + at("6:10:13") * 5) / 3600
    assert (idle["idle_gpu_hours"], idle["idle_cost"]) == pytest.approx((42, by_hand), rel=0.01)
    assert lines[HOSTILE, "lab", "allocated"]["cost"] is None
    assert (HOSTILE, "lab", "unallocated") not in lines
    assert answer["coverage"]["east"] == pytest.approx((26 - 94 / 60) / (31 * 24), rel=0.01)

    # One team's statement has the same share, though the others' lines are not read.
    exported = statement("--spread", "--where", "team=speech", "-o", "csv").stdout
    own = {row["charge"]: float(row["cost"]) for row in csv.DictReader(io.StringIO(exported))}
    allocated = lines["speech", "h100", "allocated"]["cost"]
    assert own == pytest.approx({"allocated": allocated, "unallocated": spread}, rel=1e-12)


def test_the_statements_table(statement):
    lines = statement().stdout.splitlines()
    assert lines[0] == "Statement for 2026-03, 2026-03-01 00:00 to 2026-04-01 00:00 UTC"
    assert max(map(len, lines)) <= 80
    held, idle, unmeasured, cost, idle_cost = lines[lines.index("Team: speech") + 3].split()[1:]
    assert (idle, unmeasured, idle_cost) == ("0", "0", "0.00")
    assert (float(held), float(cost)) == pytest.approx((45.48, 45.48 * 5), rel=0.01)
    said = " ".join(lines)
    for words in ("--spread shares it out", "hours in lab had no price", "Data covers 3.2%"):
        assert words in said
    assert ", unallocated" not in said


# FOCUS 1.2's mandatory columns. Only the last five may be null.
MANDATORY = (
    *("BilledCost", "BillingAccountId", "BillingCurrency", "BillingPeriodEnd"),
    *("BillingPeriodStart", "ChargeCategory", "ChargePeriodEnd", "ChargePeriodStart"),
    *("ContractedCost", "EffectiveCost", "InvoiceIssuerName", "ListCost", "ProviderName"),
    *("PublisherName", "ServiceCategory", "ServiceName"),
    *("BillingAccountName", "ChargeClass", "ChargeDescription", "PricingQuantity", "PricingUnit"),
)


def test_the_focus_export_keeps_that_specifications_rules(statement):
    result = statement("--spread", "-o", "focus", "--timezone", "Asia/Shanghai")
    assert "Lines left out: 2" in result.stderr  # Two teams used the pool that has no price.
    rows = list(csv.DictReader(io.StringIO(result.stdout)))
    is_custom = [name.startswith("x_") for name in rows[0]]
    assert is_custom == sorted(is_custom)
    assert all(re.fullmatch(r"(x_)?([A-Z][a-z]+)+", name) for name in rows[0])
    assert set(MANDATORY) <= rows[0].keys()
    for row in rows:
        assert all(row[name] for name in MANDATORY[:-5])
        period = row["BillingPeriodStart"], row["BillingPeriodEnd"], row["BillingCurrency"]
        assert period == ("2026-02-28T16:00:00Z", "2026-03-31T16:00:00Z", "EUR")
        for name in (name for name in row if name.endswith(("Cost", "Quantity")) and row[name]):
            assert re.fullmatch(r"\d+(\.\d+)?", row[name])
        quantities = ("ConsumedQuantity", "ConsumedUnit", "PricingQuantity", "PricingUnit")
        assert {bool(row[name]) for name in quantities} == {row["ChargeCategory"] == "Usage"}
        assert bool(row["SubAccountId"]) == bool(row["SubAccountName"]) == bool(row["Tags"])
    assert {row["ChargeCategory"] for row in rows} == {"Usage", "Adjustment"}
    teams = {json.loads(row["Tags"] or "{}").get("team") for row in rows}
    assert teams == {"vision", "speech", "search", None}
    full_cost = sum(RECORDED["east", pool]["capacity_cost"] for pool in ("h100", "l4"))
    assert sum(float(row["BilledCost"]) for row in rows) == pytest.approx(full_cost, rel=0.01)


def test_a_tenant_gets_their_own_namespaces_part_and_its_true_share(url):
    tenant = TenantPrometheus(url=url, namespaces=("web",), cluster_label="cluster", cluster="east")
    now = MIDNIGHT + at("25")
    report = build_report(tenant, Request(parse_period(SINCE, UNTIL, "UTC", now), "team"), Config())
    own = {("east", "search"): BY_HAND["east", "search"], ("east", ""): 10.92}
    assert (hours(report), report.warnings) == (pytest.approx(own, rel=0.01), ())
    assert [row.workload for row in report.unattributed[0].largest] == ["stuck"]
    asked = StatementRequest(parse_month("this", "UTC", now), spread=True)
    answer = build_statement(tenant, asked, Config())
    assert answer.warnings == ("the month is not over",)
    # They alone held cards of that pool, and none of the other that has a price.
    assert answer.total.cost == pytest.approx(RECORDED["east", "l4"]["capacity_cost"], rel=0.01)


def test_tiny_amounts_add_up_and_a_pool_that_nobody_used_is_still_charged(tmp_path):
    """For an hour, 100 teams hold a card each at a price that rounds to nothing."""
    price, times = 4e-7, range(0, 3600, 60)
    gauges = [
        ("ledger_since_timestamp_seconds", {}, 1),
        ("dimension_info", {"dimension": "team"}, 1),
    ]
    for pool, held, cost in (("cheap", 100, 100 * price), ("unused", 0, 7)):
        own = {"gpus": 100, "allocated_gpus": held, "cost_per_hour": cost}
        own |= {"allocated_cost_per_hour": held * price}
        gauges += [(f"pool_{name}", {"pool": pool}, value) for name, value in own.items()]
    for team in range(100):
        labels = {"pool": "cheap", "attribution": json.dumps({"team": f"t{team}"})}
        own = {"allocated_cost_per_hour": price, "priced_gpus": 1, "measured_gpus": 0}
        gauges += [(f"usage_{name}", labels, value) for name, value in own.items()]
        gauges.append(("usage_gpus", labels | {"state": "unmeasured"}, 1))
    target = {"job": "gputally-aggregator", "instance": "a"}
    load(tmp_path, [(series(f"gputally_{n}", **own, **target), v, times) for n, own, v in gauges])
    month = parse_month("this", "UTC", MIDNIGHT + at("2"))
    with Prometheus(tmp_path) as server:
        report = report_of(server.url, "team")
        everyone, one = (
            build_statement(
                Connection(server.url), StatementRequest(month, "team", only, True), Config()
            )
            for only in ({}, {"team": ("t1",)})
        )
    assert ({row.cost for row in report.rows}, report.totals[0].cost) == ({0}, 0.00004)
    assert everyone.total.cost == pytest.approx(7.00004, rel=1e-12)
    assert (everyone.accounts[0].labels, everyone.accounts[0].total.cost) == (
        {"team": ""},
        pytest.approx(7),
    )
    ((line,),) = (account.lines for account in one.accounts)
    assert (line.cost, line.idle_gpu_hours) == (pytest.approx(price, rel=1e-9), None)
    assert re.search(rb"\n0\.000000[34]\d*,", as_focus(replace(one, currency="EUR"), "GPUs"))


@pytest.mark.parametrize(
    ("flags", "said"),
    [
        (("--month", "March"), "is not a month"),
        (("--month", "2026-13"), "is not a month"),
        (("--month", "2999-01"), "has not begun"),
        (("--by", "team,pool"), "a line for each pool"),
        (("--where", "workload=x"), "a report can"),
        (("-o", "focus"), "three-letter code"),
    ],
)
def test_a_wrong_statement_is_refused_before_anything_is_asked(front, flags, said):
    server = front(lambda _: (500, b""))
    result = call("statement", "--prometheus", server.url, *flags)
    assert (result.returncode, server.requests) == (2, [])
    assert said in " ".join(result.stderr.split())


def test_last_month_is_that_of_the_named_zone():
    now = datetime(2025, 12, 31, 20, tzinfo=UTC).timestamp()
    assert parse_month("last", "UTC", now).name == "2025-11"
    assert parse_month("Last", "Asia/Shanghai", now).name == "2025-12"
    assert parse_month(" 2025/2", "UTC", now).period.time_range.length == 28 * 86_400_000
    with pytest.raises(BadRequestError, match="2026-01 has not begun"):
        parse_month("2026-01", "UTC", now)
