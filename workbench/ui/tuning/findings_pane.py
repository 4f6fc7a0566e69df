"""The cards that show an ablation: the ranking above, and below it the cases that change or the slim prompt."""

from PySide6.QtWidgets import QCheckBox, QStackedWidget, QWidget

from workbench.core.i18n import tr
from workbench.ui.preferences import Preferences
from workbench.ui.projects.document import Document
from workbench.ui.theme.theme import PADDING
from workbench.ui.tuning.changed_cases import ChangedCases
from workbench.ui.tuning.proposal import ProposalPane
from workbench.ui.tuning.ranking import Ranking
from workbench.ui.tuning.reports import Report
from workbench.ui.widgets.card import Card
from workbench.ui.widgets.controls import ElidedLabel, label, rule
from workbench.ui.widgets.layouts import STRETCH, column, row
from workbench.ui.widgets.notice import Notice
from workbench.ui.widgets.segments import Segments
from workbench.ui.widgets.splitter import DOWN, splitter


class FindingsPane(QWidget):
    def __init__(self, document: Document, preferences: Preferences) -> None:
        super().__init__()
        self.report: Report | None = None
        self.whole, self.notes, self.ranking = ElidedLabel(role="hint"), Notice(), Ranking()
        self.in_editor = QCheckBox(tr("Show in the editor"))
        self.in_editor.setChecked(True)
        self.cases = ChangedCases()
        hint = tr("After an ablation, Slim looks for the shortest prompt that is not measurably worse.")
        self.slim = ProposalPane(document, hint)
        self.pages, self._stack = Segments({"cases": tr("Cases"), "slim": tr("Slim prompt")}), QStackedWidget()
        self._stack.addWidget(self.cases)
        self._stack.addWidget(self.slim)
        chart, details = Card(tr("Ranking")), Card(tr("Details"))
        title = label(tr("What each piece is worth"), "title")
        heading = row(title, self.whole, self.in_editor, spacing=10)
        above = column(heading, self.notes, margins=(PADDING, 8, PADDING, 8))
        chart.setLayout(column(above, rule(), self.ranking, margins=(1, 0, 1, 6), spacing=0))
        switch = row(self.pages, STRETCH, margins=(PADDING, 6, PADDING, 6))
        details.setLayout(column(switch, rule(), self._stack, margins=(1, 0, 1, 1), spacing=0))
        self.setLayout(column(splitter(preferences, "ablate", DOWN, {chart: 350, details: 270})))
        self.pages.chosen.connect(self.show_page)
        self.ranking.itemSelectionChanged.connect(self._follow_choice)
        self.show_page("cases")

    def show_report(self, report: Report | None, *, is_stale: bool = False) -> None:
        self.report = report
        self.whole.setText(report.whole if report else "")
        notes = list(report.notes) if report else []
        if report and is_stale:
            notes.insert(0, tr("Stale: these figures are of {prompt} before a change.", prompt=report.basis.title))
        self.notes.say("\n".join(notes), "warning" if is_stale else "plain")
        self.ranking.show_effects(report.ranked if report else (), is_stale=is_stale)
        self._show_cases()

    def show_page(self, page: str) -> None:
        self.pages.show_choice(page)
        self._stack.setCurrentWidget(self.slim if page == "slim" else self.cases)

    def _follow_choice(self) -> None:
        self.show_page("cases")
        self._show_cases()

    def _show_cases(self) -> None:
        self.cases.show_effect(self.report.ablation if self.report else None, self.ranking.chosen)
