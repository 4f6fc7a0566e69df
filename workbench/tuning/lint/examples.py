"""Examples that teach an answer which the project's own checks would fail."""

import asyncio
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, NoReturn

from workbench.core.answer import Answer
from workbench.core.errors import InputError
from workbench.core.files import file_stamp, path_inside
from workbench.core.i18n import tr
from workbench.evaluation.checks.checker import Checker, CheckRuntime
from workbench.evaluation.checks.marks import Mark, NotYetError
from workbench.evaluation.checks.marks import Subject as Answered
from workbench.project.blocks import Example
from workbench.project.checks import Check, FilePart
from workbench.project.schema import DEFAULT_MODEL
from workbench.rendering.templates import Templates
from workbench.tuning.lint.findings import Finding, and_more
from workbench.tuning.lint.subject import Subject

# The other types need a judge, a download, the project's code, a real call, or a reference for each input.
_OF_FORM = ("is-json", "json-schema", "is-python", "is-xml", "is-turtle", "length", "one-of", "starts-with")
_OF_CONTENT = ("equals", "contains", "contains-any", "contains-all", "regex", "number", "edit-distance", "json-path")


_Key = tuple[str, str, str]  # the check with all that it reads, and the example's input and output


class ExampleChecks:
    """Remembers the marks of the last pass, so that typing does not check the examples again."""

    def __init__(self, templates: Templates, runtime: Callable[[], CheckRuntime]) -> None:
        self._templates, self._runtime = templates, runtime
        self._marks: dict[_Key, Mark | None] = {}

    def findings(self, subject: Subject) -> Iterator[Finding]:
        project = subject.project
        rows = [
            (block.key, row, example)
            for block in subject.example_blocks()
            for row, example in enumerate(block.examples, 1)
            if example.input.strip() and example.output.strip()
        ]
        checks = [check for check in project.checks if _can_be_made(check)]
        if not rows or not checks or (project.agent and project.tools):  # an agent's examples show single steps
            return
        checker = Checker(self._runtime(), subject.folder, self._templates, DEFAULT_MODEL)
        earlier, self._marks = self._marks, {}
        for check in checks:
            read = checker.variables([check])
            if not all(_holds_for_examples(subject, check, name) for name in read):
                continue
            values = {name: subject.values[name] for name in read - {"input"}}
            marks = self._mark_all(checker, check, values, [each for _, _, each in rows], subject, earlier)
            if not _is_general(subject, check, read, marks):
                continue
            failed: dict[str, list[tuple[int, Mark]]] = {}
            for (key, row, _), mark in zip(rows, marks, strict=True):
                if mark and mark.status == "failed":
                    failed.setdefault(key, []).append((row, mark))
            for key, failures in failed.items():
                location = subject.locate(key, example=failures[0][0], side="output")
                yield Finding("example-fails-check", _message(failures[0][1], len(failures) - 1), location)

    def _mark_all(
        self,
        checker: Checker,
        check: Check,
        values: Mapping[str, Any],
        examples: Sequence[Example],
        subject: Subject,
        earlier: Mapping[_Key, Mark | None],
    ) -> list[Mark | None]:
        version = repr((check, values, _stamp(subject, check)))
        marks = []
        # A loop of its own, as this runs on a thread that has none.
        with asyncio.Runner(loop_factory=asyncio.SelectorEventLoop) as runner:
            for example in examples:
                key = version, example.input, example.output
                self._marks[key] = (
                    earlier[key] if key in earlier else runner.run(_mark(checker, check, values, example))
                )
                marks.append(self._marks[key])
        return marks


def _can_be_made(check: Check) -> bool:
    looks_at_desk = check.extract == "desk" or isinstance(check.extract, FilePart)
    return check.type in (*_OF_FORM, *_OF_CONTENT) and not looks_at_desk


def _holds_for_examples(subject: Subject, check: Check, name: str) -> bool:
    """A value such as `expected` belongs to one input, and says nothing about an example."""
    if name == "input":
        purpose = [span for span in subject.prompt.spans() if span.layer == "purpose" and span.text.strip()]
        return all(span.variable == "input" for span in purpose)
    if name not in subject.values or subject.cases.failure or subject.cases.column(name):
        return False
    return len(subject.cases) > 1 or (check.type == "one-of" and name in subject.prompt.variables)


def _is_general(subject: Subject, check: Check, read: set[str], marks: Sequence[Mark | None]) -> bool:
    """Without cases, `contains “Paris”` may be meant for the sample input alone."""
    is_of_form = check.type in _OF_FORM or check.negated or check.value is None
    return is_of_form or "input" in read or len(subject.cases) > 1 or any(m and m.status == "passed" for m in marks)


def _stamp(subject: Subject, check: Check) -> object:
    try:
        return check.file and (subject.folder, file_stamp(path_inside(subject.folder, check.file)))
    except InputError:
        return None


async def _mark(checker: Checker, check: Check, values: Mapping[str, Any], example: Example) -> Mark | None:
    values = {**values, "input": example.input}
    answer = Answer(id="", model="", text=example.output, finish="stop")
    try:
        [bound] = checker.bind([check], values)
    except InputError:
        return None  # a fault of the check, which the checks' own editor reports
    return await checker.mark(bound, Answered(answer, values, example.input), _no_judge, offline=True)


async def _no_judge(model: str, system: str, user: str, read: Callable[[str], Any]) -> NoReturn:
    raise NotYetError


def _message(mark: Mark, more: int) -> str:
    message = tr(
        "This example teaches an answer that fails the check “{name}”: {reason}.",
        name=mark.check,
        reason=mark.reason.rstrip(".。"),
    )
    return and_more(message, more)
