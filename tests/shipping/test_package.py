"""As a user installs it, away from the checkout."""

import subprocess
from pathlib import Path

import pytest

from tests.support import packaging
from tests.support.commands import environment
from tests.support.fixtures import FIXTURES
from tests.support.tiers import ROOT


@pytest.mark.parametrize("source", [packaging.build_wheel, packaging.repository_url])
def test_an_installed_copy_runs_the_demo_the_generators_and_the_exporter(serve, tmp_path, source):
    program = packaging.install(source(tmp_path / "source"), tmp_path / "venv")
    for product, name in (("alerts", "rules.yaml"), ("dashboards", "gputally-fleet.json")):
        command = [program, "generate", product, "--out", product]
        subprocess.run(command, cwd=tmp_path, env=environment(), check=True, capture_output=True)
        assert (tmp_path / product / name).read_text() == (ROOT / product / name).read_text()
    assert (tmp_path / "alerts/runbooks/GputallyGPULost.md").exists()
    plugin = [Path(program).with_name("kubectl-gputally"), "--context=any", "why", "--help"]
    assert subprocess.check_output(plugin, text=True).startswith("Usage: kubectl gputally why")

    exporter = serve("exporter", "--fixture", FIXTURES / "plain-host.yaml", program=program)
    exporter.until(lambda scrape: scrape.find("gpu_memory_used_bytes"))
    exporter.stop()

    demo = serve("demo", program=program)
    before = demo.until(lambda scrape: scrape.value("pool_busy_gpus", pool="h100-training"))
    assert {"a100-mig", "t4-sliced", "l40s-hami"} < set(before.by("pool_nodes", "pool"))
    busy = before.value("pool_busy_gpus", pool="h100-training")
    demo.until(lambda scrape: scrape.value("pool_busy_gpus", pool="h100-training") != busy)
    assert b"h100-training" in demo.get("/pools").data
    assert demo.get("/static/console.css").status == 200
    assert demo.stop() == 0
    assert "simulated cluster" in demo.log
    assert list((tmp_path / "venv").glob("lib/*/site-packages/gputally/sim/__pycache__"))
