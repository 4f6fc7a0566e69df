"""Imports as the command and the window make them: in a process, which no file can keep for long."""

import json
import os
import time

import pytest

from tests.support.capped import needs_caps, refusal
from tests.support.projects import KEY
from workbench.core.errors import InputError
from workbench.core.files import MAX_FILE_BYTES
from workbench.exchange.imports import reading
from workbench.exchange.imports.conversion import convert_file
from workbench.exchange.imports.reading import import_file, import_text
from workbench.project.files import project_text

ALIASES = "a0: &a0 [ha]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(30))
DEEP = 100_000
LONG = 300_000
# Each set of assertions holds the next one twice.
ASSERTION_SETS = {
    "prompts": ["Hi"],
    "assertionTemplates": {str(n): {"type": "assert-set", "assert": [{"$ref": str(n + 1)}] * 2} for n in range(60)},
    "tests": [{"assert": [{"$ref": "0"}]}],
}


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.yaml", f"prompts: [Hi]\n{ALIASES}", "aliases repeat more than the limit of 32 MB"),
        ("a.prompty", f"---\n{ALIASES}---\nHi", "aliases repeat more than the limit of 32 MB"),
        ("a.json", '{"messages": ' + "[" * DEEP + "]" * DEEP + "}", "nested more than 90"),
        ("a.jsonl", '{"prompt": "a"}\n{"prompt": ' + "[" * DEEP + "]" * DEEP + "}", "nested more than 90"),
        ("a.yaml", "prompts: " + "[" * DEEP + "]" * DEEP, "nested more than 90|nesting depth"),
        ("a.sh", "curl -d '" + "[" * DEEP + "]" * DEEP + "'", "nested more than 90"),
        ("a.txt", "messages = [{'role': " + "[" * DEEP + "]" * DEEP + "}]", "not plain values"),
        ("a.prompty", "{{ " + "(" * DEEP + ")" * DEEP + " }}", "nested too deeply"),
        ("a.prompty", "{% if a %}" * 5000 + "{% endif %}" * 5000, "nested too deeply"),
        ("a.prompt", "{{#a}}" * 5000 + "{{/a}}" * 5000, "nested more than 50"),
    ],
    ids=lambda value: value[:20],
)
def test_aliases_and_nesting_are_refused_before_any_limit_on_time_or_memory(name, content, cause, imported):
    with pytest.raises(InputError, match=cause):
        imported(name, content)


def test_the_process_gives_all_that_the_conversion_gives(beside):
    beside("dot.png", b"\x89PNG\r\n\x1a\n and so on")
    path = beside("字.json", {"purpose_prompt": [{"image": "dot.png"}, {"text": "a\r\n\ud83d"}], "colour": "red"})
    ours, direct = import_file(path), convert_file(path)
    assert project_text(ours.project) == project_text(direct.project)
    assert (ours.format, ours.dropped, ours.files) == (direct.format, direct.dropped, direct.files)
    assert ours.dropped and ours.files


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.json", json.dumps({"prompts": ["{% set a = 1 %}" * 50 + "Hi"], "tests": []})),
        ("a.txt", "---\n" + " " * LONG + "Hi"),
        ("a.txt", "[{" + '\\"' * LONG),
        ("a.prompty", " " * LONG + "Hi"),
        ("a.prompt", "{{a" + " " * LONG + "b}}Hi"),
        ("a.prompt", "{{a " + "[" * LONG + "}}Hi"),
    ],
    ids=lambda value: value[:20],
)
def test_a_run_of_one_thing_does_not_stall_a_pattern(name, content, imported):
    started = time.process_time()
    assert imported(name, content).project.layers
    assert time.process_time() - started < reading.TIME_LIMIT_SECONDS / 3


def test_too_much_text_is_refused(beside):
    with pytest.raises(InputError, match="larger than the limit of 32 MB"):
        import_text("a" * (MAX_FILE_BYTES + 1))
    with pytest.raises(InputError, match="larger than the limit of 32 MB"):
        convert_file(beside("a.txt", b"a" * (MAX_FILE_BYTES + 1)))


def test_an_import_that_would_not_end_is_stopped(monkeypatch):
    monkeypatch.setattr(reading, "TIME_LIMIT_SECONDS", 0.2)
    with pytest.raises(InputError, match=r"^The text: Importing it takes longer than the limit of 0\.2 seconds"):
        import_text(json.dumps(ASSERTION_SETS))


@needs_caps
def test_a_small_file_that_stands_for_gigabytes_is_stopped(beside, monkeypatch):
    monkeypatch.setattr(reading, "MEMORY_LIMIT_BYTES", 200 << 20)
    beside("large.txt", "a" * 8_000_000)
    path = beside("a.prompty", f"---\nsample: {{a: {json.dumps(['${file:large.txt}'] * 300)}}}\n---\nHi")
    with pytest.raises(InputError, match="Importing it takes more than the limit of 200 MB of memory"):
        import_file(path)


@needs_caps
def test_the_command_refuses_within_a_cap_and_writes_nothing(beside, tmp_path):
    path = beside("a.yaml", f"prompts: [Hi]\n{ALIASES}")
    assert "aliases repeat" in refusal("import", path, "--out", tmp_path / "p.json", megabytes=512, seconds=10)
    assert not (tmp_path / "p.json").exists()


def test_a_project_that_could_not_be_saved_is_not_imported():
    examples = {"examples": [{}] * 40, "example_prompt": {"template": "\x01" * 150_000}}  # six bytes each in JSON
    with pytest.raises(InputError, match="Its project would be larger than the limit of 32 MB"):
        import_text(json.dumps({"_type": "few_shot", **examples}))


@pytest.fixture
def detecting(tmp_path, monkeypatch):
    """Plants a fault in the process."""

    def plant(statement):
        code = f"import os, workbench.exchange.imports.detection as module\ndef detect(text, *_): {statement}\n"
        (tmp_path / "sitecustomize.py").write_text(code + "module.detect = detect")
        monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)

    return plant


def test_a_fault_in_the_process_is_logged_with_its_place_but_not_its_words(detecting, caplog):
    detecting("raise KeyError(text)")
    with pytest.raises(RuntimeError, match=r"^KeyError in the import's process$"):
        import_text(KEY)
    assert "in detect" in caplog.text and KEY not in caplog.text


def test_a_process_that_dies_is_a_refusal(detecting):
    detecting("os._exit(1)")
    with pytest.raises(InputError, match="ended unexpectedly"):
        import_text("Hi")
