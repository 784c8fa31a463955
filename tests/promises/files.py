"""The public names that need no server: commands, generated files and the chart."""

import json
import re
from concurrent.futures import ThreadPoolExecutor

import yaml

from tests.promises.names import LABELS, schema_keys
from tests.support import chart
from tests.support.commands import run
from tests.support.tiers import ROOT


def printed(*arguments, statuses=(0,)):
    result = run(*arguments)
    assert result.returncode in statuses, result.stderr
    return result.stdout


def in_parallel(function, items):
    """Most of a command's time is Python's start, so two at once save about half of it."""
    with ThreadPoolExecutor(2) as pool:
        return list(pool.map(function, items))


def _flags_and_variables(help_text):
    # A line of the options starts with its flags, as `-o, --output` or `--gpm / --no-gpm`.
    starts = re.findall(r"^  (-[\w-]+(?:(?:, | / )-[\w-]+)*)", help_text, re.MULTILINE)
    flags = re.findall(r"-[\w-]+", " ".join(starts))
    return {*flags, *re.findall(r"GPUTALLY_\w+", help_text)}


def commands():
    overview = printed("--help")
    names = re.findall(r"^  (\w[\w-]*)", overview.partition("Commands:")[2], re.MULTILINE)
    surface = {"gputally": {*names, *_flags_and_variables(overview)}}
    help_texts = in_parallel(lambda name: printed(name, "--help"), names)
    for name, help_text in zip(names, help_texts, strict=True):
        surface[f"gputally {name}"] = _flags_and_variables(help_text)
    return surface


def catalogue():
    """Reads the generated page, which also has the metrics that no fixture brings about."""
    surface, shared_labels = {}, []
    for line in (ROOT / "docs/reference/metrics.md").read_text().splitlines():
        if line.startswith(("#", "Labels on each")):
            shared_labels = re.findall(r"`(\w+)`", line) if line.startswith("Labels") else []
        elif line.startswith("| `gputally_"):
            name, kind, _unit, labels = (cell.strip(" `") for cell in line.split("|")[1:5])
            surface[LABELS + name] = {*shared_labels, *re.findall(r"\w+", labels)}
            surface.setdefault(f"{kind}s", set()).add(name)
    return surface


def configuration():
    schema = json.loads((ROOT / "docs/config.schema.json").read_text())
    return {"configuration keys": schema_keys(schema, schema)}


def generate(directory, *flags):
    def write(product):
        printed("generate", product, "--out", directory / product, *flags)

    in_parallel(write, ("alerts", "dashboards"))
    return directory


def rules_in(directory):
    groups = yaml.load((directory / "alerts/rules.yaml").read_text(), yaml.CSafeLoader)["groups"]
    return [rule for group in groups for rule in group["rules"]]


def generated(directory):
    rules = rules_in(directory)
    surface = {
        "files": {str(path.relative_to(directory)) for path in directory.rglob("*.*")},
        "recording rules": {rule["record"] for rule in rules if "record" in rule},
    }
    for rule in rules:
        if "alert" in rule:
            surface.setdefault(f"alert {rule['alert']}", set()).update(rule.get("labels", ()))
    for path in directory.glob("dashboards/*.json"):
        dashboard = json.loads(path.read_text())
        variables = {variable["name"] for variable in dashboard["templating"]["list"]}
        surface[f"variables of the dashboard with UID {dashboard['uid']}"] = variables
    return surface


def chart_values(release):
    schema = json.loads((chart.CHART / "values.schema.json").read_text())
    values = {path for path in schema_keys(schema, schema) if not path.startswith("config.")}
    return {
        "values": values,
        "presets": set(chart.PRESETS),
        "objects by default": set(chart.render()),
        "objects with every value set": set(chart.render(f"--values={release}/values.yaml")),
    }
