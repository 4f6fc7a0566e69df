"""Any project comes back from its file as it was."""

import json

import jsonschema
from hypothesis import given, settings
from pydantic import BaseModel

from tests.support import strategies
from tests.support.effort import times
from workbench.core.params import Params
from workbench.project.cases import CaseFile
from workbench.project.files import load_project, save_project
from workbench.project.json_schema import project_schema

SCHEMA = jsonschema.Draft202012Validator(project_schema())


def exactly(value):
    """Every field, without the encoder under test, and in a form that tells 1 from 1.0 and true."""
    if isinstance(value, Params):
        return exactly(value.given())
    if isinstance(value, CaseFile) and value == CaseFile(file=value.file):
        return exactly(value.file)
    if isinstance(value, BaseModel):
        return [exactly(value.__dict__), exactly(value.model_extra or {})]
    if isinstance(value, dict):
        return {key: exactly(item) for key, item in value.items()}
    return [exactly(item) for item in value] if isinstance(value, list | tuple) else repr(value)


@settings(max_examples=times(60, thorough=500))
@given(strategies.projects)
def test_a_project_is_loaded_as_it_was_saved_and_a_second_save_changes_no_byte(tmp_path_factory, project):
    path = tmp_path_factory.mktemp("saved") / "project.json"
    save_project(project, path, replacing=None)
    first, loaded = path.read_bytes(), load_project(path)
    assert exactly(loaded.project) == exactly(project)
    save_project(loaded.project, path, replacing=loaded.version)
    assert path.read_bytes() == first
    SCHEMA.validate(json.loads(first))
