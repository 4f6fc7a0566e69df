"""Looks at the value that a JSONPath selects."""

from functools import lru_cache
from typing import TYPE_CHECKING, Any

from workbench.core.i18n import tr
from workbench.core.jsontext import as_text
from workbench.core.phrases import labelled
from workbench.evaluation.checks.comparing import answer_json, labels, normal, same_json
from workbench.evaluation.checks.findings import Finding, UnfitError, clipped, shown
from workbench.evaluation.checks.marks import CheckError

if TYPE_CHECKING:
    from jsonpath import CompoundJSONPath, JSONPath


def try_path(path: str) -> None:
    _compiled(path)


def value_at_path(text: str, path: str, expected: Any, ignore_case: bool) -> Finding:
    """Without an expected value, there only has to be one. Several matches are compared as a list."""
    answer_json(text)
    matches, place = _compiled(path).findall(text), clipped(path)  # the library parses a text itself
    if not matches:
        nothing = tr("nothing at {path}", path=place)
        if expected is None:
            return Finding(False, nothing)
        if not _selects_one(path) and same_json(expected, [], ignore_case):
            return Finding(True, tr("{path} must not be {text}", path=place, text="[]"))
        raise UnfitError(nothing)
    given = matches[0] if len(matches) == 1 else matches
    if expected is None:
        return Finding(True, tr("must have nothing at {path}, but has {given}", path=place, given=shown(given)))
    holds = same_json(expected, given, ignore_case) or (
        not _selects_one(path) and same_json(expected, matches, ignore_case)
    )
    pair = None
    if not isinstance(expected, dict | list) and not isinstance(given, dict | list):
        wanted, found = (normal(as_text(each).strip(), ignore_case) for each in (expected, given))
        pair = labels(wanted, wanted if holds else found)
    if holds:
        return Finding(True, tr("{path} must not be {text}", path=place, text=shown(expected)), pair)
    reason = tr("expected {expected}, got {given}", expected=shown(expected), given=shown(given))
    return Finding(False, labelled(place, reason), pair)


def _selects_one(path: str) -> bool:
    from jsonpath import JSONPath

    return isinstance(compiled := _compiled(path), JSONPath) and compiled.singular_query()


@lru_cache(maxsize=64)
def _compiled(path: str) -> "JSONPath | CompoundJSONPath":
    import jsonpath

    try:
        return jsonpath.compile(path)
    except jsonpath.JSONPathError as error:
        raise CheckError(clipped(str(error.message), 200)) from None
