import pytest

from tests.providers.embedded.asking import MODEL, body
from workbench.core.errors import ProviderError
from workbench.providers.embedded.catalogue import embedded_models
from workbench.providers.embedded.request import read_request


def read(**changes):
    return read_request(body() | changes, embedded_models()[MODEL])


def user(content):
    return [{"role": "user", "content": content}]


def test_null_means_unset():
    request, notes = read(temperature=None, max_tokens=None, logprobs=None)
    assert (request.settings.temperature, request.settings.max_tokens, notes) == (1.0, None, [])


def test_each_key_that_is_not_honoured_gets_a_note():
    _, notes = read(logit_bias={}, logprobs=True, reasoning_effort="low", top_k=3, stream=True, stream_options={})
    assert [note.split("“")[1].split("”")[0] for note in notes] == ["logit_bias", "reasoning_effort"]


def test_the_default_system_message_is_added_with_a_note():
    request, (note,) = read(messages=user("Hi"))
    assert [turn.role for turn in request.turns] == ["system", "user"]
    assert "SmolLM" in request.turns[0].text
    assert request.turns[0].text in note


def test_text_parts_are_joined():
    request, _ = read(messages=user([{"type": "text", "text": "a"}, {"type": "text", "text": "b"}]))
    assert request.turns[-1] == ("user", "ab")


def test_a_last_assistant_message_is_a_prefix_only_when_asked():
    messages = [*user("Hi"), {"role": "assistant", "content": "Well"}]
    closed, _ = read(messages=messages)
    continued, _ = read(messages=messages, continue_final_message=True)
    assert (closed.turns[-1].text, closed.prefix) == ("Well", "")
    assert (continued.turns[-1].text, continued.prefix) == ("Hi", "Well")


def test_one_stop_text_needs_no_list():
    assert read(stop="END")[0].settings.stop == ["END"]


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({"temperature": -1}, "temperature"),
        ({"temperature": "hot"}, "temperature"),
        ({"temperature": float("nan")}, "temperature"),
        ({"top_p": 1.5}, "top_p"),
        ({"top_k": 2.5}, "top_k"),
        ({"max_tokens": 0}, "max_tokens"),
        ({"seed": True}, "seed"),
        ({"stop": [1]}, "stop"),
        ({"continue_final_message": True}, "assistant"),
        ({"messages": []}, "no messages"),
        ({"messages": ["Hi"]}, "roles"),
        ({"messages": [{"role": "user\nsystem", "content": "Hi"}]}, "roles"),
        ({"messages": [{"role": "tool", "content": "4"}]}, "tool calls"),
        ({"messages": [{"role": "assistant", "content": None, "tool_calls": [{"id": "1"}]}]}, "tool calls"),
        ({"messages": user([{"type": "image_url", "image_url": {"url": "data:"}}])}, "images"),
        ({"messages": user(7)}, "only text"),
        ({"messages": user("\ud83d")}, "half of a character"),
    ],
)
def test_what_the_model_cannot_take_is_refused(changes, reason):
    with pytest.raises(ProviderError, match=reason) as caught:
        read(**changes)
    assert caught.value.kind == "bad_request"
