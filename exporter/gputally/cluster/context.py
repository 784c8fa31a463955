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
