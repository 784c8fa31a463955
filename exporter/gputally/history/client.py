"""Instant queries to a Prometheus-compatible API."""

import os
import re
from http import HTTPStatus
from pathlib import Path
from urllib.parse import urlsplit

import msgspec
import urllib3
from msgspec import Struct

from gputally import __version__
from gputally.access.client import trusting
from gputally.config.files import read_text
from gputally.config.prometheus import Prometheus
from gputally.history.time_ranges import SECOND
from gputally.model.errors import UserError

TOKEN_VARIABLE = "GPUTALLY_PROMETHEUS_TOKEN"

# This is longer than the two minutes after which Prometheus gives up and says why.
_TIMEOUT = urllib3.Timeout(connect=10, read=150)
# A redirect could take the token to another host.
_RETRY = urllib3.Retry(
    total=2,
    other=0,
    redirect=False,
    status_forcelist=(HTTPStatus.TOO_MANY_REQUESTS, HTTPStatus.BAD_GATEWAY),
    backoff_factor=0.25,
    raise_on_status=False,
    respect_retry_after_header=False,
)
_TOO_LARGE = re.compile(
    r"too many samples|exceeded the (maximum number|aggregated chunks)|limit .* violated"
    r"|maxSamplesPer|time range exceeds the limit"
)
_HEADER_TEXT = re.compile(r"[ -~]+")
_MAX_QUOTED_LENGTH = 300


class TooLargeError(UserError):
    """The same query over less time may succeed."""


class Series(Struct, frozen=True):
    metric: dict[str, str]
    value: tuple[float, str] | None = None
    values: list[tuple[float, str]] = []


class _QueryData(Struct):
    result: list[Series] | None = None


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
        self.warnings: dict[str, None] = {}
        self._token = _token(settings.token_file)
        headers = {"Accept-Encoding": "gzip", "User-Agent": f"gputally/{__version__}"}
        if self._token:
            headers["Authorization"] = f"Bearer {self._token}"
        if settings.tenant:
            if not _HEADER_TEXT.fullmatch(settings.tenant):
                raise UserError("the tenant must be printable ASCII")
            headers["X-Scope-OrgID"] = headers["THANOS-TENANT"] = settings.tenant
        self._pool = urllib3.PoolManager(
            headers=headers,
            timeout=_TIMEOUT,
            retries=_RETRY,
            ssl_context=trusting(Path(settings.ca_file)) if settings.ca_file else None,
        )

    def __enter__(self) -> "Client":
        return self

    def __exit__(self, *_: object) -> None:
        self._pool.clear()

    def query(self, expr: str, at: int) -> list[Series]:
        fields = {"query": expr, "time": f"{at / SECOND:.3f}"}
        try:
            response = self._pool.request(
                "GET", f"{self.url}/api/v1/query", fields=fields, redirect=False
            )
        except urllib3.exceptions.HTTPError as error:
            raise self._unreachable(getattr(error, "reason", None) or error) from None
        try:
            reply = msgspec.json.decode(response.data, type=_QueryReply)
        except (ValueError, RecursionError):
            raise self._refusal(response, "") from None
        if response.status != HTTPStatus.OK or reply.status != "success" or reply.data is None:
            raise self._refusal(response, reply.error)
        partial = ["the response is partial"] if reply.is_partial else []
        self.warnings |= dict.fromkeys(map(self._quote, [*(reply.warnings or ()), *partial]))
        return reply.data.result or []

    def _quote(self, text: str) -> str:
        """Shortens a server's message, and hides the token in case the message repeats it."""
        text = text.replace(self._token, "(the token)") if self._token else text
        return " ".join(text.split())[:_MAX_QUOTED_LENGTH]

    def _unreachable(self, error: BaseException) -> UserError:
        cause = self._quote(str(error.__cause__ or error))
        if "CERTIFICATE_VERIFY_FAILED" in cause:
            cause += ". For a private authority, give --prometheus-ca-file or prometheus.ca_file"
        return UserError(f"cannot reach Prometheus at {self.url}: {cause}")

    def _refusal(self, response: urllib3.BaseHTTPResponse, error: str) -> UserError:
        status = response.status
        if not error and response.headers.get("Content-Type", "").startswith("text/plain"):
            said = self._quote(response.data.decode(errors="replace"))
        else:
            said = self._quote(error)
        answer = f"status {status}: {said}" if said else f"status {status}"
        if status in (HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN):
            advice = (
                "Check the token and the tenant"
                if self._token
                else f"No token was sent: give --prometheus-token-file, prometheus.token_file or"
                f" {TOKEN_VARIABLE}, and a tenant if it needs one"
            )
            return UserError(f"{self.url} refuses access ({answer}). {advice}")
        if location := response.get_redirect_location():
            return UserError(
                f"{self.url} redirects to {self._quote(location.partition('?')[0])}, which is not"
                " followed: give the API's own address, with a token if that is a login page"
            )
        if _TOO_LARGE.search(said):
            return TooLargeError(
                f"{self.url} refuses even a short query as too large ({answer}). Add a filter,"
                " or raise the server's limit (Prometheus: --query.max-samples)"
            )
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
        raise UserError("the Prometheus URL must not hold a user or password: use a token file")
    if not usable or parts.query or parts.fragment:
        raise UserError("the Prometheus URL must be like http://HOST:PORT or https://HOST/PREFIX")
    return re.sub(r"(/api/v1(/query)?)?/*$", "", url, count=1)


def _token(file: str) -> str:
    """The token is read for each report, since Kubernetes rotates the tokens that it mounts."""
    token = (read_text(Path(file), 2**20) if file else os.environ.get(TOKEN_VARIABLE, "")).strip()
    if (file or token) and not _HEADER_TEXT.fullmatch(token):
        raise UserError(f"{file or TOKEN_VARIABLE} must hold a token: one line of printable ASCII")
    return token.removeprefix("Bearer ")
