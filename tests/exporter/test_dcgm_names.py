"""dcgm-exporter's opt-in fields, its names from 4.9, and what OpenCost reads."""

from tests.support.scrapes import MIB

CARDS = """
    cards:
      - profile: a100
        values:
          ecc_corrected: 1
          ecc_uncorrected: 2
          ecc_lifetime_corrected: 3
          ecc_lifetime_uncorrected: 4
          remapped_correctable: 5
          remapped_uncorrectable: 6
          remap_pending: 1
          nvlink_flit_crc_errors: 7
          nvlink_data_crc_errors: 8
          nvlink_crc_errors: 99
          throttled_thermal_seconds: 1.5
          throttled_power_seconds: 2
          clock_event_reasons: 4
          power_limit_watts: 300
          requested_power_limit_watts: 400
      - {profile: h100}
      - {profile: a100, mig: [3g.40gb]}
    pods:
      - {namespace: ml, name: a, containers: [{devices: [$gpu0], processes: [{sm: 40}]}]}
      - namespace: ml
        name: b
        containers:
          - devices: [$gpu1]
            processes: [{card: 1, memory_mib: 19818, sm: 100, memory_bandwidth: 11, encoder: 57}]
      - namespace: ml
        name: c
        containers: [{devices: [$mig2_0], processes: [{card: 2, instance: 0, sm: 50}]}]
"""


def served(scrape, names, gpu):
    return {name: scrape.value(f"DCGM_FI_{name}", gpu=gpu) for name in names}


def test_opt_in_fields_have_dcgms_units(exporter):
    scrape = exporter(CARDS, "--compat", "dcgm").settled()
    on_a100 = {
        "DEV_ECC_SBE_VOL_TOTAL": 1,
        "DEV_ECC_DBE_VOL_TOTAL": 2,
        "DEV_ECC_SBE_AGG_TOTAL": 3,
        "DEV_ECC_DBE_AGG_TOTAL": 4,
        "DEV_ROW_REMAP_PENDING": 1,
        "DEV_NVLINK_CRC_FLIT_ERROR_COUNT_TOTAL": 7,
        "DEV_NVLINK_CRC_DATA_ERROR_COUNT_TOTAL": 8,
        "DEV_THERMAL_VIOLATION": 1_500_000_000,
        "DEV_POWER_VIOLATION": 2_000_000_000,
        "DEV_CLOCK_THROTTLE_REASONS": 4,
        "DEV_POWER_MGMT_LIMIT": 400,
        "DEV_ENFORCED_POWER_LIMIT": 300,
        "PROF_SM_ACTIVE": None,
    }
    assert served(scrape, on_a100, 0) == on_a100
    on_h100 = {
        "DEV_FB_TOTAL": 81559,
        "PROF_SM_ACTIVE": scrape.find("gpu_sm_active_ratio", gpu=1)[0].value,
        "PROF_SM_OCCUPANCY": scrape.find("gpu_sm_occupancy_ratio", gpu=1)[0].value,
        "DEV_NVLINK_CRC_FLIT_ERROR_COUNT_TOTAL": None,
    }
    assert served(scrape, on_h100, 1) == on_h100


def test_the_names_from_4_9_are_in_base_units_and_have_its_label(exporter):
    scrape = exporter(CARDS, "--compat", "dcgm").settled()
    new = {
        sample.name.removeprefix("DCGM_FI_"): sample.value
        for sample in scrape.samples
        if sample.labels.get("DCGM_FI_SYSTEM_DRIVER_VERSION") and sample.labels.get("pod") == "b"
    }
    assert new == {
        "DEV_SM_CLOCK_HERTZ": 1980e6,
        "DEV_MEMORY_CLOCK_HERTZ": 2619e6,
        "DEV_GPU_TEMP_CELSIUS": 59,
        "DEV_MEMORY_TEMP_CELSIUS": 54,
        "DEV_BOARD_POWER_WATTS": 631.95,
        "DEV_GPU_ENERGY_JOULES_TOTAL": scrape.value("gpu_energy_joules_total", gpu=1),
        "DEV_GPU_UTIL_RATIO": 1,
        "DEV_MEMORY_UTIL_RATIO": 0.11,
        "DEV_ENC_UTIL_RATIO": 0.57,
        "DEV_DEC_UTIL_RATIO": 0,
        "DEV_FB_FREE_BYTES": (81559 - 479 - 19818) * MIB,
        "DEV_FB_USED_BYTES": 19818 * MIB,
        "DEV_FB_RESERVED_BYTES": 479 * MIB,
        "DEV_FB_CAPACITY_BYTES": 81559 * MIB,
        "DEV_PCIE_REPLAY_TOTAL": 9,
        "DEV_XID_ERROR": 0,
        "DEV_ROW_REMAP_CORRECTABLE_TOTAL": 0,
        "DEV_ROW_REMAP_UNCORRECTABLE_TOTAL": 0,
        "DEV_ROW_REMAP_FAILED": 0,
        "DEV_NVLINK_THROUGHPUT_BYTES_PER_SECOND": 0,  # the fixture's clock is held
        "PROF_GR_ENGINE_UTIL_RATIO": 1,
        "PROF_TENSOR_UTIL_RATIO": 0.6,
        "PROF_DRAM_UTIL_RATIO": 0.3,
    }
    rows = {"DEV_ROW_REMAP_CORRECTABLE_TOTAL": 5, "DEV_ROW_REMAP_UNCORRECTABLE_TOTAL": 6}
    assert served(scrape, rows, 0) == rows


def test_opencost_finds_a_whole_cards_use_before_hopper_and_none_for_a_mig_instance(exporter):
    scrape = exporter(CARDS, "--compat", "dcgm").settled()
    assert scrape.by("DCGM_FI_PROF_GR_ENGINE_ACTIVE", "namespace", "pod", "container") == {
        ("ml", "a", "main"): 0.4,
        ("ml", "b", "main"): 1,
    }
    assert scrape.value("gpu_graphics_engine_active_ratio", gpu=0) is None
