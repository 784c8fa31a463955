"""Card readings, through the real pynvml and the running exporter."""

import csv

import pytest

from tests.support.scrapes import MIB
from tests.support.tiers import shared


def missing(server, index=0):
    return server.json("/api/v1/node")["cards"][index]["missing"]


@pytest.mark.smoke
def test_a_loaded_h100_in_base_units(exporter):
    scrape = exporter("""
        cards: [{profile: h100}]
        processes: [{memory_mib: 19818, sm: 100, memory_bandwidth: 11, encoder: 3, decoder: 4}]
    """).settled()
    expected = {
        "up": 1,
        "utilization_ratio": 1,
        "memory_bandwidth_utilization_ratio": 0.11,
        "encoder_utilization_ratio": 0.03,
        "decoder_utilization_ratio": 0.04,
        "memory_used_bytes": 19818 * MIB,
        "memory_reserved_bytes": 479 * MIB,
        "memory_total_bytes": 81559 * MIB,
        "bar1_total_bytes": 128 * 1024 * MIB,
        "sm_clock_hertz": 1.98e9,
        "memory_clock_hertz": 2.619e9,
        "video_clock_hertz": 1.545e9,
        "performance_state": 0,
        "fan_speed_ratio": None,
        "temperature_celsius": 59,
        "memory_temperature_celsius": 54,
        "temperature_margin_celsius": 26,
        "shutdown_margin_celsius": -8,
        "shutdown_temperature_celsius": None,
        "power_watts": 631.95,
        "power_limit_watts": 700,
        "pcie_generation": 5,
        "pcie_lanes": 16,
        "pcie_transmit_bytes_per_second": 3092 * 1024,
        "pcie_receive_bytes_per_second": 6346 * 1024,
        "nvlinks_active": 18,
        "sm_active_ratio": 0.9,
        "sm_occupancy_ratio": 0.4,
        "tensor_active_ratio": 0.6,
        "dram_active_ratio": 0.3,
        "fp16_active_ratio": 0.05,
        "fp32_active_ratio": 0.1,
        "fp64_active_ratio": 0,
    }
    assert {name: scrape.value(f"gpu_{name}") for name in expected} == expected
    assert scrape.value("gpu_info", model="H100-80GB-HBM3", driver_version="590.48.01") == 1
    assert scrape.value("gpu_info", cuda_version="13.1") == 1


def test_counters_advance_at_the_rate_of_their_sensors(exporter):
    server = exporter("{cards: [{profile: h100}], processes: [{sm: 100}]}")
    before = server.settled()
    server.fixture.save(clock=10)
    after = server.after(2)

    def growth(name):
        return after.value(name) - before.value(name)

    assert growth("gpu_energy_joules_total") == pytest.approx(6319.5)
    assert growth("gpu_nvlink_transmit_bytes_total") == 50_000_000 * 1024 * 10
    assert growth("gpu_nvlink_receive_bytes_total") == 40_000_000 * 1024 * 10


CAPTURED = {
    "memory.total [MiB]": ("memory_total_bytes", MIB),
    "memory.reserved [MiB]": ("memory_reserved_bytes", MIB),
    "fan.speed [%]": ("fan_speed_ratio", 0.01),
    "temperature.memory": ("memory_temperature_celsius", 1),
    "enforced.power.limit [W]": ("power_limit_watts", 1),
    "clocks.current.sm [MHz]": ("sm_clock_hertz", 1e6),
    "clocks.current.memory [MHz]": ("memory_clock_hertz", 1e6),
    "clocks.current.video [MHz]": ("video_clock_hertz", 1e6),
    "pcie.link.gen.current": ("pcie_generation", 1),
    "pcie.link.gen.max": ("pcie_max_generation", 1),
}


@pytest.mark.parametrize(
    ("profile", "capture"),
    [("h100", "h100-80gb-hbm3"), ("l40s", "l40s"), ("geforce", "geforce-rtx-4080-super")],
)
def test_profiles_agree_with_nvidia_smi_captures(exporter, profile, capture):
    lines = shared(f"data/real-gpus/{capture}.txt").read_text().splitlines()
    at = next(n for n, line in enumerate(lines) if line.startswith("timestamp, driver_version"))
    [row] = csv.DictReader(lines[at : at + 2], skipinitialspace=True)
    scrape = exporter(f"cards: [{{profile: {profile}}}]").settled()
    assert scrape.value("gpu_info", name=row["name"]) == 1
    for column, (name, factor) in CAPTURED.items():
        real = None if "N/A" in row[column] else float(row[column].split()[0]) * factor
        assert scrape.value(f"gpu_{name}") == real, column


def test_utilization_is_the_mean_of_valid_samples_or_else_the_latest_figure(exporter):
    scrape = exporter("""
        cards:
          - {profile: t4, values: {utilization: 0}, utilization_samples: [0, 100, 50, 4000, 50]}
          - {profile: t4, values: {utilization: 30, utilization_history: null}}
    """).settled()
    assert scrape.by("gpu_utilization_ratio", "gpu") == {"0": 0.5, "1": 0.3}


