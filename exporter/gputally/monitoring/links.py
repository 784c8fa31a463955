"""Each dashboard's UID. They are public: alerts and bookmarks link to them."""

from enum import StrEnum


class Uid(StrEnum):
    """A dashboard's variables are `cluster`, and the labels that its comment below lists."""

    FLEET = "gputally-fleet"  # pool
    POOL = "gputally-pool"  # pool
    QUEUES = "gputally-queues"  # scheduler, queue
    WORKLOAD = "gputally-workload"  # namespace, workload, workload_kind, pod
    NODE = "gputally-node"  # node, gpu
    SHARED = "gputally-shared"  # node
    HEALTH = "gputally-health"  # pool, node
    COST = "gputally-cost"  # namespace
    TEAMS = "gputally-teams"  # dimension, value
    ITSELF = "gputally-itself"  # job, instance
