"""Keeps a local copy of one kind of object, by listing it and then watching it."""

import logging
import math
import random
import threading
import time
from collections.abc import Callable
from http import HTTPStatus
from typing import Generic

import msgspec
from msgspec import Struct

from gputally.kube.client import ApiClient, ApiError, ApiStatus, StreamTimeoutError
from gputally.kube.clock import steady_time
from gputally.kube.kinds import MALFORMED, Kind, Listing, Shape, Value, read_header
from gputally.kube.ordered import SortedObjects

log = logging.getLogger(__name__)

PAGE_SIZE = 500
# A list whose `continue` token expires starts again with larger pages, to end sooner.
_PAGE_SIZES = (PAGE_SIZE, 4 * PAGE_SIZE, 16 * PAGE_SIZE)
_LIST_SECONDS = 60
_LONGEST_WATCH_SECONDS = 60
_JUST_HEARD_SECONDS = 2  # An age below this reads as 0, while nothing has failed.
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
        self,
        client: ApiClient,
        kind: Kind[Value],
        scope: WatchScope,
        recheck_seconds: float,
        max_age: Callable[[], float] = lambda: math.inf,
    ) -> None:
        """A healthy server is made to say something before the copy is `max_age` seconds old."""
        self._max_age = max_age
        self._client = client
        self._kind = kind
        self._scope = scope
        self._recheck_seconds = recheck_seconds
        self._lock = threading.Lock()
        self._stopping = threading.Event()
        self._objects: SortedObjects[Value] = SortedObjects()
        self._path = ""  # This is empty while the kind is not served.
        self._resource_version = ""  # The next watch starts here. It is empty when a list is due.
        self._heard_at: float | None = None  # This is from `steady_time`.
        self._last_watch_was_silent = False
        self._problem = ""
        self._forbidden = False
        self._malformed = 0
        self.attempted = threading.Event()

    def start(self) -> "Watcher[Value]":
        threading.Thread(target=self._run, name=self._kind.resource, daemon=True).start()
        return self

    def stop(self) -> None:
        self._stopping.set()

    def listing(self) -> Listing[Value]:
        with self._lock:
            return Listing(
                items=self._objects.in_order(),
                age=self._age(),
                served=bool(self._path) or self._heard_at is None,
                problem=self._problem,
                malformed=self._malformed,
                forbidden=self._forbidden and bool(self._problem),
            )

    def _age(self) -> float | None:
        if self._heard_at is None:
            return None
        age = steady_time() - self._heard_at
        # A kind that is not served has no watch to hear from.
        is_current = not self._problem and (age < _JUST_HEARD_SECONDS or not self._path)
        return 0.0 if is_current else age

    def list_once(self) -> None:
        try:
            self._list()
        except ApiError as error:
            self._problem, self._forbidden = str(error), _is_forbidden(error)

    def _run(self) -> None:
        delay = _FIRST_RETRY_SECONDS
        while not self._stopping.is_set():
            began = time.monotonic()
            try:
                self._sync()
                delay = _FIRST_RETRY_SECONDS
                continue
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
        # 504 is "too large resource version", from a server restored from a backup.
        if status in (None, HTTPStatus.GONE, HTTPStatus.NOT_FOUND, HTTPStatus.GATEWAY_TIMEOUT):
            self._resource_version = ""
        if status not in (HTTPStatus.GONE, HTTPStatus.NOT_FOUND) or self._heard_at is None:
            if not self._problem:
                log.warning("cannot watch %s: %r", self._kind.resource, str(error))
            self._problem = str(error) or type(error).__name__
            self._forbidden = _is_forbidden(error)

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
        for size in _PAGE_SIZES[:-1]:
            try:
                return self._read_pages_of(path, size)
            except ApiError as error:
                if error.status != HTTPStatus.GONE:
                    raise
        return self._read_pages_of(path, _PAGE_SIZES[-1])

    def _read_pages_of(self, path: str, size: int) -> tuple[SortedObjects[Value], str]:
        objects: SortedObjects[Value] = SortedObjects()
        next_page = ""
        while True:
            query = self._query() | {"limit": str(size), "continue": next_page}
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
            self._mark_heard()

    def _watch_seconds(self) -> int:
        """A kind that does not change gets no bookmark, so its sign of life is the watch's end."""
        half_of_what_is_left = (self._max_age() - (self._age() or 0)) / 2
        longest = min(half_of_what_is_left, _LONGEST_WATCH_SECONDS)
        return max(1, int(longest * random.uniform(0.75, 1)))

    def _watch(self) -> None:
        seconds = self._watch_seconds()
        query = self._query() | {
            "watch": "true",
            "allowWatchBookmarks": "true",
            "resourceVersion": self._resource_version,
            "timeoutSeconds": str(seconds),
        }
        patience = 1.2 * seconds + 2
        began, heard_before = time.monotonic(), self._heard_at
        try:
            with self._client.stream(self._path, query, patience) as lines:
                for line in lines:
                    if self._stopping.is_set():
                        return
                    self._apply(msgspec.json.decode(line, type=_WatchEvent))
        except StreamTimeoutError:
            # One silence may be a dead connection. After two, only a list can tell what changed.
            if self._last_watch_was_silent:
                self._resource_version = ""
            self._last_watch_was_silent = True
            raise ApiError(
                0, f"the API server accepted the watch, and sent nothing for {patience:.0f} s"
            ) from None
        self._after_watch(seconds, time.monotonic() - began, self._heard_at != heard_before)

    def _after_watch(self, asked: int, lasted: float, had_events: bool) -> None:
        """Judges a watch that the server ended in good order."""
        if lasted >= 0.9 * asked:
            self._mark_heard()
        elif not had_events:
            # A proxy may cut a watch short, and the next one can go on from the same version.
            if self._last_watch_was_silent or lasted < _JUST_HEARD_SECONDS:
                self._resource_version = ""
            self._last_watch_was_silent = True
            if lasted < _JUST_HEARD_SECONDS:
                raise ApiError(0, "the API server ended the watch at once")
        elif lasted < _JUST_HEARD_SECONDS:
            self._stopping.wait(1)

    def _mark_heard(self) -> None:
        if self._problem and self._heard_at is not None:
            log.info("watching %s again", self._kind.resource)
        self._heard_at, self._problem, self._last_watch_was_silent = steady_time(), "", False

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
            self._mark_heard()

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
