"""The dashboards' queries, against a real Prometheus that the simulation feeds."""

import re

import pytest

from gputally.config.prometheus import Prometheus
from gputally.config.settings import Config
from gputally.history.billing import build_statement
from gputally.history.period import Period
from gputally.history.statement_request import Month, StatementRequest
from gputally.history.time_ranges import TimeRange
from tests.dashboards import grafana, scenario
from tests.dashboards.packages import grafana_data
from tests.dashboards.scenario import SHARED_POOL

pytestmark = pytest.mark.xdist_group("dashboards-live")

BOARDS = grafana.defaults()
CLUSTERS = {"one replica, no label": scenario.ONE_REPLICA, "two replicas": scenario.TWO_REPLICAS}


@pytest.fixture(scope="module")
def played(tmp_path_factory):
    with scenario.played(tmp_path_factory.mktemp("dashboards")) as result:
        yield result


@pytest.fixture(scope="module", params=CLUSTERS)
def viewer(request, played):
    prometheus, running, _ = played
    return grafana.Viewer(prometheus, CLUSTERS[request.param], running)


@pytest.mark.parametrize("name", BOARDS)
def test_every_variable_and_query_returns_data(viewer, name):
    board = BOARDS[name]
    views = viewer.views(board)
    empty = [
        variable["name"]
        for variable in grafana.variables(board)
        if not any(viewer.options(variable, view) for view in views)
    ]
    for panel in grafana.panels(board):
        for target in panel["targets"]:
            found = next(filter(None, (viewer.result(target, view) for view in views)), None)
            if not found:
                empty.append(f"{panel['title']} {target['refId']}")
                continue
            assert {series["metric"].get("cluster", "") for series in found} == {viewer.cluster}
    assert empty == []


# Worked out from scenario.yaml. None is no data.
LEDGER = {
    "active": 2 + 2 + 3 / 7 + 0.5,  # train, stuck, a 3g instance and half a T4
    "idle": 1,  # sweep
    "unmeasured": 3,  # unseen, render and misfit
    "unhealthy": 2,  # a failed remap, and a withheld card
    "unavailable": 1,
    "stranded": 2 / 7,  # MIG slices in no instance
    "free": 1 + 2 / 7 + 0.5 + 2,
}
HEADLINES = [
    (
        "fleet",
        {},
        {state.capitalize(): gpus for state, gpus in LEDGER.items()}
        | {"GPUs": 16, "Nodes not reporting": 1, "Data": 1},
    ),
    ("fleet", {"pool": SHARED_POOL}, {"GPUs": 2, "Busy": 0.7, "Nodes not reporting": 0}),
    (
        "pool",
        {"pool": "training"},
        # `next` waits for 3, and `typo`, which could run anywhere, for 1.
        {"GPUs": 10, "Free": 1, "Stranded": 0, "Largest fit": 1, "Waiting GPUs": 4},
    ),
    ("pool", {"pool": SHARED_POOL}, {"GPUs": 2, "Stranded": 2 / 7}),
    ("pool", {"pool": "train.*"}, {"GPUs": None}),
    (
        "queues",
        {"scheduler": "kueue"},
        {"Allocated": 6, "Busy": 4, "Idle": 1, "Waiting GPUs": 3, "Waiting workloads": 1},
    ),
    ("queues", {"scheduler": "volcano"}, {"Allocated": 3 / 7, "Waiting GPUs": 1}),
    (
        "workload",
        {"namespace": "research", "workload": "train"},
        {"Held": 2, "Busy": 1.5, "Use of what is measured": 0.75, "Idle": 0},
    ),
    ("workload", {"namespace": "research", "workload": "sweep"}, {"Busy": 0, "Idle": 1}),
    (
        "workload",
        {"namespace": "product", "workload": "unseen"},
        {"Held": 1, "Unmeasured": 1, "Busy": None, "Use of what is measured": None},
    ),
    (
        "node",
        {"node": "h100-1"},
        {"Cards answering": 8, "Degraded or failed": 1, "Allocated": 6, "Mean use": 0.5},
    ),
    ("node", {"node": "h100-2"}, {"Cards answering": None, "Degraded or failed": None}),
    (
        "shared",
        {"node": "hami-1"},
        {
            "Shared cards": 1,
            "Slices offered": 10,
            "Slices taken": 1,
            "Nearest its memory limit": 3600 / 4000,
            "Memory promised": 4000 / 15360,
            "Memory offered": 1.5,
        },
    ),
    (
        "health",
        {},
        {
            "Failed cards": 1,
            "Degraded cards": 1,
            "Pods hurt": 2,  # tune-0, and embed by its own Xid
            "Workloads hurt": 2,
            "GPUs at stake": 1.5,
            "Nodes not reporting": 1,
        },
    ),
    ("health", {"pool": SHARED_POOL}, {"Failed cards": 0, "GPUs at stake": 0.5}),
    ("health", {"node": "h100-2"}, {"Failed cards": None, "Nodes not reporting": 1}),
    ("cost", {"namespace": "serving"}, {"Cost": None}),
    (
        "teams",
        {"value": "vision"},
        {"Allocated": 5, "Idle": 1, "Waiting": 3, "Priced": 5, "Cost per hour": 5 * 4},
    ),
    ("itself", {}, {"Nodes reporting": 5, "Nodes not reporting": 1}),
]


