"""What each Volcano queue holds, has been promised and asks for."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from copy import copy

from gputally.model.cluster import Phase, Submission
from gputally.model.objects import Key
from gputally.schedulers import gangs
from gputally.schedulers.volcano.objects import VolcanoQueue, path_to_root
from gputally.schedulers.volcano.submissions import Gang

ByQueue = defaultdict[str, Counter[str]]


class Holdings:
    def __init__(self) -> None:
        self.allocated: Counter[str] = Counter()  # to pods that have a node
        self.promised: Counter[str] = Counter()  # to admitted groups, for pods that have none
        self.elastic: Counter[str] = Counter()  # allocated above the groups' minResources
        self.queues: set[str] = set()  # those whose work holds it

    def add(self, other: "Holdings") -> None:
        self.allocated.update(other.allocated)
        self.promised.update(other.promised)
        self.elastic.update(other.elastic)
        self.queues |= other.queues


class QueueUsage:
    def __init__(
        self,
        queues: Mapping[str, VolcanoQueue],
        every_gang: Iterable[Gang],
        submissions: Mapping[Key, Submission],
    ) -> None:
        self.own = {name: Holdings() for name in queues}
        self.with_children = {name: Holdings() for name in queues}
        self.requested: ByQueue = defaultdict(Counter)  # by the pods that exist
        self.requested_if_admitted: ByQueue = defaultdict(Counter)
        self.queues_with_work: set[str] = set()
        for gang in every_gang:
            if gang.group.queue in queues:
                self._add(gang, submissions[gang.group.key])
        for name, own in self.own.items():
            own.queues.add(name)
            self.requested_if_admitted[name].update(self.requested[name])
            for above in path_to_root(name, queues):
                self.with_children[above.name].add(own)

    def copy(self) -> "QueueUsage":
        """What queues hold can then be changed in the copy. Their requests are shared."""
        other = copy(self)
        other.own, other.with_children = ({name: Holdings() for name in self.own} for _ in range(2))
        for name in self.own:
            other.own[name].add(self.own[name])
            other.with_children[name].add(self.with_children[name])
        return other

    def _add(self, gang: Gang, submission: Submission) -> None:
        queue, own = gang.group.queue, self.own[gang.group.queue]
        allocated = Counter(gangs.requests_of_pods(gangs.live(gang.pods)))
        unplaced = Counter(gangs.requests_of_pods(gangs.unplaced(gang.pods)))
        own.allocated.update(allocated)
        own.promised.update(gang.promised())
        if allocated:
            own.elastic.update(allocated - Counter(gang.min_resources))
        self.requested[queue].update(allocated + unplaced)
        if submission.phase is Phase.PENDING:
            uncreated = Counter(gangs.requests_of(submission.demand.step)) - unplaced
            self.requested_if_admitted[queue].update(uncreated)
        if submission.phase is not Phase.FINISHED:
            self.queues_with_work.add(queue)
