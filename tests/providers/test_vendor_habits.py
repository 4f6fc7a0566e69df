"""What only one protocol or vendor does. These replies are made up, after the vendors' SDKs and documentation."""

import pytest

from tests.providers.wires import BY_NAME, SECRET, body, grant
from tests.support.projects import KEY, answer_to, prepared
from tests.support.server import Reply, event, fails, says
from workbench.core.chunks import Cost, TokenOdds

ERNIE, ANTHROPIC = BY_NAME["ernie-token"], BY_NAME["anthropic"]


async def test_ernies_token_is_kept_until_it_is_refused(services, server, connect, monkeypatch):
    ERNIE.connect(connect, monkeypatch, "ernie")
    expired = Reply([body({"error_code": 111, "error_msg": "Access token expired"})])
    server.script = [grant("one"), ERNIE.says("a"), expired, grant("two"), ERNIE.says("b")]
    assert [(await answer_to(services, model="test/ERNIE-4.0-8K")).text for _ in range(2)] == ["a", "b"]
    login = f"token?grant_type=client_credentials&client_id={KEY}&client_secret={SECRET}"
    first, second = (f"completions_pro?access_token={token}" for token in ("one", "two"))
    assert [request.path.rpartition("/")[2] for request in server.requests] == [login, first, first, login, second]


async def test_ernie_refuses_a_secret(services, server, connect, monkeypatch):
    ERNIE.connect(connect, monkeypatch, "ernie")
    server.script = [Reply([body({"error": "invalid_client", "error_description": f"Not {SECRET}"})], 401)]
    error = (await answer_to(services)).error
    assert (error.kind, "Not ••••" in error.message, len(server.requests)) == ("auth", True, 1)


async def test_azure_takes_its_key_in_a_header_of_its_own(services, server, monkeypatch):
    monkeypatch.setenv("AZURE_OPENAI_ENDPOINT", server.url)
    monkeypatch.setenv("AZURE_OPENAI_API_KEY", KEY)
    await answer_to(services, model="azure/mine")
    [request] = server.requests
    assert (request.path, request.headers["api-key"]) == ("/openai/v1/chat/completions", KEY)
    assert "authorization" not in request.headers


async def test_an_overload_inside_a_stream_is_retried_before_any_text(services, server, connect):
    connect("anthropic")
    start = event({"type": "message_start", "message": {"usage": {"input_tokens": 3}}})
    overload = event({"type": "error", "error": {"type": "overloaded_error", "message": "Overloaded"}})
    server.script = [Reply([start, overload]), ANTHROPIC.says("Yes")]
    assert (await answer_to(services)).text == "Yes"


async def test_anthropics_refusal_keeps_its_words(services, server, connect):
    connect("anthropic")
    stop = {"stop_reason": "refusal", "stop_details": {"type": "refusal", "explanation": "Not that."}}
    server.script = [Reply([event({"type": "message_delta", "delta": stop}), event({"type": "message_stop"})])]
    answer = await answer_to(services)
    assert (answer.finish, answer.notes[-1]) == ("filtered", "The model refused: Not that.")


@pytest.mark.parametrize(
    ("words", "fields", "refused"),
    [
        ("This model does not support assistant message prefill.", {}, "prefix"),
        ("Requests ending with a model turn are not supported.", {}, "prefix"),
        ("Assistant response prefill is incompatible with enable_thinking.", {}, "prefix"),
        ("Not with a reasoning effort above none.", {"param": "top_p"}, "top_p"),
        ("Use max_completion_tokens, not max_tokens", {}, "max_tokens"),
        ('"tiny" does not support thinking', {}, "reasoning"),
        ("Unknown field: seed", {}, None),
    ],
)
async def test_a_refusal_names_only_what_the_request_held(services, server, connect, words, fields, refused):
    connect("vllm")
    server.script = [fails(400, words, **fields)]
    params = {"top_p": 0.5, "max_tokens": 9, "reasoning": "low"}
    assert (await answer_to(services, {"purpose": "Go", "prefix": "A"}, params=params)).error.refused == refused


_CHOSEN = {"token": "a", "logProbability": -0.5}
_ROW = {"token": "a", "logprob": -0.5}
_ODDS = {
    "openai-completions": {
        "choices": [
            {"text": "a", "logprobs": {"tokens": ["a"], "token_logprobs": [-0.5], "top_logprobs": [{"a": -0.5}]}}
        ]
    },
    "openai-responses": {
        "type": "response.output_text.delta",
        "delta": "a",
        "logprobs": [_ROW | {"top_logprobs": [_ROW]}],
    },
    "gemini": {
        "candidates": [
            {"logprobsResult": {"chosenCandidates": [_CHOSEN], "topCandidates": [{"candidates": [_CHOSEN]}]}}
        ]
    },
}


@pytest.mark.parametrize("protocol", _ODDS)
async def test_logprobs_become_odds(services, server, connect, protocol):
    connect(protocol=protocol)
    server.script = [BY_NAME[protocol].says(event(_ODDS[protocol]))]
    assert TokenOdds("a", -0.5, (("a", -0.5),)) in [chunk async for chunk in services.send(prepared(services))]


async def test_openrouter_states_its_cost(services, server, connect):
    connect("openrouter")
    server.script = [says("a", event({"usage": {"prompt_tokens": 1, "cost": 0.25}}))]
    assert Cost(0.25) in [chunk async for chunk in services.send(prepared(services))]
