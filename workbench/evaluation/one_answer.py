"""Marks a single answer outside an evaluation, as the Author view does."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, field

from workbench.calls.bulk import Limits
from workbench.core.answer import Answer
from workbench.core.errors import InputError
from workbench.core.i18n import tr
from workbench.evaluation.checks.marks import Mark, NotYetError, Subject
from workbench.evaluation.job import Bench, Job
from workbench.evaluation.judges import Judges
from workbench.evaluation.matrix import checker_for
from workbench.project.checks import Check
from workbench.rendering.values import gather_values


@dataclass(slots=True)
class Marked:
    marks: list[Mark] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)  # why a check cannot be made with these values
    is_waiting: bool = False  # some need a call, a download or consent


async def mark_answer(
    bench: Bench, job: Job, checks: Sequence[Check], answer: Answer, question: str, *, offline: bool = True
) -> Marked:
    checker, marked = checker_for(bench, job), Marked()
    values = (await asyncio.to_thread(gather_values, job.project, job.folder, job.given)).known
    caller = None if offline else bench.caller(job, Limits())
    judges, subject = Judges(bench, caller), Subject(answer, values, question)
    try:
        for check in checks:
            try:
                [bound] = await asyncio.to_thread(checker.bind, [check], values)
                if not bound.needs_rival:
                    marked.marks.append(await checker.mark(bound, subject, judges, offline=offline))
            except InputError as error:
                marked.problems.append(error.message)
            except NotYetError as error:
                marked.marks.append(Mark(check.title, "noted", str(error) or tr("The judge has not been asked.")))
                marked.is_waiting = True
    finally:
        if caller:
            caller.close()
    return marked
