import difflib
import json
from pathlib import Path

import jsonschema
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.projects import project_of
from workbench.core.errors import FileError, ProjectError
from workbench.core.layers import LAYERS
from workbench.project import edits
from workbench.project.encode import encode
from workbench.project.files import ChangedOnDiskError, load_project, parse_project, project_text, save_project
from workbench.project.gallery import LANGUAGES, example_paths
from workbench.project.json_schema import project_schema
from workbench.project.variants import apply_variant

SAMPLE = Path(__file__).parent / "samples" / "format-1.json"
EXAMPLES = [path for language in LANGUAGES for path in example_paths(language)]


@pytest.mark.parametrize(
    "path", [*sorted(SAMPLE.parent.glob("*.json")), *EXAMPLES], ids=lambda path: f"{path.parent.name}/{path.name}"
)
def test_a_saved_project_opens_whole_and_fits_the_schema(path):
    loaded = load_project(path)
    assert loaded.warnings == ()
    assert project_text(loaded.project) == path.read_text(encoding="utf-8")
    jsonschema.validate(json.loads(path.read_bytes()), project_schema())


def test_the_published_schema_is_current():
    published = Path(__file__).parents[2] / "docs" / "project.schema.json"
    assert json.loads(published.read_bytes()) == project_schema()


@pytest.mark.parametrize(
    "fields",
    [
        {"layers": {"sytem": ""}},
        {"params": {"temperature": 3}},
        {"params": {"temp": 1}},
        {"format": 2},
        {"layers": {"system": [{}]}},
    ],
)
def test_the_schema_refuses_what_the_program_refuses(fields):
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate({"format": 1, "layers": {}, **fields}, project_schema())


def test_one_edit_changes_only_its_own_lines():
    project = load_project(SAMPLE).project
    edited = edits.replace_block(project, project.find("rules")[1].with_text("Be kind.\nName the {shelf}.", None))
    lines = difflib.ndiff(project_text(project).splitlines(), project_text(edited).splitlines())
    assert [line.split(None, 1) for line in lines if line[0] in "+-"] == [["-", '"Be brief.",'], ["+", '"Be kind.",']]


def test_only_what_is_edited_gains_an_id_and_keeps_its_key():
    project = project_of({"system": "a", "prefix": "b"})
    block = project.blocks("system")[0]
    saved = encode(edits.replace_block(project, block.with_text("c", None)))
    assert saved["layers"] == {"system": [{"id": block.key, "text": "c"}], "prefix": "b"}
    assert len(saved["id"]) == 6


def test_removing_the_default_purpose_is_remembered():
    project = project_of()
    emptied = edits.remove_block(project, project.blocks("purpose")[0].key)
    assert parse_project(project_text(emptied), "p")[0].blocks("purpose") == ()


def test_long_layer_names_and_short_forms_are_read():
    project = project_of({"system_prompt": ["a", "b"], "prefix_prompt": [{"text": "c"}, "d"]}, params={"stop": "END"})
    assert encode(project)["layers"] == {"system": ["a", "b"], "prefix": [{"text": "c"}, {"text": "d"}]}
    assert project.params.stop == ["END"]


