import json
import socket

import pytest

from tests.support.processes import free_port
from tests.support.projects import KEY, answer_to, prepared
from tests.support.server import DONE, Reply, delta, event, fails, says
from workbench.core.chunks import Progress
from workbench.core.errors import PromptError


@pytest.mark.parametrize(
    ("reply", "kind", "words"),
    [
        (fails(401, "Bad key"), "auth", "401: Bad key\nNo key was sent."),
        (fails(404, "The model `tiny` does not exist"), "model_not_found", "does not exist"),
        (Reply([b"404 page not found"], 404), "bad_request", "Check the connection's address"),
        (fails(400, "temperature and top_p cannot both be set"), "bad_request", "cannot both be set"),
        (fails(429, "Pay up", code="insufficient_quota"), "quota", "Pay up"),
        (fails(429, "Slow down", {"Retry-After": "86400"}), "rate_limit", "wait 86,400 seconds"),
        (Reply([b"<html><title>Sign in</title></html>"]), "stream_error", "other than an answer: Sign in"),
        (Reply([b"data: {broken\n\n"]), "stream_error", "other than an answer"),
        (Reply([event({"choices": [{"delta": {"content": 5}}]})]), "stream_error", "other than an answer"),
        (Reply([]), "stream_error", "(nothing)"),
    ],
)
async def test_a_lasting_failure_is_named_and_not_retried(services, server, connect, reply, kind, words):
    connect("vllm")
    server.script = [reply]
    answer = await answer_to(services, {"purpose": "Hi", "prefix": "SELECT"})
    assert (answer.finish, answer.error.kind, answer.text, len(server.requests)) == ("error", kind, "", 1)
    assert words in answer.error.message


async def test_a_passing_fault_is_retried_after_a_visible_wait(services, server, connect):
    connect()
    server.script = [
        fails(429, "Slow down", {"Retry-After": "1"}),
        fails(503, "Busy", {"retry-after-ms": "5"}),
        says("Yes"),
    ]
    chunks = [chunk async for chunk in services.send(prepared(services))]
    waits = [chunk.message.splitlines()[-1] for chunk in chunks if isinstance(chunk, Progress)]
    assert waits == ["Trying again in 1 s (1 of 2).", "Trying again in 1 s (2 of 2)."]
    assert chunks[-1].reason == "stop"


async def test_zero_retries_means_one_request(services, server, connect):
    connect()
    server.script = [fails(503, "Busy")]
    assert ((await answer_to(services, params={"retries": 0})).error.kind, len(server.requests)) == ("overloaded", 1)


@pytest.mark.parametrize(
    ("parts", "text", "finish"),
    [
        ([delta('{"total": 1')], '{"total": 1', "error"),
        ([delta("a"), b'data: {"choi'], "a", "error"),
        ([delta("a"), event({"error": {"message": "Oops"}})], "a", "error"),
        ([delta(finish="length"), DONE], "", "length"),
        ([delta("a\u2028b", finish="stop")], "a\u2028b", "stop"),
        ([b": keep-alive\n\n", delta("a", finish="stop").replace(b"\n\n", b"")], "a", "stop"),
    ],
)
async def test_only_a_stream_that_finished_counts_as_finished(services, server, connect, parts, text, finish):
    connect()
    server.script = [Reply(parts)]
    answer = await answer_to(services)
    assert (answer.text, answer.finish, len(server.requests)) == (text, finish, 1)
    assert (finish == "length") == any("token limit" in note for note in answer.notes)


async def test_a_stalled_stream_times_out_and_keeps_its_text(services, server, connect):
    connect()
    server.script = [says("so far", server.gate())]
    answer = await answer_to(services, params={"timeout": 1})
    assert (answer.text, answer.error.kind) == ("so far", "timeout")


async def test_a_server_that_is_not_running_is_named(services, connect):
    connect(base_url=f"http://127.0.0.1:{free_port()}")
    error = (await answer_to(services)).error
    assert (error.kind, error.message.endswith("refused. Is the server running?")) == ("network", True)


async def test_a_missing_key_is_reported_without_a_request(services, server, connect):
    connect(key_variable="WORK_API_KEY")
    error = (await answer_to(services)).error
    assert (error.kind, "Set WORK_API_KEY" in error.message, server.requests) == ("auth", True, [])


