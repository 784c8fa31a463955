"""How the generated dashboards and rules find their series, and when alerts fire."""

import difflib
import re
from typing import Annotated

from msgspec import Meta, Struct

from gputally.config.alerts import PREFIX, Name, Tuning, check_tuning
from gputally.config.selectors import LABEL_NAME, check_selector

# These labels already mean something else in the shipped queries.
TAKEN_LABELS = frozenset(
    "action alertname alertstate audience cause cohort condition container fault flavor gpu"  # noqa: SIM905
    " gpu_instance instance job mode model name namespace node parent pod pool profile queue reason"
    " scheduler severity source state status uuid verdict version vgpu_uuid workload workload_kind"
    " xid attribution dimension team value".split()
)
# An address may have no query, fragment, space or brace, because a Go template adds a path to it.
_ADDRESS = re.compile(r"https?://[\w.:\[\]-]+(/[\w.~%!$&'()*+,;=:@/-]*)?", re.ASCII)

Word = Annotated[str, Meta(pattern=r"^[a-zA-Z0-9][a-zA-Z0-9_.-]*\Z")]


class AlertOwner(Struct, frozen=True, forbid_unknown_fields=True):
    """An Alertmanager receiver, and whose workloads it hears of."""

    receiver: Word
    namespaces: tuple[Word, ...] = ()
    queues: tuple[Word, ...] = ()
    teams: tuple[Annotated[str, Meta(pattern=r"^[^\x00-\x1f]+\Z")], ...] = ()

    def __post_init__(self) -> None:
        if not (self.namespaces or self.queues or self.teams):
            raise ValueError(f"give `{self.receiver}` some `namespaces` or `queues`, or `teams`")


class Monitoring(Struct, frozen=True, forbid_unknown_fields=True):
    cluster_label: str = "cluster"
    exporter_selector: str = 'job="gputally-exporter"'
    aggregator_selector: str = 'job="gputally-aggregator"'
    grafana_url: str = ""
    runbook_url: str = ""
    alerts: dict[str, Tuning] = {}
    standby_kinds: tuple[Word, ...] = (
        "Deployment",
        "InferenceService",
        "LeaderWorkerSet",
        "RayService",
    )
    owners: tuple[AlertOwner, ...] = ()

    def __post_init__(self) -> None:
        _check_cluster_label(self.cluster_label)
        exporters = check_selector("exporter_selector", self.exporter_selector)
        if exporters == check_selector("aggregator_selector", self.aggregator_selector):
            raise ValueError("`exporter_selector` and `aggregator_selector` must differ")
        for key, address in (("grafana_url", self.grafana_url), ("runbook_url", self.runbook_url)):
            if address and not _ADDRESS.fullmatch(address):
                raise ValueError(
                    f"`{key}` must be http:// or https://, a host and at most a path:"
                    " no password, query, space or brace"
                )
        for name, tuning in self.alerts.items():
            check_tuning(_alert_named(name), tuning)


def _check_cluster_label(label: str) -> None:
    if not re.fullmatch(LABEL_NAME, label) or label.startswith("__"):
        raise ValueError(
            f"`cluster_label` must be a Prometheus label name such as `cluster`, not {label!r}"
        )
    if label in TAKEN_LABELS:
        raise ValueError(f"`cluster_label` cannot be `{label}`, which has another meaning here")


def _alert_named(name: str) -> Name:
    if name in set(Name):
        return Name(name)
    # The common prefix is left out, since it would make every name look alike.
    stems = {alert.removeprefix(PREFIX).lower(): alert for alert in Name}
    close = difflib.get_close_matches(name.lower().removeprefix(PREFIX.lower()), stems, n=1)
    hint = f"did you mean `{stems[close[0]]}`?" if close else "docs/guides/alerts.md lists them"
    raise ValueError(f"there is no alert `{name}` ({hint})")
