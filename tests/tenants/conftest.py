"""One aggregator with --tenants, over cluster.yaml and a real Prometheus."""

from contextlib import ExitStack
from pathlib import Path
from types import SimpleNamespace

from gputally.sim.script import Script
from gputally.sim.simulation import Simulation
from tests.support import walk
from tests.support.commands import Server
from tests.support.fixtures import Editable
from tests.support.prometheus import Prometheus
from tests.support.scrapes import until
from tests.support.shared_fixtures import shared_fixture


@shared_fixture
def console(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tenants")
    played = Editable(Path(__file__).with_name("cluster.yaml").read_text(), folder / "cluster.yaml")
    config, own_token, secret = folder / "config.yaml", folder / "token", folder / "secret"
    config.write_text(walk.configuration("", "pool=main"))
    own_token.write_text("hush-own")
    secret.write_text("hush-proxy")
    with ExitStack() as stack:

        def start(*arguments):
            server = Server([*arguments, "--interval=2"], folder / f"{arguments[0]}.log")
            stack.callback(server.stop)
            return server

        simulation = stack.enter_context(Simulation(Script(played.path), [], api=True))
        users = simulation.api.users
        users.by_token |= {"hush-ann": "ann", "hush-root": "root", "hush-zed": "zed"}
        users.readers |= {("ann", "ours"), ("root", ""), ("zed", "zebra")}
        exporter = start(
            "exporter", f"--fixture={played.path}", "--node-name=gpu-1", f"--config={config}"
        )
        server = start(
            *("aggregator", f"--kubeconfig={simulation.kubeconfig}", f"--config={config}"),
            *(f"--exporter={exporter.url}", f"--token-file={own_token}"),
            *("--tenants", "--tenant-cache=2", "--path-prefix=/gpus"),
            *(f"--proxy-secret-file={secret}", "--proxy-group-prefix=sso:"),
        )

        def read(path):
            return walk.get(server.url + path, "hush-own").data.decode()

        exporter.settled()
        played.save(clock=20)
        until(lambda: read("/api/v1/incidents"), lambda text: "xid_13" in text)
        until(lambda: read("/api/v1/idle"), lambda text: "zebra-small" in text)
        scrapes = {
            "aggregator": read("/metrics"),
            "exporter": exporter.get("/metrics").data.decode(),
        }
        walk.load_history(folder / "history", **scrapes)
        prometheus = stack.enter_context(Prometheus(folder / "history"))
        config.write_text(walk.configuration(prometheus.url, "pool=main"))
        until(lambda: read("/report?since=1h"), lambda text: "prometheus.url" not in text)
        yield SimpleNamespace(
            url=server.url, server=server, api=simulation.api, prometheus=prometheus
        )
    assert "Traceback" not in server.log
    assert "hush" not in server.log
