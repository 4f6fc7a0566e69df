import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.effort import times
from tests.support.projects import project_of
from tests.support.strategies import projects, texts
from workbench.core.errors import ProjectError
from workbench.project import case_edits, edits
from workbench.project.blocks import TextBlock
from workbench.project.encode import encode
from workbench.project.files import parse_project, project_text
from workbench.project.merge import merge
from workbench.project.overrides import with_variant_as
from workbench.project.schema import Session
from workbench.project.three_way import merged_text
from workbench.project.variants import apply_variant

RULES = [{"text": "Be brief."}, {"text": "Answer in French."}, {"text": "Never guess an order number."}]
CASES = [{"input": word, "expected": word.upper()} for word in ("apple", "pear", "quince")]


def through_git(project):
    """As another clone gets it, without what is only in memory."""
    return parse_project(project_text(project), "p.json")[0]


def reworded(project, layer, index, text):
    return edits.replace_block(project, project.blocks(layer)[index].edited(text=text))


def texts_of(project, layer):
    return [block.text for block in project.blocks(layer)]


def merged(base, mine, theirs, side=None):
    clashes = merge(base, mine, theirs).clashes
    assert bool(clashes) == bool(side)
    return merge(base, mine, theirs, {clash.place: side for clash in clashes}).project()


def meaning(project):
    """Without the spellings that a merge may change."""
    plain = project.model_copy(update={"session": Session(), "id": None, "variants": {}, "layers": {}})
    prompts = {name: apply_variant(project, name) for name in ("main", *project.variants)}
    return encode(plain) | {
        "models": encode(project.columns()),
        "prompts": {
            name: [[(layer, encode(block) | {"id": 0}) for layer, block in each.all_blocks()], encode(each.params)]
            for name, each in prompts.items()
        },
    }


@settings(max_examples=times(25, thorough=400))
@given(projects, projects)
def test_a_side_that_changed_nothing_gives_way(base, changed):
    for mine, theirs in ((base, changed), (changed, base), (changed, changed)):
        assert meaning(merged(base, mine, theirs)) == meaning(changed)


@settings(max_examples=times(15, thorough=400))
@given(projects, projects, projects, st.sampled_from(["mine", "theirs", "both"]))
def test_any_three_projects_merge_or_are_refused_and_each_clash_has_its_own_place(base, mine, theirs, side):
    found = merge(base, mine, theirs)
    choices = {clash.place: side for clash in found.clashes}
    assert len(choices) == len(found.clashes)
    try:
        result = merge(base, mine, theirs, choices).project()
    except ProjectError:
        return
    assert meaning(through_git(result)) == meaning(result)


_steps = st.lists(st.tuples(st.sampled_from(["mine", "theirs"]), st.sampled_from(["keep", "edit", "remove", "add"])))


@settings(max_examples=times(60, thorough=3000))
@given(_steps.filter(lambda steps: 0 < len(steps) < 9), st.sampled_from(["blocks", "cases", "lines"]))
def test_edits_to_different_items_all_arrive_in_order(steps, kind):
    words = ["apple", "bridge", "cloud", "dynamo", "eskimo", "fjord", "guitar", "hymn"]

    def version(*sides):
        items = ["first"]
        for word, (side, step) in zip(words, steps, strict=False):
            old = f"{word} " * 8
            new = {"keep": [old], "edit": [old + "again"], "remove": [], "add": [old, word.upper()[::-1] * 9]}
            items += new[step] if side in sides else [old]
            items += [f"after {word}"]
        if kind == "cases":
            return project_of(cases=[{"input": item} for item in items])
        return project_of({"system": [{"text": item} for item in items] if kind == "blocks" else items})

    assert meaning(merged(version(), version("mine"), version("theirs"))) == meaning(version("mine", "theirs"))


@settings(max_examples=times(60, thorough=3000))
@given(texts, texts, texts)
def test_texts_merge_alike_from_either_side(base, mine, theirs):
    assert merged_text(base, base, theirs, "mine") == merged_text(base, theirs, theirs, "mine") == (theirs, False)
    assert merged_text(base, mine, theirs, "mine") == merged_text(base, theirs, mine, "theirs")


