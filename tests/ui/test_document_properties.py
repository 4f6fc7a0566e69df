"""Random edits through the real document: variants stay apart, and undo and redo retrace every step."""

from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support import strategies
from tests.support.effort import times
from tests.support.projects import project_of
from workbench.cases.case import Case
from workbench.core.errors import InputError
from workbench.core.jsontext import format_json
from workbench.core.layers import LAYERS
from workbench.project import case_edits, edits, overrides
from workbench.project.blocks import Example, ExamplesBlock, TextBlock
from workbench.project.cases import CaseFile, typed_cases
from workbench.project.encode import encode
from workbench.project.files import parse_project, project_text
from workbench.project.schema import MAIN_VARIANT, Source
from workbench.project.variants import apply_variant, block_reader
from workbench.ui.projects.document import Document, Place

LAYER = st.sampled_from(LAYERS)
TEXTS = strategies.texts
COLUMN_NAMES = st.sampled_from(["input", "Note", "__id", "__tags", "__nothing", " "])


def prompt_of(project):
    """All that decides what is sent."""
    blocks = [
        (layer, sorted((name, value) for name, value in encode(block).items() if name != "id"))
        for layer, block in project.all_blocks()
        if block.enabled
    ]
    params = {name: value for name, value in project.params.given().items() if value is not None}
    return format_json([blocks, params, encode(project.tools), project.output_schema or None], None)


def prompts_of(stored):
    return {name: prompt_of(apply_variant(stored, name)) for name in (MAIN_VARIANT, *stored.variants)}


def one_of(draw, items):
    """By its place, as keys differ from run to run."""
    items = list(items)
    if not items:
        raise InputError("There is nothing to edit.")
    return items[draw(st.integers(0, len(items) - 1))]


def some_block(draw, project, kind=object):
    return one_of(draw, (block for _, block in project.all_blocks() if isinstance(block, kind)))


def with_field(draw, block):
    name = draw(st.sampled_from(list(strategies.TEXT_FIELDS)))
    return block.edited(**{name: draw(strategies.TEXT_FIELDS[name])})


def with_some_param(draw, params):
    name = draw(st.sampled_from(list(strategies.PARAMETERS)))
    return edits.with_param(params, name, draw(strategies.PARAMETERS[name]))


def with_cell(draw, block):
    return block.with_cell(draw(st.integers(0, len(block.examples))), one_of(draw, ["input", "output"]), draw(TEXTS))


def some_case(draw, project):
    return one_of(draw, range(len(typed_cases(project.cases))))


PROMPT_EDITS = {
    "type": lambda d, p: edits.replace_block(p, some_block(d, p, TextBlock).with_text(d(TEXTS), p.locale)),
    "set a block's field": lambda d, p: edits.replace_block(p, with_field(d, some_block(d, p, TextBlock))),
    "switch a block": lambda d, p: edits.replace_block(p, (each := some_block(d, p)).edited(enabled=not each.enabled)),
    "add a block": lambda d, p: edits.insert_block(p, d(LAYER), block_reader().validate_python(d(strategies.blocks))),
    "copy a block": lambda d, p: edits.insert_block(p, d(LAYER), some_block(d, p).duplicated(), 0),
    "move a block": lambda d, p: edits.move_block(p, some_block(d, p).key, d(LAYER), d(st.integers(0, 2))),
    "remove a block": lambda d, p: edits.remove_block(p, some_block(d, p).key),
    "add an example": lambda d, p: edits.add_example(p, Example(input=d(TEXTS), output=d(TEXTS)))[0],
    "edit an example": lambda d, p: edits.replace_block(p, with_cell(d, some_block(d, p, ExamplesBlock))),
    "set a parameter": lambda d, p: edits.update(p, params=with_some_param(d, p.params)),
    "set the tools": lambda d, p: edits.update(p, tools=project_of(tools=d(strategies.tools)).tools),
    "set the schema": lambda d, p: edits.update(p, output_schema=d(st.none() | strategies.schemas)),
}
SHARED_EDITS = {
    "set a variable": lambda d, p: edits.set_variable(p, d(strategies.variable_names), d(strategies.json_values)),
    "set a source": lambda d, p: edits.set_source(p, d(strategies.variable_names), Source(file=d(TEXTS))),
    "remove a variable": lambda d, p: edits.remove_variable(p, d(strategies.variable_names)),
    "add a model": lambda d, p: edits.add_column(p, d(strategies.model_names | TEXTS)),
    "copy a model": lambda d, p: edits.copy_column(p, one_of(d, p.columns()).key, mode="raw"),
    "remove a model": lambda d, p: edits.remove_column(p, one_of(d, p.columns()).key),
    "add a case": lambda d, p: case_edits.add_cases(p, [d(strategies.case)]),
    "set a cell": lambda d, p: case_edits.set_value(p, some_case(d, p), d(COLUMN_NAMES), d(strategies.json_values)),
    "remove a case": lambda d, p: case_edits.remove_cases(p, [some_case(d, p)]),
    "add a column": lambda d, p: case_edits.add_column(p, d(COLUMN_NAMES)),
    "rename a column": lambda d, p: case_edits.rename_column(p, d(COLUMN_NAMES), d(COLUMN_NAMES)),
    "remove a column": lambda d, p: case_edits.remove_column(p, d(COLUMN_NAMES)),
    "link a file": lambda _, p: case_edits.link_file(p, CaseFile(file="cases.csv")),
    "unlink the file": lambda _, p: case_edits.unlink_file(p),
}


