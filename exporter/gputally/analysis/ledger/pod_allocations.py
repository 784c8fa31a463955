"""How much each pod on a node holds, from its API object, and on which cards, from the exporter."""

from collections.abc import Collection, Mapping, Sequence

from msgspec.structs import replace

from gputally.model.allocations import Allocation, Holder, Obstacle
from gputally.model.grouping import group_by
from gputally.model.objects import Key, Pod
from gputally.model.report import Holding, NodeReport, Standing
from gputally.sharing.known_modes import mode_named, scheduled_allocations
from gputally.sharing.mode import UnreadableAnnotationError
from gputally.sharing.modes import dra
from gputally.sharing.node_context import NodeContext
from gputally.sharing.resources import requested_shares
from gputally.sharing.shares import merge_and_cap


def node_allocations(
    context: NodeContext,
    pods: Collection[Pod],
    holdings: Mapping[Key, list[Holding]],
    report: NodeReport | None,
) -> list[Allocation]:
    unresolved = (report and report.unresolved) or ()
    incomplete = {device.holder.pod_key for device in unresolved}
    # A device that the driver does not know is one of the cards that it could not open.
    on_unknown_devices = [
        u.holder.pod_key for u in unresolved if u.reason == Obstacle.UNKNOWN_DEVICE
    ]
    unopened = [card.uuid for card in context.cards if not card.identified]
    claiming = (pod for pod in pods if pod.needs.of_claims)
    grants = [grant for pod in claiming for grant in dra.grants(pod, context)]
    claimed = group_by(
        dra.allocations(grants, context), lambda allocation: allocation.holder.pod_key
    )
    found = []
    for pod in pods:
        asked = _asked(pod, context) + claimed.get(pod.key, [])
        given = [holding.allocation for holding in holdings[pod.key] if holding.allocation]
        whole = all(mode_named(held.mode).whole_cards for held in asked + given)
        if given and not (whole and asked) and pod.key not in incomplete:
            found += given  # the exporter knows replica counts and MIG layouts exactly
        else:
            strangers = sum(pod_key == pod.key for pod_key in on_unknown_devices)
            suspects, unopened = unopened[:strangers], unopened[strangers:]
            found += _placed(asked, holdings[pod.key], suspects)
    return merge_and_cap(found)


def _asked(pod: Pod, context: NodeContext) -> list[Allocation]:
    try:
        scheduled = scheduled_allocations(pod, context)
    except UnreadableAnnotationError:
        scheduled = None  # its requests still say how much
    if scheduled is not None:
        return scheduled
    return [
        Allocation(Holder(*pod.key, container), "", shares.mode, shares.count * shares.share)
        for container, shares in requested_shares(pod, context)
    ]


def _placed(
    asked: list[Allocation], holdings: Sequence[Holding], unopened: Sequence[str]
) -> list[Allocation]:
    """Puts amounts on the cards that the pod was given, or failing that, where it runs."""
    placed = [allocation for allocation in asked if allocation.uuid]
    cardless = [allocation for allocation in asked if not allocation.uuid]
    left = sum(allocation.share for allocation in cardless)
    taken = {allocation.uuid for allocation in placed}
    for holding in sorted(holdings, key=lambda holding: holding.allocation is None):
        given = holding.allocation
        guessed = holding.standing == Standing.UNKNOWN and holding.uuid not in taken
        if left > 1e-9 and (guessed or (given and given.mode == cardless[0].mode)):
            share = min(left, given.share if given else 1.0)
            placed.append(Allocation(holding.holder, holding.uuid, cardless[0].mode, share))
            taken.add(holding.uuid)
            left -= share
    for uuid in unopened:
        if left > 1e-9:
            placed.append(replace(cardless[0], uuid=uuid, share=min(left, 1.0)))
            left -= placed[-1].share
    return [*placed, replace(cardless[0], share=left)] if left > 1e-9 else placed
