"""Binds checks to a case, then marks the answers to it."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

from workbench.core.answer import Answer
from workbench.core.errors import InputError
from workbench.core.i18n import tr
from workbench.evaluation.checks import conduct, function, judges, structure, text
from workbench.evaluation.checks.extraction import Extractor, extractor
from workbench.evaluation.checks.findings import Finding, Test, Trial, UnfitError
from workbench.evaluation.checks.marks import Ask, CheckError, Mark, Subject
from workbench.evaluation.checks.runtime import CheckRuntime
from workbench.evaluation.checks.settings import Settings
from workbench.project.checks import Check, templates_of
from workbench.project.consent import Code
from workbench.rendering.templates import Templates

__all__ = ["BoundCheck", "CheckRuntime", "Checker", "compares_columns"]

_TESTS: dict[str, Callable[[Settings], Test]] = {
    "equals": text.equals,
    "contains": text.contains,
    "contains-any": text.contains,
    "contains-all": text.contains,
    "starts-with": text.starts_with,
    "regex": text.regex,
    "one-of": text.one_of,
    "number": text.number,
    "length": text.length,
    "edit-distance": text.edit_distance,
    "similar": text.similar,
    "is-json": structure.is_json,
    "json-schema": structure.json_schema,
    "json-path": structure.json_path,
    "is-python": structure.syntax,
    "is-xml": structure.syntax,
    "is-turtle": structure.syntax,
    "sql": structure.sql,
    "tool-called": conduct.tool_called,
    "cost": conduct.cost,
    "latency": conduct.latency,
    "python": function.python,
    "rubric": judges.rubric,
    "pairwise": judges.pairwise,
}
_JUDGE_CALLS = {"rubric": 1, "pairwise": 2}


@dataclass(frozen=True, slots=True)
class BoundCheck:
    check: Check
    test: Test
    extract: Extractor | None
    judge: str | None

    @property
    def judge_calls(self) -> int:
        """At most, for one answer."""
        return _JUDGE_CALLS.get(self.check.type, 0)

    @property
    def needs_rival(self) -> bool:
        return compares_columns(self.check)


def compares_columns(check: Check) -> bool:
    """Such a check neither passes nor fails a cell."""
    return check.type == "pairwise" and check.against is None


class Checker:
    def __init__(self, runtime: CheckRuntime, folder: Path, templates: Templates, judge: str) -> None:
        """`judge` is the model for the checks that need one and name none."""
        self._runtime, self._folder, self._templates, self._judge = runtime, folder, templates, judge

    def variables(self, checks: Iterable[Check]) -> set[str]:
        """Those that the checks' templates read. Blocks."""
        sources = {source for check in checks for source in templates_of(check)}
        outcomes = [self._templates.render("jinja2", source, {}, self._folder) for source in sources]
        read = {name for outcome in outcomes for name in outcome["variables"]}
        # Those of an included file are told only as missing.
        return read | {fault["missing"] for outcome in outcomes for fault in outcome["faults"] if "missing" in fault}

    def unallowed(self, checks: Iterable[Check]) -> list[Code]:
        """The code that still needs consent. Blocks, and raises `InputError` for a script that cannot be read."""
        scripts = self._runtime.scripts
        references = dict.fromkeys(check.value for check in checks if check.type == "python")
        codes = dict.fromkeys(scripts.code(self._folder, reference) for reference in references)
        return [code for code in codes if not scripts.allows(code)]

    def bind(self, checks: Iterable[Check], values: Mapping[str, Any]) -> tuple[BoundCheck, ...]:
        """Blocks. Raises `InputError` for whatever can be known to be wrong before there is an answer."""
        return tuple(self._bind(check, values) for check in checks)

    async def mark(
        self, bound: BoundCheck, subject: Subject, ask: Ask, *, offline: bool, rival: Answer | None = None
    ) -> Mark:
        """Raises `NotYetError` where it would need consent, or a download while `offline`, or where `ask` does."""
        name, by_judge = bound.check.title, bound.judge is not None
        try:
            part = await bound.extract(subject.answer) if bound.extract else subject.answer.text
            result = bound.test(Trial(part, subject, ask, offline, rival))
            finding = result if isinstance(result, Finding) else await result
        except UnfitError as error:
            return Mark(name, "noted" if bound.needs_rival else "failed", str(error))
        except CheckError as error:
            return Mark(name, "error", str(error), by_judge)
        if bound.needs_rival:
            return Mark(name, "noted", finding.reason, by_judge, finding.preference)
        labels = None if bound.check.negated else finding.labels
        if finding.holds == bound.check.negated:
            return Mark(name, "failed", finding.reason, by_judge, labels=labels)
        return Mark(name, "passed", finding.reason, by_judge) if by_judge else _passed(name, labels)

    def _bind(self, check: Check, values: Mapping[str, Any]) -> BoundCheck:
        judge = check.model or self._judge
        try:
            test = _TESTS[check.type](Settings(check, values, self._runtime, self._folder, self._templates, judge))
            extract = extractor(self._runtime, check)
        except InputError as error:
            raise InputError(tr("Check “{name}”: {cause}", name=check.title, cause=error.message)) from error
        return BoundCheck(check, test, extract, judge if check.type in _JUDGE_CALLS else None)


@lru_cache(maxsize=1024)
def _passed(name: str, labels: tuple[str, str] | None) -> Mark:
    return Mark(name, "passed", labels=labels)
