"""A read-only API server on loopback: paged lists, watches, bookmarks, selectors and reviews."""

import contextlib
import gzip
import json
import re
import secrets
import threading
import time
from collections import deque
from email.message import Message
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from itertools import islice
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl, urlsplit

import msgspec

from gputally.sim.http_server import SimulatedServer
from gputally.sim.manifests import Object
from gputally.sim.reviews import Users
from gputally.sim.store import ObjectKey, Store

_PATH = re.compile(
    r"/(?:api/(?P<core>v1)|apis/(?P<group>[^/]+/[^/]+))"
    r"(?:(?:/namespaces/(?P<namespace>[^/]+))?/(?P<plural>[^/]+))?"
)
_PAGED_LISTS_KEPT = 64
_LAST_BOOKMARK_SECONDS = 2


class ApiServer(SimulatedServer):
    request_queue_size = 128
    bookmark_seconds = 1  # A real API server takes 60.
    gzip_above_bytes = 128 * 2**10

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.store = Store()
        self.users = Users()
        self.token = secrets.token_hex(16)
        self.down = False  # While this is set, every connection is dropped.
        self.forbidden: set[str] = set()  # These are plural resource names.
        self.silent = False  # While this is set, watches stay open and get nothing.
        self.bookmarks = True  # A real server sends none for a kind that does not change.
        self.throttled = 0  # This many requests are still to be answered with 429.
        self.last_headers = Message()
        self.requests: deque[str] = deque(maxlen=10_000)
        self.paged: dict[str, tuple[int, list[Object]]] = {}
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()

    def close(self) -> None:
        self.down = True
        self.shutdown()
        self.server_close()

    def write_kubeconfig(self, path: Path) -> Path:
        """The token goes in a file of its own, as a rotating one would."""
        token_file = path.with_suffix(".token")
        token_file.write_text(self.token)
        server = f"http://127.0.0.1:{self.server_port}"
        config = {
            "apiVersion": "v1",
            "kind": "Config",
            "clusters": [{"name": "simulated", "cluster": {"server": server}}],
            "users": [{"name": "simulated", "user": {"tokenFile": str(token_file)}}],
            "contexts": [
                {"name": "simulated", "context": {"cluster": "simulated", "user": "simulated"}}
            ],
            "current-context": "simulated",
        }
        path.write_text(json.dumps(config))
        return path


class _Selection:
    def __init__(self, path: re.Match[str], query: dict[str, str]) -> None:
        self.api_version = path["core"] or path["group"]
        self.plural = path["plural"]
        self._namespace = path["namespace"]
        self._labels = _selector_terms(query.get("labelSelector", ""))
        self._fields = _selector_terms(query.get("fieldSelector", ""))

    def matches(self, object_key: ObjectKey, item: Object) -> bool:
        return (
            (object_key.api_version, object_key.plural) == (self.api_version, self.plural)
            and self._namespace in (None, object_key.namespace)
            and all(
                term.holds(_field_at(item, "metadata", "labels", term.key)) for term in self._labels
            )
            and all(
                term.holds(_field_at(item, *term.key.split(".")) or "") for term in self._fields
            )
        )


class _SelectorTerm:
    """One of `key=value`, `key==value`, `key!=value`, and for labels `key` and `!key`."""

    def __init__(self, text: str) -> None:
        self._negated = "!" in text
        self.key, equals, value = text.replace("!", "").replace("==", "=").partition("=")
        self._value = value if equals else None

    def holds(self, found: object) -> bool:
        matches = found is not None if self._value is None else found == self._value
        return matches != self._negated


def _selector_terms(selector: str) -> list[_SelectorTerm]:
    return [_SelectorTerm(term) for term in selector.split(",") if term]


def _field_at(item: Any, *path: str) -> Any:
    for key in path:
        item = item.get(key) if isinstance(item, dict) else None
    return item


def _status(code: HTTPStatus, message: str) -> Object:
    return {"kind": "Status", "apiVersion": "v1", "code": code, "message": message}


