"""Each sharing mode through the running exporter. Expected values come from the fixtures' sizes."""

import pytest
from pytest import approx  # noqa: PT013

from tests.support.scrapes import MIB


def shares(scrape):
    return scrape.by("container_allocated_gpus", "pod", "gpu")


def modes(scrape):
    return {sample.labels["mode"] for sample in scrape.find("container_allocation_info")}


def without_api(exporter, fixture, name):
    played = fixture(name)
    played.save(api=False)
    return exporter(played).settled()


@pytest.mark.smoke
def test_mig_shares_memory_and_activity(exporter):
    scrape = exporter("mig.yaml").settled()
    assert shares(scrape) == approx(
        {
            ("large", "0"): 3 / 7,
            ("pair", "0"): 2 / 7,
            ("ampere", "1"): 2 / 7,
            ("corner", "1"): 1 / 7,
        }
    )
    assert scrape.by("container_memory_limit_bytes", "pod") == {
        "large": 40448 * MIB,
        "pair": 2 * 9984 * MIB,
        "ampere": 19968 * MIB,
    }
    assert scrape.value("mig_memory_used_bytes", gpu=0, gpu_instance=1) == 11024 * MIB
    assert scrape.value("mig_sm_active_ratio", gpu=0, gpu_instance=1) == approx(0.63)
    assert scrape.by("mig_container_info", "gpu_instance", pod="pair") == {"3": 1, "4": 1}
    # Two compute instances are one GPU instance.
    assert scrape.by("mig_info", "profile", gpu=1) == {"3g.40gb": 1, "2g.20gb": 1}
    assert scrape.by("gpu_slices_offered", "gpu") == {"0": 4, "1": 3}
    assert scrape.by("gpu_slices_allocated", "gpu") == {"0": 3, "1": 2}


def test_a100_mig_activity_is_unmeasured_not_idle(exporter):
    scrape = exporter("mig.yaml").settled()
    assert scrape.by("container_utilization_ratio", "pod") == approx({"large": 0.3, "pair": 0.05})
    assert scrape.by("container_unmeasured", "pod", reason="no_mig_activity") == {
        "ampere": 1,
        "corner": 1,
    }
    assert scrape.value("container_memory_used_bytes", pod="ampere") == 9000 * MIB
    assert scrape.find("gpu_utilization_ratio") == scrape.find("mig_sm_active_ratio", gpu=1) == []


def test_card_facts_appear_once_for_each_card(exporter):
    scrape = exporter("mig.yaml", "--compat", "dcgm").settled()
    assert len(scrape.find("gpu_power_watts")) == len(scrape.find("DCGM_FI_DEV_POWER_USAGE")) == 2


@pytest.mark.parametrize(
    ("plugin", "device", "share"),
    [
        ("{mig_strategy: single}", "$mig0_1", 3 / 7),
        ("{ids: old_mig}", "MIG-$gpu0/2/0", 3 / 7),
        ("{ids: gke}", "nvidia5/gi2", 3 / 7),
        ("{ids: gke, replicas: 3}", "nvidia5/gi2/vgpu1", 1 / 7),
        ("{replicas: 2}", "$mig0_1::1", 3 / 14),
    ],
)
def test_mig_id_forms(exporter, plugin, device, share):
    scrape = exporter(f"""
        plugin: {plugin}
        cards: [{{profile: a100, minor: 5, mig: [3g.40gb, 3g.40gb]}}]
        pods: [{{namespace: ml, name: a, containers: [{{devices: ["{device}"]}}]}}]
    """).settled()
    assert shares(scrape) == approx({("a", "0"): share})
    assert scrape.by("mig_container_info", "gpu_instance") == {"2": 1}


def test_two_pods_in_one_mig_instance_are_not_both_given_its_activity(exporter):
    scrape = exporter("""
        plugin: {replicas: 2}
        cards: [{profile: h100, mig: [3g.40gb]}]
        pods:
          - namespace: ml
            name: a
            containers: [{devices: ["$mig0_0::0"], processes: [{instance: 0, sm: 80}]}]
          - namespace: ml
            name: b
            containers: [{devices: ["$mig0_0::1"], processes: [{instance: 0}]}]
    """).settled()
    assert scrape.find("container_utilization_ratio") == []
    assert len(scrape.find("container_unmeasured", reason="shared_mig_instance")) == 2


