"""What keeps pods waiting that an empty, healthy cluster with no placement rules would take."""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from gputally.analysis.placement.assumptions import EMPTY_CLUSTER, Assumptions, HostRoom
from gputally.analysis.placement.gang_packing import Part
from gputally.analysis.placement.node_sets import (
    EVERY_NODE,
    NO_NODES,
    NodeSet,
    has,
    members,
    only,
    union,
)
from gputally.analysis.placement.pod_fit import PodFit
from gputally.analysis.placement.pod_rules import PodRule, own_rules
from gputally.analysis.waiting.blockers import Blocker, ClusterFacts
from gputally.model.node_state import why_unavailable
from gputally.model.reasons import Cause, Reason
from gputally.model.text import join_names, plural, quantity
from gputally.sharing.inventory import closed_shares

RULE_NAMES = {
    PodRule.HOST_PORTS: "host ports",
    PodRule.POD_AFFINITY: "pod affinity",
    PodRule.POD_ANTI_AFFINITY: "pod anti-affinity",
    PodRule.TOPOLOGY_SPREAD: "topology spread",
}


def placement_rules(step: Sequence[Part], relaxed: Assumptions, facts: ClusterFacts) -> Blocker:
    """The pods fit under `relaxed`, which ignores the rules."""

    def cause(_: object) -> Cause:
        fitting = union(fit.feasible(relaxed) for fit, _ in step)
        with_rules = replace(relaxed, rules_ignored=False)
        found = (text for fit, _ in step for text in _broken_rules(fit, relaxed, facts))
        sentences = list(dict.fromkeys(found))
        if not sentences and any(fit.closed_by_nominees(with_rules) for fit, _ in step):
            sentences = ["They keep it from pods that are nominated to those nodes."]
        if not sentences:
            rules = dict.fromkeys(
                RULE_NAMES[rule] for fit, _ in step for rule in own_rules(fit.pod)
            )
            sentences = [
                f"With its {join_names(rules)}, there are too few places for all its pods."
            ]
        nodes = join_names(facts.model.nodes.names(fitting))
        is_full = relaxed.host_room is not HostRoom.FREE
        where = f"{nodes} could hold it" if is_full else f"There is room on {nodes}"
        message = f"{facts.needs(step)} {where}, but for placement rules. {' '.join(sentences)}"
        numbers = {"nodes_ruled_out": float(fitting.bit_count())}
        advice = "Loosen those rules, or move the pods that they keep it from."
        return Cause(Reason.PLACEMENT_RULES, message, advice, "", numbers)

    return Blocker(Reason.PLACEMENT_RULES, cause, in_model=True)


def _broken_rules(fit: PodFit, relaxed: Assumptions, facts: ClusterFacts) -> Iterator[str]:
    fitting, placement = fit.feasible(relaxed), fit.pod.placement
    check = fit.rule_check(relaxed)
    for rule, closed in check.closed_by_rule().items():
        if not closed & fitting:
            continue
        nodes = join_names(facts.model.nodes.names(closed & fitting))
        pods = [pod for pod, near in check.conflicts.get(rule, {}).items() if near & fitting]
        others = join_names(facts.workload_names(pods))
        if rule is PodRule.HOST_PORTS:
            ports = join_names(map(str, placement.host_ports))
            yield f"Its host port {ports} is taken on {nodes}, by {others}."
        elif rule is PodRule.POD_ANTI_AFFINITY:
            yield f"Its anti-affinity to {others} rules out {nodes}."
        elif rule is PodRule.OTHERS_ANTI_AFFINITY:
            yield f"The anti-affinity of {others} keeps it off {nodes}."
        elif rule is PodRule.POD_AFFINITY:
            keys = join_names(dict.fromkeys(term.topology_key for term in placement.pod_affinity))
            yield f"Its pod affinity, to a matching pod in the same {keys}, rules out {nodes}."
        else:
            keys = join_names(constraint.topology_key for constraint in placement.topology_spread)
            yield f"Its topology spread over {keys} rules out {nodes}."


