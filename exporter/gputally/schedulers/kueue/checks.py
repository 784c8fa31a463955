"""The admission checks that a Workload must pass, and what they mean for where it runs."""

from collections.abc import Collection, Sequence

from msgspec import Struct

from gputally.schedulers.kueue.objects import GROUP, AdmissionCheck, QuotaHolder
from gputally.schedulers.kueue.workloads import Workload

_PROVISIONING = f"{GROUP}/provisioning-request"
_MULTI_KUEUE = f"{GROUP}/multikueue"


class WorkloadChecks(Struct, frozen=True):
    names: tuple[str, ...] = ()
    adds_nodes: bool = False  # an autoscaler is asked for its nodes
    dispatches: bool = False  # it runs in another cluster
    unreadable: tuple[str, ...] = ()


class CheckKinds:
    def __init__(self, checks: Sequence[AdmissionCheck]) -> None:
        self._controllers = {check.name: check.controller for check in checks}

    def of(
        self, workload: Workload, queue: QuotaHolder | None, flavors: Collection[str]
    ) -> WorkloadChecks:
        """`flavors` are those that it has, or could be given."""
        rules = queue.checks.items() if queue else ()
        names = {name for name, only in rules if not only or any(f in flavors for f in only)}
        names.update(workload.open_checks)
        controllers = {self._controllers.get(name) for name in names}
        return WorkloadChecks(
            names=tuple(sorted(names)),
            adds_nodes=_PROVISIONING in controllers,
            dispatches=workload.is_dispatched or _MULTI_KUEUE in controllers,
            unreadable=tuple(sorted(names - self._controllers.keys())),
        )
