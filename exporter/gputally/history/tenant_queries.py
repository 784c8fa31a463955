"""Rewrites a query so that each of its selectors reads only what a tenant may see.

The server then never adds another tenant's samples into an answer, whatever the query does with
them. The queries are gputally's own: a tenant's words reach them only as quoted values.
"""

import re

from gputally.config.prometheus import TenantPrometheus
from gputally.metrics.reference import SECTIONS
from gputally.model.cluster import Scheduler
from gputally.model.viewer import NotAllowedError
from gputally.monitoring.queries import among, quoted, selector

_LABELS = {
    metric.name: metric.labels
    for sections in SECTIONS.values()
    for section in sections
    for metric in section.metrics
}
# These series are about the cluster itself, and name no tenant.
_SHARED = re.compile(
    r"gputally_(pool|node|gpu|mig|rdma|nvswitch|unknown_gpu|incident|model|dimension|ledger)_\w+"
    r"|gputally_simulated"
)
_QUEUE_COST = re.compile(r"cost|priced")
_NOTHING = 'gputally_withheld="true"'  # No series has this label.

_STRING = r'"(?:[^"\\]|\\.)*"'
_TOKEN = re.compile(
    rf"""{_STRING}
    | \[[\w:]*\]
    | (?:by|without|on|ignoring|group_left|group_right)\s*\([\w\s,]*\)
    | (?:and|or|unless|bool|offset|group_left|group_right)(?![\w:])
    | [a-z_0-9]+(?=\s*(?:\(|(?:by|without)\s*\())
    | [0-9][\w.]*
    | (?P<name>[a-zA-Z_:][\w:]*) (?:\s*\{{ (?P<matchers>(?:[\w\s=!~,]|{_STRING})*) \}})?
    | [-+*/%^<>=!(),@\s]
    | (?P<unknown>.)""",
    re.VERBOSE | re.ASCII,
)


def limited_to_tenant(expr: str, tenant: TenantPrometheus) -> str:
    def limited(token: re.Match[str]) -> str:
        if token["unknown"]:
            raise NotAllowedError("this history")
        if not token["name"]:
            return token[0]
        # A namespace of the same name in another cluster may be someone else's.
        cluster = among(tenant.cluster_label, ("", tenant.cluster))
        return selector(token["name"], cluster, _matcher(token["name"], tenant), token["matchers"])

    return _TOKEN.sub(limited, expr)


def _matcher(series: str, tenant: TenantPrometheus) -> str:
    # A recording rule's name has that of the metric which it reads between colons.
    metric = next((part for part in series.split(":") if part.startswith("gputally_")), "")
    labels = _LABELS.get(metric) or _LABELS.get(f"{metric}_total", ())
    if "namespace" in labels:
        return among("namespace", tenant.namespaces) if tenant.namespaces else _NOTHING
    if metric.startswith("gputally_queue_") and "scheduler" in labels:
        # Work in no queue is recorded under its namespace's name. A sum over schedulers holds it.
        apart = f"scheduler!~{quoted(f'{Scheduler.NONE}|')}"
        return _NOTHING if _QUEUE_COST.search(series) else apart
    if _SHARED.fullmatch(metric):
        return ""
    raise NotAllowedError("history that is not kept by namespace")
