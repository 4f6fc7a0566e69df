"""The report of `workbench doctor`, from the Help menu."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QDialog, QGridLayout, QWidget

from workbench.app.doctor.examination import examine
from workbench.app.doctor.report import fix_line, status_words
from workbench.app.services import Services
from workbench.core.i18n import tr
from workbench.ui.tasks import Tasks
from workbench.ui.widgets.controls import button, label, named
from workbench.ui.widgets.dialogs import MARGINS, default_button, shown
from workbench.ui.widgets.layouts import STRETCH, column, row, scrolling

_ROLES = {"ok": "hint", "note": "hint", "problem": "failure"}


class DoctorDialog(QDialog):
    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        self.setWindowTitle(tr("System check"))
        self._text = ""
        self._verdict = label(tr("Checking…"), "title")
        self._grid = QGridLayout()
        self._grid.setHorizontalSpacing(12)
        self._grid.setColumnStretch(1, 1)
        self._copy = button(tr("Copy the report"), self._copy_report)
        self._copy.setEnabled(False)
        findings = named(scrolling(column(self._grid, STRETCH, margins=(0, 0, 10, 0))), tr("Report"))
        findings.setFocusPolicy(Qt.FocusPolicy.StrongFocus)  # for the keys that scroll
        buttons = row(STRETCH, self._copy, default_button(tr("Close"), self))
        self.setLayout(column(self._verdict, findings, buttons, margins=MARGINS, spacing=10))
        self.resize(780, 600)

    async def fill(self, services: Services) -> None:
        report, words = await examine(services), status_words()
        for title, findings in report.by_topic():
            heading = label(title, "title")
            heading.setContentsMargins(0, 8, 0, 0)
            self._grid.addWidget(heading, self._grid.rowCount(), 0, 1, 2)
            for each in findings:
                line, text = self._grid.rowCount(), each.message + (f"\n{fix_line(each)}" if each.fix else "")
                self._grid.addWidget(label(words[each.status], _ROLES[each.status]), line, 0, Qt.AlignmentFlag.AlignTop)
                self._grid.addWidget(label(text, wrap=True), line, 1)
        self._verdict.setText(report.verdict)
        self._text = report.as_text()
        self._copy.setEnabled(True)

    def _copy_report(self) -> None:
        QGuiApplication.clipboard().setText(self._text)
        self._copy.setText(tr("Copied"))


async def show_doctor(window: QWidget, services: Services) -> None:
    dialog = DoctorDialog(window)
    tasks = Tasks(dialog)
    tasks.start(dialog.fill(services))
    async with shown(dialog, tasks.stop):
        pass
