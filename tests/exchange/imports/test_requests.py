"""Pasted message lists, request bodies, curl commands and batch files."""

import json
import shlex
from base64 import b64encode

import pytest

from tests.support.projects import KEY
from workbench.core.errors import InputError
from workbench.exchange.imports.conversion import convert_text

PNG = b"\x89PNG\r\n\x1a\n and so on"
BASE64 = b64encode(PNG).decode()
SCHEMA = {"type": "object", "properties": {"city": {"type": "string"}}}
HELLO = {"model": "gpt-4o", "messages": [{"role": "user", "content": 'It\'s "$5" \\ é😀\n!'}]}


def pasted(value):
    return convert_text(json.dumps(value))


def chat(*pairs):
    return [{"role": role, "content": content} for role, content in pairs]


def test_messages_land_where_a_person_would_put_them(saved):
    pairs = ("developer", "Sort."), ("user", "pen"), ("assistant", "A"), ("user", "cup"), ("assistant", "B")
    result = pasted(chat(*pairs, ("user", "Shelves: A, B"), ("user", "lamp"), ("assistant", "Shelf ")))
    assert (result.format, result.dropped) == ("messages", ())
    assert saved(result)["layers"] == {
        "system": "Sort.",
        "instruction": [{"examples": [{"input": "pen", "output": "A"}, {"input": "cup", "output": "B"}]}],
        "original_desk": "Shelves: A, B",
        "purpose": [{"text": "lamp", "role": "user"}],
        "prefix": "Shelf ",
    }


@pytest.mark.parametrize("roles", ["ssu", "au", "usu", "us", "uuau", "uaau", "suasu", "a", "uuu"])
def test_any_order_of_roles_renders_the_same_messages(roles, sent):
    names = {"s": "system", "u": "user", "a": "assistant"}
    pairs = [(names[role], f"{{{{ x }}}} {{% {at} {{#") for at, role in enumerate(roles)]
    assert sent(pasted(chat(*pairs))) == pairs


def test_a_list_copied_from_python_or_from_a_chat(sent):
    assert sent(convert_text("messages = [\n  {'role': 'user', 'content': 'a' 'b'},\n]")) == [("user", "ab")]
    assert sent(convert_text(f"```json\n{json.dumps(chat(('user', 'a')))}\n```\n")) == [("user", "a")]


@pytest.mark.parametrize("pairs", [[("user", "a")], [("system", "a"), ("user", "b")]])
def test_messages_without_their_list(pairs, sent):
    assert sent(convert_text("\n".join(map(json.dumps, chat(*pairs))))) == pairs


def test_openai_chat(saved):
    tool = {"name": "find", "description": "Finds.", "parameters": SCHEMA}
    body = HELLO | {"max_completion_tokens": 9, "stop": "END", "top_logprobs": 3, "logprobs": True, "stream": True}
    body |= {"frequency_penalty": 0.5, "temperature": 7, "tools": [{"type": "function", "function": tool}]}
    result = pasted(body | {"response_format": {"type": "json_schema", "json_schema": {"name": "a", "schema": SCHEMA}}})
    project = saved(result)
    assert project["params"] == {"max_tokens": 9, "stop": ["END"], "logprobs": 3, "extra": {"frequency_penalty": 0.5}}
    assert (project["models"], project["tools"], project["output_schema"]) == (["openai/gpt-4o"], [tool], SCHEMA)
    assert [sentence[:27] for sentence in result.dropped] == ["The parameter “temperature”"]


def test_a_last_assistant_message_is_no_prefix_beside_a_schema(sent):
    body = {"messages": chat(("user", "a"), ("assistant", "b")), "format": SCHEMA}
    assert sent(pasted(body)) == [("user", "a"), ("assistant", "b")]


