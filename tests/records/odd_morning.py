"""Eleven hours of awkward jobs and faults, as two aggregator replicas were scraped.

Times are minutes of the day, and there is a sample in each. Nothing was scraped from 300 to 360.
"""

from tests.support.history import HELD, MIDNIGHT, series

GIB = 2**30
HOSTILE = '=1+1 [red]<b>"训练".*'
PERIOD = ("--since", "2026-03-02", "--until", "2026-03-02T11:00")


def sampled(name, value, start, end, **labels):
    times = [60 * minute for minute in range(start, end) if not 300 <= minute < 360]
    for instance, second in (("a", 0), ("b", 20)):
        target = {"job": "gputally-aggregator", "instance": instance}
        yield series(f"gputally_{name}", **labels, **target), value, [t + second for t in times]


def named(name, kind="Job", namespace="ml"):
    return {"namespace": namespace, "workload": name, "workload_kind": kind}


def waits(job, uid, start, end, reason, since=None, certain="true"):
    why = {"scheduler": "kueue", "queue": "q", "reason": reason, "certain": certain}
    since = MIDNIGHT + 60 * (start if since is None else since)
    name = "workload_waiting_since_timestamp_seconds"
    yield from sampled(name, since, start, end, **job, workload_uid=uid, **why)


def runs(job, uid, start, end, node, cards, gpus=None, busy=0.5):
    """Each card costs 2 an hour and draws 300 W. With no UID, it is an earlier release's."""
    gpus = gpus or len(cards.split(","))
    state = "unmeasured" if busy is None else "active"
    for held in HELD:
        yield from sampled("workload_gpus", gpus * (held == state), start, end, **job, state=held)
    use = {"measured_gpus": 0, "allocated_cost_per_hour": 2 * gpus, "priced_gpus": gpus}
    if busy is not None:
        use |= {"measured_gpus": gpus, "busy_gpus": busy * gpus, "power_watts": 300 * gpus}
    for name, value in use.items():
        yield from sampled(f"workload_{name}", value, start, end, **job)
    if uid is not None:
        place = {"node": node, "pool": "p", "model": "H100", "cards": cards}
        yield from sampled("workload_node_gpus", gpus, start, end, **job, workload_uid=uid, **place)


def memory(job, start, end, gibibytes, limit=""):
    card = {"model": "H100", "card_bytes": str(80 * GIB), "limit_bytes": str(limit)}
    name = "workload_card_memory_used_bytes"
    yield from sampled(name, gibibytes * GIB, start, end, **job, **card)


def fault(node, gpu, start, end, reason, *jobs, verdict="failed", whose="hardware", uuid=None):
    card = {"node": node, "gpu": str(gpu), "uuid": uuid or f"GPU-{node}-{gpu}"}
    judged = {"verdict": verdict, "reason": reason, "fault": whose, "action": "reset"}
    yield from sampled("incident_info", 1, start, end, **card, **judged)
    board = {"model": "H100", "serial_number": card["uuid"].replace("GPU", "=SN")}
    yield from sampled("incident_card_info", 1, start, end, **card, **board)
    for job in jobs:
        yield from sampled("incident_workload_gpus", 1, start, end, **card, reason=reason, **job)


def admitted(name, at, minutes, gpus, queue="q", namespace="ml"):
    since = str(MIDNIGHT + 60 * (at - minutes))
    labels = {"scheduler": "kueue", "queue": queue, "submission": name, "since": since}
    job = named(name, namespace=namespace)
    yield from sampled(
        "admission_wait_seconds", 60 * minutes, at, at + 6, **job, **labels, gpus=gpus
    )


