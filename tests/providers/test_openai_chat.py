"""The protocol against a real server, and against recordings of the vendors."""

import json
import random
from itertools import pairwise

import pytest

from tests.support.projects import answer_to, corpus
from tests.support.server import Reply

QUESTION = {"purpose": "What is the capital of France?"}
RECORDINGS = corpus("recordings", "openai-chat")


@pytest.mark.parametrize("stream", [True, False])
async def test_llama_server_continues_a_prefix(services, connect, llama_server, stream):
    connect("llamacpp", base_url=llama_server)
    prefix = "Well, my friend, it is"
    answer = await answer_to(
        services, {**QUESTION, "prefix": prefix}, params={"temperature": 0, "max_tokens": 2, "stream": stream}
    )
    assert answer.text.startswith(prefix) and answer.text.count(prefix) == 1 and len(answer.text) > len(prefix)
    assert (answer.finish, answer.usage.output_tokens) == ("length", 2)
    assert answer.usage.input_tokens > 10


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


@pytest.mark.skipif(RECORDINGS is None, reason="WORKBENCH_CORPUS is not set")
@pytest.mark.parametrize("pieces", [1, 60])
@pytest.mark.parametrize("case", sorted(RECORDINGS.iterdir()) if RECORDINGS else [], ids=lambda case: case.name)
async def test_a_recorded_response_gives_its_expected_values(services, server, connect, case, pieces):
    meta, expected = (json.loads((case / name).read_bytes()) for name in ("meta.json", "expected.json"))
    body = (case / "response.body").read_bytes()
    cuts = sorted(random.Random(case.name).choices(range(len(body)), k=pieces - 1))
    parts = [body[start:end] for start, end in pairwise([0, *cuts, len(body)])]
    server.script = [Reply(parts, meta["status"], {"Content-Type": meta["content_type"]})]
    connect()
    answer = (await answer_to(services, params={"retries": 0})).as_json()
    if "error" in expected:
        assert answer["error"]["kind"] == expected["error"]
        return
    filtered = "refusal" in expected or expected["finish"] == "content_filter"
    assert answer["finish"] == ("filtered" if filtered else expected["finish"])
    assert {**answer, **answer["usage"]} | {"finish": expected["finish"], "refusal": expected.get("refusal")} == {
        **answer,
        "refusal": None,
        **expected,
    }
