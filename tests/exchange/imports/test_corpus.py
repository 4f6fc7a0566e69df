"""Other people's files, against what each format's own loader made of them."""

import json

import pytest

from tests.support.projects import corpus
from workbench.exchange.imports.conversion import convert_file

ROOT = corpus("prompts")
FORMATS = {"prompty-v1": "prompty", "prompty-v2": "prompty", "github-models": "github", "ollama": "modelfile"}
FORMATS["openai-batch"] = "batch"
COMPANIONS = ("chat.json", "context.json", "prompt.json")
WITH_LOSSES = {"recipe": ("Recipe", "list"), "multi-msg": ("videoUrl", "summary"), "search-bar-filter": ("labels",)}

pytestmark = pytest.mark.skipif(ROOT is None, reason="WORKBENCH_CORPUS is not set")


def samples(*, expected):
    files = sorted(ROOT.glob("*/**/*.*")) if ROOT else []
    return [
        pytest.param(path, id=path.relative_to(ROOT).as_posix())
        for path in files
        if not path.name.endswith((".txt", ".csv", ".expected.json", ".quirk.json")) and path.name not in COMPANIONS
        if expectation_of(path).exists() == expected
    ]


def expectation_of(path):
    return path.with_name(path.name.partition(".")[0] + ".expected.json")


def imported_as_its_folder_says(path):
    result, folder = convert_file(path), path.relative_to(ROOT).parts[0]
    assert result.format == FORMATS.get(folder, folder)
    return result


@pytest.mark.parametrize("path", samples(expected=True))
def test_a_sample_renders_what_its_own_loader_did(path, sent):
    result, expected = imported_as_its_folder_says(path), json.loads(expectation_of(path).read_bytes())
    values = {name: value for name, value in expected["variables"].items() if not str(value).startswith("file://")}
    wanted = [(message["role"], message["content"].strip()) for message in expected["messages"]]
    if result.format == "modelfile":
        values, wanted = {"input": "Hello"}, [*wanted, ("user", "Hello")]
    assert [(role.replace("prefix", "assistant"), text.strip()) for role, text in sent(result, **values)] == wanted


@pytest.mark.parametrize("path", samples(expected=False))
def test_the_other_samples_import_and_list_their_losses(path, saved):
    result = imported_as_its_folder_says(path)
    assert any(saved(result)["layers"].values())
    for word in WITH_LOSSES.get(path.name.partition(".")[0], ()):
        assert word in " ".join(result.dropped)
