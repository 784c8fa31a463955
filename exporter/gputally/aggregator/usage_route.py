"""The route that splits the ledger by team, and by other dimensions."""

from http import HTTPStatus
from typing import Annotated

import msgspec
from fastapi import HTTPException, Query, Request, Response

from gputally.aggregator.caller_view import view_for
from gputally.model.usage_rows import BadUsageRequestError, parse_request, usage_page


def usage(
    request: Request, by: str = "", where: Annotated[list[str] | None, Query()] = None
) -> Response:
    """The ledger, waiting GPUs and cost, as in `?by=team,pool&where=team=vision`."""
    view = view_for(request)
    try:
        asked = parse_request(by, where or ())
        page = usage_page(view.ready().fleet, asked, view.config.currency)
    except BadUsageRequestError as error:
        raise HTTPException(HTTPStatus.BAD_REQUEST, str(error)) from None
    return Response(msgspec.json.encode(page), media_type="application/json")
