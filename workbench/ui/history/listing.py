"""The card with the list of runs, its filters and its totals."""

from functools import partial

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtWidgets import QLineEdit, QMenu, QStackedWidget

from workbench.core.i18n import tr, trn
from workbench.history.records import Owner, Search, Totals
from workbench.history.store import History
from workbench.history.wording import describe_totals
from workbench.ui.history.details import HEADER_HEIGHT
from workbench.ui.history.model import COST, SORT_KEYS, TOKENS, WHEN, RunsModel
from workbench.ui.history.table import RunsTable
from workbench.ui.keys import run_keys_text
from workbench.ui.theme.theme import PADDING
from workbench.ui.widgets.card import Card
from workbench.ui.widgets.controls import ElidedLabel, add_item, button, label, menu_button, named, rule
from workbench.ui.widgets.layouts import STRETCH, column, holding, row
from workbench.ui.widgets.segments import Segments

_TYPING_MS = 150


class Listing(Card):
    search_changed = Signal()

    def __init__(self, history: History) -> None:
        super().__init__(tr("History"))
        self.runs = RunsModel(history, self)
        self.table = RunsTable(self.runs)
        self._scope = "project"
        self.scopes = Segments({"project": tr("This project"), "all": tr("All projects")})
        self.scopes.show_choice(self._scope)
        self.starred = button(f"★ {tr('Starred')}", self._start_over, "chip", name=tr("Only starred runs"))
        self.starred.setCheckable(True)
        self._sorted_by, self._is_descending = WHEN, True
        self.order = menu_button(tr("Sort") + " ▾", self._fill_order_menu, "chip", name=tr("Sort the runs"))
        self.words = named(QLineEdit(placeholderText=tr("Search the runs")), tr("Search the runs"))
        self.words.setToolTip(tr("Search prompts, answers and notes"))
        self.words.setMaximumWidth(300)
        self.count, self.totals = label(role="muted"), ElidedLabel(to_the_right=True)
        self._heading, self._advice = label(role="title"), label(role="hint", wrap=True)
        self._lay_out()
        typing = QTimer(self, singleShot=True, interval=_TYPING_MS)
        typing.timeout.connect(self._start_over)
        self.words.textChanged.connect(lambda: typing.start())
        self.scopes.chosen.connect(self._choose_scope)
        self.table.horizontalHeader().sectionClicked.connect(self.sort)
        self._show_order()

    def search(self, owner: Owner) -> Search:
        filters = self.words.text(), owner if self._scope == "project" else None, self.starred.isChecked()
        return Search(*filters, SORT_KEYS[self._sorted_by], self._is_descending)

    def sort(self, section: int) -> None:
        """Figures begin with the largest, and a second time turns the order round."""
        if section in SORT_KEYS:
            is_again = section == self._sorted_by
            self._is_descending = not self._is_descending if is_again else section in (WHEN, TOKENS, COST)
            self._sorted_by = section
            self._start_over()
        self._show_order()

    def show_runs(self, numbers: list[int], totals: Totals) -> None:
        self._pages.setCurrentWidget(self.table if numbers else self._empty)
        self.table.show_numbers(numbers)
        self.count.setText(trn("{n:,} run", "{n:,} runs · select two to compare", len(numbers)) if numbers else "")
        self.totals.setText(tr("Used so far: {totals}", totals=describe_totals(totals)) if totals.calls else "")
        if self.words.text().strip() or self.starred.isChecked():
            self._advise(tr("No run matches"), tr("Try fewer words, or other filters."))
        else:
            advice = tr("Write a prompt in Author and press {keys}.\nEvery run is kept here.", keys=run_keys_text())
            self._advise(tr("No runs yet"), advice)

    def show_fault(self, message: str) -> None:
        self.show_runs([], Totals())
        self._advise(tr("The history cannot be read"), message)

    def _advise(self, heading: str, advice: str) -> None:
        self._heading.setText(heading)
        self._advice.setText(advice)

    def _lay_out(self) -> None:
        for each in (self._heading, self._advice):
            each.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._empty = holding(column(STRETCH, self._heading, self._advice, STRETCH, margins=(2 * PADDING,) * 4))
        self._pages = QStackedWidget()
        self._pages.addWidget(self._empty)
        self._pages.addWidget(self.table)
        filters = (self.scopes, self.starred, self.order)
        header = row(label(tr("Runs"), "title"), *filters, STRETCH, margins=(PADDING, 0, PADDING, 0), spacing=8)
        header.addWidget(self.words, 4)
        header.addStrut(HEADER_HEIGHT)
        for control in filters:
            header.setAlignment(control, Qt.AlignmentFlag.AlignVCenter)
        footer = row(self.count, self.totals, margins=(PADDING, 7, PADDING, 8))
        layout = column(header, rule(), self._pages, rule(), footer, margins=(1, 0, 1, 0), spacing=0)
        layout.setStretchFactor(self._pages, 1)
        self.setLayout(layout)

    def _show_order(self) -> None:
        self.table.show_order(self._sorted_by, descending=self._is_descending)

    def _fill_order_menu(self, menu: QMenu) -> None:
        for section in SORT_KEYS:
            title = self.runs.headerData(section, Qt.Orientation.Horizontal)
            add_item(menu, title, partial(self.sort, section), checked=section == self._sorted_by)

    def _choose_scope(self, scope: str) -> None:
        self._scope = scope
        self.table.show_projects(scope == "all")
        self._start_over()

    def _start_over(self) -> None:
        self.table.start_at_top()
        self.search_changed.emit()
