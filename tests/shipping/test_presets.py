"""Which nodes the GPU operator's presets choose, and what the OpenShift preset is allowed."""

import pytest

from tests.support.chart import EVERY_OPTION, preset, render, template

EXPORTER = "DaemonSet/gputally-exporter"
CONSTRAINTS = "SecurityContextConstraints/gputally-exporter"


def operator_labels(*components):
    deployed = {f"nvidia.com/gpu.deploy.{name}": "true" for name in (*components, "client")}
    return {"nvidia.com/gpu.present": "true"} | deployed


CONTAINERS = operator_labels("container-toolkit", "device-plugin", "gpu-feature-discovery")
# As the operator labels them. None has `gpu.workload.config`, which is absent for the default.
NODES = {
    "containers": CONTAINERS,
    "own device plugin": CONTAINERS | {"nvidia.com/gpu.deploy.device-plugin": "false"},
    "dra": operator_labels("driver", "dra-driver", "dra-validator"),
    "upgrading": CONTAINERS | {"nvidia.com/gpu.deploy.device-plugin": "paused-for-driver-upgrade"},
    "passthrough": operator_labels("sandbox-device-plugin", "sandbox-validator", "vfio-manager"),
    "vgpu host": operator_labels("sandbox-device-plugin", "sandbox-validator", "vgpu-manager"),
    "no gpu": {},
}


def satisfies(labels, expression):
    value, listed = labels.get(expression["key"]), expression.get("values", [])
    return {
        "In": value in listed,
        "NotIn": value not in listed,
        "Exists": value is not None,
        "DoesNotExist": value is None,
    }[expression["operator"]]


def runs_on(pod, labels):
    required = pod["affinity"]["nodeAffinity"]["requiredDuringSchedulingIgnoredDuringExecution"]
    return pod.get("nodeSelector", {}).items() <= labels.items() and any(
        all(satisfies(labels, expression) for expression in term["matchExpressions"])
        for term in required["nodeSelectorTerms"]
    )


@pytest.mark.parametrize("added", [[], ["gpu-operator-client"], ["openshift"]], ids=str)
def test_the_operators_presets_leave_out_nodes_that_serve_virtual_machines(added):
    pod = render(*map(preset, ["gpu-operator", *added]))[EXPORTER]["spec"]["template"]["spec"]
    chosen = {name for name, labels in NODES.items() if runs_on(pod, labels)}
    assert chosen == {"containers", "own device plugin", "dra"}


@pytest.mark.parametrize(
    "switches",
    [
        {},
        {"hostPID": False},
        {"kernelLog": True},
        {"migMonitoring": True},
        {"driverDirectory": "/"},
    ],
    ids=str,
)
def test_openshift_allows_the_exporter_what_it_asks_for_and_no_further_privilege(switches):
    objects = render(preset("openshift"), exporter=switches, access={"tokenSecret": "token"})
    allowed, pod = objects[CONSTRAINTS], objects[EXPORTER]["spec"]["template"]["spec"]
    asked = pod["containers"][0]["securityContext"]
    assert allowed["allowPrivilegedContainer"] == asked["privileged"]
    assert allowed["allowPrivilegeEscalation"] == asked["allowPrivilegeEscalation"]
    assert allowed["allowedCapabilities"] == asked["capabilities"].get("add", [])
    assert allowed["requiredDropCapabilities"] == asked["capabilities"]["drop"]
    assert allowed["readOnlyRootFilesystem"] == asked["readOnlyRootFilesystem"]
    assert allowed["allowHostPID"] == pod["hostPID"]
    assert allowed["allowHostNetwork"] == pod.get("hostNetwork", False)
    volume_types = {key for volume in pod["volumes"] for key in volume} - {"name"}
    assert volume_types | {"projected"} <= set(allowed["volumes"])  # the API token is projected
    assert pod["securityContext"]["seLinuxOptions"] == {"type": "spc_t"}


def test_openshift_grants_each_service_account_only_its_own_constraints():
    objects = render(preset("openshift"))
    for part, constraints in (("exporter", "gputally-exporter"), ("aggregator", "nonroot-v2")):
        binding = objects[f"RoleBinding/gputally-{part}-scc"]
        assert [subject["name"] for subject in binding["subjects"]] == [f"gputally-{part}"]
        [rule] = objects[f"Role/{binding['roleRef']['name']}"]["rules"]
        assert (rule["verbs"], rule["resourceNames"]) == (["use"], [constraints])
    alone = render(preset("openshift"), aggregator={"enabled": False})
    assert not [name for name in alone if "aggregator" in name]


def test_without_the_preset_nothing_of_openshift_or_selinux_is_rendered():
    # `helm upgrade --reuse-values` from an earlier release lacks both values altogether.
    for flags in ([], ["--set=openshift=null", "--set=exporter.seLinuxType=null"]):
        objects = render(*flags)
        assert not [name for name in objects if name.endswith("-scc") or name == CONSTRAINTS]
        assert "seLinuxOptions" not in str(objects[EXPORTER])


def test_the_aggregator_only_preset_has_nothing_of_the_exporter_and_no_privilege():
    objects = render(preset("aggregator-only"), preset("openshift"), **EVERY_OPTION)
    assert [name for name in objects if "exporter" in name] == []
    assert {"ServiceMonitor/gputally-aggregator", "PrometheusRule/gputally"} <= objects.keys()
    assert [
        word for word in ("hostPath", "hostPID", "privileged") if f"'{word}'" in str(objects)
    ] == []
    assert EXPORTER in render("--set=exporter.enabled=null")
    nothing = template(preset("aggregator-only"), aggregator={"enabled": False})
    assert "nothing to install" in nothing.stderr