@pytest.mark.parametrize(
    ("base", "mine", "theirs", "side", "result"),
    [
        ("One. Two.", "Uno. Two.", "One. Dos.", None, "Uno. Dos."),
        ("一。二。", "壹。二。", "一。贰。", None, "壹。贰。"),
        ("a\nb", "a\nB", "a\nb\nc", None, "a\nB\nc"),
        ("a\nb", "top\na\nb", "A\nb", None, "top\nA\nb"),
        ("a", "a\nmine", "a\ntheirs", "both", "a\ntheirs\nmine"),
        ("a\nb\nc", "A\nb\nmine", "a\nb\ntheirs", "theirs", "A\nb\ntheirs"),
        ("a\nb\nc", "a\nc", "a\nB\nc", "mine", "a\nc"),
        ("a\nb", "a\nb\nsame", "a\nB\nsame", "theirs", "a\nB\nsame"),
        ("a\nb", "a\nsame\nb", "a\nsame\nB", "theirs", "a\nsame\nB"),
        ("A.\nB.\nD.", "A.\nB. C.\nD.", "A.\nD.", "mine", "A.\nB. C.\nD."),
    ],
)
def test_one_block_merges_by_lines_and_sentences(base, mine, theirs, side, result):
    assert texts_of(merged(*(project_of({"system": each}) for each in (base, mine, theirs)), side), "system") == [
        result
    ]


def test_a_block_that_both_edit_for_the_first_time_stays_one_and_keeps_my_override():
    base = project_of({"instruction": RULES}, variants={"terse": {}})
    mine = with_variant_as(base, "terse", reworded(base, "instruction", 1, "French."))
    theirs = through_git(base)
    theirs = edits.insert_block(
        reworded(theirs, "instruction", 1, "Answer in German."), "instruction", TextBlock(text="New"), 0
    )
    result = merged(base, mine, theirs)
    assert texts_of(result, "instruction") == ["New", "Be brief.", "Answer in German.", RULES[2]["text"]]
    assert texts_of(apply_variant(result, "terse"), "instruction")[2] == "French."
    assert (result.id, result.blocks("instruction")[2].id) == (theirs.id, theirs.blocks("instruction")[2].id)


def test_a_variant_goes_with_the_block_that_they_replaced():
    base = project_of({"system": [{"id": "a", "text": "Old"}]}, variants={"v": {"blocks": {"a": "Terse"}}})
    theirs = project_of({"system": [{"id": "b", "text": "New"}]})
    assert meaning(merged(base, base, theirs)) == meaning(theirs)


def test_a_block_that_i_move_gets_their_edit():
    base = project_of({"instruction": RULES})
    mine = edits.move_block(base, base.blocks("instruction")[2].key, "system")
    result = merged(base, mine, reworded(through_git(base), "instruction", 2, "Never guess any order number."))
    assert (texts_of(result, "system"), len(result.blocks("instruction"))) == (["Never guess any order number."], 2)


@pytest.mark.parametrize(("side", "left"), [("mine", ["apple", "quince"]), ("theirs", ["apple", "pear", "quince"])])
def test_removing_what_the_other_edited_is_a_clash(side, left):
    base = project_of(cases=CASES)
    mine, theirs = case_edits.remove_cases(base, [1]), case_edits.set_value(base, 1, "expected", "PEARS")
    assert [clash.title for clash in merge(base, mine, theirs).clashes] == ["Case 2"]
    assert [case["input"] for case in merged(base, mine, theirs, side).cases] == left


def test_many_cases_that_all_got_a_column_are_still_told_apart():
    cases = [{"input": f"question {n}", "expected": "yes"} for n in range(60)]
    mine = [case | {"language": "en"} for case in cases[1:]]
    theirs = [*cases[:30], cases[30] | {"expected": "no"}, *cases[31:-1]]
    result = merged(*(project_of(cases=each) for each in (cases, mine, theirs)), "theirs")
    assert result.cases == [*mine[:29], theirs[30], *mine[30:-1]]


