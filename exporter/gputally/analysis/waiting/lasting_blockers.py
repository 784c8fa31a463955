"""What would keep pods waiting even if the cluster were empty and every node were well."""

from collections.abc import Sequence

from gputally.analysis.placement.assumptions import EMPTY_CLUSTER
from gputally.analysis.placement.gang_packing import Part
from gputally.analysis.placement.node_sets import members
from gputally.analysis.placement.pod_fit import PodFit
from gputally.analysis.placement.volumes import ClaimCheck
from gputally.analysis.waiting.blockers import Blocker, ClusterFacts
from gputally.analysis.waiting.slice_shortage import closest_card
from gputally.model.placement import describe, untolerated
from gputally.model.reasons import Cause, Reason
from gputally.model.text import join_names, plural, quantity


def gated(parts: Sequence[Part]) -> Blocker | None:
    gates = sorted({gate for fit, _ in parts for gate in fit.pod.placement.gates})
    if not gates:
        return None
    message = f"No scheduler looks at it while it has the scheduling gate {join_names(gates)}."
    cause = Cause(Reason.GATED, message, "See the controller that is to lift that gate.")
    return Blocker(cause.reason, lambda _: cause, in_model=True)


def volume_unavailable(claims: Sequence[ClaimCheck], facts: ClusterFacts) -> Blocker:
    def sentence(claim: ClaimCheck) -> str:
        if claim.held_by:
            holders = join_names(facts.workload_names(claim.held_by))
            return f"Its claim {claim.name} is ReadWriteOncePod, and {holders} has it mounted."
        elsewhere = " None of those can take the pod." if claim.nodes else ""
        return f"Its claim {claim.name} {claim.state}.{elsewhere}"

    message = " ".join(map(sentence, claims[:3]))
    advice = "Create or mend that claim, or use another."
    cause = Cause(Reason.VOLUME_UNAVAILABLE, message, advice)
    return Blocker(cause.reason, lambda _: cause, in_model=True)


def no_matching_node(fit: PodFit, facts: ClusterFacts) -> Blocker | None:
    """Some node is large enough and the pod may not go there, or it may go nowhere at all."""
    large_enough = fit.with_room(EMPTY_CLUSTER)
    if not large_enough and (mismatch := fit.request.gpus.mismatch_on(fit.matching)):
        no_card = Cause(Reason.NO_MATCHING_NODE, mismatch.message, mismatch.advice)
        return Blocker(no_card.reason, lambda _: no_card, in_model=True)
    if fit.matching & large_enough or (fit.matching and not large_enough):
        return None

    def cause(_: object) -> Cause:
        nodes, placement = facts.model.nodes, fit.pod.placement
        selected = fit.selected & (large_enough or nodes.all)
        taints = {
            str(taint)
            for node in members(selected)
            for taint in untolerated(nodes.lasting_taints(node), placement.tolerations)
        }
        if selected:
            message = "Every node that it could use has a taint that it does not tolerate:"
            message += f" {join_names(sorted(taints))}."
            advice = "Add a toleration, or remove the taint."
        else:
            wanted = describe(placement.terms)
            message = f"It must run on {wanted}, and no node that could hold it matches."
            advice = "Correct its selector, affinity or flavor, or label a node to match."
        numbers = {"nodes_large_enough": float(large_enough.bit_count())}
        return Cause(Reason.NO_MATCHING_NODE, message, advice, numbers=numbers)

    return Blocker(Reason.NO_MATCHING_NODE, cause, in_model=True)


def exceeds_capacity(gang: Sequence[Part], facts: ClusterFacts) -> Blocker | None:
    if facts.model.fits(gang, EMPTY_CLUSTER) is not False:
        return None
    advice = "Ask for less, or add larger or more nodes."

    def cause(_: object) -> Cause:
        outcome, numbers = "not hold them all", {}
        for fit, count in gang:
            if (most := fit.how_many(fit.matching, EMPTY_CLUSTER, count)) >= count:
                continue
            if oversized := _oversized_request(fit):
                resource, amount, largest = oversized
                most_held = f"more than {quantity(resource, largest)}" if largest else "any"
                asked = quantity(resource, amount)
                # A node that has none of this resource may have GPUs under another name.
                if not largest and resource not in asked and "/" in resource:
                    asked += f" ({resource})"
                message = f"A pod asks for {asked}, and no matching node has"
                message += f" {most_held}."
                numbers = {"needed": amount, "most_on_one_node": largest}
                return Cause(Reason.EXCEEDS_CAPACITY, message, advice, resource, numbers)
            if not most and (card := closest_card([(fit, 1)], fit.matching, EMPTY_CLUSTER)):
                lack = card.sentence(facts.model.nodes.node(card.node).name)
                message = f"{facts.needs(gang)} It would not fit even on empty cards. {lack}"
                numbers = {"pods_needed": float(count), "pods_that_fit": 0.0}
                return Cause(Reason.EXCEEDS_CAPACITY, message, advice, card.resource, numbers)
            outcome = f"hold {plural(most, 'such pod')}"
            numbers = {"pods_needed": float(count), "pods_that_fit": float(most)}
        message = f"{facts.needs(gang)} Even empty, the matching nodes would {outcome}."
        return Cause(Reason.EXCEEDS_CAPACITY, message, advice, "", numbers)

    return Blocker(Reason.EXCEEDS_CAPACITY, cause, in_model=True)


def _oversized_request(fit: PodFit) -> tuple[str, float, float] | None:
    """A resource of which no matching node has enough, the request, and the most on one node."""
    nodes = list(members(fit.matching))
    rooms = [fit.room(node, EMPTY_CLUSTER).gpus for node in nodes]
    for resource, amount in fit.pod.requests.items():
        needs = (fit.request.gpus.on(node) for node in nodes)
        if resource not in fit.request.host.resources and any(
            resource not in need.resources for need in needs
        ):
            continue  # on some node it describes a slice of a card, and is no amount
        largest = max((room.resources.get(resource, 0) for room in rooms), default=0)
        if amount > largest:
            return resource, amount, largest
    return None
