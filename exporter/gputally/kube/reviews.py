"""Asks the API server whose a token is, and what they may read. A review stores nothing."""

from typing import Any, TypeVar

import msgspec
from msgspec import Struct

from gputally.kube.client import ApiClient, ApiError

_TIMEOUT_SECONDS = 5

Status = TypeVar("Status")


class Identity(Struct, frozen=True):
    username: str = ""
    uid: str = ""
    groups: tuple[str, ...] = ()
    extra: dict[str, tuple[str, ...]] = {}  # An authorizer may need these, as for a scoped token.


class _TokenStatus(Struct):
    authenticated: bool = False
    user: Identity = Identity()
    audiences: tuple[str, ...] = ()


class _AccessStatus(Struct):
    allowed: bool = False


class _Review(Struct):
    status: msgspec.Raw


def owner_of(client: ApiClient, token: str, audience: str) -> Identity | None:
    """With no `audience`, the token must be one that the API server itself would take."""
    spec = {"token": token, "audiences": [audience] if audience else None}
    try:
        status = _review(client, "authentication.k8s.io/v1", "TokenReview", spec, _TokenStatus)
    except ApiError as error:
        raise ApiError(error.status, str(error).replace(token, "(hidden)")) from None
    # An authenticator that knows nothing of audiences accepts the token and names none of ours.
    is_for_us = not audience or audience in status.audiences
    return status.user if status.authenticated and status.user.username and is_for_us else None


def may_list_pods(client: ApiClient, who: Identity, namespace: str) -> bool:
    """An empty `namespace` stands for all of them."""
    spec = {
        "user": who.username,
        "uid": who.uid,
        "groups": who.groups,
        "extra": who.extra,
        "resourceAttributes": {"namespace": namespace, "verb": "list", "resource": "pods"},
    }
    version = "authorization.k8s.io/v1"
    return _review(client, version, "SubjectAccessReview", spec, _AccessStatus).allowed


def _review(
    client: ApiClient, version: str, kind: str, spec: dict[str, Any], shape: type[Status]
) -> Status:
    body = msgspec.json.encode({"apiVersion": version, "kind": kind, "spec": spec})
    reply = client.post(f"/apis/{version}/{kind.lower()}s", body, _TIMEOUT_SECONDS)
    try:
        return msgspec.json.decode(msgspec.json.decode(reply, type=_Review).status, type=shape)
    except ValueError:
        raise ApiError(0, f"the API server's answer is not a {kind}") from None
