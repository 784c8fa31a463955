"""A proxy on loopback, for HTTP and SOCKS 5, that leads to one port whatever it is asked for."""

import contextlib
import socket
import socketserver
import threading


class _Handler(socketserver.BaseRequestHandler):
    def handle(self):
        client = self.request
        with (
            contextlib.suppress(OSError),
            socket.create_connection(("127.0.0.1", self.server.target_port)) as target,
        ):
            first = client.recv(2**16)
            if first.startswith(b"\x05"):
                client.sendall(b"\x05\x00")
                self.server.asked.append(client.recv(2**16))
                client.sendall(b"\x05\x00\x00\x01" + bytes(6))
            elif first.startswith(b"CONNECT"):
                self.server.asked.append(first)
                client.sendall(b"HTTP/1.1 200 OK\r\n\r\n")
            else:
                self.server.asked.append(first)
                target.sendall(first)
            threading.Thread(target=_copy, args=(client, target), daemon=True).start()
            _copy(target, client)


def _copy(source, sink):
    with contextlib.suppress(OSError):
        while data := source.recv(2**16):
            sink.sendall(data)
        sink.shutdown(socket.SHUT_WR)


@contextlib.contextmanager
def proxy_to(port):
    """`asked` has the request that opened each connection."""
    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), _Handler, False) as server:
        server.daemon_threads, server.request_queue_size = True, 128
        server.server_bind()
        server.server_activate()
        server.target_port, server.asked = port, []
        server.address = f"127.0.0.1:{server.server_address[1]}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
