"""The list under the layers. It is there only while it has something to say."""

from collections.abc import Sequence

from PySide6.QtCore import QEvent, Qt, Signal
from PySide6.QtGui import QKeyEvent, QResizeEvent, QShowEvent
from PySide6.QtWidgets import QSizePolicy

from workbench.core.i18n import tr, trn
from workbench.ui.author.lint.entries import Entry, EntryRow
from workbench.ui.preferences import Preferences
from workbench.ui.theme.theme import PADDING
from workbench.ui.widgets.card import Card
from workbench.ui.widgets.controls import button, label, restyle
from workbench.ui.widgets.layouts import STRETCH, column, discard, row, scrolling

_MOST_ROWS = 50
_SHARE_OF_THE_WINDOW = 0.22
_STEPS: dict[int, int] = {Qt.Key.Key_Up: -1, Qt.Key.Key_Down: 1}


class LintPanel(Card):
    emptied = Signal()  # while it had the focus
    grew = Signal()

    def __init__(self, preferences: Preferences) -> None:
        super().__init__(tr("Lint"))
        self._preferences, self._is_folded = preferences, preferences.text("lint") == "folded"
        self._findings: Sequence[Entry] = ()
        self._silences: Sequence[Entry] = ()
        self.rows: list[EntryRow] = []
        self.heading = button("", self._toggle_fold, "heading", name=tr("Fold or unfold the lint findings"))
        self.count = label(role="chip")
        self.silenced = button("", self._toggle_silences, "link")
        self.silenced.setCheckable(True)
        self._column = column(spacing=0)
        self._area = scrolling(column(self._column, STRETCH, spacing=0))
        self._area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        for each in (self.heading, self.silenced):
            each.setAutoDefault(True)
        top = row(self.heading, self.count, STRETCH, self.silenced, margins=(PADDING - 1, 5, PADDING - 2, 5))
        self.setLayout(column(top, self._area, margins=(1, 0, 1, 1), spacing=0))
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.hide()

    def show_entries(self, findings: Sequence[Entry], silences: Sequence[Entry]) -> None:
        self._findings, self._silences = findings, silences
        self._show()

    def enter(self) -> bool:
        """Returns whether there is anything to see."""
        if self._findings or self._silences:
            self.silenced.setChecked(not self._findings)
            self._fold(is_folded=False)
            self._focus_row(0)
        return bool(self.rows)

    def eventFilter(self, watched: object, event: QEvent) -> bool:
        """A button would take the arrow keys, and go to its neighbour."""
        return event.type() == QEvent.Type.KeyPress and isinstance(event, QKeyEvent) and self._step(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit()
        if event.size().height() > event.oldSize().height():
            self.grew.emit()

    def showEvent(self, event: QShowEvent) -> None:
        self.grew.emit()

    def _step(self, event: QKeyEvent) -> bool:
        if event.key() not in _STEPS or (at := self._focused_row()) is None:
            return False
        self._focus_row(max(at + _STEPS[event.key()], 0))
        return True

    def _focused_row(self) -> int | None:
        focused = self.window().focusWidget()
        return next((at for at, each in enumerate(self.rows) if focused and each.isAncestorOf(focused)), None)

    def _focus_row(self, index: int) -> None:
        chosen = self.rows[min(index, len(self.rows) - 1)]
        chosen.setFocus(Qt.FocusReason.TabFocusReason)
        self._area.ensureVisible(0, chosen.geometry().center().y(), 0, chosen.height() // 2)

    def _toggle_fold(self) -> None:
        self._fold(is_folded=not self._is_folded)

    def _toggle_silences(self) -> None:
        self._fold(is_folded=False)

    def _fold(self, *, is_folded: bool) -> None:
        if is_folded != self._is_folded:
            self._is_folded = is_folded
            self._preferences.set("lint", "folded" if is_folded else "open")
        self._show()

    def _show(self) -> None:
        count, focused = len(self._findings), self._focused_row()
        if not self._silences:
            self.silenced.setChecked(False)
        entries = self._silences if self.silenced.isChecked() else self._findings
        self._show_rows(() if self._is_folded else entries[:_MOST_ROWS])
        self.heading.setText(" ".join([tr("Lint"), *(["▸" if self._is_folded else "▾"] if entries else [])]))
        self.count.setText(trn("{n} finding", "{n} findings", count) if count else tr("no findings"))
        restyle(self.count, tone="warning" if count else "")
        back = tr("Back to the findings") if count else tr("Hide the silenced")
        self.silenced.setText(back if self.silenced.isChecked() else tr("{n} silenced", n=len(self._silences)))
        self.silenced.setVisible(bool(self._silences))
        self._area.setVisible(bool(self.rows))
        self.setVisible(bool(count or self._silences))
        self._fit()
        if focused is not None and focused >= len(self.rows):
            self._focus_row(focused) if self.rows else self.emptied.emit()

    def _show_rows(self, entries: Sequence[Entry]) -> None:
        for spare in self.rows[len(entries) :]:
            discard(spare)
        del self.rows[len(entries) :]
        for kept, entry in zip(self.rows, entries, strict=False):
            kept.show_entry(entry)
        for entry in entries[len(self.rows) :]:
            new = EntryRow(entry)
            self._column.addWidget(new)
            new.show()
            for each in new.buttons:
                each.installEventFilter(self)
            self.rows.append(new)

    def _fit(self) -> None:
        needed = sum(each.heightForWidth(self.width() - 2) for each in self.rows)
        self._area.setFixedHeight(min(needed, int(self.window().height() * _SHARE_OF_THE_WINDOW)))
