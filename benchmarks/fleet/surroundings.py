"""The API server and the exporters, in a process of their own."""

import asyncio
import gc
import multiprocessing
import resource
import time
from contextlib import contextmanager

from benchmarks.fleet import exporters
from benchmarks.fleet.cluster import CHANGES_PER_SECOND, GeneratedCluster
from benchmarks.fleet.reports import report_of
from gputally.kube.owners import OWNER_KINDS
from gputally.schedulers.assembly import KINDS
from gputally.sim.apiserver import ApiServer
from gputally.sim.objects import endpoint_slice
from gputally.sim.store import address_of
from tests.support.trace import load_trace

# A kind that is not served would be looked for again and again, which a watched one is not.
_GROUPS = {f"{kind.group}/{kind.versions[0]}" for kind in (*KINDS, *OWNER_KINDS) if kind.group}


def _slices(addresses, port, *service):
    nodes = list(addresses)
    for start in range(0, len(nodes), 100):  # Kubernetes puts 100 endpoints in a slice.
        ends = [
            {"addresses": [addresses[node]], "nodeName": node}
            for node in nodes[start : start + 100]
        ]
        yield endpoint_slice(nodes[start], port, *service) | {"endpoints": ends}


async def _churn(store, cluster, reports, model):
    """With no `model` report, the exporters' replies name the same pods for ever."""
    pause = 5000 / len(cluster.holders) / sum(CHANGES_PER_SECOND.values())
    due = time.monotonic()
    while True:
        change = cluster.change()
        store.delete(*map(address_of, change.deleted))
        store.put(*change.put)
        for node in change.nodes if model else ():
            reports[node] = report_of(model, node, cluster.holders[node])
        due += pause
        await asyncio.sleep(max(0, due - time.monotonic()))


async def _run(source, directory, on_dcgm_exporter, pipe):
    api, hanging, nodes, model = ApiServer(), set(), [], None
    api.bookmark_seconds = 60
    api.store.served |= _GROUPS
    if isinstance(source, int):
        cluster, service = GeneratedCluster(source), ()
        if on_dcgm_exporter:
            reports = exporters.dcgm_scrapes(cluster.holders, directory)
            service = ("gpu-operator", "nvidia-dcgm-exporter")
        else:
            model = exporters.real_report(directory)
            reports = {node: report_of(model, node, own) for node, own in cluster.holders.items()}
        addresses, port = await exporters.serve(reports, hanging)
        objects, nodes = [*cluster.objects, *_slices(addresses, port, *service)], list(reports)
    else:
        objects = load_trace(source).objects
    api.store.put(*objects)
    gc.freeze()  # A full collection here would look like slow exporters.
    gc.enable()
    pipe.send(api.write_kubeconfig(directory / "kubeconfig"))
    churning = None
    while command := await asyncio.to_thread(pipe.recv):
        if churning and churning.done():
            churning.result()
        if command == "churn" and nodes:
            churning = asyncio.create_task(_churn(api.store, cluster, reports, model))
        elif command == "hang a fifth":
            hanging.update(nodes[::5])
        pipe.send(list(api.requests))
        api.requests.clear()


def _main(*arguments):
    most = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))
    gc.disable()
    asyncio.run(_run(*arguments))


@contextmanager
def simulated_cluster(source, directory, on_dcgm_exporter=False):
    """`source` is a number of nodes, or the trace's folder.

    Yields the kubeconfig, and a function that sends a command and returns the requests that the API
    server has had since the last one.
    """
    ours, theirs = multiprocessing.Pipe()
    process = multiprocessing.Process(
        target=_main, args=(source, directory, on_dcgm_exporter, theirs), daemon=True
    )
    process.start()
    theirs.close()

    def send_command(text):
        ours.send(text)
        return ours.recv()

    try:
        yield ours.recv(), send_command
    finally:
        process.kill()
        process.join()
