"""What the tier says on hosts that are not one idle card with a new driver."""

from dataclasses import replace

import pytest

from gputally.model.devices import Reading
from tests.gpu import readings
from tests.gpu.comparison import compare, full_table, result
from tests.gpu.judging import Outcome, judge
from tests.gpu.observation import Load, Observation, Snapshot
from tests.support.tiers import ROOT

MIB = 2**20
LOADS = [Load("heavy", 768, 0.6, pid=7), Load("light", 256, 0.15, pid=8)]
APART = ("heavy less light, memory_bytes", "heavy less light, utilization")

OLD_NAMES = """
    PCI
        GPU Link Info
            Link Width
                Max                       : 16x
                Current                   : 16x
            PCIe Generation
                Max                       : 3
                Current                   : 3
    Clocks Throttle Reasons
        SW Power Cap                      : Active
    Utilization
        Gpu                               : 47 %
    ECC Errors
        Volatile
            Single Bit
                Total                     : 3
        Aggregate
            SRAM Uncorrectable            : 1
            DRAM Uncorrectable            : 4
    Retired Pages
        Pending Page Blacklist            : No
    Power Readings
        Power Draw                        : 61.50 W
        Enforced Power Limit              : 70.00 W
    FB Memory Usage
        Used                              : Insufficient Permissions
"""


def observation(query, series, pmon="", loads=()):
    """`series` has the exporter's values by name, and by labels other than the card's."""
    lines = (
        f'gputally_{name}{{uuid="GPU-1",{labels}}} {value}\n'
        for (name, labels), value in series.items()
    )
    snapshot = Snapshot(f"GPU 00000000:10:00.0\n    GPU UUID : GPU-1\n{query}")
    return Observation("GPU-1", [snapshot], ["".join(lines)], [], pmon, loads=list(loads))


def outcomes(seen, pids_before=frozenset()):
    return {check.name: check.outcome for check in compare(seen, pids_before)}


def with_processes(listed, served=None, loads=LOADS):
    """Each process is a PID, its MiB and its percent of use. The exporter agrees by default."""
    query = "    Processes\n" + "".join(
        f"        Process ID : {pid}\n            Used GPU Memory : {mib} MiB\n"
        for pid, mib, _ in listed
    )
    pmon = "# gpu pid type sm\n" + "".join(f" 0 {pid} C {use}\n" for pid, _, use in listed)
    series = {}
    for pid, mib, use in listed if served is None else served:
        series["process_memory_used_bytes", f'pid="{pid}"'] = mib * MIB
        if use != "-":
            series["process_utilization_ratio", f'pid="{pid}"'] = use / 100
    return observation(query, series, pmon, loads)


def test_every_reading_is_compared_or_is_documented_as_left_out():
    compared = {row.reading for row in readings.ROWS} | {row[0] for row in readings.GPM}
    assert compared | {"energy", "fabric_health_mask", *readings.NEVER_COMPARED} == set(Reading)
    page = (ROOT / "docs/guides/real-gpus.md").read_text()
    assert [name for name in readings.NEVER_COMPARED if f"`{name}`" not in page] == []


def test_the_field_names_of_older_drivers_are_read():
    [snapshot] = observation(OLD_NAMES, {}).snapshots
    values = {row.name: row.read(snapshot) for row in readings.ROWS}
    assert {name: value for name, value in values.items() if value is not None} == pytest.approx(
        {
            "utilization_ratio": 0.47,
            "power_watts": 61.5,
            "power_limit_watts": 70,
            "pcie_generation": 3,
            "pcie_max_generation": 3,
            "pcie_lanes": 16,
            "pcie_max_lanes": 16,
            "ecc_corrected_errors_total": 3,
            "ecc_lifetime_uncorrected_errors_total": 5,
            "page_retirement_pending": 0,
            "throttled power_cap": 1,
        }
    )


@pytest.mark.parametrize(
    ("exporter", "reference", "tolerance", "outcome"),
    [
        ([100, 104, 300], [100, 101], readings.POWER, Outcome.AGREES),
        ([200, 201, 202], [100, 101], readings.POWER, Outcome.DIFFERS),
        ([200, 201, 202], [100, 101, 300], readings.POWER, Outcome.NOT_COMPARABLE),
        ([None, None, 100], [100], readings.POWER, Outcome.DIFFERS),
        ([100], [None], readings.POWER, Outcome.NOT_COMPARABLE),
        ([None], [None], readings.POWER, Outcome.ABSENT),
        ([12], [10, 11, 15], readings.COUNTER, Outcome.AGREES),
        ([16], [10, 11, 15], readings.COUNTER, Outcome.DIFFERS),
    ],
)
def test_samples_are_judged_by_their_medians_and_ranges(exporter, reference, tolerance, outcome):
    assert judge("reading", exporter, reference, tolerance).outcome == outcome


