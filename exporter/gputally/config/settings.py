"""What the configuration file can set. It does no I/O, so pure code can take these values."""

import difflib
import re
from typing import Annotated

from msgspec import Meta, Struct

from gputally.config.accelerators import Accelerator, check_accelerators
from gputally.config.attribution import DEFAULT_ATTRIBUTION, Dimension, check_attribution
from gputally.config.domains import DomainLabel, check_domains
from gputally.config.health_rules import DEFAULT_RULES, Duration, Override
from gputally.config.monitoring import Monitoring
from gputally.config.peers import Peer, check_peers
from gputally.config.pools import Name, Pool, QueueDetails, check_pools
from gputally.config.prometheus import Prometheus

CONFIG_VERSION = 1

Seconds = Annotated[float, Meta(gt=0, le=366 * 86400)]


class Idle(Struct, frozen=True, forbid_unknown_fields=True):
    threshold: Annotated[float, Meta(gt=0, le=1)] = 0.05
    window_seconds: Seconds = 600


Namespace = Annotated[str, Meta(pattern=r"^[a-z0-9-]*$")]


class OtherExporter(Struct, frozen=True, forbid_unknown_fields=True):
    """Where to look for another project's exporter. `services` and `pods` are label selectors."""

    services: str = ""
    pods: str = ""
    namespace: Namespace = ""
    port: Annotated[int, Meta(ge=1, le=65535)] | None = None

    def __post_init__(self) -> None:
        if bool(self.services.strip()) == bool(self.pods.strip()):
            raise ValueError("give a label selector in either `services` or `pods`")
        if self.pods and not self.port:
            raise ValueError("`pods` needs the `port` on which they serve their metrics")


class Discovery(Struct, frozen=True, forbid_unknown_fields=True):
    selector: str = "kubernetes.io/service-name=gputally-exporter"
    namespace: Namespace = ""
    port_name: str = "metrics"
    other_exporters: tuple[OtherExporter, ...] | None = None  # None looks in the usual places.


class Health(Struct, frozen=True, forbid_unknown_fields=True):
    rules: dict[str, Override] = {}
    withheld_after_seconds: Duration = 60
    missing_after_seconds: Duration = 60
    port_flap_hold_seconds: Duration = 600

    def __post_init__(self) -> None:
        for reason in self.rules.keys() - DEFAULT_RULES.keys():
            if not re.fullmatch(r"xid_[1-9][0-9]*", reason):
                close = difflib.get_close_matches(reason, DEFAULT_RULES, n=1) or ["xid_NUMBER"]
                raise ValueError(f"there is no rule `{reason}` (did you mean `{close[0]}`?)")


class Suspicion(Struct, frozen=True, forbid_unknown_fields=True):
    hang_seconds: Seconds = 600
    straggler_seconds: Seconds = 900


class Config(Struct, frozen=True, forbid_unknown_fields=True):
    version: int = CONFIG_VERSION
    idle: Idle = Idle()
    discovery: Discovery = Discovery()
    health: Health = Health()
    suspicion: Suspicion = Suspicion()
    max_view_age_seconds: Seconds = 120
    cluster_name: Name = "local"
    peers: tuple[Peer, ...] = ()
    currency: str = ""
    accelerators: tuple[Accelerator, ...] = ()
    pools: tuple[Pool, ...] = ()
    domains: dict[Name, tuple[DomainLabel, ...]] = {}  # laid over DEFAULT_DOMAINS
    queues: tuple[QueueDetails, ...] = ()
    attribution: tuple[Dimension, ...] = DEFAULT_ATTRIBUTION
    monitoring: Monitoring = Monitoring()
    prometheus: Prometheus = Prometheus()

    def __post_init__(self) -> None:
        check_accelerators(self.accelerators)
        check_pools(self.pools)
        check_domains(self.domains)
        check_attribution(self.attribution)
        check_peers(self.cluster_name, self.peers)
