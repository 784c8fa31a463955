"""A proxy that signs people in, and says in headers who they are."""

from msgspec import Struct
from starlette.datastructures import Headers

from gputally.access.tokens import Tokens, token_in_header
from gputally.kube.reviews import Identity

# Kubernetes keeps these names for itself, and `system:masters` passes every check.
_RESERVED = "system:"


class AuthenticatingProxy(Struct, frozen=True):
    secrets: Tokens
    user_header: str
    groups_header: str
    user_prefix: str
    group_prefix: str

    def sent(self, headers: Headers) -> bool:
        token = token_in_header(headers.get("authorization", ""))
        # oauth2-proxy sends USER:SECRET, even where the user's name has a colon.
        return self.secrets.has(token) or self.secrets.has(token.rpartition(b":")[2])

    def identity(self, headers: Headers) -> Identity | None:
        """It is None unless the proxy names exactly one user. A second could be the caller's."""
        users = _values(headers, self.user_header)
        if len(users) != 1 or not users[0] or (self.user_prefix + users[0]).startswith(_RESERVED):
            return None
        listed = ",".join(_values(headers, self.groups_header)).split(",")
        groups = (self.group_prefix + name.strip() for name in listed if name.strip())
        ordinary = (group for group in groups if not group.startswith(_RESERVED))
        return Identity(self.user_prefix + users[0], groups=(*ordinary, "system:authenticated"))


def _values(headers: Headers, name: str) -> list[str]:
    """Proxies write names in UTF-8, and the server has read the bytes as Latin-1."""
    return [value.encode("latin-1").decode(errors="replace") for value in headers.getlist(name)]
