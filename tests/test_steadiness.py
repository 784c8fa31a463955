"""The short form of benchmarks/soak.py, and the budgets that docs/performance.md states."""

from collections import Counter

from benchmarks.soak import soak

SERIES_PER_CARD = 100
SERIES_PER_MIG_INSTANCE = 15
SERIES_PER_CONTAINER = 10  # for each card that it is on
MOST_LABELS = 20  # Mimir takes 30, and Prometheus adds its own


def test_churn_and_faults_leave_nothing_behind(tmp_path):
    figures = list(soak(tmp_path, 800, 200, changes=48, aggregator_interval=0.05))
    assert len(figures) == 11
    assert [figure for figure in figures if figure.met is False] == []


def test_series_and_labels_stay_within_their_budgets(exporter):
    counts = {"card": Counter(), "instance": Counter(), "container": Counter()}
    servers = [exporter(f"{name}.yaml") for name in ("card-profiles", "whole-cards", "mig", "hami")]
    for sample in (sample for server in servers for sample in server.settled().samples):
        labels = sample.labels
        assert len(labels) <= MOST_LABELS
        kind = "container" if "pod" in labels else "card"
        kind = "instance" if "gpu_instance" in labels else kind
        own = {"container": ("pod", "container"), "instance": ("gpu_instance",), "card": ()}[kind]
        if "uuid" in labels:
            counts[kind][labels["uuid"], *(labels[key] for key in own)] += 1
    most = {kind: max(counter.values()) for kind, counter in counts.items()}
    assert most["card"] <= SERIES_PER_CARD
    assert most["instance"] <= SERIES_PER_MIG_INSTANCE
    assert most["container"] <= SERIES_PER_CONTAINER
