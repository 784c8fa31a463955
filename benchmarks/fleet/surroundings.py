"""The API server and the exporters, in a process of their own."""

import asyncio
import itertools
import multiprocessing
import resource
from contextlib import contextmanager

from benchmarks.fleet import exporters
from benchmarks.fleet.cluster import GeneratedCluster
from gputally.sim.apiserver import ApiServer
from gputally.sim.objects import endpoint_slice
from gputally.sim.store import address_of
from tests.support.trace import load_trace

_GROUPS = {"resource.k8s.io/v1", "scheduling.run.ai/v2", "scheduling.run.ai/v2alpha2"}
_GROUPS |= {"kueue.x-k8s.io/v1beta2", "scheduling.volcano.sh/v1beta1", "batch.volcano.sh/v1alpha1"}


def _slices(addresses, port, *service):
    nodes = list(addresses)
    for start in range(0, len(nodes), 100):  # Kubernetes puts 100 endpoints in a slice.
        ends = [
            {"addresses": [addresses[node]], "nodeName": node}
            for node in nodes[start : start + 100]
        ]
        yield endpoint_slice(nodes[start], port, *service) | {"endpoints": ends}


async def _churn(store, objects, per_second):
    """Replaces pods that have no GPU, one after another."""
    pods = [
        item
        for item in objects
        if item["kind"] == "Pod" and item["metadata"]["namespace"] == "services"
    ]
    for turn in itertools.count() if pods else ():
        place = turn * 7919 % len(pods)
        old = pods[place]
        pods[place] = old | {"metadata": old["metadata"] | {"name": f"replacement-{turn}"}}
        store.delete(address_of(old))
        store.put(pods[place])
        await asyncio.sleep(1 / per_second)


async def _run(source, directory, on_dcgm_exporter, pipe):
    api, hanging, nodes = ApiServer(), set(), []
    api.bookmark_seconds = 60
    api.store.served |= _GROUPS
    if isinstance(source, int):
        cluster, service = GeneratedCluster(source), ()
        if on_dcgm_exporter:
            reports = exporters.dcgm_scrapes(cluster.holders, directory)
            service = ("gpu-operator", "nvidia-dcgm-exporter")
        else:
            model = exporters.real_report(directory)
            reports = {
                node: exporters.report_of(model, node, own) for node, own in cluster.holders.items()
            }
        addresses, port = await exporters.serve(reports, hanging)
        objects, nodes = [*cluster.objects, *_slices(addresses, port, *service)], list(reports)
    else:
        objects = load_trace(source).objects
    api.store.put(*objects)
    pipe.send(api.write_kubeconfig(directory / "kubeconfig"))
    churning = None
    while command := await asyncio.to_thread(pipe.recv):
        if command == "churn":
            churning = asyncio.create_task(_churn(api.store, objects, max(1, len(nodes)) / 500))
        elif command == "hang a fifth":
            hanging.update(nodes[::5])
        pipe.send(list(api.requests))
        api.requests.clear()
    del churning


def _main(*arguments):
    most = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))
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
