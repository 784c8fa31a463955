"""The chart's values that decide how the exporter reaches the driver, and when it lets go."""

from tests.shipping.test_chart import EXPORTER, pod_and_container, variables
from tests.support.chart import preset, render, template


def host_path_at(pod, container, path):
    [mount] = [mount for mount in container["volumeMounts"] if mount["mountPath"] == path]
    assert mount["readOnly"]
    [volume] = [volume for volume in pod["volumes"] if volume["name"] == mount["name"]]
    return volume["hostPath"]["path"]


def test_a_driver_directory_is_searched_and_is_on_no_library_path():
    pod, container = pod_and_container(render(preset("gke"))[EXPORTER])
    assert "LD_LIBRARY_PATH" not in variables(container)
    searched = variables(container)["GPUTALLY_DRIVER_DIR"]
    assert host_path_at(pod, container, searched) == "/home/kubernetes/bin/nvidia"


def test_hamis_preset_shows_the_exporter_the_folder_of_its_lock():
    pod, container = pod_and_container(render(preset("hami"))[EXPORTER])
    folder, _, name = variables(container)["GPUTALLY_RELEASE_FILE"].rpartition("/")
    assert (host_path_at(pod, container, folder), name) == ("/tmp/hami", "hami-mig-apply.lock")
    assert "releaseFile" in template(exporter={"releaseFile": "/would-mount-the-root"}).stderr


def test_the_management_device_can_be_asked_for():
    device = "management.nvidia.com/gpu=all"
    _, container = pod_and_container(render(exporter={"visibleDevices": device})[EXPORTER])
    assert variables(container)["NVIDIA_VISIBLE_DEVICES"] == device
