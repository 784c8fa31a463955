"""Holds the exporter's processes against nvidia-smi, and against the load that the tier made."""

from collections import Counter
from statistics import median

from tests.gpu import smi
from tests.gpu.judging import NOT_GIVEN, CardCheck, Outcome, Tolerance, judge, not_comparable
from tests.gpu.readings import MEMORY, MIB

USE = Tolerance(0.15, moves=True)
# The two processes run the same code, so their CUDA contexts take about as much as each other.
MEMORY_GAP = Tolerance(64 * MIB)
LEAST_USE_GAP = 0.2

_MEMORY = "process_memory_used_bytes"
_ENGINES = {"sm": "utilization", "enc": "encoder_utilization", "dec": "decoder_utilization"}


def listed_pids(seen):
    return {pid for snapshot in seen.snapshots for pid, _ in smi.processes(snapshot.card)}


def check_processes(seen, pids_before=frozenset()):
    memory = _steady_processes(seen)
    own = _find_loads(seen, memory, pids_before)
    names = {pid: load.name for load, pid in own.items()}
    checks = []
    for pid, sizes in memory.items():
        name = names.get(pid, f"process {pid}")
        checks.append(judge(f"{name} memory_bytes", seen.served(_MEMORY, pid=pid), sizes, MEMORY))
        for column, series in _ENGINES.items():
            ours = seen.served(f"process_{series}_ratio", pid=pid)
            checks.append(judge(f"{name} {series}", ours, _pmon(seen, pid, column), USE))
    if unsteady := listed_pids(seen) - memory.keys():
        why = "they came or went, or the driver gives several of them one PID"
        checks.append(not_comparable(f"{len(unsteady)} of the listed PIDs", why))
    return [*checks, *_check_no_extra(seen), *_check_loads(seen, own)]


def _steady_processes(seen):
    """Returns the memory samples of each process that every snapshot lists exactly once."""
    lists = [smi.processes(snapshot.card) for snapshot in seen.snapshots]
    counts = [Counter(pid for pid, _ in listed) for listed in lists]
    steady = [pid for pid in counts[0] if pid and all(count[pid] == 1 for count in counts)]
    return {pid: [dict(listed)[pid] for listed in lists] for pid in steady}


def _pmon(seen, pid, column):
    """A dash is an idle engine only if pmon shows that it can measure that engine here."""
    rows = smi.parse_monitor(seen.pmon)
    if all(smi.number(row.get(column)) is None for row in rows):
        return []
    return [(smi.number(row.get(column)) or 0) / 100 for row in rows if row.get("pid") == str(pid)]


def _check_no_extra(seen):
    if not any(snapshot.card.all("Processes") for snapshot in seen.snapshots):
        return [not_comparable("the list of processes", NOT_GIVEN)]
    served = [
        {int(sample.labels["pid"]) for sample in scrape.find(_MEMORY, uuid=seen.uuid)}
        for scrape in seen.scrapes
    ]
    return [
        CardCheck(f"process {pid}", Outcome.DIFFERS, "listed", None, "nvidia-smi never lists it")
        for pid in set.intersection(*served) - listed_pids(seen)
    ]


def _find_loads(seen, memory, pids_before):
    """Finds the PID that the driver gives each load. In a container it can be the host's."""
    running = [load for load in seen.loads if not load.problem]
    new = {pid: sizes[0] for pid, sizes in memory.items() if pid not in pids_before}
    if all(load.pid in new for load in running):
        return {load: load.pid for load in running}
    if len(new) != len(running) or None in new.values():
        return {}
    by_size = sorted(running, key=lambda load: load.memory_mib)
    return dict(zip(by_size, sorted(new, key=new.get), strict=True))


def _check_loads(seen, own):
    if not seen.loads:
        return []
    name = "the two loads told apart"
    if problems := {load.problem for load in seen.loads if load.problem}:
        return [not_comparable(name, f"a load did not run: {'; '.join(sorted(problems))}")]
    if not own:
        why = (
            "nvidia-smi does not show which processes they are, as in a container without host PIDs"
        )
        return [not_comparable(name, why)]
    heavy, light = sorted(own, key=lambda load: -load.busy_ratio)

    def gap(samples_of):
        sides = [
            [value for value in samples_of(own[load]) if value is not None]
            for load in (heavy, light)
        ]
        return median(sides[0]) - median(sides[1]) if all(sides) else None

    allocated = (heavy.memory_mib - light.memory_mib) * MIB
    shown_memory = gap(_steady_processes(seen).get)
    served_memory = gap(lambda pid: seen.served(_MEMORY, pid=pid))
    name = "heavy less light, memory_bytes"
    if shown_memory is None or abs(shown_memory - allocated) > MEMORY_GAP.absolute:
        by_memory = not_comparable(name, "nvidia-smi does not show what the loads allocated")
    else:
        by_memory = judge(name, [served_memory], [allocated], MEMORY_GAP)

    shown_use = gap(lambda pid: _pmon(seen, pid, "sm"))
    served_use = gap(lambda pid: seen.served("process_utilization_ratio", pid=pid))
    name = "heavy less light, utilization"
    if shown_use is None or shown_use < LEAST_USE_GAP:
        by_use = not_comparable(name, "pmon does not tell them apart, as under MIG or MPS")
    else:
        apart = served_use is not None and served_use >= LEAST_USE_GAP / 2
        by_use = CardCheck(
            name, Outcome.AGREES if apart else Outcome.DIFFERS, served_use, shown_use
        )
    return [by_memory, by_use]
