"""Read-only requests to the API server. The kubernetes library supplies credentials and TLS."""

import os
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from http import HTTPStatus
from pathlib import Path
from typing import Any

import msgspec
import urllib3

from gputally import __version__
from gputally.model.errors import UserError

SERVICE_ACCOUNT = Path("/var/run/secrets/kubernetes.io/serviceaccount")

_CONNECT_SECONDS = 5
_DISCOVERY_SECONDS = 30
_MAX_CONNECTIONS = 64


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


def in_container() -> bool:
    return "KUBERNETES_SERVICE_HOST" in os.environ


def in_pod() -> bool:
    """Tells whether this runs in a pod that has a service account token."""
    return in_container() and (SERVICE_ACCOUNT / "token").exists()


class ApiClient:
    def __init__(self, kubeconfig: Path | None) -> None:
        self._kubeconfig = kubeconfig
        self._lock = threading.Lock()
        self._connect()

    def _connect(self) -> None:
        # It is imported here because it costs 25 MiB, which an exporter with no API access need not
        # pay.
        from kubernetes import client, config

        settings = client.Configuration()
        try:
            if self._kubeconfig is None and in_pod():
                config.load_incluster_config(settings)
            else:
                path = str(self._kubeconfig) if self._kubeconfig else None
                config.load_kube_config(path, client_configuration=settings, persist_config=False)
            settings.connection_pool_maxsize = _MAX_CONNECTIONS
            pool = client.rest.RESTClientObject(settings).pool_manager
        except Exception as error:  # The loader raises whatever a bad file happens to cause.
            raise UserError(_kubeconfig_problem(self._kubeconfig, error)) from None
        self._settings: Any = settings
        self._pool: urllib3.PoolManager = pool

    def get(self, path: str, query: Mapping[str, str], timeout: float) -> bytes:
        with self._request(path, query, timeout) as response:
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
        self, path: str, query: Mapping[str, str], timeout: float
    ) -> Iterator[urllib3.BaseHTTPResponse]:
        response = None
        try:
            response = self._send(path, query, timeout)
            if response.status == HTTPStatus.UNAUTHORIZED:
                response.close()
                self._reload_credentials()
                response = self._send(path, query, timeout)
            if response.status != HTTPStatus.OK:
                raise ApiError(response.status, _error_message(response))
            yield response
        except (urllib3.exceptions.HTTPError, OSError) as error:
            silent = response is not None and isinstance(error, urllib3.exceptions.ReadTimeoutError)
            cause = error.__cause__ or error
            raise (StreamTimeoutError if silent else ApiError)(
                0, f"cannot reach the API server at {self._settings.host}: {cause}"
            ) from None
        finally:
            if response is not None:
                response.close()
                response.release_conn()

    def _reload_credentials(self) -> None:
        """A token file or an exec plugin may hold a newer token than the one just refused."""
        with self._lock:
            try:
                self._connect()
            except UserError as error:
                raise ApiError(HTTPStatus.UNAUTHORIZED, str(error)) from None

    def _send(
        self, path: str, query: Mapping[str, str], timeout: float
    ) -> urllib3.BaseHTTPResponse:
        headers = {"Accept": "application/json", "User-Agent": f"gputally/{__version__}"}
        with self._lock:
            for auth in self._settings.auth_settings().values():
                headers[auth["key"]] = (auth["value"] or "").strip()
        return self._pool.request(
            "GET",
            self._settings.host.rstrip("/") + path,
            fields={key: value for key, value in query.items() if value},
            headers=headers,
            timeout=urllib3.Timeout(connect=_CONNECT_SECONDS, read=timeout),
            retries=False,
            preload_content=False,
        )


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


def _kubeconfig_problem(path: Path | None, error: Exception) -> str:
    if path is None and ("No configuration found" in str(error) or "is empty" in str(error)):
        return "no cluster to read: there is no kubeconfig. Give --kubeconfig FILE or --from FILE"
    if path is not None and not path.exists():
        return f"cannot read {path}: no such file"
    # A YAML error quotes the offending line, which may hold a credential.
    cause = getattr(error, "problem", None) or str(error)
    return f"cannot use the kubeconfig{f' {path}' if path else ''}: {cause}"
