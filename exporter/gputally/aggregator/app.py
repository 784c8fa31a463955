"""The aggregator's routes, each of which serves a part of the latest snapshot."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from http import HTTPStatus
from typing import Any

import msgspec
from anyio import to_thread
from fastapi import FastAPI, HTTPException, Request, Response
from fastapi.responses import JSONResponse, PlainTextResponse

from gputally import __version__
from gputally.aggregator import plans
from gputally.aggregator.caller_view import view_for
from gputally.aggregator.history_routes import add_history_routes
from gputally.aggregator.limits import CallerLimits
from gputally.aggregator.plan_turns import PlanTurns
from gputally.aggregator.service import Aggregator
from gputally.aggregator.usage_route import usage
from gputally.model.cards import CardRow
from gputally.model.explanation import Explanation
from gputally.model.fleet import COLLECTIONS, Fleet, Page, page_of
from gputally.model.local_queues import LocalQueueRow
from gputally.model.older_readers import idle_rows_for
from gputally.model.plan import Plan
from gputally.model.usage_rows import UsageRow
from gputally.model.viewer import NotAllowedError
from gputally.monitoring.products import PRODUCTS

# Threads share the interpreter equally, so pages leave the cycle about a third of it.
_PAGES_AT_ONCE = 2


def create_app(aggregator: Aggregator, add_console: Callable[[FastAPI, float], None]) -> FastAPI:
    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        to_thread.current_default_thread_limiter().total_tokens = _PAGES_AT_ONCE
        with aggregator.running():
            yield

    # FastAPI's documentation pages load scripts from outside the cluster.
    app = FastAPI(
        title="gputally", version=__version__, lifespan=lifespan, docs_url=None, redoc_url=None
    )

    app.state.aggregator = aggregator
    app.add_middleware(CallerLimits)
    app.state.plan_turns = PlanTurns()

    @app.exception_handler(NotAllowedError)
    async def not_allowed(_: Request, error: NotAllowedError) -> Response:
        return JSONResponse({"detail": str(error)}, HTTPStatus.FORBIDDEN)

    @app.get("/metrics", response_class=PlainTextResponse)
    async def metrics(request: Request) -> Response:
        accept, encodings = (
            request.headers.get(header, "") for header in ("accept", "accept-encoding")
        )
        # This runs on asyncio's threads and not FastAPI's, so a scrape never queues behind pages.
        headers, body = await asyncio.to_thread(aggregator.metrics().negotiate, accept, encodings)
        return Response(body, headers=headers)

    @app.get("/healthz", response_class=PlainTextResponse)
    async def healthz() -> str:
        """Fails only when the aggregator's own loop has stopped."""
        if aggregator.stalled:
            raise HTTPException(HTTPStatus.SERVICE_UNAVAILABLE, "no cycle has ended for too long")
        return "ok\n"

    @app.get("/readyz", response_class=PlainTextResponse)
    async def readyz(request: Request) -> str:
        """Succeeds while there is a ledger to serve."""
        view_for(request).ready()
        return "ok\n"

    add_console(app, aggregator.interval)
    for product in PRODUCTS:
        _add_generated(app, aggregator, product)
    # This comes last, since a later route would drop its schemas from /openapi.json.
    _add_api(app)
    return app


def _add_generated(app: FastAPI, aggregator: Aggregator, product: str) -> None:
    @app.get(f"/{product}/{{name:path}}", name=product)
    def generated(name: str) -> Response:
        """A file that `gputally generate` writes. With no name, the list of them."""
        files = PRODUCTS[product](aggregator.config)
        if not name:
            return JSONResponse(sorted(files))
        if name not in files:
            raise HTTPException(HTTPStatus.NOT_FOUND, f"/{product}/ lists the files")
        kind = "application/json" if name.endswith(".json") else "text/plain"
        return Response(files[name], media_type=kind)


def _add_api(app: FastAPI) -> None:
    def reply(fleet: Fleet, items: tuple[Any, ...]) -> Response:
        return Response(msgspec.json.encode(page_of(fleet, items)), media_type="application/json")

    def listing(name: str) -> Callable[[Request], Response]:
        def collection(request: Request) -> Response:
            fleet = view_for(request).ready().fleet
            rows = getattr(fleet.accounts, name)
            return reply(fleet, idle_rows_for(request.headers, rows) if name == "idle" else rows)

        return collection

    def cards(request: Request, node: str = "", pool: str = "") -> Response:
        """Each card with its holders. On a large cluster, name a node or a pool."""
        joined = view_for(request).ready()
        nodes = joined.fleet.accounts.nodes if joined.fleet.accounts else ()
        chosen = (row for row in nodes if node in ("", row.name) and pool in ("", row.pool))
        return reply(joined.fleet, tuple(card for row in chosen for card in joined.cards(row)))

    def local_queues(request: Request) -> Response:
        """Each of Kueue's LocalQueues, and what each namespace has in any other queue."""
        joined = view_for(request).ready()
        return reply(joined.fleet, joined.local_queues)

    routes: list[tuple[str, Callable[..., Any], type]] = [
        *((name, listing(name), row) for name, row in COLLECTIONS.items()),
        ("cards", cards, CardRow),
        ("plan", plans.plan, Plan),
        ("usage", usage, UsageRow),
        ("localqueues", local_queues, LocalQueueRow),
        ("why/{namespace}/{name}", plans.why, Explanation),
        ("why/{namespace}/{kind}/{name}", plans.why_of_kind, Explanation),
        ("why/{name}", plans.why_anywhere, Explanation),
    ]
    pages = [Page[row] for _, _, row in routes]  # type: ignore[valid-type]
    reference = "#/components/schemas/{name}"
    schemas, components = msgspec.json.schema_components(pages, ref_template=reference)
    for (path, answer, _), schema in zip(routes, schemas, strict=True):
        responses: dict[int | str, dict[str, Any]] = {
            200: {"content": {"application/json": {"schema": schema}}},
            503: {"description": "Not synced yet, or the view of the cluster is too old"},
        }
        name = path.partition("/")[0]
        app.add_api_route(f"/api/v1/{path}", answer, name=name, responses=responses)
    components |= add_history_routes(app)
    app.openapi().setdefault("components", {}).setdefault("schemas", {}).update(components)
