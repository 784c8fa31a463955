"""How long plans take on 5,000 nodes, from a running aggregator that is held to one core.

python -m benchmarks.plans [NODES] runs it on a cluster of another size, from 100 nodes.
"""

import json
import sys
import time
from statistics import median
from urllib.parse import urlencode

import urllib3

from benchmarks.aggregator import running
from benchmarks.figures import Figure, at_most, print_table
from benchmarks.fleet.cluster import POOLS
from benchmarks.processes import peak_mib
from gputally.sim import manifests
from tests.support.objects import GPU

TARGET_SECONDS = 2
_ASKED = 5


def plans(aggregator):
    """Each of these changes a pool that is full, and for which thousands of jobs wait."""
    rows = aggregator.server.json("/api/v1/workloads")["items"]
    holder = max(
        rows, key=lambda row: (row["namespace"].startswith("team-1-"), row["allocated_gpus"])
    )
    queue = {"labels": {manifests.KUEUE_QUEUE_LABEL: "team-1-0"}}
    job = manifests.job(
        "new", "team-1-0", metadata=queue, template=manifests.pod_template({GPU: 8}), count=4
    )
    return {
        "A job of 32 GPUs ends": {"remove": f"{holder['namespace']}/{holder['name']}"},
        "A node is drained": {"drain": "gpu-1-7"},
        "50 nodes are added, and quota": {"add_node": "gpu-1-0:50", "quota": "team-1-0=480"},
        "A job is submitted": {"submit": json.dumps(job)},
    }


def timed(aggregator, changes, waiting):
    began = time.monotonic()
    url = f"{aggregator.server.url}/api/v1/plan?{urlencode(changes)}"
    reply = urllib3.request("GET", url, timeout=120, retries=False)
    seconds = time.monotonic() - began
    assert reply.status == 200, reply.data
    [plan] = reply.json()["items"]
    listed = sum(len(plan[name]) for name in ("starts", "still_waiting", "uncertain"))
    # Giving up would be quick too.
    assert abs(listed - waiting) < 40
    assert len(plan["uncertain"]) < waiting / 2
    time.sleep(seconds)  # The aggregator would make the next plan wait that long.
    return seconds


def main(nodes=5000):
    figures, in_a_cycle = [], []
    with running(nodes) as aggregator:
        aggregator.next_cycle()
        waiting = 2 * (nodes // POOLS) * POOLS
        for title in plans(aggregator):
            aggregator.next_cycle()
            changes = plans(aggregator)[title]  # Jobs come and go.
            aggregator.next_cycle()
            figures.append(
                at_most(title, timed(aggregator, changes, waiting), TARGET_SECONDS, "s", 2)
            )
            for _ in range(_ASKED if "remove" not in changes else 0):
                in_a_cycle.append(timed(aggregator, changes, waiting))
        spread = f"{median(in_a_cycle):.2f} s and {max(in_a_cycle):.2f} s"
        figures += [
            Figure(f"Median and longest of {len(in_a_cycle)} more, in and between cycles", spread),
            Figure("Peak memory, from the start", f"{peak_mib(aggregator.pid):.0f} MiB"),
        ]
    print_table(f"Plans, {nodes:,} nodes", figures)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:2]))