def test_columns_are_known_by_their_model():
    def warm(model, temperature):
        return {"model": model, "params": {"temperature": temperature}}

    base, mine, theirs = ["a/8b", "b/x"], [warm("a/8b", 0), "a/4b", warm("b/x", 0)], [warm("a/8b", 1), warm("b/x", 1)]
    result = merged(*(project_of(models=each) for each in (base, mine, theirs)), "theirs")
    assert encode(result.models) == [theirs[0], "a/4b", theirs[1]]


def test_a_block_that_both_lengthen_is_not_taken_for_a_short_new_one():
    long = "Be brief. Never use more than two sentences, and no lists.", "Say at most ten words, always. Be brief."
    mine, theirs = [{"text": long[0]}, {"text": "Use French."}], [{"text": long[1]}, {"text": "Be kind."}]
    result = merged(*(project_of({"system": each}) for each in ("Be brief.", mine, theirs)))
    assert texts_of(result, "system") == [f"Say at most ten words, always. {long[0]}", "Be kind.", "Use French."]


def test_a_new_block_does_not_get_the_edits_of_the_one_in_whose_place_it_stands():
    old, new = {"id": "a", "text": "Old rule"}, {"id": "b", "text": "Quite another"}
    versions = (project_of({"system": [each]}) for each in (old, new, old | {"enabled": False}))
    assert encode(merged(*versions, "mine").blocks("system")) == [new]


def test_removing_what_the_other_has_built_on_is_a_clash():
    layers = {"system": [{"id": "a", "text": "Old"}]}
    base = project_of(layers, variants={"v": {}})
    overriding = project_of(layers, variants={"v": {"blocks": {"a": "Terse"}}})
    result = merged(base, overriding, project_of({}, variants={"v": {}}), "mine")
    assert meaning(result) == meaning(overriding)
    showing = project_of(layers, variants={"v": {}}, models=[{"model": "a/x", "variant": "v"}])
    assert encode(merged(base, project_of(layers), showing, "theirs")) == encode(showing)


@pytest.mark.parametrize("before", [{}, {"x": "old"}])
def test_a_value_and_a_source_for_one_variable_are_a_clash(before):
    mine, theirs = project_of(variables={"x": "new"}), project_of(sources={"x": {"file": "x.txt"}})
    for side, wanted in (("mine", mine), ("theirs", theirs)):
        assert meaning(merged(project_of(variables=before), mine, theirs, side)) == meaning(wanted)


def test_two_edits_to_one_case_are_never_mixed():
    base = project_of(cases=CASES)
    mine, theirs = case_edits.set_value(base, 0, "input", "plum"), case_edits.set_value(base, 0, "expected", "Apple")
    assert merged(base, mine, theirs, "mine").cases[0] == {"input": "plum", "expected": "APPLE"}


@pytest.mark.parametrize(("side", "order"), [("mine", [1, 0, 2]), ("theirs", [0, 2, 1])])
def test_two_new_orders_are_a_clash(side, order):
    base, mine, theirs = (project_of(cases=[CASES[at] for at in each]) for each in ([0, 1, 2], [1, 0, 2], [0, 2, 1]))
    assert merged(base, mine, theirs, side).cases == [CASES[at] for at in order]


def test_settings_merge_one_by_one_and_the_same_addition_comes_once():
    base = project_of(variables={"a": 1})
    mine = project_of(variables={"a": True}, params={"seed": 1, "top_p": 1}, cases=CASES[:2])
    theirs = project_of(variables={"a": 1, "b": None}, params={"seed": 2}, cases={"file": "c.csv", "more": CASES[1:]})
    found = merge(base, mine, theirs)
    assert [clash.title for clash in found.clashes] == ["Parameters › seed"]
    assert [each.title for each in found.arrivals] == ["Variables › b", "Case 2", "The linked file of cases"]
    result = encode(merged(base, mine, theirs, "theirs"))
    assert (result["variables"], result["params"]) == ({"a": True, "b": None}, {"seed": 2, "top_p": 1})
    assert (result["variables"]["a"] is True, result["cases"]) == (True, {"file": "c.csv", "more": CASES})


def test_changes_that_are_valid_only_apart_are_refused_with_the_cause():
    base, mine, theirs = (project_of(tools=[{"name": "find", **more}]) for more in ({}, {"ask": True}, {"mock": "1"}))
    with pytest.raises(ProjectError, match="one source of results"):
        merged(base, mine, theirs)
