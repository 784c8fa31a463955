"""Runs Grafana's own npm packages, which tests/install-programs.sh puts in the cache."""

import json
import os
import shutil
import subprocess
from pathlib import Path

from tests.support.tiers import CACHE, not_installed

HERE = Path(__file__).parent


def modules():
    if not shutil.which("node"):
        not_installed("Node.js")
    if not (CACHE / "grafana.done").exists():
        not_installed("@grafana/schema")
    return CACHE / "grafana/node_modules"


def grafana_data(tables=()):
    """Returns what @grafana/data knows, and the rows that it makes of `tables`."""
    env = os.environ | {"NODE_PATH": str(modules())}
    command = ["node", HERE / "grafana_data.cjs"]
    done = subprocess.run(
        command, input=json.dumps(tables), env=env, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)
