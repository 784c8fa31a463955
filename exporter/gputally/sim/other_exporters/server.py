"""Serves one node's simulated scrapes, and builds the EndpointSlice by which it is found."""

import threading
from collections.abc import Callable
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from typing import Any

from gputally.sim.http_server import SimulatedServer
from gputally.sim.manifests import Object
from gputally.sim.objects import endpoint_slice

_USUAL_SERVICES = {
    "dcgm-exporter": ("gpu-operator", "nvidia-dcgm-exporter"),
    "npu-exporter": ("npu-exporter", "npu-exporter"),
    "device-metrics-exporter": ("kube-amd-gpu", "default-metrics-exporter"),
}


class ScrapeServer(SimulatedServer):
    def __init__(
        self, text: Callable[[], str], address: tuple[str, int] = ("127.0.0.1", 0)
    ) -> None:
        super().__init__(address, _ScrapeHandler)
        self.text = text
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()

    def close(self) -> None:
        self.shutdown()
        self.server_close()


class _ScrapeHandler(BaseHTTPRequestHandler):
    server: ScrapeServer

    def do_GET(self) -> None:
        if self.path != "/metrics":
            self.send_error(HTTPStatus.NOT_FOUND)
            return
        body = self.server.text().encode()
        self.send_response(HTTPStatus.OK)
        self.send_header("Content-Type", "text/plain; version=0.0.4; charset=utf-8")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, format: str, *args: Any) -> None:
        pass


def usual_endpoint_slice(exporter: str, node: str, port: int) -> Object:
    return endpoint_slice(node, port, *_USUAL_SERVICES[exporter])
