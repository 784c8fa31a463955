"""Where reports read history from."""

from msgspec import Struct


class Prometheus(Struct, frozen=True, forbid_unknown_fields=True):
    url: str = ""
    token_file: str = ""
    ca_file: str = ""
    tenant: str = ""
