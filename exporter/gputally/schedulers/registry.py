"""The adapter of each scheduler that `Scheduler`, in model/cluster.py, lists."""

from importlib import import_module

from gputally.model.cluster import Scheduler
from gputally.schedulers.interface import SchedulerAdapter

# A folder has its scheduler's name. The list is in the model because the configuration file and the
# command line, which cannot import this package, must offer the same names.
ADAPTERS: dict[str, SchedulerAdapter] = {
    name: import_module(f"gputally.schedulers.{name}").ADAPTER
    for name in Scheduler
    if name is not Scheduler.NONE
}
