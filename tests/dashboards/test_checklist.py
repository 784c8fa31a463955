"""What every dashboard must be like. Each exception has its reason beside it."""

import itertools
import json
import re

import promql_parser as ast
import pytest

from gputally.config.monitoring import Monitoring
from gputally.config.settings import Config
from gputally.metrics.reference import SECTIONS
from gputally.monitoring.links import Uid
from tests.dashboards import grafana
from tests.support.promql import check

BOARDS = grafana.defaults()
SOURCE = {"type": "prometheus", "uid": "${datasource}"}
EXPORTER = {metric.name for section in SECTIONS["Exporter"] for metric in section.metrics}
COLOURS = {
    "active": "#009E73",
    "idle": "#E69F00",
    "unmeasured": "#9AA0A6",
    "unhealthy": "#D5381E",
    "unavailable": "#5C6370",
    "stranded": "#CC79A7",
    "free": "#56B4E9",
}
# These tables show a count itself: it is over a card's life, or its first event is what matters.
TOTALS = {"Memory wear", "Xids", "NVSwitch errors", "Xids of unknown cards", "Malformed objects"}

every_board = pytest.mark.parametrize("board", BOARDS.values(), ids=list(BOARDS))


def selectors(expr):
    """Returns each metric's name, with its matchers by label."""
    found = []

    def visit(node):
        node = getattr(node, "vector_selector", node)
        if isinstance(node, ast.VectorSelector):
            found.append(
                (node.name, {matcher.name: matcher.value for matcher in node.matchers.matchers})
            )

    ast.walk(ast.parse(re.sub(r"\$__\w+", lambda m: str(grafana.BUILT_IN[m[0][1:]]), expr)), visit)
    assert found
    return found


def properties(panel, name):
    for override in panel["fieldConfig"]["overrides"]:
        for setting in override["properties"]:
            if setting["id"] == name:
                yield override["matcher"]["options"], setting["value"]


def test_there_is_a_dashboard_for_each_uid():
    assert [board["uid"] for board in BOARDS.values()] == list(Uid)


@pytest.mark.parametrize(
    "settings", [Monitoring(), Monitoring(cluster_label="site")], ids=["cluster", "site"]
)
def test_every_metric_and_label_exists_and_no_query_mixes_clusters(settings):
    for board in grafana.parsed(Config(monitoring=settings)).values():
        for variable in grafana.variables(board):
            series, label = grafana.series_and_label(variable)
            assert label in check(series, settings)
        for panel in grafana.panels(board):
            labels = set()
            for target in panel["targets"]:
                own = check(target["expr"], settings)
                assert settings.cluster_label in own
                assert set(re.findall(r"\{\{(\w+)\}\}", target["legendFormat"])) <= own
                labels |= own
            clicked = re.findall(r"__field\.labels\.(\w+)", json.dumps(panel))
            columns = (name for name in shown_columns(panel) if not name.startswith("Value"))
            assert {*clicked, *columns} <= labels, panel["title"]


def shown_columns(panel):
    steps = {
        transformation["id"]: transformation["options"]
        for transformation in panel["transformations"]
    }
    return steps["filterFieldsByName"]["include"]["names"] if steps else []


def test_every_signal_of_the_exporter_is_shown():
    text = "\n".join(expr for board in BOARDS.values() for expr in grafana.expressions(board))
    assert EXPORTER - set(re.findall(r"gputally_\w+", text)) == set()


@every_board
def test_one_data_source_variable_serves_everything(board):
    sources = [
        variable for variable in board["templating"]["list"] if variable["type"] == "datasource"
    ]
    assert [(source["name"], source["label"]) for source in sources] == [
        ("datasource", "Data source")
    ]
    panels = list(grafana.panels(board))
    for part in (*panels, *grafana.variables(board), *(t for p in panels for t in p["targets"])):
        assert part["datasource"] == SOURCE


@every_board
def test_selectors_match_job_and_instance_or_have_a_reason_not_to(board):
    variables = {variable["name"]: variable for variable in grafana.variables(board)}
    for target in (t for panel in grafana.panels(board) for t in panel["targets"]):
        for name, matchers in selectors(target["expr"]):
            assert matchers["cluster"] == "${cluster:regex}"
            if name.startswith("cluster:"):
                continue  # a record has no job or instance
            if matchers.get("job") == "gputally-exporter":
                # An exporter is named by its node. No choice may select the whole fleet's cards.
                bounds = {"node", "pod"} & matchers.keys()
                assert any("allValue" not in variables[name] for name in bounds), target["expr"]
                continue
            for label in ("job", "instance"):
                assert matchers[label] == f"${{{label}:regex}}"
                assert (variables[label]["multi"], variables[label]["allValue"]) == (True, ".+")


def test_only_the_dashboards_of_one_node_or_workload_read_exporters():
    reading = {
        name
        for name, board in BOARDS.items()
        if any("gputally-exporter" in expression for expression in grafana.expressions(board))
    }
    assert reading == {"node", "shared", "workload"}


