"""One list-and-watch for every kind."""

import logging
import random
import threading
import time
from http import HTTPStatus
from typing import Generic

import msgspec
from msgspec import Struct

from gputally.kube.client import ApiClient, ApiError, ApiStatus, SilenceError
from gputally.kube.kinds import MALFORMED, Kind, Listing, Shape, Value, read_header
from gputally.kube.ordered import Ordered

log = logging.getLogger(__name__)

PAGE_SIZE = 500
_LIST_SECONDS = 60
_WATCH_SECONDS = 300
# Bookmarks come about once a minute, so a longer silence may be a dead connection.
_SILENCE_SECONDS = 75
_SETTLING_SECONDS = 2
_FIRST_RETRY_SECONDS = 0.25
_LONGEST_RETRY_SECONDS = 10


class WatchScope(Struct, frozen=True):
    namespace: str = ""
    labels: str = ""
    fields: str = ""


EVERYWHERE = WatchScope()


class _ListMetadata(Shape, frozen=True):
    resource_version: str = ""
    next_page: str = msgspec.field(name="continue", default="")


class _Page(Shape, frozen=True):
    metadata: _ListMetadata
    items: list[msgspec.Raw] | None = None


class _Event(Struct):
    type: str
    object: msgspec.Raw


class Watcher(Generic[Value]):
    """Keeps a copy of one kind. Readers see a whole list or the one before it, never a part."""

    def __init__(
        self, client: ApiClient, kind: Kind[Value], scope: WatchScope, recheck_seconds: float
    ) -> None:
        self._client = client
        self._kind = kind
        self._scope = scope
        self._recheck_seconds = recheck_seconds
        self._lock = threading.Lock()
        self._stopping = threading.Event()
        self._objects: Ordered[Value] = Ordered()
        self._path = ""  # empty while the kind is not served
        self._version = ""  # the resource version to watch from; empty when a list is due
        self._heard_at: float | None = None
        self._following = False
        self._opened_at: float | None = None
        self._problem = ""
        self._malformed = 0
        self.attempted = threading.Event()

    def start(self) -> "Watcher[Value]":
        threading.Thread(target=self._run, name=self._kind.resource, daemon=True).start()
        return self

    def stop(self) -> None:
        self._stopping.set()

    def listing(self) -> Listing[Value]:
        with self._lock:
            if self._settled() and not self._following:
                self._confirm()
            return Listing(
                items=self._objects.in_order(),
                current_at=time.time() if self._following else self._heard_at,
                served=bool(self._path) or self._heard_at is None,
                problem=self._problem,
                malformed=self._malformed,
            )

    def list_once(self) -> None:
        try:
            self._list()
        except ApiError as error:
            self._problem = str(error)

    def _run(self) -> None:
        delay = _FIRST_RETRY_SECONDS
        while not self._stopping.is_set():
            began = time.monotonic()
            try:
                self._sync()
            except SilenceError:
                self._following = False
            except Exception as error:  # whatever it was, a dead thread would freeze the view
                self._note_failure(error)
            self.attempted.set()
            if time.monotonic() - began > _LONGEST_RETRY_SECONDS:
                delay = _FIRST_RETRY_SECONDS
            self._stopping.wait(delay * random.uniform(0.5, 1))
            delay = min(delay * 2, _LONGEST_RETRY_SECONDS if self._problem else 2)

    def _sync(self) -> None:
        if not self._version:
            self._list()
            self.attempted.set()
        if self._path:
            self._watch()
        else:
            self._stopping.wait(self._recheck_seconds)

    def _note_failure(self, error: Exception) -> None:
        status = error.status if isinstance(error, ApiError) else None
        with self._lock:
            if self._following:
                self._heard_at, self._following = time.time(), False
        # 504 is "too large resource version", from a server restored from a backup.
        if status in (None, HTTPStatus.GONE, HTTPStatus.NOT_FOUND, HTTPStatus.GATEWAY_TIMEOUT):
            self._version = ""
        if status not in (HTTPStatus.GONE, HTTPStatus.NOT_FOUND) or self._heard_at is None:
            if not self._problem:
                log.warning("cannot watch %s: %r", self._kind.resource, str(error))
            self._problem = str(error) or type(error).__name__

    def _query(self) -> dict[str, str]:
        return {"labelSelector": self._scope.labels, "fieldSelector": self._scope.fields}

    def _list(self) -> None:
        kind = self._kind
        for version in kind.versions:
            path = kind.path(version, self._scope.namespace)
            try:
                self._replace(path, *self._read_pages(path))
                return
            except ApiError as error:
                if not (kind.optional and self._client.lacks(kind.api_path(version), error)):
                    raise
        self._replace("", Ordered(), "")

    def _read_pages(self, path: str) -> tuple[Ordered[Value], str]:
        objects: Ordered[Value] = Ordered()
        next_page = ""
        while True:
            query = self._query() | {"limit": str(PAGE_SIZE), "continue": next_page}
            try:
                page = msgspec.json.decode(self._client.get(path, query, _LIST_SECONDS), type=_Page)
            except MALFORMED as error:
                raise ApiError(0, f"the reply for {path} is not a list: {error}") from None
            for raw in page.items or ():
                self._store(objects, raw)
            next_page = page.metadata.next_page
            if not next_page:
                return objects, page.metadata.resource_version

    def _replace(self, path: str, objects: Ordered[Value], version: str) -> None:
        with self._lock:
            self._path, self._objects, self._version = path, objects, version
            self._heard_at, self._following, self._problem = time.time(), True, ""

    def _watch(self) -> None:
        query = self._query() | {
            "watch": "true",
            "allowWatchBookmarks": "true",
            "resourceVersion": self._version,
            "timeoutSeconds": str(random.randint(_WATCH_SECONDS, 2 * _WATCH_SECONDS)),
        }
        with self._client.stream(self._path, query, _SILENCE_SECONDS) as lines:
            # A server can accept a watch and then send nothing: that must not count as current.
            self._opened_at = time.monotonic()
            try:
                for line in lines:
                    if self._stopping.is_set():
                        return
                    self._apply(msgspec.json.decode(line, type=_Event))
            finally:
                lasted, self._opened_at = self._settled(), None
        if lasted:
            self._confirm()
        elif self._version == query["resourceVersion"]:
            self._version = ""
            raise ApiError(0, "the API server ended the watch at once")

    def _settled(self) -> bool:
        opened = self._opened_at
        return opened is not None and time.monotonic() - opened > _SETTLING_SECONDS

    def _confirm(self) -> None:
        if self._problem:
            log.info("watching %s again", self._kind.resource)
        self._heard_at, self._following, self._problem = time.time(), True, ""

    def _apply(self, event: _Event) -> None:
        if event.type == "ERROR":
            status, self._version = msgspec.json.decode(event.object, type=ApiStatus), ""
            raise ApiError(status.code, f"the API server ended the watch: {status.message}")
        header = read_header(event.object)
        with self._lock:
            if event.type == "DELETED":
                self._objects.put(header.key, None)
            elif event.type != "BOOKMARK":
                self._store(self._objects, event.object)
            self._version = header.metadata.resource_version or self._version
            self._confirm()

    def _store(self, objects: Ordered[Value], raw: msgspec.Raw) -> None:
        key = ("", "")
        try:
            key = read_header(raw).key
            value = self._kind.decode(raw)
        except MALFORMED as error:
            log.warning("skipped %s %r: %r", self._kind.name, "/".join(key), str(error))
            self._malformed += 1
            value = None
        objects.put(key, value)
