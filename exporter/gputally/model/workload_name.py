"""A workload as a person names it."""

from msgspec import Struct

from gputally.model.errors import UserError

_SHORT_KINDS = {
    "cj": "cronjob",
    "deploy": "deployment",
    "ds": "daemonset",
    "pg": "podgroup",
    "po": "pod",
    "rs": "replicaset",
    "sts": "statefulset",
    "vcjob": "job",
}


class WorkloadName(Struct, frozen=True):
    """What was left out is empty. With no kind, `namespace` can turn out to be a kind."""

    namespace: str
    name: str
    kind: str = ""

    @property
    def parts(self) -> tuple[str, ...]:
        return tuple(filter(None, (self.namespace, self.kind, self.name)))

    def __str__(self) -> str:
        return "/".join(self.parts)


def parse_workload_name(text: str) -> WorkloadName:
    parts = text.split("/")
    if not all(parts) or len(parts) > 3:
        raise UserError(
            "give the workload as NAMESPACE/NAME, NAME, KIND/NAME or NAMESPACE/KIND/NAME,"
            f" not {text!r}"
        )
    namespace, kind = (*parts[:-1], "", "")[:2]
    return WorkloadName(namespace, parts[-1], kind)


def means_kind(asked: str, kind: str) -> bool:
    """It takes a kind as kubectl does, such as `Deployment`, `deploy` or `deployments.apps`."""
    word = asked.lower().partition(".")[0]
    return not asked or _SHORT_KINDS.get(word, word) in (kind.lower(), f"{kind.lower()}s")


def is_known_kind(word: str) -> bool:
    """A namespace has no capital and no dot, and is seldom called `job` or `deployment`."""
    is_common_kind = word in _SHORT_KINDS or word in _SHORT_KINDS.values()
    return is_common_kind or word != word.lower() or "." in word
