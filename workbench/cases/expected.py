"""promptfoo's ways to write a check: an `__expected` cell, and an entry of `assert`."""

import csv
import difflib
import re
from functools import lru_cache
from typing import Any

from workbench.core.errors import InputError
from workbench.core.files import MAX_FILE_BYTES
from workbench.core.i18n import tr
from workbench.core.jsontext import parse_json
from workbench.core.phrases import sentences
from workbench.core.suggest import nearest_or_all
from workbench.project.cases import read_check
from workbench.project.checks import KINDS, TYPE_NAMES, Check

_CODE = ("fn", "eval", "javascript", "python", "ruby", "webhook")
_LACKING = (
    *("word-count", "is-refusal", "contains-xml", "is-html", "contains-html", "is-sql", "contains-sql", "bleu", "gleu"),
    *("meteor", "rouge-n", "rouge-l", "rouge-s", "similar:dot", "similar:euclidean", "finish-reason", "perplexity"),
    *("perplexity-score", "agent-rubric", "search-rubric", "g-eval", "factuality", "model-graded-factuality"),
    *("model-graded-closedqa", "answer-relevance", "context-faithfulness", "context-recall", "context-relevance"),
    *("conversation-relevance", "classifier", "moderation", "guardrails", "pi", "is-valid-function-call"),
    *("is-valid-openai-function-call", "is-valid-openai-tools-call", "tool-call-f1", "skill-used", "trajectory"),
    *("trace-error-spans", "trace-span-count", "trace-span-duration", "select-best", "max-score", "human"),
    "assert-set",
)
_SYNONYMS = {"grade": "rubric", "similar:cosine": "similar"}
_ALL_NAMES = (*TYPE_NAMES, *_CODE, *_LACKING, *_SYNONYMS, "contains-json")
_CELL = re.compile(
    r"(?P<type>(?:not-)?similar:(?:cosine|dot|euclidean)\b|[A-Za-z][A-Za-z0-9_ -]{0,40}?)"
    r" *+(?:\((?P<threshold>\d++(?:\.\d++)?|\.\d++)\))? *+(?::\s*(?P<value>.*))?",
    re.DOTALL,
)


@lru_cache(maxsize=4096)  # labels repeat, and their cases share one check
def expected_check(cell: str) -> Check:
    """A cell is `type: value`, `not-type: value` or `type(threshold): value`. Any other text is the right answer."""
    found = _CELL.fullmatch(cell.strip())
    if not found or not _is_meant_as_type(found["type"], is_bare=found["value"] is found["threshold"] is None):
        return _check({"type": "equals", "value": _no_file(cell)})
    try:
        threshold = float(found["threshold"]) if found["threshold"] else None
        return _check(_fields(found["type"], found["value"] or None, threshold))
    except InputError as error:
        raise InputError(sentences(error.message, tr("To expect this very text, put “equals:” before it."))) from None


def assertion_fields(entry: Any) -> dict[str, Any]:
    """An entry of `assert` as one of `__checks`."""
    if not isinstance(entry, dict) or not isinstance(entry.get("type"), str):
        raise InputError(tr("Each entry of “assert” needs a “type”."))
    fields = _fields(entry["type"], entry.get("value"), entry.get("threshold"))
    if others := sorted(entry.keys() - {"type", "value", "threshold", "metric"}):
        raise InputError(tr("promptfoo's “{name}” is not supported in an assertion.", name=others[0]))
    return fields | ({"name": entry["metric"]} if "metric" in entry else {})


@lru_cache(maxsize=4096)
def _is_meant_as_type(written: str, *, is_bare: bool) -> bool:
    name = re.sub("[ _]", "-", written.lower())
    if is_bare:  # "python" or "cost" alone is a label
        return "-" in written and name.startswith(("is-", "not-is-", "contains-", "not-contains-")) and _is_near(name)
    return _is_near(name)


def _is_near(name: str) -> bool:
    return bool(difflib.get_close_matches(name.removeprefix("not-"), _ALL_NAMES, n=1, cutoff=0.82))


def _fields(written: str, value: Any, threshold: Any) -> dict[str, Any]:
    name = written.removeprefix("not-")
    negation = {"not": True} if name != written else {}
    name = _SYNONYMS.get(name, name)
    if name in _CODE:
        raise InputError(tr("“{name}” is code, which is never run from here. Add a Python check instead.", name=name))
    if name.partition(":")[0] in _LACKING or name in _LACKING:
        raise InputError(tr("promptfoo's check “{name}” is not supported.", name=name))
    fields = {"type": name, "value": _no_file(value), "threshold": threshold}
    if name in ("is-json", "contains-json", "json-schema"):
        fields["type"] = "json-schema" if value is not None or name == "json-schema" else "is-json"
        fields["value"] = parse_json(value) if isinstance(value, str) else value
        fields["extract"] = "json" if name == "contains-json" else None
    elif name not in TYPE_NAMES:
        raise InputError(tr("“{name}” is not a type of check.", name=written) + nearest_or_all(name, KINDS))
    elif name.endswith(("-any", "-all", "one-of")) and isinstance(value, str):
        csv.field_size_limit(MAX_FILE_BYTES)
        items = next(csv.reader([re.sub("[\r\n]", ",", value)], skipinitialspace=True))
        fields["value"] = [item.strip() for item in items if item.strip()]
    elif name in ("cost", "latency"):
        if isinstance(threshold, bool) or not isinstance(threshold, int | float) or abs(threshold) > 1e300:
            raise InputError(tr("“{name}” needs a threshold, as in {name}(100).", name=name))
        fields |= {"threshold": None, "max": threshold / 1000 if name == "latency" else threshold}  # from milliseconds
    elif name == "number":
        fields |= {"threshold": None, "tolerance": threshold}
    return {key: each for key, each in fields.items() if each is not None} | negation


def _no_file(value: Any) -> Any:
    if isinstance(value, str) and value.lstrip().startswith("file://"):
        raise InputError(tr("“file://” names a file or a script, which a case cannot do. Write the value itself."))
    return value


def _check(fields: dict[str, Any]) -> Check:
    return read_check(fields | ({"engine": "static"} if "value" in fields else {}))
