"""Read-only requests to the API server."""

import os
import random
import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from http import HTTPStatus
from pathlib import Path
from typing import Any

import msgspec
import urllib3

from gputally import __version__
from gputally.kube.credentials import find_endpoint
from gputally.kube.overrides import read_overrides
from gputally.model.errors import UserError

_CONNECT_SECONDS = 5
_DISCOVERY_SECONDS = 30
_MOST_RETRIES = 10  # kubectl makes as many.
_LONGEST_PAUSE_SECONDS = 60


class ApiError(Exception):
    """A request failed. `status` is 0 when there was no reply."""

    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status


class StreamTimeoutError(ApiError):
    """An open stream sent nothing for the whole of its read timeout."""


class ApiStatus(msgspec.Struct):
    code: int = 0
    message: str = ""


class ApiClient:
    def __init__(self, kubeconfig: Path | None) -> None:
        self._kubeconfig = kubeconfig
        self._lock = threading.Lock()
        self._endpoint = find_endpoint(kubeconfig)
        self._timeout = read_overrides(os.environ).timeout_seconds

    @property
    def namespace(self) -> str:
        """That of the kubeconfig's context or of the pod, or empty if it names none."""
        return self._endpoint.namespace

    def get(self, path: str, query: Mapping[str, str], timeout: float) -> bytes:
        with self._request(path, query, self._timeout or timeout) as response:
            return response.read()

    def post(self, path: str, body: bytes, timeout: float) -> bytes:
        """For reviews, which store nothing. A caller waits, so a busy server is not asked again."""
        with self._request(path, {}, timeout, body) as response:
            return response.read()

    def lacks(self, group_path: str, error: ApiError) -> bool:
        """Tells whether a list failed because the server does not have its kind."""
        if error.status != HTTPStatus.FORBIDDEN:
            return error.status == HTTPStatus.NOT_FOUND
        # RBAC also refuses a kind that does not exist. Discovery, which is open to all, tells the
        # two cases apart.
        try:
            self.get(group_path, {}, _DISCOVERY_SECONDS)
        except ApiError as discovery:
            return discovery.status == HTTPStatus.NOT_FOUND
        return False

    @contextmanager
    def stream(self, path: str, query: Mapping[str, str], timeout: float) -> Iterator[Any]:
        """Yields the lines of a reply as they arrive, once the server has accepted the request."""
        with self._request(path, query, timeout) as response:
            yield _lines(response)

    @contextmanager
    def _request(
        self, path: str, query: Mapping[str, str], timeout: float, body: bytes | None = None
    ) -> Iterator[urllib3.BaseHTTPResponse]:
        response = None
        try:
            response = self._send(path, query, timeout, body)
            if response.status == HTTPStatus.UNAUTHORIZED:
                response.close()
                self._reload_credentials()
                response = self._send(path, query, timeout, body)
            for _ in range(0 if body else _MOST_RETRIES):
                if (pause := _pause_asked_for(response)) is None:
                    break
                response.close()
                response.release_conn()
                # Every node's exporter may have been turned away in the same moment.
                time.sleep(pause * random.uniform(1, 1.25))
                response = self._send(path, query, timeout, body)
            if response.status not in (HTTPStatus.OK, HTTPStatus.CREATED):
                raise ApiError(response.status, _error_message(response))
            yield response
        except (urllib3.exceptions.HTTPError, OSError) as error:
            silent = response is not None and isinstance(error, urllib3.exceptions.ReadTimeoutError)
            cause = error.__cause__ or error
            raise (StreamTimeoutError if silent else ApiError)(
                0, f"cannot reach the API server at {self._endpoint.host}: {cause}"
            ) from None
        finally:
            if response is not None:
                response.close()
                response.release_conn()

    def _reload_credentials(self) -> None:
        """A token file or an exec plugin may hold a newer token than the one just refused.

        The context stays the same, though `kubectl config use-context` may have been run since.
        """
        with self._lock:
            try:
                self._endpoint = find_endpoint(self._kubeconfig, self._endpoint.context)
            except UserError as error:
                raise ApiError(HTTPStatus.UNAUTHORIZED, str(error)) from None

    def _send(
        self, path: str, query: Mapping[str, str], timeout: float, body: bytes | None = None
    ) -> urllib3.BaseHTTPResponse:
        headers = urllib3.HTTPHeaderDict(
            {"Accept": "application/json", "User-Agent": f"gputally/{__version__}"}
        )
        if "watch" not in query:  # A proxy that compresses a watch would hold its events back.
            headers["Accept-Encoding"] = "gzip"
        content: dict[str, Any] = {"fields": {key: value for key, value in query.items() if value}}
        if body:
            content, headers["Content-Type"] = {"body": body}, "application/json"
        with self._lock:
            endpoint = self._endpoint
            headers.extend([*endpoint.auth_headers().items(), *endpoint.impersonation])
        return endpoint.pool.request(
            "POST" if body else "GET",
            endpoint.host.rstrip("/") + path,
            headers=headers,
            timeout=urllib3.Timeout(connect=_CONNECT_SECONDS, read=timeout),
            retries=False,
            preload_content=False,
            **content,
        )


def _pause_asked_for(response: urllib3.BaseHTTPResponse) -> int | None:
    """Returns the seconds after which to ask again, or None if this reply is the answer."""
    busy = response.status == HTTPStatus.TOO_MANY_REQUESTS
    # The 504 of a resource version that is too large has this header too, and needs a new list.
    failing = response.status >= 500 and response.status != HTTPStatus.GATEWAY_TIMEOUT
    after = response.headers.get("Retry-After", "")
    if (busy or failing) and after.isdecimal():
        return int(min(float(after), _LONGEST_PAUSE_SECONDS))
    return 1 if busy else None


def _lines(response: urllib3.BaseHTTPResponse) -> Iterator[bytes]:
    partial = b""
    while chunk := response.read1(2**16):
        *lines, partial = (partial + chunk).split(b"\n")
        yield from filter(None, lines)


def _error_message(response: urllib3.BaseHTTPResponse) -> str:
    try:
        message = msgspec.json.decode(response.read(2**16), type=ApiStatus).message
    except ValueError:
        message = ""
    return f"the API server answered {response.status}: {message or response.reason}"
