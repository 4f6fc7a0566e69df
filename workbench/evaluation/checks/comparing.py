"""When two texts or two JSON values count as the same."""

import unicodedata
from typing import Any

from workbench.core.errors import InputError
from workbench.core.jsontext import as_text, parse_json
from workbench.evaluation.checks.findings import UnfitError

_LONGEST_LABEL = 40


def normal(text: str, ignore_case: bool) -> str:
    """Evens out what no reader can see: line ends, and the two ways to write an accent."""
    text = text.replace("\r\n", "\n")
    return unicodedata.normalize("NFC", text.casefold() if ignore_case else text)


def labels(expected: str, given: str) -> tuple[str, str] | None:
    """A rambling answer still counts against its label, as an empty one."""
    if not expected or not _is_label(expected):
        return None
    return expected, given if _is_label(given) else ""


def _is_label(text: str) -> bool:
    return len(text) <= _LONGEST_LABEL and "\n" not in text


def answer_json(text: str) -> Any:
    try:
        return parse_json(text)
    except InputError as error:
        raise UnfitError(error.message) from None


def same_json(expected: Any, given: Any, ignore_case: bool) -> bool:
    """An expected text also stands for the value that it spells, since a template or a cell gives only text."""
    if isinstance(expected, str):
        if isinstance(given, str):
            return normal(expected.strip(), ignore_case) == normal(given.strip(), ignore_case)
        if isinstance(given, bool) or given is None:
            return expected.strip().lower() == as_text(given)
        try:
            spelled = parse_json(expected)
        except InputError:
            return False
        return not isinstance(spelled, str) and same_json(spelled, given, ignore_case)
    if isinstance(expected, dict) and isinstance(given, dict):
        return expected.keys() == given.keys() and all(same_json(expected[k], given[k], ignore_case) for k in given)
    if isinstance(expected, list) and isinstance(given, list):
        pairs = zip(expected, given, strict=False)
        return len(expected) == len(given) and all(same_json(*pair, ignore_case) for pair in pairs)
    return isinstance(expected, bool) == isinstance(given, bool) and bool(expected == given)
