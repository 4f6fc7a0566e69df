"""Real responses of the vendors, which are kept outside the repository."""

import json
import random
from itertools import pairwise

import pytest

from tests.support.projects import answer_to, corpus, prepared
from tests.support.server import Reply

ROOT = corpus("recordings")
FINISHES = {
    **dict.fromkeys(("stop", "completed", "end_turn", "stop_sequence", "STOP"), "stop"),
    **dict.fromkeys(("length", "max_output_tokens", "max_tokens", "MAX_TOKENS"), "length"),
    **dict.fromkeys(("tool_calls", "tool_use"), "tool_calls"),
    **dict.fromkeys(("content_filter", "SAFETY", "MODEL_ARMOR"), "filtered"),
}

pytestmark = pytest.mark.skipif(ROOT is None, reason="WORKBENCH_CORPUS is not set")


@pytest.fixture
def replay(services, server, connect):
    async def answer(case, pieces=1):
        meta, body = json.loads((case / "meta.json").read_bytes()), (case / "response.body").read_bytes()
        cuts = sorted(random.Random(case.name).choices(range(len(body)), k=pieces - 1))
        parts = [body[start:end] for start, end in pairwise([0, *cuts, len(body)])]
        server.script = [Reply(parts, meta["status"], {"Content-Type": meta["content_type"]})]
        connect(protocol=case.parent.name)
        return await answer_to(services, params={"retries": 0, "stream": not case.name.endswith("-unstreamed")})

    return answer


@pytest.mark.parametrize("pieces", [1, 60])
@pytest.mark.parametrize("case", sorted(ROOT.glob("*/*/")) if ROOT else [], ids=lambda c: f"{c.parent.name}/{c.name}")
async def test_a_recorded_response_gives_its_expected_values(replay, case, pieces):
    expected, answer = json.loads((case / "expected.json").read_bytes()), (await replay(case, pieces)).as_json()
    if "error" in expected:
        assert answer["error"]["kind"] == expected["error"]
        return
    expected["finish"] = "tool_calls" if expected["tool_calls"] else FINISHES[expected["finish"]]
    if refusal := expected.pop("refusal", None):
        expected["finish"] = "filtered"
        assert refusal in answer["notes"][-1]
    assert {name: (answer | answer["usage"])[name] for name in expected} == expected


@pytest.mark.parametrize(
    ("case", "sizes"),
    [
        ("anthropic/error-context", (3333404, 200000)),
        ("gemini/error-context", (1250074, 1048576)),
        ("openai-chat/error-context-deepseek", (1250025, 1048565)),
        ("openai-chat/error-context-openrouter", (2500021, 200000)),
        ("openai-responses/error-context", (None, None)),
    ],
)
async def test_sizes_are_read_from_the_complaint(replay, case, sizes):
    error = (await replay(ROOT / case)).error
    assert (error.current_size, error.target_size) == sizes


@pytest.mark.parametrize(
    ("case", "field"),
    [
        ("anthropic/cache-read", "cached_tokens"),
        ("gemini/cached", "cached_tokens"),
        ("gemini/thinking", "reasoning_tokens"),
        ("openai-chat/deepseek-cached-non-ascii", "cached_tokens"),
        ("openai-responses/reasoning-summary", "reasoning_tokens"),
    ],
)
async def test_usage_has_its_details(replay, case, field):
    assert getattr((await replay(ROOT / case)).usage, field) > 0


async def test_geminis_wait_hint_is_in_the_body(services, replay):
    await replay(ROOT / "gemini/error-429-retry-info")
    *_, finish = [chunk async for chunk in services.send(prepared(services, params={"retries": 0}))]
    assert finish.error.retry_after == 48
