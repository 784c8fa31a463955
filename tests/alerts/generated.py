"""The generated files under some settings."""

import msgspec
import yaml

from gputally.config.settings import Config
from gputally.monitoring import alerts


def files(**monitoring):
    return alerts.files(msgspec.convert({"monitoring": monitoring}, Config))


def groups(**monitoring):
    return yaml.load(files(**monitoring)["rules.yaml"], yaml.CSafeLoader)["groups"]


def alert_rules(of_groups):
    return [rule for group in of_groups for rule in group["rules"] if "alert" in rule]
