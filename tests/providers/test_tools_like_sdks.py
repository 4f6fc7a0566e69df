"""After an answer with two calls, our next request is the one that the vendor's SDK makes of that same answer."""

import json

import pytest

from tests.providers.tool_turns import CITY, WEATHER, ask, step
from tests.providers.wires import body
from tests.support.projects import KEY
from tests.support.server import Reply

DECLARED = {"name": "weather", "description": WEATHER.description}
FUNCTIONS = [{"type": "function", "function": {**DECLARED, "parameters": CITY}}]
USER = {"role": "user", "content": "Hi"}
CITIES = {"c1": {"city": "Oslo"}, "c2": {"city": "Atlantis"}}
RESULTS = {"c1": "Rain", "c2": "Sunk"}


@pytest.fixture
def ours(services, server, connect):
    """Gives our second request, and leaves the server ready to give the SDK the same reply."""

    async def second_request(protocol, reply, **params):
        connect(protocol=protocol, key=KEY)
        server.script = [Reply([body(reply)], headers={"Content-Type": "application/json"})]
        answer = await ask(services, stream=False, **params)
        assert (answer.finish, {call.id: call.arguments for call in answer.tool_calls}) == ("tool_calls", CITIES)
        await ask(services, *step(answer, "Rain", "!Sunk"), stream=False, **params)
        return server.requests[-1].body

    return second_request


async def test_openai_chat(ours, server):
    import openai

    calls = [
        {"id": key, "type": "function", "function": {"name": "weather", "arguments": json.dumps(city)}}
        for key, city in CITIES.items()
    ]
    calls[0]["extra_content"] = {"google": {"thought_signature": "c2ln"}}
    message = {"role": "assistant", "content": "Looking.", "reasoning_content": "Both.", "tool_calls": calls}
    sent = await ours("openai-chat", {"choices": [{"message": message, "finish_reason": "tool_calls"}]})
    with openai.OpenAI(base_url=f"{server.url}/v1", api_key=KEY) as client:
        common = {"model": "tiny", "tools": FUNCTIONS, "stream": False}
        first = client.chat.completions.create(messages=[USER], **common).choices[0].message
        results = [{"role": "tool", "tool_call_id": key, "content": text} for key, text in RESULTS.items()]
        client.chat.completions.create(messages=[USER, first, *results], **common)
    assert sent == server.requests[-1].body


async def test_openai_responses(ours, server):
    import openai

    text = [{"type": "output_text", "text": "Looking.", "annotations": []}]
    output = [
        {"type": "reasoning", "id": "rs_1", "summary": [], "encrypted_content": "sealed"},
        {
            "type": "message",
            "id": "m",
            "role": "assistant",
            "status": "completed",
            "phase": "commentary",
            "content": text,
        },
        *(
            {
                "type": "function_call",
                "id": f"fc_{key}",
                "call_id": key,
                "name": "weather",
                "arguments": json.dumps(city),
            }
            for key, city in CITIES.items()
        ),
    ]
    sent = await ours("openai-responses", {"status": "completed", "output": output})
    with openai.OpenAI(base_url=f"{server.url}/v1", api_key=KEY) as client:
        tools = [{"type": "function", **DECLARED, "parameters": CITY, "strict": False}]
        common = {"model": "tiny", "tools": tools, "store": False, "stream": False}
        first = client.responses.create(input=[USER], **common).output
        results = [{"type": "function_call_output", "call_id": key, "output": text} for key, text in RESULTS.items()]
        client.responses.create(input=[USER, *first, *results], **common)
    assert sent == server.requests[-1].body


async def test_anthropic(ours, server):
    import anthropic

    uses = [{"type": "tool_use", "id": key, "name": "weather", "input": city} for key, city in CITIES.items()]
    content = [
        {"type": "thinking", "thinking": "", "signature": "c2ln"},
        {"type": "text", "text": "First. "},
        uses[0],
        {"type": "redacted_thinking", "data": "sealed"},
        {"type": "text", "text": "Second."},
        uses[1],
    ]
    sent = await ours("anthropic", {"type": "message", "content": content, "stop_reason": "tool_use"}, max_tokens=50)
    with anthropic.Anthropic(base_url=server.url, api_key=KEY) as client:
        common = {"model": "tiny", "tools": [{**DECLARED, "input_schema": CITY}], "max_tokens": 50, "stream": False}
        first = {"role": "assistant", "content": client.messages.create(messages=[USER], **common).content}
        results = [{"type": "tool_result", "tool_use_id": key, "content": text} for key, text in RESULTS.items()]
        results[1]["is_error"] = True
        client.messages.create(messages=[USER, first, {"role": "user", "content": results}], **common)
    assert sent == server.requests[-1].body


async def test_gemini(ours, server):
    from google import genai
    from google.genai import types

    calls = [{"functionCall": {"id": key, "name": "weather", "args": city}} for key, city in CITIES.items()]
    parts = [
        {"text": "Both.", "thought": True, "thoughtSignature": "b25l"},
        {"text": "Looking"},
        {"text": ".", "thoughtSignature": "dHdv"},
        calls[0] | {"thoughtSignature": "c2ln"},
        calls[1],
    ]
    sent = await ours(
        "gemini", {"candidates": [{"content": {"role": "model", "parts": parts}, "finishReason": "STOP"}]}
    )
    options = types.HttpOptions(base_url=server.url, api_version="v1beta")
    with genai.Client(api_key=KEY, vertexai=False, http_options=options) as client:
        tool = types.Tool(function_declarations=[types.FunctionDeclaration(**DECLARED, parameters_json_schema=CITY)])
        common = {"model": "tiny", "config": types.GenerateContentConfig(tools=[tool])}
        first = client.models.generate_content(contents="Hi", **common).candidates[0].content
        results = [
            types.Part(function_response=types.FunctionResponse(id=key, name="weather", response=response))
            for key, response in (("c1", {"output": "Rain"}), ("c2", {"error": "Sunk"}))
        ]
        client.models.generate_content(contents=[types.UserContent("Hi"), first, types.UserContent(results)], **common)
    # Google's JSON takes both spellings, and its SDK mixes them.
    theirs = json.loads(json.dumps(server.requests[-1].body).replace("parameters_json_schema", "parametersJsonSchema"))
    assert sent | {"generationConfig": {}} == theirs


async def test_ollama(ours, server):
    import ollama

    calls = [{"id": key, "function": {"name": "weather", "arguments": city}} for key, city in CITIES.items()]
    message = {"role": "assistant", "content": "Looking.", "thinking": "Both.", "tool_calls": calls}
    sent = await ours("ollama", {"message": message, "done": True})
    client = ollama.Client(server.url)
    first = client.chat("tiny", [USER], tools=FUNCTIONS).message
    results = [{"role": "tool", "tool_name": "weather", "content": text} for text in RESULTS.values()]
    client.chat("tiny", [USER, first, *results], tools=FUNCTIONS)
    assert sent == server.requests[-1].body | {"truncate": False, "shift": False}
