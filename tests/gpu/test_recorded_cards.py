"""The tier's comparison, on what nvidia-smi printed on real cards.

The simulated driver is given the figures of a recording's CSV queries. The exporter that reads
it is then held against the recording's `nvidia-smi -q`, which was taken a moment earlier.
"""

import csv
import re
from dataclasses import replace
from statistics import mean

import pytest

from tests.gpu.comparison import compare
from tests.gpu.judging import Outcome
from tests.gpu.observation import Observation, Snapshot
from tests.support.tiers import shared

COLUMNS = {
    "utilization": "utilization.gpu [%]",
    "memory_bandwidth": "utilization.memory [%]",
    "encoder": "utilization.encoder [%]",
    "decoder": "utilization.decoder [%]",
    "memory_used_mib": "memory.used [MiB]",
    "memory_reserved_mib": "memory.reserved [MiB]",
    "memory_total_mib": "memory.total [MiB]",
    "sm_clock_mhz": "clocks.current.sm [MHz]",
    "graphics_clock_mhz": "clocks.current.graphics [MHz]",
    "memory_clock_mhz": "clocks.current.memory [MHz]",
    "video_clock_mhz": "clocks.current.video [MHz]",
    "performance_state": "pstate",
    "fan_percent": "fan.speed [%]",
    "temperature": "temperature.gpu",
    "memory_temperature": "temperature.memory",
    "margin": "temperature.gpu.tlimit",
    "power_watts": "power.draw [W]",
    "power_limit_watts": "enforced.power.limit [W]",
    "requested_power_limit_watts": "power.limit [W]",
    "pcie_generation": "pcie.link.gen.current",
    "pcie_lanes": "pcie.link.width.current",
}
MIG = {"mig": ["3g.40gb", "2g.20gb", "1g.10gb", "1g.10gb"]}
EMPTY_MIG_MIB = 24 + 17 + 9 + 9
# The simulation numbers its GPU instances from 1, and the real card did not.
REAL_INSTANCE_IDS = {"2": "1", "3": "2", "9": "3", "10": "4"}


def sections(name):
    text = shared(f"data/real-gpus/{name}.txt").read_text()
    parts = re.split(r"^#{20,}\n# (\w+ :: \S+).*\n(?:# \$.*\n)?#{20,}\n", text, flags=re.M)
    return dict(zip(parts[1::2], parts[2::2], strict=True))


def rows(text):
    return list(csv.DictReader(text.strip().splitlines(), skipinitialspace=True))


def figure(text):
    return None if "N/A" in text else float(text.lstrip("P").split()[0])


def node_of(recording, phase, card):
    [gpu] = rows(recording[f"{phase} :: query-gpu"])
    query = recording[f"{phase} :: query"]
    values = {name: figure(gpu[column]) for name, column in COLUMNS.items()}
    capped = figure(gpu["clocks_event_reasons_counters.sw_power_cap [us]"])
    values["throttled_power_seconds"] = capped / 1e6
    values["clock_event_reasons"] = int(gpu["clocks_event_reasons.active"], 16)
    # The CSV queries lack these figures, and the processes that only draw.
    values["bar1_used_mib"] = int(re.search(r"BAR1 Memory Usage\n.*\n.*: (\d+)", query)[1])
    values["pcie_replays"] = int(re.search(r"Replays Since Reset +: (\d+)", query)[1])
    memory = dict(re.findall(r"Process ID +: (\d+)\n.*\n.*\n.*: (\d+) MiB", query))
    for process in rows(recording[f"{phase} :: query-compute-apps"]):
        memory[process["pid"]] = figure(process["used_gpu_memory [MiB]"])
    samples = [line.split() for line in recording[f"{phase} :: pmon"].splitlines() if line]

    def use(pid, column):
        return round(mean(int(row[column].strip("-") or 0) for row in samples if row[1] == pid))

    processes = [
        {"pid": int(pid), "memory_mib": int(mib), "instance": 0 if "mig" in card else None}
        | {"sm": use(pid, 3), "encoder": use(pid, 5), "decoder": use(pid, 6)}
        for pid, mib in memory.items()
    ]
    if "mig" in card and processes:
        # The driver holds some memory for these processes that it charges to none of them.
        overhead = values["memory_used_mib"] - EMPTY_MIG_MIB - sum(map(int, memory.values()))
        processes.append({"memory_mib": int(overhead), "instance": 0, "visible": "not_listed"})
    cuda = re.search(r"CUDA Version +: (\S+)", query)[1]
    return {
        "driver": {"version": gpu["driver_version"], "cuda": cuda},
        "cards": [card | {"uuid": gpu["uuid"], "values": values}],
        "processes": processes,
    }