def edit(draw, document, choices):
    title, before = draw(st.sampled_from(list(choices))), prompts_of(document.stored)
    wanted = choices[title](draw, document.project)
    document.edit(title, wanted, Place("block", title), typing=title == "type")
    after = prompts_of(document.stored)
    assert after[document.variant] == prompt_of(document.project) == prompt_of(wanted)
    if document.variant != MAIN_VARIANT or choices is SHARED_EDITS:
        assert after == before | {document.variant: prompt_of(wanted)}


def edit_variants(draw, document):
    stored, shown, name = document.stored, document.variant, draw(strategies.variant_names)
    expected = prompts_of(stored)
    match "add" if shown == MAIN_VARIANT else one_of(draw, ["add", "rename", "remove", "promote", "revert"]):
        case "add":
            document.edit_variants("Add", overrides.add_variant(stored, name, like=shown), name)
            expected[name] = expected[shown]
        case "rename":
            document.edit_variants("Rename", overrides.rename_variant(stored, shown, name), name)
            expected[name] = expected.pop(shown)
        case "remove":
            document.edit_variants("Remove", overrides.remove_variant(stored, shown), MAIN_VARIANT)
            del expected[shown]
        case "promote":
            document.edit_variants("Promote", overrides.promote(stored, shown), MAIN_VARIANT)
            [former] = document.stored.variants.keys() - stored.variants.keys()
            expected[former], expected[MAIN_VARIANT] = expected[MAIN_VARIANT], expected.pop(shown)
        case "revert":
            own = [(part, key) for part in ("layers", "blocks") for key in getattr(stored.variants[shown], part)]
            document.edit_variants("Revert", overrides.revert(stored, shown, *one_of(draw, own)), shown)
            expected[shown] = prompt_of(document.project)
    assert prompts_of(document.stored) == expected


def act(draw, document):
    match one_of(draw, ["prompt", "choose", "variants", "prompt", "shared", "prompt", "undo"]):
        case "prompt":
            edit(draw, document, PROMPT_EDITS)
        case "shared":
            edit(draw, document, SHARED_EDITS)
        case "choose":
            document.choose_variant(one_of(draw, [*document.stored.variants, MAIN_VARIANT]))
        case "variants":
            edit_variants(draw, document)
        case "undo":
            document.undo_stack.undo()


@settings(max_examples=times(40, thorough=500))
@given(strategies.projects, st.integers(8, 20), st.data())
def test_edits_keep_variants_apart_and_are_undone_and_redone_step_by_step(project, steps, data):
    document = Document(project, Path())
    stack, texts = document.undo_stack, {0: project_text(project)}
    for _ in range(steps):
        with suppress(InputError):
            act(data.draw, document)
        text = project_text(document.stored)
        texts[stack.index()] = text if stack.index() else texts[0]
        assert prompts_of(parse_project(text, "edited.json")[0]) == prompts_of(document.stored)
        assert all(entry.variant_name in (MAIN_VARIANT, *document.stored.variants) for entry in document.stored.models)
    last = stack.index()
    for index in (*range(last, -1, -1), *range(last + 1)):
        stack.setIndex(index)
        assert project_text(document.stored) == texts[index]
        assert prompt_of(document.project) == prompts_of(document.stored)[document.variant]
        assert document.is_modified == (index > 0)


@pytest.mark.parametrize("value", [True, 1.0])
def test_opening_a_case_sets_a_value_that_only_python_takes_for_the_same(value):
    document = Document(project_of(variables={"count": 1}), Path())
    document.open_case(Case("one", {"count": value}), None)
    assert document.project.variables["count"] is value
