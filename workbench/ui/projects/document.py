"""One open project. Every edit goes through here, and views learn of it only from here."""

import time
from pathlib import Path
from typing import Any, NamedTuple

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QUndoCommand, QUndoStack

from workbench.core.answer import Answer
from workbench.core.i18n import tr
from workbench.project import edits
from workbench.project.blocks import Block
from workbench.project.schema import Column, ModelEntry, Project

MOST_ANSWERS = 20  # in each column
_TYPING_PAUSE_SECONDS = 1.0
_MOST_UNDO_STEPS = 2000


class Place(NamedTuple):
    """Where in the window an edit was made."""

    kind: str  # block, variable or parameter
    name: str


class _Edit(QUndoCommand):
    """Projects are immutable and share their parts, so an edit is simply the project before and after."""

    def __init__(self, document: "Document", title: str, after: Project, place: Place | None, typing: bool) -> None:
        super().__init__(title)
        self._document, self._before, self.after = document, document.project, after
        self.place, self.typing, self.made_at = place, typing, time.monotonic()
        self._is_new = True

    def id(self) -> int:
        return 1 if self.typing else -1

    def mergeWith(self, other: QUndoCommand) -> bool:
        if not isinstance(other, _Edit) or other.place != self.place:
            return False
        if other.made_at - self.made_at > _TYPING_PAUSE_SECONDS:
            return False
        self.after, self.made_at = other.after, other.made_at
        return True

    def redo(self) -> None:
        self._document.show(self.after, None if self._is_new else self.place)
        self._is_new = False

    def undo(self) -> None:
        self._document.show(self._before, self.place)


class Document(QObject):
    changed = Signal()  # the project or its folder
    files_changed = Signal()  # a file that it reads
    session_changed = Signal()
    state_changed = Signal()  # whether it is modified
    revisited = Signal(object)  # undo or redo came to this Place

    def __init__(self, project: Project, folder: Path) -> None:
        super().__init__()
        self.project = project
        self.folder = folder
        self.file_name = ""
        self.files: tuple[str, ...] = ()  # those that the prompt read when it was last rendered
        self.undo_stack = QUndoStack(self, undoLimit=_MOST_UNDO_STEPS)
        self.undo_stack.cleanChanged.connect(self.state_changed)
        self.session = project.session
        self._answers: dict[str, tuple[Answer, ...]] = {}
        self._has_new_answers = False
        self._take_answers(project)

    @property
    def title(self) -> str:
        return self.project.name or Path(self.file_name).stem or tr("Untitled")

    @property
    def is_edited(self) -> bool:
        return not self.undo_stack.isClean()

    @property
    def is_modified(self) -> bool:
        return self.is_edited or (self._has_new_answers and self.project.save_session)

    def edit(self, title: str, project: Project, place: Place | None = None, *, typing: bool = False) -> None:
        self.undo_stack.push(_Edit(self, title, project, place, typing))

    def edit_block(self, title: str, block: Block, *, typing: bool = False) -> None:
        self.edit(title, edits.replace_block(self.project, block), Place("block", block.key), typing=typing)

    def show(self, project: Project, place: Place | None) -> None:
        """For the undo stack alone."""
        self.project = project
        self.changed.emit()
        if place:
            self.revisited.emit(place)

    def replace(self, title: str, project: Project) -> None:
        """Another version of the whole project. Columns of the same model go on, and undo brings this one back."""
        unmatched = list(self.project.columns())
        project = project.model_copy(update={"models": tuple(_continuing(each, unmatched) for each in project.models)})
        self._take_answers(project)
        self.edit(title, project)
        self.session_changed.emit()

    def answers(self, column: str) -> tuple[Answer, ...]:
        return self._answers.get(column, ())

    def add_answer(self, column: str, answer: Answer) -> None:
        # A failure without text is worth seeing once, but should not push real answers out.
        kept = [each for each in self.answers(column) if each.text or not each.error]
        self.set_answers(column, (*kept, answer)[-MOST_ANSWERS:])

    def set_answers(self, column: str, answers: tuple[Answer, ...]) -> None:
        self._answers[column], self._has_new_answers = answers, True
        self.session_changed.emit()
        self.state_changed.emit()

    def set_view(self, **choices: Any) -> None:
        """Saved along with the next change, but no change in itself."""
        self.session = self.session.model_copy(update=choices)
        self.session_changed.emit()

    def to_save(self) -> Project:
        entries = self.project.columns()
        columns = tuple(Column(model=entry.model, answers=self.answers(entry.key)) for entry in entries)
        session = self.session.model_copy(update={"columns": columns if any(c.answers for c in columns) else ()})
        return self.project.model_copy(update={"session": session})

    def mark_saved(self) -> None:
        self._has_new_answers = False
        self.undo_stack.setClean()
        self.state_changed.emit()

    def _take_answers(self, project: Project) -> None:
        """Each saved column goes to the entry of its model, or else to one that has none, as after a rename."""
        saved, entries = list(project.session.columns), list(project.columns())
        pairs = []
        for entry in list(entries):
            if match := next((each for each in saved if each.model == entry.model), None):
                pairs.append((entry, match))
                saved.remove(match)
                entries.remove(entry)
        for entry, each in [*pairs, *zip(entries, saved, strict=False)]:
            unsaved = self.answers(entry.key) if self._has_new_answers else ()
            self._answers[entry.key] = tuple({answer.id: answer for answer in (*each.answers, *unsaved)}.values())


def _continuing(entry: ModelEntry, unmatched: list[ModelEntry]) -> ModelEntry:
    index = next((index for index, old in enumerate(unmatched) if old.model == entry.model), None)
    return entry if index is None else entry.with_key(unmatched.pop(index).key)
