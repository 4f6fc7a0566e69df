import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.effort import times
from tests.support.projects import project_of
from workbench.core.errors import ProjectError
from workbench.core.layers import LAYERS
from workbench.project import edits, overrides
from workbench.project.blocks import TextBlock
from workbench.project.continuity import paired_by_model
from workbench.project.encode import encode
from workbench.project.files import parse_project, project_text
from workbench.project.schema import Column
from workbench.project.variants import apply_variant


def base():
    layers = {"system": [{"id": "a", "text": "A", "role": "user"}, {"id": "b", "text": "B"}], "prefix": "P"}
    models = ["x/one", {"model": "x/one", "variant": "v"}]
    return project_of(layers, params={"temperature": 1, "seed": 1}, variants={"v": {}}, models=models)


def in_variant(project, change):
    return overrides.with_variant_as(project, "v", change(apply_variant(project, "v")))


def prompt_of(project, name):
    """What would be sent, after a save and a load."""
    applied = apply_variant(parse_project(project_text(project), "p")[0], name)
    blocks = [(layer, block.text, block.role) for layer, block in applied.all_blocks() if block.enabled]
    return blocks, {key: value for key, value in applied.params.given().items() if value is not None}


def test_an_edit_overrides_only_its_field_and_fixes_to_main_still_arrive():
    project = in_variant(base(), lambda p: edits.replace_block(p, p.find("a")[1].edited(role=None)))
    project = in_variant(project, lambda p: edits.update(p, params=edits.with_param(p.params, "seed", None)))
    project = in_variant(project, lambda p: edits.remove_block(p, "b"))
    assert encode(project)["variants"] == {
        "v": {"blocks": {"a": {"role": None}, "b": {"enabled": False}}, "params": {"seed": None}}
    }
    fixed = edits.replace_block(project, project.find("a")[1].edited(text="Fixed"))
    assert prompt_of(fixed, "v")[0][0] == ("system", "Fixed", None)


def test_an_edit_that_is_taken_back_leaves_no_override():
    project = in_variant(base(), lambda p: edits.replace_block(p, p.find("a")[1].edited(text="Other")))
    project = in_variant(project, lambda p: edits.replace_block(p, p.find("a")[1].edited(text="A")))
    assert encode(project)["variants"] == {"v": {}}


_STEPS = st.tuples(
    st.sampled_from(["text", "add", "remove", "move", "param"]), st.integers(0, 9), st.sampled_from(LAYERS)
)


def changed(project, step):
    kind, number, layer = step
    blocks = [block for _, block in project.all_blocks()]
    if kind == "add" or not blocks:
        return edits.insert_block(project, layer, TextBlock(text=f"new\n{number}"))
    block = blocks[number % len(blocks)]
    return {
        "text": lambda: edits.replace_block(project, block.edited(text=f"text\n{number}")),
        "remove": lambda: edits.remove_block(project, block.key),
        "move": lambda: edits.move_block(project, block.key, layer, 0),
        "param": lambda: edits.update(project, params=edits.with_param(project.params, "seed", number or None)),
    }[kind]()


@settings(max_examples=times(100, thorough=500))
@given(st.lists(st.tuples(st.booleans(), _STEPS), max_size=12))
def test_a_variant_gives_what_was_edited_and_promoting_it_swaps_it_with_main(steps):
    project = base()
    for on_main, step in steps:
        if on_main:
            project = changed(project, step)
            continue
        main, wanted = prompt_of(project, "main"), changed(apply_variant(project, "v"), step)
        project = overrides.with_variant_as(project, "v", wanted)
        assert prompt_of(project, "v") == prompt_of(wanted.model_copy(update={"variants": {}}), "main")
        assert prompt_of(project, "main") == main
    promoted = overrides.promote(project, "v")
    assert (prompt_of(promoted, "main"), prompt_of(promoted, "former-main")) == (
        prompt_of(project, "v"),
        prompt_of(project, "main"),
    )
    assert [entry.variant_name for entry in promoted.models] == ["former-main", "main"]


def test_columns_follow_a_variant_that_is_renamed_or_removed():
    assert overrides.rename_variant(base(), "v", "terse").models[1].variant == "terse"
    assert encode(overrides.remove_variant(base(), "v"))["models"] == ["x/one"]
    with pytest.raises(ProjectError, match="already"):
        overrides.rename_variant(base(), "v", "main")


def test_an_edit_leaves_the_variants_other_overrides_as_they_were_written():
    written = {"layers": {"system": []}, "blocks": {"p": "Short form"}}
    project = project_of({"system": "S", "prefix": [{"id": "p", "text": "P"}]}, variants={"v": written})
    assert encode(in_variant(project, lambda p: edits.set_variable(p, "a", 1)))["variants"] == {"v": written}


@given(st.lists(st.tuples(st.sampled_from(["v", "other"]), _STEPS), max_size=6))
def test_promoting_changes_no_other_variant(steps):
    project = project_of({"system": "S", "prefix": "P"}, variants={"v": {}, "other": {}})
    for name, step in steps:
        project = overrides.with_variant_as(project, name, changed(apply_variant(project, name), step))
    assert prompt_of(overrides.promote(project, "v"), "other") == prompt_of(project, "other")


def test_a_parameter_that_a_variant_pins_to_mains_value_stays_pinned():
    project = project_of(params={"temperature": 0}, variants={"v": {"params": {"temperature": 0}}})
    edited = in_variant(project, lambda p: edits.update(p, params=edits.with_param(p.params, "seed", 1)))
    assert encode(edited)["variants"] == {"v": {"params": {"temperature": 0, "seed": 1}}}


def test_saved_answers_go_to_the_column_of_their_variant():
    saved = [Column(model="x/one"), Column(model="x/one", variant="v")]
    assert [column.variant for _, column in paired_by_model(base().models[1:], saved)] == ["v"]


def test_a_block_that_is_edited_and_moved_back_to_its_layer_keeps_its_text():
    project = in_variant(base(), lambda p: edits.move_block(p, "a", "purpose"))
    project = in_variant(project, lambda p: edits.replace_block(p, p.find("a")[1].edited(text="Other")))
    project = in_variant(project, lambda p: edits.move_block(p, "a", "system", 0))
    assert encode(project)["variants"] == {"v": {"blocks": {"a": {"text": "Other"}}}}


@pytest.mark.parametrize("properties", [{"b": {}, "a": {"const": 1}}, {"a": {"const": True}, "b": {}}])
def test_a_schema_that_only_python_takes_for_the_same_is_overridden(properties):
    def with_schema(properties):
        schema = {"properties": properties}
        return project_of(output_schema=schema, tools=[{"name": "find", "parameters": schema}], variants={"v": {}})

    edited = overrides.with_variant_as(with_schema({"a": {"const": 1}, "b": {}}), "v", with_schema(properties))
    applied = apply_variant(edited, "v")
    assert repr(applied.output_schema) == repr(applied.tools[0].parameters) == repr({"properties": properties})


def test_an_unknown_field_of_an_override_outlives_an_edit_and_stays_with_its_variant():
    project = project_of({"system": [{"id": "a", "text": "A"}]}, variants={"v": {"blocks": {"a": {"later": 1}}}})
    edited = in_variant(project, lambda p: edits.replace_block(p, p.find("a")[1].edited(text="Other")))
    assert encode(edited)["variants"] == {"v": {"blocks": {"a": {"text": "Other", "later": 1}}}}
    assert not apply_variant(overrides.promote(edited, "v"), "former-main").find("a")[1].model_extra
