"""What each workload is doing, as samples."""

from collections.abc import Iterator

from gputally.metrics.catalogue import records as catalogue
from gputally.metrics.metric import Sample
from gputally.model.activity import Activity
from gputally.model.cluster import WorkloadId


def activity_samples(activity: Activity) -> Iterator[Sample]:
    for wait in activity.waits:
        queue = (wait.queue.scheduler, wait.queue.name)
        why = (wait.reason, "true" if wait.certain else "false")
        yield catalogue.WAITING_SINCE(wait.since, *_names(wait.workload), wait.uid, *queue, *why)
    for share in activity.shares:
        place = (share.node, share.pool, share.model, share.cards)
        yield catalogue.NODE_GPUS(share.gpus, *_names(share.workload), share.uid, *place)
    for memory in activity.memory:
        card = (memory.model, _text(memory.card_bytes), _text(memory.limit_bytes))
        yield catalogue.CARD_MEMORY(memory.used_bytes, *_names(memory.workload), *card)
    for admission in activity.admissions:
        yield catalogue.ADMISSION_WAIT(
            admission.waited_seconds,
            *_names(admission.workload),
            *(admission.queue.scheduler, admission.queue.name, admission.submission),
            str(admission.since),
            "" if admission.gpus is None else f"{admission.gpus:g}",
        )
    for faulty in activity.faulty_cards:
        board = (faulty.model, faulty.serial_number, faulty.board_part_number)
        yield catalogue.FAULTY_CARD(1, faulty.node, _text(faulty.gpu), faulty.uuid, *board)


def _names(workload: WorkloadId) -> tuple[str, str, str]:
    return workload.namespace, workload.name, workload.kind


def _text(number: int | None) -> str:
    return "" if number is None else str(number)
