"""What is saved opens again. What would not is refused, and the file and the draft keep all."""

import json
from pathlib import Path

import pytest

from tests.limits.inputs import MB, nested, row
from tests.support.projects import project_of
from workbench.core.errors import FileError
from workbench.project.attachments import adopt_bytes
from workbench.project.drafts import Draft, DraftSlot
from workbench.project.encode import encode
from workbench.project.files import load_project, save_project
from workbench.project.schema import Project

CHECK = {"type": "is-json"}


def named(count, value):
    return {f"n{number}": value for number in range(count)}


def answered(size):
    return {
        "columns": [{"model": "a/b", "answers": [{"id": "1", "model": "a/b", "finish": "stop", "text": "a" * size}]}]
    }


@pytest.mark.parametrize(
    ("fields", "most", "cause"),
    [
        row("variables", lambda n: {"variables": named(n, 0)}, 10_000, "variables: It has 10,001 entries"),
        row("blocks", lambda n: {"layers": {"system": [{"text": "a"}] * n}}, 1000, "layers.system: It has 1,001"),
        row(
            "a variant's blocks",
            lambda n: {"variants": {"a": {"layers": {"system": [{"text": "a"}] * n}}}},
            1000,
            "variants.a.layers.system: It has 1,001",
        ),
        row("variants", lambda n: {"variants": named(n, {})}, 200, "variants: It has 201"),
        row("models", lambda n: {"models": ["a/b"] * n}, 200, "models: It has 201"),
        row("checks", lambda n: {"checks": [CHECK] * n}, 1000, "checks: It has 1,001"),
        row("tools", lambda n: {"tools": [{"name": name} for name in named(n, 0)]}, 1000, "tools: It has 1,001"),
        row("sources", lambda n: {"sources": named(n, {"file": "a"})}, 1000, "sources: It has 1,001"),
        row("columns", lambda n: {"cases": {"file": "a", "more": [named(n, "a")]}}, 1000, "limit of 1,000 columns"),
        row("depth", lambda n: {"variables": {"a": json.loads(nested(n))}}, 98, "more than 100 levels"),
        row("answers", lambda n: {"session": answered(n * MB)}, 31, "limit of 32 MB.*without its session"),
        row("values", lambda n: {"variables": {"a": "a" * n * MB}}, 31, "32 MB.*into files", slow=True),
        row("cases", lambda n: {"cases": [{"a": "a" * MB}] * n}, 31, "32 MB.*linked file", slow=True),
    ],
)
def test_a_project_is_saved_up_to_a_limit_and_not_past_it(fields, most, cause):
    full, beyond = (Project.model_validate({"format": 1, "layers": {}, **fields(n)}) for n in (most, most + 1))
    path = Path("p.json")
    version = save_project(full, path, replacing=None)
    with pytest.raises(FileError, match=f"p.json was not saved.*{cause}"):
        save_project(beyond, path, replacing=version)
    assert encode(load_project(path).project) == encode(full)
    slot = DraftSlot.create(Path("drafts"))
    slot.write(Draft(beyond, path, version))
    assert encode(slot.read().project) == encode(beyond)
    slot.discard()


def test_a_text_of_many_lines_is_one_block():
    assert len(project_of({"system": ["line"] * 5000}).blocks("system")) == 1


def test_a_file_that_could_not_be_read_again_is_not_brought_in(tmp_path):
    with pytest.raises(FileError, match=r"a\.png is larger than the limit of 32 MB"):
        adopt_bytes(tmp_path, "a.png", bytes(32 * MB + 1))
    assert list(tmp_path.iterdir()) == []
