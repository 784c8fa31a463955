"""A listening socket that always has room for a new caller."""

import contextlib
import socket
import ssl
from collections import Counter
from typing import Any

MOST_REQUEST_BYTES = 64 * 2**10  # This leaves room for an authenticating proxy's cookies.


class Listener(socket.socket):
    """Makes room when it is full, by ending the oldest connection of the host that has the most.

    Callers that send or read slowly, or never, thus cannot lock a scrape out.
    """

    def __init__(self, plain: socket.socket, most: int, tls: ssl.SSLContext | None = None) -> None:
        """With `tls`, the handshake is left to the thread that first reads the connection."""
        super().__init__(fileno=plain.detach())
        self._max_connections, self._tls = most, tls
        self._open: list[tuple[socket.socket, str]] = []

    def accept(self) -> tuple[socket.socket, Any]:
        connection, address = super().accept()
        if self._tls:
            connection = self._tls.wrap_socket(connection, True, do_handshake_on_connect=False)
        self._open = [(other, host) for other, host in self._open if other.fileno() >= 0]
        if len(self._open) >= self._max_connections:
            [(busiest, _)] = Counter(host for _, host in self._open).most_common(1)
            oldest = next(other for other, host in self._open if host == busiest)
            self._open.remove((oldest, busiest))
            # This bypasses the TLS layer, which another thread may be using. That thread then
            # closes the socket.
            with contextlib.suppress(OSError):
                socket.socket.shutdown(oldest, socket.SHUT_RDWR)
        self._open.append((connection, address[0]))
        return connection, address
