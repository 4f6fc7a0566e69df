"""What the catalogue changes in a call. Nothing is sent but to the scripted server."""

import json

import pytest

from tests.providers.wires import BY_NAME
from tests.support.projects import answer_to, prepared
from workbench.connections.connection import Connection
from workbench.core.errors import InputError
from workbench.providers.catalogue import abilities, retirement_hint

WITH_PREFIX = {"purpose": "Go", "prefix": "Step 1: "}
HAIKU = "anthropic/claude-haiku-4-5"


@pytest.mark.parametrize(
    ("model", "mode"),
    [
        (HAIKU, "native"),
        ("anthropic/claude-opus-4-5-20251101", "native"),
        ("anthropic/claude-opus-4-6", "emulated"),
        ("anthropic/claude-haiku-5-5", "emulated"),
        ("gemini/gemini-3.5-flash", "native"),
        ("gemini/gemini-3.5-flash-lite", "emulated"),
        ("gemini/gemini-3.8-flash", "emulated"),
        ("openai/gpt-6-luna", "emulated"),
        ("ollama/qwen3:8b", "emulated"),
        ("qwen/qwen-plus", "native"),
        ({"model": "ollama/qwen3:8b", "mode": "raw"}, "native"),
        ({"model": HAIKU, "params": {"reasoning": "low"}}, "emulated"),
        ({"model": HAIKU, "prefix": "emulated"}, "emulated"),
    ],
)
async def test_a_prefix_is_native_only_where_that_is_known(services, model, mode):
    assert prepared(services, WITH_PREFIX, model=model).prefix_mode == mode


async def test_deepseek_takes_a_prefix_at_its_beta_address(services):
    request = prepared(services, WITH_PREFIX, model="deepseek/deepseek-flash").request
    assert request.url == "https://api.deepseek.com/beta/chat/completions"
    assert request.body["messages"][-1] == {"role": "assistant", "content": "Step 1: ", "prefix": True}
    assert "beta" not in prepared(services, model="deepseek/deepseek-flash").request.url


async def test_trailing_whitespace_is_trimmed_only_where_it_is_refused(services, server, connect):
    connect("anthropic")
    server.script = [BY_NAME["anthropic"].says(" mix.")]
    answer = await answer_to(services, WITH_PREFIX, model="test/claude-haiku-4-5")
    assert (answer.text, server.requests[0].body["messages"][-1]["content"]) == ("Step 1: mix.", "Step 1:")
    assert "trimmed" in answer.notes[0]
    raw = prepared(services, WITH_PREFIX, model={"model": "vllm/m", "mode": "raw"}).request
    assert (raw.url, raw.body["prompt"], raw.body["max_tokens"]) == (
        "http://localhost:8000/v1/completions",
        "Go\n\nStep 1: ",
        4096,
    )


async def test_later_system_text_moves_to_the_one_slot(services):
    layers = {
        "system": "A",
        "instruction": [{"examples": [{"input": "i", "output": "o"}]}, {"text": "B"}],
        "purpose": "Go",
    }
    call = prepared(services, layers, model=HAIKU)
    assert (call.request.body["system"], call.request.body["max_tokens"]) == ("A\n\nB", 4096)
    assert [turn["role"] for turn in call.request.body["messages"]] == ["user", "assistant", "user"]
    assert ["moved there" in note for note in notes_but_the_cap(call)] == [True]
    assert prepared(services, layers, model="openai/m").prompt.notes == ()