@pytest.mark.parametrize(("name", "picked", "expected"), HEADLINES)
def test_headlines_have_the_scenarios_values(viewer, name, picked, expected):
    assert viewer.stats(name, expected, **picked) == pytest.approx(expected)


def test_lines_have_the_scenarios_values(viewer):
    assert viewer.lines("fleet", "The ledger") == pytest.approx(LEDGER)
    train = {"namespace": "research", "workload": "train"}
    ranks = ("train-0 main GPU 0", "train-1 main GPU 1")
    for title, values in {"Compute by rank": (0.9, 0.6), "SM clock": (1.98e9, 1.4e9)}.items():
        expected = dict(zip(ranks, values, strict=True))
        assert viewer.lines("workload", title, **train) == pytest.approx(expected)


def test_the_teams_and_what_is_unattributed_sum_to_the_allocation(viewer):
    allocated = sum(LEDGER[state] for state in ("active", "idle", "unmeasured")) + 1  # `tune`
    expected = {"vision": 5, "(unattributed)": allocated - 5}
    assert viewer.lines("teams", "GPUs held") == pytest.approx(expected)


def test_a_real_aggregators_series_give_a_statement(viewer):
    """Two seconds of the scenario stand for the month."""
    end = viewer.at * 1000
    month = Month("", Period(TimeRange(end - 2000, end)), end)
    asked = StatementRequest(month, filters={"cluster": (viewer.cluster,)}, spread=True)
    statement = build_statement(Prometheus(viewer.prometheus.url), asked, Config())
    hours = 2 / 3600 * statement.coverage[viewer.cluster]
    vision, nobody = statement.accounts
    assert (vision.labels, nobody.labels) == ({"team": "vision"}, {"team": ""})
    # Of the ten priced cards, vision holds five, of which one is idle, and others hold two.
    found = [*(line.cost for line in vision.lines), vision.total.idle_cost, statement.total.cost]
    assert found == pytest.approx([cards * 4 * hours for cards in (5, 3 * 5 / 7, 1, 10)])
    assert (statement.warnings, statement.unattributed[0].workloads) == ((), 6)


def test_a_shared_cards_readings_are_not_shown_as_a_pods(viewer):
    embed = {"namespace": "serving", "workload": "embed"}
    assert viewer.lines("workload", "Compute by rank", **embed) == {"embed main GPU 0": 0.4}
    assert viewer.lines("workload", "Power by card", **embed) == {}


def test_replicas_are_counted_only_where_they_are_the_subject(viewer):
    replicas = 2 if viewer.cluster == scenario.TWO_REPLICAS else 1
    assert viewer.stats("itself", ["Replicas with a ledger"]) == {
        "Replicas with a ledger": replicas
    }


