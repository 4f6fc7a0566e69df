"""The card of charts."""

import asyncio

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QStackedWidget, QWidget

from workbench.core.i18n import tr
from workbench.evaluation.charts import chart_of
from workbench.evaluation.confusion import confusion_of
from workbench.ui.tasks import Tasks
from workbench.ui.test.live import LiveEvaluation
from workbench.ui.test.summary.labels import LabelsTable
from workbench.ui.test.summary.scatter import Scatter
from workbench.ui.theme.theme import PADDING
from workbench.ui.widgets.card import Card
from workbench.ui.widgets.controls import ElidedLabel, label, rule
from workbench.ui.widgets.layouts import column, row
from workbench.ui.widgets.segments import Segments


class ChartsPane(Card):
    def __init__(self, live: LiveEvaluation) -> None:
        super().__init__(tr("Charts"))
        self._live, self.tasks = live, Tasks(self)
        self._kind: str | None = None  # until the user chooses
        self._wanted: int | None = None
        self.column = 0  # whose labels are shown
        self.kinds = Segments({"cost": tr("Cost"), "time": tr("Time"), "labels": tr("Labels")})
        self.title, self.hint = ElidedLabel(to_the_right=True), label(role="hint", wrap=True)
        self.hint.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.hint.setMargin(PADDING)
        self.scatter, self.labels, self._pages = Scatter(), LabelsTable(), QStackedWidget()
        for page in (self.hint, self.scatter, self.labels):
            self._pages.addWidget(page)
        heading = row(self.kinds, self.title, margins=(PADDING, 6, PADDING, 6))
        layout = column(heading, rule(), self._pages, margins=(1, 0, 1, 6), spacing=0)
        layout.setStretchFactor(self._pages, 1)
        self.setLayout(layout)
        self.kinds.chosen.connect(self._choose)
        live.changed.connect(self._refresh)
        self._refresh()

    def show_column(self, column: int | None) -> None:
        self._wanted = column
        self._refresh()

    def _choose(self, kind: str) -> None:
        self._kind = kind
        self._refresh()

    def _refresh(self) -> None:
        self.tasks.restart(self._show())

    async def _show(self) -> None:
        results, summary = self._live.results, self._live.summary
        kind = self._kind or (
            "cost" if summary and any(each.dollars_a_thousand for each in summary.columns) else "time"
        )
        self.kinds.show_choice(kind)
        if not (results and summary and any(each.cases for each in summary.columns)):
            return self._show_page(self.hint, "", tr("Charts appear once answers have been checked."))
        if kind == "labels":
            last = len(results.columns) - 1
            self.column = last if self._wanted is None else min(self._wanted, last)
            if confusion := await asyncio.to_thread(confusion_of, results, self.column):
                self.labels.show_confusion(confusion)
            hint = tr("This needs an “equals” check, and cases that expect a few labels.")
            return self._show_page(self.labels if confusion else self.hint, results.columns[self.column].title, hint)
        chart = chart_of(results, summary, "cost" if kind == "cost" else "time")
        self.scatter.show_chart(chart)
        unknown = tr("No model's price is known. Set one where you choose the model.")
        hint = unknown if kind == "cost" else tr("No answer was timed.")
        return self._show_page(self.scatter if chart.points else self.hint, tr("pass rate"), hint)

    def _show_page(self, page: QWidget, title: str, hint: str) -> None:
        self.title.setText(title)
        self.hint.setText(hint)
        self._pages.setCurrentWidget(page)
