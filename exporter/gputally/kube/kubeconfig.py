"""Reads a kubeconfig, and corrects the `kubernetes` library where it differs from kubectl."""

import os
import re
from collections.abc import Mapping
from typing import Any
from urllib.parse import quote

import msgspec
from kubernetes import client
from kubernetes.config.kube_config import ConfigNode, KubeConfigLoader, KubeConfigMerger
from msgspec import Struct, field

from gputally.access.proxies import parse_proxy
from gputally.kube.overrides import KubeOverrides


class _Impersonation(Struct, frozen=True):
    user: str | None = field(name="as", default=None)
    uid: str | None = field(name="as-uid", default=None)
    groups: list[str] | None = field(name="as-groups", default=None)
    extra: dict[str, list[str]] | None = field(name="as-user-extra", default=None)


class LoadedContext(Struct, frozen=True):
    name: str
    impersonation: list[tuple[str, str]]  # These are headers, and a name can repeat.
    namespace: str = ""


def load_kubeconfig(
    files: list[str], context: str, settings: Any, overrides: KubeOverrides
) -> LoadedContext:
    """Fills `settings` from that context, or from the current one. A bad file raises anything."""
    merged = KubeConfigMerger(os.pathsep.join(files))
    if merged.config is None:
        raise ValueError("No configuration found")
    # The library lets the last file choose the context, and kubectl the first.
    chosen = (merged.config_files[path].get("current-context") for path in merged.paths)
    context = context or overrides.context or next(filter(None, chosen), "")
    loader = _loader(merged.config, context, overrides)
    loader.load_and_set(settings)
    user, cluster = loader._user.value if loader._user else {}, loader._cluster.value
    _require_credentials(user, settings)
    headers = _impersonation_headers(msgspec.convert(user, _Impersonation))
    if cluster.get("proxy-url"):
        settings.proxy, settings.no_proxy = cluster["proxy-url"], ""
    if settings.proxy:
        proxy = parse_proxy(settings.proxy, "proxy-url" if "proxy-url" in cluster else "the proxy")
        settings.proxy, settings.proxy_headers = proxy.url, proxy.headers
        bypassed = client.rest.should_bypass_proxies(settings.host, settings.no_proxy or "")
        tunnelled = proxy.is_socks or settings.host.startswith("https:")
        # urllib3 would join the repeated headers, and the server would see one group, "a, b".
        if len(dict(headers)) < len(headers) and not (bypassed or tunnelled):
            raise ValueError("several as-groups or extra values need https:// to pass a proxy")
    namespace = loader.current_context["context"].get("namespace")
    return LoadedContext(context, headers, str(namespace or ""))


def _loader(config: Any, context: str, overrides: KubeOverrides) -> Any:
    named = {"cluster": overrides.cluster, "user": overrides.user}
    for part, name in {"context": overrides.context, **named}.items():
        if name and not config[f"{part}s"].get_with_name(name, safe=True):
            raise ValueError(f"it has no {part} {name!r}")
    if changes := {part: name for part, name in named.items() if name}:
        config["contexts"].get_with_name(context)["context"].value.update(changes)
    loader = KubeConfigLoader(config, active_context=context or None, config_base_path=None)
    user, cluster = loader._user or ConfigNode("user", {}), loader._cluster
    loader._user = ConfigNode(user.name, overrides.applied_to_user(user.value), user.path)
    loader._cluster = ConfigNode(
        cluster.name, overrides.applied_to_cluster(cluster.value), cluster.path
    )
    return loader


def _require_credentials(user: Mapping[str, Any], settings: Any) -> None:
    """The library goes on without credentials that it cannot get, and so as somebody else."""
    own_certificate = user.get("client-certificate") or user.get("client-certificate-data")
    if settings.api_key or (settings.cert_file and not own_certificate):
        return
    for method in ("exec", "auth-provider", "tokenFile"):
        if user.get(method):
            raise ValueError(f"its user's `{method}` gave no credentials")


def _impersonation_headers(wanted: _Impersonation) -> list[tuple[str, str]]:
    headers = [
        *([("Impersonate-Uid", wanted.uid)] if wanted.uid else []),
        *(("Impersonate-Group", group) for group in wanted.groups or ()),
        *(
            (f"Impersonate-Extra-{quote(key, safe='')}", value)
            for key, values in (wanted.extra or {}).items()
            for value in values
        ),
    ]
    if wanted.user:
        headers.append(("Impersonate-User", wanted.user))
    elif headers:
        raise ValueError("as-uid, as-groups and as-user-extra need a user in `as`")
    if any(re.search(r"[\x00-\x1f\x7f]", value) for _, value in headers):
        raise ValueError("a name to impersonate holds a control character")
    # Headers are written as Latin-1, and the server reads them as UTF-8.
    return [(name, value.encode().decode("latin-1")) for name, value in headers]
