"""Asks an aggregator for an answer that it reads from Prometheus."""

from collections.abc import Sequence
from http import HTTPStatus
from typing import TypeVar

import msgspec
from msgspec.structs import replace

from gputally.cli.server_client import ServerClient
from gputally.history.period import BadRequestError
from gputally.model.errors import UserError

Answer = TypeVar("Answer")

_VERSION = 1
_READ_SECONDS = 1800  # The aggregator answers only when it has read the whole period.


class NoHistoryError(UserError):
    pass


class _Envelope(msgspec.Struct):
    version: int | None = None
    detail: str = ""


def ask_for_history(
    server: ServerClient, path: str, kind: type[Answer], **query: Sequence[str]
) -> Answer:
    reply = replace(server, read_seconds=_READ_SECONDS).get(path, **query)
    try:
        envelope = msgspec.json.decode(reply.data, type=_Envelope)
        if reply.status == HTTPStatus.OK and envelope.version == _VERSION:
            return msgspec.json.decode(reply.data, type=kind)
    except (ValueError, RecursionError):
        envelope = _Envelope()
    if envelope.version not in (None, _VERSION):
        raise UserError(
            f"{server.url} answers in version {envelope.version}; this gputally reads {_VERSION}"
        )
    if reply.status == HTTPStatus.NOT_IMPLEMENTED and envelope.detail:
        raise NoHistoryError(envelope.detail)
    if envelope.detail and envelope.detail != HTTPStatus.NOT_FOUND.phrase:
        is_wrong_usage = reply.status == HTTPStatus.BAD_REQUEST
        raise (BadRequestError if is_wrong_usage else UserError)(envelope.detail)
    raise NoHistoryError(
        f"{server.url} does not serve history (status {reply.status}): it is no aggregator, or one"
        " of an earlier release. Ask Prometheus itself, with --prometheus URL"
    )
