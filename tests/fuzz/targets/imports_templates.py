"""Templates and commands, put together from their own words. The first byte chooses the language."""

import json

from jinja2 import Environment

from tests.fuzz.importing import check_import
from workbench.project.blocks import TextBlock

_JINJA2 = Environment()
_COMMON = [
    "a",
    "b",
    " ",
    "\n",
    ".",
    '"',
    "'",
    "\\",
    "(",
    ")",
    "[",
    "]",
    "{",
    "}",
    "=",
    "0",
    "²",
    "-",
    "\0",
    "é",
    "{{",
    "}}",
]
_HANDLEBARS = [
    *("{{a}}", "{{{a.b}}}", "{{~a~}}", "{{! a }}", "{{> a}}", "{{=| |=}}", "{{=", "=}}", "{{#", "{{/", "{{else}}"),
    *("{{#if a}}", "{{else if b}}", "{{/if}}", "{{#each a}}", "{{#each a as |b c|}}", "{{/each}}", "{{#each "),
    *("{{#with a}}", "{{/with}}", "{{#a}}", "{{^a}}", "{{/a}}", "{{#ifEquals a 1}}", "{{/ifEquals}}", " as |", "|"),
    *('{{role "user"}}', '{{#role "model"}}', "{{/role}}", "{{history}}", "{{media url=a}}", "{{{{raw}}}}"),
    *("{{{{/raw}}}}", "{{@key}}", "{{@index}}", "{{this}}", "{{../a}}", "media url=", "role "),
]
_ARGUMENTS = ["@root.", "@index", "this", "../", "lookup ", "json ", "length", "loop", "true", "in", "self", "1", "1.5"]
_JINJA = [
    *("{{a}}", "{{ a | dump }}", "{{ 'a' }}", "{%", "%}", "{%-", "{#", "#}", "{% if a %}", "{% else %}", "{% endif %}"),
    *("{% for m in a %}", "{% endfor %}", "{{m.role}}", "{{m.content}}", "{% set a = 1 %}", "{% set a %}", "set "),
    *("{% endset %}", "{% macro a() %}", "{% endmacro %}", "{% raw %}", "{% endraw %}", "{% include 'a' %}", "env.a"),
    *("\nuser:\n", "\nassistant[a=1]:\n", ":\n", "![a](dot.png)", "![a](", "{{turns}}", "{{picture}}", "|", ","),
    *('[{"role": "user", "content": ', '{"role": ', "}]", "{% set _messages = [] %}", '{% call _message("user") %}'),
    *("{% endcall %}", "{% set _text %}", '{% if _messages.push({role: "user"}) %}', "{% if _parts.push(a) %}", "\\u"),
]
_FSTRING = ["{a}", "{a.b}", "{a[0]}", "{0}", "{}", "!r", ":", ">9", "!"]
_SHELL = [
    *("curl ", " -d ", " --json=", " -H ", " -u ", '\'{"prompt": "a"}\'', "@-", "@data.json", "<<E\n", "\nE\n", "$'"),
    *(
        "\\x",
        "\\ud83d",
        "\\777",
        "$A",
        "$(",
        "^",
        "^\n",
        "#",
        ";",
        "&",
        "|",
        "http://",
        "a.invalid",
        ":",
        "/",
        "?key=",
        "@",
    ),
]
_INPUTS = "---\ninputs: {turns: {kind: thread}, picture: {kind: image}}\ntemplate: %s\n---\n"


def _few_shot(engine):
    def write(text):
        shape = {"template": text, "template_format": engine}
        return json.dumps({"_type": "few_shot", "example_prompt": shape, "examples": [{"a": "x"}], "suffix": "."})

    return write


def _within(template):
    return lambda text: "---\nmodel: a/b\n---\n" + template.replace("…", text)


_LANGUAGES = [
    ("a.prompt", _ARGUMENTS, _within("{{…}}")),
    ("a.prompt", _ARGUMENTS, _within("{{json a indent=…}}")),
    ("a.prompt", _ARGUMENTS, _within("{{#each a as |…|}}{{…}}{{@key}}{{/each}}")),
    ("a.prompt", _ARGUMENTS, _within("{{#with …}}{{#each …}}{{…}}{{else}}{{this}}{{/each}}{{/with}}")),
    ("a.prompt", _ARGUMENTS, _within("{{#…}}{{a}}{{else}}{{…}}{{/…}}")),
    ("a.prompt", _HANDLEBARS, "---\nmodel: a/b\n---\n".__add__),
    ("a.prompty", _HANDLEBARS, (_INPUTS % "mustache").__add__),
    ("a.prompty", _JINJA, (_INPUTS % "jinja2").__add__),
    ("a.json", _JINJA, lambda text: json.dumps({"prompts": [text], "tests": [{"vars": {"a": text}}]})),
    ("a.json", _JINJA, _few_shot("jinja2")),
    ("a.json", _FSTRING, _few_shot("f-string")),
    ("a.sh", _SHELL, "curl ".__add__),
]
SEEDS = [bytes([number, *words]) for number in range(len(_LANGUAGES)) for words in ([0], range(6))]


def check(data):
    name, own, write = _LANGUAGES[data[0] % len(_LANGUAGES) if data else 0]
    words = own + _COMMON
    project = check_import(name, write("".join(words[byte % len(words)] for byte in data[1:])))
    for _, block in project.all_blocks() if project and own is not _JINJA else ():
        if isinstance(block, TextBlock) and block.engine == "jinja2":
            _JINJA2.compile(block.text, raw=True)  # a translation must be valid