def observe(server, recording, phase):
    query = recording[f"{phase} :: query"]
    # The simulation chooses the card's PCI address itself.
    query = re.sub(r"(Bus Id +: )\S+", r"\g<1>00000000:10:00.0", query)
    query = re.sub(r"(GPU Instance ID +: )(\d+)", lambda m: m[1] + REAL_INSTANCE_IDS[m[2]], query)
    metrics = server.settled().text
    # The recording's serial number is masked, and the simulation makes up its own.
    metrics = re.sub(r'serial_number="\d+"', 'serial_number="0000000000000"', metrics)
    return Observation(
        server.fixture.node["cards"][0]["uuid"],
        [Snapshot(query, recording["capabilities :: nvlink"])],
        [metrics],
        [server.json("/api/v1/node")],
        recording[f"{phase} :: pmon"],
        recording[f"{phase} :: dmon"],
    )


def with_outcome(seen, outcome):
    return {check.name: check for check in compare(seen) if check.outcome == outcome}


def scaled(seen, series, factor):
    """Changes the observation as if the exporter served this series in another unit."""
    line = re.compile(rf"^(gputally_{series}{{.*}}) (\S+)$", re.M)
    text, count = line.subn(lambda m: f"{m[1]} {float(m[2]) * factor}", seen.metrics[0])
    assert count, series
    return replace(seen, metrics=[text])


WRONG_UNITS = {
    "gpu_memory_total_bytes": 1e6 / 2**20,
    "gpu_memory_used_bytes": 1e6 / 2**20,
    "process_memory_used_bytes": 1e6 / 2**20,
    "gpu_power_watts": 1000,
    "gpu_power_limit_watts": 1000,
    "gpu_sm_clock_hertz": 1e-6,
    "gpu_temperature_celsius": 1.8,
}
WHOLE_CARD = {"gpu_utilization_ratio": 100, "process_utilization_ratio": 100}


@pytest.mark.parametrize(
    ("name", "card", "more_wrong_units"),
    [
        ("h100-80gb-hbm3", {"profile": "h100"}, WHOLE_CARD),
        ("h100-mig", {"profile": "h100"} | MIG, {"mig_memory_total_bytes": 1e6 / 2**20}),
        ("l40s", {"profile": "l40s"}, WHOLE_CARD | {"gpu_throttled_seconds_total": 1000}),
        ("geforce-rtx-4080-super", {"profile": "geforce"}, {"gpu_encoder_utilization_ratio": 100}),
    ],
)
def test_the_exporter_agrees_with_a_real_card_until_a_unit_is_wrong(
    exporter, fixture, name, card, more_wrong_units
):
    recording = sections(name)
    for phase in ("idle", "load"):
        played = fixture("{kubernetes: false}")
        played.node.update(node_of(recording, phase, card))
        played.save()
        server = exporter(played, "--per-process")
        seen = observe(server, recording, phase)
        server.stop()
        # The L40S was still slowing down: its two queries gave 183 W and then 145 W.
        moved = {"power_watts"} if (name, phase) == ("l40s", "idle") else set()
        assert with_outcome(seen, Outcome.DIFFERS).keys() == moved
        agreed = with_outcome(seen, Outcome.AGREES)
        assert len(agreed) >= 40
        assert agreed["health verdict"].exporter == "healthy"
    for series, factor in (WRONG_UNITS | more_wrong_units).items():
        assert with_outcome(scaled(seen, series, factor), Outcome.DIFFERS), series
