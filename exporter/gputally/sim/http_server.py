"""The base of the simulation's HTTP servers."""

import sys
from http.server import ThreadingHTTPServer
from typing import Any


class SimulatedServer(ThreadingHTTPServer):
    def handle_error(self, request: Any, client_address: Any) -> None:
        """A client can hang up in the middle of a reply, as the aggregator does when it stops."""
        if not isinstance(sys.exception(), ConnectionError):
            super().handle_error(request, client_address)