def test_unknown_fields_survive_and_draw_a_warning():
    text = '{"format": 1,\n"varibles": {"a": 1},\n"layers": {"system": [\n{"text": "", "enabld": false}]}}'
    project, warnings = parse_project(text, "p.json")
    assert warnings == [
        "p.json, line 2: varibles: This field is unknown; it is kept but not used. Did you mean “variables”?",
        "p.json, line 4: layers.system[0].enabld: This field is unknown; it is kept but not used. "
        "Did you mean “enabled”?",
    ]
    assert json.loads(project_text(project)) == json.loads(text)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "p.json: It is empty."),
        ("[1]", "This is not a project"),
        ('{"format": 1,\n "layers": {"system": "a', "line 2, column 23: it ends too early"),
        ('{"format": 1, "layers": {},\n}', "no comma before a closing bracket"),
        ('{"format": 1,\n// note\n"layers": {}}', "line 2, column 1: JSON allows no comments"),
        ('{"format": 1,\n<<<<<<< HEAD\n"layers": {}}', "Line 2 starts an unresolved merge conflict"),
        ('{"format": 1, "layers": {"system": "a", "system": "b"}}', "“system” occurs twice"),
        ('{"format": 1, "layers": {}, "variables": {"a": NaN}}', "NaN is not a number"),
        ('{"format": 1, "layers": {}, "variables": ' + "[" * 5000 + "]" * 5000 + "}", "nested more than 100"),
        ('{"format": 2, "other": 1}', "It has format 2, but this version reads format 1"),
        ('{"format": 1, "layers": {"\\ud800": ""}}', "half of a character"),
        ('{"layers": {}}', "format: This is required"),
        ('{"format": 1, "layers": {"sytem": ""}}', "“sytem” is not a layer. Did you mean “system”?"),
        ('{"format": 1, "layers": {"system": "", "system_prompt": ""}}', "under both of its names"),
        ('{"format": 1, "layers": {"system": 3}}', "layers.system: A layer must be a text or a list of blocks"),
        ('{"format": 1, "layers": {"system": [{"txt": ""}]}}', "layers.system[0]: A block needs exactly one of"),
        ('{"format": 1, "layers": {"system": [{"text": "", "engine": "x"}]}}', 'layers.system[0].engine: "x" is not'),
        ('{"format": 1, "layers": {"prefix": [{"history": "h"}]}}', "only text blocks"),
        ('{"format": 1, "layers": {"system": [{"id": "a", "text": ""}, {"id": "a", "text": ""}]}}', "the id “a”"),
        (
            '{"format": 1, "layers": {},\n"params": {\n"temperature": 3}}',
            "line 3: params.temperature: 3 is not allowed; the most is 2",
        ),
        ('{"format": 1, "layers": {}, "params": {"temperature": true}}', "it must be a number"),
        ('{"format": 1, "layers": {}, "params": {"max_token": 5}}', "not a parameter. Did you mean “max_tokens”?"),
        ('{"format": 1, "layers": {}, "params": {"response_format": {}}}', "prefix layer"),
        ('{"format": 1, "layers": {}, "params": {"extra": {"response_format": {}}}}', "prefix layer"),
        ('{"format": 1, "layers": {}, "models": ["gpt"]}', "models[0].model: “gpt” is not a model"),
        ('{"format": 1, "layers": {}, "sources": {"a": {}}}', "sources.a: A source needs"),
    ],
    ids=lambda text: text[:70],
)
def test_a_bad_file_is_refused_with_place_and_cause(text, message):
    with pytest.raises(ProjectError) as refusal:
        parse_project(text, "p.json")
    assert message in refusal.value.message
    assert refusal.value.message.startswith("p.json")


_TEXTS = st.text(st.characters() | st.sampled_from("\n\r\u2028\ud83d"), max_size=12)
_BLOCKS = st.one_of(
    st.fixed_dictionaries(
        {"text": _TEXTS}, optional={"enabled": st.booleans(), "translations": st.fixed_dictionaries({"zh": _TEXTS})}
    ),
    st.fixed_dictionaries(
        {"examples": st.lists(st.fixed_dictionaries({"input": _TEXTS, "output": _TEXTS}), max_size=2)}
    ),
)


@given(st.dictionaries(st.sampled_from(LAYERS[:-1]), st.lists(_BLOCKS, max_size=3)), _TEXTS)
def test_any_text_survives_saving(tmp_path_factory, layers, value):
    project, path = project_of(layers, variables={"v": value}), tmp_path_factory.mktemp("p") / "p.json"
    save_project(project, path, replacing=None)
    assert load_project(path).project.model_dump(warnings=False) == project.model_dump(warnings=False)


def test_a_save_never_replaces_a_version_that_it_has_not_seen(tmp_path):
    path = tmp_path / "p.json"
    version = save_project(project_of(), path, replacing=None)
    path.write_text("theirs")
    with pytest.raises(ChangedOnDiskError):
        save_project(project_of(), path, replacing=version)
    assert path.read_text() == "theirs"


def test_a_file_with_windows_line_ends_keeps_them(tmp_path):
    path, crlf = tmp_path / "p.json", SAMPLE.read_text(encoding="utf-8").replace("\n", "\r\n").encode()
    path.write_bytes(crlf)
    loaded = load_project(path)
    save_project(loaded.project, path, replacing=loaded.version)
    assert path.read_bytes() == crlf


def test_a_project_can_save_without_its_session():
    project = edits.update(load_project(SAMPLE).project, save_session=False)
    assert "session" not in json.loads(project_text(project))


def test_a_variant_overrides_only_what_it_names():
    terse = apply_variant(load_project(SAMPLE).project, "terse")
    rules = terse.find("rules")[1]
    assert (terse.blocks("system"), rules.text, rules.role) == ((), "One word.", "user")
    assert (terse.params.temperature, terse.params.max_tokens) == (0, 5)
    with pytest.raises(ProjectError, match="Did you mean “terse”"):
        apply_variant(load_project(SAMPLE).project, "ters")


def test_whole_numbers_may_be_written_with_a_point():
    project = project_of(format=1.0, params={"max_tokens": 256.0, "seed": 0.0, "temperature": 1.0})
    assert json.dumps(encode(project)["params"]) == '{"temperature": 1, "max_tokens": 256, "seed": 0}'


def test_a_project_that_would_not_open_again_is_not_saved(tmp_path):
    with pytest.raises(FileError, match="could not be opened again"):
        save_project(edits.set_variable(project_of(), "a", float("nan")), tmp_path / "p.json", replacing=None)
    assert list(tmp_path.iterdir()) == []