def test_mig_is_reconfigured_while_running(exporter):
    server = exporter("cards: [{profile: h100}]")
    assert server.settled().value("gpu_utilization_ratio") == 0
    for layout in (["3g.40gb", "1g.10gb"], ["2g.20gb"], None):
        server.fixture.node["cards"][0]["mig"] = layout
        server.fixture.save()
        scrape = server.after(3)
        assert list(scrape.by("mig_info", "profile")) == (layout or [])
        assert len(scrape.find("mig_sm_active_ratio")) == len(layout or [])
        assert scrape.value("gpu_sm_active_ratio") == (None if layout else 0)


@pytest.mark.smoke
def test_time_sliced_pods_each_show_their_own_use(exporter, fixture):
    played = fixture("time-slicing.yaml")
    played.node["cards"][0]["values"] = {"utilization": 74}
    played.save()
    scrape = exporter(played).settled()
    assert shares(scrape) == {("heavy", "0"): 0.5, ("light", "0"): 0.25, ("asleep", "0"): 0.25}
    assert scrape.by("container_utilization_ratio", "pod") == {
        "heavy": 0.5,
        "light": 0.2,
        "asleep": 0,
    }
    assert scrape.value("gpu_unattributed_utilization_ratio") == 0.04
    assert scrape.find("container_memory_limit_bytes") == []
    assert (scrape.value("gpu_slices_offered"), scrape.value("gpu_slices_allocated")) == (4, 4)
    assert modes(scrape) == {"time_slicing"}


def test_gke_sharing(exporter):
    scrape = exporter("""
        plugin: {ids: gke, replicas: 5}
        cards: [{profile: t4}]
        pods: [{namespace: ml, name: a, containers: [{devices: [nvidia0/vgpu3]}]}]
    """).settled()
    assert shares(scrape) == {("a", "0"): 0.2}


def test_replicas_that_are_no_longer_advertised_are_not_guessed(exporter, fixture):
    played = fixture("time-slicing.yaml")
    del played.node["pods"][1:]
    played.save(faults=[{"kind": "withheld", "card": 0}])
    scrape = exporter(played).settled()
    assert shares(scrape) == {}
    assert scrape.value("unresolved_allocations", reason="replicas_unknown") == 1


def test_mps_charges_the_server_to_no_tenant(exporter):
    scrape = exporter("mps.yaml").settled()
    assert modes(scrape) == {"mps"}
    assert "mps-control-daemon" not in scrape.text
    assert scrape.by("container_utilization_ratio", "pod") == {"not-started": 0}
    assert scrape.by("container_unmeasured", "pod", "reason") == {("client", "mps"): 1}
    assert scrape.value("container_memory_used_bytes", pod="client") == 3000 * MIB
    assert scrape.value("container_memory_limit_bytes", pod="client") == 3840 * MIB
    assert scrape.value("gpu_unattributed_utilization_ratio") == 0.8


@pytest.mark.smoke
def test_hami_limits_and_oversubscription(exporter):
    scrape = exporter("hami.yaml").settled()
    assert shares(scrape) == {
        ("quarter", "0"): 0.25,
        ("strayed", "0"): 0.5,
        ("big-a", "1"): 0.5,  # 0.75 each, scaled down
        ("big-b", "1"): 0.5,
    }
    assert (
        scrape.value("container_memory_limit_bytes", pod="quarter", container="main") == 3840 * MIB
    )
    assert scrape.by("container_core_limit_ratio", "pod") == {"quarter": 0.1, "strayed": 0.5}
    assert scrape.by("gpu_memory_allocated_bytes", "gpu") == {"0": 5376 * MIB, "1": 23040 * MIB}
    assert scrape.by("gpu_cores_allocated_ratio", "gpu") == {"0": 0.6, "1": 0}
    assert scrape.by("gpu_memory_oversubscription_ratio", "gpu") == {"0": 1.5, "1": 1.5}
    assert scrape.by("gpu_slices_offered", "gpu") == {"0": 10, "1": 10}


def test_the_card_assigned_and_the_card_used_are_kept_apart(exporter):
    scrape = exporter("hami.yaml").settled()
    assert scrape.by("container_utilization_ratio", "gpu", pod="strayed") == {"0": 0, "1": 0.05}
    assert scrape.by("container_unallocated_use", "pod", "gpu", "reason") == {
        ("strayed", "1", "other_card"): 1
    }


def test_memory_falls_when_the_process_ends(exporter):
    server = exporter("hami.yaml")
    assert server.settled().value("container_memory_used_bytes", pod="quarter") == 3000 * MIB
    server.fixture.node["pods"][0]["containers"][1]["processes"] = []
    server.fixture.save()
    scrape = server.until(lambda s: s.value("container_memory_used_bytes", pod="quarter") == 0)
    assert scrape.value("container_memory_limit_bytes", pod="quarter") == 3840 * MIB


