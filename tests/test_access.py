"""TLS, tokens, the path prefix, and callers that are slow or send too much."""

import base64
import json
import socket
from contextlib import ExitStack

import pytest
import trustme
import urllib3

from benchmarks.processes import anonymous_mib
from gputally.sim.objects import endpoint_slice
from tests.support.commands import run
from tests.support.objects import node, write_dump
from tests.support.scrapes import Scrape, until

SECRET = "s3cret-of-the-test"
CONSOLE = "/ /pools /pool /queues /queue /workloads /workload /nodes /node /incidents /idle /report"


@pytest.fixture(params=["exporter", "aggregator"])
def either(request, exporter, serve, tmp_path):
    def start(*flags):
        if request.param == "exporter":
            return exporter("plain-host.yaml", *flags)
        return serve("aggregator", "--from", write_dump(tmp_path / "dump.json", node()), *flags)

    return start


def put(path, text):
    """Replaces the file at once, as the kubelet replaces a Secret."""
    path.with_suffix(".new").write_text(text)
    path.with_suffix(".new").replace(path)
    return path


def certified(directory, name="127.0.0.1"):
    """Writes tls.crt, tls.key and ca.crt from a new authority, and returns a server's flags."""
    authority = trustme.CA()
    issued = authority.issue_cert(name)
    put(directory / "ca.crt", authority.cert_pem.bytes().decode())
    cert = put(directory / "tls.crt", issued.cert_chain_pems[0].bytes().decode())
    key = put(directory / "tls.key", issued.private_key_pem.bytes().decode())
    return "--tls-cert", cert, "--tls-key", key


def over_tls(url, directory, **headers):
    with urllib3.PoolManager(ca_certs=directory / "ca.crt", retries=False) as pool:
        try:
            return pool.request("GET", url, headers=headers)
        except urllib3.exceptions.SSLError:
            return None


def address(server):
    return "127.0.0.1", int(server.url.rpartition(":")[2])


def test_with_a_token_every_route_but_the_health_checks_refuses(either, tmp_path):
    token = put(tmp_path / "token", f"{SECRET}\r\n")
    server = either("--token-file", token)
    until(lambda: server.get("/readyz").status == 200)
    assert server.get("/healthz").status == 200
    right = {"Authorization": f"Bearer {SECRET}"}
    paths = {"/metrics", "/api/v1/node", "/static/console.js", "/openapi.json", *CONSOLE.split()}
    paths |= {"/nowhere", "/healthz/../metrics", "//metrics", "/metrics?/healthz", "/alerts/"}
    if (described := server.get("/openapi.json", **right)).status == 200:
        paths |= described.json()["paths"].keys() - {"/healthz", "/readyz"}
    for wrong in ("", "Bearer", f"Bearer {SECRET}x", SECRET, "Basic ???", "Bearer \xe9"):
        assert {server.get(path, Authorization=wrong).status for path in paths} == {401}, wrong
    browser = "Basic " + base64.b64encode(f"anyone:{SECRET}".encode()).decode()
    for reply in (server.get("/metrics", **right), server.get("/", Authorization=browser)):
        assert reply.status == 200
        assert SECRET.encode() not in reply.data

    put(token, "")  # a bad file opens nothing
    until(lambda: server.get("/metrics").status == 401 and "last good" in server.log)
    assert server.get("/metrics", **right).status == 200
    put(token, "next\nafter-next\n")
    until(lambda: server.get("/metrics", **right).status == 401)
    assert server.get("/metrics", Authorization="Bearer after-next").status == 200
    assert SECRET not in server.log


def test_tls_with_a_certificate_that_rotates(either, tmp_path):
    server = either(*certified(tmp_path))
    assert until(lambda: over_tls(f"{server.url}/metrics", tmp_path)).status == 200
    with socket.create_connection(address(server)) as plain:
        plain.sendall(b"GET /metrics HTTP/1.0\r\n\r\n")
        with pytest.raises((ConnectionResetError, AssertionError)):
            assert b"HTTP" in plain.recv(100)
    certified(tmp_path)
    assert until(lambda: over_tls(f"{server.url}/metrics", tmp_path)).status == 200


@pytest.mark.parametrize("tls", [False, True], ids=["plain", "tls"])
def test_slow_callers_cannot_lock_a_scrape_out(either, tmp_path, tls):
    server = either(*certified(tmp_path) if tls else ())
    with ExitStack() as stack:
        slow = [stack.enter_context(socket.create_connection(address(server))) for _ in range(400)]
        for connection in slow[-50:]:
            connection.sendall(b"\x16\x03" if tls else b"GET /metrics HTTP/1.1\r\nHost: a")
        reply = over_tls(f"{server.url}/metrics", tmp_path) if tls else server.get("/metrics")
        assert reply.status == 200
        slow[0].settimeout(30)
        assert slow[0].recv(1) == b""  # it made room


