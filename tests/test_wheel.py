import subprocess
import sys
import zipfile

from tests.support.tiers import ROOT


def test_the_demo_runs_from_the_wheel_alone(serve, tmp_path):
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path]
    subprocess.run(build, cwd=ROOT, check=True, capture_output=True)
    [wheel] = tmp_path.glob("*.whl")
    zipfile.ZipFile(wheel).extractall(tmp_path / "site")
    server = serve("demo", PYTHONPATH=str(tmp_path / "site"), PYTHONDONTWRITEBYTECODE="")
    before = server.until(lambda scrape: scrape.value("pool_busy_gpus", pool="h100-training"))
    assert (tmp_path / "site/gputally/sim/__pycache__").exists()
    assert {"a100-mig", "t4-sliced", "l40s-hami"} < set(before.by("pool_nodes", "pool"))
    busy = before.value("pool_busy_gpus", pool="h100-training")
    server.until(lambda scrape: scrape.value("pool_busy_gpus", pool="h100-training") != busy)
    assert server.stop() == 0
    assert "simulated cluster" in server.log