@pytest.mark.parametrize(("name", "pod"), [("hami.yaml", "quarter"), ("volcano-vgpu.yaml", None)])
def test_without_the_api_vgpu_ids_are_not_trusted(exporter, fixture, name, pod):
    scrape = without_api(exporter, fixture, name)
    assert shares(scrape) == {}
    assert scrape.find("gpu_allocated_ratio") == scrape.find("container_unallocated_use") == []
    assert scrape.value("container_utilization_ratio", gpu=0) == (0.3 if pod else 0.35)
    assert scrape.value("unresolved_allocations", reason="needs_api") >= 2


def test_an_unreadable_annotation_affects_only_its_pod(exporter, fixture):
    played = fixture("hami.yaml")
    played.node["pods"][0]["annotations"]["hami.io/vgpu-devices-allocated"] = "$gpu0,NVIDIA,lots"
    played.save()
    server = exporter(played)
    server.settled()
    scrape = server.after(3)
    assert set(shares(scrape)) == {("strayed", "0"), ("big-a", "1"), ("big-b", "1")}
    assert scrape.value("container_utilization_ratio", pod="quarter") == 0.3
    assert scrape.find("container_unallocated_use", pod="quarter") == []
    assert scrape.by("gpu_allocated_ratio", "gpu") == {"1": 1}
    assert scrape.value("unreadable_annotations_total") == 1
    assert server.log.count("unreadable annotation") == 1


def test_hami_in_mig_mode(exporter):
    scrape = exporter("hami-mig.yaml").settled()
    assert shares(scrape) == approx({("older", "0"): 3 / 7, ("newer", "0"): 2 / 7})
    assert scrape.by("mig_container_info", "pod", "gpu_instance") == {
        ("older", "1"): 1,
        ("newer", "2"): 1,
    }
    assert scrape.by("container_utilization_ratio", "pod") == approx({"older": 0.3, "newer": 0})


def test_volcano_vgpu_memory_factor(exporter):
    scrape = exporter("volcano-vgpu.yaml").settled()
    assert scrape.by("container_allocated_gpus", "container", "gpu") == {
        ("first", "0"): 0.4,
        ("second", "1"): 0.5,
    }
    assert scrape.by("container_memory_limit_bytes", "container") == {
        "first": 3840 * MIB,
        "second": 7680 * MIB,
    }
    assert scrape.value("gpu_memory_offered_bytes", gpu=0) == 15360 * MIB


def test_kai_fractions(exporter):
    scrape = exporter("kai.yaml").settled()
    assert scrape.by("container_allocated_gpus", "pod", "container") == {
        ("half", "main"): 0.5,
        ("by-memory", "model"): 0.25,
    }
    assert "gpu-reservation" not in scrape.text


def test_without_the_api_kai_charges_and_accuses_nobody(exporter, fixture):
    scrape = without_api(exporter, fixture, "kai.yaml")
    assert shares(scrape) == {}
    assert scrape.find("gpu_allocated_ratio") == scrape.find("container_unallocated_use") == []
    assert scrape.by("container_utilization_ratio", "pod") == {"half": 0.45}
    assert scrape.by("container_unresolved_allocations", "pod", "reason") == {
        ("half", "needs_api"): 1
    }


def test_xgpu_takes_the_card_from_the_process(exporter):
    server = exporter("xgpu.yaml")
    scrape = server.settled()
    assert shares(scrape) == {("spread", "0"): 0.4, ("spread", "1"): 0.4, ("fractional", "1"): 0.33}
    assert scrape.by("container_memory_limit_bytes", "pod", gpu=1) == {
        "spread": 3840 * MIB,
        "fractional": 39 * 128 * MIB,
    }
    server.fixture.node["pods"][1]["containers"][0]["processes"] = []
    server.fixture.save()
    scrape = server.until(lambda s: s.value("unresolved_allocations", reason="card_not_seen"))
    assert scrape.find("container_allocated_gpus", pod="fractional") == []


DRA_SHARES = {
    ("solo", "1"): 1,
    ("twin-a", "0"): 0.5,
    ("twin-b", "0"): 0.5,
    ("carved", "2"): 3 / 7,
    ("carved-asleep", "2"): 1 / 7,
}


def test_dra_claims_shared_claims_and_dynamic_mig_are_attributed(exporter):
    server = exporter("dra.yaml")
    scrape = server.until(lambda s: len(shares(s)) == 5 and s.find("mig_sm_active_ratio"))
    assert shares(scrape) == approx(DRA_SHARES)
    assert scrape.by("mig_container_info", "pod", "gpu_instance") == {
        ("carved", "1"): 1,
        ("carved-asleep", "2"): 1,
    }
    assert scrape.value("container_utilization_ratio", pod="carved") == approx(0.3)
    assert "watcher" not in server.after(2).text