class _Handler(BaseHTTPRequestHandler):
    server: ApiServer
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True  # Otherwise each short reply takes 40 ms.

    def handle(self) -> None:
        with contextlib.suppress(OSError):
            super().handle()

    def do_GET(self) -> None:
        server = self.server
        if server.down:
            raise ConnectionAbortedError
        server.requests.append(self.path)
        server.last_headers = self.headers
        url = urlsplit(self.path)
        query, path = dict(parse_qsl(url.query)), _PATH.fullmatch(url.path)
        selection = _Selection(path, query) if path else None
        if self.headers.get("Authorization") != f"Bearer {server.token}":
            self._refuse(HTTPStatus.UNAUTHORIZED, "Unauthorized")
        elif server.throttled > 0:
            server.throttled -= 1
            self._refuse(HTTPStatus.TOO_MANY_REQUESTS, "Too many requests, please try again later.")
        elif selection and selection.plural in server.forbidden:
            self._refuse(HTTPStatus.FORBIDDEN, f"{selection.plural} is forbidden")
        elif selection is None or selection.api_version not in server.store.served:
            self._refuse(HTTPStatus.NOT_FOUND, "the server could not find the requested resource")
        elif query.get("watch"):
            self._watch(selection, query)
        else:
            self._list(selection, query)

    def do_POST(self) -> None:
        server, plural = self.server, self.path.rpartition("/")[2]
        if server.down:
            raise ConnectionAbortedError
        server.requests.append(self.path)
        review = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        answer = {
            "tokenreviews": server.users.token_status,
            "subjectaccessreviews": server.users.access_status,
        }.get(plural)
        if self.headers.get("Authorization") != f"Bearer {server.token}":
            self._refuse(HTTPStatus.UNAUTHORIZED, "Unauthorized")
        elif answer is None or plural in server.forbidden:
            self._refuse(HTTPStatus.FORBIDDEN, f"{plural} is forbidden")
        else:
            self._send(HTTPStatus.CREATED, review | {"status": answer(review["spec"])})

    def _refuse(self, code: HTTPStatus, message: str) -> None:
        self._send(code, _status(code, message))

    def _send(self, code: HTTPStatus, body: Object) -> None:
        data = msgspec.json.encode(body)
        self.send_response(code)
        self.send_header("Content-Type", "application/json")
        if code == HTTPStatus.TOO_MANY_REQUESTS:
            self.send_header("Retry-After", "1")
        if len(data) > self.server.gzip_above_bytes and "gzip" in self.headers.get(
            "Accept-Encoding", ""
        ):
            data = gzip.compress(data, 1)
            self.send_header("Content-Encoding", "gzip")
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)

    def _list(self, selection: _Selection, query: dict[str, str]) -> None:
        store, paged = self.server.store, self.server.paged
        with store.changed:
            if "continue" in query:
                version, items = paged.pop(query["continue"], (0, []))
            else:
                version = store.version
                found = [key for key, item in store.objects.items() if selection.matches(key, item)]
                items = [store.objects[key] for key in sorted(found)]
            limit = int(query.get("limit", 0)) or len(items)
            token = secrets.token_hex(8) if items[limit:] else ""
            if token:
                paged[token] = (version, items[limit:])
            if len(paged) > _PAGED_LISTS_KEPT:
                del paged[next(iter(paged))]
        if version < store.oldest_version(selection.api_version, selection.plural):
            self._refuse(HTTPStatus.GONE, "the provided continue parameter is too old")
            return
        metadata = {"resourceVersion": str(version), "continue": token}
        self._send(HTTPStatus.OK, {"metadata": metadata, "items": items[:limit]})

    def _watch(self, selection: _Selection, query: dict[str, str]) -> None:
        store = self.server.store
        self.send_response(HTTPStatus.OK)
        self.send_header("Transfer-Encoding", "chunked")
        self.end_headers()
        seen = int(query.get("resourceVersion") or store.version)
        deadline = time.monotonic() + float(query.get("timeoutSeconds", 1800))
        bookmark_at = self._next_bookmark(deadline)
        while time.monotonic() < deadline:
            with store.changed:
                if seen == store.version:
                    store.changed.wait(min(bookmark_at, deadline) - time.monotonic())
                too_old = seen < store.oldest_version(selection.api_version, selection.plural)
                changes = list(islice(reversed(store.history), max(0, store.version - seen)))[::-1]
                seen = store.version
            while self.server.silent and not self.server.down:
                time.sleep(0.05)
            if self.server.down:
                raise ConnectionAbortedError
            if too_old:  # A real API server also sends this inside a reply of status 200.
                self._event("ERROR", _status(HTTPStatus.GONE, "too old resource version"))
                break
            for change in changes:
                if selection.matches(change.object_key, change.object):
                    self._event(change.type, change.object)
            if time.monotonic() >= bookmark_at:
                bookmark_at = self._next_bookmark(deadline)
                if query.get("allowWatchBookmarks") and self.server.bookmarks:
                    self._event("BOOKMARK", {"metadata": {"resourceVersion": str(seen)}})
        self.wfile.write(b"0\r\n\r\n")

    def _next_bookmark(self, deadline: float) -> float:
        """A real API server also sends one just before a watch ends, for the next to start from."""
        now, last = time.monotonic(), deadline - _LAST_BOOKMARK_SECONDS
        usual = now + self.server.bookmark_seconds
        return min(usual, last) if last > now else usual

    def _event(self, kind: str, item: Object) -> None:
        data = json.dumps({"type": kind, "object": item}, default=str).encode() + b"\n"
        self.wfile.write(b"%x\r\n%s\r\n" % (len(data), data))

    def log_message(self, format: str, *args: Any) -> None:
        """Nothing is logged, since the server keeps its `requests`."""
