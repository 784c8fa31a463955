"""The aggregator's routes. Each hands out part of the last snapshot."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from html import escape
from http import HTTPStatus
from typing import Any

import msgspec
from fastapi import FastAPI, HTTPException, Request, Response
from fastapi.responses import HTMLResponse, PlainTextResponse

from gputally import __version__
from gputally.aggregator.service import Aggregator
from gputally.model.fleet import COLLECTIONS, Fleet, Page, page_of, why_no_accounts


def create_app(aggregator: Aggregator) -> FastAPI:
    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        loop = asyncio.create_task(aggregator.run())
        yield
        loop.cancel()
        await asyncio.wait([loop])

    # FastAPI's documentation pages load scripts from outside the cluster.
    app = FastAPI(
        title="gputally", version=__version__, lifespan=lifespan, docs_url=None, redoc_url=None
    )

    def ready_fleet() -> Fleet:
        snapshot = aggregator.current()
        if snapshot is None or snapshot.fleet.accounts is None:
            why = why_no_accounts(snapshot.fleet if snapshot else None)
            raise HTTPException(HTTPStatus.SERVICE_UNAVAILABLE, why)
        return snapshot.fleet

    @app.get("/metrics", response_class=PlainTextResponse)
    def metrics(request: Request) -> Response:
        accept, encodings = (request.headers.get(h, "") for h in ("accept", "accept-encoding"))
        headers, body = aggregator.metrics().negotiate(accept, encodings)
        return Response(body, headers=headers)

    @app.get("/healthz", response_class=PlainTextResponse)
    async def healthz() -> str:
        """Fails only when the aggregator's own loop has stopped."""
        if aggregator.stalled:
            raise HTTPException(HTTPStatus.SERVICE_UNAVAILABLE, "no cycle has ended for too long")
        return "ok\n"

    @app.get("/readyz", response_class=PlainTextResponse)
    async def readyz() -> str:
        """Succeeds while there is a ledger to serve."""
        ready_fleet()
        return "ok\n"

    @app.get("/", response_class=HTMLResponse, include_in_schema=False)
    async def index() -> str:
        snapshot = aggregator.current()
        return _index(snapshot.fleet if snapshot else None)

    _add_collections(app, ready_fleet)
    return app


def _add_collections(app: FastAPI, ready_fleet: Callable[[], Fleet]) -> None:
    pages = [Page[row] for row in COLLECTIONS.values()]  # type: ignore[valid-type]
    schemas, components = msgspec.json.schema_components(
        pages, ref_template="#/components/schemas/{name}"
    )

    def route(name: str) -> Callable[[], Response]:
        def collection() -> Response:
            fleet = ready_fleet()
            page = page_of(fleet, getattr(fleet.accounts, name))
            return Response(msgspec.json.encode(page), media_type="application/json")

        return collection

    for name, schema in zip(COLLECTIONS, schemas, strict=True):
        responses: dict[int | str, dict[str, Any]] = {
            200: {"content": {"application/json": {"schema": schema}}},
            503: {"description": "Not synced yet, or the view of the cluster is too old"},
        }
        app.add_api_route(f"/api/v1/{name}", route(name), name=name, responses=responses)
    app.openapi().setdefault("components", {}).setdefault("schemas", {}).update(components)


def _index(fleet: Fleet | None) -> str:
    paths = ("metrics", *(f"api/v1/{name}" for name in COLLECTIONS), "openapi.json")
    links = "".join(f'<li><a href="{path}">/{path}</a></li>' for path in paths)
    sources = "".join(
        f"<li>{each.name}: {'up' if each.up else 'down'} {escape(each.message)}</li>"
        for each in (fleet.sources if fleet else ())
    )
    simulated = "<p><strong>Simulated data.</strong></p>" if fleet and fleet.simulated else ""
    return (
        '<!doctype html><html lang="en"><meta charset="utf-8"><title>gputally</title>'
        '<body style="font:15px system-ui;margin:2rem;color-scheme:light dark">'
        f"<h1>gputally aggregator {__version__}</h1>{simulated}<ul>{links}</ul>"
        f"<h2>Sources</h2><ul>{sources}</ul>"
    )
