"""The proxy that a request goes through."""

import ipaddress
from typing import Any
from urllib.parse import SplitResult, unquote, urlsplit
from urllib.request import getproxies_environment

import urllib3
from msgspec import Struct

from gputally.model.errors import UserError


class Proxy(Struct, frozen=True):
    url: str  # It may hold a password. Messages use `address`.
    address: str
    headers: dict[str, str]

    @property
    def is_socks(self) -> bool:
        return self.url.startswith("socks")

    def pool(self, **settings: Any) -> urllib3.PoolManager:
        if not self.is_socks:
            return urllib3.ProxyManager(self.url, proxy_headers=self.headers, **settings)
        from urllib3.contrib.socks import SOCKSProxyManager

        return SOCKSProxyManager(self.url, **settings)


def parse_proxy(url: str, setting: str) -> Proxy:
    """`setting` says where the URL is from. An error does not repeat the URL's password."""
    try:
        parts = urlsplit(url if "://" in url else f"http://{url}")
        usable = parts.hostname and parts.port != 0 and not parts.path.strip("/")
    except ValueError:
        usable = False
    if not usable or parts.scheme not in ("http", "https", "socks5", "socks5h"):
        raise UserError(f"{setting} must be like http://HOST:PORT, https://… or socks5://…")
    address = f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}"
    if parts.scheme.startswith("socks"):
        # As with kubectl, the proxy resolves the server's name, which may be known only to it.
        return Proxy(f"socks5h://{parts.netloc}", address, {})
    login = unquote(f"{parts.username}:{parts.password or ''}") if parts.username else None
    headers = urllib3.make_headers(proxy_basic_auth=login, proxy_basic_auth_encoding="utf-8")
    return Proxy(address, address, headers)


def proxy_from_environment(url: str) -> Proxy | None:
    """Reads HTTPS_PROXY or HTTP_PROXY, whichever is for that URL, and NO_PROXY."""
    target, proxies = urlsplit(url), getproxies_environment()
    exceptions = proxies.get("no", "").lower().replace(",", " ").split()
    if target.scheme == "http":  # `kubectl port-forward` listens where no proxy can reach it.
        exceptions += ["localhost", "127.0.0.0/8", "::1"]
    if target.scheme not in proxies or any(_covers(entry, target) for entry in exceptions):
        return None
    return parse_proxy(proxies[target.scheme], f"{target.scheme.upper()}_PROXY")


def _covers(entry: str, target: SplitResult) -> bool:
    host = target.hostname or ""
    try:
        return ipaddress.ip_address(host) in ipaddress.ip_network(entry, strict=False)
    except ValueError:
        port = target.port or (443 if target.scheme == "https" else 80)
        domain = entry.removesuffix(f":{port}").lstrip("*.").strip("[]")
        return entry == "*" or f".{host}".endswith(f".{domain}")
