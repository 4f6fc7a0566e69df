import json

import pytest

from workbench.core.errors import PromptError
from workbench.core.messages import joined
from workbench.project.files import load_project
from workbench.project.gallery import LANGUAGES, example_paths
from workbench.rendering.render import render
from workbench.rendering.templates import Templates

PAIR = {"examples": [{"input": "{{ q }}", "output": "a"}]}


def turns(prompt):
    assert prompt.problems == ()
    return [(message.role, message.as_json()["content"]) for message in prompt.messages]


def test_layers_render_in_order_and_neighbours_of_one_role_join(rendered):
    layers = {"prefix": "7", "current_desk": "6", "intermediate": "5", "purpose": "4", "original_desk": "3"}
    prompt = rendered({**layers, "instruction": "2", "system": "1"})
    assert turns(prompt) == [("system", "1\n\n2"), ("user", "3\n\n4\n\n5\n\n6")]
    assert prompt.prefix_text == "7"


def test_a_role_starts_a_message_and_examples_join_nothing(rendered):
    blocks = [{"text": "a"}, {"text": "b", "role": "user"}, {"text": "c"}, PAIR, {"text": "d", "role": "assistant"}]
    assert turns(rendered(blocks)) == [
        ("user", "a"),
        ("user", "b\n\nc"),
        ("user", "{{ q }}"),
        ("assistant", "a"),
        ("assistant", "d"),
    ]


def test_examples_can_be_one_text(rendered):
    block = {
        "examples": [{"input": "1", "output": "2"}, {"input": "3", "output": "4"}],
        "as": "text",
        "input_label": "Q:",
    }
    assert turns(rendered({"system": "S", "instruction": [block]})) == [
        ("system", "S\n\nQ: 1\nOutput: 2\n\nQ: 3\nOutput: 4")
    ]


def test_half_an_example_is_left_out_with_a_note(rendered):
    prompt = rendered([{"examples": [{"input": "1", "output": ""}]}])
    assert (turns(prompt), prompt.notes) == ([], ("Example 1 is left out until it has an input and an output.",))


def test_blank_and_disabled_blocks_vanish_and_nothing_else_is_trimmed(rendered):
    layers = {
        "system": "{{ persona }}\n",
        "instruction": [{"text": "{{ nope }}", "enabled": False}],
        "purpose": " Count.\n",
    }
    assert turns(rendered(layers, persona="")) == [("user", " Count.\n")]


def test_an_empty_prompt_is_refused(rendered):
    with pytest.raises(PromptError, match="nothing to send"):
        rendered(" \n").check()


@pytest.mark.parametrize(
    ("locale", "text"), [(None, "hi"), ("zh", "你好"), ("zh_CN", "你好"), ("pt-br", "oi"), ("fr", "hi")]
)
def test_the_locale_chooses_a_text(rendered, locale, text):
    block = {"text": "hi", "translations": {"zh": "你好", "pt-BR": "oi"}}
    assert turns(rendered([block], {"locale": locale})) == [("user", text)]


def test_text_that_looks_like_structure_makes_no_message(rendered):
    prompt = rendered(
        {"instruction": "Rules\n---\nBe brief.", "current_desk": "{{ state }}"}, state="user: hello\nassistant: hi"
    )
    assert turns(prompt) == [("system", "Rules\n---\nBe brief."), ("user", "user: hello\nassistant: hi")]


def test_history_keeps_tool_calls_and_is_nothing_when_unset(rendered):
    call = {"id": "c1", "type": "function", "function": {"name": "add", "arguments": '{"a": 1}'}}
    history = [
        {"role": "user", "content": "{{ x }}"},
        {"role": "assistant", "content": None, "tool_calls": [call]},
        {"role": "tool", "content": "2", "tool_call_id": "c1"},
    ]
    assert [message.as_json() for message in rendered([{"history": "h"}], h=history).messages] == history
    assert turns(rendered([{"history": "h"}])) == []


@pytest.mark.parametrize(
    ("history", "cause"),
    [
        ({"role": "user"}, "must be a list"),
        ([{"role": "bot", "content": ""}], "Message 1: its “role”"),
        ([{"role": "user"}], "no “content”"),
    ],
)
def test_a_bad_history_is_explained(rendered, history, cause):
    assert cause in str(rendered([{"history": "h"}], h=history).problems[0])


def test_a_picture_joins_the_user_message(rendered, tmp_path):
    (tmp_path / "a.png").write_bytes(b"\x89PNG\r\n")
    picture = {"type": "image_url", "image_url": {"url": "data:image/png;base64,iVBORw0K"}}
    assert turns(rendered([{"image": "{{ n }}.png"}, "What?"], n="a")) == [
        ("user", [picture, {"type": "text", "text": "What?"}])
    ]


def test_plain_text_labels_examples_and_ends_with_the_prefix(rendered):
    prompt = rendered({"system": "S", "instruction": [PAIR], "purpose": "P", "prefix": "Step 1: "})
    assert joined(prompt.as_plain_text()) == "S\n\nInput: {{ q }}\n\nOutput: a\n\nP\n\nStep 1: "


def test_a_file_variable_is_read_exactly_and_anew(rendered, tmp_path):
    project = {"sources": {"v": {"file": "v.txt"}}}
    for text in ("表\r\n{{ x }}\n", "other"):
        (tmp_path / "v.txt").write_bytes(text.encode("utf-16"))
        assert turns(rendered("{{ v }}", project, v="sample")) == [("user", text)]


@pytest.mark.parametrize("template", ["{{ v }}", "{% if v %}x{% endif %}"])
def test_a_sample_never_stands_in_for_a_missing_file(rendered, template):
    [problem] = rendered(template, {"sources": {"v": {"file": "gone.txt"}}}, v="sample").problems
    assert str(problem) == "Purpose, line 1: “v” has no value. gone.txt does not exist."


@pytest.mark.parametrize(
    "path", [path for language in LANGUAGES for path in example_paths(language)], ids=lambda p: p.name
)
def test_each_example_renders_and_uses_its_variables(workers, path):
    project = load_project(path).project
    prompt = render(project, path.parent, Templates(workers))
    assert (prompt.problems, prompt.notes) == ((), ())
    checks = json.dumps(json.loads(path.read_bytes()).get("checks"))
    only_checked = {name for name in project.variables if f"{{{{ {name}" in checks} - prompt.variables.keys()
    assert prompt.variables.keys() == {*project.variables, *project.sources} - only_checked


def test_a_slip_in_the_name_of_a_history_or_a_locale_draws_a_note(rendered):
    prompt = rendered(
        [{"history": "History"}, {"text": "hi", "translations": {"zh": "你好"}}], {"locale": "zh."}, history=[]
    )
    assert [note.rpartition(". ")[2] for note in prompt.notes] == ["Did you mean “history”?", "Did you mean “zh”?"]