def test_without_the_api_dra_goes_by_processes_or_says_unresolved(exporter, fixture):
    scrape = without_api(exporter, fixture, "dra.yaml")
    assert shares(scrape) == approx(
        {k: v for k, v in DRA_SHARES.items() if k[0] != "carved-asleep"}
    )
    assert scrape.by("container_unresolved_allocations", "pod", reason="needs_api") == {
        "carved-asleep": 1,
        "watcher": 2,
    }


def test_dra_v1beta1(exporter, fixture, api):
    played = fixture("""
        plugin: {ids: none}
        cards: [{profile: t4}, {profile: t4, uuid: GPU-11111111-2222-3333-4444-555555555555}]
        pods: [{namespace: ml, name: a, containers: [{}]}]
    """)
    common = {"apiVersion": "resource.k8s.io/v1beta1", "metadata": {"name": "c", "namespace": "ml"}}
    uuid = {"uuid": {"string": played.node["cards"][1]["uuid"]}}
    devices = [{"name": "gpu-0", "basic": {"attributes": uuid}}]
    offer = {"driver": "gpu.nvidia.com", "nodeName": "n1", "pool": {"name": "n1"}}
    result = {"request": "gpu", "driver": "gpu.nvidia.com", "pool": "n1", "device": "gpu-0"}
    pod = {
        "spec": {
            "nodeName": "n1",
            "containers": [{"name": "main", "resources": {"claims": [{"name": "gpu"}]}}],
            "resourceClaims": [{"name": "gpu", "resourceClaimTemplateName": "one-gpu"}],
        },
        "status": {"resourceClaimStatuses": [{"name": "gpu", "resourceClaimName": "c"}]},
    }
    api.store.put(
        common | {"kind": "ResourceSlice", "spec": offer | {"devices": devices}},
        common
        | {"kind": "ResourceClaim", "status": {"allocation": {"devices": {"results": [result]}}}},
        pod | {"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "a", "namespace": "ml"}},
    )
    scrape = exporter(played, "--kubeconfig", api.kubeconfig).until(shares)
    assert shares(scrape) == {("a", "1"): 1}


@pytest.mark.parametrize("mig", ["null", "[3g.40gb]"])
def test_where_only_the_mps_server_is_listed_no_tenant_reads_zero(exporter, mig):
    device, instance = ("$gpu0", "null") if mig == "null" else ("$mig0_0", 0)
    scrape = exporter(f"""
        plugin: {{replicas: 2}}
        cards: [{{profile: h100, mig: {mig}}}]
        pods: [{{namespace: ml, name: a, containers: [{{devices: ["{device}::0"]}}]}}]
        processes: [{{command: nvidia-cuda-mps-server, instance: {instance}, sm: 90}}]
    """).settled()
    assert scrape.by("container_unmeasured", "reason") == {"mps": 1}
    assert scrape.find("container_memory_used_bytes") == []


def test_kai_is_recognised_under_gke_ids(exporter, fixture):
    played = fixture("kai.yaml")
    played.node["plugin"] = {"ids": "gke"}
    played.node["pods"][0]["containers"][0]["devices"] = ["nvidia0"]
    played.save(api=False)
    scrape = exporter(played).settled()
    assert scrape.find("gpu_allocated_ratio") == scrape.find("container_unallocated_use") == []


def test_a_share_does_not_change_when_the_driver_goes(exporter, fixture):
    played = fixture("hami.yaml")
    played.node["feature_discovery"] = False
    played.save(faults=[{"kind": "no_driver", "start": 1}])
    server = exporter(played)
    before = shares(server.settled())
    played.save(clock=1)
    assert shares(server.until(lambda s: s.value("source_up", source="nvml") == 0)) == before


def test_a_reloaded_limit_on_the_views_age_takes_effect(exporter, tmp_path):
    config = tmp_path / "config.yaml"
    config.write_text("{version: 1, max_view_age_seconds: 3600}")
    server = exporter("hami.yaml", "--config", config)
    server.settled()
    server.fixture.save(faults=[{"kind": "api_down"}])
    scrape = server.until(lambda scrape: scrape.value("source_up", source="api_server") == 0)
    assert not scrape.find("container_unresolved_allocations", reason="needs_api")
    config.write_text("{version: 1, max_view_age_seconds: 1}")
    server.until(lambda scrape: scrape.find("container_unresolved_allocations", reason="needs_api"))
