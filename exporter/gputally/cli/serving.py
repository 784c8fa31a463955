"""What the long-running commands share: an address and signals."""

import os
import signal
import socket
import threading

from gputally.model.errors import UserError


def stop_on_signals() -> threading.Event:
    stop = threading.Event()
    for number in (signal.SIGTERM, signal.SIGINT):
        # Set from another thread: the handler may interrupt one that holds the event's lock.
        signal.signal(number, lambda *_: threading.Thread(target=stop.set).start())
    return stop


def listen(address: str) -> socket.socket:
    host, colon, port = address.rpartition(":")
    if not (colon and port.isascii() and port.isdigit() and int(port) < 2**16):
        raise UserError(f"--listen needs HOST:PORT or :PORT, not {address!r}")
    host = host.removeprefix("[").removesuffix("]")
    dual_stack = not host and socket.has_dualstack_ipv6()
    family = socket.AF_INET6 if dual_stack or ":" in host else socket.AF_INET
    try:
        return socket.create_server(
            (host, int(port)), family=family, backlog=128, dualstack_ipv6=dual_stack
        )
    except (OSError, TypeError) as error:
        code = getattr(error, "errno", None) or 0
        cause = os.strerror(code) if code > 0 else "that is not an address of this machine"
        raise UserError(
            f"cannot listen on {address}: {cause}. Choose another with --listen"
        ) from None


def url_of(listener: socket.socket, tls: bool = False) -> str:
    host, port = listener.getsockname()[:2]
    host = {"::": "localhost", "0.0.0.0": "localhost"}.get(
        host, f"[{host}]" if ":" in host else host
    )
    scheme = "https" if tls else "http"
    return f"{scheme}://{host}:{port}"
