"""Alerts on a node's cards that are not findings: withheld, used without leave, unlicensed."""

from collections.abc import Iterator

from gputally.config.alerts import Name
from gputally.metrics.catalogue import cards, fleet, holders
from gputally.metrics.catalogue.cards import CARD
from gputally.model.devices import Reading
from gputally.monitoring.alerts.alert import VALUE, Alert, AlertLink, Severity, label, where
from gputally.monitoring.alerts.owners import (
    POD,
    THE_CARD,
    outside_maintenance,
    with_owner,
    with_pool,
)
from gputally.monitoring.links import Uid
from gputally.monitoring.queries import Queries, either

_THE_LICENSEE = where("vgpu_uuid", f"vGPU {label('vgpu_uuid')} on ") + THE_CARD
_CARD_LINK = AlertLink(Uid.NODE, ("node", "gpu"))


def alerts(q: Queries) -> Iterator[Alert]:
    def licences(reading: Reading) -> str:
        """As a guest sees its own, and as a hypervisor sees its guests'."""
        both = (q.exporter(table[reading]) for table in (cards.CARD_READINGS, cards.VGPU_READINGS))
        return q.by("max", (*CARD, "vgpu_uuid"), either(*both))

    yield Alert(
        Name.GPU_WITHHELD,
        Severity.WARNING,
        "The device plugin keeps GPUs back.",
        f"{VALUE} of the GPUs of {label('node')} cannot be given to pods.",
        AlertLink(Uid.HEALTH, ("pool", "node")),
        with_pool(q, outside_maintenance(q, f"{q.fleet(fleet.NODE_WITHHELD)} > 0")),
    )
    stowaways = q.by("max", (*CARD, *POD, "reason"), q.exporter(holders.UNALLOCATED))
    yield Alert(
        Name.UNALLOCATED_USE,
        Severity.WARNING,
        "A pod uses a GPU that it was not given.",
        f"Pod {label('namespace')}/{label('pod')} runs on {THE_CARD}: {label('reason')}.",
        _CARD_LINK,
        with_pool(q, with_owner(q, stowaways)),
    )
    yield Alert(
        Name.LICENSE_EXPIRING,
        Severity.WARNING,
        "A vGPU licence is not being renewed.",
        f"The licence of {_THE_LICENSEE} ends in {{{{ $value | humanizeDuration }}}}.",
        _CARD_LINK,
        lambda most: with_pool(q, f"{licences(Reading.LICENSE_EXPIRY)} - time() > 0 < {most}"),
    )
    yield Alert(
        Name.UNLICENSED,
        Severity.WARNING,
        "A vGPU has no licence.",
        f"{_THE_LICENSEE} has no licence, so its driver will slow it down.",
        _CARD_LINK,
        with_pool(q, f"{licences(Reading.LICENSED)} == 0"),
    )
