"""Serves what the last collection cycle left over HTTP. It never reads a source itself."""

import logging
import socket
import sys
from http import HTTPStatus
from http.client import LineTooLong
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from io import BufferedIOBase
from typing import Any

from gputally.access.listener import MOST_REQUEST_BYTES, Listener
from gputally.access.server import Guard
from gputally.access.tokens import CHALLENGE, REFUSAL
from gputally.model.report_updates import encode_reply
from gputally.node.exporter import Exporter
from gputally.node.landing_page import landing_page

log = logging.getLogger(__name__)

_TEXT = {"Content-Type": "text/plain; charset=utf-8"}
_MOST_CONNECTIONS = 64  # each has a thread


class NodeServer(ThreadingHTTPServer):
    def __init__(self, listener: socket.socket, exporter: Exporter, guard: Guard) -> None:
        super().__init__(listener.getsockname(), _NodeRequestHandler, bind_and_activate=False)
        self.socket.close()
        self.socket = Listener(listener, _MOST_CONNECTIONS, guard.tls)
        self.exporter, self.guard = exporter, guard

    def handle_error(self, request: Any, client_address: Any) -> None:
        if not isinstance(sys.exception(), OSError):  # a client that hangs up is no fault of ours
            log.exception("a request failed")


class _LimitedHeaderReader:
    """Reads a request's headers. The library alone would take 6 MiB of them."""

    def __init__(self, file: BufferedIOBase) -> None:
        self._file, self._left = file, MOST_REQUEST_BYTES

    def readline(self, most: int) -> bytes:
        line = self._file.readline(min(most, self._left + 1))
        self._left -= len(line)
        if self._left < 0:
            raise LineTooLong("headers")
        return line


class _NodeRequestHandler(BaseHTTPRequestHandler):
    server: NodeServer
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    timeout = 90  # longer than a scrape interval, so that connections are reused

    def parse_request(self) -> bool:
        whole = self.rfile
        self.rfile = _LimitedHeaderReader(whole)  # type: ignore[assignment]
        try:
            return super().parse_request()
        finally:
            self.rfile = whole

    def do_GET(self) -> None:
        status, headers, body = self._route(*self.path.partition("?")[::2])
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(body)

    do_HEAD = do_GET

    def _route(self, path: str, query: str) -> tuple[HTTPStatus, dict[str, str], bytes]:
        if self.headers.get("Content-Length", "0") != "0" or "Transfer-Encoding" in self.headers:
            closing = _TEXT | {"Connection": "close"}
            return HTTPStatus.REQUEST_ENTITY_TOO_LARGE, closing, b"no route takes a body\n"
        if not self.server.guard.admits(path, self.headers.get("Authorization", "")):
            return HTTPStatus.UNAUTHORIZED, _TEXT | CHALLENGE, REFUSAL
        exporter = self.server.exporter
        snapshot = exporter.current()
        if path == "/metrics":
            accept, encodings = (
                self.headers.get(name, "") for name in ("Accept", "Accept-Encoding")
            )
            return HTTPStatus.OK, *exporter.metrics().negotiate(accept, encodings)
        if path == "/":
            page = landing_page(snapshot.report if snapshot else None)
            return HTTPStatus.OK, {"Content-Type": "text/html; charset=utf-8"}, page.encode()
        if path not in ("/healthz", "/readyz", "/api/v1/node"):
            return HTTPStatus.NOT_FOUND, _TEXT, b"not found\n"
        # A sick card or a missing driver fails neither probe: a restart would cure nothing.
        if exporter.stalled or (snapshot is None and path != "/healthz"):
            return HTTPStatus.SERVICE_UNAVAILABLE, _TEXT, b"there is no current reading\n"
        if snapshot and path == "/api/v1/node":
            body = encode_reply(snapshot.report, query)
            return HTTPStatus.OK, {"Content-Type": "application/json"}, body
        return HTTPStatus.OK, _TEXT, b"ok\n"

    def log_message(self, format: str, *args: Any) -> None:
        """Scrapes are not logged."""
