"""An answer does not depend on how the server, or the network, splits it."""

import gzip
import json
import random
from itertools import pairwise

import pytest

from tests.providers.wires import TOKEN, WIRES, line
from tests.support.effort import times
from tests.support.projects import KEY, answer_to
from tests.support.server import Reply, delta, event
from workbench.core.secrets import MASK

HEADER = f"a/{KEY}/b"  # a secret that holds another
STOPS = ["END", "\n\nQ:", "字。"]
PREFIX = "So 字:"
WORDS = [
    *("a", " ", "\n", "\r\n", "字", "🙂", "\u2028", "\x85", '"', "\\", "data: ", "[DONE]", "EN", "\n\nQ", "24."),
    *("<think>", "</think>", "</thi", PREFIX, KEY, KEY[:9], HEADER, HEADER[:-1], TOKEN),
]


def cut(chance, whole):
    places = sorted(chance.choices(range(len(whole) + 1), k=chance.choice([1, 3, 10, 40])))
    return [whole[start:end] for start, end in pairwise([0, *places, len(whole)])]


def call_events(wire, fragments):
    """A call of `f`. Some protocols cannot split one."""
    whole = json.loads("".join(fragments))
    match wire.name:
        case "openai-chat":
            return [delta(tool_calls=[{"id": "c", "function": {"name": "f", "arguments": each}}]) for each in fragments]
        case "openai-responses":
            item = {"type": "function_call", "name": "f", "call_id": "c"}
            rest = [{"type": "response.function_call_arguments.delta", "delta": each} for each in fragments]
            return map(event, [{"type": "response.output_item.added", "item": item}, *rest])
        case "anthropic":
            block = {"type": "tool_use", "name": "f", "id": "c"}
            rest = [{"type": "content_block_delta", "index": 1, "delta": {"partial_json": each}} for each in fragments]
            return map(event, [{"type": "content_block_start", "index": 1, "content_block": block}, *rest])
        case "gemini":
            return [event({"candidates": [{"content": {"parts": [{"functionCall": {"name": "f", "args": whole}}]}}]})]
        case "ollama":
            return [line({"message": {"tool_calls": [{"function": {"name": "f", "arguments": whole}}]}})]
        case "ernie-token":
            return [event({"function_call": {"name": "f", "arguments": json.dumps(whole)}})]
    return []


def framed(chance, wire, events):
    """In one of the spellings that the format allows."""
    if wire.name == "ollama":
        data = chance.choice([b"", b"\n"]).join(events).replace(b"\n", chance.choice([b"\n", b"\r\n"]))
    else:
        events = [b"data: " + line(json.loads(each[6:])) + b"\n" for each in events[:-1]] + events[-1:]  # no escapes
        data = chance.choice([b"", b": ping\n\n", b"event: x\nid: 1\n"]).join(events)
        data = data.replace(b"\n", chance.choice([b"\n", b"\r\n", b"\r"]))
    return chance.choice([b"", b"\xef\xbb\xbf"]) + b"\n" * chance.choice([0, 1, 12]) + data


def expected(text, secrets, *, continues):
    """The reasoning and the text, worked out on the whole."""
    reasoning = ""
    if continues:
        text = "" if PREFIX.startswith(text) else text.removeprefix(PREFIX)
    elif text.lstrip().startswith("<think>"):
        reasoning, _, text = text.lstrip().removeprefix("<think>").partition("</think>")
        text = text.lstrip("\r\n")
    _, stop_at = min([(text.index(s) + len(s), text.index(s)) for s in STOPS if s in text], default=(0, None))
    return hidden(reasoning, secrets), PREFIX * continues + hidden(text[:stop_at], secrets), stop_at is not None


def hidden(text, secrets):
    for secret in secrets:
        text = text.replace(secret, MASK)
    return text


@pytest.mark.parametrize("wire", WIRES, ids=lambda wire: wire.name)
async def test_any_split_gives_the_same_answer(services, server, connect, monkeypatch, wire):
    monkeypatch.setenv("TEST_HEADER", HEADER)
    is_chat = wire.name == "openai-chat"
    header = {"header_names": ("X-Pass",), "header_variables": (("X-Pass", "TEST_HEADER"),)}
    wire.connect(connect, monkeypatch, "mistral" if is_chat else "custom", **header)
    secrets = [HEADER, KEY, TOKEN] if wire.name == "ernie-token" else [HEADER, KEY]
    server.script = wire.script(wire.says())
    await answer_to(services)

    for seed in range(times(20, thorough=500)):
        chance = random.Random(f"{wire.name} {seed}")
        continues = chance.random() < 0.3
        opening = chance.choice(["", PREFIX if continues else "<think>", " \n<think>"])
        text = opening + "".join(chance.choices(WORDS + STOPS * chance.randrange(2), k=chance.randrange(14)))
        value = "".join(chance.choices(WORDS, k=4))
        arguments = json.dumps({"v": value}, ensure_ascii=False).replace("/", chance.choice(["/", "\\/"]))
        calls = list(call_events(wire, cut(chance, arguments)))
        data = framed(chance, wire, [*calls, *map(wire.piece, cut(chance, text)), wire.end(False)])
        headers = chance.choice([{}, {}, {"Content-Encoding": "gzip"}])
        data = gzip.compress(data) if headers else data
        first_bytes = chance.choice([0, 20])
        parts = [*(data[at : at + 1] for at in range(first_bytes)), *cut(chance, data[first_bytes:])]
        server.script = [Reply(parts, headers=headers)]

        column = {"model": "test/tiny", "own_stops": True, "prefix": "native"}
        layers = {"purpose": "Hi", "prefix": PREFIX * continues}
        answer = await answer_to(services, layers, model=column, params={"stop": STOPS})

        # Only Mistral repeats the prefix.
        reasoning, text, is_stopped = expected(
            PREFIX * (continues and not is_chat) + text, secrets, continues=continues
        )
        if continues and text == PREFIX and answer.finish == "tool_calls":
            text = ""  # a model that only calls has not continued it
        assert (answer.reasoning, answer.text) == (reasoning, text), seed
        assert answer.finish == ("tool_calls" if calls and not is_stopped else "stop"), seed
        assert [call.arguments for call in answer.tool_calls] == [{"v": hidden(value, secrets)}] * bool(calls), seed
