import pytest

from tests.support.projects import project_of
from workbench.project import edits
from workbench.tuning.lint import case_facts

TWO_CASES = [{"input": "One", "expected": "a"}, {"input": "Two", "expected": "b"}]
LONG = "Follow this rule with care. " * 220


def examples(*pairs):
    return {"instruction": [{"examples": [{"input": given, "output": wanted} for given, wanted in pairs]}]}


@pytest.mark.parametrize(
    "check",
    [
        {"type": "is-json"},
        {"type": "json-schema", "value": {"type": "object"}},
        {"type": "contains", "value": "{"},
        {"type": "contains", "value": "{{ input }}"},
        {"type": "length", "max": 8},
    ],
)
def test_an_example_that_fails_a_check_is_found(lint, check):
    [finding] = lint(examples(("x", '{"x": 1}'), ("y", "I cannot tell")), checks=[check])
    assert (finding.rule, finding.location.example) == ("example-fails-check", 2)
    assert check["type"] in finding.message


def test_a_value_that_all_cases_share_holds_for_examples_too(rules):
    fields = {"checks": [{"type": "one-of", "value": "{{ labels }}"}], "cases": TWO_CASES}
    assert rules(examples(("x", "c")), {"labels": "a, b"}, **fields) == ["example-fails-check"]


@pytest.mark.parametrize(
    "check",
    [
        {"type": "equals", "value": "{{ expected }}"},
        {"type": "contains", "value": "Paris"},
        {"type": "is-json", "extract": "desk"},
        {"type": "rubric", "value": "Is polite"},
        {"type": "similar", "value": "Paris"},
        {"type": "tool-called", "value": "search"},
        {"type": "regex", "value": "("},
    ],
)
def test_checks_that_say_nothing_about_examples_are_skipped(rules, check):
    layers = {**examples(("x", "Rome")), "system": "{% if expected %}{% endif %}"}
    assert rules(layers, {"expected": "Paris"}, checks=[check]) == []


def test_the_projects_code_does_not_run_even_when_it_is_trusted(rules, shared_services, tmp_path, monkeypatch):
    monkeypatch.setattr(shared_services.scripts, "trust_all", True)
    (tmp_path / "checks.py").write_text("open('ran', 'w')\ndef fails(answer, values):\n    return False\n")
    assert rules(examples(("x", "y")), checks=[{"type": "python", "value": "checks.py:fails"}]) == []
    assert not (tmp_path / "ran").exists()


def test_test_inputs_among_the_examples_are_removed(lint, fixed):
    layers = {**examples(("One more", "a"), (" two?", "b"), ("Ticket: One", "a")), "purpose": "Ticket: {{ input }}"}
    [finding] = lint(layers, cases=TWO_CASES)
    assert (finding.rule, finding.location.example) == ("case-in-examples", 2)
    assert "Case 2" in finding.message
    assert [each.input for each in fixed(layers, cases=TWO_CASES).blocks("instruction")[0].examples] == ["One more"]


@pytest.mark.parametrize(
    "line", ["Input: Where is my parcel?", "- where is my parcel -> a", 'As "Where is my parcel".']
)
def test_a_test_input_in_a_text_is_found_unless_it_is_short(lint, line):
    [finding] = lint({"system": f"One\n{line}"}, cases=[*TWO_CASES, {"input": "Where is my parcel?"}])
    assert (finding.rule, finding.location.line) == ("case-in-examples", 2)


def test_many_cases_are_read_once_until_their_file_changes(linter, scope, tmp_path, monkeypatch):
    loads, load = [], case_facts.load_cases
    monkeypatch.setattr(case_facts, "load_cases", lambda *arguments: loads.append(1) or load(*arguments))
    (tmp_path / "cases.csv").write_text("input\n" + "".join(f"case {n}\n" for n in range(5000)))
    project = project_of(examples(("case 4999", "a")), cases="cases.csv")
    assert "cases.csv, line 5001" in linter.lint(project, scope).findings[0].message
    assert len(linter.lint(edits.set_variable(project, "input", "typed"), scope).findings) == len(loads) == 1
    (tmp_path / "cases.csv").write_text("input\nother\n")
    assert linter.lint(project, scope).findings == []


def test_a_prompt_near_the_limit_is_found_with_its_largest_block(lint, rules):
    [finding] = lint({"system": "Hi"}, {"input": "word " * 7600})
    assert (finding.rule, finding.place) == ("context-limit", "Purpose")
    assert rules({}, {"input": "word " * 6500}) == []
    assert rules({}, {"input": "word " * 6500}, params={"max_tokens": 2000}) == ["context-limit"]
    assert rules({}, {"input": "word " * 7600}, models=["elsewhere/model"]) == []


def test_the_largest_case_counts_for_the_limit(lint):
    [finding] = lint(cases=[{"input": "a"}, {"input": "word " * 400_000}])
    assert finding.message.startswith("Case 2: The prompt takes ≈")


def test_a_changing_variable_before_much_fixed_text_is_found(lint):
    cases = [{"input": "a", "user": "Ann"}, {"input": "a", "user": "Bob"}]
    [finding] = lint({"system": "Hi\nHelp {{ user }}.", "instruction": LONG}, cases=cases)
    assert (finding.rule, finding.variable, finding.place) == ("early-variable", "user", "System, line 2")


@pytest.mark.parametrize(
    "layers",
    [
        {"system": "Help {{ user }}.", "instruction": LONG},
        {"system": LONG + "{{ input }} {{ user }}", "instruction": LONG[:2000]},
        {"system": "{{ input }}", "current_desk": "{{ user }}"},
    ],
)
def test_variables_that_cost_no_caching_stay_quiet(rules, layers):
    assert rules(layers, {"user": LONG}) == []
