"""For the same prompt, we send what each vendor's own SDK sends. The SDKs talk only to the scripted server."""

import base64

import pytest

from tests.providers.wires import BY_NAME, body
from tests.support.projects import KEY, answer_to
from tests.support.server import Reply

PNG = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg=="
IMAGE, DATA_URL = base64.b64decode(PNG), f"data:image/png;base64,{PNG}"
CALL = {"id": "c1", "type": "function", "function": {"name": "add", "arguments": '{"a": 1}'}}
TURNS = [
    {"role": "user", "content": "Add."},
    {"role": "assistant", "content": None, "tool_calls": [CALL]},
    {"role": "tool", "tool_call_id": "c1", "content": "2"},
    {"role": "assistant", "content": "Two."},
]
LAYERS = {
    "system": "Be brief.",
    "instruction": [{"history": "turns"}],
    "purpose": [{"text": "这是?"}, {"image": "a.png"}],
}
SCHEMA = {"type": "object", "properties": {"a": {"type": "string"}}, "required": ["a"], "additionalProperties": False}
SAMPLING = {"temperature": 0.5, "top_p": 0.9}
PARAMS = {**SAMPLING, "max_tokens": 50, "stop": ["END"], "seed": 3, "logprobs": 2, "stream": False}


@pytest.fixture
def ours(services, server, connect, tmp_path):
    """Sends the prompt, and leaves the server ready to answer the SDK."""

    async def send(preset, protocol, layers=LAYERS, schema=SCHEMA, model="test/tiny", **params):
        (tmp_path / "a.png").write_bytes(IMAGE)
        server.script = [Reply([body(BY_NAME[protocol].whole("Hi"))], headers={"Content-Type": "application/json"})]
        connect(preset, protocol=protocol, key=KEY)
        fields = {"variables": {"turns": TURNS}, "params": PARAMS | params, "output_schema": schema}
        assert (await answer_to(services, layers, model=model, folder=tmp_path, **fields)).text.endswith("Hi")

    return send


def assert_agree(server, header, **only_ours):
    ours, theirs = server.requests
    assert (ours.path, ours.body) == (theirs.path, theirs.body | only_ours)
    assert header is None or ours.headers[header] == theirs.headers[header]


@pytest.fixture
def openai_client(server):
    import openai

    with openai.OpenAI(base_url=f"{server.url}/v1", api_key=KEY, max_retries=0) as client:
        yield client


async def test_openai_chat(ours, server, openai_client):
    await ours("openai", "openai-chat", reasoning="low")
    question = [{"type": "text", "text": "这是?"}, {"type": "image_url", "image_url": {"url": DATA_URL}}]
    openai_client.chat.completions.create(
        model="tiny",
        messages=[{"role": "system", "content": "Be brief."}, *TURNS, {"role": "user", "content": question}],
        **SAMPLING,
        max_completion_tokens=50,
        stop=["END"],
        seed=3,
        logprobs=True,
        top_logprobs=2,
        reasoning_effort="low",
        response_format={"type": "json_schema", "json_schema": {"name": "answer", "schema": SCHEMA, "strict": True}},
        stream=False,
    )
    assert_agree(server, "authorization")