async def test_a_prompt_with_errors_is_never_sent(services, server, connect):
    connect()
    with pytest.raises(PromptError, match="Purpose, line 1"):
        await answer_to(services, {"purpose": "{{ nope }}"})
    assert server.requests == []


@pytest.mark.parametrize(
    "reply",
    [
        fails(401, "x" * 590 + KEY),
        Reply([event({"error": KEY})]),
        says("Your key: ", KEY[:9], KEY[9:]),
        says(delta(reasoning=KEY), delta(refusal=KEY)),
        Reply([], 307, {"Location": f"/?key={KEY}"}),
    ],
)
async def test_a_key_that_the_server_echoes_is_masked(services, server, connect, reply):
    connect(key=KEY)
    server.script = [reply]
    written = json.dumps((await answer_to(services)).as_json(), ensure_ascii=False)
    assert KEY[:9] not in written and "••••" in written


async def test_a_redirect_is_not_followed(services, server, other_server, connect):
    connect(key=KEY)
    server.script = [Reply([], 307, {"Location": f"{other_server.url}/v1/chat/completions"})]
    assert "Redirects are not followed" in (await answer_to(services)).error.message
    assert other_server.requests == []


async def test_local_traffic_ignores_the_systems_proxy_but_not_its_own(
    services, server, other_server, connect, monkeypatch
):
    other_server.script = [fails(502, "Bad gateway")]
    monkeypatch.setenv("HTTP_PROXY", other_server.url)
    connect(base_url=server.url.replace("127.0.0.1", "localhost"))
    assert ((await answer_to(services)).finish, other_server.requests) == ("stop", [])
    connect(proxy=other_server.url)
    await answer_to(services, params={"retries": 0})
    assert [request.path for request in other_server.requests] == [f"{server.url}/v1/chat/completions"]


@pytest.mark.parametrize(("fixture", "scheme"), [("tinyproxy", "http"), ("microsocks", "socks5")])
async def test_a_real_proxy_carries_the_call_or_is_blamed(services, connect, request, fixture, scheme):
    proxy = request.getfixturevalue(fixture)
    address = f"{scheme}://{proxy.user}@127.0.0.1:{proxy.port}"
    connect(proxy=address, proxy_password=proxy.password)
    assert (await answer_to(services)).text == "Hello."
    connect(proxy=address, proxy_password="wrong-password")
    assert (await answer_to(services)).error.kind == "proxy"


async def test_a_silent_socks_server_does_not_outlast_the_timeout(services, connect):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        connect(proxy=f"socks5://127.0.0.1:{silent.getsockname()[1]}")
        assert (await answer_to(services, params={"timeout": 0.5})).error.kind == "timeout"


async def test_silence_after_the_finish_does_not_spoil_the_answer(services, server, connect):
    connect()
    server.script = [Reply([delta("whole", finish="stop"), server.gate()])]
    answer = await answer_to(services, params={"timeout": 1})
    assert (answer.text, answer.finish) == ("whole", "stop")


async def test_a_key_is_not_spelt_out_by_tool_arguments_or_token_odds(services, server, connect):
    connect(key=KEY)
    halves = (KEY[:9], KEY[9:])
    odds = [event({"choices": [{"delta": {}, "logprobs": {"content": [{"token": t, "logprob": 0}]}}]}) for t in halves]
    server.script = [says(*odds, *(delta(tool_calls=[{"index": 0, "function": {"arguments": t}}]) for t in halves))]
    answer = await answer_to(services)
    assert (answer.tool_calls[0].arguments, answer.tokens) == ("••••••••", ())


async def test_a_key_among_the_alternatives_and_an_absurd_cost_are_dropped(services, server, connect):
    connect(key=KEY)
    odds = {"content": [{"token": "a", "logprob": 0, "top_logprobs": [{"token": KEY, "logprob": -1}]}]}
    server.script = [says("a", event({"choices": [{"logprobs": odds}], "usage": {"cost": 10**400}}))]
    answer = await answer_to(services)
    assert (answer.text, answer.tokens, answer.cost) == ("a", (), None)
