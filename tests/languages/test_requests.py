"""What is sent, exported, cached and saved is the same in every language of the interface."""

import json
import re
from dataclasses import replace
from itertools import count

import pytest

from tests.agent.tools.boxes import call, toolbox
from tests.support.evaluations import LOUD, asked, echo, evaluated, surveyed, words
from tests.support.projects import project_of
from tests.support.rounds import ADD, calls, played
from tests.support.server import fails, says
from tests.tuning.labs import optimised, told
from workbench.core.i18n import language, use_language
from workbench.evaluation.baseline import baseline_of, read_baseline
from workbench.evaluation.reports.data import json_report
from workbench.evaluation.reports.page import html_report
from workbench.evaluation.summary import summarise
from workbench.evaluation.wording import reason_of, remarks
from workbench.exchange.exports.outline import Order
from workbench.exchange.exports.registry import FORMATS, export

EDIT = "../a.py\n<<<<<<< SEARCH\nnone\n=======\nsome\n>>>>>>> REPLACE"


@pytest.fixture(autouse=True)
def _connected(chinese, connect, other_server):
    connect()
    connect(name="wise", base_url=other_server.url)


def is_chinese(text):
    return any("\u4e00" <= character <= "\u9fff" for character in text)


def bodies(server):
    return [request.body for request in server.requests]


async def test_the_model_reads_in_english_why_a_tool_failed(services, tmp_path):
    (tmp_path / "tools.py").write_text("def broken():\n    return 1 / 0\n")
    tools = [
        {"name": "blank", "mock": "{{ nothing | upper }}"},
        {"name": "broken", "python": "tools.py:broken", "parameters": {"type": "object"}},
        {"builtin": "save_file"},
    ]
    async with toolbox(services, tmp_path, *tools) as box:
        assert await call(box, "blank") == "! The tool failed: “nothing” has no value."
        assert (await call(box, "broken")).startswith("! The tool failed: tools.py, line 2: ZeroDivisionError")
        assert "leads out of the desk's folder" in await call(box, "save_file", name="../a", text="")
    outcome = services.templates.render("jinja2", "{{ nothing | upper }}", {}, tmp_path)
    assert is_chinese(outcome["faults"][0]["message"])


async def test_the_user_is_still_asked_in_chinese(services, tmp_path):
    class User:
        async def result_of(self, name, arguments):
            return language()

    async with toolbox(services, tmp_path, {"name": "ask", "ask": True}, user=User()) as box:
        assert await call(box, "ask") == "zh"


@pytest.mark.parametrize(
    ("protocol", "replies"),
    [
        ("native", [calls(("sub", {}), ("add", {"a": 1})), says(EDIT), says("")]),
        ("react", [says("Action: sub\nAction Input: {}"), says(f"Final Answer: {EDIT}"), says("Thought: Hm.")]),
    ],
)
async def test_rounds_with_failed_tools_and_edits_send_the_same(services, server, protocol, replies):
    fields = {"tools": [ADD], "agent": {"protocol": protocol}, "memory": {"kind": "summary", "keep": 1}}
    sent = []
    for code in ("zh", "en"):
        use_language(code)
        server.requests.clear()
        server.script = [*replies, says("Ok")]
        await played(services, ["One", "Two", "Three"], {"a.py": "x = 1\n"}, **fields)
        sent.append(bodies(server))
    assert sent[0] == sent[1]
    assert all(text in json.dumps(sent[0]) for text in ("There is no tool", "was not applied", "Summary of what"))


async def test_an_evaluation_shares_its_cache_baseline_and_json_names_with_an_english_one(services, server, tmp_path):
    server.script = [lambda body: says("VERDICT: PASS") if "VERDICT" in told(body) else echo(body)]
    checks = [{"type": "equals", "value": "{{ expected }}"}, {"type": "rubric", "value": "Kind."}]
    fields = {"variants": LOUD, "checks": checks, "cases": [*words(3), {"__turns": ["Hi"], **words(4)[3]}]}
    first = await evaluated(services, **fields)
    assert is_chinese(reason_of(first.results.cells(0, 1)[0]))
    page = "".join(html_report(first.results, summarise(first.results)))
    headings = re.findall("<(?:h1|h2|label)[^>]*>([^<]+)", page)
    assert '<html lang="zh">' in page and len(headings) > 3 and all(map(is_chinese, headings))
    (path := tmp_path / "baseline.json").write_bytes(baseline_of(first.results).as_bytes())
    reports, version = [json.loads("".join(json_report(first.results, summarise(first.results))))], first.matrix.version

    use_language("en")
    second = await surveyed(services, **fields)
    assert (second.forecast().cells, second.matrix.version) == (0, version)
    assert baseline_of(second.results).as_bytes() == path.read_bytes()
    assert list(remarks(second.results, summarise(second.results, read_baseline(path)))) == []
    reports.append(json.loads("".join(json_report(second.results, summarise(second.results)))))
    for report in reports:
        del report["notes"]
        for check in (check for cell in report["cells"] for check in cell["checks"]):
            del check["reason"]
    assert reports[0] == reports[1]


async def test_the_optimiser_reflects_on_english_reasons_and_resumes_in_english(services, server, other_server):
    server.script = [lambda body: fails(400, "No.") if asked(body).startswith("login") else says("Hm")]
    numbers = count()
    other_server.script = [lambda _: says(f"```\nTry {next(numbers)}\n```")]
    checks = [{"type": "equals", "value": "{{ expected }}"}, {"type": "is-python", "not": True}]
    settings = {"budget": 50, "reflection_model": "wise/big", "most_examples": 0, "fields": {"checks": checks}}
    await optimised(services, **settings)
    lessons = "\n".join(map(told, sent := bodies(other_server)))
    assert "got “Hm”; not-is-python: must not be valid Python" in lessons
    assert "ended in an error" in lessons and not is_chinese(lessons)
    use_language("en")
    await optimised(services, **settings)
    assert bodies(other_server) == sent


def test_exports_have_the_same_bytes(services, tmp_path):
    layers = {"system": [{"text": "Be {{ tone }}."}, {"text": "{% if tone %}Really.{% endif %}"}], "prefix": "So"}
    project = project_of(layers, variables={"tone": "kind"}, tools=[ADD], cases=words(2), models=["test/tiny"])
    for name, kind in FORMATS.items():
        order = Order(project, tmp_path, project.models[0], f"a{kind.suffix}", freeze=True, with_test=kind.has_test)
        order = replace(order, given={"input": "Hi"})
        use_language("zh")
        chinese = export(name, order, services.bench)
        use_language("en")
        english = export(name, order, services.bench)
        assert (chinese.text, chinese.beside) == (english.text, english.beside), name
        assert chinese.dropped != english.dropped and all(map(is_chinese, chinese.dropped)), name
