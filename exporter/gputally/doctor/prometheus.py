"""Checks how Prometheus stores our series."""

import time
from collections.abc import Iterator

from gputally.config.monitoring import Monitoring
from gputally.config.prometheus import Prometheus
from gputally.doctor.checks import Check, CheckStatus
from gputally.history.client import Client
from gputally.history.time_ranges import SECOND
from gputally.metrics.catalogue.fleet import OTHER_EXPORTER
from gputally.metrics.catalogue.own import BUILD_INFO, SOURCE_UP
from gputally.metrics.metric import PREFIX
from gputally.model.errors import UserError
from gputally.model.text import join_names
from gputally.monitoring.queries import either, selector
from gputally.monitoring.recording import CHOSEN

_WORKLOAD_LABELS = ("namespace", "pod", "container")
_OF_EXPORTERS = SOURCE_UP.name + '{source="nvml"}'
_SHIPPED = "Use the chart's ServiceMonitors, or daemonset/prometheus-scrape.yaml."


def check_prometheus(settings: Prometheus, monitoring: Monitoring) -> Iterator[Check]:
    if not settings.url:
        yield Check("Prometheus", CheckStatus.SKIPPED, "give --prometheus URL to check its labels")
        return
    try:
        with Client(settings) as client:
            yield from _checks(client, monitoring)
    except UserError as error:
        yield Check(
            "Prometheus", CheckStatus.FAILED, str(error), "Correct the address or its access."
        )


def _checks(client: Client, monitoring: Monitoring) -> Iterator[Check]:
    def jobs(*selectors: str) -> list[str]:
        query = either(*(f"group by (job) ({series_selector})" for series_selector in selectors))
        found = client.query(query, round(time.time() * SECOND))
        return sorted(series.metric.get("job", "(no job)") for series in found)

    scraped = jobs(BUILD_INFO.name)
    if not scraped:
        yield Check("Prometheus", CheckStatus.FAILED, "it has no series of gputally", _SHIPPED)
        return
    for key in ("exporter_selector", "aggregator_selector"):
        matchers, part = getattr(monitoring, key), key.partition("_")[0]
        if jobs(selector(BUILD_INFO.name, matchers)):
            yield Check("Prometheus", CheckStatus.OK, f"it scrapes the {part}")
        elif part == "exporter" and jobs(OTHER_EXPORTER.name) and not jobs(_OF_EXPORTERS):
            detail = "it has no series of our exporter, and the aggregator reads other projects'"
            yield Check("Prometheus", CheckStatus.SKIPPED, detail)
        else:
            detail = f"no {part} has {matchers}; gputally's jobs there are {join_names(scraped)}"
            fix = f"{_SHIPPED} Or set monitoring.{key}, and generate the rules and dashboards."
            yield Check("Prometheus", CheckStatus.FAILED, detail, fix)
    ours = f'__name__=~"{PREFIX}.+"'
    renamed = jobs(*(f'{{{ours}, exported_{label}!=""}}' for label in (*_WORKLOAD_LABELS, "node")))
    # The exporter gives this series none of these labels, so they are the target's.
    inherited = jobs(*(selector(BUILD_INFO.name, f'{label}!=""') for label in _WORKLOAD_LABELS))
    if renamed:
        detail = f"{join_names(renamed)}: renamed to exported_*, so `pod` is not the workload's"
        yield Check("labels", CheckStatus.FAILED, detail, f"Set honor_labels: true. {_SHIPPED}")
    if inherited:
        detail = (
            f"{join_names(inherited)}: every series has the namespace or pod of gputally itself"
        )
        fix = f"Drop the target's namespace, pod and container labels. {_SHIPPED}"
        yield Check("labels", CheckStatus.FAILED, detail, fix)
    if not renamed and not inherited:
        yield Check("labels", CheckStatus.OK, "`namespace` and `pod` mean the workload")
    if jobs(CHOSEN):
        yield Check("rules", CheckStatus.OK, "the recording rules run")
    else:
        fix = "Set prometheusRule.enabled=true, or load alerts/rules.yaml."
        yield Check(
            "rules", CheckStatus.WARNING, "no records, so dashboards and reports are empty", fix
        )
