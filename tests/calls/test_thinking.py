import pytest

from tests.support.projects import answer_to
from tests.support.server import says


@pytest.mark.parametrize(
    ("pieces", "reasoning", "text"),
    [
        (["<thi", 'nk>maybe {"n":9}</th', 'ink>{"n":4}'], 'maybe {"n":9}', '{"n":4}'),
        (list("\n<think>a</think>\n\n  b<think>"), "a", "  b<think>"),
        (['{"tip":"write <think> first"}'], "", '{"tip":"write <think> first"}'),
        (["<think>never ends</thi"], "never ends</thi", ""),
        ([" ", "<th"], "", " <th"),
    ],
)
async def test_only_a_leading_think_tag_is_reasoning(services, server, connect, pieces, reasoning, text):
    connect()
    server.script = [says(*pieces)]
    answer = await answer_to(services)
    assert (answer.reasoning, answer.text) == (reasoning, text)
