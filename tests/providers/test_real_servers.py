"""A real llama-server and a real Ollama, over every protocol that they speak."""

import json

import pytest

from tests.providers.tool_turns import ask, said, step
from tests.support.projects import answer_to, prepared
from workbench.core.chunks import TextDelta, TokenOdds

QUESTION = {"system": "Be brief.", "purpose": "What is the capital of France?"}
PREFIX = "Well, my friend, it is"
SHARED = ["openai-chat", "openai-responses", "openai-completions", "anthropic"]
SCHEMA = {
    "type": "object",
    "properties": {"ok": {"type": "boolean"}},
    "required": ["ok"],
    "additionalProperties": False,
}


@pytest.fixture
def reach(request, connect):
    def save(preset, protocol):
        connect(preset, protocol=protocol, base_url=request.getfixturevalue(f"{preset.removesuffix('cpp')}_server"))

    return save


@pytest.mark.parametrize("stream", [True, False])
@pytest.mark.parametrize(
    ("preset", "protocol", "entry"),
    [
        *(("llamacpp", protocol, {"model": "test/smol"}) for protocol in SHARED),
        ("ollama", "ollama", {"model": "test/smol-prefill", "prefix": "native"}),
        ("ollama", "ollama", {"model": "test/smol", "mode": "raw"}),
    ],
)
async def test_a_prefix_is_continued(services, reach, preset, protocol, entry, stream):
    reach(preset, protocol)
    params = {"temperature": 0, "max_tokens": 2, "stream": stream}
    answer = await answer_to(services, {**QUESTION, "prefix": PREFIX}, model=entry, params=params)
    assert answer.error is None
    assert answer.text.startswith(f"{PREFIX} ") and answer.text.count(PREFIX) == 1
    assert (answer.finish, answer.usage.output_tokens) == ("length", 2)
    assert answer.usage.input_tokens > 10


@pytest.mark.parametrize("stream", [True, False])
@pytest.mark.parametrize("protocol", ["ollama", *SHARED])
async def test_ollama_answers(services, reach, protocol, stream):
    reach("ollama", protocol)
    params = {"temperature": 0, "max_tokens": 3, "stream": stream}
    answer = await answer_to(services, QUESTION, model="test/smol", params=params)
    assert (answer.error, bool(answer.text), answer.finish, answer.usage.output_tokens) == (None, True, "length", 3)
    assert any("silently cuts" in note for note in answer.notes) == (protocol != "ollama")
    assert (await answer_to(services, QUESTION, model="test/absent")).error.kind == "model_not_found"


@pytest.mark.parametrize("mode", ["chat", "raw"])
async def test_ollama_never_cuts_a_long_prompt(services, reach, mode):
    reach("ollama", "ollama")
    entry = {"model": "test/smol", "mode": mode}
    error = (await answer_to(services, {"purpose": "word " * 3000}, model=entry, params={"max_tokens": 1})).error
    assert (error.kind, "num_ctx" in error.message) == ("context_too_large", True)


async def test_ollama_lists_its_models(services, reach):
    reach("ollama", "ollama")
    assert "smol:latest" in [model.name for model in (await services.probe(services.connections.get("test"))).models]


@pytest.mark.parametrize("stream", [True, False])
@pytest.mark.parametrize(
    ("preset", "protocol"), [("llamacpp", "openai-chat"), ("llamacpp", "openai-completions"), ("ollama", "ollama")]
)
async def test_each_token_has_its_odds(services, reach, preset, protocol, stream):
    reach(preset, protocol)
    params = {"temperature": 0, "max_tokens": 3, "logprobs": 2, "stream": stream}
    call = prepared(services, {"purpose": "Count: one, two, three,"}, model="test/smol", params=params)
    chunks = [chunk async for chunk in services.send(call)]
    odds = [chunk for chunk in chunks if isinstance(chunk, TokenOdds)]
    assert [len(each.alternatives) for each in odds] == [2, 2, 2]
    assert "".join(each.token for each in odds) == "".join(c.text for c in chunks if isinstance(c, TextDelta))


