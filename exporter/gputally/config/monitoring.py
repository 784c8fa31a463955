"""How the generated dashboards and rules find their series, and when alerts fire."""

from typing import Annotated

from msgspec import Meta, Struct


class Monitoring(Struct, frozen=True, forbid_unknown_fields=True):
    cluster_label: Annotated[str, Meta(pattern=r"^[a-zA-Z_][a-zA-Z0-9_]*$")] = "cluster"
    exporter_selector: str = 'job="gputally-exporter"'
    aggregator_selector: str = 'job="gputally-aggregator"'
