"""Who is let in, and for how long."""

import base64
import re
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.asking import call
from tests.support.objects import node, write_dump
from tests.support.scrapes import until
from tests.support.walk import get

pytestmark = pytest.mark.xdist_group("tenants")

CACHE_SECONDS = 2


def basic(user, password):
    return "Basic " + base64.b64encode(f"{user}:{password}".encode()).decode()


def sees(console, token=None, **headers):
    """Returns the namespaces that the caller is shown, or the status of the refusal."""
    reply = get(f"{console.url}/api/v1/namespaces", token, **headers)
    return {row["name"] for row in reply.json()["items"]} if reply.status == 200 else reply.status


def test_kubernetes_decides_and_metrics_need_every_namespace(console):
    console.api.users.by_token["hush-nobody"] = "nobody"
    for token, namespaces, metrics in (
        (None, 401, 401),
        ("hush-wrong", 401, 401),
        ("hush-é", 401, 401),
        ("hush-nobody", 403, 403),
        ("hush-ann", {"ours"}, 403),
        ("hush-root", {"ours", "zebra"}, 200),
        ("hush-own", {"ours", "zebra"}, 200),
    ):
        assert sees(console, token) == namespaces
        for path in ("/metrics", "/gpus/metrics"):
            reply = get(console.url + path, token)
            assert (reply.status, b"hush" in reply.data) == (metrics, False)
    assert get(f"{console.url}/readyz").status == 200
    assert get(f"{console.url}/no-such-page", "hush-ann").status == 404


def test_a_browser_is_asked_for_the_token_and_can_switch_user(console):
    for token in (None, "hush-wrong"):
        reply = get(f"{console.url}/", token)
        assert (reply.status, reply.headers["WWW-Authenticate"][:5]) == (401, "Basic")
    assert sees(console, Authorization=basic("", "hush-ann\n")) == {"ours"}
    page = get(f"{console.url}/gpus/", "hush-ann").data.decode()
    assert "<strong>ann</strong>, and see the namespace ours." in page
    assert 'href="metrics"' not in page
    switch = f"{console.url}/gpus/" + re.search(r'href="([^"]*)">Switch user', page)[1]
    assert get(switch, "hush-ann").status == 401
    assert get(switch, "hush-zed").headers["Location"] == "./"


def test_a_proxy_is_believed_only_with_its_secret(console):
    console.api.users.readers |= {("sso:herd", "zebra"), ("zoë", "ours")}
    proxy = {"Authorization": basic("oidc:ann", "hush-proxy")}
    assert sees(console, X_Forwarded_User="root") == 401
    assert sees(console, "hush-ann", X_Forwarded_User="root") == {"ours"}
    assert sees(console, **proxy, X_Forwarded_User="ann") == {"ours"}
    assert sees(console, "hush-proxy", X_Forwarded_User="zoë".encode()) == {"ours"}
    assert sees(console, **proxy, X_Forwarded_User="x", X_Forwarded_Groups="a, herd") == {"zebra"}
    assert sees(console, **proxy, X_Forwarded_User="x", X_Forwarded_Groups="system:masters") == 403
    assert sees(console, **proxy, X_Forwarded_User="system:admin") == 403
    assert sees(console, **proxy) == 403


def test_a_decision_is_shared_and_ends_with_the_stated_time(console):
    users = console.api.users
    users.by_token["hush-bob"] = "bob"
    users.readers |= {("bob", "ours"), ("bob", "zebra")}
    console.api.requests.clear()
    began = time.monotonic()
    with ThreadPoolExecutor(6) as threads:
        answers = list(threads.map(lambda _: sees(console, "hush-bob"), range(6)))
    reviews = sum("tokenreviews" in path for path in console.api.requests)
    assert answers == [{"ours", "zebra"}] * 6
    assert reviews <= 1 + (time.monotonic() - began) // CACHE_SECONDS

    users.readers.remove(("bob", "zebra"))
    ends = time.monotonic() + CACHE_SECONDS
    until(lambda: time.monotonic() > ends)
    assert sees(console, "hush-bob") == {"ours"}


@pytest.mark.parametrize("review", ["tokenreviews", "subjectaccessreviews"])
def test_it_fails_closed_and_the_scrape_goes_on(console, review):
    assert sees(console, "hush-root") == {"ours", "zebra"}
    console.api.forbidden.add(review)
    try:
        until(lambda: sees(console, "hush-root"), lambda answer: answer == 503)
        assert get(f"{console.url}/metrics", "hush-own").status == 200
    finally:
        console.api.forbidden.clear()
    until(lambda: console.server.log, lambda log: f"{review} is forbidden" in log)
    assert sees(console, "hush-root") == {"ours", "zebra"}


def test_the_terminal_commands_take_a_tenants_token(console, tmp_path):
    (tmp_path / "token").write_text("hush-ann\n")
    flags = (f"--server={console.url}", f"--token-file={tmp_path / 'token'}")
    result = call("why", "ours/behind", *flags)
    assert (result.returncode, "another tenant" in " ".join(result.stdout.split())) == (0, True)
    assert "shows you only the namespace ours" in result.stderr
    # Rows whose names were taken off must still be ones that the commands can read.
    for command in ("top", "pools", "queues", "idle"):
        result = call(command, *flags, "-o", "json")
        assert (result.stdout[:1], "zebra" in result.stdout) == ("[", False), result.stderr


def test_flags_that_would_protect_nothing_are_refused(tmp_path, serve):
    secret = tmp_path / "secret"
    secret.write_text("hush")
    proxy = f"--proxy-secret-file={secret}"
    for flags, cause in (
        ([proxy], "--proxy-secret-file needs --tenants"),
        (["--tenant-audience=gputally"], "--tenant-audience needs --tenants"),
        (["--tenants", "--tenant-cache=1h"], "at most 300 seconds"),
        (["--tenants", proxy, "--proxy-user-header=X User"], "such as X-Forwarded-User"),
        (["--tenants", f"--proxy-secret-file={tmp_path / 'none'}"], "none"),
    ):
        result = call("aggregator", *flags)
        assert (result.returncode, cause in result.stderr) == (1, True), result.stderr
    server = serve("aggregator", "--tenants", "--from", write_dump(tmp_path / "d.json", node()))
    assert (server.process.wait(60), "cannot go with --from" in server.log) == (1, True)
