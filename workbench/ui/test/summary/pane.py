"""The verdict in a sentence, above each column's figures."""

from collections.abc import Callable, Iterator
from dataclasses import replace

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QMenu, QWidget

from workbench.core.i18n import tr
from workbench.core.phrases import sentences
from workbench.evaluation.gates import unmet_must_pass
from workbench.evaluation.results import Column, Results
from workbench.evaluation.summary import Summary
from workbench.evaluation.wording import Statement, remarks, statements, status_word
from workbench.ui.checks.marks import TONES
from workbench.ui.test.live import LiveEvaluation
from workbench.ui.test.summary.figures import FiguresTable
from workbench.ui.theme.theme import PADDING
from workbench.ui.widgets.card import Card
from workbench.ui.widgets.controls import button, label, menu_button, plain_tip, restyle, rule
from workbench.ui.widgets.layouts import column, row

_MOST_LINES = 2
_MOST_TELLING_FIRST = ("worse", "better", "unclear", "error", "unchecked", "")


class _Line(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.chip, self.headline, self.detail = (
            label(role="chip"),
            label(role="title", wrap=True),
            label(role="muted", wrap=True),
        )
        layout = row(self.chip, column(self.headline, self.detail, spacing=1), spacing=8)
        layout.setAlignment(self.chip, Qt.AlignmentFlag.AlignTop)
        layout.setStretch(1, 1)
        self.setLayout(layout)

    def show_statement(self, statement: Statement) -> None:
        self.chip.setText(status_word(statement.kind) if statement.kind else "")
        self.chip.setVisible(bool(statement.kind))
        restyle(self.chip, tone="warning" if statement.kind == "unchecked" else TONES.get(statement.kind, ""))
        self.headline.setText(statement.headline)
        self.detail.setText(statement.detail[:400])


class SummaryPane(Card):
    column_chosen = Signal()

    def __init__(self, live: LiveEvaluation, fill_against_menu: Callable[[QMenu], None]) -> None:
        super().__init__(tr("Verdict"))
        self._live, self.lines, self.table = live, [_Line() for _ in range(_MOST_LINES)], FiguresTable()
        self.against = menu_button(tr("Compare with") + " ▾", fill_against_menu, "chip", name=tr("Choose the baseline"))
        self.remarks = label(role="muted", wrap=True)
        self.remarks.setContentsMargins(PADDING, 3, PADDING, 0)
        self.export = button("", role="chip")
        top = row(
            column(*self.lines, spacing=6), self.export, self.against, margins=(PADDING, 9, PADDING, 8), spacing=8
        )
        for chip in (self.export, self.against):
            top.setAlignment(chip, Qt.AlignmentFlag.AlignTop)
        top.setStretch(0, 1)
        layout = column(top, rule(), self.table, self.remarks, margins=(1, 0, 1, 6), spacing=0)
        layout.setStretchFactor(self.table, 1)
        self.setLayout(layout)
        self.table.itemSelectionChanged.connect(self._follow_choice)
        live.changed.connect(self.refresh)
        self.refresh()

    @property
    def favourite(self) -> Column | None:
        """The chosen column, or else the one that passed most. Of equals it is the cheapest, and then the first."""
        results, summary = self._live.results, self._live.summary
        if not (results and summary) or self._live.run:
            return None
        if (chosen := self.table.chosen) is not None and chosen < len(results.columns):
            return results.columns[chosen]
        ranks = [(-each.rate, each.dollars_a_thousand or 0, at) for at, each in enumerate(summary.columns) if each.rate]
        return results.columns[min(ranks)[-1]] if ranks else None

    def refresh(self) -> None:
        live = self._live
        results, summary = live.results, live.summary
        if summary and live.run:  # who stops when the verdict looks good is misled far more than 5% of the time
            summary = replace(summary, columns=tuple(replace(each, comparison=None) for each in summary.columns))
        self.table.show_summary(results, summary)
        said = [*_unmet(results), *remarks(results, summary)] if results and summary and not live.run else []
        self.remarks.setText(sentences(*said))
        self.remarks.setVisible(bool(self.remarks.text()))
        self._show_export()
        found = self._statements(summary)
        for index, line in enumerate(self.lines):
            line.setVisible(index < len(found))
            if index < len(found):
                line.show_statement(found[index])

    def _show_export(self) -> None:
        favourite = self.favourite
        self.export.setVisible(favourite is not None)
        if favourite:
            is_contest = self.table.chosen is None and self.table.rowCount() > 1
            self.export.setText(tr("Export the best…") if is_contest else tr("Export this one…"))
            self.export.setToolTip(plain_tip(favourite.title))

    def minimumSizeHint(self) -> QSize:
        """A splitter does not ask how tall the wrapped lines are."""
        layout = self.layout()
        return (
            super().minimumSizeHint().expandedTo(QSize(0, layout.minimumHeightForWidth(self.width()) if layout else 0))
        )

    def resizeEvent(self, event: QResizeEvent) -> None:
        if event.size().width() != event.oldSize().width():
            self.updateGeometry()

    def _follow_choice(self) -> None:
        self.refresh()
        self.column_chosen.emit()

    def _statements(self, summary: Summary | None) -> list[Statement]:
        live = self._live
        if live.run:
            return [Statement("", tr("Running…"), tr("The verdict comes when the run ends."))]
        if not (live.cases.cases or live.problem or (live.is_surveying and live.job().project.cases)):
            return [Statement("", tr("Add some cases."), tr("Type or paste them into the table, or link a file."))]
        if not (live.results and summary):
            return [Statement("", tr("Nothing can be run yet.") if live.problem else tr("Preparing…"))]
        if not (found := statements(live.results, summary)):
            return [Statement("", tr("Not run yet."), tr("Run the cases to see which pass."))]
        columns = live.results.columns

        def rank(statement: Statement) -> tuple[bool, bool, int]:
            is_of_variant = columns[statement.column or 0].variant != columns[0].variant
            return statement.column != self.table.chosen, not is_of_variant, _MOST_TELLING_FIRST.index(statement.kind)

        return sorted(found, key=rank)


def _unmet(results: Results) -> Iterator[str]:
    """A good pass rate would hide them."""
    if titles := [each.title for at, each in enumerate(results.columns) if _fails_must_pass(results, at)]:
        yield "★ " + tr("A must-pass case failed in {columns}.", columns=", ".join(titles))


def _fails_must_pass(results: Results, column: int) -> bool:
    return any("failed" in results.statuses(case, column) for case in unmet_must_pass(results, column))
