"""Projects and values that are hard to carry into another format, and what our own renderer makes of them."""

from dataclasses import dataclass, field, replace
from pathlib import Path

from hypothesis import strategies as st

from tests.support.projects import project_of
from workbench.exchange.exports.outline import Order
from workbench.exchange.exports.registry import FORMATS, export
from workbench.project.files import parse_project
from workbench.project.gallery import LANGUAGES, example_paths
from workbench.project.schema import ModelEntry, Project
from workbench.project.variants import apply_variant
from workbench.rendering.render import render

EXAMPLES = example_paths("en")[0].parent

TEXTS = {
    "json": 'Answer as {"shelf":{"row":2}} or {} or {x}.',
    "template": "size=${#xs} and {{ colour }} {{colour}} {% odd {# note #} {{{{deep}}}} }} {",
    "unclosed": "}} an open {{ and {% and {#",
    "quotes": """She said "hi", it's 'fine' `ok` \"\"\"""",
    "backslashes": "C:\\new\\table \\n \\\\ \\{ \\{{ \\\\{{ end\\",
    "html": "<b>a & b</b> &amp; <!-- c -->",
    "speakers": "user: hello\nassistant: hi",
    "role lines": "Before\nassistant:\nafter\n# User:\nend",
    "rules": "Rules\n---\nBe brief.\n+++\n- role: user",
    "environment": "${env:HOME}",
    "environment template": "{{ env.HOME }} {{ env.NONE | default('x') }}",
    "file": "file://no-such-file.txt",
    "package": "package:no-such-package:name",
    "markdown image": "![a cat](cat.png)",
    "emoji": "你好 👩‍👩‍👧 café",
    "yaml": "no",
    "edge spaces": "  \tpadded \u3000",
    "edge lines": "\n\n indented\nlast\n\n",
    "crlf": "one\r\ntwo\rthree\u2028four\r\n",
}
SYNTAX_TEXTS = st.lists(st.text("{}%#\\ \n\r~!-a", max_size=6), min_size=4, max_size=4)
VALUES = TEXTS | {"empty": "", "blank": " \n"}

HISTORY = [
    {"role": "user", "content": 'Is {"a": 1} <valid>?'},
    {"role": "assistant", "content": "Yes.\nuser:\nIt is 👍"},
]
TOOL = {
    "name": "find_pen",
    "description": "Finds a pen --- fast.",
    "parameters": {
        "type": "object",
        "properties": {"colour": {"type": "string", "enum": ["red", "no"]}, "count": {"type": "integer"}},
        "required": ["colour"],
    },
    "mock": "In the drawer.",
}
SCHEMA = {
    "type": "object",
    "properties": {"label": {"type": "string"}, "scores": {"type": "array", "items": {"type": "number"}}},
    "required": ["label", "scores"],
    "additionalProperties": False,
}
PARAMS = {"temperature": 0.5, "top_p": 0.00001, "max_tokens": 99, "stop": ["END", "\n---"], "seed": 7}


@dataclass(frozen=True)
class Sample:
    name: str
    project: Project
    rows: list = field(default_factory=lambda: [{}])  # sets of values to try, over the project's
    folder: Path = EXAMPLES
    variant: str | None = None

    def values(self, row):
        """As a program would give them: the row, and `input`, which has no default."""
        return {name: value for name, value in self.project.variables.items() if name == "input"} | row

    def with_rows(self, *rows):
        return replace(self, rows=list(rows))


def sample(name, layers, *rows, **fields):
    return Sample(name, project_of(layers, **fields), list(rows) or [{}])


def by_name(samples):
    """The arguments of `parametrize` for a test that takes `each`."""
    samples = list(samples)
    return {"argnames": "each", "argvalues": samples, "ids": [each.name for each in samples]}


def gallery():
    for path in (path for language in LANGUAGES for path in example_paths(language)):
        project = parse_project(path.read_text(encoding="utf-8"), path.name)[0]
        for variant in (None, *project.variants):
            name = "-".join(filter(None, (path.parent.name, path.stem, variant)))
            yield Sample(name, project, [{}, {"input": "Another {one}"}], path.parent, variant)


def with_values(*names):
    """Each value within a text, and as a whole message."""
    layers = {"system": "Colour {{ colour }}: <{{ note }}>", "purpose": "{{ input }}"}
    rows = ({"input": VALUES[name], "note": VALUES[name]} for name in names)
    return sample("values", layers, *rows, variables={"colour": "red", "note": "", "input": "Hi"})


def with_literal(name):
    """The text as a block, as an example, and on both sides of a variable."""
    text = TEXTS[name]
    around = "{{ TEXT }}{{ input }}{{ TEXT }}".replace("TEXT", _quoted(text))
    layers = {
        "system": [{"text": text, "engine": "static"}],
        "instruction": [{"examples": [{"input": text, "output": text}]}],
        "purpose": around,
    }
    return sample(name, layers, variables={"input": "Hi"})


def with_default(name):
    return sample(f"default {name}", {"system": "<{{ note }}>"}, variables={"note": TEXTS[name], "input": "Hi"})


