"""What a scheduler's adapter reads from."""

from collections.abc import Mapping, Sequence

from msgspec import Struct

from gputally.kube.views import ApiView
from gputally.model.objects import Node, Pod
from gputally.model.placement_objects import Namespace
from gputally.schedulers.priority_classes import Priorities
from gputally.schedulers.workloads import Ancestry
from gputally.sharing.request_sizes import RequestSizer


class SchedulerInputs(Struct, frozen=True):
    """Every scheduler's adapter is given this. Objects are in the order of their names."""

    view: ApiView
    nodes: Sequence[Node]
    pods: Sequence[Pod]  # unfinished ones
    succeeded_pods: Sequence[Pod]
    priorities: Priorities
    ancestry: Ancestry
    sizer: RequestSizer
    namespaces: Mapping[str, Namespace] | None  # None if they cannot be read
    # The work of other namespaces is unseen, and so may be the nodes and the shared queues.
    partial: bool = False

    def pods_with_label_or_annotations(self, label: str) -> list[Pod]:
        """This cheaply leaves out most pods, since few have an annotation of those that we keep."""
        return [pod for pod in self.pods if pod.annotations or label in pod.labels]