def test_cost_is_what_was_held_times_its_price(viewer):
    kept = f"cluster:gputally_ledger:group1m{{cluster=~`{grafana.as_regex(viewer.cluster)}`}}"
    ((_, minutes),) = viewer.prometheus.query(f"count_over_time({kept}[60s])", time=viewer.at)
    hours = 5 * minutes / 60
    expected = {"GPU-hours": hours, "Priced GPU-hours": hours, "Cost": 4 * hours}
    # A rule that ran while the first records were being written can be one sample behind.
    near = pytest.approx(expected, rel=1.01 / minutes)
    assert viewer.stats("cost", expected, namespace="research") == near


def test_grafanas_transformations_make_one_row_for_each_thing(viewer):
    wanted = [
        ("queues", "Queues", {"scheduler": "kueue"}),
        ("queues", "Queues", {"scheduler": "volcano"}),
        ("pool", "Nodes", {"pool": "training"}),
        ("health", "Whom they hurt", {"pool": "training"}),
        ("node", "Cards", {"node": "h100-1"}),
        ("node", "Containers", {"node": "hami-1"}),
        ("shared", "MIG instances", {"node": "mig-1"}),
        ("cost", "By pool", {}),
    ]
    tables = [
        {"panel": grafana.panel(BOARDS[name], title), "results": viewer.results(name, title, **p)}
        for name, title, p in wanted
    ]
    kueue, volcano, nodes, hurt, cards, containers, mig, pools = grafana_data(tables)["tables"]

    def cells(rows, *columns):
        found = {row[columns[0]]: tuple(row.get(column) for column in columns[1:]) for row in rows}
        assert len(found) == len(rows)
        return found

    quota = ("queue", "Guarantee", "Limit", "Allocated", "Busy", "Idle", "Waiting")
    assert tuple(kueue[0])[: len(quota)] == quota
    assert cells(kueue, *quota) == {
        "research": (4, 6, 5, 3.5, 1, 3),
        "product": (3, 7, 1, 0.5, 0, 0),
    }
    assert cells(volcano, "queue", "Limit", "Waiting") == {"inference": (None, 0), "": (None, 1)}
    assert cells(nodes, "node", "Reporting", "Cards", "Allocatable") == {
        "h100-1": (1, 8, 7),
        "h100-2": (0, 2, 2),
    }
    assert cells(hurt, "workload", "queue", "gpu", "reason") == {
        "tune": ("product", "5", "row_remap_failed")
    }
    assert len(cards) == 8
    assert cells(cards, "gpu", "verdict", "action", "Use")["5"] == ("failed", "replace", 0.5)
    assert cells(containers, "pod", "workload", "reason", "Share") == {
        "embed": ("embed", None, 0.5),
        "squatter": (None, "no_allocation", None),
    }
    assert cells(mig, "profile", "pod") == {"3g.40gb": ("chat-0",), "2g.20gb": (None,)}
    assert {row["pool"] for row in pools if row["Full cost"] is not None} == {"training"}
    assert len(pools) == 3


@pytest.mark.parametrize("name", BOARDS)
def test_when_the_servers_have_gone_nothing_shows_a_present_value(played, name):
    prometheus, running, gone = played
    before, after = (grafana.Viewer(prometheus, scenario.TWO_REPLICAS, t) for t in (running, gone))
    everything = {variable["name"]: ".*" for variable in grafana.variables(BOARDS[name])}
    shown = []
    for panel in grafana.panels(BOARDS[name]):
        for target in panel["targets"]:
            if re.search(r"\[\$__(range|rate_interval)\]", target["expr"]):
                continue  # a sum or a rate over a span that reaches back to when they ran
            if after.result(target | {"instant": True}, everything):
                shown.append(panel["title"])
    assert shown == []
    first = next(grafana.panels(BOARDS[name]))["targets"][0]
    assert before.result(first, everything)