def around_tags(texts):
    """Four literal texts, before, within and after a condition and a variable."""
    first, second, third, last = ("{{ " + _quoted(text) + " }}" for text in texts)
    template = first + "{% if input %}" + second + "{{ input }}" + third + "{% endif %}" + last
    return sample("around", {"system": "Go.", "purpose": template}, variables={"input": "x"})


def _quoted(text):
    return '"' + text.encode("unicode_escape").decode().replace('"', '\\"') + '"'


def _logic(name, template):
    usual = {
        "input": "Hi",
        "flag": True,
        "word": "tea",
        "count": 2,
        "items": ["a", "b"],
        "order": {"id": 7, "lines": [{"name": "pen"}, {"name": "ink"}]},
    }
    other = {"flag": False, "word": " Rye ", "count": 0, "items": [], "order": {"id": 8, "lines": [{"name": "cup"}]}}
    return sample(name, {"system": f"Start\n{template}\nEnd"}, {}, other, variables=usual)


LOGIC = {
    name: _logic(name, template)
    for name, template in {
        "fields": "{{ order.id }} {{ order.lines[0]['name'] }}",
        "yes or no": "{{ flag }} {{ count }}",
        "if": "{% if flag %}\nYes {{ word }}\n{% else %}\nNo\n{% endif %}",
        "elif": "  {% if not flag and word %}A{% elif count or flag %}B{% endif %}  ",
        "if with braces": '{% if flag %}{"a":{{ count }}}{% endif %} {{ "{{" }} x }} {{ "{" }}{{ word }}}',
        "if list": "{% if items %}Some{% else %}None{% endif %}",
        "equals": "{% if word == 'tea' %}T{% endif %}{% if count != 0 %}N{% endif %}",
        "for": "{% for line in order.lines %}\n- {{ line.name }} {{ word }}\n{% endfor %}",
        "for else": "{% for i in items %}{{ loop.index0 }}{% if loop.last %}{{i}} {% endif %}{% else %}-{% endfor %}",
        "join": "{{ items | join(', ') }}",
        "choice": "{{ 'on' if flag else word }}",
        "filters": "{{ word | trim | upper | replace('E', 'x') }} {{ items | length }} {{ unset | default('d') }}",
        "compare": "{% if count > 1 and 'a' in items %}{{ count * (count + 1) }} {{ word ~ count }}{% endif %}",
        "counter": "{% for i in items %}{{ loop.index }}/{{ loop.length }}{% endfor %}",
        "methods": "{{ word.title()[1:] }} {{ '%03d' | format(count) }} {{ -count // 2 }} {{ range(count) | list }}",
        "definitions": "{% set word = word ~ '!' %}{% macro m(a, b=1) %}{{ a * b }}{% endmacro %}{{ m(word, b=2) }}",
        "tojson": "{{ order | tojson }}",
    }.items()
}

VANISHING = sample(
    "vanishing",
    {
        "system": [{"text": "{{ persona }}"}, {"text": "Be brief."}, {"text": "{% if flag %}Be kind.{% endif %}"}],
        "original_desk": "{{ first }}",
        "purpose": "{{ second }}",
        "intermediate": "{% if flag %} {% endif %}",
        "current_desk": "{{ input }}",
    },
    {},
    {"persona": "", "flag": False},
    {"first": ""},
    {"second": ""},
    {"first": "", "second": ""},
    {"input": ""},
    variables={"persona": "You are Ann.", "flag": True, "first": "One", "second": "Two", "input": "Three"},
)
CONVERSATION = sample(
    "conversation",
    {
        "system": [{"text": "One {name}.", "engine": "fstring"}, {"text": "Two.", "role": "system"}],
        "instruction": [{"examples": [{"input": "In", "output": "Out"}]}, {"history": "turns"}],
        "purpose": [{"text": "{{ input }}"}, {"text": "Unused", "enabled": False}],
        "prefix": '{"label":',
    },
    {"turns": HISTORY},
    {"turns": []},
    variables={"name": "Ann", "input": "Hi"},
    params=PARAMS,
    tools=[TOOL],
)
_WORDS = ("text", "role", "messages", "history", "json", "name", "type", "range", "名")
NAMES = sample(
    "names",
    {"purpose": " ".join("{{ " + word + " }}" for word in _WORDS)},
    variables={word: f"<{word}>" for word in _WORDS},
)
STRUCTURED = sample("structured", {"purpose": "{{ input }}"}, variables={"input": "Hi"}, output_schema=SCHEMA)


def exported(bench, format_name, each, *, model="openai/gpt-4.1", freeze=False, **entry):
    entry = ModelEntry(model=model, variant=each.variant, **entry)
    order = Order(each.project, each.folder, entry, f"prompt{FORMATS[format_name].suffix}", freeze=freeze)
    return export(format_name, order, bench)


def our_messages(bench, each, values):
    """In OpenAI's shape, with the prefix as the last."""
    prompt = render(apply_variant(each.project, each.variant), each.folder, bench.templates, values)
    assert not prompt.problems
    prefix = [{"role": "assistant", "content": prompt.prefix_text}] if prompt.prefix else []
    return [*(message.as_json() for message in prompt.messages), *prefix]


def notes_with(text, result):
    return [note for note in result.dropped if text in note]
