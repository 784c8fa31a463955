"""The TLS settings and the bearer tokens that a server requires of its callers."""

import ssl
from pathlib import Path
from typing import NoReturn

from msgspec import Struct

from gputally.access.rotating import Rotating
from gputally.access.tokens import OPEN_PATHS, Tokens
from gputally.model.errors import UserError


class Guard(Struct, frozen=True):
    tls: ssl.SSLContext | None = None
    tokens: Tokens | None = None

    def admits(self, path: str, authorization: str) -> bool:
        return self.tokens is None or path in OPEN_PATHS or self.tokens.admit(authorization)


def guard_of(cert: Path | None, key: Path | None, token_file: Path | None) -> Guard:
    if bool(cert) != bool(key):
        raise UserError("give both --tls-cert and --tls-key, or neither")
    tls = _rotating_context(cert, key) if cert and key else None
    return Guard(tls, Tokens(token_file) if token_file else None)


def _rotating_context(cert: Path, key: Path) -> ssl.SSLContext:
    latest = Rotating(lambda: _context(cert, key), cert, key)

    def use_latest(connection: ssl.SSLSocket | ssl.SSLObject, *_: object) -> None:
        connection.context = latest.current()

    initial = _context(cert, key)
    initial.sni_callback = use_latest  # It is called at each handshake, with or without a name.
    return initial


def _context(cert: Path, key: Path) -> ssl.SSLContext:
    def refuse_to_ask() -> NoReturn:
        raise UserError(f"{key} is encrypted: give a key with no passphrase")

    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.minimum_version = ssl.TLSVersion.TLSv1_2
    try:
        context.load_cert_chain(cert, key, refuse_to_ask)
    except ssl.SSLError:
        raise UserError(f"{cert} and {key} are not a certificate and its key in PEM form") from None
    except OSError as error:
        raise UserError(f"cannot read {cert} or {key}: {error.strerror}") from None
    return context