@pytest.mark.parametrize(("preset", "protocol"), [("llamacpp", "openai-chat"), ("ollama", "ollama")])
async def test_an_output_schema_is_obeyed(services, reach, preset, protocol):
    reach(preset, protocol)
    params = {"temperature": 0, "max_tokens": 40}
    answer = await answer_to(services, QUESTION, model="test/smol", output_schema=SCHEMA, params=params)
    assert json.loads(answer.text).keys() == {"ok"}


@pytest.mark.parametrize(
    ("preset", "protocol"),
    [("ollama", "ollama"), *(("llamacpp", name) for name in SHARED if "completions" not in name)],
)
async def test_a_history_with_tool_calls_is_accepted(services, reach, preset, protocol):
    reach(preset, protocol)
    call = {"id": "c1", "type": "function", "function": {"name": "add", "arguments": '{"a": 1}'}}
    turns = [
        {"role": "user", "content": "Add."},
        {"role": "assistant", "content": None, "tool_calls": [call]},
        {"role": "tool", "tool_call_id": "c1", "content": "2"},
    ]
    layers = {"instruction": [{"history": "turns"}], "purpose": "And?"}
    answer = await answer_to(services, layers, model="test/smol", variables={"turns": turns}, params={"max_tokens": 1})
    assert answer.error is None


@pytest.mark.parametrize("protocol", ["openai-chat", "openai-responses", "anthropic"])
async def test_a_tool_is_called_and_its_result_is_read(services, connect, llama_tools_server, protocol):
    connect("llamacpp", protocol=protocol, base_url=llama_tools_server)
    # So small a model needs an example. Its broken call must not spoil the request.
    turns = [
        said("assistant", "", ("a", "weather", '{"city": ')),
        said("tool", "The arguments are not JSON.", tool_call_id="a", is_error=True),
        said("assistant", "", ("b", "weather", '{"city": "Rome"}')),
        said("tool", "17 degrees", tool_call_id="b"),
        said("assistant", "It is 17 degrees."),
        said("user", "What is the weather in Oslo?"),
    ]
    settings = {"purpose": "What is the weather in Rome?", "temperature": 0}
    forced = {"tool_choice": {"type": "any"} if protocol == "anthropic" else "required"}
    first = await ask(services, *turns, **settings, max_tokens=40, extra=forced)
    assert (first.error, first.finish) == (None, "tool_calls")
    [call] = first.tool_calls
    assert (call.name, call.arguments, bool(call.id)) == ("weather", {"city": "Oslo"}, True)
    last = await ask(services, *turns, *step(first, "43 degrees"), **settings, max_tokens=8, may_call=False)
    assert ("43" in last.text, last.tool_calls) == (True, ())


async def test_llama_server_sends_chinese_and_emoji_and_obeys_a_stop_text(services, connect, llama_server):
    connect(base_url=llama_server)
    params = {"stop": ["END"], "max_tokens": 40, "extra": {"grammar": 'root ::= "你好 🙂END and more"'}}
    answer = await answer_to(services, QUESTION, params=params)
    assert (answer.text, answer.finish) == ("你好 🙂", "stop")


async def test_llama_server_says_how_much_too_long_a_prompt_is(services, connect, llama_server):
    connect("llamacpp", base_url=llama_server)
    error = (await answer_to(services, {"purpose": "word " * 3000})).error
    assert (error.kind, error.target_size, error.current_size > 3000) == ("context_too_large", 2048, True)


async def test_llama_server_lists_its_model(services, connect, llama_server):
    connect("llamacpp", base_url=llama_server)
    probe = await services.probe(services.connections.get("test"))
    assert [(model.name, model.context_size) for model in probe.models] == [("smol", 2048)]
