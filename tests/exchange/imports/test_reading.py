"""What holds for every format: encodings, errors and saving."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from jinja2 import Environment

from workbench.core.errors import InputError
from workbench.exchange.imports.conversion import convert_text
from workbench.exchange.imports.reading import save_imported
from workbench.exchange.imports.template import Template, printing
from workbench.project.files import project_text

PNG = b"\x89PNG\r\n\x1a\n and so on"
CLEAN = {
    "a.prompty": "---\nname: Café\n---\nsystem:\nOne\ntwo\nuser:\n{{q}}\n",
    "a.prompt": '---\nmodel: openai/gpt-4o\n---\n{{role "user"}}\nCafé\n{{#if a}}\nb\n{{/if}}\n',
    "Modelfile": 'FROM phi4\nSYSTEM """\nCafé\ntwo\n"""\n',
    "a.yaml": "system: |\n  Café\n  two\n",
    "a.jsonl": '{"body": {"prompt": "Café"}}\n{"body": {"prompt": "b"}}\n',
    "a.sh": 'curl localhost:11434/api/generate \\\n -d \'{"prompt":\n"Café"}\'\n',
    "a.md": "Café\ntwo\n",
}


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
@pytest.mark.parametrize("name", CLEAN)
def test_files_as_windows_saves_them(name, encoding, imported):
    clean, windows = imported(name, CLEAN[name]), imported(name, CLEAN[name].replace("\n", "\r\n").encode(encoding))
    assert (project_text(windows.project), windows.dropped) == (project_text(clean.project), clean.dropped)


def test_a_carriage_return_among_plain_line_ends_is_not_changed_in_silence(imported):
    result = imported("a.prompt", b"---\nname: a\n---\nOne\r\ntwo\n")
    assert result.dropped == ("Its line ends were mixed, and are now all LF.",)


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.txt", " \n", "It is empty"),
        ("a.json", '{"format": 1, "layers": {}}', "Open it instead"),
        ("a.json", '{"messages": [\n{"role": "user",}]}', "line 2, column .*no comma"),
        ("a.json", '{"colour": "red"}', "no format that can be imported"),
        ("a.csv", "a,b\n1,2", "no format that can be imported"),
        ("a.png", PNG + b"\0" * 99, "not text"),
        ("a.json", '{"messages": []}', "no messages"),
        ("a.json", '{"messages": "Hi"}', "“messages” must be a list"),
        ("a.json", '[{"role": "user"}, {"role": "robot"}]', "Message 2: .*“robot”"),
        ("a.json", '{"system_prompt": [{"txet": "a"}]}', "Did you mean “text”"),
        ("a.jsonl", '{"body": {"prompt": "a"}}\n\n{"body": }', "line 3"),
        ("a.yaml", "prompts:\n  - a\n b: c", "line 3: Not valid YAML"),
        ("a.yaml", "system: !!python/object/apply:os.getcwd []", "line 1: The tag"),
        ("a.yaml", "prompts: [file://gone.txt]\ntests: []", "gone.txt does not exist"),
        ("a.yaml", "_type: prompt\ntemplate: '{\"a\": 1}'", "braces twice"),
        ("a.prompty", "---\nname: a\nuser:\nHi", "line 1 has no closing"),
        ("a.prompty", "---\nname: a\nname: b\n---\nHi", "line 3: The key “name” occurs twice"),
        ("a.prompty", "---\nname: a\n---\nuser:\n\n{{ a b }}", "not valid in line 6"),
        ("a.prompt", "---\nname: a\n---\n\n{{#if a}}\nb", "“#if” in line 5 is never closed"),
        ("Modelfile", "FROM a\nRUN b", "Line 2 starts with “RUN”"),
        ("Modelfile", 'FROM a\nSYSTEM """b', "line 2 is never closed"),
        ("a.sh", "curl https://a.invalid", "no body"),
        ("a.sh", "curl https://a.invalid \\\n -d '{", "line 2 is never closed"),
        ("a.sh", "curl https://a.invalid -d @../body.json", "outside the imported file's folder"),
    ],
)
def test_an_error_names_the_file_and_the_cause(name, content, cause, imported):
    with pytest.raises(InputError, match=f"^{name}.*{cause}"):
        imported(name, content)


@settings(max_examples=150)
@given(st.lists(st.text("{}%# a", max_size=6), min_size=2, max_size=3))
def test_text_never_becomes_syntax(texts):
    pieces = [piece for text in texts for piece in (printing("x"), text)][1:]
    assert Environment().from_string(Template.of(*pieces).source).render(x="X") == "X".join(texts)


def test_a_picture_that_cannot_start_its_own_message_draws_a_note(imported, beside):
    beside("dot.png", PNG)
    messages = [{"role": "user", "content": "Hi"}, {"role": "user", "content": [{"image_url": "dot.png"}]}]
    assert "is joined to the user's message before it" in imported("a.json", messages).dropped[0]
    assert imported("a.json", messages[::-1]).dropped == ()


def test_saving_overwrites_nothing(imported, beside, tmp_path):
    beside("dot.png", PNG)
    result = imported("a.json", {"purpose_prompt": [{"image": "dot.png"}]})
    (tmp_path / "dot.png").write_bytes(b"another")
    with pytest.raises(InputError, match="a different file of that name"):
        save_imported(result, tmp_path / "p.json")
    assert (tmp_path / "dot.png").read_bytes() == b"another" and not (tmp_path / "p.json").exists()
    version = save_imported(result, path := tmp_path / "new" / "p.json")
    with pytest.raises(InputError, match="already exists"):
        save_imported(convert_text("Other"), path)
    save_imported(convert_text("Other"), path, replacing=version)
    assert json.loads(path.read_bytes())["layers"] == {"system": "Other"}
