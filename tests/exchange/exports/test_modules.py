"""The Python and TypeScript exports build the workbench's own request."""

import shutil
import subprocess
import sys

import pytest

from tests.exchange.exports.modules import modules  # noqa: F401
from tests.support.projects import project_of
from workbench.core.errors import InputError
from workbench.exchange.exports.outline import LogicRefusedError
from workbench.project.edits import model_entry
from workbench.project.files import load_project
from workbench.project.gallery import LANGUAGES, example_paths

# ruff: noqa: F811

AWKWARD = [
    '{"a": {"b": 1}} {x} {{ y }} {% odd ${z} `tick` $& $1',
    "\"double\" 'single' \"\"\" ''' \\n \\ \\u0041\\",
    "<b>&amp;</b>\nuser: hi\nassistant: no\n---",
    "😀 中文 \u2028 \u200b \x00 \x1b \U000e0041 \ud83d",
    "  edges \r\n\t\n",
    "\x1c\x85",
    "\ufeff",
    "",
]
CALL = {"id": "call 1", "type": "function", "function": {"name": "find", "arguments": '{"q": "é"}'}}
BROKEN_CALL = {"id": "x" * 50, "function": {"name": "other", "arguments": "{oops"}}
HISTORIES = [
    [],
    [{"role": "developer", "content": "Later rules."}, {"role": "user", "content": [{"type": "text", "text": "A"}]}],
    [{"role": "user", "content": " "}, {"role": "assistant", "content": None}],
    [
        {"role": "user", "content": "Find it"},
        {"role": "assistant", "content": "Looking."},
        {"role": "assistant", "content": None, "tool_calls": [CALL]},
        {"role": "tool", "tool_call_id": "call 1", "content": '{"found": true}'},
        {"role": "assistant", "content": "Again.", "tool_calls": [CALL]},
        {"role": "tool", "tool_call_id": "call 1", "content": ""},
    ],
    [
        {"role": "assistant", "content": "", "tool_calls": [CALL, BROKEN_CALL]},
        {"role": "tool", "tool_call_id": "call 1", "content": 'é "one"'},
        {"role": "tool", "tool_call_id": "x" * 50, "content": "two"},
    ],
]
TARGETS = {
    "openai/gpt-4o-mini": {},
    "deepseek/deepseek-chat": {},
    "mistral/mistral-small": {},
    "vllm/qwen": {},
    "openrouter/anthropic/claude-haiku-4.5": {},
    "anthropic/claude-haiku-4-5": {},
    "gemini/gemini-2.5-flash": {"prefix": "native"},
    "ollama/qwen3:8b": {},
    "ollama/raw": {"mode": "raw"},
    "llamacpp/raw": {"mode": "raw", "prefix": "emulated"},
    "responses/smol": {},
    "ernie/ERNIE-4.0-8K": {},
}
LONG = "A rule that is long enough to be cached. 中文😀 " * 120
PNG = b"\x89PNG\r\n\x1a\n" + bytes(range(200))
TOOL = {"name": "find", "parameters": {"type": "object", "properties": {"q": {"type": "string"}}}}


@pytest.fixture(autouse=True)
def more_protocols(connect):
    connect("llamacpp", name="responses", protocol="openai-responses")
    connect("ernie", name="ernie", protocol="ernie-token")


