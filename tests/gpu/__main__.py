"""Holds the exporter against nvidia-smi on a real card. docs/guides/real-gpus.md describes it."""

import argparse
import json
import math
import os
import platform
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from dataclasses import asdict, replace
from pathlib import Path

from gputally import __version__
from tests.gpu import comparison, programs, smi
from tests.gpu.compare_card import check_listing
from tests.gpu.compare_processes import listed_pids
from tests.gpu.judging import CardCheck, Outcome
from tests.gpu.observation import Load, Observation
from tests.gpu.readings import GPM, MIB

LOADS = (Load("heavy", 768, 0.6), Load("light", 256, 0.15))
SETTLING_COLLECTIONS = 2


class NoCardError(Exception):
    pass


def parse_options():
    parser = argparse.ArgumentParser(prog="make test-gpu", description=__doc__)
    parser.add_argument("--card", help="nvidia-smi's index or a UUID. Default: the emptiest card")
    parser.add_argument("--out", type=Path, default=Path("gpu-results"), help="where files go")
    parser.add_argument("--samples", type=int, default=5, help="collections in each phase")
    parser.add_argument("--interval", type=float, default=2, help="seconds between collections")
    parser.add_argument("--fixture", help="simulate NVML, to test the tier itself")
    options = parser.parse_args()
    if options.samples < 3 or not 1 <= options.interval <= 10:
        parser.error("--samples must be 3 or more, and --interval from 1 to 10")
    try:
        options.out.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        parser.error(f"cannot create {options.out}: {error.strerror}")
    return options


def choose_card(listing, wanted):
    """Returns the card's index and UUID, and the UUID of the device that takes the load."""
    listed = smi.parse_listing(listing)
    if wanted:
        listed = [
            (index, uuid, [wanted] if wanted in mig_devices else mig_devices)
            for index, uuid, mig_devices in listed
            if wanted in (str(index), *mig_devices) or uuid.startswith(wanted)
        ]
    if not listed:
        raise NoCardError(f"nvidia-smi lists no card {wanted or 'at all'}: choose one with --card")

    def unsuitability(entry):
        index, _, mig_devices = entry
        card = programs.snapshot(index).card
        restricted = card.text("Compute Mode") != "Default"
        return bool(smi.processes(card)), restricted, bool(mig_devices)

    index, uuid, mig_devices = min(listed, key=unsuitability) if listed[1:] else listed[0]
    return index, uuid, next(iter(mig_devices), uuid)


def observe(exporter, index, uuid, samples):
    """Reads both sides in turn. Returns what they said, and a line on the exporter's cost."""
    for _ in range(SETTLING_COLLECTIONS):
        exporter.next_collection()
    monitor = ("-i", index, "-c", math.ceil(samples * exporter.interval))
    gpm_ids = ",".join(str(metric_id) for _, _, metric_id, _, _ in GPM)
    metrics, reports = [], []
    started, (cpu_before, _) = time.monotonic(), exporter.usage()
    with ThreadPoolExecutor() as pool:
        pmon = pool.submit(programs.nvidia_smi, "pmon", *monitor)
        dmon = pool.submit(programs.nvidia_smi, "dmon", *monitor, "--gpm-metrics", gpm_ids)
        snapshots = [programs.snapshot(index)]
        for _ in range(samples):
            text, report = exporter.next_collection()
            metrics.append(text)
            reports.append(report)
            snapshots.append(programs.snapshot(index))
    cpu_after, resident = exporter.usage()
    cores = (cpu_after - cpu_before) / (time.monotonic() - started)
    cost = f"{cores:.1%} of a core and {resident / MIB:.0f} MiB resident"
    return Observation(uuid, snapshots, metrics, reports, pmon.result(), dmon.result()), cost


def run_phases(options, listing):
    """Yields each phase's name, its observation, its cost and what went wrong with its capture."""
    # A batch scheduler names the cards that are ours in this variable.
    wanted = options.card or os.environ.get("CUDA_VISIBLE_DEVICES", "").partition(",")[0]
    index, uuid, device = choose_card(listing, wanted)
    # The socket does not exist, so a kubelet on this host is left alone.
    flags = ["--kubelet-socket", options.out.resolve() / "no-kubelet.sock"]
    if options.fixture:
        flags = ["--fixture", options.fixture]
    with ExitStack() as stack:
        exporter = programs.ExporterProcess(options.out / "exporter.log", options.interval, flags)
        stack.enter_context(closing(exporter))
        for phase, loads in (("idle", ()), ("load", LOADS)):
            print(f"Reading card {index}: {phase} phase", file=sys.stderr)
            states = [stack.enter_context(programs.running_load(load, device)) for load in loads]
            seen, cost = observe(exporter, index, uuid, options.samples)
            seen = replace(seen, loads=[state() for state in states])
            # This is saved first, so that a later error does not waste the time on the card.
            (options.out / f"raw-{phase}.json").write_text(json.dumps(asdict(seen), indent=1))
            yield phase, seen, cost, programs.capture(options.out / f"capture-{phase}.yaml", flags)


def describe(seen, simulated):
    root, card = seen.snapshots[-1].root, seen.snapshots[-1].card
    return (
        f"gputally {__version__} on {'SIMULATED ' if simulated else ''}{card.text('Product Name')},"
        f" driver {root.text('Driver Version')}, Linux {platform.release()} {platform.machine()}\n"
        f"MIG: {card.text('MIG Mode/Current') or 'none'}."
        f" Compute mode: {card.text('Compute Mode')}."
        f" Other processes on the card: {len(listed_pids(seen))}."
    )


def main():
    options = parse_options()
    listing = programs.nvidia_smi("-L")
    finished, stopped = [], ""
    try:
        # Nothing is compared until the card is no longer needed.
        for phase in run_phases(options, listing):
            finished.append(phase)
    except NoCardError as error:
        print(f"INCONCLUSIVE: {error}")
        return comparison.EXIT_CODES["INCONCLUSIVE"]
    except programs.ExporterError as error:
        stopped = f"nvidia-smi lists a card, but the exporter serves none: {error}"
    phases, observations, costs = {}, {}, []
    for phase, seen, cost, capture_problem in finished:
        pids_before = listed_pids(observations["idle"]) if observations else set()
        observations[phase] = seen
        phases[phase] = [check_listing(seen, listing), *comparison.compare(seen, pids_before)]
        if capture_problem:
            phases[phase].append(CardCheck("capture", Outcome.DIFFERS, why=capture_problem))
        costs.append(f"Exporter, {phase}: {cost}, collecting every {options.interval:g} s.")
    if stopped:
        word, why = "FAILED", stopped
    else:
        word, why = comparison.result(phases, observations["load"].loads)
    heading = describe(observations["idle"], bool(options.fixture)) if observations else ""
    ending = "\n".join([*costs, f"{word}: {why}"])
    for name, table in (("all-checks", comparison.full_table), ("report", comparison.short_table)):
        text = "\n\n".join(filter(None, (heading, phases and table(phases), ending)))
        (options.out / f"{name}.txt").write_text(f"{text}\n")
    print(text)
    print(f"This table, every check and the captures are in {options.out}", file=sys.stderr)
    return comparison.EXIT_CODES[word]


if __name__ == "__main__":
    sys.exit(main())
