"""The simulated API server's users, and its answers to reviews of them."""

from gputally.sim.manifests import Object

_OWN_AUDIENCE = "https://kubernetes.default.svc"


class Users:
    def __init__(self) -> None:
        self.by_token: dict[str, str] = {}
        self.audiences: dict[str, str] = {}  # by token, where it is not the API server's own
        # Each pair is a user or a group, and a namespace whose pods it may list, or "" for all.
        self.readers: set[tuple[str, str]] = set()

    def token_status(self, spec: Object) -> Object:
        token = spec["token"]
        audience = self.audiences.get(token, _OWN_AUDIENCE)
        if token not in self.by_token or audience not in (spec.get("audiences") or [_OWN_AUDIENCE]):
            return {"user": {}, "error": "invalid bearer token"}
        user = {"username": self.by_token[token], "groups": ["system:authenticated"]}
        return {"authenticated": True, "user": user, "audiences": [audience]}

    def access_status(self, spec: Object) -> Object:
        asked, subjects = spec["resourceAttributes"], (spec["user"], *spec["groups"])
        is_reader = (asked["verb"], asked["resource"]) == ("list", "pods") and any(
            (subject, scope) in self.readers
            for subject in subjects
            for scope in ("", asked["namespace"])
        )
        return {"allowed": is_reader or "system:masters" in spec["groups"]}
