"""Holds what the exporter says of a card against nvidia-smi."""

from dataclasses import replace

from tests.gpu import readings, smi
from tests.gpu.judging import CardCheck, Outcome, judge, not_comparable, same_text

_VIRTUALIZATION = {
    "None": "none",
    "Pass-Through": "passthrough",
    "VGPU": "vgpu_guest",
    "Host VGPU": "vgpu_host",
}


def check_identity(seen):
    root, card = seen.snapshots[-1].root, seen.snapshots[-1].card
    mode = card.text("GPU Virtualization Mode/Virtualization Mode")
    labels = {
        "name": card.text("Product Name"),
        "pci_bus_id": card.text("PCI/Bus Id"),
        "minor": card.text("Minor Number"),
        "driver_version": root.text("Driver Version"),
        "cuda_version": root.text("CUDA Version"),
        "virtualization": _VIRTUALIZATION.get(mode),
    }
    part_number = seen.label("gpu_board_info", "board_part_number")
    serial = same_text(
        "serial_number", seen.label("gpu_board_info", "serial_number"), card.text("Serial Number")
    )
    return [
        *(same_text(name, seen.label("gpu_info", name), text) for name, text in labels.items()),
        same_text("board_part_number", part_number, card.text("Board Part Number")),
        # The table is meant to be pasted in public.
        replace(
            serial,
            exporter=serial.exporter and "(hidden)",
            reference=serial.reference and "(hidden)",
        ),
    ]


def check_listing(seen, listing):
    ours = {sample.labels["uuid"] for sample in seen.scrapes[-1].find("gpu_up") if sample.value}
    theirs = {uuid for _, uuid, _ in smi.parse_listing(listing)}
    if ours == theirs:
        return CardCheck("cards that are up", Outcome.AGREES, len(ours), len(theirs))
    return CardCheck(
        "cards that are up", Outcome.DIFFERS, len(ours), len(theirs), "the UUIDs differ"
    )


def check_node_findings(seen):
    """These come from /sys, but a false one matters to whoever reads the table."""
    reasons = {sample.labels["reason"] for sample in seen.scrapes[-1].find("node_finding_info")}
    why = "the exporter reports it, and nvidia-smi cannot confirm or deny it"
    return [not_comparable(f"node finding {reason}", why) for reason in sorted(reasons)]


def check_readings(seen):
    checks = []
    for row in readings.ROWS:
        if row.series:
            ours = seen.served(f"gpu_{row.series}", **row.labels)
        else:
            ours = [card.get("readings", {}).get(row.reading) for card in seen.cards]
        theirs = [row.read(snapshot) for snapshot in seen.snapshots]
        checks.append(_explained(judge(row.name, ours, theirs, row.tolerance), seen, row.reading))
    return [
        *checks,
        _check_energy(seen),
        *_check_gpm(seen),
        *_check_mig(seen),
        *_check_fabric_mask(seen),
    ]


def _explained(check, seen, reading):
    """Adds the exporter's own reason for a reading that it does not serve."""
    reason = seen.cards and seen.cards[-1].get("missing", {}).get(reading)
    if check.outcome != Outcome.DIFFERS or check.exporter is not None or not reason:
        return check
    if reason == "old_driver" and reading.startswith("throttled_"):
        return not_comparable(check.name, "the exporter does not ask this driver for it")
    if reason == "switched_off":
        return not_comparable(check.name, "it is switched off in the exporter")
    return replace(check, why=f"{check.why} ({reason})")


def _check_energy(seen):
    """nvidia-smi shows no energy counter, so the counter's growth is held against its power."""
    name = "energy_joules_total per second"
    joules = seen.served("gpu_energy_joules_total")
    times = [scrape.value("snapshot_timestamp_seconds") for scrape in seen.scrapes]
    if joules[0] is None or joules[-1] is None:
        return not_comparable(name, "the exporter serves none, and nvidia-smi shows no counter")
    if times[-1] - times[0] < 1:
        return not_comparable(name, "a rate needs two collections")
    [power] = (row for row in readings.ROWS if row.reading == "power")
    watts = [power.read(snapshot) for snapshot in seen.snapshots]
    rate = (joules[-1] - joules[0]) / (times[-1] - times[0])
    return judge(name, [rate], watts, readings.ENERGY_RATE)


def _check_gpm(seen):
    rows = smi.parse_monitor(seen.dmon)
    if smi.mig_memory(seen.snapshots[-1].card):
        return [not_comparable("MIG activity", "the tier does not read dmon's rows for instances")]
    checks = []
    for reading, series, _, column, unit in readings.GPM:
        shown = (smi.number(row.get(column)) for row in rows)
        theirs = [value * unit for value in shown if value is not None]
        tolerance = readings.TRAFFIC if unit == readings.MIB else readings.RATIO
        check = judge(series, seen.served(f"gpu_{series}"), theirs, tolerance)
        checks.append(_explained(check, seen, reading))
    return checks


def _check_fabric_mask(seen):
    masks = [card.get("readings", {}).get("fabric_health_mask", 0) for card in seen.cards]
    checks = []
    for position, line in enumerate(readings.FABRIC_MASK):
        read = readings.word(f"Fabric/Health/{line}", readings.FABRIC_MASK_WORDS)
        ours = [(int(mask) >> 2 * position) & 3 or None for mask in masks]
        theirs = [read(snapshot) for snapshot in seen.snapshots]
        checks.append(judge(f"fabric {line.lower()}", ours, theirs, readings.EXACT))
    return checks


def _check_mig(seen):
    shown = [smi.mig_memory(snapshot.card) for snapshot in seen.snapshots]
    served = seen.scrapes[-1].by("mig_info", "gpu_instance", uuid=seen.uuid)
    if not (served or shown[-1]):
        return []
    checks = [same_text("MIG instances", " ".join(sorted(served)), " ".join(sorted(shown[-1])))]
    for instance in shown[-1]:
        for part, tolerance in (("Used", readings.MEMORY), ("Total", readings.SIZE)):
            series = f"mig_memory_{part.lower()}_bytes"
            ours = seen.served(series, gpu_instance=instance)
            theirs = [memory[instance].number(part) for memory in shown if instance in memory]
            checks.append(judge(f"{series} {instance}", ours, theirs, tolerance))
    return checks
