"""Alerts on cards that are withheld, unlicensed, or used by a pod that was not given them."""

from collections.abc import Iterator

from gputally.config.alerts import Name
from gputally.metrics.catalogue import cards, fleet, holders
from gputally.metrics.catalogue.cards import CARD
from gputally.model.devices import Reading
from gputally.monitoring.alerts.alert import VALUE, Alert, AlertLink, Severity, if_label, label
from gputally.monitoring.alerts.owners import (
    CARD_TEXT,
    POD,
    outside_maintenance,
    with_owner,
    with_pool,
)
from gputally.monitoring.links import Uid
from gputally.monitoring.queries import either
from gputally.monitoring.scope import Scope

_LICENSEE_TEXT = if_label("vgpu_uuid", f"vGPU {label('vgpu_uuid')} on ") + CARD_TEXT
_CARD_LINK = AlertLink(Uid.NODE, ("node", "gpu"))


def alerts(scope: Scope) -> Iterator[Alert]:
    def licences(reading: Reading) -> str:
        """Selects the reading from guests, for their own vGPU, and from hypervisors."""
        both = (
            scope.exporter(table[reading]) for table in (cards.CARD_READINGS, cards.VGPU_READINGS)
        )
        return scope.aggregate("max", either(*both), by=(*CARD, "vgpu_uuid"))

    yield Alert(
        name=Name.GPU_WITHHELD,
        severity=Severity.WARNING,
        summary="The device plugin keeps GPUs back.",
        description=f"{VALUE} of the GPUs of {label('node')} cannot be given to pods.",
        link=AlertLink(Uid.HEALTH, ("pool", "node")),
        expr=with_pool(
            scope, outside_maintenance(scope, f"{scope.recorded(fleet.NODE_WITHHELD)} > 0")
        ),
    )
    unallocated_use = scope.aggregate(
        "max", scope.exporter(holders.UNALLOCATED), by=(*CARD, *POD, "reason")
    )
    yield Alert(
        name=Name.UNALLOCATED_USE,
        severity=Severity.WARNING,
        summary="A pod uses a GPU that it was not given.",
        description=(
            f"Pod {label('namespace')}/{label('pod')} runs on {CARD_TEXT}: {label('reason')}."
        ),
        link=_CARD_LINK,
        expr=with_pool(scope, with_owner(scope, unallocated_use)),
    )
    yield Alert(
        name=Name.LICENSE_EXPIRING,
        severity=Severity.WARNING,
        summary="A vGPU licence is not being renewed.",
        description=f"The licence of {_LICENSEE_TEXT} ends in {{{{ $value | humanizeDuration }}}}.",
        link=_CARD_LINK,
        expr=lambda threshold: with_pool(
            scope, f"{licences(Reading.LICENSE_EXPIRY)} - time() > 0 < {threshold}"
        ),
    )
    yield Alert(
        name=Name.UNLICENSED,
        severity=Severity.WARNING,
        summary="A vGPU has no licence.",
        description=f"{_LICENSEE_TEXT} has no licence, so its driver will slow it down.",
        link=_CARD_LINK,
        expr=with_pool(scope, f"{licences(Reading.LICENSED)} == 0"),
    )
