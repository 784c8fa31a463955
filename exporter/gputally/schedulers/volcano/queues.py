"""A Volcano queue in the common model, and the nodes that it may use."""

from collections.abc import Mapping

from gputally.model.cluster import (
    Queue,
    QueueId,
    Quota,
    Scheduler,
)
from gputally.model.placement import ANYWHERE, Requirement, Terms, both
from gputally.schedulers.volcano.objects import (
    NODE_GROUP,
    VolcanoQueue,
)
from gputally.schedulers.volcano.quota import VolcanoQuotas
from gputally.sharing.request_sizes import RequestSizer
from gputally.sharing.resources import is_gpu_resource


def queue_id(name: str, queues: Mapping[str, VolcanoQueue]) -> QueueId:
    return QueueId(Scheduler.VOLCANO, name if name in queues else "")


def allowed_nodes(name: str, queues: Mapping[str, VolcanoQueue]) -> Terms:
    terms = ANYWHERE
    if queue := queues.get(name):
        for operator, groups in (("In", queue.node_groups), ("NotIn", queue.barred_node_groups)):
            if groups:
                terms = both(terms, ((Requirement(NODE_GROUP, operator, groups),),))
    return terms


def to_queue(
    queue: VolcanoQueue,
    queues: Mapping[str, VolcanoQueue],
    quotas: VolcanoQuotas,
    sizer: RequestSizer,
) -> Queue:
    nodes = allowed_nodes(queue.name, queues)
    capped = any(map(is_gpu_resource, queue.capability))
    limit = sizer.quota(queue.capability, nodes) if capped else None
    deserved = quotas.deserved(queue)
    as_declared = quotas.shares_are_declared and all(
        amount == queue.deserved.get(name, 0) for name, amount in deserved.items()
    )
    return Queue(
        id=QueueId(Scheduler.VOLCANO, queue.name),
        state=queue.state,
        parent=queue.parent,
        quotas=(
            Quota(
                flavor="", guarantee=sizer.quota(queue.guarantee, nodes), limit=limit, nodes=nodes
            ),
        ),
        uid=queue.uid,
        labels=queue.labels,
        strategy=queue.strategy,
        priority=queue.priority,
        weight=queue.weight,
        deserved=sizer.quota(deserved, nodes) if deserved else None,
        deserved_is_estimate=not as_declared,
        node_groups=queue.node_groups,
    )
