import re
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.projects import project_of
from workbench.core.errors import ProjectError
from workbench.project import edits
from workbench.project.encode import encode
from workbench.project.files import load_project, parse_project, project_text
from workbench.project.gallery import LANGUAGES, example_paths
from workbench.project.silences import RULES
from workbench.tuning.lint.silencing import silence, silences_for, unsilence
from workbench.tuning.lint.variants import fix_variants, lint_variants

INPUT = {"input": "Hi"}


def reopened(project):
    return parse_project(project_text(project), "p.json")[0]


@pytest.mark.parametrize("language", LANGUAGES)
def test_the_gallery_is_clean(linter, scope, language):
    for path in example_paths(language):
        project = load_project(path).project
        report = lint_variants(linter, project, replace(scope, folder=path.parent), ["main", *project.variants])
        assert (path.name, report.findings, report.silenced) == (path.name, [], [])


def test_the_manual_lists_every_rule():
    manual = (Path(__file__).parents[3] / "docs" / "lint.md").read_text(encoding="utf-8")
    assert set(re.findall(r"^\| `([a-z-]+)` \|", manual, re.MULTILINE)) == {*RULES, "render-error"}


def test_a_fix_in_a_variant_and_a_locale_changes_only_those(linter, scope):
    layers = {"prefix": [{"id": "p", "text": "So ", "translations": {"zh": "所以 "}}]}
    project = project_of(layers, variables=INPUT, locale="zh-CN", variants={"other": {}})
    [finding] = linter.lint(project, replace(scope, variant="other")).findings
    saved = encode(finding.fix.apply(project))
    assert saved["layers"] == layers
    assert saved["variants"] == {"other": {"blocks": {"p": {"translations": {"zh": "所以"}}}}}


def test_variants_inherit_the_findings_and_the_fixes_of_main(linter, scope):
    variants = {"same": {}, "own": {"layers": {"prefix": "Thus "}}}
    project = project_of({"purpose": "{input}\u200b", "prefix": "So "}, variables=INPUT, variants=variants)
    names = ["main", *variants]
    assert [each.variant for each in lint_variants(linter, project, scope, names).findings] == ["main"] * 3 + ["own"]
    mended, fixed = fix_variants(linter, project, scope, names)
    assert (len(fixed), lint_variants(linter, mended, scope, names).findings) == (4, [])
    assert (mended.blocks("purpose")[0].text, encode(mended)["variants"]["same"]) == ("{{ input }}", {})


def test_a_fix_never_takes_back_a_later_edit(linter, scope):
    project = project_of({"system": "<rules>\nBe brief."}, variables=INPUT)
    [finding] = linter.lint(project, scope).findings
    later = edits.replace_block(project, project.blocks("system")[0].with_text("<rules>\nBe kind.", None))
    assert finding.fix.apply(later) is later


@pytest.mark.parametrize("variant", ["main", "own"])
def test_a_silence_for_one_block_survives_saving_and_can_be_lifted(linter, scope, variant):
    blocks = [{"text": "a\u200b"}, {"text": "b\u200b"}]
    project = project_of({"system": blocks}, variables=INPUT, variants={"own": {"layers": {"system": blocks}}})
    scope = replace(scope, variant=variant)
    here, everywhere = silences_for(linter.lint(project, scope).findings[0])
    quiet = reopened(silence(project, here))
    report = linter.lint(quiet, scope)
    assert [[each.location.index for each in group] for group in (report.silenced, report.findings)] == [[0], [1]]
    assert linter.lint(silence(project, everywhere), scope).findings == []
    assert len(linter.lint(unsilence(quiet, here), scope).findings) == 2


def test_one_variable_can_be_silenced_and_an_error_cannot(lint):
    silenced = [{"rule": "unused-variable", "variable": "a"}, {"rule": "misspelt-variable"}]
    findings = lint({"purpose": "{{ inptu }}"}, {"a": 1, "b": 2}, silenced=silenced)
    assert [(each.variable, len(silences_for(each))) for each in findings] == [("inptu", 0), ("b", 2)]


def test_an_unknown_rule_is_refused():
    with pytest.raises(ProjectError, match="Did you mean “unclosed-tag”"):
        project_of(silenced=[{"rule": "unclosed-tags"}])


_PIECES = ["<a>", "</a>", "```", "py", "\n", "\r\n", " ", "{input}", "{{ input }}", "{", "}", "\u200b", "😀", ":"]


@settings(max_examples=60)
@given(text=st.lists(st.sampled_from(_PIECES), max_size=12).map("".join))
def test_any_text_is_linted_and_an_automatic_fix_adds_no_error(linter, scope, text):
    project = project_of({"purpose": text, "prefix": text}, variables=INPUT)
    had_error = any(each.is_error for each in linter.lint(project, scope).findings)
    mended, _ = fix_variants(linter, project, scope, ["main"])
    assert had_error or not any(each.is_error for each in linter.lint(mended, scope).findings)
