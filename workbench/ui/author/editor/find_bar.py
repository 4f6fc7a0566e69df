"""Find and replace across all blocks."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QHideEvent, QKeyEvent

from workbench.core.i18n import tr
from workbench.project.search import Spot, find_all, replace_all
from workbench.ui.author.editor.layers import LayersEditor
from workbench.ui.projects.document import Document, Place
from workbench.ui.widgets.card import Card
from workbench.ui.widgets.controls import button, label, named
from workbench.ui.widgets.layouts import STRETCH, column, holding, row
from workbench.ui.widgets.text_edit import LineEdit, TextEdit

_CASE_SIGN = "Aa"


class FindBar(Card):
    def __init__(self, document: Document, layers: LayersEditor) -> None:
        super().__init__(tr("Find and replace"))
        self._document, self._layers = document, layers
        self._spots: list[Spot] = []
        self._index = 0
        self.sought = named(LineEdit(placeholderText=tr("Find in all layers")), tr("Find"))
        self.replacement = named(LineEdit(placeholderText=tr("Replace with")), tr("Replace with"))
        self.count = label(role="muted")
        self._match_case = button(_CASE_SIGN, self._search_anew, "chip", name=tr("Match case"))
        self._match_case.setCheckable(True)
        steps = [
            button("↑", lambda: self.step(-1), "quiet", name=tr("Previous match")),
            button("↓", lambda: self.step(1), "quiet", name=tr("Next match")),
            button("✕", self.leave, "quiet", name=tr("Close")),
        ]
        replacing = row(button(tr("Replace"), self._replace), button(tr("Replace all"), self._replace_all))
        fields = holding(column(self.sought, self.replacement))  # so that Tab goes from one to the other
        controls = column(spacing=6)
        for each in (row(STRETCH, self.count, self._match_case, *steps), replacing):
            controls.addLayout(each, 1)
        layout = row(fields, holding(controls), margins=(8, 8, 8, 8))
        layout.setStretchFactor(fields, 1)
        self.setLayout(layout)
        self.sought.textChanged.connect(self._search_anew)
        document.changed.connect(self._search)
        self.hide()

    def begin(self, *, replacing: bool = False) -> None:
        editor = self.window().focusWidget()
        selected = editor.selected_text() if isinstance(editor, TextEdit) else ""
        self.show()
        if selected and "\n" not in selected:
            self.sought.setText(selected)
        field = self.replacement if replacing and self.sought.text() else self.sought
        field.setFocus()
        field.selectAll()
        self._search()

    def step(self, by: int) -> None:
        if self.isHidden():
            self.begin()
        if self._spots:
            self._index = (self._index + by) % len(self._spots)
            self._layers.select(self._spots[self._index])
        self._show_count()

    def leave(self) -> None:
        self.hide()
        self._layers.focus_block(self._layers.active or "")

    def hideEvent(self, event: QHideEvent) -> None:
        self._layers.show_matches([])

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self.leave()
        elif event.key() not in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            super().keyPressEvent(event)
        elif self.replacement.hasFocus():
            self._replace()
        else:
            self.step(-1 if event.modifiers() & Qt.KeyboardModifier.ShiftModifier else 1)

    def _search_anew(self) -> None:
        self._index = 0
        self._search()
        self.step(0)

    def _search(self) -> None:
        if not self.isHidden():
            self._spots = find_all(self._document.project, self.sought.text(), match_case=self._match_case.isChecked())
            self._index = self._index if self._index < len(self._spots) else 0
            self._layers.show_matches(self._spots)
            self._show_count()

    def _show_count(self) -> None:
        nothing = tr("No match") if self.sought.text() else ""
        self.count.setText(tr("{n} of {total}", n=self._index + 1, total=len(self._spots)) if self._spots else nothing)

    def _replace(self) -> None:
        if self._spots:
            index, before = self._index, len(self._spots)
            self._apply(tr("Replace"), [self._spots[index]])
            # The replacement may hold matches of its own, which are passed over.
            self._index = index + len(self._spots) - before + 1
            self.step(0)

    def _replace_all(self) -> None:
        if self._spots:
            self._apply(tr("Replace all"), self._spots)

    def _apply(self, title: str, spots: list[Spot]) -> None:
        project = replace_all(self._document.project, spots, self.replacement.text())
        self._document.edit(title, project, Place("block", spots[0].block))
