"""Builds the Containerfile and runs gputally from it. `make test-image` runs this file.

Its name keeps it out of the default tests, because it downloads packages and takes minutes.
"""

import os
import shutil
import signal
import subprocess
from pathlib import Path

import pytest

from tests.image.builder import Builder
from tests.support.chart import DAEMONSET
from tests.support.commands import children
from tests.support.fixtures import FIXTURES
from tests.support.scrapes import MIB

pytestmark = pytest.mark.timeout(1200)

NODE = """
version: 1
clock: 0
nodes:
  - name: gpu-1
    cards: [{profile: h100, count: 2}]
    pods:
      - namespace: ml
        name: train
        containers: [{devices: [$gpu0], processes: [{card: 0, memory_mib: 9000, sm: 80}]}]
"""


@pytest.fixture(scope="module")
def builder(tmp_path_factory):
    directory = tmp_path_factory.mktemp("image")
    yield Builder(directory)
    shutil.rmtree(directory)  # the vfs driver keeps a whole copy of each layer


@pytest.fixture(scope="module")
def container(builder):
    """It uses the image that the default manifests name, so `make image` must tag it so."""
    builder.make_base()
    builder.make_image()
    lines = (DAEMONSET / "install.yaml").read_text().splitlines()
    [image] = {line.split()[-1].strip('"') for line in lines if line.lstrip().startswith("image:")}
    return builder.new_container(image)


def process_inside(pid):
    """Returns the container's first process, below buildah's own."""
    while not Path(f"/proc/{pid}/cmdline").read_text().startswith("/opt/gputally/"):
        [pid] = children(pid)
    return pid


def test_the_exporter_serves_a_pods_use_with_no_capability(builder, container, serve, tmp_path):
    (tmp_path / "node.yaml").write_text(NODE)
    mount = f"--volume={tmp_path}/node.yaml:/node.yaml:ro"
    program = builder.entrypoint(container, mount, "--user=0:0", "--cap-drop=all")
    exporter = serve("exporter", "--fixture=/node.yaml", "--interval=0.5", program=program)
    scrape = exporter.settled()
    assert scrape.by("gpu_utilization_ratio", "gpu") == {"0": 0.8, "1": 0}
    assert scrape.by("container_memory_used_bytes", "namespace", "pod") == {
        ("ml", "train"): 9000 * MIB
    }
    assert exporter.get("/readyz").status == 200
    # buildah would turn the signal into SIGKILL, so it goes to the exporter, as the kubelet's does.
    os.kill(process_inside(exporter.process.pid), signal.SIGTERM)
    assert exporter.process.wait(30) == 0


def test_without_a_driver_the_exporter_stays_up_and_says_so(builder, container, serve):
    program = builder.entrypoint(container)
    exporter = serve("exporter", "--kernel-log=off", "--interval=0.5", program=program)
    exporter.until(lambda scrape: "libnvidia-ml" in exporter.log)
    scrape = exporter.after(1)
    assert scrape.value("source_up", source="nvml") == 0
    assert not scrape.find("gpu_info")
    assert exporter.get("/healthz").status == 200


def test_the_aggregator_and_its_console_run_as_the_images_own_user(builder, container, serve):
    mount = f"--volume={FIXTURES}/whole-cards.yaml:/cluster.yaml:ro"
    demo = serve("demo", "--fixture=/cluster.yaml", program=builder.entrypoint(container, mount))
    demo.until(lambda scrape: scrape.find("pool_busy_gpus"))
    for path in ("/", "/static/console.css", "/alerts/rules.yaml"):
        assert demo.get(path).status == 200


def test_the_image_has_bytecode_a_plain_user_and_nothing_of_the_build(builder, container):
    root = Path(builder.buildah("mount", container))
    [package] = root.glob("opt/gputally/lib/python3.*/site-packages/gputally")
    assert [*package.glob("__pycache__/*.pyc")]
    assert [*root.glob("usr/lib/python3.*/tomllib/__pycache__/*.pyc")]
    assert [path for path in ("source", "etc/pip.conf") if (root / path).exists()] == []
    user = builder.buildah("inspect", "--format={{.OCIv1.Config.User}}", container)
    assert user == "65532:65532"
    version = subprocess.check_output([builder.entrypoint(container), "--version"], text=True)
    assert f"appVersion: {version.split()[1]}" in (
        (DAEMONSET / "chart/Chart.yaml").read_text().replace('"', "")
    )
