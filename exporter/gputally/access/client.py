"""The token that a client of our servers sends, and the certificates that it trusts."""

import ssl
from pathlib import Path

from gputally.access.rotating import Rotating
from gputally.access.tokens import Tokens
from gputally.model.errors import UserError


class Credentials:
    def __init__(
        self, token_file: Path | None = None, ca_file: Path | None = None, server_name: str = ""
    ) -> None:
        """`server_name` is the name in the certificate of servers that are reached by address."""
        self._tokens = Tokens(token_file) if token_file else None
        self._trust = Rotating(lambda: trusting(ca_file), ca_file) if ca_file else None
        self.server_name = server_name

    @property
    def scheme(self) -> str:
        """The scheme for servers that were discovered, and so have no URL to give it."""
        return "https" if self._trust or self.server_name else "http"

    def headers(self) -> dict[str, str]:
        return self._tokens.header() if self._tokens else {}

    def tls(self) -> ssl.SSLContext | None:
        """Returns None where the system's certificate authorities are to be trusted."""
        return self._trust.current() if self._trust else None


def trusting(ca_file: Path) -> ssl.SSLContext:
    try:
        return ssl.create_default_context(cafile=ca_file)
    except ssl.SSLError:
        raise UserError(f"{ca_file} holds no certificate in PEM form") from None
    except OSError as error:
        raise UserError(f"cannot read {ca_file}: {error.strerror}") from None
