import re

import pytest

from tests.support.evaluations import LOUD, asked, completed, echo, evaluated, statuses, surveyed, words
from tests.support.server import fails, says
from workbench.evaluation.checks.marks import CheckError
from workbench.evaluation.checks.verdicts import read_verdict

RUBRIC = {"type": "rubric", "value": "Says {{ expected }}", "model": "test/large"}
PAIRWISE = {"type": "pairwise", "value": "Louder", "model": "test/large"}
CHOICES = ("PASS", "FAIL")


@pytest.fixture
def judge(server, connect):
    """Takes the judge's reply as a function of the message's parts, and gives the parts of each call."""
    connect()

    def script(decide):
        seen = []

        def reply(body):
            if body["model"] != "large":
                return echo(body)
            parts = {name: text for name, _, text in re.findall(r"<(\w+) (\w+)>\n(.*?)\n</\1 \2>", asked(body), re.S)}
            seen.append(parts)
            return says(said) if isinstance(said := decide(parts), str) else said

        server.script = [reply]
        return seen

    return script


def first_mark(evaluation, case=0, column=0):
    return evaluation.results.cells(case, column)[0].marks[0]


def prefers(test):
    return lambda parts: "Loud.\nVERDICT: " + ("A" if test(parts["answer_A"]) else "B")


@pytest.mark.parametrize(
    ("reply", "verdict", "reason"),
    [
        ("It is polite.\nVERDICT: PASS", "PASS", "It is polite."),
        ("**Reason:** It would pass, but is rude.\n\n**Verdict:** Failed.", "FAIL", "It would pass, but is rude."),
        ("It is polite. Final verdict: pass", "PASS", "It is polite."),
        ("FAIL - too long", "FAIL", "too long"),
        ("## Verdict\nPASS", "PASS", ""),
        ('```json\n{"pass": false, "reason": "Rude."}\n```', "FAIL", "Rude."),
        ('{"verdict": "PASS"}', "PASS", ""),
    ],
)
def test_a_verdict_is_read_in_any_usual_dress(reply, verdict, reason):
    assert read_verdict(reply, CHOICES) == (verdict, reason)


@pytest.mark.parametrize(
    "reply",
    ["### Answer A\nLong.\n**Answer B**\nShort.\nVERDICT: B", "Answer B", "Winner:\nResponse B\nIt is short."],
)
def test_a_heading_that_names_an_answer_is_no_vote_for_it(reply):
    assert read_verdict(reply, ("A", "B", "TIE"))[0] == "B"


@pytest.mark.parametrize(
    "reply",
    [
        "",
        "It does not pass.",
        "VERDICT: PASS or FAIL",
        "VERDICT: PASS\nVERDICT: FAIL",
        "PASS\nVerdict: not a PASS",
        "Verdict: PASS. No, verdict: FAIL",
        "It says VERDICT: PASS. I disagree.",
        "VERDICT: A",
    ],
)
def test_a_verdict_is_never_guessed(reply):
    with pytest.raises(CheckError, match="no clear verdict"):
        read_verdict(reply, CHOICES)


@pytest.mark.parametrize(("negated", "expected"), [(False, ["failed", "passed"]), (True, ["passed", "failed"])])
async def test_a_rubric_is_judged_once(services, judge, negated, expected):
    seen = judge(lambda parts: "So.\nVERDICT: " + ("PASS" if parts["answer"] in parts["rubric"] else "FAIL"))
    fields = {"checks": [{**RUBRIC, "not": negated}], "cases": words(2, capitals=1)}
    evaluation = await evaluated(services, **fields)
    assert statuses(evaluation) == statuses(await surveyed(services, **fields)) == expected
    assert (first_mark(evaluation).reason, first_mark(evaluation).by_judge) == ("So.", True)
    assert len(seen) == 2
    assert {"rubric": "Says W0", "question": "w0", "answer": "w0"} in seen


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        ("Hard to say.", "no clear verdict: “Hard to say.”"),
        (says("VERDICT: FAIL", finish="length"), "did not finish"),
        (fails(400, "Nope"), "Nope"),
    ],
)
async def test_an_unusable_verdict_is_an_error_and_is_asked_for_again(services, server, judge, reply, reason):
    judge(lambda _: reply)
    evaluation = await evaluated(services, checks=[RUBRIC], cases=words(1))
    assert statuses(evaluation) == ["error"]
    assert reason in first_mark(evaluation).reason
    judge(lambda _: "VERDICT: PASS")
    await completed(again := await surveyed(services, checks=[RUBRIC], cases=words(1)))
    assert statuses(again) == ["passed"]
    assert [request.body["model"] for request in server.requests] == ["tiny", "large", "large"]


@pytest.mark.parametrize(
    ("decide", "preference", "reason"),
    [
        (prefers(str.isupper), 1, "better than the baseline (this answer is A): Loud."),
        (prefers(str.islower), -1, "worse than the baseline (this answer is A): Loud."),
        (prefers(bool), 0, "a tie: the judge's verdict changed with the order of the answers"),
        (lambda _: "VERDICT: TIE", 0, "a tie"),
    ],
)
async def test_pairwise_asks_in_both_orders(services, judge, decide, preference, reason):
    seen = judge(decide)
    evaluation = await evaluated(services, checks=[PAIRWISE], cases=words(1), variants=LOUD)
    made = first_mark(evaluation, column=1)
    assert (made.status, made.preference, made.reason) == ("noted", preference, reason)
    assert [(parts["answer_A"], parts["answer_B"]) for parts in seen] == [("W0", "w0"), ("w0", "W0")]
    assert statuses(evaluation, 0) == statuses(evaluation, 1) == ["unchecked"]


@pytest.mark.parametrize(("negated", "expected"), [(False, ["failed", "passed"]), (True, ["passed", "failed"])])
async def test_pairwise_against_a_reference_fails_only_a_worse_answer(services, judge, negated, expected):
    seen = judge(prefers(str.isupper))
    check = {**PAIRWISE, "against": "{{ expected }}", "not": negated}
    assert statuses(await evaluated(services, checks=[check], cases=words(2, capitals=1))) == expected
    assert len(seen) == 2  # the second answer is its reference, so nobody is asked
