import json
from contextlib import closing
from itertools import count
from textwrap import dedent

import pytest

from workbench.exchange.imports.conversion import convert_file
from workbench.exchange.imports.reading import save_imported
from workbench.project.files import load_project
from workbench.project.variants import apply_variant
from workbench.rendering.render import render
from workbench.rendering.templates import Templates
from workbench.rendering.workers import RenderWorkers


@pytest.fixture(scope="package")
def workers():
    with closing(RenderWorkers()) as made:
        yield made


@pytest.fixture
def beside(tmp_path):
    """Writes a file into the folder from which a test imports."""

    def write(name, content):
        path = tmp_path / "source" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        text = dedent(content).removeprefix("\n") if isinstance(content, str) else content
        path.write_bytes(
            text if isinstance(text, bytes) else (text if isinstance(text, str) else json.dumps(text)).encode()
        )
        return path

    return write


@pytest.fixture
def imported(beside):
    return lambda name, content: convert_file(beside(name, content))


@pytest.fixture
def saved(tmp_path):
    """The project's JSON, once it is saved in a folder of its own."""
    numbers = count()

    def save(result):
        save.path = tmp_path / f"saved-{next(numbers)}" / "project.json"
        save_imported(result, save.path)
        return json.loads(save.path.read_text(encoding="utf-8"))

    return save


@pytest.fixture
def sent(workers, saved):
    """What the saved project renders, as pairs of role and content. The prefix comes last."""

    def messages(result, variant=None, /, **values):
        saved(result)
        project = apply_variant(load_project(saved.path).project, variant)
        prompt = render(project, saved.path.parent, Templates(workers), values)
        prompt.check()
        pairs = [(message.role, message.as_json()["content"]) for message in prompt.messages]
        return pairs + ([("prefix", prompt.prefix_text)] if prompt.prefix else [])

    return messages
