"""Says why a holder's use is not known, in words that cannot be read as "it is idle"."""

_WHY = {
    "card_down": "the card does not answer",
    "no_process_list": "the card does not list its processes",
    "processes_hidden": "the exporter cannot see the card's processes",
    "unidentified_processes": "a process on the card cannot be traced to a pod",
    "no_process_samples": "the card does not report use by process",
    "unexplained_activity": "the card is busy, and does not say for whom",
    "mps": "MPS hides which client does the work",
    "no_mig_activity": "this card cannot report the use of a MIG instance",
    "shared_mig_instance": "several containers share its MIG instance",
    "card_not_read": "the node's exporter did not read the card",
    "frozen_readings": "the node's exporter repeats old readings",
    "no_activity_reading": "the node's exporter does not report use",
    "shared_card": "the node's exporter reports only the whole of a shared card",
}


def why_unmeasured(reason: str) -> str:
    """An exporter of a later release may send a reason that has no words here."""
    return f"not measured: {_WHY.get(reason, reason.replace('_', ' '))}"
