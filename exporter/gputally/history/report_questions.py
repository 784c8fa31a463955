"""A report and a statement in a caller's own words, for the commands and the routes."""

from collections.abc import Sequence

from msgspec import Struct

from gputally.config.settings import Config
from gputally.history.billing import build_statement
from gputally.history.building import Progress, build_report
from gputally.history.period import parse_period
from gputally.history.report import Report
from gputally.history.request import Request, parse_by, parse_filters, parse_switch
from gputally.history.statement import Statement
from gputally.history.statement_request import StatementRequest, parse_month


class ReportQuestion(Struct, frozen=True, kw_only=True):
    since: str = "7d"
    until: str = "now"
    timezone: str = "UTC"
    by: str = "pool"
    where: Sequence[str] = ()
    timelines: str = "true"

    def checked(self, now: float) -> Request:
        return Request(
            parse_period(self.since, self.until, self.timezone, now),
            parse_by(self.by),
            parse_filters(self.where),
            parse_switch("timelines", self.timelines),
        )

    def ask(self, config: Config, now: float, progress: Progress | None = None) -> Report:
        return build_report(config.prometheus, self.checked(now), config, progress)


class StatementQuestion(Struct, frozen=True, kw_only=True):
    month: str = "last"
    timezone: str = "UTC"
    by: str = "team"
    where: Sequence[str] = ()
    spread: str = "false"

    def checked(self, now: float) -> StatementRequest:
        return StatementRequest(
            parse_month(self.month, self.timezone, now),
            parse_by(self.by),
            parse_filters(self.where),
            parse_switch("spread", self.spread),
        )

    def ask(self, config: Config, now: float, progress: Progress | None = None) -> Statement:
        return build_statement(config.prometheus, self.checked(now), config, progress)
