"""An example must show all that the answer depends on, and an answer of the form that the prompt asks for."""

import pytest

from tests.support.projects import write_project
from tests.support.server import says
from tests.tuning.labs import START, lab_of
from workbench.tuning.purse import Purse
from workbench.tuning.search import Search
from workbench.tuning.shots import gather_shots

CONTAINS = {"checks": [{"type": "contains", "value": "{{ expected }}"}]}
SCHEMA = {"type": "object", "properties": {"team": {"type": "string"}}}
CHAT = [{"role": "user", "content": "Hi"}, {"role": "assistant", "content": "Hello"}]


@pytest.fixture
def shots(services, connect, server, tmp_path):
    connect()
    server.script = [says("No idea")]

    async def gathered(layers, values, **fields):
        cases = [
            {"input": "Pay", "expected": "A"} | values,
            {"input": "Hi", "expected": "B"} | dict.fromkeys(values, "x"),
        ]
        with lab_of(services, layers, cases=cases, folder=tmp_path, **fields) as lab:
            return [
                (each.input, each.output) for each in await gather_shots(Search(lab, [0], [], 1, Purse(lab, [], 0)))
            ]

    return gathered


@pytest.mark.parametrize(
    ("layers", "values", "fields", "wanted"),
    [
        ({"system": "The plan is {{ plan }}."}, {"plan": "gold"}, {}, [("plan: gold\n\nPay", "A")]),
        ({"original_desk": "Doc: {{ doc }}"}, {"doc": "D"}, {}, [("Doc: D\n\nPay", "A")]),
        (START, {"expected": {"ok": True, "é": None}}, {}, [("Pay", '{"ok": true, "é": null}')]),
        (START, {}, CONTAINS, [("Pay", "A")]),
        ({"prefix": "Team:"}, {}, CONTAINS, [("Pay", "Team: A")]),
        ({"prefix": '{"team": "'}, {}, CONTAINS, []),
        (START, {}, CONTAINS | {"output_schema": SCHEMA}, []),
        (START, {"expected": {"team": "A"}}, {"output_schema": SCHEMA}, [("Pay", '{"team": "A"}')]),
        (START, {"expected": "Refuses politely"}, {"checks": [{"type": "rubric", "value": "{{ expected }}"}]}, []),
        (START, {}, {"checks": [{"type": "rubric", "value": "Agrees with {{ expected }}"}]}, [("Pay", "A")]),
        (START, {"expected": "A|B"}, {"checks": [{"type": "regex", "value": "{{ expected }}"}]}, []),
        (START, {"expected": ["A", "B"]}, {"checks": [{"type": "contains-any", "value": "{{ expected }}"}]}, []),
        ({"instruction": [{"history": "chat"}]}, {"chat": CHAT}, {}, []),
        ({"original_desk": [{"image": "{{ photo }}"}]}, {"photo": "a.png"}, {}, []),
    ],
)
async def test_examples_of_labelled_cases(shots, layers, values, fields, wanted):
    assert await shots(layers, values, **fields) == wanted


async def test_a_chains_placeholder_is_never_in_an_example(shots, tmp_path):
    write_project(tmp_path / "gist.json", {"purpose": "{{ input }}"}, models=["test/tiny"])
    assert await shots({"purpose": "{{ gist }}"}, {}, sources={"gist": {"prompt": "gist.json"}}) == []
