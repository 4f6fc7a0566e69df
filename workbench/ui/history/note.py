"""The field for the user's note on a run. It saves by itself."""

from PySide6.QtCore import QTimer, Signal
from PySide6.QtGui import QFocusEvent
from PySide6.QtWidgets import QPlainTextEdit

from workbench.core.i18n import tr
from workbench.history.records import Summary
from workbench.ui.widgets.sizing import lines, with_text_size

_PAUSE_MS = 600


class NoteField(QPlainTextEdit):
    written = Signal(str, str)  # the run's id, and the note

    def __init__(self) -> None:
        super().__init__(placeholderText=tr("Add a note…"), tabChangesFocus=True)
        self.setAccessibleName(tr("Note"))
        self.setProperty("role", "field")
        with_text_size(self, lambda field: field.setFixedHeight(lines(field, 2) + 20))
        self._run_id, self._stored, self._is_unsaved = "", "", False
        self._timer = QTimer(self, singleShot=True, interval=_PAUSE_MS)
        self._timer.timeout.connect(self.save)
        self.textChanged.connect(self._save_soon)

    def show_note(self, run: Summary) -> None:
        is_being_written = self._is_unsaved or self.hasFocus()
        if run.id != self._run_id or (run.note != self._stored and not is_being_written):
            self.save()
            self._run_id, self._stored = run.id, run.note
            self.setPlainText(run.note)
            self._is_unsaved = False

    def save(self) -> None:
        if self._is_unsaved:
            self._is_unsaved = False
            self._stored = self.document().toRawText().replace("\u2029", "\n")
            self.written.emit(self._run_id, self._stored)

    def focusOutEvent(self, event: QFocusEvent) -> None:
        self.save()
        super().focusOutEvent(event)

    def _save_soon(self) -> None:
        self._is_unsaved = True
        self._timer.start()
