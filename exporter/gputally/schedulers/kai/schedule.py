"""KAI's queues and work, in the common model."""

from collections import defaultdict
from collections.abc import Mapping
from functools import partial

from msgspec.structs import replace

from gputally.model.cluster import (
    Membership,
    Queue,
    QueueId,
    Quota,
    QuotaGroup,
    Schedule,
    Scheduler,
)
from gputally.model.grouping import group_by
from gputally.model.objects import Key, Pod
from gputally.schedulers import gangs
from gputally.schedulers.inputs import SchedulerInputs
from gputally.schedulers.kai.objects import (
    GPU,
    GROUP_ANNOTATION,
    POD_GROUPS,
    QUEUE_LABEL,
    QUEUES,
    KaiQueue,
)
from gputally.schedulers.kai.quota import KaiQuotas
from gputally.schedulers.kai.shards import Shards
from gputally.schedulers.kai.submissions import KaiGang, gang_of, of_gang
from gputally.schedulers.shared_queues import queues_or_names, without_judging
from gputally.vendors import amd, nvidia

# KAI counts the cards of both against one quota.
_VENDORS = (nvidia.VENDOR.name, amd.VENDOR.name)


def read(inputs: SchedulerInputs) -> Schedule:
    groups = {group.key: group for group in inputs.view.items(POD_GROUPS)}
    names = (group.queue for group in groups.values())
    queues = {queue.name: queue for queue in queues_or_names(inputs, QUEUES, names)}
    every_gang, members = read_gangs(inputs, queues)
    submissions = {
        key: of_gang(gang, _queue_id(gang.group.queue, queues), inputs)
        for key, gang in every_gang.items()
    }
    shards, quotas = Shards(queues, inputs), KaiQuotas(queues, every_gang.values(), inputs)
    # We cannot see which shards are deployed. One that has placed or refused some work is.
    served = {g.pool for key, g in groups.items() if g.message or submissions[key].placed_pods}
    positions = {} if inputs.partial else gangs.queue_positions(submissions.values())
    for key, position in positions.items():
        submission, pool = submissions[key], groups[key].pool
        demand = gangs.restrict_demand(submission.demand, partial(shards.placement_of, pool=pool))
        submission = replace(submission, demand=demand, position=position)
        if pool and pool not in served and not submission.message:
            doubt = f"whether a KAI shard serves node pool {pool}"
            submission = gangs.held_back(submission, (), [doubt])
        if no_node := shards.why_no_node(demand.step, pool):
            submission = gangs.held_back(submission, [no_node])
        if skipped := shards.why_skipped(groups[key]):
            submissions[key] = gangs.settled(gangs.held_back(submission, [skipped]))
        else:
            submissions[key] = quotas.judged(submission, every_gang[key])
    schedule = Schedule(
        queues=tuple(_queue(queue, shards, quotas) for queue in queues.values()),
        submissions=tuple(submissions.values()),
        members=members,
        common_gpus=_unguaranteed_gpus(queues, shards, inputs),
    )
    if inputs.partial:
        queue_of = {key: group.queue for key, group in groups.items()}
        return without_judging(schedule, queue_of, inputs, QUEUES)
    return schedule


def read_gangs(
    inputs: SchedulerInputs, queues: Mapping[str, KaiQueue]
) -> tuple[dict[Key, KaiGang], dict[Key, Membership]]:
    groups = {group.key: group for group in inputs.view.items(POD_GROUPS)}
    members: dict[Key, Membership] = {}
    pods_of: defaultdict[Key, list[Pod]] = defaultdict(list)
    for pod in inputs.pods_with_label_or_annotations(QUEUE_LABEL) if queues or groups else ():
        if group := groups.get((pod.namespace, pod.annotations.get(GROUP_ANNOTATION, ""))):
            members[pod.key] = Membership(_queue_id(group.queue, queues), submission=group.key)
            pods_of[group.key].append(pod)
        elif QUEUE_LABEL in pod.labels:
            members[pod.key] = Membership(_queue_id(pod.labels[QUEUE_LABEL], queues))

    every_gang = {key: gang_of(g, pods_of[key], inputs.priorities) for key, g in groups.items()}
    return every_gang, members


def _queue_id(name: str, queues: Mapping[str, KaiQueue]) -> QueueId:
    return QueueId(Scheduler.KAI, name if name in queues else "")


def _lending_group(pool: str) -> str:
    return f"kai/{pool}"


def _unguaranteed_gpus(
    queues: Mapping[str, KaiQueue], shards: Shards, inputs: SchedulerInputs
) -> dict[QuotaGroup, float]:
    """A parent's quota covers those of its children, so only the leaves are added up."""
    found = {}
    for pool, leaves in group_by(filter(shards.is_leaf, queues.values()), lambda q: q.pool).items():
        cards = inputs.sizer.cards_on(shards.nodes(pool), _VENDORS)
        guaranteed = sum(queue.quota.get(GPU, 0) for queue in leaves)
        found[QuotaGroup(_lending_group(pool), "", _VENDORS)] = max(0.0, cards - guaranteed)
    return found


def _queue(queue: KaiQueue, shards: Shards, quotas: KaiQuotas) -> Queue:
    guarantee = queue.quota.get(GPU)
    return Queue(
        id=QueueId(Scheduler.KAI, queue.name),
        parent=queue.parent,
        quotas=(
            Quota(
                flavor="",
                guarantee=guarantee,
                limit=queue.limit.get(GPU),
                nodes=shards.nodes(queue.pool),
                lendable=guarantee,
                vendors=_VENDORS,
            ),
        ),
        uid=queue.uid,
        labels=queue.labels,
        display_name=queue.display_name,
        lending_group=_lending_group(queue.pool),
        priority=queue.priority,
        weight=queue.weight,
        host_quotas=quotas.host_quotas(queue),
    )
