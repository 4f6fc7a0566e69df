import asyncio
import os
from subprocess import PIPE

import pytest

from tests.support.outside import program
from tests.support.projects import KEY, answer_to, prepared
from tests.support.server import Reply, delta, event, says
from tests.support.systems import needs_posix_shell
from workbench.calls.display import as_curl, request_head
from workbench.connections.connection import Connection

WITH_PREFIX = {"purpose": "Go", "prefix": "Step 1: "}


async def test_the_request_shown_is_the_request_sent_and_unset_is_absent(services, server, connect):
    connect(key=KEY)
    fields = {"params": {"temperature": 0, "seed": 0, "timeout": 9, "extra": {"top_k": 4, "stream_options": {"x": 1}}}}
    await answer_to(services, **fields)
    assert server.requests[0].body == prepared(services, **fields).request.body
    assert server.requests[0].body == {
        "model": "tiny",
        "messages": [{"role": "user", "content": "Hi"}],
        "temperature": 0,
        "seed": 0,
        "stream": True,
        "stream_options": {"include_usage": True, "x": 1},
        "top_k": 4,
    }
    assert server.requests[0].headers["authorization"] == f"Bearer {KEY}"


async def test_a_column_overrides_and_unsets_parameters(services, connect):
    connect("openai")
    entry = {"model": "test/org/name", "params": {"temperature": None, "max_tokens": 5}}
    body = prepared(services, model=entry, params={"temperature": 1, "top_p": 0.5}).request.body
    assert (body["model"], body["top_p"], body["max_completion_tokens"]) == ("org/name", 0.5, 5)
    assert not body.keys() & {"temperature", "max_tokens"}


@needs_posix_shell
async def test_the_curl_command_sends_the_same_request_and_holds_no_key(services, server, connect):
    program("curl", "curl")
    connect(key=KEY)
    call = prepared(services, {"purpose": 'It\'s `$HOME` "🙂" \\\nJSON\n'})
    assert KEY not in as_curl(call) + request_head(call)
    shell = await asyncio.create_subprocess_exec("sh", stdin=PIPE, stdout=PIPE, env={**os.environ, "API_KEY": KEY})
    await shell.communicate(as_curl(call).encode())
    assert (server.requests[0].body, server.requests[0].headers["authorization"]) == (
        call.request.body,
        f"Bearer {KEY}",
    )


@pytest.mark.parametrize(
    ("preset", "stream", "reply"),
    [
        ("vllm", True, says("mix", ".")),
        ("llamacpp", True, says("mix.")),
        ("mistral", True, says("Ste", "p 1: m", "ix.")),
        (
            "llamacpp",
            False,
            Reply([b'{"choices": [{"message": {"content": "Step 1: mix."}, "finish_reason": "stop"}]}']),
        ),
    ],
)
async def test_a_native_prefix_is_in_the_answer_exactly_once(services, server, connect, preset, stream, reply):
    connect(preset)
    server.script = [reply]
    answer = await answer_to(services, WITH_PREFIX, params={"stream": stream})
    assert (answer.text, answer.prefix_length, answer.notes) == ("Step 1: mix.", 8, ())
    assert server.requests[0].body["messages"][-1]["content"] == "Step 1: "


async def test_a_repetition_is_kept_where_the_server_is_not_known_to_echo(services, server, connect):
    connect("vllm")
    server.script = [says("ha")]
    assert (await answer_to(services, {"purpose": "Laugh", "prefix": "ha"})).text == "haha"
    assert server.requests[0].body["continue_final_message"] is True
    assert server.requests[0].body["add_generation_prompt"] is False


@pytest.mark.parametrize(("written", "obeyed"), [("Step 1: mix.", True), ("Sure! Mix.", False)])
async def test_an_unknown_server_is_told_the_prefix(services, server, connect, written, obeyed):
    connect()
    server.script = [says(*written)]
    answer = await answer_to(services, WITH_PREFIX)
    [message] = server.requests[0].body["messages"]
    assert message["content"].startswith("Go\n\nBegin your answer with") and message["content"].endswith("\nStep 1: ")
    assert (answer.text, answer.prefix_length) == (written, 0)
    assert ["emulated" in answer.notes[0], any("did not start" in note for note in answer.notes)] == [True, not obeyed]


async def test_stop_texts_beyond_the_providers_limit_are_applied_by_us(services, server, connect):
    connect("glm")
    server.script = [says("one E", "ND two", server.gate())]
    answer = await answer_to(services, params={"stop": ["first", "END"]})
    assert (server.requests[0].body["stop"], answer.text, answer.finish) == (["first"], "one ", "stop")
    assert "takes only 1 stop" in answer.notes[0]


async def test_half_an_emoji_in_each_of_two_chunks_is_one_emoji(services, server, connect):
    connect()
    server.script = [says(*(event({"choices": [{"delta": {"content": half}}]}) for half in "\ud83d\ude42"))]
    assert (await answer_to(services)).text == "🙂"


async def test_one_connection_serves_successive_calls(services, server, connect):
    connect()
    await answer_to(services)
    await answer_to(services)
    assert server.requests[0].client_port == server.requests[1].client_port


async def test_the_embedded_models_own_system_text_is_announced_before_sending(services):
    [note] = prepared(services, model="local/smollm2-135m").prompt.notes
    assert "chat template added" in note


async def test_no_cookie_is_kept(services, server, connect):
    connect()
    server.script = [Reply(says("a").parts, headers={"Set-Cookie": "session=1"})]
    await answer_to(services)
    await answer_to(services)
    assert "cookie" not in server.requests[1].headers


async def test_tool_arguments_that_json_cannot_hold_stay_text(services, server, connect):
    connect()
    server.script = [says(delta(tool_calls=[{"function": {"name": "f", "arguments": '{"x": NaN}'}}]))]
    assert (await answer_to(services)).tool_calls[0].arguments == '{"x": NaN}'


async def test_a_server_that_wraps_raw_text_in_a_chat_template_is_told_the_prefix(services, connect):
    connect("ollama", protocol="openai-completions")
    call = prepared(services, WITH_PREFIX)
    assert (call.prefix_mode, "Begin your answer with" in call.request.body["prompt"]) == ("emulated", True)


@pytest.mark.parametrize("protocol", ["anthropic", "gemini", "ernie-token"])
async def test_system_text_alone_is_sent_as_the_users(services, connect, protocol):
    connect(protocol=protocol)
    prompt = prepared(services, {"system": "Write a poem.", "purpose": []}).prompt
    assert ([message.role for message in prompt.messages], "as the user's" in prompt.notes[0]) == (["user"], True)


async def test_a_cap_that_the_user_did_not_set_is_noted(services, connect):
    connect(protocol="anthropic")
    assert prepared(services).prompt.notes == ("This protocol needs “max_tokens”, so 4096 is sent.",)


async def test_a_column_can_have_its_stop_texts_applied_here(services, server, connect):
    connect()
    server.script = [says("one END two")]
    answer = await answer_to(services, model={"model": "test/tiny", "own_stops": True}, params={"stop": "END"})
    assert (answer.text, "stop" in server.requests[0].body) == ("one ", False)


async def test_an_applications_name_is_not_masked_and_other_masking_is_noted(services, server):
    connection, headers = Connection("test", "custom", base_url=server.url), f"X-Title: Prompt Workbench\nX-Gate: {KEY}"
    services.connections.save(connection, headers=headers)
    server.script = [says(f"Prompt Workbench {KEY}")]
    answer = await answer_to(services)
    assert (answer.text, "was masked" in answer.notes[0]) == ("Prompt Workbench ••••••••", True)
