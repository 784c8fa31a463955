"""The aggregator's flags for tenants, checked."""

import re
from pathlib import Path

from gputally.access.tokens import Tokens
from gputally.aggregator.authenticating_proxy import AuthenticatingProxy
from gputally.aggregator.tenancy import TenancyOptions
from gputally.model.errors import UserError

_LONGEST_CACHE_SECONDS = 300


def proxy_of(
    secret_file: Path | None,
    user_header: str,
    groups_header: str,
    user_prefix: str,
    group_prefix: str,
) -> AuthenticatingProxy | None:
    if secret_file is None:
        return None
    for flag, name in (("user", user_header), ("groups", groups_header)):
        if not re.fullmatch(r"[A-Za-z0-9-]+", name) or name.lower() == "authorization":
            raise UserError(
                f"--proxy-{flag}-header needs a name such as X-Forwarded-{flag.title()},"
                f" not {name!r}"
            )
    secrets = Tokens(secret_file)
    return AuthenticatingProxy(secrets, user_header, groups_header, user_prefix, group_prefix)


def tenancy_of(
    wanted: bool, cache_seconds: float, audience: str, proxy: AuthenticatingProxy | None
) -> TenancyOptions | None:
    if not wanted and (proxy or audience):
        given = "--proxy-secret-file" if proxy else "--tenant-audience"
        raise UserError(f"{given} needs --tenants. Without that, every caller sees everything")
    if wanted and cache_seconds > _LONGEST_CACHE_SECONDS:
        raise UserError(
            f"--tenant-cache can be at most {_LONGEST_CACHE_SECONDS} seconds, since a revoked role"
            " works for that long"
        )
    return TenancyOptions(cache_seconds, audience, proxy) if wanted else None
