"""The files that `gputally generate` writes and the aggregator serves, by relative path."""

from collections.abc import Callable, Mapping

from gputally.config.settings import Config
from gputally.monitoring import alerts, dashboards

PRODUCTS: dict[str, Callable[[Config], Mapping[str, str]]] = {
    "dashboards": dashboards.files,
    "alerts": alerts.files,
}
