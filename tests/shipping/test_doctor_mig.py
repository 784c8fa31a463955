"""A container has only the MIG devices that existed when it was created."""

from tests.shipping.test_doctor import diagnose, names_only

NODE = """
cards: [{profile: h100, mig: [3g.40gb]}]
pods: [{namespace: ml, name: train, containers: [{devices: [$mig0_0]}]}]
"""


def test_a_mig_device_that_only_the_kubelet_knows_asks_for_a_restart(fixture):
    played = fixture(NODE.replace("$mig0_0", "MIG-00000000-0000-4000-8000-000000000001"))
    names_only(diagnose("--fixture", played.path)[1], "unknown_device", "delete the exporter's pod")


def test_refused_mig_processes_name_the_toolkits_that_ignore_the_setting(fixture):
    played = fixture(NODE)
    played.node["cards"][0]["errors"] = {"nvmlDeviceGetComputeRunningProcesses_v3": 4}
    played.save()
    failures = diagnose("--fixture", played.path)[1]
    names_only(failures, "migMonitoring", "1.18 to 1.20.0", "management.nvidia.com/gpu=all")
