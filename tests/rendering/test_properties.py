"""Our engines beside the originals, on generated templates."""

from string import Formatter

import jinja2
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from tests.support import strategies
from tests.support.effort import times
from tests.support.projects import project_of
from workbench.core.messages import joined
from workbench.rendering.render import render
from workbench.rendering.sandbox.fstring import render_fstring
from workbench.rendering.templates import Templates

FRAGMENTS = {
    "part.txt": " Part {{ note }}\n{%- for each in items %}<{{ each }}>{% endfor %}\n",
    "macros.txt": "{% macro shout(text) %}{{ text | upper }}&{% endmacro %}",
}
OPENING = (
    "{% macro twice(x='-') %}{{ x }} {{ x }}{% endmacro %}{% macro around() %}<{{ caller() }}>{% endmacro %}"
    "{% from 'macros.txt' import shout %}{% set each, kept = 0, '' %}{% set count = namespace(n=0) %}"
)
EXPRESSIONS = [
    *("note", "each", "kept", "number", "flag", "items", "order", "order.id", "order['lines'][0]", "none", "count.n"),
    *("'<a>'", "'one\ntwo'", r"'\x1c\r\u2028'", "note ~ number", "number * 2 // 3", "note if flag", "[note, 1.0]"),
    *("twice(note)", "twice()", "shout(note)", "range(2) | list", "dict(a=note)", "note.title()", "'%s' % note"),
    *("unset | default(note)", "unset is defined", "items | join(', ')", "items | map('string') | list"),
]
FILTERS = ["upper", "trim", "length", "e", "safe", "indent(2)", "center(9)", "replace('a', '<')", "list", "wordcount"]
STATEMENTS = [
    *("set kept = note", "set note = 'other'", "set count.n = count.n + 1", "include 'part.txt'", "print number"),
    *("include 'absent.txt' ignore missing", "include ['absent.txt', 'part.txt']"),
]
# Between each two of these tags comes another template.
BLOCKS = [
    ("if flag", "endif"),
    ("if not note", "elif number > 1", "else", "endif"),
    ("for each in items", "endfor"),
    ("for each in items if each", "print loop.index, loop.last, loop.cycle('a', 'b')", "else", "endfor"),
    ("for each in [[note], []] recursive", "if each is not string", "print loop(each)", "endif", "endfor"),
    ("set kept", "endset", "print kept"),
    ("set kept | trim", "endset"),
    ("with note = number", "endwith"),
    ("filter upper", "endfilter"),
    ("call around()", "endcall"),
    ("macro own(note)", "endmacro", "print own('<') | length, own(number)"),
    ("autoescape true", "endautoescape"),
    ("autoescape flag", "endautoescape"),
]

_texts = strategies.texts_of([each for each in strategies.NASTY if "\r" not in each and not each.startswith("{")])
_signs = st.sampled_from([("", ""), ("-", ""), ("", "-"), ("-", "-"), ("+", "")])


def _tags(marks, bodies):
    return st.builds(lambda body, signs: f"{marks[:2]}{signs[0]} {body} {signs[1]}{marks[2:]}", bodies, _signs)


def _statement(words):
    return _tags("{%%}", st.just(words))


def _in_a_row(*parts):
    return st.tuples(*parts).map("".join)


_expressions = st.sampled_from(EXPRESSIONS)
_leaves = st.one_of(
    _texts.filter(lambda text: "{" not in text),
    st.sampled_from([" \n", "\n  ", "{ }", "{input}"]),
    _tags("{{}}", _expressions | st.builds("({}) | string | {}".format, _expressions, st.sampled_from(FILTERS))),
    _tags("{%%}", st.sampled_from(STATEMENTS)),
    _tags("{##}", st.just("a {{ comment }}\n")),
    _in_a_row(_statement("raw"), st.sampled_from([" {{ note }}\n", "\n{% if %} {#"]), _statement("endraw")),
)


def _templates(depth):
    if not depth:
        return st.lists(_leaves, max_size=2).map("".join)
    inner = _templates(depth - 1)
    blocks = [_in_a_row(*[part for tag in tags for part in (inner, _statement(tag))][1:]) for tags in BLOCKS]
    return st.lists(_leaves | st.sampled_from(range(len(blocks))).flatmap(lambda at: blocks[at]), max_size=3).map(
        "".join
    )


_notes = strategies.texts | strategies.texts.map(lambda text: text + "long " * 300)
_values = st.fixed_dictionaries(
    {
        "note": _notes,
        "number": st.sampled_from([0, 2.0, 2**70]),
        "flag": st.booleans(),
        "items": st.lists(strategies.json_values, max_size=2),
        "order": st.just({"lines": ["pen"], "id": 7}),
    }
)
USUAL = {"note": "a", "number": 2, "flag": True, "items": [], "order": {}}


class Missing(jinja2.StrictUndefined):
    """A missing value may be tested for, but not used."""

    __bool__ = jinja2.Undefined.__bool__


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("fragments")


@settings(max_examples=times(100, thorough=1000))
@given(_templates(2), _values, st.sampled_from(["\n", "\r\n", "\r"]))
@example("{% for _ in range(2600) %}{{ note }}\n{% endfor %}", USUAL, "\n")
def test_a_traced_template_gives_what_plain_jinja2_gives(workers, folder, template, values, line_end):
    """Jinja2 keeps line ends only if they are all of the one kind that it was told."""
    source = f"{OPENING}[{template}]\n".replace("\n", line_end)
    for name, text in FRAGMENTS.items():
        (folder / name).write_bytes(text.replace("\n", line_end).encode())
    plain = jinja2.Environment(
        undefined=Missing, keep_trailing_newline=True, newline_sequence=line_end, loader=jinja2.DictLoader(FRAGMENTS)
    )
    prompt = render(project_of({"purpose": source}, variables=values), folder, Templates(workers))
    try:
        expected = plain.from_string(source).render(values)
    except (jinja2.TemplateError, TypeError):
        assert prompt.problems
        return
    spans = list(prompt.spans())
    assert (joined(spans), prompt.problems) == (expected, ())
    lines = source.split("\n")
    for span in spans:
        assert span.text and 1 <= span.line <= len(lines)
        assert (span.kind == "value") == (span.variable is not None)
        if span.variable and "include" not in template:
            assert span.variable in lines[span.line - 1]


_FORMAT_PIECES = [
    *("{a}", "{名}", "{b!r}", "{a!a:>7}", "{b:.2f}", "{a:\n^5}", "{a:{b}}", "{a.real}", "{a[0]}", "{0}", "{unset}"),
    *("{", "}", "{{", "}}", "a", ":", "!", "r", " ", "\r\n", "\0", "²", strategies.HALF_AN_EMOJI),
]


@settings(max_examples=times(200, thorough=5000))
@given(st.lists(st.sampled_from(_FORMAT_PIECES), max_size=6).map("".join), strategies.texts, st.sampled_from([3, 0.5]))
def test_an_fstring_gives_what_python_gives_if_each_field_is_a_name_on_one_line(source, text, number):
    values = {"a": text, "名": [text], "b": number}
    outcome = render_fstring(source, values)
    try:
        expected = source.format(**values)
    except (ValueError, LookupError, AttributeError, TypeError):
        assert outcome["faults"]
        return
    fields = [(name, style) for _, name, style, _ in Formatter().parse(source) if name]
    if all(name in values and not set(style) & set("{\n") for name, style in fields):
        assert (joined(outcome["pieces"] or ()), outcome["faults"]) == (expected, [])
        assert list(outcome["variables"]) == list(dict.fromkeys(name for name, _ in fields))
    else:
        assert outcome["faults"]
