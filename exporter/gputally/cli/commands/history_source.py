"""The flags that say where history is read: from Prometheus, or through an aggregator."""

import inspect
from collections.abc import Callable
from functools import wraps
from typing import TYPE_CHECKING, Any, NamedTuple

import typer

from gputally.cli.commands import flags

if TYPE_CHECKING:
    from gputally.cli.server_client import ServerClient
    from gputally.config.settings import Config


class HistorySource(NamedTuple):
    server: flags.Server = None
    token_file: flags.ServerToken = None
    ca_file: flags.ServerAuthority = None
    prometheus: flags.PrometheusUrl = None
    prometheus_token_file: flags.PrometheusToken = None
    prometheus_username: flags.PrometheusUser = None
    prometheus_password_file: flags.PrometheusPassword = None
    prometheus_ca_file: flags.PrometheusAuthority = None
    tenant: flags.Tenant = None
    config: flags.ConfigPath = None

    def aggregator(self) -> "ServerClient | None":
        from gputally.access.client import Credentials
        from gputally.cli.server_client import ServerClient, checked_url

        if not self.server:
            return None
        credentials = Credentials(self.token_file, self.ca_file)
        return ServerClient(checked_url(self.server, "--server"), credentials)

    def loaded_config(self) -> "Config":
        """Its `prometheus` has the flags in place of the file's settings."""
        from msgspec.structs import replace

        from gputally.config.loading import ConfigFile

        loaded = ConfigFile(self.config).config
        settings = loaded.prometheus.overridden(
            url=self.prometheus,
            token_file=self.prometheus_token_file,
            username=self.prometheus_username,
            password_file=self.prometheus_password_file,
            ca_file=self.prometheus_ca_file,
            tenant=self.tenant,
        )
        if not settings.url:
            raise typer.BadParameter(
                "give --prometheus URL, --server URL, or prometheus.url in the --config file"
            )
        return replace(loaded, prometheus=settings)


def with_history_source(command: Callable[..., None]) -> Callable[..., None]:
    """Gives a command those flags. It receives them as `source`, which must come first."""
    _, *own = inspect.signature(command).parameters.values()
    kind = inspect.Parameter.KEYWORD_ONLY
    shared = [
        inspect.Parameter(name, kind, default=None, annotation=HistorySource.__annotations__[name])
        for name in HistorySource._fields
    ]
    context = inspect.Parameter("context", kind, annotation=typer.Context)
    parameters = [*own, *shared, context]

    @wraps(command)
    def with_flags(context: typer.Context, **given: Any) -> None:
        source = HistorySource(**{name: given.pop(name) for name in HistorySource._fields})
        command(_with_one_address(source, context), **given)

    with_flags.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    with_flags.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return with_flags


def _with_one_address(source: HistorySource, context: typer.Context) -> HistorySource:
    """GPUTALLY_SERVER may be set for other commands, so a Prometheus that is named comes first."""
    from gputally.config.loading import ConfigFile

    def typed(name: str) -> bool:
        origin = context.get_parameter_source(name)
        return origin is not None and origin.name == "COMMANDLINE"

    direct = [name for name in source._fields if name.startswith(("prometheus", "tenant"))]
    flagged = next((name.replace("_", "-") for name in direct if typed(name)), None)
    if typed("server"):
        if flagged:
            raise typer.BadParameter(f"give --server or --{flagged}, not both", context)
        return source
    if source.server and (
        flagged or source.prometheus or ConfigFile(source.config).config.prometheus.url
    ):
        return source._replace(server=None)
    return source
