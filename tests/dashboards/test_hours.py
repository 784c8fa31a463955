"""Hours and money over two hours of history, with the rules at their real interval."""

import subprocess

import yaml

from tests.dashboards import grafana
from tests.support.tiers import program

TWO_HOURS = {"__range": "2h", "__range_s": 7200}


def minutes(*spans):
    """Pairs of a length and a value, from minute 1. None is a time in which the series is gone."""
    parts = (f"stale _x{n - 1}" if value is None else f"{value}x{n - 1}" for n, value in spans)
    return f"_ {' '.join(parts)}"


def expect(title, value, namespace=".+"):
    (target,) = grafana.panel(grafana.defaults()["cost"], title)["targets"]
    expr = grafana.filled(target["expr"], {"cluster": "", "namespace": namespace}, **TWO_HOURS)
    samples = [] if value is None else [{"labels": "{}", "value": value}]
    return {"expr": expr, "eval_time": "2h", "exp_samples": samples}


def run_promtool(tmp_path, series, expectations, rules):
    inputs = [{"series": name, "values": values} for name, values in series.items()]
    case = {"interval": "1m", "input_series": inputs, "promql_expr_test": expectations}
    test = {"rule_files": rules, "evaluation_interval": "1m", "tests": [case]}
    (tmp_path / "test.yaml").write_text(yaml.safe_dump(test))
    command = [program("promtool"), "test", "rules", tmp_path / "test.yaml"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


def test_two_replicas_an_outage_and_a_short_job_inflate_nothing(tmp_path):
    def steady(value):  # both aggregators are away for the third half hour
        return minutes((60, value), (30, None), (30, value))

    def brief(value):
        return minutes((15, value), (105, None))

    own = {
        "ledger_since_timestamp_seconds{%s}": steady(1),
        'pool_nodes{%s, pool="p"}': steady(1),
        'namespace_gpus{%s, namespace="long", state="active"}': steady(6),
        'namespace_gpus{%s, namespace="long", state="idle"}': steady(2),
        'namespace_power_watts{%s, namespace="long"}': steady(1000),
        'namespace_priced_gpus{%s, namespace="long"}': steady(8),
        # The price doubles during the outage.
        'namespace_allocated_cost_per_hour{%s, namespace="long"}': minutes(
            (60, 8), (30, None), (30, 16)
        ),
        # It holds cards that have no price, and then for a while holds none, which costs 0.
        'namespace_gpus{%s, namespace="brief", state="active"}': brief(4),
        'namespace_priced_gpus{%s, namespace="brief"}': minutes((15, None), (5, 0), (100, None)),
        'namespace_allocated_cost_per_hour{%s, namespace="brief"}': minutes(
            (15, None), (5, 0), (100, None)
        ),
    }
    series = {
        f"gputally_{name}" % f'job="gputally-aggregator", instance="{instance}"': values
        for name, values in own.items()
        for instance in "ab"
    }
    expectations = [
        expect("GPU-hours", 8 * 1.5 + 4 * 0.25),
        expect("GPU-hours", 1, "brief"),
        expect("Idle GPU-hours", 2 * 1.5),
        expect("Energy", 1500),
        expect("Cost", 8 * 1 + 16 * 0.5),
        expect("Cost", None, "brief"),
        expect("Priced GPU-hours", 12),
        expect("Range recorded", 0.75),
    ]
    rules = grafana.write_rules(tmp_path / "rules.yaml")
    assert yaml.safe_load((tmp_path / "rules.yaml").read_text())["groups"][1]["interval"] == "60s"
    run_promtool(tmp_path, series, expectations, [rules])


def test_a_time_in_which_prometheus_was_down_is_not_billed(tmp_path):
    """Nothing marks the series as gone then, so a plain query would carry it on for 5 minutes."""
    name = 'cluster:gputally_namespace_gpus:sum1m{namespace="a", state="active"}'
    run_promtool(tmp_path, {name: "_ 8x29 _x60 8x29"}, [expect("GPU-hours", 8)], [])