def nodes_unavailable(step: Sequence[Part], relaxed: Assumptions, facts: ClusterFacts) -> Blocker:
    """The pods fit under `relaxed`, in which every node is restored."""

    def cause(_: object) -> Cause:
        index, unrestored = facts.model.nodes, replace(relaxed, restored=NO_NODES)
        down = union(nodes_to_restore(fit, count, relaxed) for fit, count in step)
        # A spread constraint can make one node's outage close others.
        down = down or union(fit.matching & ~fit.available for fit, _ in step)
        closed = union(~fit.eligible(unrestored) for fit, _ in step)
        names = []
        for number in members(down):
            node = index.node(number)
            state = why_unavailable(node) if has(closed, number) else ""
            if not state and closed_shares(index.ledgers[number].context):
                state = "some of its cards are cordoned or tainted"
            names.append(f"{node.name} ({state or 'its cards are unhealthy or withheld'})")
        once = ", once other work there ends" if relaxed.host_room is not HostRoom.FREE else ""
        message = f"{facts.needs(step)} It would fit with {join_names(names)}{once}."
        numbers = {"unavailable_nodes": float(len(names))}
        return Cause(Reason.NODES_UNAVAILABLE, message, "Uncordon or repair them.", "", numbers)

    return Blocker(Reason.NODES_UNAVAILABLE, cause, in_model=True)


def nodes_to_restore(
    fit: PodFit, count: int, relaxed: Assumptions, among: NodeSet = EVERY_NODE
) -> NodeSet:
    """The nodes that take more such pods when restored, as they are under `relaxed`."""
    unrestored = replace(relaxed, restored=NO_NODES)

    def has_withheld_cards(node: int) -> bool:
        now, restored = (fit.room(node, assumed) for assumed in (unrestored, relaxed))
        return now.how_many(fit.request) < min(count, restored.how_many(fit.request))

    feasible = among & (
        fit.feasible(relaxed) if count == 1 else fit.eligible(relaxed) & fit.with_room(relaxed)
    )
    withheld = union(only(node) for node in members(feasible) if has_withheld_cards(node))
    return feasible & ~fit.available | withheld


def host_resources(step: Sequence[Part], relaxed: Assumptions, facts: ClusterFacts) -> Blocker:
    """The pods fit under `relaxed`, in which CPU, memory and pod slots are no limit."""

    def cause(_: object) -> Cause:
        extent = HostRoom.WITHOUT_GPU_PODS if relaxed.gpus_free else HostRoom.FREE
        limited = replace(relaxed, host_room=extent)
        shortages = (found for part in step for found in _host_shortages(part, relaxed, limited))
        # The node that comes closest says best how little is missing.
        *_, resource, needed, free, node = max(shortages, default=(False, 0, "", 0, 0, None))
        if node is None:
            message = "The CPU, memory or pod slots that are free do not hold all of its pods."
            return Cause(Reason.HOST_RESOURCES, f"{facts.needs(step)} {message}", "Ask for less.")
        name = facts.model.nodes.node(node).name
        where = f"The roomiest node, {name}, has"
        if relaxed.gpus_free:
            where = f"Even without its GPU pods, {name} would have"
        elif any(facts.sizer.demand(fit.pod) for fit, _ in step):
            where = f"{name} has GPUs free but"
        lack = f"A pod asks for {quantity(resource, needed)}. {where} only"
        lack += f" {quantity(resource, free)} free."
        if resource == "pods":
            lack = f"{where} room for only {plural(free, 'more pod')}."
        return Cause(
            Reason.HOST_RESOURCES,
            f"{facts.needs(step)} {lack}",
            f"Ask for less, or move other work off {name}.",
            resource,
            {"needed": needed, "available": free},
        )

    return Blocker(Reason.HOST_RESOURCES, cause, in_model=True)


def _host_shortages(
    part: Part, relaxed: Assumptions, limited: Assumptions
) -> Iterator[tuple[bool, float, str, float, float, int]]:
    """For each node that its scarcest resource holds back: whether it has that resource at all, how
    many pods that allows, its name, one pod's request, what is free, and the node."""
    fit, count = part
    asked = fit.request.host.resources
    for node in members(fit.feasible(relaxed)):
        room = fit.room(node, limited)
        wanted = min(count, fit.room(node, relaxed).how_many(fit.request))
        if room.host and room.how_many(fit.request) < wanted:
            free = {"pods": float("inf")} | room.host.resources
            allows, name = min((free.get(name, 0) / asked[name], name) for name in asked)
            empty = fit.room(node, EMPTY_CLUSTER).host
            has_any = bool(empty and empty.resources.get(name))
            yield has_any, allows, name, asked[name], max(0.0, free.get(name, 0)), node
