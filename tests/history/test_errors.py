"""Wrong usage, and servers that refuse or are something else."""

import socket
import ssl

import pytest
import trustme
import urllib3

from gputally.config.prometheus import Prometheus
from gputally.history.client import PASSWORD_VARIABLE, TOKEN_VARIABLE, Client
from gputally.model.errors import UserError
from tests.support.asking import call
from tests.support.commands import run
from tests.support.history import report_of
from tests.support.proxies import proxy_to

PLAIN = ("Content-Type", "text/plain")
SAMPLES = "query processing would load too many samples into memory in query execution"


@pytest.mark.parametrize(
    ("reply", "said"),
    [
        (
            (401, b"no org id", PLAIN),
            r"refuses access \(status 401: no org id\). No token was sent",
        ),
        ((403, b"<html>"), "refuses access"),
        ((200, b"<html>Grafana</html>"), "does not answer as a Prometheus API does"),
        ((200, {"status": "ok"}), "does not answer as a Prometheus API does"),
        ((200, b"\xff\xfe"), "does not answer as a Prometheus API does"),
        ((404, b"404 page not found", PLAIN), "path prefix"),
        ((302, b"", ("Location", "/login?next=1")), "redirects to /login, which is not followed"),
        (
            (503, {"status": "error", "error": "query timed out"}),
            "could not answer even a short query in time.*timed out",
        ),
        ((422, {"status": "error", "error": SAMPLES}), "too large.*Add a filter.*max-samples"),
    ],
)
def test_a_reply_that_is_no_answer(front, reply, said):
    with pytest.raises(UserError, match=said):
        report_of(front(lambda _: reply).url)


def test_a_busy_server_is_asked_again(front):
    replies = [(429, b""), (200, {"status": "success", "data": {"result": []}})]
    with Client(Prometheus(front(lambda _: replies.pop(0)).url)) as client:
        assert client.query("up", 0) == []


def test_a_server_that_is_not_there():
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        with pytest.raises(UserError, match=r"cannot reach Prometheus at .*refused"):
            report_of(f"http://127.0.0.1:{closed.getsockname()[1]}")


def test_a_certificate_from_an_unknown_authority(front):
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    trustme.CA().issue_cert("127.0.0.1").configure_cert(tls)
    server = front(lambda _: (200, b""), tls)
    with pytest.raises(UserError, match="give --prometheus-ca-file"):
        report_of(server.url)
    assert server.requests == []


def test_a_server_that_answers_nothing_is_not_asked_for_halves(monkeypatch):
    for name in ("_TIMEOUT", "_PROBE_TIMEOUT"):
        monkeypatch.setattr(f"gputally.history.client.{name}", urllib3.Timeout(read=0.1))
    with socket.create_server(("127.0.0.1", 0)) as silent:
        result = call("report", "--prometheus", f"http://127.0.0.1:{silent.getsockname()[1]}")
    assert result.returncode == 1
    assert "cannot reach Prometheus" in result.stderr


@pytest.mark.parametrize("from_file", [True, False])
def test_a_password_is_sent_and_never_shown(front, tmp_path, from_file):
    server = front(lambda r: (401, f"bad {r.headers['Authorization']} s3cret".encode(), PLAIN))
    (tmp_path / "password").write_text("s3cret\n")
    flags = ["--prometheus-password-file", tmp_path / "password"] if from_file else []
    variables = {PASSWORD_VARIABLE: "wrong" if from_file else "s3cret"}
    result = call(
        "report", "--prometheus", server.url, "--prometheus-username=me", *flags, **variables
    )
    assert server.requests[0].headers["Authorization"] == "Basic bWU6czNjcmV0"
    assert "bad Basic (hidden) (hidden)). Check the user name, the password" in result.stderr


@pytest.mark.parametrize(
    ("scheme", "no_proxy", "proxied"),
    [
        ("http://me:p%40ss@", "example.com,10.0.0.0/8,27.0.0.1,127.0.0.1:1", True),
        ("socks5://", "", True),
        ("http://", "example.com, 127.0.0.0/8", False),
        ("http://", "*", False),
    ],
)
def test_the_proxy_variables(front, tmp_path, scheme, no_proxy, proxied):
    authority, tls = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1").configure_cert(tls)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    server = front(lambda _: (403, b"arrived", PLAIN), tls)
    with proxy_to(server.server_port) as proxy:
        result = call(
            *("report", "--prometheus", server.url, "--prometheus-ca-file", tmp_path / "ca.pem"),
            HTTPS_PROXY=scheme + proxy.address,
            no_proxy=no_proxy,
        )
    assert "arrived" in result.stderr
    assert len(proxy.asked) == proxied
    assert any(b"Basic bWU6cEBzcw==" in asked for asked in proxy.asked) == ("@" in scheme)
    assert "Proxy-Authorization" not in server.requests[0].headers


def test_the_token_is_sent_and_never_shown(front):
    server = front(lambda request: (401, f"bad {request.headers['Authorization']}".encode(), PLAIN))
    result = run("report", "--prometheus", server.url, **{TOKEN_VARIABLE: "s3cret"})
    assert server.requests[0].headers["Authorization"] == "Bearer s3cret"
    assert (result.returncode, result.stdout) == (1, "")
    assert "Check the token" in result.stderr
    assert "s3cret" not in result.stderr


@pytest.mark.parametrize(
    ("settings", "said"),
    [
        ({"url": "http://me:s3cret@127.0.0.1"}, "must not hold a user or password"),
        ({"url": "http://127.0.0.1/?key=s3cret"}, "must be like"),
        ({"url": "127.0.0.1:9090"}, "must be like"),
        ({"token_file": "lines"}, "lines must hold a token"),
        ({"token_file": "absent"}, "cannot read absent"),
        ({"ca_file": "lines"}, "holds no certificate"),
        ({"ca_file": "absent"}, "cannot read absent"),
        ({"username": "me", "password_file": "lines"}, "lines must hold the password"),
        ({"username": "me"}, "GPUTALLY_PROMETHEUS_PASSWORD must hold the password"),
        ({"username": "me:s3cret"}, "no colon"),
        ({"password_file": "lines"}, "needs --prometheus-username"),
        ({"username": "me", "token_file": "lines"}, "not both"),
        ({"tenant": "a\nb"}, "printable ASCII"),
    ],
)
def test_bad_settings(settings, said, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "lines").write_text("s3cret\nand more\n")
    with pytest.raises(UserError, match=said) as raised:
        Client(Prometheus(**{"url": "http://127.0.0.1"} | settings))
    assert "s3cret" not in str(raised.value)


@pytest.mark.parametrize(
    ("flags", "said"),
    [
        ((), "give --prometheus URL"),
        (("--by", 'a"}'), "is not a dimension"),
        (("--by", ","), "is not a dimension"),
        (("--by", "team,cluster"), "always kept apart"),
        (("--by", "scheduler"), "part of the dimension queue"),
        (("--where", "vision"), "write DIMENSION=VALUE"),
    ],
)
def test_wrong_usage_exits_with_2(flags, said):
    result = call("report", *flags)
    assert result.returncode == 2
    assert said in result.stderr
