"""Which of KAI's kinds a dump must hold, judging by the objects that it does hold."""

from gputally.schedulers.interface import DumpContents, DumpNeeds
from gputally.schedulers.kai.objects import GROUP_ANNOTATION, POD_GROUPS, QUEUES


def dump_needs(dump: DumpContents) -> DumpNeeds:
    has_groups = bool(dump.view.items(POD_GROUPS))
    if not has_groups and GROUP_ANNOTATION not in dump.pod_keys:
        return DumpNeeds()
    # KAI makes a PodGroup for pods that already exist.
    return DumpNeeds(
        kinds=frozenset({POD_GROUPS, QUEUES}), has_work=has_groups, has_pods=has_groups
    )
