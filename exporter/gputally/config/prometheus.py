"""Where reports read history from."""

from msgspec import Struct
from msgspec.structs import replace


class Prometheus(Struct, frozen=True, forbid_unknown_fields=True):
    url: str = ""
    token_file: str = ""
    ca_file: str = ""
    tenant: str = ""
    username: str = ""
    password_file: str = ""

    def overridden(self, **flags: str | None) -> "Prometheus":
        """Returns these settings, with each flag that was given in place of the file's value."""
        return replace(self, **{key: value for key, value in flags.items() if value is not None})


class TenantPrometheus(Prometheus, frozen=True, kw_only=True):
    """The same server, of which only some namespaces of one cluster may be read."""

    namespaces: tuple[str, ...]
    cluster_label: str
    cluster: str
