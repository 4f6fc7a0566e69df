"""Our checks as promptfoo's assertions. One is written only where it gives the same verdicts."""

import re
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from workbench.core.errors import InputError
from workbench.core.i18n import tr
from workbench.core.jsontext import as_text, parse_json
from workbench.evaluation.checks.comparing import normal
from workbench.evaluation.checks.patterns import compiled
from workbench.evaluation.checks.settings import Settings
from workbench.exchange.exports import promptfoo_scripts as scripts
from workbench.exchange.exports.outline import Outline
from workbench.exchange.exports.portable.settings import without_references
from workbench.exchange.exports.promptfoo_patterns import javascript_pattern
from workbench.exchange.exports.promptfoo_provider import judge_of
from workbench.exchange.exports.promptfoo_values import as_template, json_literal
from workbench.project.checks import Check, RegexPart
from workbench.providers.writing import given

Assertion = dict[str, Any]

_PLAIN_PATH = re.compile(r"\$(?:\.[^\W\d]\w*|\[\d+\])*")
_NEEDS_FLAG = re.compile(r"\\[pPS]|\[\^|[^\x00-\uffff]")  # without `u`, an emoji is two characters


class _NoEquivalentError(Exception):
    pass


def assertions(outline: Outline, checks: Iterable[Check], values: Mapping[str, Any]) -> list[Assertion]:
    """With their templates filled in for one case."""
    bench, found = outline.bench, []
    for check in checks:
        judge = check.model or outline.order.entry.model
        settings = Settings(check, values, bench.checks, outline.order.folder, bench.templates, judge)
        try:
            written = _Translation(outline, settings).assertions()
        except _NoEquivalentError:
            outline.drop(tr("The check “{name}” has no equal in promptfoo, and is left out.", name=check.title))
        except InputError as error:
            raise InputError(tr("Check “{name}”: {cause}", name=check.title, cause=error.message)) from None
        else:
            name = re.sub(r"[{}]", "", check.name)  # it is a template too
            found += [each | given(metric=name or None) for each in written]
    return found


