"""What a measurement rests on, so that it is known when an edit has made it stale, and an undo fresh again."""

from collections.abc import Collection
from pathlib import Path

from workbench.core.files import file_stamp
from workbench.evaluation.job import Job
from workbench.project.attachments import named_files
from workbench.project.encode import encode
from workbench.project.schema import MAIN_VARIANT, ModelEntry
from workbench.project.variants import apply_variant
from workbench.tuning.lab import Lab
from workbench.tuning.outcome import what_is_sent
from workbench.ui.projects.document import Document


def job_of(document: Document, variant: str, entry: ModelEntry) -> Job:
    project = document.stored.model_copy(update={"session": document.session})  # with the latest rulings
    return Job(project, document.folder, document.path, [entry], [variant], document.session.repeats)


def state_of(job: Job, unread: Collection[str] = ()) -> object:
    """Equal for jobs that give the same answers and marks, as long as their files are the same."""
    prompt = apply_variant(job.project, job.variants[0])
    values = {name: value for name, value in prompt.variables.items() if name not in unread}
    asking = what_is_sent(prompt), _settings(job.models[0]), prompt.locale, values, prompt.sources
    scoring = prompt.cases, prompt.checks, prompt.session.overruled, job.repeats
    return asking, prompt.agent, prompt.desk, prompt.memory, scoring


def _settings(entry: ModelEntry) -> object:
    return encode(entry.model_copy(update={"variant": None}))


class Basis:
    """Making it blocks."""

    def __init__(self, job: Job, lab: Lab) -> None:
        self.variant, self.entry, cases = lab.variant, lab.entry, lab.cases
        # The editor's value of such a variable is only for trying the prompt out.
        self._set_by_cases = [name for name in cases.names if all(name in case.values for case in cases.cases)]
        self._state = state_of(job, self._set_by_cases)
        self._files = sorted(named_files(lab.prompt, job.folder))
        self._stamps = self._latest_stamps = self._stamps_in(job.folder)

    @property
    def title(self) -> str:
        return f"{self.variant} · {self.entry.model}"

    def is_like(self, other: "Basis") -> bool:
        return (self.variant, self._state, self._stamps) == (other.variant, other._state, other._stamps)

    def holds_for(self, document: Document) -> bool:
        project = document.stored
        return (
            self._stamps == self._latest_stamps
            and self.variant in (MAIN_VARIANT, *project.variants)
            and _settings(self.entry) in map(_settings, project.columns())
            and self._state == state_of(job_of(document, self.variant, self.entry), self._set_by_cases)
        )

    def look_at_files(self, folder: Path) -> bool:
        """Blocks. Whether any has changed since the last look."""
        before, self._latest_stamps = self._latest_stamps, self._stamps_in(folder)
        return before != self._latest_stamps

    def _stamps_in(self, folder: Path) -> object:
        return [file_stamp(folder / name) for name in self._files]
