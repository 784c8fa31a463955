import json
import re
from http import HTTPStatus

import pytest

from gputally.sim.apiserver import ApiServer
from tests.researchers.roles import ROLES

_LIST = re.compile(
    r"/(?:api|apis/(?P<group>[^/]+))/[^/]+(?:/namespaces/(?P<namespace>[^/]+))?/(?P<plural>[^/?]+)"
)


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    """A simulated API server that holds an impersonated role to its rights in namespace ml."""
    server, folder = ApiServer(), tmp_path_factory.mktemp("researcher")

    class Authorizing(server.RequestHandlerClass):
        def do_GET(self):
            role, asked = self.headers.get("Impersonate-User"), _LIST.match(self.path)
            if role and asked:
                own, anywhere = ROLES[role]
                resource = ".".join(filter(None, (asked["plural"], asked["group"])))
                if resource not in (own | anywhere if asked["namespace"] == "ml" else anywhere):
                    return self._refuse(HTTPStatus.FORBIDDEN, f"{resource} is forbidden")
            return super().do_GET()

    def kubeconfig(role="", namespace="ml"):
        config = json.loads(server.write_kubeconfig(folder / "admin").read_text())
        config["users"][0]["user"]["as"] = role
        config["contexts"][0]["context"]["namespace"] = namespace
        path = folder / f"{role}-{namespace}"
        path.write_text(json.dumps(config))
        return path

    server.RequestHandlerClass, server.kubeconfig = Authorizing, kubeconfig
    yield server
    server.close()
