"""Has Kubernetes decide which namespaces a caller may see, and keeps its answer briefly."""

import asyncio
import hashlib
import logging
import re
import time
from collections.abc import Callable, Collection, Iterator
from concurrent.futures import ThreadPoolExecutor
from http import HTTPStatus
from typing import TypeVar

import msgspec
from msgspec import Struct
from starlette.datastructures import Headers

from gputally.access.tokens import token_in_header
from gputally.aggregator.authenticating_proxy import AuthenticatingProxy
from gputally.kube import reviews
from gputally.kube.client import ApiClient, ApiError
from gputally.kube.reviews import Identity
from gputally.model.viewer import Viewer

log = logging.getLogger(__name__)

_MOST_CALLERS_KEPT = 1024
_MOST_CALLERS_IN_REVIEW = 64
_REQUESTS_AT_ONCE = 16
_REQUESTS_AT_ONCE_FOR_ONE_CALLER = 4
_LONGEST_REVIEW_SECONDS = 25

_NEEDS_A_TOKEN = (
    "this needs a Kubernetes token that is valid: send `Authorization: Bearer TOKEN`. In a browser,"
    " give the token as the password, with any user name. `kubectl create token SERVICE_ACCOUNT`"
    " prints one"
)
_UNCHECKED = "your access cannot be checked now, so nothing is shown"

Result = TypeVar("Result")


class RefusedError(Exception):
    def __init__(self, status: HTTPStatus, message: str) -> None:
        super().__init__(message)
        self.status = status


class TenancyOptions(Struct, frozen=True):
    cache_seconds: float
    audience: str
    proxy: AuthenticatingProxy | None


class _Decision(Struct, frozen=True):
    # Its age counts from before the first question, so that a slow review cannot lengthen it.
    asked_at: float
    viewer: asyncio.Task[Viewer]


class Tenancy:
    """Only the server's event loop may call it."""

    def __init__(
        self,
        client: ApiClient,
        options: TenancyOptions,
        namespaces: Callable[[], Collection[str] | None],
    ) -> None:
        """`namespaces` gives all the cluster's, or None while they are not known."""
        self._client, self._options, self._namespaces = client, options, namespaces
        self._decisions: dict[bytes, _Decision] = {}  # oldest first
        self._in_review: set[asyncio.Task[Viewer]] = set()
        self._threads = ThreadPoolExecutor(_REQUESTS_AT_ONCE)
        self._last_problem = ""

    def is_from_proxy(self, headers: Headers) -> bool:
        return self._options.proxy is not None and self._options.proxy.sent(headers)

    async def viewer(self, headers: Headers) -> Viewer:
        claim = self._claim(headers)
        key, now = hashlib.sha256(msgspec.json.encode(claim)).digest(), time.monotonic()
        self._forget_older_than(now - self._options.cache_seconds)
        if key not in self._decisions:
            if len(self._in_review) >= _MOST_CALLERS_IN_REVIEW:
                busy = f"{_UNCHECKED}: too many others are being checked"
                raise RefusedError(HTTPStatus.SERVICE_UNAVAILABLE, busy)
            task = asyncio.create_task(self._decide(claim))
            self._in_review.add(task)
            task.add_done_callback(lambda task: self._finish(key, task))
            self._decisions[key] = _Decision(now, task)
        # A page's requests share one review, which goes on if one of them is cancelled.
        return await asyncio.shield(self._decisions[key].viewer)

    def _claim(self, headers: Headers) -> Identity | str:
        """Gives the person that the proxy vouches for, or else the caller's token."""
        if (proxy := self._options.proxy) and proxy.sent(headers):
            if identity := proxy.identity(headers):
                return identity
            problem = f"the proxy must name one user in {proxy.user_header}, and no `system:` user"
            raise RefusedError(HTTPStatus.FORBIDDEN, problem)
        token = token_in_header(headers.get("authorization", "")).strip()
        if not re.fullmatch(rb"[!-~]+", token):
            raise RefusedError(HTTPStatus.UNAUTHORIZED, _NEEDS_A_TOKEN)
        return token.decode()

    def _forget_older_than(self, limit: float) -> None:
        while self._decisions:
            key, oldest = next(iter(self._decisions.items()))
            if oldest.asked_at > limit and len(self._decisions) < _MOST_CALLERS_KEPT:
                return
            del self._decisions[key]

    def _finish(self, key: bytes, task: asyncio.Task[Viewer]) -> None:
        """A refusal is not kept, so that wrong tokens cannot push the right ones out."""
        self._in_review.discard(task)
        kept = self._decisions.get(key)
        if (task.cancelled() or task.exception()) and kept and kept.viewer is task:
            del self._decisions[key]

    async def _decide(self, claim: Identity | str) -> Viewer:
        try:
            async with asyncio.timeout(_LONGEST_REVIEW_SECONDS):
                viewer = await self._review(claim)
        except (ApiError, TimeoutError) as error:
            self._log_once(str(error) or f"a review took over {_LONGEST_REVIEW_SECONDS} s")
            reason = f"{_UNCHECKED}. The aggregator's log says why"
            raise RefusedError(HTTPStatus.SERVICE_UNAVAILABLE, reason) from None
        self._last_problem = ""
        return viewer

    async def _review(self, claim: Identity | str) -> Viewer:
        by_proxy = isinstance(claim, Identity)
        who = claim if isinstance(claim, Identity) else await self._owner_of(claim)
        if await self._may_see(who, ""):
            return Viewer(who.username, None, by_proxy)
        namespaces = await self._off_loop(self._namespaces)
        if namespaces is None:
            reason = f"{_UNCHECKED}: the aggregator has no current view of the cluster"
            raise RefusedError(HTTPStatus.SERVICE_UNAVAILABLE, reason)
        unasked, allowed = iter(sorted(namespaces)), set[str]()
        askers = [
            asyncio.create_task(self._ask_about(who, unasked, allowed))
            for _ in range(_REQUESTS_AT_ONCE_FOR_ONE_CALLER)
        ]
        try:
            await asyncio.gather(*askers)
        finally:
            for asker in askers:
                asker.cancel()
        return Viewer(who.username, frozenset(allowed), by_proxy)

    async def _owner_of(self, token: str) -> Identity:
        audience = self._options.audience
        if who := await self._off_loop(lambda: reviews.owner_of(self._client, token, audience)):
            return who
        hint = f", if you add `--audience {audience}`" if audience else ""
        raise RefusedError(HTTPStatus.UNAUTHORIZED, _NEEDS_A_TOKEN + hint)

    async def _ask_about(self, who: Identity, namespaces: Iterator[str], allowed: set[str]) -> None:
        for namespace in namespaces:
            if await self._may_see(who, namespace):
                allowed.add(namespace)

    async def _may_see(self, who: Identity, namespace: str) -> bool:
        return await self._off_loop(lambda: reviews.may_list_pods(self._client, who, namespace))

    async def _off_loop(self, call: Callable[[], Result]) -> Result:
        """Reviews have their own threads, so a slow API server holds up no page or scrape."""
        return await asyncio.get_running_loop().run_in_executor(self._threads, call)

    def _log_once(self, problem: str) -> None:
        if problem != self._last_problem:
            log.warning("callers are refused, since their access cannot be checked: %r", problem)
        self._last_problem = problem
