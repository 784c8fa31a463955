"""Finds the API server, and how to prove who we are: from a service account or a kubeconfig."""

import os
from collections.abc import Callable
from pathlib import Path

import urllib3
from msgspec import Struct
from msgspec.structs import replace

from gputally.kube.overrides import KubeOverrides, read_overrides
from gputally.model.errors import UserError

SERVICE_ACCOUNT = Path("/var/run/secrets/kubernetes.io/serviceaccount")

_MAX_CONNECTIONS = 64
_PROXY_VARIABLES = ("HTTPS_PROXY", "ALL_PROXY")


class ApiEndpoint(Struct, frozen=True):
    host: str
    pool: urllib3.PoolManager
    auth_headers: Callable[[], dict[str, str]]  # It is called for each request, as tokens expire.
    context: str = ""
    impersonation: tuple[tuple[str, str], ...] = ()
    namespace: str = ""  # of the context, or of the pod


def in_container() -> bool:
    return "KUBERNETES_SERVICE_HOST" in os.environ


def in_pod() -> bool:
    """Tells whether this runs in a pod that has a service account token."""
    return in_container() and (SERVICE_ACCOUNT / "token").exists()


def find_endpoint(kubeconfig: Path | None, context: str = "") -> ApiEndpoint:
    """As with kubectl, a pod's service account is used only where there is no kubeconfig."""
    default = os.environ.get("KUBECONFIG") or f"{os.environ.get('HOME', '~')}/.kube/config"
    files = [str(kubeconfig)] if kubeconfig else default.split(os.pathsep)
    overrides = read_overrides(os.environ)
    # A pod's service account would ignore --as or --context, and answer as somebody else.
    is_overridden = replace(overrides, request_timeout="") != KubeOverrides()
    if kubeconfig or is_overridden or not in_pod() or any(map(os.path.isfile, files)):
        return _from_library(kubeconfig, files, context, overrides)
    proxied = any(value for name, value in os.environ.items() if name.upper() in _PROXY_VARIABLES)
    endpoint = _from_library(None, [], "", overrides) if proxied else _from_service_account()
    return replace(endpoint, namespace=_pod_namespace())


def _pod_namespace() -> str:
    try:
        return (SERVICE_ACCOUNT / "namespace").read_text(errors="replace").strip()
    except OSError:
        return ""


def _from_service_account() -> ApiEndpoint:
    host, port = (os.environ.get(f"KUBERNETES_SERVICE_{part}") for part in ("HOST", "PORT"))
    if not host or not port:
        raise UserError(
            "cannot find the API server: KUBERNETES_SERVICE_HOST or KUBERNETES_SERVICE_PORT is"
            " not set"
        )
    authority = SERVICE_ACCOUNT / "ca.crt"
    try:
        authority.stat()
        _service_account_headers()
    except OSError as error:
        raise UserError(f"cannot use the pod's service account: {error}") from None
    pool = urllib3.PoolManager(ca_certs=str(authority), maxsize=_MAX_CONNECTIONS)
    address = f"[{host}]:{port}" if ":" in host else f"{host}:{port}"
    return ApiEndpoint(f"https://{address}", pool, _service_account_headers)


def _service_account_headers() -> dict[str, str]:
    path = SERVICE_ACCOUNT / "token"
    token = path.read_text(errors="replace").strip()
    # The HTTP library's own complaint about a bad header would quote the token.
    if not (token and token.isascii() and token.isprintable()):
        raise OSError(f"{path} does not hold a token")
    return {"Authorization": f"Bearer {token}"}


def _from_library(
    kubeconfig: Path | None, files: list[str], context: str, overrides: KubeOverrides
) -> ApiEndpoint:
    """With no `files`, it uses the pod's service account."""
    # It is imported here because it costs 15 MiB, which an exporter in a pod need not pay.
    from kubernetes import client, config

    from gputally.kube.kubeconfig import LoadedContext, load_kubeconfig

    settings, loaded = client.Configuration(), LoadedContext("", [])
    try:
        if files:
            loaded = load_kubeconfig(files, context, settings, overrides)
        else:
            config.load_incluster_config(settings)
        settings.connection_pool_maxsize = _MAX_CONNECTIONS
        pool = client.rest.RESTClientObject(settings).pool_manager
    except Exception as error:  # The loader raises whatever a bad file happens to cause.
        raise UserError(_kubeconfig_problem(kubeconfig, error)) from None

    def auth_headers() -> dict[str, str]:
        entries = settings.auth_settings().values()
        return {auth["key"]: (auth["value"] or "").strip() for auth in entries}

    headers = tuple(loaded.impersonation)
    return ApiEndpoint(settings.host, pool, auth_headers, loaded.name, headers, loaded.namespace)


def _kubeconfig_problem(path: Path | None, error: Exception) -> str:
    if path is None and ("No configuration found" in str(error) or "is empty" in str(error)):
        return "no cluster to read: there is no kubeconfig. Give --kubeconfig FILE or --from FILE"
    if path is not None and not path.exists():
        return f"cannot read {path}: no such file"
    # A YAML error quotes the offending line, which may hold a credential.
    cause = getattr(error, "problem", None) or str(error)
    return f"cannot use the kubeconfig{f' {path}' if path else ''}: {cause}"
