"""Grafana dashboards."""

from gputally.config.settings import Config


def files(config: Config) -> dict[str, str]:
    return {}
