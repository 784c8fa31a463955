"""Bearer tokens. No message here may quote one."""

import base64
import binascii
import hmac
import re
from pathlib import Path

from gputally.access.rotating import Rotating
from gputally.config.files import read_text
from gputally.model.errors import UserError

OPEN_PATHS = ("/healthz", "/readyz")
REFUSAL = b"this needs a token: send `Authorization: Bearer TOKEN`, or use it as the password\n"
# Offering Basic makes a browser ask for the token.
CHALLENGE = {"WWW-Authenticate": 'Basic realm="gputally", Bearer realm="gputally"'}

_MAX_FILE_BYTES = 2**20


class Tokens:
    """The tokens in a file, one on each line.

    A server accepts any of them and a client sends the first, so a token can be rotated with no
    gap.
    """

    def __init__(self, path: Path) -> None:
        self._tokens = Rotating(lambda: _read_tokens(path), path)

    def header(self) -> dict[str, str]:
        return {"Authorization": f"Bearer {self._tokens.current()[0].decode()}"}

    def admit(self, authorization: str) -> bool:
        return self.has(token_in_header(authorization))

    def has(self, offered: bytes) -> bool:
        return any(hmac.compare_digest(offered, token) for token in self._tokens.current())


def _read_tokens(path: Path) -> list[bytes]:
    lines = [line.strip() for line in read_text(path, _MAX_FILE_BYTES).splitlines() if line.strip()]
    if not lines or not all(re.fullmatch(r"[!-~]+", line) for line in lines):
        raise UserError(f"{path} must hold a token on each line: printable ASCII, with no spaces")
    return [line.encode() for line in lines]


def token_in_header(authorization: str) -> bytes:
    scheme, _, rest = authorization.encode(errors="replace").strip().partition(b" ")
    if scheme.lower() == b"basic":
        try:
            return base64.b64decode(rest).partition(b":")[2]
        except binascii.Error:
            return b""
    return rest.strip() if scheme.lower() == b"bearer" else b""
