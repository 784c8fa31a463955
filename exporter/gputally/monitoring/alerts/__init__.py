"""Prometheus rules, Alertmanager routes and runbooks."""

import yaml

from gputally.config.settings import Config
from gputally.monitoring.queries import Queries
from gputally.monitoring.recording import recording_group


def files(config: Config) -> dict[str, str]:
    groups = [recording_group(Queries(config.monitoring))]
    return {"rules.yaml": yaml.safe_dump({"groups": groups}, sort_keys=False, width=1000)}
