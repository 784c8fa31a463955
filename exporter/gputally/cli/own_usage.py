"""The answer of `usage` for credentials that may not read the whole cluster."""

from msgspec.structs import replace

from gputally.cli.output import warn_of_limits
from gputally.model.errors import UserError
from gputally.model.fleet import Fleet, Page
from gputally.model.partial_read import PartialRead
from gputally.model.sources import Source
from gputally.model.usage_rows import ATTRIBUTION_GAP, UsageRequest, UsageRow, usage_page

_FROM_HOLDINGS = (
    *("allocated_gpus", "busy_gpus", "memory_used_bytes", "power_watts", "workloads"),
    *("allocated_cost_per_hour", "idle_cost_per_hour", "priced_gpus"),
)


def partial_usage(
    fleet: Fleet, partial: PartialRead, request: UsageRequest, currency: str
) -> Page[UsageRow]:
    if not partial.has_nodes and {"pool", "model"} & {*request.by, *request.where}:
        raise UserError(
            "only nodes show a GPU's pool and model, and these credentials may not list them:"
            " use team, queue or workload, or ask an aggregator with --server"
        )
    page = usage_page(fleet, request, currency)
    warn_of_limits(partial, [])
    rows = tuple(_as_far_as_read(row, partial) for row in page.items)
    gap = Source(ATTRIBUTION_GAP, False, "work that cannot be read is in no row")
    return replace(page, items=rows, sources=(*page.sources, gap))


def _as_far_as_read(row: UsageRow, partial: PartialRead) -> UsageRow:
    # A team, a queue or a pool can have work in other namespaces too.
    is_whole = partial.has_nodes and "namespace" in row.dimensions
    row = replace(row, certain=row.certain and is_whole)
    if row.allocated_known:
        return row
    return replace(row, **dict.fromkeys(_FROM_HOLDINGS), states={}, largest=())
