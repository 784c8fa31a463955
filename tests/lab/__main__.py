"""`python -m tests.lab` runs the tests' lab until Ctrl-C."""

import signal
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

from tests.lab import lab, scenario
from tests.lab.prometheus import ADDRESS

if reason := lab.obstacle() or (lab.missing_installs() and "run `make programs` first"):
    sys.exit(reason)

directory = Path(tempfile.mkdtemp(prefix="gputally-lab-"))
print(f"Starting, with logs in {directory}/log", flush=True)
with suppress(KeyboardInterrupt), lab.running(directory) as running:
    scenario.start(running)
    print(
        "Ready. Ctrl-C ends it. In another terminal:",
        f"{directory}/bin/kubectl get pods -A",
        f"{directory}/bin/node promtool query instant http://{ADDRESS} gputally_queue_busy_gpus",
        f"{directory}/bin/svc stop kubelet",
        sep="\n  ",
        flush=True,
    )
    signal.pause()
