import pytest

from workbench.evaluation.checks.marks import NotYetError

PERSON = {"type": "object", "properties": {"age": {"$ref": "#/$defs/n"}}, "$defs": {"n": {"type": "integer"}}}
DRAFT_4 = {"$schema": "http://json-schema.org/draft-04/schema#", "maximum": 3, "exclusiveMaximum": True}
TRIPLE = "@prefix : <urn:x:> .\n:a :b :c ."


def call(name, **arguments):
    return {"tool_calls": [{"name": name, "arguments": arguments}]}


def took(seconds):
    return {"timing": {"last_token": seconds}}


# The type, its settings, an answer that passes, one that fails, and why.
TYPES = [
    ("equals", {"value": "café"}, " cafe\u0301\n", "Café", "expected “café”, got “Café”"),
    ("equals", {"value": "Straße", "ignore_case": True}, "STRASSE", "Strand", "got “Strand”"),
    ("equals", {"value": "x" * 70 + "a"}, "x" * 70 + "a", "x" * 70 + "b", "xa”, got “…xx"),
    ("equals", {"value": {"a": 1, "b": [True]}}, '{"b":[true],"a":1.0}', '{"a":1,"b":[1]}', 'got {"a": 1, "b": [1]}'),
    ("equals", {"value": 0}, "0", "1", "expected “0”, got “1”"),
    ("equals", {"value": False}, "False", "true", "expected “false”"),
    ("contains", {"value": "cat"}, "a cat", "a Cat", "does not contain “cat”"),
    ("icontains", {"value": "cat"}, "a CAT", "a dog", "does not contain “cat”"),
    ("contains-any", {"value": ["a", "b"]}, "b", "c", "contains none of “a”, “b”"),
    ("contains-all", {"value": 'a, "b,c"'}, "b,c a", "a b c", "does not contain “b,c”"),
    ("starts-with", {"value": "Yes"}, "\nYes.", "Oh, Yes", "expected “Yes” at the start, got “Oh, Yes”"),
    ("regex", {"value": r"^\p{Lu}\d{2}$"}, "É12", "é12", "no match for"),
    ("regex", {"value": "a{1,500000}b", "ignore_case": True}, "AAB", "b", "no match for"),
    ("one-of", {"value": ["yes", 2]}, "2\n", "yes!", "expected one of “yes”, “2”, got “yes!”"),
    ("number", {"value": 0.2, "tolerance": 0.1}, "0.3", "0.31", "expected 0.2 ± 0.1, got 0.31"),
    ("number", {"value": "-1200"}, "−1,200.00", "1200", "expected -1200, got 1200"),
    ("length", {"max": 3}, " abc ", "abcd", "4 characters; the most is 3"),
    ("length", {"min": 2, "unit": "words"}, "a b", "ab", "1 word; the least is 2"),
    ("length", {"max": 1, "unit": "lines"}, "a\n", "a\r\nb", "2 lines"),
    ("edit-distance", {"value": "kitten", "threshold": 2}, "sittin", "sitting", "3 edits from “kitten”; the most is 2"),
    ("edit-distance", {"value": "ab" * 2000}, "ba" * 2000, "ab" * 1997, "6 edits"),
    ("is-json", {}, "[1]", "[1,]", "no comma before a closing bracket"),
    ("json-schema", {"value": PERSON}, '{"age": 3}', '{"age": "3"}', "$.age: “3” is not of type 'integer'"),
    ("json-schema", {"value": DRAFT_4}, "2", "3", "greater than or equal to the maximum"),
    ("json-schema", {"value": '{"maxItems": 1}'}, "[]", str([1] * 200), "… is too long"),
    ("json-path", {"path": "$.a.b", "value": "2"}, '{"a":{"b":2}}', '{"a":{"b":3}}', "$.a.b: expected “2”, got 3"),
    ("json-path", {"path": "a"}, '{"a": null}', '"{\\"a\\": 1}"', "nothing at a"),
    ("json-path", {"path": "$[*].n", "value": [1]}, '[{"n":1}]', '[{"n":1},{"n":2}]', "expected [1], got [1, 2]"),
    ("json-path", {"path": "$[?@ > 5]", "value": []}, "[1]", "[6]", "expected [], got 6"),
    ("json-path", {"path": "$.a", "value": False}, '{"a": false}', '{"a": 0}', "expected false, got 0"),
    ("is-python", {}, " raise SystemExit", "x = 1\ndef f(:", "not valid Python at line 2"),
    ("is-python", {}, "pass", " \n", "the answer is empty"),
    ("is-python", {}, "pass", "a\0", "null bytes"),
    ("is-python", {}, "pass", "```python\npass\n```", "in a code block"),
    ("is-xml", {}, '\n<?xml version="1.0" encoding="GBK"?><a>é</a>', "\n<a>\n</b>", "line 3: mismatched tag"),
    ("is-xml", {}, '<x:a xmlns:x="u"/>', "<x:a/>", "unbound prefix"),
    ("is-turtle", {}, TRIPLE, TRIPLE + "\n:a no:b :c .", 'line 3: Prefix "no:" not bound'),
    ("is-turtle", {}, "<a> <b> 1 .", '<a> <b> "open', "not valid Turtle"),
    ("is-turtle", {}, "<a> <b> [] .", "<a> <b> <c>", "not valid Turtle"),
    ("is-turtle", {}, "<a> <b> (1) .", "?a <b> <c> .", "not valid Turtle"),
    ("sql", {"value": "SELECT 1"}, "select 2 - 1;", "SELECT 2", "missing (1); unexpected (2)"),
    ("tool-called", {"value": "f"}, call("f"), call("g"), "expected a call of “f”, got g"),
    ("tool-called", {"value": "f"}, call("f"), "f()", "no tool was called"),
    ("tool-called", {"value": "f", "arguments": {"n": 1}}, call("f", n=1, m=2), call("f", n=2), "n = 1, got 2"),
    ("tool-called", {"value": "f", "arguments": '{"n": 1}'}, call("f", n=1), call("f"), "“n” is missing"),
    ("cost", {"max": 0.01}, {"cost": 0.01}, {"cost": 0.02}, "$0.020; the most is $0.010"),
    ("latency", {"max": 2}, took(2), took(2.5), "2.5 s; the most is 2 s"),
]


