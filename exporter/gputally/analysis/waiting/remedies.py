"""The one place that promises a start, and only for options that the model has confirmed."""

from collections.abc import Mapping, Sequence

from gputally.analysis.placement.pod_rules import PodRule
from gputally.analysis.waiting.blockers import ClusterFacts, is_or_are
from gputally.analysis.waiting.options import Option
from gputally.analysis.waiting.present_blockers import RULE_NAMES
from gputally.analysis.waiting.waiting_work import WaitingWork
from gputally.analysis.waiting.waits import Wait
from gputally.model.explanation import Change, ChangeAction
from gputally.model.node_state import why_unavailable
from gputally.model.objects import Key
from gputally.model.pod_life import StuckPod
from gputally.model.reasons import Cause, Reason
from gputally.model.text import join_names, quantity
from gputally.sharing.inventory import closed_shares

_NEED_OTHER_NODES = (Reason.NO_MATCHING_NODE, Reason.EXCEEDS_CAPACITY)


def promise(
    options: Sequence[Option],
    waits: Sequence[Wait],
    waiting: WaitingWork,
    stuck: Mapping[Key, StuckPod],
) -> str:
    facts, demand = waiting.facts, waits[0].submission.demand
    step, wanted = (sum(part.count for part in pods) for pods in (demand.step, demand.wanted))
    subject = "One more of its pods" if step == 1 < wanted else "It"
    conditions = (", and ".join(_clause(change, facts) for change in option) for option in options)
    sentences = [f"{subject} can start if {'; or if '.join(conditions)}."]
    ending = _ending_pods(options)
    if stuck_names := sorted("/".join(pod) for pod in ending if pod in stuck):
        names = f"{join_names(stuck_names)} {is_or_are(len(stuck_names))}"
        sentences.append(f"Of those pods, {names} stuck, and may never end unless removed.")
    if _has_idle_pods(ending.difference(stuck), facts):
        sentences.append("Some of that work is idle: see `gputally idle`.")
    if len(waiting.waits) > len(waits):
        sentences.append("Other waiting work may take the room first.")
    return " ".join(sentences)


def advice(cause: Cause, unevaluated: Sequence[str], waits: Sequence[Wait]) -> str:
    """The remedy where no option is confirmed. It says "never" only if everything was judged."""
    if unevaluated:
        return f"{cause.remedy} This answer is not certain." if cause.remedy else ""
    if cause.reason is Reason.EXCEEDS_QUOTA or cause.on_any_nodes:
        return f"Waiting will not help. {cause.remedy}"
    # Where only the whole gang is too large, a pod of its own that ends makes room for the next.
    is_partly_placed = any(wait.submission.placed_pods for wait in waits)
    if cause.reason is Reason.EXCEEDS_CAPACITY and is_partly_placed and not cause.resource:
        return cause.remedy
    if cause.reason in _NEED_OTHER_NODES:
        return f"Waiting will not help unless the nodes change. {cause.remedy}"
    return cause.remedy


def _pod_keys(change: Change) -> list[tuple[str, str]]:
    return [(target.partition("/")[0], target.partition("/")[2]) for target in change.targets]


def _ending_pods(options: Sequence[Option]) -> set[Key]:
    ending = (c for option in options for c in option if c.action is ChangeAction.END_PODS)
    return {pod for change in ending for pod in _pod_keys(change)}


def _has_idle_pods(pods: set[Key], facts: ClusterFacts) -> bool:
    nodes = facts.model.nodes
    numbers = {nodes.numbers[pod.node] for pod in map(facts.model.bound.find, pods) if pod}
    entries = (entry for number in numbers for entry in nodes.ledgers[number].entries)
    return any(entry.idle and entry.pod in pods for entry in entries)


def _clause(change: Change, facts: ClusterFacts) -> str:
    names, nodes = join_names(change.targets), facts.model.nodes
    match ChangeAction(change.action):
        case ChangeAction.END_PODS:
            pods, bound = _pod_keys(change), facts.model.bound
            where = join_names(sorted({pod.node for pod in map(bound.find, pods) if pod}))
            whose = join_names(facts.workload_names(pods))
            return f"work on {where} ends ({whose})" if where else f"{whose} is withdrawn"
        case ChangeAction.RESTORE_NODES:
            states = {why_unavailable(nodes.node(nodes.numbers[name])) for name in change.targets}
            cure = "uncordoned and well" if "cordoned" in states else "well again"
            ledgers = (nodes.ledgers[nodes.numbers[name]] for name in change.targets)
            if any(closed_shares(ledger.context) for ledger in ledgers):
                cure += ", with no card cordoned or tainted"
            return f"{names} {is_or_are(len(change.targets))} {cure}"
        case ChangeAction.LOWER_REQUESTS:
            amounts = join_names(quantity(*pair) for pair in change.amounts.items())
            return f"it asks for at most {amounts} in a pod"
        case ChangeAction.TOLERATE:
            return f"it tolerates {names}"
        case ChangeAction.DROP_NODE_SELECTOR:
            return "it drops its node selector and node affinity"
        case ChangeAction.DROP_RULES:
            rules = (RULE_NAMES[PodRule(rule)] for rule in change.targets)
            return f"it drops its {join_names(rules, len(RULE_NAMES))}"
        case ChangeAction.REPLACE_CLAIMS:
            if len(change.targets) > 1:
                return f"its claims {names} are replaced by bound ones that every node can mount"
            return f"its claim {names} is replaced by a bound one that every node can mount"
        case ChangeAction.REMOVE_GATES:
            gates = "gates" if len(change.targets) > 1 else "gate"
            return f"the {gates} {names} {is_or_are(len(change.targets))} lifted"
