"""Every metric that gputally can serve, with its labels."""

import importlib
import pkgutil
from functools import cache

from gputally.metrics import catalogue, compat
from gputally.metrics.metric import Metric


@cache
def labels_by_metric():
    """Returns the catalogue's metrics, and those served under other exporters' names."""
    labels = {}
    for package in (catalogue, compat):
        for module in pkgutil.iter_modules(package.__path__, f"{package.__name__}."):
            for metric in _metrics_in(vars(importlib.import_module(module.name))):
                labels.setdefault(metric.name, set()).update(metric.labels)
    return labels


def _metrics_in(value):
    """A module keeps its metrics as constants, and as the keys or values of tables."""
    if isinstance(value, Metric):
        yield value
    elif isinstance(value, dict | list | tuple):
        for item in value.items() if isinstance(value, dict) else value:
            yield from _metrics_in(item)