def assert_types_hold(modules, request):
    if modules.language == "python":
        cache = modules.folder / "mypy"
        command = [sys.executable, "-m", "mypy", "--config-file=", "--strict", "--cache-dir", cache]
    else:
        packages = request.getfixturevalue("npm_folder") / "node_modules"
        command = [
            modules.command[0],
            packages / "typescript" / "bin" / "tsc",
            "--noEmit",
            "--strict",
            "--skipLibCheck",
        ]
        command += ["--noUnusedLocals", "--noUncheckedIndexedAccess", "--target", "es2022", "--module", "preserve"]
        command += ["--types", "node", "--typeRoots", packages / "@types"]
    done = subprocess.run([*command, *modules.written], cwd=modules.folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


def test_every_protocol_gets_the_workbenchs_request_from_a_typed_module(modules, request):
    (modules.folder / "a.png").write_bytes(PNG)
    talk = {
        "system": "{{ rules }}",
        "instruction": [{"history": "history"}, {"text": "Be brief."}],
        "original_desk": [{"examples": [{"input": "1", "output": "2"}], "input_label": "Q:"}, {"text": "{{ rules }}"}],
        "purpose": [{"text": "{{ input }}"}, {"text": "And {{ input }}", "role": "user"}],
        "current_desk": [{"text": "Last rule.", "role": "system"}],
        "prefix": [{"text": "{{ start }}"}, {"text": "{{ start }} "}],
    }
    seen = {
        "system": LONG,
        "original_desk": [{"text": "See"}, {"image": "a.png"}],
        "current_desk": [{"image": "a.png"}],
    }
    values = [{"input": "Hi", "rules": rules, "history": each} for each in HISTORIES for rules in ("Rules.", LONG)]
    values += [{"input": each, "rules": each, "start": each, "history": HISTORIES[1]} for each in AWKWARD]
    params = {"temperature": 0.5, "stop": list("abcdef"), "seed": 1, "reasoning": "low", "extra": {"own": [None]}}
    trials = []
    for model, settings in TARGETS.items():
        fields = {"models": [{"model": model, **settings}], "params": params}
        chat = {} if "mode" in settings else {"tools": [TOOL]}
        project = project_of(talk, variables={"start": "{", "rules": "", "history": []}, **fields, **chat)
        path = modules.export(project)
        trials += [(path, project, each, None) for each in values]
        projects = [project_of({"system": "Alone: {{ input }}", "purpose": []}, **fields)]
        if chat and not model.startswith("ernie"):
            projects += [project_of(seen, output_schema={"type": "object"}, **fields)]
            projects += [project_of({**talk, **seen}, variables={"start": "x", "history": HISTORIES[3]}, **fields)]
        for project in projects:
            path = modules.export(project)
            trials += [(path, project, {"input": each}, None) for each in ("Hi", " ")]
    results = modules.assert_same_requests(trials)
    refused = {trial[1].models[0].model for trial, result in zip(trials, results, strict=True) if "raised" in result}
    assert refused == {"ernie/ERNIE-4.0-8K"}  # which takes one tool call to a message
    assert any("cache_control" in str(result) for result in results)
    assert_types_hold(modules, request)


def test_every_example_of_the_gallery(modules):
    trials = []
    for path in (path for language in LANGUAGES for path in example_paths(language)):
        for model in ("llamacpp/smol", "anthropic/claude-haiku-4-5"):
            project = load_project(path).project
            entry = model_entry(model).model_copy(update={"variant": project.columns()[-1].variant})
            project = project.model_copy(update={"models": (entry,)})
            module = modules.export(project, path.parent)
            trials += [(module, project, {"input": each}, path.parent) for each in ("Hello", *AWKWARD)]
    assert not [result for result in modules.assert_same_requests(trials) if "raised" in result]


def test_awkward_text_in_the_prompt_itself_and_in_defaults(modules):
    trials = []
    for text in (*AWKWARD, "\n\n".join(AWKWARD) * 3, "x" * 59 + "${y}" * 40):
        raw = "{% raw %}" + text + "{% endraw %}"
        layers = {
            "system": [{"text": text, "engine": "static"}, {"text": raw + "{{ note }}" + raw}],
            "instruction": [{"examples": [{"input": f"{text}.", "output": f".{text}"}]}],
            "purpose": "{% if input %}" + raw + "{{ input }}{% endif %}.",
        }
        project = project_of(layers, name=text, variables={"note": text}, models=["openai/gpt-4o"])
        trials.append((modules.export(project), project, {"input": "Hi"}, None))
    assert not [result for result in modules.assert_same_requests(trials) if "raised" in result]


def test_variables_may_have_the_names_of_keywords_and_of_the_modules_own_things(modules, request):
    names = ["class", "class_", "prompt", "request", "json", "str", "range", "_check", "名字", "v", "constructor"]
    text = " ".join(f"{{{{ {name} }}}}" for name in names)
    layers = {
        "system": text,
        "instruction": [{"history": "my turns"}],
        "purpose": "{% if input %}" + text + "{% endif %}",
    }
    project = project_of(layers, variables={name: name * 9 for name in names}, models=["openai/gpt-4o"])
    path = modules.export(project)
    trials = [
        (path, project, each, None) for each in ({"input": "x"}, {"input": "x", "class": "y", "my turns": HISTORIES[1]})
    ]
    assert not [result for result in modules.assert_same_requests(trials) if "raised" in result]
    assert_types_hold(modules, request)


def test_a_sample_never_stands_in_for_a_variable_that_cases_set(modules):
    variables = {"input": "sample", "city": "Oslo", "tone": "kind"}
    cases = [{"input": "a", "city": "Rome"}]
    project = project_of(
        {"system": "{{ tone }} {{ city }}"}, variables=variables, cases=cases, models=["openai/gpt-4o"]
    )
    path = modules.export(project)
    given = [{"input": "a"}, {"city": "a"}, {"input": None, "city": "a"}, {**cases[0], "tnoe": "x"}, cases[0]]
    *refusals, sent = modules.run((path, "request", each) for each in given)
    assert [
        name in each["raised"] for each, name in zip(refusals, ("city", "input", "input", "tnoe"), strict=True)
    ] == [True] * 4
    assert sent["messages"][0]["content"] == "kind Rome"


LOGIC = [
    "{% if flag %}a{% elif word == 'b' %}b{% elif not rows %}c{% else %}d{% endif %}",
    "{%- if word and (flag or n > 1) -%}\n yes \r\n{%- endif %}{# aside #}\r\nend",
    "{{ n }} {{ flag }} {{ rows }} {{ user }} {{ user.tags[-1] }} {{ user['name'][0] }}",
    "{% for row in rows %}{{ loop.index }}. {{ row }}{{ ', ' if not loop.last }}{% else %}none{% endfor %}",
    "{% for key, value in user.items() %}{{ key }}={{ value }};{% for x in user.tags %}{{ x }}{% endfor %}{% endfor %}",
    "{{ rows | join(', ') }} {{ rows | length }} {{ word | length }}",
    "{{ word | upper | trim }} {{ word | replace('b', '$&') }}",
    "{{ user | tojson }} {{ rows | tojson(indent=2) }} {{ user | tojson(1) }} {{ word | tojson }}",
    "{{ absent | default('x') }} {{ word | default('y', true) }} {{ user.gone | default(n) }} {{ word or 'z' }}",
    "{{ absent is defined }} {{ user.none is none }}",
    "{{ 'b' in word }} {{ word in ['', 'b'] }} {{ 'tags' not in user }}",
    "{{ word ~ n ~ flag }} {{ rows | first }} {{ rows | last }}",
    "{% if flag %}{{ absent }}{% endif %}{% if user.gone.deeper %}x{% endif %}",
    "{% if flag %}{{ user.gone }}{% endif %}",
    "{% for row in rows %}{% include 'part.txt' %}{% endfor %}",
]
LOGIC_VALUES = [
    {"flag": True, "word": " b😀\n", "n": 2, "rows": ["it's", "a\"b'\\", "\u200b\xa0\n", 1.5, None, [True]]},
    {"flag": False, "word": "b", "n": 0.00001, "rows": [{"a": {}}], "user": {"name": "é", "tags": [1], "none": None}},
    {"flag": False, "word": "", "n": -1, "rows": []},
]


def test_logic_gives_the_same_text_or_the_same_refusal(modules, request):
    (modules.folder / "part.txt").write_bytes(b"<{{ row }}|{{ word }}>\r\n")
    samples = LOGIC_VALUES[0] | {"user": {"name": "Ann", "tags": ["x", "y"]}}
    trials = []
    for template in LOGIC:
        project = project_of({"purpose": f"{template}."}, variables=samples, models=["openai/gpt-4o"])
        if "gone }}" in template:
            project = project.model_copy(update={"variables": samples | {"flag": False}})
        path = modules.export(project)
        read = [name for name in LOGIC_VALUES[1] if name in template or (name == "word" and "include" in template)]
        read = [name for name in read if name != "n" or " n " in template or "(n)" in template]
        trials += [(path, project, {n: each[n] for n in read if n in each}, None) for each in LOGIC_VALUES]
    results = modules.assert_same_requests(trials)
    assert sum("raised" in result for result in results) == 3  # the first of no rows, and two that have no value
    assert_types_hold(modules, request)


def test_logic_that_typescript_lacks_is_refused_with_its_line_or_frozen(modules):
    text = "Dear {{ name }},\n{% set twice = n | fromjson * 2 %}{{ twice }} {{ name }} {{ tone | title }}"
    layers = {"system": [{"text": text, "name": "Rules"}, {"text": "{price:.2f} {{}}", "engine": "fstring"}]}
    project = project_of(layers, variables={"name": "A", "n": 2, "tone": "x y", "price": 1}, models=["openai/gpt-4o"])
    values = {"input": "Hi", "name": "Bo"}
    if modules.language == "typescript":
        with pytest.raises(LogicRefusedError, match="System, “Rules”, line 2: TypeScript cannot express this"):
            modules.export(project)
    path = modules.export(project, freeze=True)
    if modules.language == "typescript":
        assert modules.dropped[0] == "System, “Rules”, line 2: Frozen at today's values of “n”, “tone”."
        assert "no variable tone" in modules.run([(path, "request", values | {"tone": "z"})])[0]["raised"]
    else:
        assert modules.dropped == ()
        values |= {"n": 5, "price": 2.555}
    [body] = modules.assert_same_requests([(path, project, values, None)])
    assert body["messages"][0]["content"].startswith("Dear Bo,")


def run_its_test(modules, path):
    if modules.language == "python":
        command = [sys.executable, "-I", path.with_name("test_prompt_0.py")]
    else:
        command = [modules.command[0], "--test", path.with_name("prompt-0.test.ts")]
    return subprocess.run(command, capture_output=True, text=True)


def test_the_offline_test_passes_anywhere_and_notices_an_edit(modules, tmp_path_factory):
    source = tmp_path_factory.mktemp("project")
    for name in "ab":
        (source / f"{name}.png").write_bytes(PNG + name.encode())
    examples = [{"input": word, "output": word.upper()} for word in ("red apple", "blue sky")]
    layers = {
        "system": "Be brief.",
        "instruction": [{"examples": examples, "select": {"count": 1}}, {"history": "history"}],
        "current_desk": [{"image": "{{ shot }}.png"}],
    }
    cases = [
        {"input": "blue sky", "shot": "a", "history": '[{"user": "Hi"}]'},
        {"input": "{x}", "shot": "b", "history": HISTORIES[3]},
    ]
    project = project_of(layers, variables={"input": "apple", "shot": "a"}, cases=cases, models=["openai/gpt-4o"])
    path = modules.export(project, source, with_test=True)
    assert "Example selection does not run" in modules.dropped[0]
    assert "workbench.load" in modules.dropped[0]
    shutil.rmtree(source)
    assert run_its_test(modules, path).returncode == 0
    [outside] = modules.run([(path, "request", {"input": "x", "shot": "../secret", "history": []})])
    assert "is outside" in outside["raised"]
    path.write_text(path.read_text().replace("Be brief.", "Be long."))
    assert run_its_test(modules, path).returncode == 1


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"layers": {"system": "{% if %}"}}, "System, line 1"),
        ({"layers": {"system": "{{ a }}"}, "sources": {"a": {"file": "gone.txt"}}}, "gone.txt does not exist"),
        ({"layers": {"purpose": []}}, "The prompt is empty"),
        ({"params": {"extra": {"messages": []}}}, "“extra” replaces “messages”"),
        ({"layers": {"prefix": "{"}, "output_schema": {"type": "object"}}, "cannot be used together with a prefix"),
    ],
)
def test_a_prompt_that_cannot_be_sent_is_not_exported(modules, fields, cause):
    with pytest.raises(InputError, match=cause):
        modules.export(project_of(models=["openai/gpt-4o"], **fields))


