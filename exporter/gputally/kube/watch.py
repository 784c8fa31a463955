"""Keeps a local copy of one kind of object, by listing it and then watching it."""

import logging
import random
import threading
import time
from http import HTTPStatus
from typing import Generic

import msgspec
from msgspec import Struct

from gputally.kube.client import ApiClient, ApiError, ApiStatus, StreamTimeoutError
from gputally.kube.kinds import MALFORMED, Kind, Listing, Shape, Value, read_header
from gputally.kube.ordered import SortedObjects

log = logging.getLogger(__name__)

PAGE_SIZE = 500
_LIST_SECONDS = 60
_WATCH_SECONDS = 300
# Bookmarks come about once a minute, so a longer silence may be a dead connection.
_SILENCE_SECONDS = 75
_MIN_WATCH_SECONDS = 2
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


class _ListPage(Shape, frozen=True):
    metadata: _ListMetadata
    items: list[msgspec.Raw] | None = None


class _WatchEvent(Struct):
    type: str
    object: msgspec.Raw


def _is_forbidden(error: Exception) -> bool:
    return isinstance(error, ApiError) and error.status == HTTPStatus.FORBIDDEN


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
        self._objects: SortedObjects[Value] = SortedObjects()
        self._path = ""  # This is empty while the kind is not served.
        self._resource_version = ""  # The next watch starts here. It is empty when a list is due.
        self._last_current_at: float | None = None
        self._is_current = False
        self._watch_opened_at: float | None = None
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
            if self._watch_has_lasted() and not self._is_current:
                self._mark_current()
            return Listing(
                items=self._objects.in_order(),
                current_at=time.time() if self._is_current else self._last_current_at,
                served=bool(self._path) or self._last_current_at is None,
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
            except StreamTimeoutError:
                self._is_current = False
            # Any error is caught, since a dead thread would freeze the view.
            except Exception as error:
                self._note_failure(error)
                # An older role can stay for months, and each refusal is a line in the audit log.
                if self._kind.supplementary and _is_forbidden(error):
                    self.attempted.set()
                    self._stopping.wait(self._recheck_seconds)
            self.attempted.set()
            if time.monotonic() - began > _LONGEST_RETRY_SECONDS:
                delay = _FIRST_RETRY_SECONDS
            self._stopping.wait(delay * random.uniform(0.5, 1))
            delay = min(delay * 2, _LONGEST_RETRY_SECONDS if self._problem else 2)

    def _sync(self) -> None:
        if not self._resource_version:
            self._list()
            self.attempted.set()
        if self._path:
            self._watch()
        else:
            self._stopping.wait(self._recheck_seconds)

    def _note_failure(self, error: Exception) -> None:
        status = error.status if isinstance(error, ApiError) else None
        with self._lock:
            if self._is_current:
                self._last_current_at, self._is_current = time.time(), False
        # 504 is "too large resource version", from a server restored from a backup.
        if status in (None, HTTPStatus.GONE, HTTPStatus.NOT_FOUND, HTTPStatus.GATEWAY_TIMEOUT):
            self._resource_version = ""
        if status not in (HTTPStatus.GONE, HTTPStatus.NOT_FOUND) or self._last_current_at is None:
            if not self._problem:
                log.warning("cannot watch %s: %r", self._kind.resource, str(error))
            self._problem = str(error) or type(error).__name__

    def _query(self) -> dict[str, str]:
        return {
            "labelSelector": ",".join(
                filter(None, (self._kind.label_selector, self._scope.labels))
            ),
            "fieldSelector": ",".join(
                filter(None, (self._kind.field_selector, self._scope.fields))
            ),
        }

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
        self._replace("", SortedObjects(), "")

    def _read_pages(self, path: str) -> tuple[SortedObjects[Value], str]:
        objects: SortedObjects[Value] = SortedObjects()
        next_page = ""
        while True:
            query = self._query() | {"limit": str(PAGE_SIZE), "continue": next_page}
            try:
                page = msgspec.json.decode(
                    self._client.get(path, query, _LIST_SECONDS), type=_ListPage
                )
            except MALFORMED as error:
                raise ApiError(0, f"the reply for {path} is not a list: {error}") from None
            for raw in page.items or ():
                self._store(objects, raw)
            next_page = page.metadata.next_page
            if not next_page:
                return objects, page.metadata.resource_version

    def _replace(self, path: str, objects: SortedObjects[Value], version: str) -> None:
        with self._lock:
            self._path, self._objects, self._resource_version = path, objects, version
            self._last_current_at, self._is_current, self._problem = time.time(), True, ""

    def _watch(self) -> None:
        query = self._query() | {
            "watch": "true",
            "allowWatchBookmarks": "true",
            "resourceVersion": self._resource_version,
            "timeoutSeconds": str(random.randint(_WATCH_SECONDS, 2 * _WATCH_SECONDS)),
        }
        with self._client.stream(self._path, query, _SILENCE_SECONDS) as lines:
            # A server can accept a watch and then send nothing: that must not count as current.
            self._watch_opened_at = time.monotonic()
            try:
                for line in lines:
                    if self._stopping.is_set():
                        return
                    self._apply(msgspec.json.decode(line, type=_WatchEvent))
            finally:
                lasted, self._watch_opened_at = self._watch_has_lasted(), None
        if lasted:
            self._mark_current()
        elif self._resource_version == query["resourceVersion"]:
            self._resource_version = ""
            raise ApiError(0, "the API server ended the watch at once")

    def _watch_has_lasted(self) -> bool:
        opened = self._watch_opened_at
        return opened is not None and time.monotonic() - opened > _MIN_WATCH_SECONDS

    def _mark_current(self) -> None:
        if self._problem:
            log.info("watching %s again", self._kind.resource)
        self._last_current_at, self._is_current, self._problem = time.time(), True, ""

    def _apply(self, event: _WatchEvent) -> None:
        if event.type == "ERROR":
            status, self._resource_version = msgspec.json.decode(event.object, type=ApiStatus), ""
            raise ApiError(status.code, f"the API server ended the watch: {status.message}")
        header = read_header(event.object)
        with self._lock:
            if event.type == "DELETED":
                self._objects.put(header.key, None)
            elif event.type != "BOOKMARK":
                self._store(self._objects, event.object)
            self._resource_version = header.metadata.resource_version or self._resource_version
            self._mark_current()

    def _store(self, objects: SortedObjects[Value], raw: msgspec.Raw) -> None:
        key = ("", "")
        try:
            key = read_header(raw).key
            value = self._kind.decode(raw)
        except MALFORMED as error:
            log.warning("skipped %s %r: %r", self._kind.name, "/".join(key), str(error))
            self._malformed += 1
            value = None
        objects.put(key, value)
