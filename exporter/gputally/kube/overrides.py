"""What kubectl's flags change in a kubeconfig. Each reaches us as a GPUTALLY_KUBE_* variable."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from msgspec import Struct

from gputally.model.durations import parse_duration
from gputally.model.errors import UserError

_YES, _NO = ("true", "t", "1"), ("false", "f", "0")
# The values of a flag that can be repeated are on lines of their own.
SEPARATOR = "\n"


class KubeOverrides(Struct, frozen=True):
    """Each field is named after its flag, and is empty if that was not given."""

    context: str = ""
    cluster: str = ""
    user: str = ""
    token: str = ""
    client_certificate: str = ""
    client_key: str = ""
    as_: str = ""
    as_uid: str = ""
    as_group: str = ""
    certificate_authority: str = ""
    tls_server_name: str = ""
    insecure_skip_tls_verify: str = ""
    request_timeout: str = ""

    @property
    def timeout_seconds(self) -> float | None:
        """As with kubectl, a bare number is seconds, and 0 leaves the default."""
        text = self.request_timeout or "0"
        seconds = parse_duration(f"{text}s" if text.isdecimal() else text)
        if seconds is None:
            raise UserError(f"give --request-timeout as 30, 30s or 2m, not {text!r}")
        return seconds or None

    def applied_to_user(self, user: Mapping[str, Any]) -> dict[str, Any]:
        changed = dict(user)
        if self.token:
            changed = _without(changed, "tokenFile", "exec", "auth-provider")
            changed["token"] = self.token
        for key, path in (
            ("client-certificate", self.client_certificate),
            ("client-key", self.client_key),
        ):
            if path:
                changed = _without(changed, f"{key}-data") | {key: str(Path(path).absolute())}
        groups = self.as_group.split(SEPARATOR) if self.as_group else None
        impersonation = {"as": self.as_, "as-uid": self.as_uid, "as-groups": groups}
        return changed | {key: value for key, value in impersonation.items() if value}

    def applied_to_cluster(self, cluster: Mapping[str, Any]) -> dict[str, Any]:
        changed, insecure = dict(cluster), self.insecure_skip_tls_verify.lower()
        if insecure and insecure not in (*_YES, *_NO):
            raise ValueError("--insecure-skip-tls-verify is either true or false")
        if self.certificate_authority or insecure in _YES:
            trust = ("certificate-authority", "certificate-authority-data")
            changed = _without(changed, *trust, "insecure-skip-tls-verify")
        if self.certificate_authority:
            changed["certificate-authority"] = str(Path(self.certificate_authority).absolute())
        if insecure:
            changed["insecure-skip-tls-verify"] = insecure in _YES
        if self.tls_server_name:
            changed["tls-server-name"] = self.tls_server_name
        return changed


def _without(entry: Mapping[str, Any], *keys: str) -> dict[str, Any]:
    return {key: value for key, value in entry.items() if key not in keys}


_FIELD_OF_FLAG = {
    f"--{field.strip('_').replace('_', '-')}": field for field in KubeOverrides.__struct_fields__
}
VARIABLE_OF_FLAG = {
    flag: f"GPUTALLY_KUBE_{field.strip('_').upper()}" for flag, field in _FIELD_OF_FLAG.items()
}


def read_overrides(environment: Mapping[str, str]) -> KubeOverrides:
    values = {flag: environment.get(name, "") for flag, name in VARIABLE_OF_FLAG.items()}
    return KubeOverrides(**{_FIELD_OF_FLAG[flag]: value for flag, value in values.items()})
