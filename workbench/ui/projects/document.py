"""One open project. Every edit goes through here, and views learn of it only from here."""

import re
import time
from pathlib import Path
from typing import Any, NamedTuple

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QUndoCommand, QUndoStack

from workbench.cases.case import Case
from workbench.core.answer import Answer
from workbench.core.i18n import tr
from workbench.project import edits
from workbench.project.blocks import Block
from workbench.project.checks import Check
from workbench.project.continuity import continuing, paired_by_model
from workbench.project.encode import is_same
from workbench.project.overrides import with_variant_as
from workbench.project.schema import MAIN_VARIANT, MOST_COLUMNS, Column, ModelEntry, Project
from workbench.project.variants import apply_variant
from workbench.ui.projects.desk_merge import merged_desk
from workbench.ui.projects.working_title import working_title

MOST_ANSWERS = 20  # in each column, besides older favourites
_TYPING_PAUSE_SECONDS = 1.0
_MOST_UNDO_STEPS = 2000


class Place(NamedTuple):
    """Where in the window an edit was made."""

    kind: str  # block, variable or parameter
    name: str


class _State(NamedTuple):
    stored: Project
    variant: str


class _Edit(QUndoCommand):
    """Projects are immutable and share their parts, so an edit is simply the project before and after."""

    def __init__(self, document: "Document", title: str, after: _State, place: Place | None, typing: bool) -> None:
        super().__init__(title)
        self._document, self._before, self.after = document, _State(document.stored, document.variant), after
        self.place, self.typing, self.made_at = place, typing, time.monotonic()
        self._is_new = True

    def absorbs(self, after: _State, place: Place | None) -> bool:
        """Takes in more typing. Qt's `mergeWith` would do so, but PySide 6.12 never frees a command that it merged."""
        is_recent = time.monotonic() - self.made_at <= _TYPING_PAUSE_SECONDS
        if not (self.typing and is_recent and place == self.place and after.variant == self.after.variant):
            return False
        self.after, self.made_at = after, time.monotonic()
        return True

    def redo(self) -> None:
        self._document.show(*self.after, None if self._is_new else self.place)
        self._is_new = False

    def undo(self) -> None:
        self._document.show(*self._before, self.place)


