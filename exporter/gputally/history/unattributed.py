"""Finds the workloads that had no value for a report's dimensions, so that they can be chased."""

from collections.abc import Iterator

from gputally.history.figures import rounded
from gputally.history.integrals import Hours, Integrator, RowKey
from gputally.history.ledger_sources import LedgerSource
from gputally.history.measures import Measure
from gputally.history.report import Unattributed, WorkloadHours
from gputally.history.request import Grouping, Request, keys_of
from gputally.history.sample_intervals import SampleBatch

LARGEST = 5


class UnattributedWork:
    def __init__(self, request: Request) -> None:
        self._request = request
        self._hours: dict[str, dict[RowKey, float]] = {}

    def read(
        self, integrator: Integrator, source: LedgerSource, batch: SampleBatch, rows: Hours
    ) -> None:
        """Asks the server only if `rows`, which are this batch's, have an empty value."""
        request = self._request
        for index, name in enumerate(keys_of(request.by)):
            if name in request.attributions and any(
                measure == Measure.GPUS and amount and not key[index]
                for (key, measure, _), amount in rows.items()
            ):
                theirs = Request(
                    request.period, Grouping.WORKLOAD, {**request.filters, name: ("",)}
                )
                found = integrator.for_request(theirs).rows(source, batch)
                hours = self._hours.setdefault(name, {})
                for (key, measure, _), amount in found.items():
                    if measure == Measure.GPUS:
                        hours[key] = hours.get(key, 0.0) + amount

    def summaries(self, cluster: str) -> Iterator[Unattributed]:
        for dimension, hours in self._hours.items():
            ranked = sorted(hours.items(), key=lambda pair: (-pair[1], pair[0]))
            largest = tuple(
                WorkloadHours(
                    namespace=namespace,
                    workload=name,
                    workload_kind=kind,
                    allocated_gpu_hours=rounded(amount),
                )
                for (namespace, name, kind), amount in ranked[:LARGEST]
            )
            if largest:
                yield Unattributed(
                    cluster=cluster, dimension=dimension, workloads=len(hours), largest=largest
                )