@every_board
def test_variables_refresh_with_the_time_range_and_stay_text(board):
    def used(expr):
        rest = re.sub(r"=~`\$\{\w+:regex\}`|\$__(range_s|range|interval|rate_interval)", "", expr)
        assert "$" not in rest
        return set(re.findall(r"\$\{(\w+):", expr))

    defined = set()
    for variable in grafana.variables(board):
        assert variable["refresh"] == 2
        assert not re.search(variable["regex"].strip("/"), "a`b")
        assert used(variable["query"]) <= defined
        defined.add(variable["name"])
    assert set().union(*map(used, grafana.expressions(board))) == defined


@every_board
def test_panels_are_described_and_do_not_overlap(board):
    assert board["editable"] is False
    assert board["panels"][0]["title"].endswith("?")
    panels = list(grafana.panels(board))
    for panel in panels:
        assert panel["description"].endswith(".")
        assert panel["targets"]
        assert panel["fieldConfig"]["defaults"]["unit"]
    for key in ("id", "title"):
        assert len({panel[key] for panel in panels if panel[key]}) == len(panels)
    cells = [
        cell
        for at in (panel["gridPos"] for panel in board["panels"])
        for cell in itertools.product(
            range(at["x"], at["x"] + at["w"]), range(at["y"], at["y"] + at["h"])
        )
    ]
    assert len(set(cells)) == len(cells)
    assert max(x for x, _ in cells) < 24


@every_board
def test_counters_are_rates(board):
    for panel in grafana.panels(board):
        for expr in (target["expr"] for target in panel["targets"]):
            assert expr.count("rate(") == expr.count("[$__rate_interval])")
            bare = re.findall(r"(?<!rate\()(?<!increase\()\bgputally_\w+_total\b", expr)
            assert not bare or panel["title"] in TOTALS, expr


@every_board
def test_nothing_fills_in_missing_data(board):
    assert not re.search(r"vector\(|last_over_time|lastNotNull", json.dumps(board))
    for panel in grafana.panels(board):
        defaults = panel["fieldConfig"]["defaults"]
        assert defaults["noValue"] in ("no data", "-")
        assert not defaults["custom"].get("spanNulls")
        if panel["type"] in ("stat", "table"):
            assert all(target["instant"] and not target["range"] for target in panel["targets"])


def test_each_ledger_state_has_its_one_colour():
    seen = set()
    for panel in (panel for board in BOARDS.values() for panel in grafana.panels(board)):
        colours = {name: color["fixedColor"] for name, color in properties(panel, "color")}
        for target in panel["targets"]:
            state = re.match(r'.*?state="(\w+)"', target["expr"].split(" and on ")[0])
            if not state or "{{" in target["legendFormat"] or "cost" in target["expr"]:
                continue
            own = {
                "stat": panel["fieldConfig"]["defaults"]["thresholds"]["steps"][0]["color"],
                "table": colours.get(f"Value #{target['refId']}"),
                "timeseries": colours.get(target["refId"]),
            }
            seen.add((state[1], own[panel["type"]]))
    assert seen == set(COLOURS.items())


@every_board
def test_links_keep_the_time_and_set_variables_that_exist(board):
    assert all(link["keepTime"] for link in board["links"])
    urls = [link["url"] for link in board["links"]]
    for panel in grafana.panels(board):
        links = [link for _, links in properties(panel, "links") for link in links]
        for link in (*links, *panel["fieldConfig"]["defaults"]["links"]):
            assert link["url"].endswith("&${__url_time_range}")
            assert set(re.findall(r"__data\.fields\.(\w+)", link["url"])) <= {*shown_columns(panel)}
            urls.append(link["url"])
    here = {variable["name"]: variable for variable in board["templating"]["list"]}
    assert urls
    for url in urls:
        target = BOARDS[re.match(r"/d/gputally-(\w+)\?", url)[1]]
        there = {variable["name"]: variable for variable in target["templating"]["list"]}
        kept = re.findall(r"\$\{(\w+):queryparam\}", url)
        assert kept[:2] == ["datasource", "cluster"]
        assert all(there[name]["multi"] or not here[name]["multi"] for name in kept), url
        for name, value in re.findall(r"var-(\w+)=([^&]*)", url):
            assert name in there
            assert value.endswith(f".{name}:percentencode}}")


@every_board
def test_a_panel_that_reads_our_exporter_says_that_it_needs_it(board):
    for panel in grafana.panels(board):
        queries = " ".join(target["expr"] for target in panel["targets"])
        if 'job="gputally-exporter"' in queries or "gputally_gpu_health_status:pool_sum" in queries:
            assert "gputally's own exporter" in panel["description"], panel["title"]
        elif "cluster:gputally_pool_gpus:chosen" in queries or panel["title"] == "Failed cards":
            assert "Needs gputally's own exporter" not in panel["description"], panel["title"]
