"""Whole cards: who holds them, and who uses them."""

import pytest

from tests.support.scrapes import MIB

ONE_POD = """
    cards: [{profile: t4}]
    pods:
      - namespace: ml
        name: a
        containers: [{devices: [$gpu0], processes: [{memory_mib: 900, sm: 50}]}]
"""


def processes(played):
    return played.node["pods"][0]["containers"][0]["processes"]


def test_allocation_and_use_are_separate_facts(exporter):
    scrape = exporter("whole-cards.yaml").settled()
    assert scrape.by("container_allocated_gpus", "pod", "gpu") == {
        ("train", "0"): 1,
        ("train", "1"): 1,
        ("parked", "2"): 1,
    }
    assert scrape.by("container_utilization_ratio", "namespace", "pod", "container", "gpu") == {
        ("ml", "train", "main", "0"): 0.8,
        ("ml", "train", "main", "1"): 0.75,
        ("ml", "parked", "main", "2"): 0,
        ("web", "stowaway", "main", "3"): 0.1,
        ("ml", "warming", "compile", "4"): 0.15,
    }
    # One of these processes is in two of the driver's lists.
    assert scrape.value("container_memory_used_bytes", pod="train", gpu=0) == 21000 * MIB
    assert scrape.value("container_encoder_utilization_ratio", pod="train", gpu=1) == 0.1
    assert scrape.value("container_decoder_utilization_ratio", pod="train", gpu=1) == 0.05
    assert scrape.value("gpu_host_memory_used_bytes", gpu=3) == 300 * MIB
    assert scrape.value("gpu_host_utilization_ratio", gpu=3) == 0.05
    assert scrape.value("gpu_unattributed_utilization_ratio", gpu=3) == 0.05


def test_an_init_container_is_measured_and_not_accused(exporter):
    scrape = exporter("whole-cards.yaml").settled()
    assert scrape.value("container_memory_used_bytes", container="compile") == 700 * MIB
    assert scrape.by("container_unallocated_use", "pod", "reason") == {
        ("stowaway", "no_allocation"): 1
    }
    # The kubelet does not list what an init container holds, so the card is not called free.
    assert scrape.value("gpu_allocated_ratio", gpu=4) is None
    assert scrape.value("gpu_allocated_ratio", gpu=3) == 0


def test_each_device_id_is_read_in_its_own_form_and_unknown_ones_are_shown(exporter):
    server = exporter("gke.yaml")
    scrape = server.settled()
    assert scrape.by("container_allocated_gpus", "pod", "gpu") == {
        ("by-minor", "1"): 1,
        ("by-uuid", "0"): 1,
    }
    assert scrape.value("container_utilization_ratio", pod="by-minor") == 0.4
    assert scrape.value("unresolved_allocations", reason="unknown_id_form") == 1
    assert scrape.value("gpu_allocated_ratio", gpu=2) is None  # the riddle may be this card
    assert [device["detail"] for device in server.json("/api/v1/node")["unresolved"]] == [
        "card-seven"
    ]


def test_a_card_listed_for_two_pods_goes_to_the_one_that_runs_on_it(exporter):
    scrape = exporter("""
        cards: [{profile: t4, count: 3}]
        pods:
          - {namespace: ml, name: old, phase: Succeeded, containers: [{devices: [$gpu0, $gpu1]}]}
          - {namespace: ml, name: new, containers: [{devices: [$gpu0], processes: [{sm: 9}]}]}
          - {namespace: ml, name: quiet, containers: [{devices: [$gpu1]}]}
          - namespace: ml
            name: both
            containers: [{name: a, devices: [$gpu2]}, {name: b, devices: [$gpu2]}]
    """).settled()
    assert scrape.by("container_allocated_gpus", "pod", "container") == {
        ("new", "main"): 1,
        ("both", "a"): 0.5,
        ("both", "b"): 0.5,
    }
    assert scrape.value("unresolved_allocations", reason="listed_twice") == 2


def test_the_wide_process_struct_of_driver_535_54_is_read_correctly(exporter, fixture):
    played = fixture(ONE_POD)
    played.node["driver"] = {"version": "535.54.03", "cuda": "12.2"}
    processes(played).extend([{"memory_mib": 200, "sm": 10}, {"memory_mib": 30, "sm": 1}])
    played.save()
    scrape = exporter(played).settled()
    assert scrape.value("container_memory_used_bytes") == 1130 * MIB
    assert scrape.value("container_utilization_ratio") == 0.61


@pytest.mark.parametrize("garbage", [{"pid": 2**31}, {"pid": 0}, {"memory_mib": 10**9}])
def test_an_implausible_process_list_is_not_believed(exporter, fixture, garbage):
    played = fixture(ONE_POD)
    processes(played).append(garbage)
    played.save()
    scrape = exporter(played).settled()
    assert scrape.value("container_allocated_gpus") == 1
    assert scrape.value("container_memory_used_bytes") is None
    assert scrape.value("container_unmeasured", reason="no_process_list") == 1


