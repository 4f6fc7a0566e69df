import json

import pytest

from tests.support.command import workbench, workbench_json
from tests.support.evaluations import EQUALS, asked, words
from tests.support.projects import write_project
from tests.support.server import fails
from tests.tuning.labs import learner, shouts_if, tickets
from workbench import load

SYSTEM = [{"text": "Shout.", "translations": {"zh": "Shout. 喊"}}, {"text": "Be nice."}]


@pytest.fixture
def project(tmp_path, connect):
    connect()
    return lambda **fields: write_project(
        tmp_path / "p.json", {"system": SYSTEM}, models=["test/tiny"], checks=EQUALS, **fields
    )


def test_ablate_plans_keeps_to_a_budget_resumes_and_slims(project, server):
    path, server.script = project(cases=words(10, capitals=10)), [shouts_if("Shout.")]
    before = path.read_bytes()
    assert workbench_json("ablate", path, "--dry-run") == (0, {"calls": 30, "cost": None})
    status, cut = workbench_json("ablate", path, "--budget", 25)
    assert (status, cut["error"]["kind"], [block["broken"] for block in cut["blocks"]]) == (3, "budget", [10, None])
    status, result = workbench_json("ablate", path)
    assert (status, result["calls"], len(server.requests), path.read_bytes()) == (0, 5, 30, before)
    assert result["blocks"] == [
        {"layer": "system", "index": 0, "tokens": 2, "fixed": 0, "broken": 10, "p_value": 2 / 1024, "verdict": "worse"},
        {"layer": "system", "index": 1, "tokens": 3, "fixed": 0, "broken": 0, "p_value": 1, "verdict": "unclear"},
    ]
    printed = workbench("ablate", path, "--slim", "--locale", "zh").stdout
    assert " tokens: without this, 10 cases break (fixed 0, broken 10; 95% interval " in printed
    assert "\n-Be nice.\n" in printed
    assert "locale" not in json.loads(path.read_bytes())
    saved = load(path, variant="slim"), load(path)
    assert [each.render({"input": "x"}).messages[0]["content"] for each in saved] == ["Shout.", "Shout.\n\nBe nice."]


def test_optimize_adds_a_variant_and_overwrites_nothing(project, server):
    path, server.script = project(cases=tickets(45), variants={"optimized": {"params": {"seed": 1}}}), [learner]
    assert workbench_json("optimize", path, "--budget", 100, "--dry-run") == (0, {"calls": 100, "cost": None})
    status, result = workbench_json("optimize", path, "--budget", 100)
    assert (status, result["calls"]) == (0, len(server.requests))
    assert [result[name] for name in ("before", "after", "verdict", "variant")] == [0, 1, "better", "optimized-2"]
    saved = path.read_bytes()
    assert json.loads(saved)["variants"]["optimized"] == {"params": {"seed": 1}}
    again = workbench("optimize", path, "--budget", 100)
    assert ["The new prompt is better" in again.stdout, "+billing ticket" in again.stdout] == [True, True]
    assert (path.read_bytes(), len(server.requests)) == (saved, result["calls"])
    _, scored = workbench_json("eval", path, "--variant", "optimized-2")
    assert scored["columns"][0]["pass_rate"] == 1


def test_a_project_that_changes_meanwhile_is_not_overwritten(project, server):
    path = project(cases=tickets(45))

    def meddles(body):
        path.write_text(path.read_text() + " ") if len(server.requests) == 1 else None
        return learner(body)

    server.script = [meddles]
    status, result = workbench_json("optimize", path, "--budget", 100, "--concurrency", 1)
    assert (status, result["verdict"], "variants" in path.read_text()) == (3, "better", False)
    assert "changed by another program" in result["error"]["message"]


def test_an_error_among_the_held_out_cases_gives_status_3(project, server):
    path = project(cases=[case | {"part": "test" if n > 17 else "train"} for n, case in enumerate(tickets(27))])
    server.script = [lambda body: fails(400, "No") if asked(body).endswith(" 20.") else learner(body)]
    status, result = workbench_json("optimize", path, "--budget", 100, "--split-by", "part")
    assert (status, result["held_out"], result["variant"]) == (3, 8, "optimized")


def test_too_few_cases_are_bad_input(project, server):
    status, result = workbench_json("ablate", project(cases=words(3)))
    assert (status, server.requests) == (2, [])
    assert "It takes at least" in result["error"]["message"]
