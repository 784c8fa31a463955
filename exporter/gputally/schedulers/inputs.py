from collections.abc import Sequence

from msgspec import Struct

from gputally.kube.views import ApiView
from gputally.model.objects import Node, Pod
from gputally.schedulers.workloads import Ancestry
from gputally.sharing.request_sizes import RequestSizer


class SchedulerInputs(Struct, frozen=True):
    """What every scheduler adapter is given. Objects are in the order of their names."""

    view: ApiView
    nodes: Sequence[Node]
    pods: Sequence[Pod]  # unfinished ones
    ancestry: Ancestry
    sizer: RequestSizer

    def marked(self, label: str) -> list[Pod]:
        """The few pods that have that label, or any annotation that we keep."""
        return [pod for pod in self.pods if pod.annotations or label in pod.labels]
