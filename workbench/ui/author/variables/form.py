"""The form, which has a row for each variable that has a value or that the prompt or a check reads."""

import re
from collections.abc import Mapping
from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeySequence

from workbench.core.i18n import tr
from workbench.project import edits
from workbench.rendering.outcome import Use
from workbench.ui.author.live import Snapshot
from workbench.ui.author.variables.row import VariableRow
from workbench.ui.keys import MAKE_VARIABLE_KEYS
from workbench.ui.projects.document import Document, Place
from workbench.ui.theme.theme import PADDING, scaled
from workbench.ui.widgets.card import Card
from workbench.ui.widgets.controls import label, rule
from workbench.ui.widgets.layouts import STRETCH, column, discard, row, scrolling
from workbench.ui.widgets.sizing import with_text_size


class VariablesForm(Card):
    validity_changed = Signal()

    def __init__(self, document: Document) -> None:
        super().__init__(tr("Variables"))
        self._document = document
        self._uses: Mapping[str, Use] = dict.fromkeys([*document.project.variables, *document.project.sources], "text")
        self.rows: dict[str, VariableRow] = {}
        keys = QKeySequence(MAKE_VARIABLE_KEYS).toString(QKeySequence.SequenceFormat.NativeText)
        hint = tr("Type {{{{ name }}}} in a layer, or select some of its text and press {keys}.", keys=keys)
        self._empty = label(hint, "muted", wrap=True)
        self._rows = column(spacing=7)
        self._area = scrolling(column(self._empty, self._rows, STRETCH, margins=(PADDING, 7, PADDING, 8)))
        self._area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        heading = row(label(tr("Variables"), "title"), margins=(PADDING, 11, PADDING, 11))
        self.setLayout(column(heading, rule(), self._area, margins=(0, 0, 0, 4), spacing=0))
        with_text_size(self, lambda card: card.setMinimumWidth(scaled(170)))
        self._show_rows()
        document.changed.connect(self._show_rows)

    def show_snapshot(self, snapshot: Snapshot) -> None:
        uses = dict(snapshot.prompt.variables)
        for name in sorted(snapshot.checked):
            uses.setdefault(name, "text")
        if uses != self._uses:
            self._uses = uses
            self._show_rows()

    def focus_variable(self, name: str) -> None:
        if found := self.rows.get(name):
            found.setFocus()
            self._area.ensureWidgetVisible(found)

    def add_variable(self, name: str) -> None:
        value = {"text": "", "flag": False, "data": []}[self._uses.get(name, "text")]
        project = edits.set_variable(self._document.project, name, value)
        self._document.edit(tr("Add variable"), project, Place("variable", name))
        self.focus_variable(name)

    def add_file(self, path: Path) -> None:
        """The file becomes a variable that is named after it."""
        name = re.sub(r"\W+|^(?=\d)", "_", path.stem) or "file"
        (self.rows.get(name) or self._add_row(name)).use_file(path)
        self.focus_variable(name)

    def _add_row(self, name: str) -> VariableRow:
        self.rows[name] = VariableRow(self._document, name)
        self.rows[name].validity_changed.connect(self.validity_changed)
        self.rows[name].show_variable(self._uses.get(name))
        self._rows.addWidget(self.rows[name])
        return self.rows[name]

    def _show_rows(self) -> None:
        project = self._document.project
        names = dict.fromkeys([*project.variables, *project.sources, *self._uses])
        # A row keeps its place once it has one, so that none jumps away while it is typed in.
        for name in self.rows.keys() - names.keys():
            discard(self.rows.pop(name))
        for name in sorted(names, key=lambda name: name != "input"):
            (self.rows.get(name) or self._add_row(name)).show_variable(self._uses.get(name))
        self._empty.setVisible(not names)
