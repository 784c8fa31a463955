"""What the configuration file can set. No I/O, so that pure code can take these values."""

from typing import Annotated

from msgspec import Meta, Struct

CONFIG_VERSION = 1

Seconds = Annotated[float, Meta(gt=0, le=366 * 86400)]


class Idle(Struct, frozen=True, forbid_unknown_fields=True):
    threshold: Annotated[float, Meta(gt=0, le=1)] = 0.05
    window_seconds: Seconds = 600


class Discovery(Struct, frozen=True, forbid_unknown_fields=True):
    selector: str = "kubernetes.io/service-name=gputally-exporter"
    namespace: Annotated[str, Meta(pattern=r"^[a-z0-9-]*$")] = ""
    port_name: str = "metrics"


class Config(Struct, frozen=True, forbid_unknown_fields=True):
    version: int = CONFIG_VERSION
    idle: Idle = Idle()
    discovery: Discovery = Discovery()
    max_view_age_seconds: Seconds = 120
