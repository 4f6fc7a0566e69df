"""The dialog that reports a fault of the program itself."""

from collections.abc import Sequence

from PySide6.QtGui import QGuiApplication, QTextCursor
from PySide6.QtWidgets import QDialog, QPlainTextEdit, QWidget

from workbench.app.faults import fault_report
from workbench.core.i18n import tr
from workbench.ui.theme.theme import code_font
from workbench.ui.widgets.controls import button, label, named
from workbench.ui.widgets.dialogs import MARGINS
from workbench.ui.widgets.layouts import column, row


class FaultDialog(QDialog):
    def __init__(self, window: QWidget | None, *, is_safe: bool) -> None:
        """Without a window, the program ends afterwards. `is_safe` says whether every draft was written."""
        super().__init__(window)
        self.setWindowTitle(tr("The workbench hit a fault of its own"))
        self.report = named(QPlainTextEdit(readOnly=True, tabChangesFocus=True), tr("Report"))
        self.report.setProperty("role", "field")
        self.report.setFont(code_font())
        self._copy = button(tr("Copy the report"), self._copy_report)
        close = button(tr("Continue") if window else tr("Quit"), self.accept, "primary")
        for each in (self._copy, close):
            each.setAutoDefault(False)  # it comes up amid typing, which must not dismiss it
        heading = label(self.windowTitle(), "title", wrap=True)
        state = label(_state_text(goes_on=window is not None, is_safe=is_safe), "" if is_safe else "error", wrap=True)
        hint = label(tr("Keys and passwords are masked. Nothing is sent anywhere."), "muted", wrap=True)
        buttons = row(hint, self._copy, close)
        buttons.setStretchFactor(hint, 1)
        self.setLayout(column(heading, state, self.report, buttons, margins=MARGINS, spacing=12))
        self.resize(820, 500)
        self.report.setFocus()

    def show_errors(self, errors: Sequence[BaseException]) -> None:
        self.report.setPlainText(fault_report(*errors))
        self.report.moveCursor(QTextCursor.MoveOperation.End)  # where the cause is named
        self._copy.setText(tr("Copy the report"))

    def _copy_report(self) -> None:
        QGuiApplication.clipboard().setText(self.report.toPlainText())
        self._copy.setText(tr("Copied"))


def _state_text(*, goes_on: bool, is_safe: bool) -> str:
    if not is_safe:
        failure = tr("A draft of your unsaved work could not be written.")
        return failure + " " + (tr("Save your projects now.") if goes_on else tr("The program has to end."))
    if goes_on:
        return tr("Your unsaved work is safe in a draft. You can go on; if anything seems wrong, save and start again.")
    return tr("The program has to end. Any unsaved work is kept in its draft for a later start.")