@pytest.mark.parametrize(("kind", "settings", "good", "bad", "reason"), TYPES, ids=[row[0] for row in TYPES])
async def test_a_check_passes_fails_and_is_negated(mark, kind, settings, good, bad, reason):
    checks = [{"type": prefix + kind, **settings} for prefix in ("", "not-")]
    marks = [await mark(check, answer) for check in checks for answer in (good, bad)]
    assert [each.status for each in marks] == ["passed", "failed", "failed", "passed"], marks
    assert reason in marks[1].reason
    assert "must" in marks[2].reason


@pytest.mark.parametrize("negated", [False, True])
@pytest.mark.parametrize(
    ("check", "answer", "status", "reason"),
    [
        ({"type": "number", "value": 1}, "one", "failed", "expected a number, got “one”"),
        ({"type": "equals", "value": [1]}, "one", "failed", "Not valid JSON"),
        ({"type": "json-schema", "value": PERSON}, "one", "failed", "Not valid JSON"),
        ({"type": "json-path", "path": "$.a"}, "one", "failed", "Not valid JSON"),
        ({"type": "json-path", "path": "$.a", "value": 1}, "{}", "failed", "nothing at $.a"),
        ({"type": "is-json", "extract": "code"}, "{}", "failed", "no code block"),
        ({"type": "is-json", "extract": "number"}, "{}", "failed", "no number"),
        ({"type": "is-json", "extract": "json"}, '{"a": [1], "b":', "failed", "no complete JSON"),
        ({"type": "is-json", "extract": {"regex": "x"}}, "{}", "failed", "no match for “x”"),
        ({"type": "cost", "max": 1}, "", "error", "the cost is unknown"),
        ({"type": "latency", "max": 1}, "", "error", "not timed"),
        ({"type": "json-schema", "value": {"$ref": "#"}}, "1", "error", "refers to itself"),
    ],
)
async def test_negation_passes_no_answer_that_could_not_be_checked(mark, check, answer, status, reason, negated):
    made = await mark({**check, "not": negated}, answer)
    assert made.status == status
    assert reason in made.reason


@pytest.mark.parametrize(
    ("extract", "answer", "part"),
    [
        ("code", "So:\r\n```sql\r\nSELECT 1\r\n```\r\n```\r\nsecond\r\n```", "SELECT 1"),
        ("code", "1. Run\n   ```py\n   if a:\n     b\n   ```", "if a:\n  b"),
        ("code", "````md\n```\nx\n```\n````", "```\nx\n```"),
        ("code", "~~~\nleft open", "left open"),
        ("code", "Use ```a + b``` here", "a + b"),
        ("number", "3 times 400 is $1,200.50.", "1200.50"),
        ("number", "pages 10-12", "12"),
        ("number", "it is -4", "-4"),
        ("number", "word " * 5000 + "7", "7"),
        ("json", 'As in [1]: {"a": "}"} Done.', '{"a": "}"}'),
        ("json", 'Not {"long": "enough"} but\n```json\n[2]\n```', "[2]"),
        ({"regex": r"Answer: (\w+)"}, "Answer: B.", "B"),
        ({"regex": r"(a)|(b)"}, "b", "b"),
        ({"regex": r"\d{2}"}, "a123", "12"),
    ],
    ids=lambda value: str(value)[:20],
)
async def test_extraction(mark, extract, answer, part):
    made = await mark({"type": "equals", "value": part, "engine": "static", "extract": extract}, answer)
    assert (made.status, made.reason) == ("passed", "")


async def test_labels_for_the_confusion_matrix(mark):
    equals, at_path = {"type": "equals", "value": "a"}, {"type": "json-path", "path": "$.x", "value": "a"}
    marks = [await mark(equals, "b"), await mark(equals, "b" * 99), await mark(at_path, '{"x": "b"}')]
    assert [each.labels for each in marks] == [("a", "b"), ("a", ""), ("a", "b")]


async def test_similar_with_the_real_model(mark, lasting_services, embeddings_folder):
    check = {"type": "similar", "value": "The cat sat on the mat.", "threshold": 0.5}
    near, far = "A kitten rests on the rug.", "Interest rates rose."
    with pytest.raises(NotYetError):
        await mark(check, near, offline=True)
    models = lasting_services.folders.cache / "models"
    models.parent.mkdir(parents=True, exist_ok=True)
    models.symlink_to(embeddings_folder)
    checks = (check, {**check, "not": True})
    marks = [await mark(each, answer, offline=True) for each in checks for answer in (near, far)]
    assert [each.status for each in marks] == ["passed", "failed", "failed", "passed"]
    assert marks[1].reason.endswith("the least is 0.5")
