import logging
import os
import signal
import sys
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from workbench.core.messages import joined
from workbench.rendering.templates import Templates
from workbench.rendering.workers import RenderWorkers

ENDLESS = "{% for a in range(99999) %}{% for b in range(99999) %}{% endfor %}{% endfor %}"


def text_of(prompt):
    return joined(prompt.spans())


@pytest.mark.parametrize(
    ("block", "expected"),
    [
        ('Answer as {"shelf":{"row":2}} or {} for {{ item }}.', 'Answer as {"shelf":{"row":2}} or {} for lamp.'),
        ("Note: {{ note }}", "Note: size=${#xs} and {{ colour }} {% odd"),
        ("a\r\n{{ item }}\rb\r\n", "a\r\nlamp\rb\r\n"),
        ("a \r\n{%- if item %}{{ 'x\r\ny' }}{% endif %}", "ax\r\ny"),
        ("a{{ '\\x1c\\35\\u001e' }}\r", "a\x1c\x1d\x1e\r"),
        ("\x1c\x1d\x1e\x1f\x0b\x0c\x85\u2028\u2029\r{{ 1 }}", "\x1c\x1d\x1e\x1f\x0b\x0c\x85\u2028\u2029\r1"),
        ("{% autoescape true %}<b>{{ '<' }}</b>{% endautoescape %}", "<b>&lt;</b>"),
        ("{% set n = namespace(a=1) %}{{ n.a }}{{ range(2) | list }}{{ dict(b=2).b }}", "1[0, 1]2"),
        ("{{ data | tojson }}", '{"z": "<é>", "a": [1, true]}'),
        ("{% if nope %}x{% endif %}{{ nope | default('d') }}{{ 'y' if nope }}{{ nope.deep | default('e') }}", "de"),
        (
            {"text": "{item} {{item}} {price:.2f} {note}", "engine": "fstring"},
            "lamp {item} 2.50 size=${#xs} and {{ colour }} {% odd",
        ),
        ({"text": "{{ item }} {item} {%", "engine": "static"}, "{{ item }} {item} {%"),
    ],
)
def test_text_passes_through_once_and_unchanged(rendered, block, expected):
    values = {"item": "lamp", "note": "size=${#xs} and {{ colour }} {% odd", "colour": "red", "price": 2.5}
    prompt = rendered([block], data={"z": "<é>", "a": [1, True]}, **values)
    assert (text_of(prompt), prompt.problems) == (expected, ())


def test_each_span_knows_its_line_and_variable(rendered):
    prompt = rendered("a\nb {{ x | upper }}\n{% if x %}c{% endif %}", x="y")
    assert [(span.text, span.kind, span.line, span.variable) for span in prompt.spans()] == [
        ("a\nb ", "literal", 1, None),
        ("Y", "value", 2, "x"),
        ("\n", "literal", 2, None),
        ("c", "literal", 3, None),
    ]


def test_a_function_is_not_taken_for_the_variable_of_a_span(rendered):
    assert [span.variable for span in rendered("{{ range(n) | list }}{{ dict(a=1) }}", n=1).spans()] == ["n", None]


def test_variables_are_found_with_their_use(rendered):
    prompt = rendered(
        "{{ a }}{% if b %}{% endif %}{% for i in c %}{{ i }}{% endfor %}{{ d.x }}{% set e = 1 %}{{ e }}{{ range(1) }}"
    )
    assert prompt.variables == {"a": "text", "b": "flag", "c": "data", "d": "data"}


@pytest.mark.parametrize(
    "use",
    [
        "{{ v }}",
        "{{ v | upper }}",
        "{{ v | length }}",
        "{{ v.x }}",
        "{{ [v] }}",
        "{{ v + 1 }}",
        "{{ v | tojson }}",
        "{% for _ in v %}{% endfor %}",
    ],
)
@pytest.mark.parametrize("variables", [{}, {"v": None}])
def test_any_use_of_a_missing_value_is_an_error_with_its_place(rendered, use, variables):
    prompt = rendered({"system": f"first\n{use}"}, **variables)
    assert [str(problem) for problem in prompt.problems] == ["System, line 2: “v” has no value."]
    assert text_of(prompt).startswith("first\n")


