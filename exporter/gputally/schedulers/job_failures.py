"""How many evictions a Job survives, by its limit on failures and its `podFailurePolicy`."""

import math

from gputally.kube.kinds import Shape

_DEFAULT_BACKOFF_LIMIT = 6
_DISRUPTED = ("DisruptionTarget", "True")
# A program that is told to stop ends with one of these: its own error, SIGKILL or SIGTERM.
_EXIT_CODES_WHEN_STOPPED = frozenset({1, 137, 143})


class _ExitCodes(Shape, frozen=True):
    operator: str = "In"
    values: frozenset[int] = frozenset()

    @property
    def may_match_an_eviction(self) -> bool:
        codes = _EXIT_CODES_WHEN_STOPPED
        return bool(codes & self.values if self.operator == "In" else codes - self.values)


class _PodCondition(Shape, frozen=True):
    type: str = ""
    status: str = "True"


class _Rule(Shape, frozen=True):
    action: str = ""
    on_exit_codes: _ExitCodes | None = None
    on_pod_conditions: tuple[_PodCondition, ...] | None = None


class _FailurePolicy(Shape, frozen=True):
    rules: tuple[_Rule, ...] | None = None


class FailureLimits(Shape, frozen=True):
    """The part of a Job's spec that says what follows when a pod fails."""

    backoff_limit: int | None = None
    backoff_limit_per_index: int | None = None
    pod_failure_policy: _FailurePolicy | None = None


def evictions_survived(spec: FailureLimits, failed: int) -> tuple[float, float]:
    """Gives the fewest and the most evicted pods that it would replace, after `failed` others."""
    if spec.pod_failure_policy is None and spec.backoff_limit_per_index is None:
        return (_counted(spec, failed),) * 2
    by_action = {"Ignore": (math.inf,), "FailJob": (0,), "FailIndex": (0, math.inf)}
    # An index that has used up its own limit is not run again, while the Job goes on.
    has_spent_index = failed >= (spec.backoff_limit_per_index or 0)
    is_per_index = spec.backoff_limit_per_index is not None
    counted = (_counted(spec, failed), *([0] if is_per_index and has_spent_index else []))
    amounts = [n for action in _possible_actions(spec) for n in by_action.get(action, counted)]
    return min(amounts), max(amounts)


def _counted(spec: FailureLimits, failed: int) -> float:
    default = _DEFAULT_BACKOFF_LIMIT if spec.backoff_limit_per_index is None else math.inf
    return max(0, (default if spec.backoff_limit is None else spec.backoff_limit) - failed)


def _possible_actions(spec: FailureLimits) -> list[str]:
    """The first rule that matches decides, and a program's exit code cannot be foreseen."""
    actions: list[str] = []
    for rule in (spec.pod_failure_policy or _FailurePolicy()).rules or ():
        if any((one.type, one.status) == _DISRUPTED for one in rule.on_pod_conditions or ()):
            return [*actions, rule.action]
        if rule.on_exit_codes and rule.on_exit_codes.may_match_an_eviction:
            actions.append(rule.action)
    return [*actions, "Count"]
