"""`make test-gpu` from end to end, with a simulated NVML and stand-ins for the rest."""

import os
import re
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest

from tests.gpu.load import PTX
from tests.gpu.stand_ins import nvidia_smi
from tests.support.commands import environment
from tests.support.tiers import ROOT

STAND_INS = Path(nvidia_smi.__file__).parent
CUDA_HEADERS = Path(os.environ.get("CUDA_HOME", "/usr/local/cuda")) / "include"


def write_program(path, command):
    path.write_text(f"#!/bin/sh\n{command}\n")
    path.chmod(0o755)


@pytest.fixture
def host(tmp_path):
    """Returns the environment of a host whose nvidia-smi and libcuda are the stand-ins."""
    if not shutil.which("cc"):
        pytest.skip("there is no C compiler to build the stand-in libcuda")
    header = ["-DWITH_CUDA_H", f"-I{CUDA_HEADERS}"] if (CUDA_HEADERS / "cuda.h").exists() else []
    build = ["cc", "-shared", "-fPIC", "-Werror", *header, STAND_INS / "libcuda.c"]
    subprocess.run([*build, "-o", tmp_path / "libcuda.so.1"], check=True)
    write_program(tmp_path / "nvidia-smi", f'exec {sys.executable} -IS {nvidia_smi.__file__} "$@"')
    (tmp_path / "card").mkdir()
    return environment(
        PATH=f"{tmp_path}:{os.environ['PATH']}",
        LD_LIBRARY_PATH=str(tmp_path),
        STAND_IN_CARD=str(tmp_path / "card"),
        GPU_TEST_PYTHON=os.environ.get("GPU_TEST_PYTHON", sys.executable),
        CUDA_VISIBLE_DEVICES="",
    )


def run_tier(host, fixture, out):
    """Runs the tier, and meanwhile shows the simulated NVML what the stand-in libcuda holds."""
    values = {"power_watts": nvidia_smi.WATTS, "nvlink_crc_errors": 9}
    played = fixture("{kubernetes: false}")
    played.node["cards"] = [{"profile": "h100", "uuid": nvidia_smi.UUID, "values": values}]
    played.save(clock=None)
    arguments = f"ARGS=--fixture {played.path} --out {out} --samples 3 --interval 1"
    with subprocess.Popen(
        ["make", "--silent", "test-gpu", arguments],
        cwd=ROOT,
        env=host,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    ) as tier:
        while tier.poll() is None:
            running = [
                {"pid": pid, "memory_mib": mib, "sm": percent}
                for pid, mib, percent in nvidia_smi.processes(Path(host["STAND_IN_CARD"]))
            ]
            if running != played.node.get("processes", []):
                played.node["processes"] = running
                played.save()
            time.sleep(0.05)
        return tier.returncode, tier.stdout.read()


def test_a_whole_run_passes_and_leaves_a_capture_that_plays(host, fixture, serve, tmp_path):
    out = tmp_path / "results"
    status, printed = run_tier(host, fixture, out)
    assert status == 0, printed
    report = (out / "report.txt").read_text()
    assert report in printed
    assert "on SIMULATED NVIDIA H100" in report
    assert nvidia_smi.UUID not in report
    assert re.search(r"^PASSED: \d+ ok, 0 differs", report, re.M)
    cpu, resident = re.search(r"load: ([\d.]+)% of a core and (\d+) MiB", report).groups()
    assert float(cpu) > 0
    assert int(resident) > 20
    checks = [re.split(r"  +", line) for line in (out / "all-checks.txt").read_text().splitlines()]
    for expected in (
        ["idle", "utilization_ratio", "0", "0", "ok"],
        ["idle", "nvlink_crc_errors_total", "9", "9", "ok"],
        ["load", "utilization_ratio", "0.75", "0.75", "ok"],
        ["load", "graphics_engine_active_ratio", "0.75", "0.75", "ok"],
        ["load", "heavy memory_bytes", "1288 MiB", "1288 MiB", "ok"],
        ["load", "light utilization", "0.15", "0.15", "ok"],
        ["load", "heavy less light, memory_bytes", "512 MiB", "512 MiB", "ok"],
        ["load", "heavy less light, utilization", "0.45", "0.45", "ok"],
        ["load", "health verdict", "healthy", "healthy", "ok"],
    ):
        assert expected in checks
    assert (tmp_path / "card.ptx").read_bytes() == PTX
    for pid, _, _ in nvidia_smi.processes(tmp_path / "card"):
        assert not Path(f"/proc/{pid}").exists()
    replay = serve("exporter", "--fixture", out / "capture-load.yaml", "--interval", 0.25)
    assert replay.settled().value("gpu_memory_used_bytes") == (1288 + 776) * 2**20


def test_a_run_whose_load_cannot_start_does_not_pass(host, fixture, tmp_path):
    status, printed = run_tier(host | {"STAND_IN_PROHIBITED": "1"}, fixture, tmp_path / "results")
    assert status != 0
    assert "INCONCLUSIVE: no load ran" in printed
    assert "CUDA_ERROR_DEVICE_UNAVAILABLE (46)" in printed


@pytest.mark.skipif(any(Path("/dev").glob("nvidia[0-9]*")), reason="this host has a GPU")
def test_with_no_gpu_it_says_so_and_skips(tmp_path):
    write_program(tmp_path / "nvidia-smi", "echo No devices were found; exit 6")
    done = subprocess.run(
        ["make", "--silent", "test-gpu"],
        cwd=ROOT,
        env=environment(PATH=f"{tmp_path}:{os.environ['PATH']}"),
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0
    assert done.stdout.startswith("SKIPPED: no NVIDIA GPU was found")


@pytest.mark.skipif(not shutil.which("ptxas"), reason="the CUDA toolkit's ptxas is not installed")
@pytest.mark.parametrize("architecture", ["sm_75", "sm_80", "sm_90"])
def test_the_kernel_assembles(tmp_path, architecture):
    (source := tmp_path / "spin.ptx").write_bytes(PTX)
    command = ["ptxas", "--warning-as-error", f"-arch={architecture}", source]
    subprocess.run([*command, "-o", tmp_path / "spin.cubin"], check=True)
