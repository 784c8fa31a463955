"""The exporter as the chart starts it: with a service account, and flags in its environment."""

import os
import re

import pytest
import trustme
import typer
from msgspec.structs import asdict

from gputally.cli.commands.app import app
from gputally.cli.exporter_flags import ExporterFlags, read_flags
from gputally.sim.script import Script
from gputally.sim.simulation import Simulation
from tests.support.fixtures import FIXTURES
from tests.support.pods import can_make_pods, pod_setting


@pytest.fixture
def pod(serve, tmp_path):
    if not can_make_pods():
        (pytest.fail if os.environ.get("CI") else pytest.skip)("it needs user namespaces")
    with Simulation(Script(FIXTURES / "hami.yaml"), ["hami-1"], api=True) as simulation:
        simulation.setting = setting = pod_setting(simulation.api, tmp_path)
        paths = asdict(simulation.hosts["hami-1"].paths) | {"node_name": "hami-1"}
        paths |= {"driver_dir": tmp_path, "release_file": None}
        (tmp_path / "libnvidia-ml.so.1").touch()  # It keeps the machine's own driver out.
        variables = {f"GPUTALLY_{name.upper()}": str(path) for name, path in paths.items() if path}
        simulation.start = lambda *flags, **env: serve(
            "exporter",
            "--interval=0.2",
            *flags,
            program=setting.program,
            **variables | setting.environment | env,
        )
        yield simulation


def api_source(server):
    sources = server.json("/api/v1/node")["sources"]
    return next(source for source in sources if source["name"] == "api_server")


def test_it_watches_pods_without_the_libraries_that_only_other_commands_need(pod):
    server = pod.start(PYTHONPROFILEIMPORTTIME="1")
    server.until(lambda scrape: scrape.value("source_up", source="api_server"))
    assert any("pods?" in request for request in pod.api.requests)
    server.stop()
    loaded = set(re.findall(r"^import time:.*\| +(\w+)", server.log, re.MULTILINE))
    assert {"grpc", "urllib3"} <= loaded
    unwanted = {"kubernetes", "typer", "click", "rich", "fastapi", "uvicorn", "aiohttp", "jinja2"}
    assert not loaded & unwanted


def test_it_follows_a_rotated_token(pod):
    pod.api.token = "rotated"
    server = pod.start()
    assert "401" in api_source(server)["message"]
    (pod.setting.account / "token").write_text("rotated\n")
    server.until(lambda scrape: scrape.value("source_up", source="api_server"))


def test_it_sends_nothing_to_a_server_that_the_accounts_authority_did_not_sign(pod):
    trustme.CA().cert_pem.write_to_path(pod.setting.account / "ca.crt")
    assert "CERTIFICATE_VERIFY_FAILED" in api_source(pod.start())["message"]
    assert not pod.api.requests


def test_a_damaged_token_is_named_and_not_shown(pod):
    (pod.setting.account / "token").write_text("secret\nword")
    server = pod.start()
    assert server.process.wait(30) == 1
    assert "token does not hold a token" in server.log
    assert "secret\\n" not in server.log


def by_typer(monkeypatch, arguments, variables):
    given = []
    monkeypatch.setattr("gputally.cli.exporter.main", given.append)
    for name in [name for name in os.environ if name.startswith("GPUTALLY_")]:
        monkeypatch.delenv(name)
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    app(["exporter", *arguments], standalone_mode=False)
    return given[0]


OPTIONS = typer.main.get_command(app).commands["exporter"].params


def test_both_readers_of_flags_have_the_same_flags_and_defaults(monkeypatch):
    assert {option.name for option in OPTIONS} == set(ExporterFlags.__struct_fields__)
    assert read_flags([], {}) == by_typer(monkeypatch, [], {})


@pytest.mark.parametrize("option", OPTIONS, ids=lambda option: option.name)
def test_both_readers_of_flags_give_the_same_value(monkeypatch, option):
    [flag] = option.opts
    if option.is_flag:
        spellings, texts = [[], [flag], *([off] for off in option.secondary_opts)], ["true", "0"]
    else:
        spellings, texts = [[], [flag, "2m"], [f"{flag}=3", flag, "4"]], ["1.5"]
    for arguments in spellings:
        for text in ("", *texts):
            variables = {option.envvar: text}
            assert read_flags(arguments, variables) == by_typer(monkeypatch, arguments, variables)


@pytest.mark.parametrize(
    "words", ["--help", "--interval 0", "--interval nan", "--listen", "--gpm=1", "--nope", "extra"]
)
def test_help_and_mistakes_are_left_to_typer(words):
    assert read_flags(words.split(), {}) is None
