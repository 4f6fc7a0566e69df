from dataclasses import replace

from tests.history.runs import record, stored, version_of
from tests.support.projects import project_of
from workbench.history.comparison import compare, present_version
from workbench.history.restore import restored
from workbench.project.encode import encode
from workbench.project.files import parse_project, project_text
from workbench.project.variants import apply_variant


def changed(old, new):
    return {
        section.title: [each for each in section.changes if each[0] != "same"]
        for section in compare(old, new)
        if section.is_changed
    }


def test_versions_differ_layer_by_layer():
    old = project_of({"system": "Be brief.", "prefix": "A"}, variables={"input": "x"}, params={"seed": 1})
    layers = {"system": [{"id": "s", "text": "Be kind."}], "prefix": [{"text": "A", "enabled": False}]}
    new = project_of(layers, variables={"input": "x"}, params={"seed": 2})
    assert changed(version_of(old), version_of(new, input="y")) == {
        "System": [("deleted", "brief"), ("inserted", "kind")],
        "Prefix": [("inserted", "[enabled: false]\n")],
        "Variables": [("deleted", "x"), ("inserted", "y")],
        "Model and parameters": [("deleted", "1"), ("inserted", "2")],
    }


def test_restoring_brings_back_the_prompt_and_nothing_else():
    sources = {"a": {"file": "a.txt"}, "b": {"file": "b.txt"}}
    old = project_of({"system": "Old"}, id="1", name="Old", sources=sources, params={"seed": 1}, models=["a/a"])
    own = {"id": "2", "name": "New", "models": ["b/b"], "cases": [{"input": "c"}]}
    now = project_of({"system": "New", "prefix": "P"}, variables={"z": 1}, params={"top_p": 1}, **own)
    assert encode(restored(now, version_of(old, b="given"))) == {
        "format": 1,
        "layers": {"system": "Old"},
        "variables": {"b": "given"},
        "sources": {"a": {"file": "a.txt"}},
        "params": {"seed": 1},
        **own,
    }


def test_tools_are_compared_and_restored():
    old, now = (
        project_of(tools=[{"name": "find", "description": word}], variants={"v": {}}) for word in ("Old", "New")
    )
    assert changed(version_of(old), version_of(now)) == {"Tools": [("deleted", "Old"), ("inserted", "New")]}
    assert restored(now, version_of(old)).tools == old.tools
    of_variant = replace(version_of(old), entry=old.columns()[0].model_copy(update={"variant": "v"}))
    back = restored(now, of_variant)
    assert (back.tools, apply_variant(back, "v").tools) == (now.tools, old.tools)


def test_variants_still_find_a_block_that_is_restored_from_before_its_id():
    now = project_of({"system": [{"id": "s", "text": "New"}]}, variants={"v": {"blocks": {"s": "Terse"}}})
    project, warnings = parse_project(project_text(restored(now, version_of(project_of({"system": "Old"})))), "p")
    assert (project.blocks("system")[0].text, warnings) == ("Old", [])
    assert apply_variant(project, "v").blocks("system")[0].text == "Terse"


def test_a_run_of_a_variant_is_restored_into_that_variant(history):
    system = [{"id": "s", "text": "Main"}]
    variants = {"v": {"blocks": {"s": "Terse"}, "params": {"seed": 1}}}
    record(history, version=version_of(project_of({"system": system, "prefix": "Old"}, variants=variants), "v"))
    version = stored(history).calls[0].asked.version
    now = project_of({"system": system, "prefix": "New"}, params={"temperature": 1})
    project = parse_project(project_text(restored(now, version)), "p")[0]
    assert (encode(project)["layers"], project.params) == (encode(now)["layers"], now.params)
    assert encode(project.variants["v"]) == {
        "layers": {"prefix": "Old"},
        "blocks": {"s": "Terse"},
        "params": {"temperature": None, "seed": 1},
    }
    assert changed(version, present_version(project, version)) == {}
