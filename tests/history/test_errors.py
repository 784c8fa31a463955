"""Wrong usage, and servers that refuse or are something else."""

import socket
import ssl

import pytest
import trustme

from gputally.config.prometheus import Prometheus
from gputally.history.client import TOKEN_VARIABLE, Client
from gputally.model.errors import UserError
from tests.support.asking import call
from tests.support.commands import run
from tests.support.history import report_of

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
        ((503, {"status": "error", "error": "query timed out"}), "could not answer.*timed out"),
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
    [((), "give --prometheus URL"), (("--namespace", "ml"), "by namespace and workload can")],
)
def test_wrong_usage_exits_with_2(flags, said):
    result = call("report", *flags)
    assert result.returncode == 2
    assert said in result.stderr
