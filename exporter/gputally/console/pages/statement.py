"""What each team owes for a month."""

from functools import lru_cache
from operator import attrgetter

from gputally.console.pages.report import (
    KEPT_SECONDS,
    HashableConfig,
    conditions_in,
    failure_status,
    require_prometheus,
)
from gputally.console.tables import Table, TableSpec
from gputally.console.view import ConsolePage, ConsoleView
from gputally.history.billing import build_statement
from gputally.history.request import parse_by, parse_filters, parse_switch
from gputally.history.statement import Statement
from gputally.history.statement_request import Month, StatementRequest, parse_month
from gputally.model.errors import UserError
from gputally.model.viewer import NotAllowedError
from gputally.presentation import statements
from gputally.presentation.columns import text
from gputally.presentation.reports import period_columns, row_name, title_of, unattributed_heading

_EMPTY = "Nothing that matches held a GPU in the time that has data. Try another month."


def statement(view: ConsoleView) -> ConsolePage:
    require_prometheus(view)
    dimensions = [*(dimension.name for dimension in view.config.attribution), "namespace", "queue"]
    defaults = {"month": "this", "timezone": "UTC", "by": dimensions[0]}
    defaults |= dict.fromkeys(("where", "also", "spread"), "")
    asked = {key: view.address.get(key) or default for key, default in defaults.items()}
    context: dict[str, object] = {"asked": asked, "dimensions": dimensions, "statement": None}
    try:
        now = view.now // KEPT_SECONDS * KEPT_SECONDS
        found = _cached_statement(
            HashableConfig(view.config),
            parse_month(asked["month"], asked["timezone"], now),
            parse_by(asked["by"]),
            conditions_in(asked),
            parse_switch("spread", asked["spread"]),
            now,
        )
    except NotAllowedError:
        raise
    except UserError as error:
        context["problem"] = str(error)
        return ConsolePage("statement.html", "Statement", context, failure_status(error))
    context |= _tables(view, found) | {
        "statement": found,
        "amounts": statements.amount_columns(found.currency),
        "unattributed_heading": unattributed_heading,
    }
    title = f"Statement for {found.month}"
    return ConsolePage("statement.html", title, context, simulated=found.simulated)


@lru_cache(maxsize=4)
def _cached_statement(
    config: HashableConfig,
    month: Month,
    by: str,
    where: tuple[str, ...],
    spread: bool,
    kept_from: float,
) -> Statement:
    """`kept_from` is only there to make a kept statement expire."""
    request = StatementRequest(month, by, parse_filters(where), spread)
    return build_statement(config.config.prometheus, request, config.config)


def _tables(view: ConsoleView, found: Statement) -> dict[str, object]:
    # An exported file must say by itself what it covers.
    about = [
        column.changed(hidden=True) for column in period_columns(found) if column.key != "coverage"
    ]
    accounts = [
        text("account", title_of(found.by), lambda account: row_name(found.by, account.labels)),
        *(column.of(attrgetter("total")) for column in statements.amount_columns(found.currency)),
        *about,
    ]
    pools = [
        text("pool", "Pool"),
        text("cluster", "Cluster", hidden=len(found.coverage) == 1),
        *statements.pool_columns(found.currency),
        *about,
    ]
    return {
        name: Table(TableSpec(columns, _EMPTY), rows, view.address, name, {"month": found.month})
        for name, columns, rows in (
            ("accounts", accounts, found.accounts),
            ("lines", statements.line_columns(found), statements.labelled_lines(found)),
            ("pools", pools, found.pools),
        )
    }
