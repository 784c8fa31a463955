"""The API client does as kubectl does, or refuses and says why."""

import json
import os
import time

import pytest

from gputally.sim import apiserver
from tests.support.asking import answer, by_name, call
from tests.support.objects import node, pod
from tests.support.proxies import proxy_to


@pytest.fixture(autouse=True)
def one_holder(api):
    api.store.put(node(), pod("z", 2))


def edit(api, user=None, cluster=None, without=()):
    config = json.loads(api.kubeconfig.read_text())
    config["users"][0]["user"] |= user or {}
    config["clusters"][0]["cluster"] |= cluster or {}
    for key in without:
        del config["users"][0]["user"][key]
    api.kubeconfig.write_text(json.dumps(config))


def held(api, **env):
    result = call("queues", "--strict", "-o", "json", "--kubeconfig", api.kubeconfig, **env)
    assert result.returncode == 0, result.stderr
    return by_name(json.loads(result.stdout))["ml"]["allocated_gpus"]


def test_a_busy_server_is_asked_again_no_sooner_than_it_says(api):
    api.throttled, began = 20, time.monotonic()
    assert held(api) == 2
    assert api.throttled <= 0
    assert time.monotonic() - began >= 1


def test_a_server_that_stays_busy_is_given_up_on(api, monkeypatch):
    monkeypatch.setattr("gputally.kube.client._LONGEST_PAUSE_SECONDS", 0)
    api.throttled = 10**6
    result = call("queues", "--kubeconfig", api.kubeconfig)
    assert (result.returncode, result.stdout) == (1, "")
    assert "429: Too many requests" in result.stderr


def test_a_list_starts_again_when_its_continue_token_has_expired(api, monkeypatch):
    api.store.put(*(pod(f"cpu-{number}", requests={"cpu": 1}) for number in range(600)))
    serve = apiserver._Handler._list

    def compact_first(handler, selection, query):
        if "continue" in query:
            api.store.put(pod("a", 1))
            api.store.compact()
        serve(handler, selection, query)

    monkeypatch.setattr(apiserver._Handler, "_list", compact_first)
    assert held(api) == 3


def test_lists_are_compressed(api):
    api.gzip_above_bytes = 0
    assert held(api) == 2
    assert api.last_headers["Accept-Encoding"] == "gzip"


def test_it_reads_as_the_user_to_impersonate(api):
    extra = {"acme.com/project": ["a", "b"]}
    edit(api, {"as": "李", "as-uid": "7", "as-groups": ["x", "y"], "as-user-extra": extra})
    assert held(api) == 2
    assert sorted(
        (name, value.encode("latin-1").decode())
        for name, value in api.last_headers.items()
        if name.startswith("Impersonate")
    ) == [
        ("Impersonate-Extra-acme.com%2Fproject", "a"),
        ("Impersonate-Extra-acme.com%2Fproject", "b"),
        ("Impersonate-Group", "x"),
        ("Impersonate-Group", "y"),
        ("Impersonate-Uid", "7"),
        ("Impersonate-User", "李"),
    ]


PLUGIN = {"apiVersion": "client.authentication.k8s.io/v1", "command": "false"}


@pytest.mark.parametrize(
    ("change", "said"),
    [
        ({"user": {"as-groups": ["x"]}}, "need a user in `as`"),
        ({"user": {"as": "a\nb"}}, "control character"),
        ({"user": {"as": "a", "as-groups": "x"}}, "as-groups"),
        ({"user": {"exec": PLUGIN}, "without": ["tokenFile"]}, "`exec` gave no credentials"),
        ({"user": {"auth-provider": {"name": "x"}}, "without": ["tokenFile"]}, "`auth-provider`"),
        ({"cluster": {"proxy-url": "ftp://me:s3cret@127.0.0.1"}}, "proxy-url must be like"),
    ],
)
def test_it_sends_nothing_if_it_cannot_be_who_was_asked_for(api, change, said):
    edit(api, **change)
    result = call("queues", "--kubeconfig", api.kubeconfig)
    assert (result.returncode, list(api.requests)) == (1, [])
    assert said in result.stderr
    assert "s3cret" not in result.stderr


def test_the_first_of_several_kubeconfigs_chooses_the_context(api, tmp_path):
    other = json.loads(api.kubeconfig.read_text())
    other["users"][0] = {"name": "admin", "user": {"token": "another"}}
    other["contexts"] = [{"name": "admin", "context": {"cluster": "simulated", "user": "admin"}}]
    (tmp_path / "other").write_text(json.dumps(other | {"current-context": "admin"}))
    result = call("queues", KUBECONFIG=f"{api.kubeconfig}{os.pathsep}{tmp_path / 'other'}")
    assert result.returncode == 0, result.stderr


def test_a_socks_proxy_is_given_the_name_and_no_proxy_does_not_bypass_it(api):
    with proxy_to(api.server_port) as proxy:
        server = f"http://localhost:{api.server_port}"
        edit(api, cluster={"server": server, "proxy-url": f"socks5://{proxy.address}"})
        assert held(api, NO_PROXY="*", no_proxy="*") == 2
    assert len(proxy.asked) > 0
    assert all(b"localhost" in request for request in proxy.asked)


def test_groups_are_not_joined_on_their_way_through_a_proxy(api):
    with proxy_to(api.server_port) as proxy:
        edit(api, {"as": "a", "as-groups": ["x", "y"]}, {"proxy-url": f"http://{proxy.address}"})
        assert "need https://" in call("queues", "--kubeconfig", api.kubeconfig).stderr
        edit(api, cluster={"proxy-url": f"socks5://{proxy.address}"})
        answer("queues", "--kubeconfig", api.kubeconfig)
    assert api.last_headers.get_all("Impersonate-Group") == ["x", "y"]
