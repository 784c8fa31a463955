"""What each Volcano queue holds, has been promised and asks for."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence

from gputally.model.cluster import Phase, Submission
from gputally.model.objects import Key, Pod, Resources
from gputally.schedulers import gangs, quota_causes
from gputally.schedulers.volcano.objects import VolcanoQueue

ByQueue = defaultdict[str, Counter[str]]


def _requests(pods: Iterable[Pod]) -> Resources:
    return gangs.requests_of(gangs.as_pod_sets(pods))


class QueueUsage:
    def __init__(
        self,
        queues: Mapping[str, VolcanoQueue],
        pods_in_queue: Mapping[str, Sequence[Pod]],
        pods_of_group: Mapping[Key, Sequence[Pod]],
        submissions: Sequence[Submission],
    ) -> None:
        # A capability covers the queues below it too, so these three include them.
        self.allocated: ByQueue = defaultdict(Counter)  # to pods that have a node
        self.promised: ByQueue = defaultdict(Counter)  # to admitted groups with no pod placed
        self.queues_below: defaultdict[str, set[str]] = defaultdict(set)
        self.requested: ByQueue = defaultdict(Counter)  # by the pods that exist
        self.requested_if_admitted: ByQueue = defaultdict(Counter)
        for name in queues:
            live = [pod for pod in pods_in_queue.get(name, ()) if not pod.terminating]
            self.requested[name].update(_requests(live))
            self.requested_if_admitted[name] = self.requested[name].copy()
            held = _requests(gangs.placed(live))
            for above in quota_causes.with_ancestors(name, queues):
                self.allocated[above.name].update(held)
                self.queues_below[above.name].add(name)
        for submission in submissions:
            if submission.phase is Phase.PENDING:
                created = _requests(gangs.unplaced(pods_of_group.get(submission.key, ())))
                uncreated = Counter(gangs.requests_of(submission.demand.step)) - Counter(created)
                self.requested_if_admitted[submission.queue.name].update(uncreated)
            elif submission.phase is Phase.ADMITTED and not submission.placed_pods:
                for above in quota_causes.with_ancestors(submission.queue.name, queues):
                    self.promised[above.name].update(gangs.requests_of(submission.reserved))
        self.committed = {name: self.allocated[name] + self.promised[name] for name in queues}
        self.queues_with_work = {
            submission.queue.name
            for submission in submissions
            if submission.phase is not Phase.FINISHED
        }