@pytest.mark.smoke
def test_bad_readings_are_absent_and_say_why(exporter):
    server = exporter("""
        cards:
          - profile: a100
            values: {sm_clock_mhz: 4294967295, temperature: 0, memory_temperature: 0, encoder: 250,
                     performance_state: 32, memory_used_mib: 999999}
            errors: {power_watts: 999, power_limit_watts: 4}
    """)
    scrape = server.settled()
    expected = {
        "sm_clock": "no_data",
        "memory_temperature": "out_of_range",
        "encoder_utilization": "out_of_range",
        "performance_state": "out_of_range",
        "memory_used": "out_of_range",
        "power": "failed",
        "power_limit": "no_permission",
        "fan_speed": "not_supported",
        "sm_active": "not_supported",
    }
    assert expected.items() <= missing(server).items()
    for name in ("temperature_celsius", "power_watts", "performance_state", "memory_used_bytes"):
        assert scrape.value(f"gpu_{name}") is None
    assert scrape.value("gpu_graphics_clock_hertz") == 210e6


def test_an_old_driver_gives_what_it_has(exporter):
    server = exporter("""
        driver: {version: "470.256.02", cuda: "11.4"}
        cards: [{profile: t4}]
        processes: [{memory_mib: 100, sm: 10}, {memory_mib: 200, sm: 5}]
    """)
    scrape = server.settled()
    assert scrape.value("gpu_memory_used_bytes") == 300 * MIB
    assert scrape.value("gpu_host_memory_used_bytes") == 300 * MIB
    assert scrape.value("gpu_temperature_celsius") == 39
    assert scrape.value("gpu_memory_reserved_bytes") is None
    assert missing(server)["memory_reserved"] == "old_driver"


def test_unified_memory_has_no_memory_series_and_keeps_the_rest(exporter):
    scrape = exporter("""
        cards:
          - {profile: h100, values: {memory_total_mib: null}}
          - {profile: h100, values: {memory_total_mib: 0, memory_used_mib: 0}}
        pods:
          - namespace: ml
            name: a
            containers: [{devices: [$gpu0, $gpu1], processes: [{memory_mib: 900, sm: 20}]}]
    """).settled()
    for name in ("gpu_memory_total_bytes", "gpu_memory_used_bytes", "container_memory_limit_bytes"):
        assert scrape.find(name) == []
    assert scrape.by("container_allocated_gpus", "gpu") == {"0": 1, "1": 1}
    assert scrape.value("container_memory_used_bytes", gpu=0) == 900 * MIB


def test_driver_text_stays_a_label_value(exporter):
    name = 'Odd [us] "card"\\\n<b>'
    server = exporter("cards: [{profile: t4}]")
    usual = {sample.name for sample in server.settled().samples}
    played = server.fixture
    played.node["cards"][0]["name"] = name
    played.node["driver"] = {"version": "595.71.05 [us]"}
    played.save()
    scrape = server.until(lambda s: s.value("gpu_info", name=name, driver_version="595.71.05 [us]"))
    assert {sample.name for sample in scrape.samples} == usual
    assert "<b>" not in server.get("/").data.decode()


def test_the_sleeping_pcie_call_is_made_only_on_request(exporter):
    text = "cards: [{profile: geforce}]"
    usual, asked = exporter(text), exporter(text, "--pcie-throughput")
    assert usual.settled().value("gpu_pcie_receive_bytes_per_second") is None
    assert missing(usual)["pcie_receive_rate"] == "switched_off"
    assert asked.settled().value("gpu_pcie_receive_bytes_per_second") == 537 * 1024


def test_nvidia_vgpu_instances_and_licences(exporter):
    scrape = exporter("nvidia-vgpu.yaml").settled()
    ids = {sample.labels["vm"]: sample.labels["vgpu_uuid"] for sample in scrape.find("vgpu_info")}
    names = (
        "memory_total_bytes",
        "memory_used_bytes",
        "utilization_ratio",
        "licensed",
        "license_expiry_timestamp_seconds",
    )

    def values(vm):
        return [scrape.value(f"vgpu_{name}", vgpu_uuid=ids[vm]) for name in names]

    assert scrape.value("vgpu_info", vm="design-1", vgpu_type="NVIDIA L40S-12Q") == 1
    assert values("design-1") == [12288 * MIB, 9000 * MIB, 0.4, 1, 1893456000]
    assert values("booting") == [12288 * MIB, None, None, 0, None]
    assert scrape.by("gpu_licensed", "gpu") == {"1": 1, "2": 0}
    assert scrape.by("gpu_license_expiry_timestamp_seconds", "gpu") == {"1": 1893542400}
    assert scrape.value("source_up", source="processes") == 1
