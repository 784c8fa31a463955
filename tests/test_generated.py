"""Committed files that code writes. `make generate` rewrites them."""

import json
import subprocess
from collections import Counter

import pytest
import yaml
from jsonschema import Draft202012Validator

from gputally.config.health_rules import rules_reference
from gputally.config.loading import json_schema
from gputally.metrics.catalogue import health
from gputally.metrics.catalogue.cards import CARD_READINGS, GPU_INFO
from gputally.metrics.reference import SECTIONS, reference
from tests.support.fixtures import FIXTURES
from tests.support.generated import matches
from tests.support.tiers import ROOT, program

DECLARED = {
    metric.name: metric
    for sections in SECTIONS.values()
    for section in sections
    for metric in section.metrics
}
VOLATILE = {
    "uuid",
    "workload_uid",
    "gputally_admission_wait_seconds",
    "gputally_workload_waiting_since_timestamp_seconds",
    "gputally_nvml_worker_starts_total",
    "gputally_build_info",
    "gputally_cycle_duration_seconds",
    "gputally_ledger_since_timestamp_seconds",
    "gputally_queue_oldest_wait_seconds",
    "gputally_snapshot_timestamp_seconds",
}
# Sensors are pinned once, for every profile, so that the other files stay small.
SENSORS = {
    metric.name
    for metric in (
        GPU_INFO,
        *CARD_READINGS.values(),
        *health.SIGNALS.values(),
        health.STATUS,
        health.THROTTLED,
        health.THROTTLED_TIME,
    )
}
CLUSTERS = ("demo.yaml", "queues.yaml", "incidents.yaml")
WEEK = "demo-week.yaml"  # a script of the demo's past, which no exporter reads


def golden(scrape, left_out):
    lines = []
    for sample in scrape.samples:
        if sample.name not in left_out:
            labels = (f"{k}={v}" for k, v in sample.labels.items() if k not in left_out and v)
            name = sample.name.removeprefix("gputally_")
            lines.append(" ".join([name, *sorted(labels), f"{sample.value:.12g}"]))
    return "\n".join(sorted(lines)) + "\n"


def check_form(scrape):
    series = Counter((sample.name, *sorted(sample.labels.items())) for sample in scrape.samples)
    assert [key for key, count in series.items() if count > 1] == []
    for sample in scrape.samples:
        assert set(sample.labels) <= set(DECLARED[sample.name].labels)
    lint = subprocess.run(
        [program("promtool"), "check", "metrics"], input=scrape.text, capture_output=True, text=True
    )
    assert (lint.returncode, lint.stdout, lint.stderr) == (0, "", "")


def test_the_metric_reference_is_current():
    matches(ROOT / "docs/reference/metrics.md", reference())


def test_the_table_of_health_rules_is_current():
    matches(ROOT / "docs/reference/health-rules.md", rules_reference())


def test_the_configuration_schema_is_current():
    matches(ROOT / "docs/config.schema.json", json_schema())


def test_the_schema_takes_the_demos_configuration_and_refuses_a_misspelt_key():
    validator = Draft202012Validator(json.loads(json_schema()))
    config = yaml.safe_load((FIXTURES / "config/demo.yaml").read_text())
    assert validator.is_valid(config)
    assert not validator.is_valid(config | {"pool": []})
    assert not validator.is_valid({"pools": []})


@pytest.mark.parametrize(
    "name", sorted({path.name for path in FIXTURES.glob("*.yaml")} - {*CLUSTERS, WEEK})
)
def test_exporter_output(exporter, name):
    server = exporter(name)
    server.settled()
    scrape = server.after(2)
    left_out = VOLATILE if name == "card-profiles.yaml" else VOLATILE | SENSORS
    matches(
        ROOT / "tests/golden" / name.replace(".yaml", ".txt"), golden(scrape, left_out | {"node"})
    )
    check_form(scrape)


@pytest.mark.parametrize("name", CLUSTERS)
def test_aggregator_output(serve, fixture, name):
    server = serve("demo", "--fixture", fixture(name).path)
    server.until(lambda scrape: scrape.value("source_up", source="exporters"))
    scrape = server.after(5)  # longer than the demo's idle window
    matches(ROOT / "tests/golden" / name.replace(".yaml", ".txt"), golden(scrape, VOLATILE))
    check_form(scrape)
