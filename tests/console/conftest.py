import os
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.console import busy_cluster
from tests.support.commands import FORKED, Server
from tests.support.objects import write_dump
from tests.support.quick import skip_for_quick
from tests.support.shared_fixtures import shared_fixture
from tests.support.tiers import CACHE, not_installed

expect.set_options(timeout=45_000)

_QUIET = ("--disable-quic", "--disable-background-networking", "--disable-component-update")


@pytest.fixture(scope="module")
def browser(pytestconfig):
    """Playwright keeps an event loop running, in which other modules' commands could not run."""
    if pytestconfig.getoption("--quick"):  # Playwright would turn a later skip into an error.
        skip_for_quick()
    unpacked = CACHE / "chromium"
    program = unpacked / "usr/lib/chromium/chromium-headless-shell"
    if not program.exists():
        not_installed("Chromium")
    libraries = {library.parent for library in unpacked.glob("**/lib*.so*")}
    env = os.environ | {"LD_LIBRARY_PATH": ":".join(map(str, libraries))}
    if not os.access("/etc/fonts/fonts.conf", os.R_OK):  # Chromium cannot start without a font
        env["FONTCONFIG_FILE"] = str(unpacked / "fonts.conf")
        fonts = f"<fontconfig><dir>{unpacked}/usr/share/fonts</dir></fontconfig>"
        (unpacked / "fonts.conf").write_text(fonts)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=_QUIET, env=env)


@pytest.fixture
def page(browser, serve):
    """Fails a test that leaves an error in `page.errors`, or asks anything of another host.

    It asks for `serve` so as to be closed before the servers stop.
    """
    context = browser.new_context()
    page = context.new_page()
    page.errors, asked = [], []
    page.on("console", lambda message: message.type == "error" and page.errors.append(message.text))
    page.on("pageerror", lambda error: page.errors.append(str(error)))
    page.on("request", lambda request: asked.append(request.url))
    yield page
    context.close()
    assert page.errors == []
    assert [url for url in asked if not url.startswith("http://127.0.0.1:")] == []


@contextmanager
def running(directory, *arguments):
    server = Server(arguments, directory / "server.log", FORKED)
    try:
        yield server
    finally:
        server.stop()
    assert "Traceback" not in server.log


@shared_fixture
def demo(tmp_path_factory):
    with running(tmp_path_factory.mktemp("demo"), "demo") as server:
        server.until(lambda s: s.value("workload_gpus", workload="sweep", state="idle") == 2)
        yield server


@shared_fixture
def busy(tmp_path_factory):
    folder = tmp_path_factory.mktemp("busy")
    dump = write_dump(folder / "dump.json", *busy_cluster.objects())
    (config := folder / "config.yaml").write_text(busy_cluster.CONFIG)
    with running(folder, "aggregator", "--from", dump, "--config", config) as server:
        server.json("/api/v1/pools")
        yield server


@pytest.fixture
def aggregator(serve, tmp_path):
    def start(*flags, config=""):
        path = tmp_path / "config.yaml"
        path.write_text(f"version: 1\n{config}")
        return serve("aggregator", "--interval", 0.25, "--config", path, *flags)

    return start