async def test_openai_responses(ours, server, openai_client):
    await ours("openai", "openai-responses", reasoning="low")
    question = [
        {"type": "input_text", "text": "这是?"},
        {"type": "input_image", "image_url": DATA_URL, "detail": "auto"},
    ]
    openai_client.responses.create(
        model="tiny",
        instructions="Be brief.",
        input=[
            {"role": "user", "content": "Add."},
            {"type": "function_call", "call_id": "c1", "name": "add", "arguments": '{"a": 1}'},
            {"type": "function_call_output", "call_id": "c1", "output": "2"},
            {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": "Two."}]},
            {"role": "user", "content": question},
        ],
        **SAMPLING,
        max_output_tokens=50,
        include=["message.output_text.logprobs"],
        top_logprobs=2,
        reasoning={"effort": "low", "summary": "auto"},
        text={"format": {"type": "json_schema", "name": "answer", "schema": SCHEMA, "strict": True}},
        store=False,
        stream=False,
    )
    assert_agree(server, "authorization")


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
async def test_openai_completions(ours, server, openai_client):
    await ours("openai", "openai-completions", {"system": "Be brief.", "purpose": "Go", "prefix": "1. "}, None)
    openai_client.completions.create(
        model="tiny",
        prompt="Be brief.\n\nGo\n\n1. ",
        **SAMPLING,
        max_tokens=50,
        stop=["END"],
        seed=3,
        logprobs=2,
        stream=False,
    )
    assert_agree(server, "authorization")


async def test_anthropic(ours, server):
    import anthropic

    await ours("custom", "anthropic", reasoning="low")
    image = {"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": PNG}}
    with anthropic.Anthropic(base_url=server.url, api_key=KEY, max_retries=0) as client:
        client.messages.create(
            model="tiny",
            system="Be brief.",
            messages=[
                {"role": "user", "content": "Add."},
                {"role": "assistant", "content": [{"type": "tool_use", "id": "c1", "name": "add", "input": {"a": 1}}]},
                {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "c1", "content": "2"}]},
                {"role": "assistant", "content": "Two."},
                {"role": "user", "content": [{"type": "text", "text": "这是?"}, image]},
            ],
            max_tokens=50,
            stop_sequences=["END"],
            thinking={"type": "adaptive", "display": "summarized"},
            output_config={"effort": "low", "format": {"type": "json_schema", "schema": SCHEMA}},
            stream=False,
        )
    assert_agree(server, None, **SAMPLING)  # the SDK speaks a later version of the API, which has neither
    assert server.requests[0].headers["x-api-key"] == KEY


async def test_gemini(ours, server):
    from google import genai
    from google.genai import types

    await ours("gemini", "gemini")
    options = types.HttpOptions(base_url=server.url, api_version="v1beta")
    with genai.Client(api_key=KEY, vertexai=False, http_options=options) as client:
        client.models.generate_content(
            model="tiny",
            contents=[
                types.UserContent("Add."),
                types.ModelContent(types.Part.from_function_call(name="add", args={"a": 1})),
                types.UserContent(types.Part.from_function_response(name="add", response={"output": "2"})),
                types.ModelContent("Two."),
                types.UserContent(["这是?", types.Part.from_bytes(data=IMAGE, mime_type="image/png")]),
            ],
            config=types.GenerateContentConfig(
                system_instruction=types.Content(parts=[types.Part(text="Be brief.")]),
                **SAMPLING,
                max_output_tokens=50,
                stop_sequences=["END"],
                seed=3,
                response_logprobs=True,
                logprobs=2,
                response_mime_type="application/json",
                response_json_schema=SCHEMA,
            ),
        )
    assert server.requests[0].body["contents"][1]["parts"][0].pop("thoughtSignature")
    image = server.requests[1].body["contents"][-1]["parts"][1]["inlineData"]
    image["mimeType"] = image.pop("mime_type")  # Google's JSON takes both spellings, and its SDK mixes them
    assert_agree(server, "x-goog-api-key")


@pytest.mark.parametrize("mode", ["chat", "raw"])
async def test_ollama(ours, server, mode):
    import ollama

    client = ollama.Client(server.url)
    options = {**SAMPLING, "num_predict": 50, "stop": ["END"], "seed": 3}
    common = {"model": "tiny", "options": options, "logprobs": True, "top_logprobs": 2, "think": False}
    if mode == "raw":
        await ours("ollama", "ollama", {"purpose": "Go"}, None, {"model": "test/tiny", "mode": "raw"}, reasoning="none")
        server.script = [Reply([body({"response": ""})])]
        client.generate(prompt="Go", raw=True, **common)
    else:
        await ours("ollama", "ollama", reasoning="none")
        server.script = [Reply([body({"message": {"role": "assistant"}})])]
        messages = [
            {"role": "system", "content": "Be brief."},
            {"role": "user", "content": "Add."},
            {"role": "assistant", "tool_calls": [{"function": {"name": "add", "arguments": {"a": 1}}}]},
            {"role": "tool", "content": "2", "tool_name": "add"},
            {"role": "assistant", "content": "Two."},
            {"role": "user", "content": "这是?", "images": [IMAGE]},
        ]
        client.chat(messages=messages, format=SCHEMA, **common)
        assert server.requests[1].body.pop("tools") == []
    assert_agree(server, None, truncate=False, shift=False)