URL = f"data:image/png;base64,{BASE64}"
BODIES = {
    "openai/gpt-5": {
        "model": "gpt-5",
        "instructions": "Be brief.",
        "input": [
            {
                "role": "user",
                "content": [{"type": "input_text", "text": "Where?"}, {"type": "input_image", "image_url": URL}],
            },
            {"type": "function_call", "call_id": "call_1", "name": "find", "arguments": '{"city": "Rome"}'},
            {"type": "function_call_output", "call_id": "call_1", "output": '"Italy"'},
        ],
        "max_output_tokens": 9,
        "tools": [{"type": "function", "name": "find", "parameters": SCHEMA}],
        "text": {"format": {"type": "json_schema", "name": "a", "schema": SCHEMA}},
    },
    "anthropic/claude-haiku-4-5": {
        "model": "claude-haiku-4-5",
        "system": [{"type": "text", "text": "Be brief."}],
        "messages": chat(
            ("user", [{"type": "text", "text": "Where?"}, {"type": "image", "source": {"data": BASE64}}]),
            ("assistant", [{"type": "tool_use", "id": "call_1", "name": "find", "input": {"city": "Rome"}}]),
            ("user", [{"type": "tool_result", "tool_use_id": "call_1", "content": '"Italy"'}]),
        ),
        "max_tokens": 9,
        "tools": [{"name": "find", "input_schema": SCHEMA}],
        "output_config": {"format": {"type": "json_schema", "schema": SCHEMA}},
    },
    "gemini/gemini-2.5-flash": {
        "model": "models/gemini-2.5-flash",
        "system_instruction": {"parts": {"text": "Be brief."}},
        "contents": [
            {"parts": [{"text": "Where?"}, {"inline_data": {"mime_type": "image/png", "data": BASE64}}]},
            {"role": "model", "parts": [{"functionCall": {"name": "find", "args": {"city": "Rome"}}}]},
            {"role": "user", "parts": [{"functionResponse": {"name": "find", "response": "Italy"}}]},
        ],
        "generationConfig": {
            "maxOutputTokens": 9,
            "responseMimeType": "application/json",
            "responseSchema": {"type": "OBJECT", "properties": {"city": {"type": "STRING"}}},
        },
        "tools": [{"functionDeclarations": [{"name": "find", "parameters": SCHEMA}]}],
    },
    "ollama/llava": {
        "model": "llava",
        "messages": [
            {"role": "system", "content": "Be brief."},
            {"role": "user", "content": "Where?", "images": [BASE64]},
            {"role": "assistant", "tool_calls": [{"function": {"name": "find", "arguments": {"city": "Rome"}}}]},
            {"role": "tool", "tool_name": "find", "content": '"Italy"'},
        ],
        "options": {"num_predict": 9},
        "format": SCHEMA,
        "tools": [{"type": "function", "function": {"name": "find", "parameters": SCHEMA}}],
    },
}


@pytest.mark.parametrize("model", BODIES)
def test_each_vendors_body_gives_the_same_project(model, saved, sent):
    result = pasted(BODIES[model])
    project = saved(result)
    assert (result.format, result.dropped, list(result.files.values())) == ("request", (), [PNG])
    assert (project["models"], project["params"], project["output_schema"]) == ([model], {"max_tokens": 9}, SCHEMA)
    assert project["tools"] == [{"name": "find", "parameters": SCHEMA}]
    question = [{"type": "text", "text": "Where?"}, {"type": "image_url", "image_url": {"url": URL}}]
    assert sent(result) == [("system", "Be brief."), ("user", question), ("assistant", None), ("tool", '"Italy"')]
    call, answer = project["variables"]["steps"]
    assert call["tool_calls"][0]["id"] == answer["tool_call_id"] == "call_1"


def test_what_a_message_cannot_hold_is_listed():
    parts = [{"type": "image_url", "image_url": {"url": "https://pictures.invalid/a.png?token=abc"}}]
    parts += [{"type": "input_audio"}, {"type": "text", "text": "Hi", "cache_control": {"type": "ephemeral"}}]
    dropped = " ".join(pasted([{"role": "user", "name": "ann", "content": parts}]).dropped)
    assert all(word in dropped for word in ("pictures.invalid/a.png", "input_audio", "cache_control", "message.name"))
    assert "abc" not in dropped


BODY, ADDRESS = json.dumps(HELLO, ensure_ascii=False), "https://api.openai.com/v1/chat/completions"
IN_DOUBLE_QUOTES = BODY.replace("\\", "\\\\").replace('"', '\\"')
COMMANDS = {
    "docs": f'curl {ADDRESS} \\\n  -H "Authorization: Bearer {KEY}" \\\n  -d {shlex.quote(BODY)}',
    "export": f"export API_KEY={KEY}\n$ curl -sS -XPOST --json {shlex.quote(BODY)} --url {ADDRESS} | jq",
    "double quotes": f'curl -u ann:{KEY} "{ADDRESS}" --data="{IN_DOUBLE_QUOTES.replace("$", chr(92) + "$")}"',
    "here-document": f"#!/bin/sh\ncurl '{ADDRESS}?key={KEY}' \\\n --data-binary @- <<'JSON'\n{BODY}\nJSON\n",
    "piped": f"cat <<'END' | curl {ADDRESS} -H 'x-api-key: {KEY}' -d @-\n{BODY}\nEND",
    "browser": f"curl '{ADDRESS}' \\\r\n -b 'id={KEY}' \\\r\n --data-raw $'"
    + BODY.replace("\\", "\\\\").replace("'", "\\'").replace("!", "\\u0021").replace("😀", "\\ud83d\\ude00")
    + "'",
    "browser on Windows": f'curl ^"{ADDRESS}^" ^\n  -H ^"api-key: {KEY}^" ^\n  --data-raw ^"'
    + "".join(f"^{c}" if c in '\\"{}[]$!' else c for c in IN_DOUBLE_QUOTES)
    + '^"',
}


