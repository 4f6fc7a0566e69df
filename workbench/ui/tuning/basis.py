"""What a measurement rests on, so that it is known when an edit has made it stale, and an undo fresh again."""

from collections.abc import Collection
from pathlib import Path

from workbench.core.files import file_stamp
from workbench.evaluation.job import Job
from workbench.project.encode import encode
from workbench.project.named_files import named_files
from workbench.project.schema import MAIN_VARIANT, ModelEntry
from workbench.project.variants import apply_variant
from workbench.tuning.lab import Lab
from workbench.ui.projects.document import Document

_NOT_SENT = {"id": None, "name": "", "locked": False}


def job_of(document: Document, variant: str, entry: ModelEntry, *, is_repeated: bool) -> Job:
    project = document.stored.model_copy(update={"session": document.session})  # with the latest rulings
    repeats = document.session.repeats if is_repeated else 1
    return Job(project, document.folder, document.path, [entry], [variant], repeats)


def state_of(job: Job, unread: Collection[str] = ()) -> object:
    """Equal for jobs that give the same answers and marks, as long as their files are the same."""
    prompt = apply_variant(job.project, job.variants[0])
    values = {name: value for name, value in prompt.variables.items() if name not in unread}
    # Blocks are not encoded: this runs at each keystroke, and examples that are the same object compare at once.
    blocks = [(layer, dict(block) | _NOT_SENT) for layer, block in prompt.all_blocks() if block.enabled]
    options = encode(prompt.params), encode(prompt.tools), prompt.output_schema or None, _settings(job.models[0])
    asking = blocks, options, prompt.locale, values, prompt.sources
    scoring = prompt.cases, prompt.checks, prompt.session.overruled, job.repeats
    return asking, prompt.agent, prompt.desk, prompt.memory, scoring


def _settings(entry: ModelEntry) -> object:
    return encode(entry.model_copy(update={"variant": None}))


class Basis:
    """Making it blocks."""

    def __init__(self, job: Job, lab: Lab, *, is_repeated: bool) -> None:
        self._is_repeated = is_repeated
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
            and self._state == self._state_in(document)
        )

    def look_at_files(self, folder: Path) -> bool:
        """Blocks. Whether any has changed since the last look."""
        before, self._latest_stamps = self._latest_stamps, self._stamps_in(folder)
        return before != self._latest_stamps

    def _state_in(self, document: Document) -> object:
        return state_of(job_of(document, self.variant, self.entry, is_repeated=self._is_repeated), self._set_by_cases)

    def _stamps_in(self, folder: Path) -> object:
        return [file_stamp(folder / name) for name in self._files]
