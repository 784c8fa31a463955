"""A listening socket that always has room for a new caller."""

import contextlib
import socket
import ssl
from collections import Counter
from typing import Any

MOST_REQUEST_BYTES = 64 * 2**10  # room for an authenticating proxy's cookies


class Listener(socket.socket):
    """When it is full, the oldest connection of the address that has the most is ended.

    So callers that send or read slowly, or never, cannot lock a scrape out.
    """

    def __init__(self, plain: socket.socket, most: int, tls: ssl.SSLContext | None = None) -> None:
        """With `tls`, whoever reads a connection first makes its handshake."""
        super().__init__(fileno=plain.detach())
        self._most, self._tls = most, tls
        self._open: list[tuple[socket.socket, str]] = []

    def accept(self) -> tuple[socket.socket, Any]:
        connection, address = super().accept()
        if self._tls:
            connection = self._tls.wrap_socket(connection, True, do_handshake_on_connect=False)
        self._open = [each for each in self._open if each[0].fileno() >= 0]
        if len(self._open) >= self._most:
            [(busiest, _)] = Counter(host for _, host in self._open).most_common(1)
            oldest = next(each for each in self._open if each[1] == busiest)
            self._open.remove(oldest)
            # Below any TLS layer, which another thread may be using. Its owner then closes it.
            with contextlib.suppress(OSError):
                socket.socket.shutdown(oldest[0], socket.SHUT_RDWR)
        self._open.append((connection, address[0]))
        return connection, address
