"""What each reason means for the work that has it. Metrics, alerts and pages group by this."""

from enum import StrEnum

from gputally.model.reasons import Reason


class Outlook(StrEnum):
    """The value is the sentence that dashboards and the console show."""

    NOT_WAITING = "It does not wait."
    HELD = "A person or an admission check holds it back on purpose."
    NEEDS_A_CHANGE = "It or the cluster must change before it can start."
    STALLED = "It waits for something other than GPUs or quota, which may never come."
    DESPITE_FREE_GPUS = "It can wait although GPUs are free."
    FOR_GPUS = "It waits until GPUs that it may use are free and in service."


OUTLOOKS: dict[str, Outlook] = {
    Reason.NOT_WAITING: Outlook.NOT_WAITING,
    Reason.FAILED: Outlook.NOT_WAITING,
    Reason.CANNOT_START: Outlook.NOT_WAITING,
    Reason.SUSPENDED: Outlook.HELD,
    Reason.REFUSED: Outlook.NEEDS_A_CHANGE,
    Reason.QUEUE_MISSING: Outlook.NEEDS_A_CHANGE,
    Reason.QUEUE_STOPPED: Outlook.HELD,
    Reason.NOT_PICKED_UP: Outlook.STALLED,
    Reason.GATED: Outlook.STALLED,
    Reason.EXCEEDS_QUOTA: Outlook.NEEDS_A_CHANGE,
    Reason.NO_MATCHING_NODE: Outlook.NEEDS_A_CHANGE,
    Reason.EXCEEDS_CAPACITY: Outlook.NEEDS_A_CHANGE,
    # A claim can still be provisioned, or given up by the pod that has it.
    Reason.VOLUME_UNAVAILABLE: Outlook.STALLED,
    Reason.PREEMPTED: Outlook.DESPITE_FREE_GPUS,
    Reason.BEHIND_HEAD_OF_LINE: Outlook.DESPITE_FREE_GPUS,
    Reason.WAITING_FOR_QUOTA: Outlook.DESPITE_FREE_GPUS,
    Reason.ADMISSION_CHECK: Outlook.HELD,
    Reason.PLACEMENT_RULES: Outlook.DESPITE_FREE_GPUS,
    Reason.NODES_UNAVAILABLE: Outlook.FOR_GPUS,
    Reason.HOST_RESOURCES: Outlook.DESPITE_FREE_GPUS,
    Reason.FRAGMENTED: Outlook.DESPITE_FREE_GPUS,
    Reason.WAITING_FOR_GPUS: Outlook.FOR_GPUS,
    Reason.UNKNOWN: Outlook.DESPITE_FREE_GPUS,
}


def reasons_with(*outlooks: Outlook) -> list[str]:
    return [reason for reason, outlook in OUTLOOKS.items() if outlook in outlooks]
