"""Where reports read history from."""

from msgspec import Struct
from msgspec.structs import astuple


class Prometheus(Struct, frozen=True, forbid_unknown_fields=True):
    url: str = ""
    token_file: str = ""
    ca_file: str = ""
    tenant: str = ""

    def overridden(self, *flags: str | None) -> "Prometheus":
        """By those flags that were given, in the order of the fields."""
        pairs = zip(flags, astuple(self), strict=True)
        return Prometheus(*(own if given is None else given for given, own in pairs))
