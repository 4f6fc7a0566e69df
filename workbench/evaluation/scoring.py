"""Turns an answer into a cell."""

import sys

from workbench.core.answer import Answer, Failure
from workbench.core.jsontext import format_json
from workbench.evaluation.checks.checker import Checker
from workbench.evaluation.checks.marks import Ask, Mark, Subject
from workbench.evaluation.matrix import Task
from workbench.evaluation.results import EXCERPT_LENGTH, Cell, Status, answer_digest
from workbench.rendering.prompt import RenderedPrompt

_MOST_SHARED = 2000
_WORST_FIRST: tuple[Status, ...] = ("error", "failed", "passed")


class Scorer:
    def __init__(self, checker: Checker, ask: Ask, *, offline: bool) -> None:
        self._checker, self._ask, self._offline = checker, ask, offline
        self._shared: dict[tuple[Mark, ...], tuple[Mark, ...]] = {}  # most cells have the same marks as some other

    async def cell(self, task: Task, answer: Answer, rival: Answer | None) -> Cell:
        """May raise `NotYetError`. Without a rival's answer, the checks that compare with it are left out."""
        if answer.error:
            return failed_call(task.key, answer.error, answer.text)
        purposes = task.episode.purposes if task.episode else ()
        subject = Subject(answer, task.values, "\n\n".join(purposes) or question_of(task.call.composition.prompt))
        checks = (check for check in task.checks if rival or not check.needs_rival)
        made = tuple(
            [await self._checker.mark(each, subject, self._ask, offline=self._offline, rival=rival) for each in checks]
        )
        marks = (
            self._shared.setdefault(made, made) if len(self._shared) < _MOST_SHARED else self._shared.get(made, made)
        )
        said = answer.text or " ".join(f"{t.name}({format_json(t.arguments, None)})" for t in answer.tool_calls)
        return Cell(
            task.key,
            status_of(marks),
            _excerpt(said),
            answer_digest(answer),
            marks,
            answer.finish,
            seconds=answer.timing.last_token,
            cost=answer.cost,
            input_tokens=answer.usage.input_tokens,
            output_tokens=answer.usage.output_tokens,
        )


def failed_call(key: bytes, error: Failure, text: str = "") -> Cell:
    return Cell(key, "error", _excerpt(text), error=error)


def status_of(marks: tuple[Mark, ...]) -> Status:
    """An error wins. Were it hidden by a failure, only the passing cells would drop out of the rate."""
    found = {mark.status for mark in marks}
    return next((status for status in _WORST_FIRST if status in found), "unchecked")


def question_of(prompt: RenderedPrompt) -> str:
    return next((message.text for message in reversed(prompt.messages) if message.role == "user"), "")


def _excerpt(text: str) -> str:
    excerpt = " ".join(text[: EXCERPT_LENGTH * 4].split())[:EXCERPT_LENGTH]
    return sys.intern(excerpt) if len(excerpt) < 20 else excerpt
