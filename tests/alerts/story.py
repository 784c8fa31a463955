"""Made-up series for `promtool test rules`, a sample a minute, and what they should raise."""

import os
import subprocess
from dataclasses import dataclass

import yaml

from gputally.monitoring.queries import quoted
from tests.support.tiers import program

END = 62  # minutes

CARD = {"node": "n1", "gpu": "0", "uuid": "GPU-a"}
POD = {"namespace": "ml", "pod": "train-0"}
WORKLOAD = {"namespace": "ml", "workload": "train", "workload_kind": "Job"}
QUEUE = {"scheduler": "kueue", "queue": "research"}
POOL = {"pool": "big"}
OWNER = WORKLOAD | QUEUE

TARGETS = {"exporter": ("e1:9420", "e2:9420"), "aggregator": ("a1:9421", "a2:9421")}


def during(start, end=END, value=1, before=None):
    """The value holds from minute `start` to minute `end`, both included."""
    earlier = ["_" if before is None else str(before)] * start
    return " ".join([*earlier, *[str(value)] * (end - start + 1), "stale"])


@dataclass(frozen=True)
class Series:
    server: str
    name: str
    labels: dict
    values: str
    copy: int | None  # which of two servers has it; None for both


def _series(server):
    def make(name, *labels, value=1, values=None, copy=None, **more):
        merged = {key: label_set[key] for label_set in (*labels, more) for key in label_set}
        name = name if name == "up" else f"gputally_{name}"
        return Series(server, name, merged, values or during(0, value=value), copy)

    return make


exporter, aggregator = _series("exporter"), _series("aggregator")

EXPORTER = [exporter("up"), exporter("build_info", node="n1")]


def ledger(values=None):
    """Aggregators that know the node."""
    return [
        aggregator("up", values=values),
        aggregator("ledger_since_timestamp_seconds", values=values),
        aggregator("node_info", POOL, node="n1", values=values),
    ]


def known(pod=POD, workload=WORKLOAD, queue=QUEUE, values=None):
    return [
        aggregator("pod_info", pod, workload, values=values),
        aggregator("pod_queue_info", pod, queue, values=values),
    ]


def holder(pod=POD, card=CARD, **how):
    return exporter("container_allocated_gpus", card, pod, container="main", **how)


def finding(judgement, card=CARD, worst=True, **how):
    """`judgement` is the reason, the verdict, the fault and the action."""
    labels = dict(zip(("reason", "verdict", "fault", "action"), judgement.split(), strict=True))
    names = ["gpu_finding_info", "gpu_health_info"] if worst else ["gpu_finding_info"]
    return [exporter(name, card, labels, **how) for name in names]


def _flat(items):
    return [x for item in items for x in (_flat(item) if isinstance(item, list) else [item])]


class Case:
    """`raises` is all that ever fires, as labels; it first does at minute `at`."""

    def __init__(self, alert, about, series, raises=(), at=None, base=None):
        self.alert, self.about, self.at = f"Gputally{alert}", about, at
        self.series = _flat([[EXPORTER, ledger()] if base is None else base, *series])
        self.raises = [
            {"severity": "warning"}
            | labels
            | {"alertname": f"Gputally{labels.get('alertname', alert)}"}
            for labels in raises
        ]
        self.fires = any(alert["alertname"] == self.alert for alert in self.raises)

    def __repr__(self):
        return f"{self.alert}: {self.about}"


def written(name, labels):
    return name + "{" + ", ".join(f"{k}={quoted(v)}" for k, v in labels.items() if v) + "}"


def input_series(series, scope, copies=2):
    """Labels the series as Prometheus does under the operator, with each server's own pod."""
    for one_series in _flat(series):
        for n, instance in enumerate(TARGETS[one_series.server][:copies]):
            target = {"job": f"gputally-{one_series.server}", "instance": instance}
            target |= {"namespace": "monitoring", "pod": instance.partition(":")[0]}
            if one_series.copy in (None, n):
                labels = target | one_series.labels | scope
                yield {"series": written(one_series.name, labels), "values": one_series.values}


def expectation(expr, minute, samples):
    listed = [{"labels": written("", labels), "value": value} for labels, value in samples]
    return {"expr": expr, "eval_time": f"{minute}m", "exp_samples": listed}


def expectations(case, scope, end):
    firing = written("ALERTS", {"alertstate": "firing"} | scope)[:-1] + ', severity!=""}'
    ever = f"group without (alertstate, audience) (max_over_time({firing}[2h]))"
    raised = [(alert | scope, 1) for alert in case.raises]
    yield expectation(ever, end, raised)
    if case.at is not None:
        yield expectation(ever, case.at - 1, [])
        yield expectation(ever, case.at, raised)


def write_test(directory, name, groups, *tests):
    rules, path = directory / f"{name}.rules.yaml", directory / f"{name}.yaml"
    rules.write_text(yaml.dump({"groups": groups}, Dumper=yaml.CSafeDumper))
    unit = {
        "rule_files": [rules.name],
        "evaluation_interval": "1m",
        "group_eval_order": [group["name"] for group in groups],
        "tests": [{"interval": "1m"} | test for test in tests],
    }
    path.write_text(yaml.dump(unit, Dumper=yaml.CSafeDumper))
    return path


def promtool(*arguments):
    command = [program("promtool"), *arguments]
    fewer_collections = os.environ | {"GOGC": "400"}
    result = subprocess.run(command, capture_output=True, text=True, env=fewer_collections)
    assert result.returncode == 0, result.stdout + result.stderr


def needed(groups, *names):
    """Keeps only those alerts or records, and the records they read, which is far quicker."""
    rules = [rule for group in groups for rule in group["rules"]]
    kept = []
    for rule in reversed(rules):
        read = "record" in rule and any(rule["record"] in kept_rule["expr"] for kept_rule in kept)
        if read or rule.get("alert", rule.get("record")) in names:
            kept.insert(0, rule)
    return [{"name": "needed", "rules": kept}]
