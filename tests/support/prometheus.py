"""A real Prometheus on loopback."""

import re
import subprocess

import urllib3
import yaml

from tests.support.scrapes import until
from tests.support.tiers import program


def job(name, servers, **labels):
    """Returns a scrape job over running gputally servers."""
    targets = [server.url.removeprefix("http://") for server in servers]
    static = [{"targets": targets, "labels": labels}]
    return {"job_name": name, "honor_labels": True, "static_configs": static}


class Prometheus:
    """A context manager. Blocks that are already in `directory`/data are its history."""

    def __init__(self, directory, *flags, **config):
        directory.mkdir(exist_ok=True)
        quick = {"scrape_interval": "1s", "evaluation_interval": "1s"}
        (directory / "prometheus.yaml").write_text(yaml.safe_dump({"global": quick} | config))
        self._log = directory / "prometheus.log"
        command = [
            program("prometheus"),
            f"--config.file={directory}/prometheus.yaml",
            f"--storage.tsdb.path={directory}/data",
            "--storage.tsdb.retention.time=100y",
            "--web.listen-address=127.0.0.1:0",
            *flags,
        ]
        with self._log.open("w") as log:
            self.process = subprocess.Popen(command, stdout=log, stderr=log)

    def __enter__(self):
        def ready():
            log = self._log.read_text()
            assert self.process.poll() is None, log
            address = re.search(r'msg="Listening on" address=(\S+)', log)
            return "Server is ready" in log and address

        try:
            self.url = f"http://{until(ready)[1]}"
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()

    def api(self, path, **fields):
        reply = urllib3.request("GET", f"{self.url}/api/v1/{path}", fields=fields, timeout=60)
        assert reply.status == 200, (fields, reply.data)
        return reply.json()["data"]

    def query(self, expr, **fields):
        """Returns pairs of labels and value."""
        result = self.api("query", query=expr, **fields)["result"]
        return [(series["metric"], float(series["value"][1])) for series in result]
