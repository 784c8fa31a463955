"""The public names that running servers show: routes, JSON keys, CSV columns and series."""

import json
import re

from tests.promises.files import in_parallel, printed
from tests.promises.names import csv_columns, json_keys, schema_keys, series_labels

WAITING_JOB = "research/evaluate"
CONSOLE_PAGES = (
    *("/", "/pools", "/queues", "/workloads", "/nodes", "/incidents", "/idle"),
    "/pool?name=h100-training",
    "/queue?scheduler=kueue&name=product",
    "/workload?namespace=research&name=pretrain&kind=Job",
    "/node?name=h100-2",
)
_ROUTES = ("/", "/metrics", "/healthz", "/readyz")
_DOWNLOADS = ("/openapi.json", "/alerts/rules.yaml", "/dashboards/gputally-fleet.json")
# What a capture holds as the driver gave it, so that no later correction changes it.
_RECORDED = re.compile(r"gputally_(gpu|mig|container)_.*(used_bytes|celsius|watts|hertz)")


def _answering(server, paths):
    return {path for path in paths if server.get(path).status == 200}


def _served_labels(*servers):
    samples = [sample for server in servers for sample in server.scrape().samples]
    return series_labels((sample.name, sample.labels) for sample in samples)


def console_tables(server, page):
    surface = {}
    for table in set(re.findall(r"[?;&]csv=(\w*)", server.get(page).data.decode())):
        address = f"{page}{'&' if '?' in page else '?'}csv={table}"
        surface[f"columns of {address}"] = csv_columns(server.get(address).data.decode())
    return surface


def aggregator(demo):
    surface = {"routes": _answering(demo, (*_ROUTES, *_DOWNLOADS, *CONSOLE_PAGES))}
    described = demo.json("/openapi.json")
    for route, methods in described["paths"].items():
        if route.startswith("/api/"):
            schema = methods["get"]["responses"]["200"]["content"]["application/json"]["schema"]
            surface[f"keys of {route}"] = schema_keys(schema, described)
            parameters = methods["get"].get("parameters", ())
            surface[f"parameters of {route}"] = {parameter["name"] for parameter in parameters}
            if "501" in methods["get"]["responses"]:  # It reads history, and this demo has none.
                continue
            # The schema has every key, whatever the data. A reply shows that they are served.
            reply = demo.json(re.sub(r"\{.*\}", WAITING_JOB, route))
            surface[f"reply of {route}"] = {key for key in json_keys(reply) if key.count(".") < 2}
    for page in CONSOLE_PAGES:
        surface |= console_tables(demo, page)
    return surface | _served_labels(demo)


def exporters(servers):
    surface = {"routes": _answering(servers[0], _ROUTES)}
    for route in ("/api/v1/node", "/api/v1/node?for=fleet"):
        surface[f"keys of {route}"] = json_keys([server.json(route) for server in servers])
    return surface | _served_labels(*servers)


def replay(exporter):
    """Returns the series and the readings that a capture gives."""
    samples = exporter.scrape().samples
    surface = {"metrics": {sample.name for sample in samples}}
    for sample in samples:
        if _RECORDED.fullmatch(sample.name):
            place = "/".join(sample.labels.get(key, "") for key in ("gpu", "gpu_instance", "pod"))
            surface.setdefault(sample.name, set()).add(f"{place.rstrip('/')}={sample.value}")
    return surface


def outputs(command, *flags, formats=("json", "csv"), statuses=(0,)):
    def read(output):
        text = printed(*command.split(), *flags, "-o", output, statuses=statuses)
        names = csv_columns(text) if output == "csv" else json_keys(json.loads(text))
        return f"{command} -o {output}", names

    return dict(in_parallel(read, formats))


def terminal(demo, release):
    surface = outputs(f"why {WAITING_JOB}", "--server", demo.url, formats=["json"])
    for command in ("pools", "queues", "idle", "top --once"):
        surface |= outputs(command, "--server", demo.url)
    node = ("--fixture", release / "capture.yaml")
    return surface | outputs("doctor node", *node, formats=["json"], statuses=(0, 1))
