"""Each field of the project file has a sample, keeps its meaning, and is in the manual."""

import json
import math
import re
from pathlib import Path

from pydantic import BaseModel

from tests.project.fields import schema_fields
from workbench.project.files import load_project

HERE = Path(__file__).parent


def given_fields(value):
    if isinstance(value, BaseModel):
        for name in value.model_fields_set & type(value).model_fields.keys():
            yield f"{type(value).__name__}.{type(value).model_fields[name].alias or name}"
            yield from given_fields(getattr(value, name))
    elif isinstance(value, dict | tuple):
        for member in value.values() if isinstance(value, dict) else value:
            yield from given_fields(member)


def test_each_field_is_in_a_sample():
    """test_format.py opens the samples, and saves them again unchanged."""
    given = {name for path in HERE.glob("samples/*.json") for name in given_fields(load_project(path).project)}
    assert schema_fields().keys() - given == set()


def test_no_field_of_format_1_is_gone_or_stricter_or_has_another_default():
    """A file leaves out what is the default, so another default would change what old files mean."""
    frozen, today = json.loads((HERE / "format-1-fields.json").read_bytes()), schema_fields()

    def still_holds(old, new):
        return (
            all(new.get(rule) == old.get(rule) for rule in ("default", "required", "pattern"))
            and set(old.get("enum", ())) <= set(new.get("enum", ()))
            and new.get("maximum", math.inf) >= old.get("maximum", math.inf)
            and all(
                new.get(rule, -math.inf) <= old.get(rule, -math.inf)
                for rule in ("minimum", "exclusiveMinimum", "minLength", "minItems")
            )
        )

    assert [name for name, old in frozen.items() if name not in today or not still_holds(old, today[name])] == []
    parts = {name.partition(".")[0] for name in frozen}
    added = {name: field for name, field in today.items() if name not in frozen and name.partition(".")[0] in parts}
    assert [name for name, field in added.items() if field.get("required")] == []


SECTIONS = {
    "Fields": "Project Source Silence",
    "Blocks": "TextBlock ExamplesBlock HistoryBlock ImageBlock Example Selection",
    "Parameters": "Params",
    "Models": "ModelEntry",
    "Variants": "Variant",
    "Cases": "CaseFile",
    "Checks": "Check RegexPart FilePart",
    "Tools": "Tool Row McpServer Agent Wording",
    "Desk and memory": "DeskRules Memory",
    "Session": "Session Column Ruling Desk Origin Round Link Step ToolUse CarriedData Remembered "
    "Answer CalledTool TokenUsage Failure Timing Token",
}


def test_the_manual_names_each_field_in_the_section_on_its_part():
    page = (HERE.parents[1] / "docs/project-file.md").read_text(encoding="utf-8")
    sections = dict(section.split("\n", 1) for section in page.split("\n## "))
    named = {
        f"{part}.{word}"
        for title, parts in SECTIONS.items()
        for code in re.findall(r"`([^`\n]+)`", sections[title])
        for word in re.findall(r"[\w$]+", code)
        for part in parts.split()
    }
    assert sorted(schema_fields().keys() - named) == []