def _jobs():
    train = named("train")
    yield from waits(train, "A", 10, 40, "waiting_for_quota")
    yield from waits(train, "A", 40, 50, "fragmented", since=10, certain="false")
    yield from runs(train, "A", 50, 110, "n1", "0,1")
    yield from waits(train, "A", 110, 130, "preempted")
    yield from runs(train, "A", 130, 190, "n2", "0,1")
    yield from memory(train, 50, 110, 20)
    yield from memory(train, 130, 190, 60)
    yield from runs(train, "B", 190, 220, "n1", "0,1,2,3")
    yield from memory(train, 190, 220, 79)
    for job in (named("twin"), named("twin", "Deployment"), named("twin", namespace="web")):
        yield from runs(job, "T", 0, 30, "n4", "0", gpus=0.25)
    for name in ("slice", "neighbour"):
        yield from runs(named(name), name, 20, 140, "n3", "0", gpus=0.25)
    yield from memory(named("slice"), 20, 140, 15, limit=20 * GIB)
    yield from runs(named("blind"), "C", 20, 80, "n4", "1", busy=None)
    yield from runs(named("blind"), "C", 80, 140, "n4", "1", busy=0.8)
    yield from waits(named("patient"), "D", 280, 400, "waiting_for_gpus")
    yield from runs(named("patient"), "D", 400, 420, "n4", "2")
    yield from runs(named("through"), "E", 240, 420, "n4", "3")
    yield from runs(named("lost"), "F", 240, 330, "n4", "4")
    yield from waits(named("never"), "G", 600, 670, "exceeds_quota")
    yield from runs(named("old"), None, 30, 60, "n4", "5")
    yield from runs(named("old"), None, 120, 180, "n4", "5")
    yield from runs(named("killed"), "H", 430, 450, "n1", "2")
    yield from runs(named("spared"), "I", 430, 450, "n1", "3")
    yield from runs(named(HOSTILE), "J", 20, 80, "n4", "6")
    yield from runs(named("partial"), "K", 500, 560, "n4", "7")
    yield from waits(named("partial"), "K", 490, 530, "waiting_for_gpus")


def _faults():
    train = named("train")
    yield from fault("n1", 1, 60, 70, "xid_94", train, verdict="degraded")
    yield from fault("n1", 1, 70, 80, "lost", train)
    yield from fault("n1", 1, 85, 90, "lost", train)
    yield from fault("n1", 1, 200, 210, "xid_48", train)
    yield from fault("n1", 1, 290, 370, "xid_48")
    yield from fault("n5", 7, 620, 680, "xid_48", uuid="GPU-n1-1")  # The card has been moved.
    yield from fault("n1", 2, 450, 460, "xid_79")
    yield from fault("n3", 0, 40, 50, "xid_31", verdict="healthy", whose="application")
    yield from fault("n3", 0, 100, 110, "xid_95", named("slice"), named("neighbour"))
    for gpu in (0, 1):  # Their exporter is down in between.
        yield from fault("n2", gpu, 500, 510, "nvswitch_fatal", verdict="degraded")
        yield from fault("n2", gpu, 560, 570, "nvswitch_fatal", verdict="degraded")
    for up, start, end in ((1, -10, 510), (0, 510, 560), (1, 560, 680)):
        yield from sampled("node_exporter_up", up, start, end, node="n2")
    port = {"node": "n2", "device": "mlx5_0", "port": "1", "reason": "rdma_port_down"}
    judged = {"verdict": "degraded", "fault": "hardware", "action": "none"}
    yield from sampled("node_incident_info", 1, 600, 630, **port, **judged)


def samples():
    yield from sampled("ledger_since_timestamp_seconds", MIDNIGHT, -10, 680)
    yield from sampled("simulated", 1, -10, 680)
    yield from _jobs()
    yield from _faults()
    for minutes in range(1, 21):
        yield from admitted(f"small-{minutes}", 100 + minutes, minutes, "1")
    for minutes, gpus in ((30, "5"), (50, "8"), (100, "8")):
        yield from admitted(f"large-{minutes}", 200, minutes, gpus, namespace="web")
    yield from admitted("before", -2, 500, "1")
    yield from admitted("elsewhere", 400, 7, "0.5", queue="other")