def test_loads_are_found_under_host_pids_beside_another_users_process():
    seen = with_processes([(500, 9000, 5), (901, 1288, 55), (902, 776, 14)])
    found = outcomes(seen, pids_before={500})
    for name in (*APART, "heavy memory_bytes", "light utilization", "process 500 memory_bytes"):
        assert found[name] == Outcome.AGREES


@pytest.mark.parametrize(
    "seen",
    [
        with_processes([]),
        with_processes([(1, 1288, 70), (1, 776, 70)], served=[(1, 1288, 70)]),
        with_processes([(7, 1288, 60)], loads=[LOADS[0], Load("light", 256, 0.15, 8, "busy")]),
    ],
    ids=["hidden PIDs", "one PID for both", "exclusive compute mode"],
)
def test_loads_that_cannot_be_told_apart_are_not_comparable(seen):
    found = outcomes(seen)
    assert found["the two loads told apart"] == Outcome.NOT_COMPARABLE
    assert Outcome.DIFFERS not in found.values()


def test_under_mig_the_loads_are_told_apart_by_memory_alone():
    found = outcomes(with_processes([(7, 1288, "-"), (8, 776, "-")]))
    assert [found[name] for name in APART] == [Outcome.AGREES, Outcome.NOT_COMPARABLE]


def test_swapped_missing_and_invented_processes_differ():
    listed = [(7, 1288, 60), (8, 776, 15)]
    swapped = outcomes(with_processes(listed, served=[(7, 776, 15), (8, 1288, 60)]))
    assert {swapped[name] for name in (*APART, "heavy utilization")} == {Outcome.DIFFERS}
    other = outcomes(with_processes(listed, served=[(7, 1288, 60), (9, 776, 15)]))
    assert other["light memory_bytes"] == other["process 9"] == Outcome.DIFFERS


@pytest.mark.parametrize(
    ("query", "verdict", "reason", "outcome"),
    [
        (OLD_NAMES, "healthy", "none", Outcome.AGREES),
        (OLD_NAMES, "degraded", "pcie_downgraded", Outcome.DIFFERS),
        (OLD_NAMES.replace(": 16x", ": 32x", 1), "degraded", "pcie_downgraded", Outcome.AGREES),
        (OLD_NAMES, "failed", "xid_79", Outcome.NOT_COMPARABLE),
        (OLD_NAMES.replace(": No", ": Yes"), "healthy", "none", Outcome.DIFFERS),
        ("    GPU Recovery Action : Node Reboot", "failed", "recovery_reboot", Outcome.AGREES),
        ("", "healthy", "none", Outcome.NOT_COMPARABLE),
    ],
    ids=range(7),
)
def test_a_verdict_needs_a_sign_and_a_sign_needs_a_verdict(query, verdict, reason, outcome):
    series = {("gpu_health_info", f'verdict="{verdict}",reason="{reason}"'): 1}
    assert outcomes(observation(query, series))["health verdict"] == outcome


@pytest.mark.parametrize(
    ("serial", "outcome"), [("1651", Outcome.AGREES), ("1652", Outcome.DIFFERS)]
)
def test_the_serial_number_is_compared_and_not_shown(serial, outcome):
    seen = observation(
        "    Serial Number : 1651", {("gpu_board_info", f'serial_number="{serial}"'): 1}
    )
    assert outcomes(seen)["serial_number"] == outcome
    assert "165" not in full_table({"idle": compare(seen)})


def test_the_fabric_mask_is_compared_field_by_field():
    query = "    Fabric\n     Health\n      Bandwidth : Full\n      Route Unhealthy : False"
    report = {"cards": [{"uuid": "GPU-1", "readings": {"fabric_health_mask": 0b00_01_10_10}}]}
    found = outcomes(replace(observation(query, {}), reports=[report]))
    assert found["fabric bandwidth"] == Outcome.AGREES
    assert found["fabric route unhealthy"] == Outcome.DIFFERS
    assert found["fabric access timeout recovery"] == Outcome.ABSENT


def test_a_finding_about_the_node_is_shown():
    seen = observation("", {("node_finding_info", 'reason="cards_missing"'): 1})
    assert outcomes(seen)["node finding cards_missing"] == Outcome.NOT_COMPARABLE


def test_a_run_that_compared_nothing_does_not_pass_and_one_difference_fails():
    unreadable = compare(observation("Unable to determine the device handle", {}))
    assert result({"idle": unreadable, "load": unreadable}, LOADS)[0] == "INCONCLUSIVE"
    query = "    Utilization\n        GPU : 50 %"
    right, wrong = (
        compare(observation(query, {("gpu_utilization_ratio", ""): value})) for value in (0.5, 50)
    )
    assert result({"idle": right, "load": right}, LOADS)[0] == "PASSED"
    assert result({"idle": right, "load": wrong}, LOADS)[0] == "FAILED"
