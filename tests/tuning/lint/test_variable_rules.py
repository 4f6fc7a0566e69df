import pytest

from tests.support.projects import write_project

TONE = {"tone": "kind"}


def test_an_unused_variable_is_found_and_can_be_removed(lint, fixed):
    [finding] = lint({}, TONE)
    assert (finding.rule, finding.variable, finding.fix.automatic) == ("unused-variable", "tone", False)
    assert fixed({}, TONE).variables == {"input": "Hi"}


@pytest.mark.parametrize(
    "fields",
    [
        {"layers": {"system": "{% if tone %}Smile.{% endif %}"}},
        {"layers": {"system": [{"text": "Be {tone}.", "engine": "fstring"}]}},
        {"layers": {"system": [{"text": "{{ tone }}", "enabled": False}]}},
        {"layers": {"system": [{"text": "Smile.", "translations": {"zh": "{{ tone }}"}}]}},
        {"layers": {"system": '{% if false %}{% include "outer.txt" %}{% endif %}'}},
        {"variants": {"toned": {"layers": {"system": "{{ tone }}"}}}},
        {"checks": [{"type": "contains", "value": "{{ tone }}"}]},
        {"checks": [{"type": "python", "value": "checks.py:reads_anything"}]},
        {"cases": [{"input": "a", "__checks": [{"type": "contains", "value": "{{ tone }}"}]}]},
        {"cases": [{"input": "a", "tone": "stern"}]},
        {"layers": {"system": "{{ gist }}"}, "sources": {"gist": {"prompt": "other.json"}}},
    ],
)
def test_a_variable_that_anything_reads_is_used(rules, tmp_path, fields):
    (tmp_path / "outer.txt").write_text('{% include "inner.txt" %}')
    (tmp_path / "inner.txt").write_text("{{ tone }}")
    write_project(tmp_path / "other.json", {"purpose": "Be {{ tone }}."})
    assert rules(variables=TONE, **fields) == []


def test_a_variable_that_only_the_cases_set_is_no_error(rules, tmp_path):
    (tmp_path / "cases.csv").write_text("input,Tone\na,kind\n")
    assert rules({"system": "Be {{ tone }}."}, cases="cases.csv") == []


def test_cases_that_cannot_be_read_are_reported_in_place_of_guesses(rules):
    assert rules({}, TONE, cases="gone.csv") == ["unreadable-cases"]


def test_render_errors_are_findings(lint):
    [finding] = lint({"system": "<doc>\nOne\n{% if input %}"})
    assert (finding.rule, finding.is_error, finding.place) == ("render-error", True, "System, line 3")


@pytest.mark.parametrize(
    ("text", "is_error"), [("Hi\n{{ tnoe }}", True), ("Hi\n{% if tnoe %}Smile.{% endif %}", False)]
)
def test_a_misspelling_is_one_finding(lint, fixed, text, is_error):
    [finding] = lint({"system": text}, TONE)
    assert (finding.rule, finding.is_error, finding.location.line) == ("misspelt-variable", is_error, 2)
    assert fixed({"system": text}, TONE).blocks("system")[0].text == text.replace("tnoe", "tone")


def test_a_misspelt_history_is_found(fixed):
    assert (
        fixed({"instruction": [{"history": "histroy"}]}, {"history": []}).blocks("instruction")[0].history == "history"
    )


@pytest.mark.parametrize(("known", "optional"), [("notes", "note"), ("rule1", "rule2"), ("min_rows", "max_rows")])
def test_an_optional_variable_may_resemble_one_that_is_used(rules, known, optional):
    assert rules({"system": f"{{{{ {known} }}}}{{{{ {optional} | default('') }}}}"}, {known: "x"}) == []


@pytest.mark.parametrize(
    ("text", "right"),
    [
        ("Be {tone}, very {tone}. `{tone}`", "Be {{ tone }}, very {{ tone }}. `{tone}`"),
        ('As {"tone": {tone}}', 'As {"tone": {{ tone }}}'),
        ("请保持{tone}的语气", "请保持{{ tone }}的语气"),
        ("```\n{tone}\n```", "```\n{{ tone }}\n```"),
        ("Be { tone }.", "Be {{ tone }}."),
        ("Begin with {tone[0]}.", "Begin with {{ tone[0] }}."),
    ],
)
def test_single_braces_are_doubled(fixed, text, right):
    assert fixed({"system": text}, TONE).blocks("system")[0].text == right


def test_a_pasted_f_string_is_found_before_it_has_variables(lint):
    finding = lint({"purpose": "Translate {text}."})[0]
    assert (finding.rule, finding.location.characters, finding.fix.automatic) == ("single-braces", (10, 16), False)


@pytest.mark.parametrize(
    "block",
    [
        'Answer as {"shelf":{"row":2}} or {} or { input }.',
        "Call /users/{input} with ${input}, as \\text{input} or x^{input}.",
        "Reply as {city}: {reason}",
        "Reply with {expected} only.",
        "Write `{input}` or\n```python\nprint(f'{input}')\n```",
        "{% raw %}{input}{% endraw %}{# {input} #}{{ '{input}' }}",
        {"text": "{input}", "engine": "fstring"},
        {"text": "{input}", "engine": "static"},
    ],
)
def test_other_braces_are_text(rules, block):
    checks = [{"type": "equals", "value": "{{ expected }}"}]
    assert rules({"system": [block]}, {"expected": "a"}, checks=checks) == []
