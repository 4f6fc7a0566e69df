"""Text as people really copy it: out of scripts, programs and data sets."""

import json

import pytest

from workbench.core.errors import InputError
from workbench.exchange.imports.conversion import convert_text
from workbench.project.files import project_text

KEY = "0123abcd4567efab8901cdef2345abcd"
HI = {"role": "user", "content": "Hi"}
BODY = json.dumps({"model": "tiny", "messages": [HI]})
URL = "https://api.deepseek.com/chat/completions"


@pytest.mark.parametrize(
    "text",
    [
        f'client = Client(api_key="{KEY}")',
        f'Call it with -H "api-key: {KEY}"',
        f"Authorization: Bearer {KEY}",
        f"AZURE_OPENAI_KEY={KEY}\nSay hello.",
        f"See https://a.invalid/chat?key={KEY}",
        json.dumps([{"role": "user", "content": json.dumps({"apiKey": KEY})}]),
        f"prompts: ['{{{{q}}}}']\ntests: [{{vars: {{q: a, api_key: {KEY}}}}}]",
    ],
)
def test_a_key_is_known_by_its_label(text):
    result = convert_text(text)
    assert KEY not in project_text(result.project) and "masked" in " ".join(result.dropped)


def test_data_is_not_taken_for_a_key():
    text = f"Primary key: {KEY}\ncommit={KEY}\napi_key=YOUR_OWN_API_KEY_GOES_HERE"
    assert convert_text(text).dropped == ()


@pytest.mark.parametrize(
    "script",
    [
        f"REPLY=$(curl -s {URL} -d '{BODY}')",
        f'REPLY="$(curl -s {URL} -d \'{BODY}\')"\necho "$REPLY"',
        f"#!/bin/sh\nif true; then\n  curl {URL} -d '{BODY}'\nfi",
        f"Example request:\ncurl {URL} -d '{BODY}'",
        f"curl --max-redirs 3 -d '{BODY}' {URL}",
    ],
)
def test_curl_amid_a_script(script, saved):
    project = saved(convert_text(script))
    assert (project["layers"], project["models"]) == ({"purpose": "Hi"}, ["deepseek/tiny"])


def test_a_shell_variable_that_breaks_the_body_is_named():
    with pytest.raises(InputError, match=r"shell variable \$HEAT"):
        convert_text(f"""curl {URL} -d '{{"temperature": '$HEAT', "messages": []}}'""")


@pytest.mark.parametrize(
    "text",
    [
        "const messages = [\n  { role: 'system', content: `a: true\n// \"b\"` }, // ours\n"
        '  { role: "user", content: "Hi", name: null },\n];',
        '"messages": [{"role": "system", "content": "a: true\\n// \\"b\\""}, {"role": "user", "content": "Hi"}],',
        '{"role": "system", "content": "a: true\\n// \\"b\\""},\n{"role": "user", "content": "Hi"}',
    ],
)
def test_messages_cut_out_of_a_program(text, sent):
    assert sent(convert_text(text)) == [("system", 'a: true\n// "b"'), ("user", "Hi")]


@pytest.mark.parametrize("content", ["question", "`Hi ${name}`", "f'Hi {name}'"])
def test_code_among_the_messages_is_named_as_the_cause(content):
    with pytest.raises(InputError, match="not plain values"):
        convert_text(f"messages = [{{'role': 'user', 'content': {content}}}]")


@pytest.mark.parametrize(
    ("given", "word"),
    [
        ({"messages": [HI], "prompt": "Other"}, "“prompt”"),
        ({"messages": [HI], "system_message": "Be kind"}, "“system_message”"),
        ({"model": "gpt-5", "input": "Hi", "prompt": {"id": "p1"}}, "“prompt”"),
        ([{"role": "system", "content": ""}, HI], "empty"),
        ([{"role": "user", "content": "Hi {{name}}"}], "{{name}}"),
        ("Translate {text}.", "{text}"),
        ('client.create(messages=[{"role": "user", "content": "Hi"}])', "only the list"),
        (f"""curl {URL} -d '{{"prompt": "Sum up: '"$TEXT"'"}}'""", "$TEXT"),
        ({"custom_id": "a", "method": "POST", "topic": "b", "body": {"messages": [HI]}}, "“topic”"),
    ],
)
def test_nothing_is_lost_or_idle_in_silence(given, word):
    assert word in " ".join(convert_text(given if isinstance(given, str) else json.dumps(given)).dropped)


def test_a_dollar_in_single_quotes_is_no_variable():
    assert convert_text(f"""curl {URL} -H "Authorization: $K" -d '{{"prompt": "echo $HOME"}}'""").dropped == ()


def test_only_a_prompt_that_is_sent_makes_a_request_raw(saved):
    body = {"model": "gpt-5", "input": "Hi", "prompt": {"id": "p1"}}
    assert saved(convert_text(json.dumps(body)))["models"] == ["openai/gpt-5"]


def test_bedrocks_settings_are_not_sent_on_as_they_are(saved):
    body = {"modelId": "tiny", "messages": [HI], "inferenceConfig": {"maxTokens": 5}}
    project = saved(convert_text(json.dumps(body)))
    assert (project["models"], project["params"]) == (["custom/tiny"], {"max_tokens": 5})


def test_function_calls_of_the_older_kind(sent):
    call = {"role": "assistant", "content": None, "function_call": {"name": "add", "arguments": "{}"}}
    result = convert_text(json.dumps([HI, call, {"role": "function", "name": "add", "content": "3"}]))
    assert [role for role, _ in sent(result)] == ["user", "assistant", "tool"] and result.dropped == ()


def test_completions_for_training_are_the_expected_answers(saved):
    project = saved(convert_text('{"prompt": "a", "completion": "b"}\n{"prompt": "c", "completion": "d"}'))
    assert project["cases"] == [{"input": "a", "expected": "b"}, {"input": "c", "expected": "d"}]
    assert "params" not in project


def test_cases_that_lack_a_value_can_be_evaluated(saved):
    result = convert_text("messages: [{role: user, content: '{{a}}{{b}}'}]\ntestData: [{a: x, b: y}, {a: z}]")
    assert saved(result)["cases"][1] == {"a": "z", "b": ""} and "“b”" in result.dropped[0]


def test_a_list_in_promptfoos_default_test_makes_cases_by_itself(saved):
    assert saved(convert_text("prompts: ['{{q}}']\ndefaultTest: {vars: {q: [a, b]}}"))["cases"] == [
        {"q": "a"},
        {"q": "b"},
    ]


def test_no_messages_says_why():
    with pytest.raises(InputError, match=r"no messages.*“message\.text”"):
        convert_text('[{"role": "user", "text": "Hi"}]')


@pytest.mark.parametrize(("file", "name"), [("v1.2 summary.txt", "v1.2 summary"), ("sum.prompt.md", "sum")])
def test_a_dot_in_the_files_name(file, name, imported):
    assert imported(file, "Hi").project.name == name
