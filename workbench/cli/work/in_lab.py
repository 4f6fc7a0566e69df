"""What `workbench ablate` and `workbench optimize` share."""

import asyncio
from collections.abc import Awaitable, Callable, Coroutine
from contextlib import closing
from dataclasses import dataclass
from typing import Any, TypeVar

from workbench.app.services import Services
from workbench.calls.budget import BudgetSpentError
from workbench.calls.bulk import Limits
from workbench.cli.inputs import Inputs
from workbench.cli.output import CALL_FAILED, INTERRUPTED, print_json, say, write
from workbench.cli.progress import with_progress
from workbench.cli.with_services import with_services
from workbench.cli.work.trust import refuse_unallowed
from workbench.core.diff import unified_diff
from workbench.core.errors import InputError, WorkbenchError
from workbench.core.i18n import tr
from workbench.core.phrases import labelled, sentences
from workbench.evaluation.job import Job
from workbench.project.files import save_project
from workbench.project.schema import Project
from workbench.tuning.lab import Lab, Plan
from workbench.tuning.outcome import as_written, with_new_variant

T = TypeVar("T")


class UnfinishedError(Exception):
    """Calls were made, so whatever is known by then is still reported."""

    def __init__(self, status: int, kind: str, message: str) -> None:
        self.status, self.as_json = status, {"kind": kind, "message": message}
        super().__init__(message)


@dataclass(frozen=True, slots=True)
class Tuning:
    inputs: Inputs
    job: Job
    limits: Limits
    only_plan: bool
    as_json: bool

    def carry_out(self, work: Callable[[Lab], Awaitable[int]], *, trust: bool) -> int:
        async def in_lab(services: Services) -> int:
            with closing(Lab(services.bench, self.job, self.limits)) as lab:
                if not self.only_plan:
                    refuse_unallowed(lab.unallowed_code())
                return await work(lab)

        return with_services(in_lab, trust=trust)

    def show_plan(self, plan: Plan, subject: str) -> None:
        if self.only_plan and self.as_json:
            print_json({"calls": plan.calls, "cost": plan.dollars})
        elif self.only_plan:
            write(labelled(subject, str(plan)) + "\n")
        else:
            say(labelled(subject, str(plan)))

    def add_variant(self, lab: Lab, prompt: Project, stem: str) -> str:
        """Raises `UnfinishedError`, after showing the diff."""
        if not self.as_json:
            write(unified_diff(lab.variant, as_written(lab.prompt), as_written(prompt)))
        loaded = self.inputs.loaded
        try:
            project, name = with_new_variant(loaded.project, lab.variant, prompt, stem)
            if project is not loaded.project:
                save_project(project, self.inputs.path, replacing=loaded.version)
        except InputError as error:
            advice = tr("The answers are in the cache, so the same command finds the variant again.")
            raise UnfinishedError(CALL_FAILED, error.kind, sentences(error.message, advice)) from None
        say(tr("It is saved as the variant “{name}”.", name=name))
        return name


async def followed(work: Coroutine[Any, Any, T], lab: Lab, status: Callable[[], tuple[str, object]]) -> T:
    """`with_progress`, but it raises `UnfinishedError`."""

    def line() -> tuple[str, object]:
        text, step = status()
        return lab.progress_text(text), step

    resume = tr("The same command goes on from there.")
    try:
        return await with_progress(work, line)
    except asyncio.CancelledError:
        raise UnfinishedError(INTERRUPTED, "cancelled", sentences(tr("Stopped."), resume)) from None
    except BudgetSpentError:
        raise UnfinishedError(
            CALL_FAILED, "budget", sentences(tr("The budget was used up before the end."), resume)
        ) from None
    except WorkbenchError as error:
        if isinstance(error, InputError) and not lab.caller.tally.calls:
            raise
        raise UnfinishedError(CALL_FAILED, error.kind, error.message) from None
