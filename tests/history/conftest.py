import json
import shutil
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from gputally.history.client import PASSWORD_VARIABLE, TOKEN_VARIABLE
from tests.support.history import record_day, scrape_day
from tests.support.prometheus import Prometheus


@pytest.fixture(autouse=True)
def no_credentials_or_proxy(monkeypatch):
    for name in (TOKEN_VARIABLE, PASSWORD_VARIABLE, "HTTPS_PROXY", "https_proxy"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture(scope="session")
def folder(tmp_path_factory):
    """Tests that use the simulated day go in the xdist group `history-day`, to build it once."""
    folder = tmp_path_factory.mktemp("history")
    scrape_day(folder / "day")
    shutil.copytree(folder / "day", folder / "no-rules")
    record_day(folder / "day")
    return folder


@pytest.fixture(scope="module")
def url(folder):
    with Prometheus(folder / "day") as server:
        yield server.url


@pytest.fixture
def front():
    """Starts HTTP servers. `answer(request)` gives a status, a body and perhaps headers."""
    servers = []

    def start(answer, tls=None):
        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                server.requests.append(self)
                if (reply := answer(self)) is None:
                    return
                status, body, *headers = reply
                body = body if isinstance(body, bytes) else json.dumps(body).encode()
                self.send_response(status)
                for header in [*headers, ("Content-Length", len(body))]:
                    self.send_header(*header)
                self.end_headers()
                self.wfile.write(body)

            def log_message(self, *_):
                pass

        server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        server.requests = []
        server.url = f"{'https' if tls else 'http'}://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        servers.append(server)
        return server

    yield start
    for server in servers:
        server.shutdown()
        server.server_close()