@pytest.mark.parametrize(
    ("model", "params", "sent", "noted"),
    [
        (HAIKU, {"temperature": 0.4, "top_p": 0.8}, {"temperature": 0.4, "top_p": None}, "together"),
        (HAIKU, {"temperature": 1.5}, {"temperature": 1}, "from 0 to 1"),
        (HAIKU, {"seed": 1}, {"seed": None}, "“seed”"),
        (HAIKU, {"reasoning": "high"}, {"thinking": {"type": "enabled", "budget_tokens": 2048}}, "2,048 tokens"),
        (HAIKU, {"reasoning": "high", "max_tokens": 99}, {"thinking": None}, "above 1024"),
        ("anthropic/claude-opus-5-6", {"temperature": 0}, {"temperature": None}, "“temperature”"),
        ("openai/gpt-6.2-sol", {"temperature": 0}, {"temperature": None}, "while it reasons"),
        ("openai/gpt-6-luna", {"temperature": 0, "reasoning": "none"}, {"temperature": 0}, None),
        ("openai/gpt-6.2-sol", {"reasoning": "none"}, {"reasoning_effort": "low"}, "no reasoning effort"),
        ("openai/gpt-6-luna", {"stop": "END"}, {"stop": None}, "applies them to the stream"),
        ("openai/unheard-of", {"temperature": 2, "top_p": 0.1}, {"temperature": 2, "top_p": 0.1}, None),
        ("qwen/qwen-plus", {"reasoning": "low"}, {"enable_thinking": True}, "only switched on"),
        ("openai/gpt-4-turbo-preview", {}, {}, "retired"),
    ],
)
async def test_each_change_to_a_parameter_leaves_one_note(services, model, params, sent, noted):
    call = prepared(services, model=model, params=params)
    assert {name: call.request.body.get(name) for name in sent} == sent
    assert [noted in note for note in notes_but_the_cap(call)] == ([True] if noted else [])


async def test_a_long_stable_start_is_marked_for_the_cache_and_its_text_is_kept(services):
    long = "word " * 1500
    body = prepared(services, {"system": long, "original_desk": "Desk", "purpose": "Go"}, model=HAIKU).request.body
    mark = {"cache_control": {"type": "ephemeral"}}
    assert body["system"] == [{"type": "text", "text": long, **mark}]
    assert body["messages"][0]["content"] == [
        {"type": "text", "text": "Desk\n\n", **mark},
        {"type": "text", "text": "Go"},
    ]
    for layers, model in [
        ({"system": "Short", "purpose": long}, HAIKU),
        ({"system": long, "purpose": "Go"}, "openai/m"),
    ]:
        assert "cache_control" not in json.dumps(prepared(services, layers, model=model).request.body)


async def test_what_cannot_be_sent_is_refused(services):
    with pytest.raises(InputError, match="raw completion"):
        prepared(services, model={"model": HAIKU, "mode": "raw"})
    with pytest.raises(InputError, match="output_schema"):
        prepared(services, WITH_PREFIX, model=HAIKU, output_schema={"type": "object"})
    with pytest.raises(InputError, match="output_schema"):
        prepared(services, model={"model": "vllm/m", "mode": "raw"}, output_schema={"type": "object"})


@pytest.mark.parametrize(
    ("preset", "model"),
    [("openai", "gpt-4-turbo-preview"), ("anthropic", "claude-3-opus-20240229"), ("deepseek", "deepseek-coder")],
)
def test_a_retired_name_gets_a_hint_only_at_its_vendor(preset, model):
    assert "Try “" in retirement_hint(abilities(Connection(preset, preset), model), model)
    assert retirement_hint(abilities(Connection("ollama", "ollama"), model), model) is None


async def test_the_users_own_rules_come_last(services, home):
    rule = {"presets": ["ollama"], "models": ["Qwen*"], "prefix": True, "context_size": 8192}
    (home / "catalogue.json").write_text(json.dumps({"format": 1, "rules": [rule]}))
    call = prepared(services, WITH_PREFIX, model="ollama/qwen3:8b")
    assert (call.prefix_mode, call.context_size) == ("native", 8192)
    (home / "catalogue.json").write_text(json.dumps({"format": 1, "rules": [{"prefx": True}]}))
    with pytest.raises(InputError, match=r"catalogue\.json cannot be used\. rules\[0\]\.prefx: This field is unknown"):
        prepared(services, model="ollama/qwen3:8b")


def notes_but_the_cap(call):
    return [note for note in call.prompt.notes if note != "This protocol needs “max_tokens”, so 4096 is sent."]


@pytest.mark.parametrize(
    ("rule", "hint"), [({"presets": ["VLLM"]}, "vllm"), ({"protocols": ["antropic"]}, "anthropic")]
)
async def test_a_rule_for_a_misspelt_name_is_refused(services, home, rule, hint):
    (home / "catalogue.json").write_text(json.dumps({"format": 1, "rules": [rule]}))
    with pytest.raises(InputError, match=f"Did you mean “{hint}”"):
        prepared(services, model="ollama/qwen3:8b")
