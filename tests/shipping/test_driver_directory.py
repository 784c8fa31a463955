"""The real loader, on a shared library that is built here and says only its version."""

import json
import platform
import shutil
import subprocess

import pytest

from tests.support.commands import run

SOURCE = """
#include <string.h>
int nvmlInitWithFlags(unsigned flags) { return 0; }
int nvmlShutdown(void) { return 0; }
int nvmlDeviceGetCount_v2(unsigned *count) { *count = 0; return 0; }
int nvmlSystemGetDriverVersion(char *out, unsigned size) { strcpy(out, "999.1"); return 0; }
"""
LIBRARY = "libnvidia-ml.so.1"
MULTIARCH = f"usr/lib/{platform.machine()}-linux-gnu"


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    if not shutil.which("cc"):
        pytest.skip("needs a C compiler")
    built = tmp_path_factory.mktemp("driver") / LIBRARY
    command = ["cc", "-shared", "-fPIC", "-o", built, "-x", "c", "-"]
    subprocess.run(command, input=SOURCE, text=True, check=True)
    return built


def no_kubelet(root):
    return {
        "GPUTALLY_KUBELET_SOCKET": str(root / "none/kubelet.sock"),
        "GPUTALLY_CONTAINER_LOG_DIR": str(root / "none"),
        "GPUTALLY_KERNEL_LOG": "off",
    }


def driver_check(root):
    result = run("doctor", "node", "--driver-dir", root, "-o", "json", **no_kubelet(root))
    checks = {check["name"]: check for check in json.loads(result.stdout)["checks"]}
    return checks["driver"]["detail"]


@pytest.mark.parametrize("folder", ["lib64", MULTIARCH], ids=["gke", "ubuntu"])
def test_the_library_is_loaded_and_the_c_library_beside_it_is_not(library, tmp_path, folder):
    (tmp_path / folder).mkdir(parents=True)
    shutil.copy(library, tmp_path / folder)
    (tmp_path / folder / "libc.so.6").write_text("the host's, which would not work here")
    assert driver_check(tmp_path) == "version 999.1"


def test_an_absolute_link_is_followed_inside_the_directory(library, tmp_path):
    for folder in ("usr/lib64", "etc/alternatives", "opt"):
        (tmp_path / folder).mkdir(parents=True)
    (tmp_path / "usr/lib64" / LIBRARY).symlink_to("/etc/alternatives/nvml")
    (tmp_path / "etc/alternatives/nvml").symlink_to(f"/opt/{LIBRARY}")
    shutil.copy(library, tmp_path / "opt")
    assert "999.1" in run("capture", "--driver-dir", tmp_path, **no_kubelet(tmp_path)).stdout


def test_a_file_that_is_no_library_is_named(tmp_path):
    (tmp_path / LIBRARY).write_text("not a library")
    result = run("top", "--local", "--once", "--driver-dir", tmp_path, **no_kubelet(tmp_path))
    assert result.returncode == 1
    assert f"cannot be loaded: {tmp_path / LIBRARY}" in result.stderr
