"""A Volcano queue in the common model."""

from gputally.model.cluster import Queue, QueueId, Quota, Scheduler
from gputally.schedulers.volcano.node_groups import terms_of
from gputally.schedulers.volcano.objects import VolcanoQueue
from gputally.schedulers.volcano.plugins import QuotaPlugin
from gputally.schedulers.volcano.quota import VolcanoQuotas
from gputally.sharing.request_sizes import RequestSizer


def to_queue(
    queue: VolcanoQueue,
    node_groups: tuple[str, ...] | None,
    quotas: VolcanoQuotas,
    sizer: RequestSizer,
) -> Queue:
    nodes = terms_of(node_groups)
    by_vendor = sizer.by_vendor(quotas.guarantee(queue), queue.capability)
    deserved = quotas.deserved(queue)
    as_declared = quotas.plugin is not QuotaPlugin.PROPORTION and all(
        amount == queue.deserved.get(name, 0) for name, amount in deserved.items()
    )
    return Queue(
        id=QueueId(Scheduler.VOLCANO, queue.name),
        state=queue.state,
        parent=queue.parent,
        quotas=tuple(
            Quota(
                flavor="",
                guarantee=sizer.quota(guarantee, nodes),
                limit=sizer.quota(capability, nodes) if capability else None,
                nodes=nodes,
                vendors=(vendor,),
            )
            for vendor, (guarantee, capability) in by_vendor.items()
        ),
        uid=queue.uid,
        labels=queue.labels,
        strategy=queue.strategy,
        priority=queue.priority,
        weight=queue.weight,
        deserved=sizer.quota(deserved, nodes) if deserved else None,
        deserved_is_estimate=not as_declared,
        node_groups=node_groups or (),
        host_quotas=quotas.host_quotas(queue),
    )