@pytest.mark.parametrize(
    ("engine", "source", "line", "mended"),
    [
        ("jinja2", "limt\n{{ limt }} {{ 'limt' }}", 2, "limt\n{{ limit }} {{ 'limt' }}"),
        ("jinja2", "a\n{{ limit\nb {{ limit }}", 2, "a\n{{ limit }}\nb {{ limit }}"),
        ("jinja2", "{{ limit } rows", 1, "{{ limit }} rows"),
        ("jinja2", "At most {{ limit rows.", 1, "At most {{ limit }} rows."),
        ("jinja2", "a\n{% if limit %}\nb", 2, "a\n{% if limit %}\nb{% endif %}"),
        ("jinja2", "{{ limit | uper }}", 1, "{{ limit | upper }}"),
        ("jinja2", "{% fro a in [1] %}{% endfor %}", 1, "{% for a in [1] %}{% endfor %}"),
        ("jinja2", "echo ${#xs}", 1, 'echo ${{ "{#" }}xs}'),
        ("fstring", "a\n{limt}", 2, "a\n{limit}"),
        ("fstring", "{limit rows", 1, "{limit} rows"),
        ("fstring", '{"a": {"b": {limit}}}', 1, '{{"a": {{"b": {limit}}}}}'),
    ],
)
def test_the_suggested_fix_mends_the_template(rendered, engine, source, line, mended):
    broken = rendered([{"text": source, "engine": engine}], limit=3)
    assert (broken.problems[0].line, broken.problems[0].fixes[0].text) == (line, mended)
    assert text_of(broken)
    assert rendered([{"text": mended, "engine": engine}], limit=3).problems == ()


def test_a_half_typed_template_still_shows_its_values(rendered):
    assert text_of(rendered("Hi {{ name }}\n{% if", name="Ada")) == "Hi Ada\n{% if"


def test_fragments_are_included_from_the_folder(rendered, tmp_path):
    (tmp_path / "rule.txt").write_bytes(b"\xef\xbb\xbfUse {{ tone }} for {{ item }}.")
    template = "x\n{% for item in [1] %}{% include 'rule.txt' %}{% endfor %}"
    prompt = rendered(template, tone="wit")
    assert (text_of(prompt), prompt.files, list(prompt.variables)) == ("x\nUse wit for 1.", ("rule.txt",), ["tone"])
    assert str(rendered(template).problems[0]) == "Purpose, line 2: In rule.txt, line 1: “tone” has no value."


@pytest.mark.parametrize(
    ("block", "message"),
    [
        ("{{ ''.__class__.__mro__ }}", "unsafe"),
        ("{{ items.append(1) }}", "unsafe"),
        ("{% include '../secret' %}", "outside the project's folder"),
        ("{% include 'self.txt' %}", "without end"),
        ("{{ items | random }}", "random"),
        ("{{ {'items': 1}.items }}", 'write ["items"]'),
        ("{% macro m() %}{{ items | map('string') }}{% endmacro %}{{ m() }}", "| join"),
        ("{{ 9**(9**9) }}", "too large"),
        ("{% for _ in range(99999) %}{{ 'x' * 9999 }}{% endfor %}", "more than 16,000,000 characters"),
        (ENDLESS, "ran for more than 3 seconds"),
        ({"text": "{items.__class__}", "engine": "fstring"}, "not part of a field"),
        pytest.param(
            "{{ 'x' * 10**10 }}", "MB of memory", marks=pytest.mark.skipif(sys.platform != "linux", reason="Linux only")
        ),
    ],
)
def test_a_template_is_held_in_its_sandbox_and_the_next_one_renders(rendered, tmp_path, block, message):
    (tmp_path / "self.txt").write_text("{% include 'self.txt' %}")
    assert message in rendered([block], items=[1]).problems[0].message
    assert text_of(rendered("{{ items }}", items=[1])) == "[1]"


def test_a_runaway_template_delays_no_other_caller(workers, tmp_path):
    with ThreadPoolExecutor() as pool:
        runaway = pool.submit(workers.render, "jinja2", ENDLESS, {}, tmp_path)
        assert workers.render("jinja2", "{{ 1 + 1 }}", {}, tmp_path)["pieces"][0].text == "2"
        assert not runaway.done()


def test_a_killed_worker_is_replaced(tmp_path, caplog):
    with caplog.at_level(logging.DEBUG, "workbench"), closing(RenderWorkers()) as workers:
        values = {"a": "x" * 5000}
        workers.render("jinja2", "{{ a }}", values, tmp_path)
        os.kill(caplog.records[-1].args[0], signal.SIGTERM)
        assert workers.render("jinja2", "{{ a }}", values, tmp_path)["pieces"][0].text == values["a"]