@pytest.mark.parametrize(
    ("process", "values", "reason", "memory"),
    [
        ({"visible": "not_listed"}, {}, "processes_hidden", None),
        ({"visible": "not_in_proc"}, {}, "unidentified_processes", None),
        ({"sm": 4000}, {}, "no_process_samples", 900 * MIB),
        ({}, {"process_utilization": None}, "no_process_samples", 900 * MIB),
        ({"sm": 0}, {"utilization": 95}, "unexplained_activity", 900 * MIB),
    ],
)
def test_use_that_cannot_be_known_is_never_zero(exporter, fixture, process, values, reason, memory):
    played = fixture(ONE_POD)
    processes(played)[0].update(process)
    played.node["cards"][0]["values"] = values
    played.save()
    server = exporter(played)
    scrape = server.settled()
    assert scrape.value("container_utilization_ratio") is None
    assert scrape.value("container_memory_used_bytes") == memory
    assert scrape.by("container_unmeasured", "reason") == {reason: 1}
    assert scrape.value("source_up", source="processes") == (memory is not None)
    assert "observed_since" not in server.json("/api/v1/node")["holdings"][0]


def test_a_name_too_long_for_its_log_link_is_still_found(exporter, fixture):
    played = fixture(ONE_POD)
    played.node["pods"][0]["name"] = "p" * 240
    played.save()
    assert exporter(played).settled().value("container_utilization_ratio", pod="p" * 240) == 0.5


def test_a_card_keeps_its_series_when_its_pod_changes(exporter):
    def card_series(scrape):
        own = (sample for sample in scrape.samples if sample.name.startswith("gputally_gpu_"))
        return {(sample.name, *sorted(sample.labels.items())) for sample in own}

    server = exporter(ONE_POD)
    before = server.settled()
    server.fixture.node["pods"][0]["name"] = "b"
    server.fixture.save()
    server.until(lambda scrape: scrape.value("container_utilization_ratio", pod="b"))
    after = server.after(1)
    assert card_series(after) == card_series(before)
    assert 'pod="a"' not in after.text


def test_labels_and_series_stay_within_budget(exporter, fixture):
    played = fixture(ONE_POD)
    played.node["cards"] = [{"profile": "h100"}]
    played.node["pods"][0]["labels"] = {f"label{n}": "x" for n in range(40)}
    played.save(api=True)
    scrape = exporter(played).settled()
    assert max(len(sample.labels) for sample in scrape.samples) <= 10
    assert max(len(s.labels) for s in scrape.samples if not s.name.endswith("_info")) <= 7
    assert 0 < sum("pod" in sample.labels for sample in scrape.samples) <= 10
    assert (
        sum("uuid" in sample.labels and "pod" not in sample.labels for sample in scrape.samples)
        <= 90
    )


def test_process_series_are_opt_in(exporter):
    usual, asked = exporter("whole-cards.yaml"), exporter("whole-cards.yaml", "--per-process")
    assert "pid=" not in usual.settled().text
    assert usual.json("/api/v1/node")["processes"] == []
    assert asked.settled().by("process_memory_used_bytes", "pod", "command", gpu=3) == {
        ("stowaway", "python"): 500 * MIB,
        ("", "benchmark"): 300 * MIB,
    }


@pytest.mark.parametrize("fault", ["kubelet_down", "kubelet_empty"])
def test_a_kubelet_outage_takes_only_allocations_and_ends_by_itself(exporter, fixture, fault):
    played = fixture(ONE_POD)
    played.save(faults=[{"kind": fault, "start": 0, "end": 1}])
    server = exporter(played)
    scrape = server.settled()
    assert scrape.value("source_up", source="kubelet") == 0
    for name in ("container_allocated_gpus", "gpu_allocated_ratio", "container_unallocated_use"):
        assert scrape.find(name) == []
    assert scrape.value("container_utilization_ratio", pod="a") == 0.5
    played.save(clock=1)
    assert server.until(lambda s: s.value("container_allocated_gpus")).value("gpu_allocated_ratio")


def test_a_plain_host_says_what_it_lacks(exporter):
    server = exporter("plain-host.yaml")
    scrape = server.settled()
    assert scrape.by("source_up", "source") == {
        "nvml": 1,
        "processes": 1,
        "kubelet": 0,
        "kernel_log": 1,
    }
    assert scrape.value("gpu_host_memory_used_bytes") == 528 * MIB
    assert "cannot open the kubelet" in server.get("/").data.decode()
    assert server.log.count("kubelet is down") == 1
