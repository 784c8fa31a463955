"""Alerts on a whole team. They carry its name in the label `team`, to route by."""

from collections.abc import Iterator, Sequence

from gputally.config.alerts import Name
from gputally.config.attribution import Dimension
from gputally.metrics.catalogue import attribution
from gputally.model.usage import OTHER, UNATTRIBUTED
from gputally.monitoring.alerts.alert import VALUE, Alert, AlertLink, Audience, Severity, label
from gputally.monitoring.alerts.owners import WORKLOAD
from gputally.monitoring.alerts.workloads import idle_unless_standby
from gputally.monitoring.links import Uid
from gputally.monitoring.queries import among, equal
from gputally.monitoring.scope import Scope

_LINK = AlertLink(Uid.TEAMS, ("dimension", "value"))
_TEAM = ("dimension", "value")


def team_dimension(dimensions: Sequence[Dimension]) -> str:
    """A site with no dimension named `team` has these alerts for its first one."""
    names = [dimension.name for dimension in dimensions]
    return names[0] if names and "team" not in names else "team"


def alerts(scope: Scope, dimension: str) -> Iterator[Alert]:
    # Neither of these two values names anyone who could be told.
    named = equal("dimension", dimension), among("value", (UNATTRIBUTED, OTHER), "!~")
    members = scope.recorded(attribution.WORKLOAD_ATTRIBUTION, *named)
    idle = (
        f"{members}\n* on {scope.grouping(*WORKLOAD)} group_left ()\n{idle_unless_standby(scope)}"
    )
    yield Alert(
        name=Name.TEAM_IDLE,
        severity=Severity.INFO,
        summary="A team's workloads hold GPUs that they do not use.",
        description=f"Workloads of {dimension} {label('team')} hold {VALUE} idle GPUs.",
        link=_LINK,
        expr=lambda threshold: _at_least(scope, idle, threshold),
        audience=Audience.OWNER,
    )
    waiting = scope.recorded(attribution.ATTRIBUTED_WAITING_GPUS, *named)
    yield Alert(
        name=Name.TEAM_WAITING,
        severity=Severity.INFO,
        summary="A team's work has waited for GPUs for a long time.",
        description=f"Workloads of {dimension} {label('team')} wait for {VALUE} GPUs.",
        link=_LINK,
        expr=lambda threshold: _at_least(scope, waiting, threshold),
        audience=Audience.OWNER,
    )


def _at_least(scope: Scope, gpus: str, threshold: str) -> str:
    enough = f"{scope.aggregate('sum', gpus, by=_TEAM)} >= {threshold}"
    return f'label_replace({enough}, "team", "$1", "value", "(?s)(.*)")'
