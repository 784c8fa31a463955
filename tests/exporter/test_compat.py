from tests.support.scrapes import MIB

H100 = """
    cards: [{profile: h100}]
    pods:
      - namespace: ml
        name: a
        containers:
          - devices: [$gpu0]
            processes: [{memory_mib: 19818, sm: 100, memory_bandwidth: 11, encoder: 57}]
"""


def test_dcgm_names_units_and_labels(exporter):
    scrape = exporter(H100, "--compat", "dcgm").settled()
    own = [sample for sample in scrape.samples if sample.name.startswith("DCGM_FI_")]
    served = {sample.name.removeprefix("DCGM_FI_"): sample.value for sample in own}
    defaults = {
        "DEV_SM_CLOCK": 1980,
        "DEV_MEM_CLOCK": 2619,
        "DEV_GPU_TEMP": 59,
        "DEV_MEMORY_TEMP": 54,
        "DEV_POWER_USAGE": 631.95,
        "DEV_TOTAL_ENERGY_CONSUMPTION": scrape.value("gpu_energy_joules_total") * 1000,
        "DEV_GPU_UTIL": 100,
        "DEV_MEM_COPY_UTIL": 11,
        "DEV_ENC_UTIL": 57,
        "DEV_DEC_UTIL": 0,
        "DEV_FB_FREE": 81559 - 479 - 19818,
        "DEV_FB_USED": 19818,
        "DEV_FB_RESERVED": 479,
        "DEV_PCIE_REPLAY_COUNTER": 9,
        "DEV_CORRECTABLE_REMAPPED_ROWS": 0,
        "DEV_UNCORRECTABLE_REMAPPED_ROWS": 0,
        "DEV_ROW_REMAP_FAILURE": 0,
        "DEV_VGPU_LICENSE_STATUS": 0,
        "DEV_XID_ERRORS": 0,
        "DEV_NVLINK_BANDWIDTH_TOTAL": 0,  # the fixture's clock is held
        "PROF_GR_ENGINE_ACTIVE": 1,
        "PROF_PIPE_TENSOR_ACTIVE": 0.6,
        "PROF_DRAM_ACTIVE": 0.3,
        "PROF_PCIE_TX_BYTES": 3092 * 1024,
        "PROF_PCIE_RX_BYTES": 6346 * 1024,
    }
    assert {name: served.get(name) for name in defaults} == defaults
    assert scrape.find("DCGM_FI_DEV_GPU_UTIL")[0].labels == {
        "gpu": "0",
        "UUID": scrape.find("gpu_up")[0].labels["uuid"],
        "pci_bus_id": "00000000:10:00.0",
        "device": "nvidia0",
        "modelName": "NVIDIA H100 80GB HBM3",
        "Hostname": "n1",
        "hostname": "n1",
        "DCGM_FI_DRIVER_VERSION": "590.48.01",
        "namespace": "ml",
        "pod": "a",
        "container": "main",
    }


def test_nvlink_bandwidth_is_a_rate(exporter, fixture):
    played = fixture(H100)
    played.save(clock=None)
    server = exporter(played, "--compat", "dcgm", interval=1)
    # 50 and 40 million KiB/s; a busy test machine adds jitter to single intervals.
    scrape = server.until(
        lambda s: 85e3 < (s.value("DCGM_FI_DEV_NVLINK_BANDWIDTH_TOTAL") or 0) < 95e3
    )
    assert scrape.value("gpu_nvlinks_active") == 18


def test_dcgm_under_mig(exporter):
    scrape = exporter("mig.yaml", "--compat", "dcgm").settled()
    assert scrape.by("DCGM_FI_DEV_FB_USED", "GPU_I_ID", "GPU_I_PROFILE", "pod", gpu=0) == {
        ("1", "3g.40gb", "large"): 11024,
        ("2", "2g.20gb", ""): 17,
        ("3", "1g.10gb", "pair"): 2009,
        ("4", "1g.10gb", "pair"): 9,
    }
    assert scrape.value("DCGM_FI_PROF_GR_ENGINE_ACTIVE", pod="large") == 0.7
    assert scrape.find("DCGM_FI_DEV_GPU_UTIL") == []


def test_a_shared_cards_values_never_get_a_pods_labels(exporter, fixture):
    played = fixture("time-slicing.yaml")
    del played.node["pods"][1:]
    played.save()
    scrape = exporter(played, "--compat", "dcgm,cce").settled()
    assert scrape.by("DCGM_FI_DEV_GPU_UTIL", "pod") == {"": 50}
    assert scrape.by("cce_gpu_utilization", "pod") == {"": 50}


def test_cce_on_a_whole_card(exporter):
    scrape = exporter(H100, "--compat", "cce").settled()
    expected = {
        "cce_gpu_utilization": 100,
        "cce_gpu_encoder_utilization_process": 57,
        "cce_gpu_memory_utilization_process": 11,
        "cce_gpu_memory_used": 19818 * MIB,
        "cce_gpu_memory_free": 61262 * MIB,
        "cce_gpu_clock": 1980,
        "cce_gpu_power_usage": 631950,
        "cce_gpu_pcie_link_bandwidth": 16 * 32e9,
        "cce_gpu_nvlink_bandwidth": 3824.928,
        "cce_gpu_pcie_throughput_tx": 3092,
        "gpu_pod_core_percentage_total": 100,
        "gpu_pod_core_percentage_used": 100,
        "gpu_pod_memory_total": 81559 * MIB,
        "xgpu_memory_total": None,
    }
    assert {name: scrape.value(name, namespace="ml", pod="a") for name in expected} == expected
    assert (scrape.value("gpu_schedule_policy"), scrape.value("xgpu_device_health")) == (2, 0)


def test_cce_on_xgpu(exporter):
    scrape = exporter("xgpu.yaml", "--compat", "cce").settled()
    expected = {
        "xgpu_memory_total": 3840,
        "xgpu_memory_used": 2000,
        "xgpu_core_percentage_total": 40,
        "xgpu_core_percentage_used": 20,
        "gpu_pod_memory_used": 2000 * MIB,
        "gpu_pod_core_percentage_used": 20,
    }
    assert {name: scrape.value(name, pod="spread", gpu_index=1) for name in expected} == expected
    assert scrape.by("gpu_schedule_policy", "gpu_index") == {"0": 1, "1": 1}