class _Translation:
    def __init__(self, outline: Outline, settings: Settings) -> None:
        self._outline, self._settings, self._check = outline, settings, settings.check
        self._text = scripts.TEXT_BESIDE_CALLS if outline.tools else "output"  # JavaScript for what is looked at

    def assertions(self) -> list[Assertion]:
        kinds: dict[str, Callable[[], list[Assertion]]] = {
            "equals": self._equals,
            "contains": self._contains,
            "contains-any": self._contains,
            "contains-all": self._contains,
            "starts-with": self._starts_with,
            "regex": self._regex,
            "one-of": self._one_of,
            "number": self._number,
            "length": self._length,
            "edit-distance": self._edit_distance,
            "is-json": self._is_json,
            "json-schema": self._json_schema,
            "json-path": self._json_path,
            "tool-called": self._tool_called,
            "cost": self._cost,
            "latency": self._latency,
            "rubric": self._rubric,
        }
        if self._check.type not in kinds:
            raise _NoEquivalentError
        return [*self._extract(), *kinds[self._check.type]()]

    def _extract(self) -> list[Assertion]:
        """An answer with nothing to extract fails, also where the check is negated."""
        part = self._check.extract
        if part is None:
            return []
        if part == "number":
            found = scripts.last_number(self._text)
        elif isinstance(part, RegexPart):
            found = scripts.first_group(self._text, "/{}/{}".format(*self._pattern(part.regex)))
        else:
            raise _NoEquivalentError
        self._text = f'({found} ?? "")'
        return [{"type": "javascript", "value": f"{found} !== undefined"}]

    def _equals(self) -> list[Assertion]:
        value = self._settings.expected()
        if isinstance(value, dict | list):
            return self._json_at([], value)
        ignore_case = self._check.ignore_case or isinstance(value, bool)
        steps, (text,) = _evened([as_text(value).strip()], ignore_case)
        return self._own("equals", f".trim(){steps}", value=as_template(text))

    def _contains(self) -> list[Assertion]:
        check, settings = self._check, self._settings
        parts = [settings.text()] if check.type == "contains" else settings.texts()
        is_plain = check.ignore_case and all(part.isascii() for part in parts)
        steps, texts = _evened(parts, check.ignore_case and not is_plain)
        value = as_template(texts[0]) if check.type == "contains" else list(map(as_template, texts))
        return self._own("i" * is_plain + check.type, steps, value=value)

    def _starts_with(self) -> list[Assertion]:
        steps, (text,) = _evened([self._settings.text().lstrip()], self._check.ignore_case)
        return self._own("starts-with", f".trimStart(){steps}", value=as_template(text))

    def _regex(self) -> list[Assertion]:
        source, flags = self._pattern(self._settings.text(), self._check.ignore_case)
        if "i" in flags or _NEEDS_FLAG.search(source):
            return self._script(f"/{source}/{flags}.test({self._text})")
        return self._own("regex", value=as_template(source))

    def _pattern(self, source: str, ignore_case: bool = False) -> tuple[str, str]:
        compiled(self._settings.runtime, source)  # raises for a broken one
        if not (pattern := javascript_pattern(source, ignore_case=ignore_case)):
            raise _NoEquivalentError
        return pattern

    def _one_of(self) -> list[Assertion]:
        steps, texts = _evened([text.strip() for text in self._settings.texts()], self._check.ignore_case)
        return self._script(f"{json_literal(texts)}.includes({self._text}.trim(){steps})")

    def _number(self) -> list[Assertion]:
        expected, tolerance = self._settings.number_and_tolerance()
        script = scripts.number_within(self._text, expected - tolerance, expected + tolerance, self._check.negated)
        return [{"type": "javascript", "value": script}]

    def _length(self) -> list[Assertion]:
        check = self._check
        size = scripts.SIZES[check.unit].replace("TEXT", f"{self._text}.trim()")
        bounds = (f"size {sign} {bound}" for sign, bound in ((">=", check.min), ("<=", check.max)) if bound is not None)
        return self._script(f"[{size}].every(size => {' && '.join(bounds)})")

    def _edit_distance(self) -> list[Assertion]:
        steps, (text,) = _evened([self._settings.text().strip()], self._check.ignore_case)
        return self._own("levenshtein", f".trim(){steps}", value=as_template(text), threshold=self._settings.threshold)

    def _is_json(self) -> list[Assertion]:
        self._outline.drop(tr("promptfoo accepts JSON with a repeated key."))
        return self._own("is-json")

    def _json_schema(self) -> list[Assertion]:
        schema = parse_json(self._settings.schema())
        flat = without_references(schema) if isinstance(schema, dict) else None
        if flat is None or (common := scripts.common_schema(flat)) is None:
            raise _NoEquivalentError
        self._outline.drop(tr("promptfoo accepts JSON with a repeated key."))
        is_json = [{"type": "is-json", **self._transform("")}] if self._check.negated else []
        return is_json + self._own("is-json", value=json_literal(common))

    def _json_path(self) -> list[Assertion]:
        path = self._settings.text("path").strip()
        if not _PLAIN_PATH.fullmatch(path):
            raise _NoEquivalentError
        steps = [int(step) if step.isdigit() else step for step in re.findall(r"\w+", path)]
        return self._json_at(steps, self._settings.expected())

    def _json_at(self, steps: list[str | int], expected: Any) -> list[Assertion]:
        self._outline.drop(tr("promptfoo accepts JSON with a repeated key."))
        script = scripts.json_at(self._text, steps, expected, self._check.ignore_case, self._check.negated)
        return [{"type": "javascript", "value": script}]

    def _tool_called(self) -> list[Assertion]:
        if self._check.arguments or not self._outline.tools:
            raise _NoEquivalentError
        # The score is above 0 just when the one tool is among those called.
        name = as_template(self._settings.text().strip())
        return [{"type": self._signed("tool-call-f1"), "value": [name], "threshold": 0.001}]

    def _cost(self) -> list[Assertion]:
        self._outline.drop(tr("promptfoo works out the cost from its own prices."))
        return [{"type": self._signed("cost"), "threshold": self._check.max}]

    def _latency(self) -> list[Assertion]:
        return [{"type": self._signed("latency"), "threshold": round((self._check.max or 0) * 1000)}]

    def _rubric(self) -> list[Assertion]:
        if not (judge := judge_of(self._outline, self._settings.judge)):
            raise _NoEquivalentError
        note = tr(
            "The judge of “{name}” gets promptfoo's instructions and not the question, so it may decide otherwise."
        )
        self._outline.drop(note.format(name=self._check.title))
        return self._own("llm-rubric", value=as_template(self._settings.text()), provider=judge)

    def _own(self, kind: str, steps: str = "", **fields: Any) -> list[Assertion]:
        return [{"type": self._signed(kind), **fields, **self._transform(steps)}]

    def _script(self, test: str) -> list[Assertion]:
        return [{"type": self._signed("javascript"), "value": test}]

    def _transform(self, steps: str) -> Assertion:
        return {} if self._text + steps == "output" else {"transform": self._text + steps}

    def _signed(self, kind: str) -> str:
        return f"not-{kind}" if self._check.negated else kind


def _evened(texts: list[str], ignore_case: bool) -> tuple[str, list[str]]:
    """The JavaScript that evens out an answer as our checks do, where that matters, and the texts to compare with."""
    texts, steps = [normal(text, ignore_case=False) for text in texts], ""
    if any("\n" in text for text in texts):
        steps += r'.replaceAll("\r\n", "\n")'
    if ignore_case and all(text.isascii() for text in texts):
        return f"{steps}.toLowerCase()", [text.lower() for text in texts]
    if ignore_case:  # in capitals, ß is SS and there is only one sigma
        return f"{steps}.toUpperCase().normalize()", [normal(text.upper(), ignore_case=False) for text in texts]
    return steps + ("" if all(text.isascii() for text in texts) else ".normalize()"), texts