def test_remembering_never_gives_an_old_result(workers, tmp_path):
    templates = Templates(workers, remember_faults=True)
    for value in (1, True, "1", 1.0):
        (tmp_path / "part").write_text(repr(value))
        assert templates.render("jinja2", "{{ a }}", {"a": value}, tmp_path)["pieces"][0].text == str(value)
        assert templates.render("jinja2", "{% include 'part' %}", {}, tmp_path)["pieces"][0].text == repr(value)


def test_what_was_written_for_null_is_not_remembered_for_a_value_that_is_missing(workers, tmp_path):
    templates, source = Templates(workers), "{{ city | default('Paris') }}"
    outcomes = [templates.render("jinja2", source, values, tmp_path) for values in ({"city": None}, {}, {"city": None})]
    assert [outcome["pieces"][0].text for outcome in outcomes] == ["None", "Paris", "None"]


def test_typing_beside_a_large_value_does_not_keep_each_version(workers, tmp_path, monkeypatch):
    monkeypatch.setattr("workbench.rendering.templates._MOST_CHARACTERS", 500_000)
    templates, values = Templates(workers), {"text": "x" * 100_000}
    tracemalloc.start()
    try:
        for typed in range(40):
            templates.render("jinja2", "a" * typed + "{{ text | upper }}", values, tmp_path)
        assert tracemalloc.get_traced_memory()[0] < 2_000_000
    finally:
        tracemalloc.stop()


def test_code_in_the_current_folder_is_not_imported(tmp_path, monkeypatch):
    (tmp_path / "jinja2.py").write_text("raise SystemExit")
    monkeypatch.chdir(tmp_path)
    with closing(RenderWorkers()) as workers:
        assert workers.render("jinja2", "{{ 1 }}", {}, tmp_path)["faults"] == []


def test_a_variable_may_have_the_name_of_a_function(rendered):
    prompt = rendered("{{ range }} {{ range(1) | list }} {{ namespace }}", range="a")
    assert (text_of(prompt), list(prompt.variables)) == ("a [0] ‹namespace›", ["range", "namespace"])


def test_showing_a_template_that_wrote_too_much_stays_within_the_limit(rendered):
    prompt = rendered("{{ a }}\n" * 2000, a="x" * 100_000)
    assert "wrote more than" in prompt.problems[0].message
    assert sum(len(span.text) for span in prompt.spans()) < 16_000_000


def test_a_runaway_fragment_is_watched_and_rendered_again_once_mended(workers, tmp_path):
    templates, source = Templates(workers, remember_faults=True), "{% include 'part' %}"
    (tmp_path / "part").write_text(ENDLESS)
    assert templates.render("jinja2", source, {}, tmp_path)["files"] == ["part"]
    (tmp_path / "part").write_text("fine")
    assert templates.render("jinja2", source, {}, tmp_path)["faults"] == []


@pytest.mark.parametrize(("source", "fixes"), [("{{ a }} {% if", []), ("{% if a", ["{% if a %}"])])
def test_a_half_typed_statement_is_called_unclosed(rendered, source, fixes):
    [problem] = rendered(source, a=1).problems
    assert (problem.message, [fix.text for fix in problem.fixes]) == ("This {% is not closed with %}.", fixes)


def test_templates_that_share_their_logic_keep_their_own_wording_and_lines(workers, tmp_path):
    def rendered(source):
        pieces = workers.render("jinja2", source, {"name": "x"}, tmp_path)["pieces"]
        return [(piece.text, piece.line) for piece in pieces]

    assert rendered("One {{ name | upper }}") == [("One ", 1), ("X", 1)]
    assert rendered("Two {{ name | upper }}") == [("Two ", 1), ("X", 1)]
    assert rendered("Two\n{{ name | upper }}") == [("Two\n", 1), ("X", 2)]
    assert rendered("One {{ name | upper }}") == [("One ", 1), ("X", 1)]
    for word in ("up", "down"):
        assert rendered(f"{{% set said %}}{word}{{% endset %}}{{{{ said }}}}") == [(word, 1)]


def test_a_block_is_rendered_once_for_the_same_values_unless_it_failed(workers, tmp_path, monkeypatch):
    sources, render, templates = [], workers.render, Templates(workers)
    monkeypatch.setattr(workers, "render", lambda *job: sources.append(job[1]) or render(*job))
    for source in ("{{ a | trim }}", "{{ a / 0 }}"):
        for _ in range(2):
            templates.render("jinja2", source, {"a": "Same"}, tmp_path)
    templates.render("jinja2", "{{ a | trim }}", {"a": "Same", "unread": 1}, tmp_path)
    assert sources == ["{{ a | trim }}", "{{ a / 0 }}", "{{ a / 0 }}"]
