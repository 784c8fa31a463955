"""Hours and money over two hours of history, with the rules at their real interval."""

import subprocess
from pathlib import Path

import yaml

from tests.dashboards import grafana
from tests.support.tiers import program

TWO_HOURS = {"__range": "2h", "__range_s": 7200}


def minutes(*spans):
    """Takes pairs of a length and a value, from minute 1. With None, the series is gone."""
    parts = (f"stale _x{n - 1}" if value is None else f"{value}x{n - 1}" for n, value in spans)
    return f"_ {' '.join(parts)}"


def expect(title, value, namespace=".+", board="cost"):
    (target,) = grafana.panel(grafana.defaults()[board], title)["targets"]
    chosen = dict.fromkeys(("pool", "node", "scheduler", "queue"), ".+") | {"namespace": namespace}
    expr = grafana.filled(target["expr"], {"cluster": ""} | chosen, **TWO_HOURS)
    samples = [] if value is None else [{"labels": "{}", "value": value}]
    return {"expr": expr, "eval_time": "2h", "exp_samples": samples}


def groups_in(path):
    return yaml.safe_load(Path(path).read_text())["groups"]


def run_promtool(tmp_path, series, expectations, rules):
    inputs = [{"series": name, "values": values} for name, values in series.items()]
    case = {"interval": "1m", "input_series": inputs, "promql_expr_test": expectations}
    test = {"rule_files": rules, "evaluation_interval": "1m", "tests": [case]}
    # promtool would pick an order at random, and the rollups could then lag by a minute.
    test["group_eval_order"] = [group["name"] for path in rules for group in groups_in(path)]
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
    assert {g["interval"] for g in groups_in(rules) if "rollups" in g["name"]} == {"60s"}
    run_promtool(tmp_path, series, expectations, [rules])


def test_a_time_in_which_prometheus_was_down_is_not_billed(tmp_path):
    """Nothing marks the series as gone then, so a plain query would carry it on for 5 minutes."""
    name = 'cluster:gputally_namespace_gpus:sum1m{namespace="a", state="active"}'
    run_promtool(tmp_path, {name: "_ 8x29 _x60 8x29"}, [expect("GPU-hours", 8)], [])


def of_replica(instance, **series):
    own = f'job="gputally-aggregator", instance="{instance}"'
    return {f"gputally_{name}".replace("{", f"{{{own}, ", 1): v for name, v in series.items()}


def test_what_is_not_measured_reads_as_no_data_and_not_as_zero(tmp_path):
    held = {
        "ledger_since_timestamp_seconds{}": 1,
        'node_info{node="n1", pool="p"}': 1,
        'node_exporter_up{node="n1"}': 1,
        'queue_measured_gpus{scheduler="kueue", queue="full"}': 0,
        'queue_measured_gpus{scheduler="kueue", queue="empty"}': 0,
        'queue_busy_gpus{scheduler="kueue", queue="empty"}': 0,
    }
    for state, gpus in {"active": 0, "idle": 0, "unmeasured": 8}.items():
        held[f'queue_gpus{{scheduler="kueue", queue="full", state="{state}"}}'] = gpus
        held[f'namespace_gpus{{namespace="a", state="{state}"}}'] = gpus
    series = of_replica("a", **{name: f"{value}x120" for name, value in held.items()})
    series['gputally_source_up{job="gputally-exporter", node="n1", source="nvml"}'] = "0x120"
    expectations = [
        expect("Allocated", 8, board="queues"),
        expect("Busy", None, board="queues"),
        expect("Idle", None, board="queues"),
        expect("Idle GPU-hours", None),
        expect("Failed cards", None, board="health"),
        expect("Nodes not reporting", 1, board="health"),
    ]
    run_promtool(tmp_path, series, expectations, [grafana.write_rules(tmp_path / "rules.yaml")])


def test_a_replica_that_ended_with_no_stale_mark_gives_way(tmp_path):
    def replica(instance, since, gpus, minutes):
        held = {"ledger_since_timestamp_seconds{}": since, 'pool_gpus{pool="p"}': gpus}
        return of_replica(instance, **{name: f"{v}x{minutes}" for name, v in held.items()})

    series = replica("old", 1, 8, 118) | replica("new", 2, 4, 120)
    rules = grafana.write_rules(tmp_path / "rules.yaml")
    run_promtool(tmp_path, series, [expect("GPUs", 4, board="fleet")], [rules])
