"""No caller can make the aggregator grow, stall its cycle or keep it from ending."""

import socket
from contextlib import ExitStack

from benchmarks.processes import anonymous_mib
from tests.support.objects import node, pod
from tests.support.scrapes import ask_and_never_read


def test_slow_readers_hold_little_memory_and_lock_nobody_out(dump, aggregator):
    names = [f"{'long-' * 40}{number}" for number in range(1200)]
    pods = (pod(name, on=f"n{number % 150}") for number, name in enumerate(names))
    cluster = dump(*(node(f"n{number}") for number in range(150)), *pods)
    server = aggregator("--from", cluster, "--interval", 5)
    server.json("/api/v1/pools")
    paths = ("/metrics", "/api/v1/workloads")
    assert min(len(server.get(path).data) for path in paths) > 2**20
    before = anonymous_mib(server.process.pid)
    with ExitStack() as stack:
        callers = [
            stack.enter_context(ask_and_never_read(server.url, path)) for path in paths * 100
        ]
        for caller in callers:
            caller.recv(1)
        assert anonymous_mib(server.process.pid) - before < 70
        assert len(server.items("workloads")) == 1200
        assert server.get("/metrics").status == 200
    assert "ASGI" not in server.log


def test_a_silent_prometheus_blocks_neither_other_pages_nor_the_end(dump, aggregator):
    with socket.create_server(("127.0.0.1", 0)) as silent, ExitStack() as stack:
        silent.settimeout(30)
        config = f"prometheus: {{url: 'http://127.0.0.1:{silent.getsockname()[1]}'}}"
        server = aggregator("--from", dump(node()), config=config)
        for days in (1, 2):
            stack.enter_context(ask_and_never_read(server.url, f"/report?since={days}d"))
            stack.enter_context(silent.accept()[0])
        assert server.get("/pools").status == 200
        assert server.stop() == 0
