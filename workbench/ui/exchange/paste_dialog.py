"""The box for text to import. What is in it stays in memory, as it may hold a key."""

import asyncio
from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QMimeData, QSize
from PySide6.QtWidgets import QDialog, QWidget

from workbench.core.errors import InputError
from workbench.core.i18n import tr
from workbench.exchange.imports.reading import Imported, import_text
from workbench.ui.exchange.import_words import discreetly, format_title
from workbench.ui.exchange.notes import Notes, notes_heading
from workbench.ui.keys import run_keys_text
from workbench.ui.tasks import Tasks
from workbench.ui.theme.theme import code_font
from workbench.ui.widgets.controls import button, label
from workbench.ui.widgets.dialogs import MARGINS, accept_on_run_keys, default_button
from workbench.ui.widgets.layouts import STRETCH, column, fill_spare_room, row
from workbench.ui.widgets.notice import Notice
from workbench.ui.widgets.text_edit import TextEdit

_USUAL_SIZE = QSize(780, 600)
_TYPING_SECONDS = 0.12
_MOST_EDITABLE = 100_000  # Qt takes seconds to lay out a picture that is one line
_SHOWN_OF_MORE = 4000
_LONGEST_PROBLEM = 600


class PasteBox(TextEdit):
    """Of a very long paste it shows only the start, and is then read-only."""

    def __init__(self) -> None:
        super().__init__(tr("The text to import"), most_lines=1)
        self.setProperty("role", "field")
        self.setFont(code_font())
        self.setUndoRedoEnabled(True)
        self.setPlaceholderText('[{"role": "system", "content": "…"}, {"role": "user", "content": "…"}]')
        fill_spare_room(self)
        self._unshown = ""

    @property
    def whole(self) -> str:
        return self.text() + self._unshown

    def empty(self) -> None:
        self._hold("", "")
        self.setFocus()

    def take(self, text: str) -> None:
        data = QMimeData()
        data.setText(text)
        self.insertFromMimeData(data)

    def insertFromMimeData(self, source: QMimeData) -> None:
        pasted = source.text()
        if len(pasted) <= _MOST_EDITABLE:
            return super().insertFromMimeData(source)
        cursor = self.textCursor()
        cursor.insertText(mark := "\U0010fffd")
        whole = self.text().replace(mark, pasted, 1)
        return self._hold(whole[:_SHOWN_OF_MORE], whole[_SHOWN_OF_MORE:])

    def _hold(self, start: str, rest: str) -> None:
        self._unshown = rest
        self.set_text(start)
        self.document().clearUndoRedoStacks()
        self.setReadOnly(bool(rest))
        self.edited.emit(False)


class PasteDialog(QDialog):
    """It closes only once `open_project` has worked, so that an error costs no text."""

    def __init__(self, parent: QWidget, open_project: Callable[[Imported], object]) -> None:
        super().__init__(parent)
        self.setWindowTitle(tr("Import pasted text"))
        self.resize(_USUAL_SIZE.boundedTo(parent.screen().availableSize() * 0.92))
        self._open_project, self.tasks = open_project, Tasks(self)
        self._imported: Imported | None = None  # None unless it is that of the present text
        self._is_wanted = False
        self.box, self.shortened, self.problem = PasteBox(), Notice(), Notice()
        self.notes = Notes(tr("What the import does not carry"), 6)
        self.confirm = default_button(f"{tr('Import')}   {run_keys_text()}", self)
        self.confirm.setAccessibleName(tr("Import"))
        question = label(tr("Paste a message list, a request body, a curl command or another tool's prompt."), "title")
        promise = label(tr("Nothing in it is run, and a key in it is not kept."), "muted")
        buttons = row(STRETCH, button(tr("Cancel"), self.reject), self.confirm)
        parts = (column(question, promise, spacing=2), self.box, self.shortened, self.problem, self.notes, buttons)
        self.setLayout(column(*parts, margins=MARGINS, spacing=10))
        accept_on_run_keys(self)
        self.box.edited.connect(self._follow_edit)
        self._follow_edit()
        self.box.setFocus()

    def accept(self) -> None:
        self._is_wanted = self._imported is None  # the keys may come before the text is read
        if self._imported:
            try:
                self._open_project(self._imported)
            except InputError as error:
                self._refuse(error)
            else:
                super().accept()

    def _follow_edit(self) -> None:
        text, self._imported, self._is_wanted = self.box.whole, None, False
        shortened = tr("The box shows the start of {n:,} characters. All are imported.", n=len(text))
        self.shortened.say(shortened if self.box.isReadOnly() else "", "plain", [(tr("Clear"), self.box.empty)])
        self.confirm.setEnabled(bool(text.strip()))
        if text.strip():
            self.tasks.restart(self._read(text))
        else:
            self.tasks.cancel()
            self.problem.say("")
            self.notes.say(tr("The format is recognised as you paste."))
            self.notes.show()

    async def _read(self, text: str) -> None:
        await asyncio.sleep(_TYPING_SECONDS)
        try:
            self._imported = imported = await asyncio.to_thread(discreetly, partial(import_text, text))
        except InputError as error:
            self.confirm.setEnabled(False)
            self._refuse(error)
            return
        self.problem.say("")
        recognised = tr("Recognised as {format}.", format=format_title(imported))
        self.notes.say(f"{recognised} {notes_heading(imported.dropped)}", imported.dropped)
        self.notes.show()
        if self._is_wanted:
            self.accept()

    def _refuse(self, error: InputError) -> None:
        self.notes.hide()
        self.problem.say(error.message[:_LONGEST_PROBLEM], "danger")
