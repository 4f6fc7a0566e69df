"""The card of cases: its table, and the filters above it."""

import asyncio
from dataclasses import replace
from typing import Any

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtWidgets import QLineEdit, QWidget

from workbench.core.i18n import tr, trn
from workbench.evaluation.listing import Listing, showing_titles
from workbench.ui.projects.document import Document
from workbench.ui.tasks import Tasks
from workbench.ui.test.case_commands import CaseCommands
from workbench.ui.test.live import LiveEvaluation
from workbench.ui.test.model import CasesModel
from workbench.ui.test.table import CasesTable
from workbench.ui.theme.theme import PADDING
from workbench.ui.widgets.card import Card
from workbench.ui.widgets.controls import ElidedLabel, button, label, literal, menu_button, named, rule
from workbench.ui.widgets.layouts import STRETCH, column, holding, row
from workbench.ui.widgets.notice import Notice
from workbench.ui.widgets.segments import Segments
from workbench.ui.widgets.sizing import digits, with_text_size

_QUICK_CASES = 2000  # so many are filtered and sorted without a thread
_REPAINT_MS = 100


class CasesPane(Card):
    current_changed = Signal()
    widened = Signal()

    def __init__(self, document: Document, live: LiveEvaluation, commands: CaseCommands) -> None:
        super().__init__(tr("Cases"))
        self._document, self._live, self.listing, self.tasks = document, live, Listing(), Tasks(self)
        self.model = CasesModel(self, commands.may_change)
        self.table = CasesTable(self.model, commands.store_for, commands.fill_row_menu)
        self.count, self.file, self.notes = label(role="title"), ElidedLabel(), Notice()
        self.showing = Segments({str(name): title for name, title in showing_titles().items()})
        self.words = named(QLineEdit(placeholderText=tr("Filter"), clearButtonEnabled=True), tr("Filter the cases"))
        with_text_size(self.words, lambda field: field.setMaximumWidth(digits(field, 15)))
        with_text_size(self.words, lambda field: field.setMinimumWidth(digits(field, 6)))
        self.narrowed = button("", self.widen, "chip", name=tr("Show the cases of all columns"), elided=True)
        self.notes_chip = button("", self._show_notes, "chip", name=tr("What was guessed or adapted"))
        self.notes_chip.setCheckable(True)
        self.menu = menu_button(tr("Cases") + " ▾", commands.fill_menu, "", name=tr("Add or link cases"))
        self.checks = button("", commands.edit_checks, name=tr("Edit the checks"))
        parts = (
            self.count,
            self.file,
            self.notes_chip,
            self.narrowed,
            self.showing,
            self.words,
            self.menu,
            self.checks,
        )
        heading = row(*parts, margins=(PADDING, 6, PADDING - 2, 6), spacing=8)
        self.setLayout(column(heading, self.notes, rule(), self.table, margins=(1, 0, 1, 6), spacing=0))
        self.shows_unused = False
        self.ways_in = _ways_in(commands)
        self.table.viewport().setLayout(column(STRETCH, self.ways_in, STRETCH))
        self._repaint = QTimer(self, interval=_REPAINT_MS)
        self._connect()
        self.refresh()

    @property
    def current(self) -> tuple[int, int | None] | None:
        """The case, and the column if the cursor is on a result."""
        index = self.table.currentIndex()
        case = self.model.case_at(index.row())
        return None if case is None else (case, self.model.column_at(index.column()))

    def narrow(self, title: str, **changes: Any) -> None:
        self.narrowed.setText(literal(f"{title}  ✕") if title else "")
        self.change(**{"only": None, "column": None, **changes})

    def widen(self) -> None:
        self.narrow("")
        self.widened.emit()

    def toggle_unused(self) -> None:
        self.shows_unused = not self.shows_unused
        self.refresh()

    def begin_search(self) -> None:
        self.words.setFocus()
        self.words.selectAll()

    def show_all(self) -> None:
        self.words.clear()
        self.listing = Listing()
        self.widen()

    def change(self, **changes: Any) -> None:
        self.listing = replace(self.listing, **changes)
        self.refresh()

    def refresh(self) -> None:
        live = self._live
        if self._is_narrowing_stale():
            return self.widen()
        self.menu.setEnabled(not live.run)
        if live.run:
            self.table.stop_editing()
        self._repaint.start() if live.run or live.is_surveying else self._repaint.stop()
        if len(live.cases.cases) <= _QUICK_CASES:
            self.tasks.cancel()
            return self._show(self.listing.rows(live.cases, live.results, live.summary))
        return self.tasks.restart(self._list())

    def _is_narrowing_stale(self) -> bool:
        """It holds places in the table, which other cases or columns may have taken."""
        if self.listing.column is not None:
            return self._titles() != self.model.titles
        return self.listing.only is not None and self._live.cases is not self.model.cases and not self.table.is_editing

    def _titles(self) -> list[str]:
        live = self._live
        return [each.title for each in (live.results.columns if live.results else live.job().columns())]

    async def _list(self) -> None:
        live = self._live
        self._show(await asyncio.to_thread(self.listing.rows, live.cases, live.results, live.summary))

    def _connect(self) -> None:
        self._live.changed.connect(self.refresh)
        self._repaint.timeout.connect(self.table.viewport().update)
        # Queued, as Tab opens the next editor at once.
        self.table.itemDelegate().closeEditor.connect(self._follow_editor, Qt.ConnectionType.QueuedConnection)
        self.showing.chosen.connect(lambda showing: self.change(showing=showing))
        self.words.textChanged.connect(lambda words: self.change(words=words))
        self.table.horizontalHeader().sectionClicked.connect(lambda section: self.sort(section))
        self.table.selectionModel().currentChanged.connect(lambda *_: self.current_changed.emit())

    def _follow_editor(self) -> None:
        if not self.table.is_editing:
            self.refresh()

    def sort(self, section: int) -> None:
        key = self.model.name_at(section) or self.model.column_at(section)
        self.change(sort_by=key, descending=key == self.listing.sort_by and not self.listing.descending)

    def _show(self, rows: list[int]) -> None:
        live, table, listing = self._live, self.table, self.listing
        if table.is_editing:  # a filter or an order would put another case under the cursor
            total = len(live.cases.cases)
            rows = [*(case for case in self.model.rows if case < total), *range(len(self.model.cases.cases), total)]
        has_moved = rows[: len(self.model.rows)] != list(self.model.rows)
        chosen, current = (table.chosen(), self.current) if has_moved else ([], None)
        names, titles = live.cases.names or self._first_names(), self._titles()
        if evaluation := live.evaluation:
            self.model.awaits_check = evaluation.is_answered
        self.model.summary = live.summary
        self.model.show(live.cases, names, titles, live.results, rows)
        if has_moved:
            table.selectionModel().clearCurrentIndex()
            table.choose(chosen, current[0] if current else None)
        sections = [None, *names, *range(len(titles))]
        is_sorted = listing.sort_by in sections and (listing.sort_by is not None or listing.descending)
        order = Qt.SortOrder.DescendingOrder if listing.descending else Qt.SortOrder.AscendingOrder
        table.horizontalHeader().setSortIndicator(sections.index(listing.sort_by) if is_sorted else -1, order)
        table.fit_columns(self._unused_names())
        self.ways_in.setVisible(not (self._document.stored.cases or table.is_editing))
        table.viewport().update()
        self._show_heading(len(rows))
        self.current_changed.emit()

    def _unused_names(self) -> frozenset[str]:
        """A file's other columns would push the answers out of sight. Until a check is set, any may be wanted."""
        live = self._live
        if self.shows_unused or not (live.cases.file and live.needs.checks) or live.problem:
            return frozenset()
        return frozenset(live.cases.names) - {*live.needs.names, "input"}

    def _first_names(self) -> tuple[str, ...]:
        """For an empty table: the input, what has no value in the project, and what the checks read."""
        project, needs = self._document.stored, self._live.needs
        own = [name for name in needs.prompt if name not in project.sources]
        varying = [name for name in own if name == "input" or project.variables.get(name) in (None, "")]
        return tuple(dict.fromkeys([*(varying or own or ["input"]), *(needs.checks or ["expected"])]))

    def _show_heading(self, shown: int) -> None:
        live, total = self._live, len(self._live.cases.cases)
        count = trn("{n:,} case", "{n:,} cases", total)
        self.count.setText(count if shown == total else tr("{shown:,} of {count}", shown=shown, count=count))
        is_narrowed = self.listing.only is not None or self.listing.column is not None
        hidden = len(self._unused_names())
        about = [live.cases.file, trn("{n} unused column", "{n} unused columns", hidden) if hidden else ""]
        self.file.shorter = [] if is_narrowed else [live.cases.file or ""]  # a small window has room for one of them
        self.file.setText("" if is_narrowed else " · ".join(filter(None, about)))
        self.checks.setText(tr("Checks ({n})…", n=len(self._document.stored.checks)))
        self.narrowed.setVisible(is_narrowed)
        self.showing.show_choice(self.listing.showing)
        self.showing.offer("flaky", self._document.session.repeats > 1 or self.listing.showing == "flaky")
        self._show_notes()

    def _show_notes(self) -> None:
        notes = self._live.results.notes if self._live.results else self._live.cases.notes
        self.notes_chip.setText(trn("{n} note", "{n} notes", len(notes)))
        self.notes_chip.setVisible(bool(notes))
        self.notes.say("\n".join(f"• {note}" for note in notes) if self.notes_chip.isChecked() else "")


def _ways_in(commands: CaseCommands) -> QWidget:
    """Shown in the empty table."""
    hint = label(tr("A case is one input to try, with the answer that you expect."), "hint")
    link = button(tr("Load a spreadsheet or CSV…"), commands.link, "primary")
    others = (
        button(tr("Paste from a spreadsheet"), commands.paste),
        button(tr("Generate with a model…"), commands.generate),
    )
    return holding(column(row(STRETCH, hint, STRETCH), row(STRETCH, link, *others, STRETCH), spacing=10))