def test_a_fragments_variables_are_taken_though_todays_values_do_not_reach_them(modules):
    (modules.folder / "tone.txt").write_text(
        "{% if vip %}Dear {% endif %}{% if late %}{% include 'a.txt' %}{% endif %}"
    )
    (modules.folder / "a.txt").write_text("{{ guest }} of {{ city }}{% if note %}: {{ note }}{% endif %}")
    layers = {"system": "{% for guest in guests %}{% include 'tone.txt' %}{% endfor %}."}
    variables = {"guests": ["Ann"], "late": False, "city": "Oslo"}
    project = project_of(layers, variables=variables, cases=[{"input": "Hi", "vip": True}], models=["openai/gpt-4o"])
    path, values = modules.export(project), {"input": "Hi", "vip": True, "late": True, "note": "soon"}
    [body] = modules.assert_same_requests([(path, project, values, None)])
    assert body["messages"][0]["content"] == "Dear Ann of Oslo: soon."
    assert "raised" in modules.run([(path, "request", values | {"guest": "Bo"})])[0]


def test_a_fragment_that_includes_a_variables_file_is_refused(modules):
    (modules.folder / "a.txt").write_text("{% set name = 'b.txt' %}{% include name %}")
    (modules.folder / "b.txt").write_text("B")
    with pytest.raises(LogicRefusedError, match="line 2"):
        modules.export(project_of({"system": "Go.\n{% include 'a.txt' %}"}, models=["openai/gpt-4o"]))


def test_a_picture_that_is_named_as_on_windows_is_found(modules):
    (modules.folder / "shots").mkdir()
    (modules.folder / "shots" / "a.png").write_bytes(PNG)
    layers = {"purpose": [{"image": "{{ shot }}"}, {"text": "What?"}]}
    project = project_of(layers, variables={"shot": "shots\\a.png"}, models=["openai/gpt-4o"])
    modules.assert_same_requests([(modules.export(project), project, {}, None)])