class Document(QObject):
    changed = Signal()  # the project or its folder
    files_changed = Signal()  # a file that it reads
    session_changed = Signal()
    state_changed = Signal()  # whether it is modified
    revisited = Signal(object)  # undo or redo came to this Place

    def __init__(self, project: Project, folder: Path) -> None:
        super().__init__()
        self._working_title = working_title(project)  # until it has a name or a file
        self.stored = project  # as it is saved
        self.variant = project.session.variant if project.session.variant in project.variants else MAIN_VARIANT
        self.project = apply_variant(project, self.variant)  # as the editor shows and edits it
        self.folder = folder
        self.path: Path | None = None
        self.files: tuple[str, ...] = ()  # those that the prompt read when it was last rendered
        self.undo_stack = QUndoStack(self, undoLimit=_MOST_UNDO_STEPS)
        self.undo_stack.cleanChanged.connect(self.state_changed)
        self.session = project.session
        self._saved_desk = project.session.desk
        self._columns: dict[str, Column] = {}
        self._opened: Case | None = None
        self._is_only_copy = False
        self._has_new_answers = False
        self._take_answers(project)

    @property
    def title(self) -> str:
        return self.project.name or (self.path and self.path.stem) or self._working_title or tr("Untitled")

    @property
    def file_stem(self) -> str:
        """To suggest for a file that is made from it."""
        return re.sub(r"\W+", "-", self.title.lower()).strip("-") or "prompt"

    @property
    def picking_folder(self) -> Path:
        """Where a file dialog starts."""
        return self.folder if self.path else Path.home()

    @property
    def checks(self) -> tuple[Check, ...]:
        """With those of the case that was opened, for as long as the variables hold its values."""
        case, variables = self._opened, self.stored.variables
        is_open = case and case.checks and all(variables.get(name) == value for name, value in case.values.items())
        return (*self.stored.checks, *(case.checks if case and is_open else ()))

    @property
    def is_edited(self) -> bool:
        return not self.undo_stack.isClean()

    @property
    def has_new_rounds(self) -> bool:
        """Since it was opened or saved."""
        return not {each.id for each in self.session.desk.rounds} <= {each.id for each in self._saved_desk.rounds}

    @property
    def is_modified(self) -> bool:
        return self.is_edited or self._is_only_copy or (self._has_new_answers and self.project.save_session)

    def edit(self, title: str, project: Project, place: Place | None = None, *, typing: bool = False) -> None:
        """`project` is an edited `self.project`. In a variant, changes to the prompt become its overrides."""
        after = _State(with_variant_as(self.stored, self.variant, project), self.variant)
        stack = self.undo_stack
        last = stack.command(stack.index() - 1) if typing and not stack.isClean() and not stack.canRedo() else None
        if isinstance(last, _Edit) and last.absorbs(after, place):
            self.show(*after, None)
        else:
            stack.push(_Edit(self, title, after, place, typing))

    def edit_variants(self, title: str, stored: Project, variant: str) -> None:
        """`stored` is an edited `self.stored`, and `variant` is then shown."""
        self.undo_stack.push(_Edit(self, title, _State(stored, variant), None, False))

    def choose_variant(self, variant: str) -> None:
        self.show(self.stored, variant, None)

    def column_like(self, entry: ModelEntry) -> ModelEntry | None:
        wanted = entry.model, entry.params, entry.variant_name
        return next((own for own in self.stored.columns() if (own.model, own.params, own.variant_name) == wanted), None)

    def open_case(self, case: Case, entry: ModelEntry | None) -> None:
        """Its values become those of the variables, and a column sends `entry`, until that is undone."""
        self._opened, stored, variant = case, self.stored, entry.variant_name if entry else self.variant
        keys = [each.key for each in stored.columns()]
        if entry and not self.column_like(entry) and entry.key in keys and len(keys) < MOST_COLUMNS:
            stored = edits.copy_column(stored, entry.key, variant=entry.variant)
        for name, value in case.values.items():
            stored = stored if is_same(stored.variables.get(name), value) else edits.set_variable(stored, name, value)
        self.choose_variant(variant) if stored is self.stored else self.edit_variants(tr("Open case"), stored, variant)

    def edit_block(self, title: str, block: Block, *, typing: bool = False) -> None:
        self.edit(title, edits.replace_block(self.project, block), Place("block", block.key), typing=typing)

    def show(self, stored: Project, variant: str, place: Place | None) -> None:
        """For the undo stack. Anything else would bypass it."""
        self.stored, self.variant = stored, variant if variant in stored.variants else MAIN_VARIANT
        self.project = apply_variant(stored, self.variant)
        self.changed.emit()
        if place:
            self.revisited.emit(place)

    def reload(self, project: Project) -> None:
        """Takes the version that is on disk. Undo brings this one back."""
        self.take(tr("Reload from disk"), project)
        self.undo_stack.setClean()

    def take(self, title: str, project: Project) -> None:
        """An edit to a version that comes with the session on disk. No answer of either session is dropped."""
        project = continuing(self.stored, project)
        rulings = {(each.case, each.answer): each for each in (*project.session.overruled, *self.session.overruled)}
        choices = self.session.model_dump(include={"preview", "markdown", "scroll_together", "repeats", "pinned"})
        desk = merged_desk(self._saved_desk, self.session.desk, project.session.desk)
        self._saved_desk = project.session.desk
        self.session = project.session.model_copy(
            update={**choices, "overruled": tuple(rulings.values()), "desk": desk}
        )
        lacks_some = (
            self._take_answers(project)
            or self.session.overruled != project.session.overruled
            or desk != project.session.desk
        )
        self._has_new_answers = lacks_some and self.is_modified
        self.edit_variants(title, project, self.variant)
        self.session_changed.emit()
        self.state_changed.emit()

    def answers(self, column: str) -> tuple[Answer, ...]:
        return self._columns[column].answers if column in self._columns else ()

    def add_answer(self, column: str, answer: Answer) -> None:
        # A failure without text is worth seeing once, but should not push real answers out.
        kept = [each for each in self.answers(column) if each.text or not each.error]
        too_old = len(kept) + 1 - MOST_ANSWERS
        self.set_answers(column, (*(each for age, each in enumerate(kept) if age >= too_old or each.favourite), answer))

    def set_answers(self, column: str, answers: tuple[Answer, ...]) -> None:
        self._columns[column] = self._column(column).model_copy(update={"answers": answers})
        self._has_new_answers = True
        self.session_changed.emit()
        self.state_changed.emit()

    def set_favourite(self, answer_id: str, favourite: bool) -> None:
        for key, column in list(self._columns.items()):
            if any(answer.id == answer_id for answer in column.answers):
                marked = (
                    a.model_copy(update={"favourite": favourite}) if a.id == answer_id else a for a in column.answers
                )
                self.set_answers(key, tuple(marked))

    def set_view(self, **choices: Any) -> None:
        """Saved along with the next change, but no change in itself."""
        self.session = self.session.model_copy(update=choices)
        self.session_changed.emit()

    def record(self, **findings: Any) -> None:
        """Changes the session in a way that is worth saving, such as a ruling on a cell."""
        self._has_new_answers = True
        self.set_view(**findings)
        self.state_changed.emit()

    def to_save(self) -> Project:
        columns = tuple(map(self._column_to_save, self.stored.columns()))
        columns = columns if any(column.answers or column.model_extra for column in columns) else ()
        session = self.session.model_copy(update={"columns": columns, "variant": self.variant})
        return self.stored.model_copy(update={"session": session})

    def mark_saved(self) -> None:
        self._saved_desk = self.session.desk
        self._has_new_answers = False
        self.undo_stack.setClean()
        self.state_changed.emit()

    def set_only_copy(self, is_only_copy: bool) -> None:
        """While its file is gone or damaged, it needs saving even without edits."""
        self._is_only_copy = is_only_copy
        self.state_changed.emit()

    def _column(self, key: str) -> Column:
        return self._columns.get(key) or Column(model="")

    def _column_to_save(self, entry: ModelEntry) -> Column:
        """Without the odds of tokens, which would swamp the file. The history has them."""
        answers = tuple(answer.model_copy(update={"tokens": ()}) for answer in self.answers(entry.key))
        return self._column(entry.key).model_copy(
            update={"model": entry.model, "variant": entry.variant, "answers": answers}
        )

    def _take_answers(self, project: Project) -> bool:
        """Adds the project's answers to those that are here. Returns whether it lacked any of those."""
        lacked = False
        for entry, saved in paired_by_model(project.columns(), project.session.columns):
            saved = saved or Column(model=entry.model)
            known = {answer.id for answer in saved.answers}
            own = [answer for answer in self.answers(entry.key) if answer.id not in known]
            self._columns[entry.key] = saved.model_copy(update={"answers": (*saved.answers, *own)})
            lacked = lacked or bool(own)
        return lacked
