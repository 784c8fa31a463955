from collections.abc import Sequence

from msgspec import Struct

from gputally.cluster.workloads import Ancestry
from gputally.kube.views import View
from gputally.model.objects import Node, Pod
from gputally.sharing.demand import Scale


class Context(Struct, frozen=True):
    """What every scheduler adapter is given. Objects are in the order of their names."""

    view: View
    nodes: Sequence[Node]
    pods: Sequence[Pod]  # unfinished ones
    ancestry: Ancestry
    scale: Scale

    def marked(self, label: str) -> list[Pod]:
        """The few pods that have that label, or any annotation that we keep."""
        return [pod for pod in self.pods if pod.annotations or label in pod.labels]
