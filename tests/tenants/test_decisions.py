"""The limits on kept decisions, which a running server would need a thousand callers to reach."""

import asyncio

import pytest
from starlette.datastructures import Headers

from gputally.aggregator import tenancy
from gputally.aggregator.tenancy import RefusedError, Tenancy, TenancyOptions
from gputally.kube.client import ApiClient


@pytest.fixture
def ask(api):
    """Gives each token's namespaces or status, for tokens that all come at once."""
    api.users.by_token |= dict.fromkeys("abcdx", "ann")
    api.users.audiences |= dict.fromkeys("abcd", "gputally")
    api.users.readers.add(("ann", "ml"))
    options = TenancyOptions(300, "gputally", None)
    decider = Tenancy(ApiClient(api.kubeconfig), options, lambda: ["ml", "shop"])

    async def one(token):
        try:
            return (await decider.viewer(Headers({"authorization": f"Bearer {token}"}))).namespaces
        except RefusedError as refusal:
            return refusal.status

    async def together(tokens):
        return await asyncio.gather(*map(one, tokens))

    with asyncio.Runner() as runner:
        yield lambda tokens: runner.run(together(tokens))


def test_the_oldest_decision_goes_first_and_refusals_take_no_room(api, ask, monkeypatch):
    monkeypatch.setattr(tenancy, "_MOST_CALLERS_KEPT", 3)
    # The token x is for the API server's own audience.
    answers = [ask(token)[0] for token in "abcxyz"]
    assert answers == [{"ml"}, {"ml"}, {"ml"}, 401, 401, 401]
    api.down = True
    assert ask("cb") == [{"ml"}, {"ml"}]
    assert ask("a") == [503]


def test_callers_past_the_limit_are_refused_at_once(ask, monkeypatch):
    monkeypatch.setattr(tenancy, "_MOST_CALLERS_IN_REVIEW", 2)
    assert ask("abac") == [{"ml"}, {"ml"}, {"ml"}, 503]
    assert ask("c") == [{"ml"}]