def test_oversized_requests_are_refused(either):
    server = either()

    def status_of(request):
        with socket.create_connection(address(server), timeout=30) as caller:
            try:
                caller.sendall(request)
                return caller.recv(12)[9:].decode() or "closed"
            except ConnectionError:
                return "closed"

    start = b"GET /metrics HTTP/1.1\r\nHost: a\r\n"
    assert status_of(start + b"Content-Length: 9999999999\r\n\r\n") == "413"
    assert status_of(start + b"Transfer-Encoding: chunked\r\n\r\n") == "413"
    assert status_of(start + b"X: %b\r\n" % (b"x" * 30_000) * 90 + b"\r\n") in (
        "400",
        "431",
        "closed",
    )
    assert status_of(start + b"Cookie: %b\r\n\r\n" % (b"x" * 20_000)) == "200"


def test_the_aggregator_reaches_exporters_and_peers_with_tls_and_tokens(
    api, exporter, serve, tmp_path
):
    flags = certified(tmp_path, "gputally-exporter.gpu.svc")
    own = put(tmp_path / "exporter-token", SECRET)
    one = exporter("cards: [{profile: t4}]", *flags, "--token-file", own)
    api.store.put(node(gpus=1), endpoint_slice("n1", address(one)[1]))
    (front := tmp_path / "front").mkdir()
    sent, token = put(tmp_path / "sent", "wrong"), put(front / "token", f"{SECRET}-2")
    server = serve(
        *("aggregator", "--interval", 0.25, "--kubeconfig", api.kubeconfig),
        *("--exporter-token-file", sent, "--exporter-ca-file", tmp_path / "ca.crt"),
        *("--exporter-server-name", "gputally-exporter.gpu.svc"),
        *(*certified(front), "--token-file", token),
    )

    def ask(path):
        return over_tls(server.url + path, front, Authorization=f"Bearer {SECRET}-2").data.decode()

    until(lambda: "it refuses our token" in ask("/api/v1/nodes"))
    put(sent, SECRET)
    until(lambda: Scrape(ask("/metrics")).value("node_exporter_up") == 1)

    files = {"token_file": str(token), "ca_file": str(front / "ca.crt")}
    peers = [{"name": "a", "url": server.url} | files, {"name": "b", "url": server.url}]
    config = put(tmp_path / "config.yaml", json.dumps({"version": 1, "peers": peers}))
    hub = serve(
        "aggregator", "--interval", 0.25, "--config", config, "--kubeconfig", api.kubeconfig
    )
    hub.until(lambda scrape: scrape.by("peer_up", "peer") == {"a": 1, "b": 0})
    assert b"CERTIFICATE_VERIFY_FAILED" in hub.get("/pools").data

    trusting = ("pools", "--server", server.url, "--ca-file", front / "ca.crt")
    assert "Tesla-T4" in run(*trusting, "--token-file", token).stdout
    assert "--token-file" in run(*trusting).stderr
    assert "--ca-file" in run("pools", "--server", server.url).stderr
    assert all(SECRET not in text for text in (one.log, server.log, hub.log, ask("/nodes")))


def test_the_console_works_under_a_path_prefix(serve, tmp_path):
    dump = write_dump(tmp_path / "dump.json", node())
    server = serve("aggregator", "--from", dump, "--path-prefix", "/ops/gpu/")
    assert server.json("/ops/gpu/api/v1/nodes")["items"][0]["name"] == "n1"
    assert server.get("/ops/gpu").headers["Location"] == "/ops/gpu/"
    for path in ("/ops/gpu/", "/ops/gpu/node?name=n1", "/ops/gpu/static/console.css", "/metrics"):
        reply = server.get(path)
        assert reply.status == 200
        assert b'="/' not in reply.data  # no link leaves the prefix
    assert server.get("/ops/gpux/").status == 404


def test_bad_files_and_flags_are_named_and_secrets_are_not(tmp_path):
    _, cert, _, key = certified(tmp_path)
    spaced = put(tmp_path / "token", f"Bearer {SECRET}")
    for flags, cause in {
        ("--tls-cert", cert): "both --tls-cert and --tls-key",
        ("--tls-cert", key, "--tls-key", cert): "are not a certificate and its key",
        ("--token-file", spaced): "with no spaces",
        ("--exporter-ca-file", spaced): "holds no certificate",
        ("--exporter", f"http://user:{SECRET}@127.0.0.1:1"): "must not hold a user or password",
        ("--path-prefix", "gpu"): "a path such as /gputally",
    }.items():
        result = run("aggregator", *flags)
        assert result.returncode == 1
        assert cause in result.stderr
        assert SECRET not in result.stderr


def test_failing_handshakes_do_not_pile_up_in_memory(exporter, serve, tmp_path):
    server = exporter("plain-host.yaml", *certified(tmp_path))
    flags = [f"--exporter={server.url}/{n}" for n in range(10)]
    dump = write_dump(tmp_path / "dump.json", node())
    aggregator = serve("aggregator", "--from", dump, "--interval", 0.1, *flags)
    aggregator.after(3)
    assert "CERTIFICATE_VERIFY_FAILED" in aggregator.log
    before = anonymous_mib(aggregator.process.pid)
    aggregator.after(30)  # 300 buffers would be 75 MiB
    assert anonymous_mib(aggregator.process.pid) - before < 25
