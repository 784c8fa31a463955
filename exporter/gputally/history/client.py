"""Queries to a Prometheus-compatible API."""

import base64
import os
import re
from http import HTTPStatus
from pathlib import Path
from typing import Any, Self
from urllib.parse import urlsplit

import msgspec
import urllib3
from msgspec import Struct

from gputally import __version__
from gputally.access.client import trusting
from gputally.access.proxies import proxy_from_environment
from gputally.config.files import read_text
from gputally.config.prometheus import Prometheus, TenantPrometheus
from gputally.history.abandoning import stop_if_abandoned
from gputally.history.tenant_queries import limited_to_tenant
from gputally.history.time_ranges import SECOND, TimeRange
from gputally.model.errors import UserError

TOKEN_VARIABLE = "GPUTALLY_PROMETHEUS_TOKEN"
PASSWORD_VARIABLE = "GPUTALLY_PROMETHEUS_PASSWORD"

# This is longer than the two minutes after which Prometheus gives up and says why.
_TIMEOUT = urllib3.Timeout(connect=10, read=150)
_PROBE_TIMEOUT = urllib3.Timeout(connect=10, read=10)


class _RetryUnlessSlow(urllib3.Retry):
    """A query that took too long would take too long again."""

    def increment(self, *arguments: Any, **named: Any) -> Self:
        if isinstance(error := named.get("error"), urllib3.exceptions.ReadTimeoutError):
            raise error
        return super().increment(*arguments, **named)


# A redirect could take the token to another host.
_RETRY = _RetryUnlessSlow(
    total=2,
    other=0,
    redirect=False,
    status_forcelist=(HTTPStatus.TOO_MANY_REQUESTS, HTTPStatus.BAD_GATEWAY),
    backoff_factor=0.25,
    raise_on_status=False,
    respect_retry_after_header=False,
)
_TOO_LARGE = re.compile(
    r"too many samples"  # Prometheus
    r"|limit .* violated|exceeded (chunks|samples|series|bytes) limit"  # Thanos
    r"|exceeded the (maximum|aggregated chunks)|query exceeded the maximum allowed"  # Mimir
    r"|the query hit the (max|aggregated)|time range exceeds the limit"  # Cortex, and Mimir too
    r"|maxSamplesPer"  # VictoriaMetrics
)
_TOO_SLOW = re.compile(r"timed out|deadline exceeded|timeout exceeded|maxQueryDuration", re.I)
_HEADER_TEXT = re.compile(r"[ -~]+")
_MAX_QUOTED_LENGTH = 300


class TooLargeError(UserError):
    """The same query over less time may succeed."""


class QueriedSeries(Struct, frozen=True):
    metric: dict[str, str]
    value: tuple[float, str] | None = None
    values: list[tuple[float, str]] = []


class _QueryData(Struct):
    result: list[QueriedSeries] | None = None


class _QueryReply(Struct, rename="camel"):
    status: str
    data: _QueryData | None = None
    error: str = ""
    warnings: list[str] | None = None
    is_partial: bool = False  # Only VictoriaMetrics sets this.