@pytest.mark.parametrize("style", COMMANDS)
def test_curl_as_people_copy_it(style, saved, sent):
    result = convert_text(COMMANDS[style])
    assert (result.format, saved(result)["models"]) == ("curl", ["openai/gpt-4o"])
    assert sent(result) == [("user", HELLO["messages"][0]["content"])]
    assert result.dropped == ("The key in the command is not stored. Give it to a connection.",)
    assert KEY not in json.dumps(saved(result))


@pytest.mark.parametrize(
    ("address", "body", "model"),
    [
        ("localhost:11434/api/generate", {"model": "phi4", "prompt": "Hi"}, "ollama/phi4"),
        ("http://127.0.0.1:8000/v1/completions", {"model": "m", "prompt": "Hi"}, {"model": "vllm/m", "mode": "raw"}),
        ("https://llm.invalid/v1/chat/completions", HELLO, "custom/gpt-4o"),
        (
            "https://a.openai.azure.com/openai/deployments/mine/chat/completions",
            {"messages": HELLO["messages"]},
            "azure/mine",
        ),
        ("https://generativelanguage.googleapis.com/v1/models/g:generateContent", {"contents": "Hi"}, "gemini/g"),
    ],
)
def test_the_address_chooses_the_connection(address, body, model, saved):
    assert saved(convert_text(f"curl {address} -d {shlex.quote(json.dumps(body))}"))["models"] == [model]


def test_headers_and_further_commands_are_listed():
    command = f"curl {ADDRESS} -H 'Accept: */*' -H 'X-Team: a' -H \"Authorization: Bearer $KEY\" -d {shlex.quote(BODY)}"
    assert convert_text(f"{command}\n\n{command}").dropped == (
        "Of several curl commands, only the first is read.",
        "The header “X-Team” is left out: headers belong to a connection.",
    )


def test_a_key_is_neither_stored_nor_told(saved):
    shaped = "sk-proj-" + "a1" * 15
    body = {"api_key": KEY, "prompt_cache_key": "shop-2024", "messages": chat(("user", f"{KEY} {shaped} shop-2024"))}
    result = pasted(body)
    told = json.dumps([saved(result), result.dropped])
    assert KEY not in told and shaped not in told
    assert saved(result)["layers"]["purpose"] == "•••••••• •••••••• shop-2024"
    with pytest.raises(InputError, match="role must be") as error:
        pasted({"api_key": KEY, "messages": chat((KEY, "a"), (shaped, "b"))})
    assert KEY not in error.value.message


def lines(*bodies):
    return "\n".join(json.dumps({"custom_id": f"r{at}", "body": body}) for at, body in enumerate(bodies))


def test_what_differs_in_a_batch_becomes_its_cases(saved):
    bodies = (
        {"model": "gpt-4o", "seed": at, "messages": chat(("system", "Sort."), ("user", f"{at}"))} for at in (1, 2)
    )
    result = convert_text(lines(*bodies))
    project = saved(result)
    assert (result.format, project["layers"]) == ("batch", {"system": "Sort.", "purpose": "{{ input }}"})
    assert project["cases"] == [{"__id": "r0", "input": "1"}, {"__id": "r1", "input": "2"}]
    assert project["params"] == {"seed": 1} and "differ in their parameters" in result.dropped[0]


def test_requests_of_different_lengths_each_render_as_they_were(sent):
    talks = [[("system", "S"), ("user", "a")], [("system", "T"), ("user", "b"), ("assistant", "c"), ("user", "d")]]
    result = convert_text(lines(*({"messages": chat(*talk)} for talk in talks)))
    assert [sent(result, **case) for case in result.project.cases] == talks


def test_training_data_keeps_its_answers_as_expected(saved):
    rows = (json.dumps({"messages": chat(("user", text), ("assistant", text.upper()))}) for text in "ab")
    cases = saved(convert_text("\n".join(rows)))["cases"]
    assert cases == [{"input": "a", "expected": "A"}, {"input": "b", "expected": "B"}]