class Client:
    """Use it as a context manager. `warnings` gathers what the server says of its own answers."""

    def __init__(self, settings: Prometheus) -> None:
        self.url = _base_url(settings.url)
        self.tenant = settings if isinstance(settings, TenantPrometheus) else None
        self.warnings: dict[str, None] = {}
        authorization, self._secrets = _authorization(settings)
        self._credential = "user name, the password" if settings.username else "token"
        headers = {"Accept-Encoding": "gzip", "User-Agent": f"gputally/{__version__}"}
        if authorization:
            headers["Authorization"] = authorization
        if settings.tenant:
            if not _HEADER_TEXT.fullmatch(settings.tenant):
                raise UserError("the tenant must be printable ASCII")
            headers["X-Scope-OrgID"] = headers["THANOS-TENANT"] = settings.tenant
        self._proxy = proxy_from_environment(self.url)
        self._pool = (self._proxy.pool if self._proxy else urllib3.PoolManager)(
            headers=headers,
            retries=_RETRY,
            ssl_context=trusting(Path(settings.ca_file)) if settings.ca_file else None,
        )

    def __enter__(self) -> "Client":
        return self

    def __exit__(self, *_: object) -> None:
        self._pool.clear()

    def query(self, expr: str, at: int) -> list[QueriedSeries]:
        return self._ask("query", expr, {"time": at})

    def query_range(self, expr: str, times: TimeRange, step: int) -> list[QueriedSeries]:
        """Evaluates it at both ends of `times`, and at each step between them."""
        when = {"start": times.start, "end": times.end, "step": step}
        return self._ask("query_range", expr, when)

    def _ask(self, route: str, expr: str, when: dict[str, int]) -> list[QueriedSeries]:
        stop_if_abandoned()
        try:
            response = self._send(route, expr, when, _TIMEOUT)
        except urllib3.exceptions.ReadTimeoutError:
            self._require_alive(max(when.values()))
            raise self._too_slow(f"no answer in {_TIMEOUT.read_timeout} s") from None
        except urllib3.exceptions.HTTPError as error:
            raise self._unreachable(error) from None
        try:
            reply = msgspec.json.decode(response.data, type=_QueryReply)
        except (ValueError, RecursionError):
            raise self._refusal(response, "") from None
        if response.status != HTTPStatus.OK or reply.status != "success" or reply.data is None:
            raise self._refusal(response, reply.error)
        partial = ["the response is partial"] if reply.is_partial else []
        self.warnings |= dict.fromkeys(map(self._quote, [*(reply.warnings or ()), *partial]))
        return reply.data.result or []

    def _send(
        self, route: str, expr: str, when: dict[str, int], timeout: urllib3.Timeout
    ) -> urllib3.BaseHTTPResponse:
        fields = {"query": self._limited(expr)}
        fields |= {name: f"{milliseconds / SECOND:.3f}" for name, milliseconds in when.items()}
        url = f"{self.url}/api/v1/{route}"
        return self._pool.request("GET", url, fields=fields, redirect=False, timeout=timeout)

    def _limited(self, expr: str) -> str:
        """Every query goes through here."""
        return limited_to_tenant(expr, self.tenant) if self.tenant else expr

    def _require_alive(self, at: int) -> None:
        """Halving the queries of a server that answers none would take half an hour to fail."""
        try:
            self._send("query", "vector(1)", {"time": at}, _PROBE_TIMEOUT)
        except urllib3.exceptions.HTTPError as error:
            raise self._unreachable(error) from None

    def _quote(self, text: str) -> str:
        """Shortens a server's message, and hides the secrets in case the message repeats them."""
        if self.tenant and text:  # A server's error can quote any series.
            return "its words are shown to those who may see every namespace"
        for secret in self._secrets:
            text = text.replace(secret, "(hidden)")
        return " ".join(text.split())[:_MAX_QUOTED_LENGTH]

    def _too_slow(self, answer: str) -> TooLargeError:
        return TooLargeError(
            f"{self.url} could not answer even a short query in time ({answer}). Add a filter,"
            " or raise the server's limit (Prometheus: --query.timeout)"
        )

    def _unreachable(self, failure: urllib3.exceptions.HTTPError) -> UserError:
        error = getattr(failure, "reason", None) or failure
        cause = self._quote(str(error.__cause__ or error))
        if "CERTIFICATE_VERIFY_FAILED" in cause:
            cause += ". For a private authority, give --prometheus-ca-file or prometheus.ca_file"
        route = f" through the proxy {self._proxy.address}" if self._proxy else ""
        return UserError(f"cannot reach Prometheus at {self.url}{route}: {cause}")

    def _refusal(self, response: urllib3.BaseHTTPResponse, error: str) -> UserError:
        status = response.status
        if not error and response.headers.get("Content-Type", "").startswith("text/plain"):
            text = response.data.decode(errors="replace")
        else:
            text = error
        said = self._quote(text)
        answer = f"status {status}: {said}" if said else f"status {status}"
        if status in (HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN):
            advice = (
                f"Check the {self._credential} and the tenant"
                if self._secrets
                else f"No token was sent: give --prometheus-token-file, prometheus.token_file or"
                f" {TOKEN_VARIABLE}, or else --prometheus-username, and a tenant if it needs one"
            )
            return UserError(f"{self.url} refuses access ({answer}). {advice}")
        if location := response.get_redirect_location():
            return UserError(
                f"{self.url} redirects to {self._quote(location.partition('?')[0])}, which is not"
                " followed: give the API's own address, with a token if that is a login page"
            )
        # Thanos names the limit at the end of a message that is too long to quote.
        if _TOO_LARGE.search(text):
            return TooLargeError(
                f"{self.url} refuses even a short query as too large ({answer}). Add a filter,"
                " or raise the server's limit (Prometheus: --query.max-samples)"
            )
        if status in (HTTPStatus.GATEWAY_TIMEOUT, HTTPStatus.REQUEST_TIMEOUT) or _TOO_SLOW.search(
            text
        ):
            return self._too_slow(answer)
        if self._proxy and status == HTTPStatus.PROXY_AUTHENTICATION_REQUIRED:
            return UserError(f"the proxy {self._proxy.address} refuses access ({answer})")
        if error or status >= HTTPStatus.TOO_MANY_REQUESTS:
            return UserError(f"{self.url} could not answer a query ({answer})")
        return UserError(
            f"{self.url} does not answer as a Prometheus API does ({answer}). Give the address"
            " that comes before /api/v1/query, with any path prefix, such as /prometheus"
        )


def _base_url(url: str) -> str:
    """The error does not repeat a bad URL, as it may hold a secret."""
    try:
        parts = urlsplit(url)
        usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        usable = False
    if "@" in url:
        raise UserError(
            "the Prometheus URL must not hold a user or password: give --prometheus-username and"
            " --prometheus-password-file"
        )
    if not usable or parts.query or parts.fragment:
        raise UserError("the Prometheus URL must be like http://HOST:PORT or https://HOST/PREFIX")
    return re.sub(r"(/api/v1(/query)?)?/*$", "", url, count=1)


def _authorization(settings: Prometheus) -> tuple[str, list[str]]:
    """Returns the header's value, and the secrets in it, the longest first."""
    if not settings.username:
        if settings.password_file:
            raise UserError("a password needs --prometheus-username, or prometheus.username")
        token = _token(settings.token_file)
        return (f"Bearer {token}", [token]) if token else ("", [])
    if settings.token_file:
        raise UserError("give Prometheus either a token file or a user name, and not both")
    if ":" in settings.username or not settings.username.isprintable():
        raise UserError("the user name for Prometheus must be printable, and hold no colon")
    file = settings.password_file
    password = read_text(Path(file), 2**20) if file else os.environ.get(PASSWORD_VARIABLE, "")
    password = password.rstrip("\r\n")
    if not (password and password.isprintable()):
        where = file or f"--prometheus-password-file or {PASSWORD_VARIABLE}"
        raise UserError(f"{where} must hold the password, on one line")
    encoded = base64.b64encode(f"{settings.username}:{password}".encode()).decode()
    return f"Basic {encoded}", [encoded, password]


def _token(file: str) -> str:
    """The token is read for each report, since Kubernetes rotates the tokens that it mounts."""
    token = (read_text(Path(file), 2**20) if file else os.environ.get(TOKEN_VARIABLE, "")).strip()
    if (file or token) and not _HEADER_TEXT.fullmatch(token):
        raise UserError(f"{file or TOKEN_VARIABLE} must hold a token: one line of printable ASCII")
    return token.removeprefix("Bearer ")
