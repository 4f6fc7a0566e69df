"""The dialog that shows how a file of cases was read, and lets the user correct it."""

import asyncio
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Any

from PySide6.QtWidgets import QComboBox, QDialog, QWidget

from workbench.cases.columns import LEFT_OUT, assign, likely_column, likely_expected
from workbench.cases.coverage import check_coverage
from workbench.cases.delimited import SEPARATORS, separator_name
from workbench.cases.files import ENCODINGS, SUFFIXES, read_table
from workbench.cases.load import build_cases
from workbench.cases.table import Table
from workbench.core.errors import InputError
from workbench.core.files import path_inside, read_bytes
from workbench.core.i18n import tr, trn
from workbench.core.jsontext import as_text
from workbench.evaluation.matrix import Needs
from workbench.project import case_edits
from workbench.project.attachments import adopt_file
from workbench.project.cases import NO_SEPARATOR, RESERVED, CaseFile, linked_file
from workbench.project.schema import Project
from workbench.ui.projects.document import Document
from workbench.ui.tasks import Tasks
from workbench.ui.widgets.controls import button, label
from workbench.ui.widgets.dialogs import MARGINS, choose_files, default_button, shown
from workbench.ui.widgets.form import combo
from workbench.ui.widgets.grid import Grid
from workbench.ui.widgets.layouts import STRETCH, column, holding, row
from workbench.ui.widgets.notice import Notice
from workbench.ui.wording import without_options

_PREVIEW_ROWS, _PREVIEW_COLUMNS, _HEADER_ROWS = 50, 60, 30


async def link_cases(parent: QWidget, document: Document, needs: Needs, picked: Path | None = None) -> None:
    """Raises `InputError`."""
    kinds = tr("Cases") + f" ({' '.join('*' + suffix for suffix in SUFFIXES)});;" + tr("All files") + " (*)"
    for path in (
        [picked] if picked else await choose_files(parent, tr("Link a file of cases"), document.picking_folder, kinds)
    ):
        data = await asyncio.to_thread(read_bytes, path)
        is_outside = not path.resolve().is_relative_to(document.folder.resolve())
        copying = tr("The file is copied into the project's folder, and that copy is linked.") * is_outside
        dialog = ReadingDialog(parent.window(), CaseFile(file=path.name), data, document.stored, needs, copying)
        if reading := await _chosen_reading(dialog):
            name = await asyncio.to_thread(adopt_file, document.folder, path)
            linked = reading.model_copy(update={"file": name})
            document.edit(tr("Link cases"), case_edits.link_file(document.project, linked))


async def change_reading(parent: QWidget, document: Document, needs: Needs) -> None:
    """Raises `InputError`."""
    if linked := linked_file(document.stored.cases):
        data = await asyncio.to_thread(read_bytes, path_inside(document.folder, linked.file), linked.file)
        reading = await _chosen_reading(ReadingDialog(parent.window(), linked, data, document.stored, needs))
        if reading and reading != linked:
            document.edit(tr("Change how cases are read"), case_edits.link_file(document.project, reading))


async def _chosen_reading(dialog: "ReadingDialog") -> CaseFile | None:
    async with shown(dialog, dialog.tasks.stop) as accepted:
        return dialog.reading if accepted else None


def _wordiest(table: Table, headers: list[str]) -> str | None:
    """The column with the most text is the likeliest input."""

    def length(header: str) -> int:
        return sum(len(as_text(record.fields.get(header, ""))) for record in table.records[:_PREVIEW_ROWS])

    return max((header for header in headers if not likely_expected([header])), key=length, default=None)


@dataclass(slots=True)
class _Outcome:
    table: Table
    targets: dict[str, str]
    notes: list[str]
    error: str = ""  # it cannot be read like this
    warning: str = ""  # it can, but the prompt could not run on it


class ReadingDialog(QDialog):
    """Only what the user chooses is kept, so that the rest is guessed anew when the file is saved differently."""

    def __init__(
        self, parent: QWidget, reading: CaseFile, data: bytes, project: Project, needs: Needs, remark: str = ""
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle(tr("How {name} is read", name=reading.file))
        self.resize(880, 560)
        self.reading, self._data, self._project, self._needs, self._remark = reading, data, project, needs, remark
        self.tasks, self._may_suggest = Tasks(self), True
        titles = {
            "sheet": tr("Sheet"),
            "encoding": tr("Encoding"),
            "separator": tr("Separator"),
            "header_row": tr("Header"),
        }
        self.settings = {name: combo(title) for name, title in titles.items()}
        self._parts = {name: holding(row(label(title), self.settings[name])) for name, title in titles.items()}
        self.count, self.grid, self.notes, self.problem = label(role="title"), Grid(tr("Preview")), Notice(), Notice()
        self.targets: dict[str, QComboBox] = {}
        self.ok = default_button(tr("Use these cases"), self)
        for name, box in self.settings.items():
            box.activated.connect(lambda _, name=name, box=box: self._change(**{name: box.currentData()}))
        hint = label(tr("Below each column's name, choose the variable that it fills."), "muted")
        buttons = row(hint, STRETCH, button(tr("Cancel"), self.reject), self.ok)
        top = row(self.count, STRETCH, *self._parts.values(), spacing=14)
        self.setLayout(column(top, self.grid, self.problem, self.notes, buttons, margins=MARGINS, spacing=10))
        self._change()

    def _change(self, **changes: Any) -> None:
        self.reading = self.reading.model_copy(update=changes)
        self.ok.setEnabled(False)
        self.tasks.restart(self._show())

    def _map(self, header: str, target: str) -> None:
        others = {name: own for name, own in self.reading.map.items() if own != target or target == LEFT_OUT}
        self._may_suggest = False
        self._change(map={**others, header: target})

    async def _show(self) -> None:
        outcome = await asyncio.to_thread(self._read, self.reading)
        table = outcome.table
        kept = {name: target for name, target in self.reading.map.items() if name in table.headers or not table.headers}
        wanted = kept | (self._suggestions(table, outcome.targets) if self._may_suggest else {})
        if wanted != self.reading.map:
            return self._change(map=wanted)
        self.count.setText(trn("{n:,} case", "{n:,} cases", len(table.records)) if not outcome.error else "")
        self._show_settings(table)
        self._show_rows(table, outcome.targets)
        self.problem.say(outcome.error or outcome.warning, "danger" if outcome.error else "warning")
        self.notes.say("\n".join(filter(None, [*outcome.notes, self._remark])))
        return self.ok.setEnabled(not outcome.error)

    def _read(self, reading: CaseFile) -> _Outcome:
        outcome, needs = _Outcome(Table(reading), {}, []), self._needs
        table = outcome.table
        try:
            read_table(table, self._data, needs.names)
            outcome.targets = assign(table.headers, needs.names, reading.map, tidy=True)
            cases = build_cases(table, [], self._project.variables, needs.names)
        except InputError as error:
            outcome.error = error.message
            return outcome
        outcome.notes += cases.notes
        try:
            outcome.notes += check_coverage(cases, self._project, needs.prompt, needs.checks)
        except InputError as error:
            outcome.warning = without_options(error.message)
        return outcome

    def _suggestions(self, table: Table, targets: dict[str, str]) -> dict[str, str]:
        """For the input and the expected answer, if no column has their names."""
        found: dict[str, str] = {}
        filled = set(targets.values())
        prompt = (
            () if filled & {*self._needs.prompt} else sorted(self._needs.prompt, key=lambda name: name != "input")[:1]
        )
        for variable in (name for name in (*prompt, *self._needs.checks) if name not in filled):
            spare = (name for name, target in targets.items() if target not in self._needs.names and target[:2] != "__")
            free = [name for name in spare if name not in {*found, *self.reading.map}]
            if header := likely_column(variable, free) or (variable in prompt and _wordiest(table, free)):
                found[header] = variable
        return found

    def _show_settings(self, table: Table) -> None:
        is_text = not table.name.lower().endswith((".xlsx", ".xlsm"))
        is_grid = not table.name.lower().endswith((".json", ".jsonl", ".ndjson", ".yaml", ".yml"))
        rows = {0: tr("none")} | {line: tr("row {line}", line=line) for line in range(1, _HEADER_ROWS + 1)}
        choices: dict[str, dict[Any, str]] = {
            "sheet": {name: name for name in table.sheets},
            "encoding": {name: name for name in ENCODINGS if is_text},
            "separator": {each: separator_name(each) for each in (*SEPARATORS, NO_SEPARATOR) if is_text and is_grid},
            "header_row": rows if is_grid else {},
        }
        for name, box in self.settings.items():
            chosen, found = getattr(self.reading, name), getattr(table.reading, name)
            guess = tr("{choice} (guessed)", choice=choices[name].get(found, found))
            box.clear()
            box.addItem(guess if chosen is None and found is not None else tr("Guess"), None)
            for key, title in (({} if chosen is None else {chosen: str(chosen)}) | choices[name]).items():
                box.addItem(title, key)
            box.setSizeAdjustPolicy(box.SizeAdjustPolicy.AdjustToContents)
            box.setCurrentIndex(max(0, box.findData(chosen)))
            self._parts[name].setVisible(bool(choices[name]))

    def _show_rows(self, table: Table, targets: dict[str, str]) -> None:
        headers, records = table.headers[:_PREVIEW_COLUMNS], table.records[:_PREVIEW_ROWS]
        rows = [
            [as_text(record.fields.get(name, ""))[:200].replace("\n", " ↵ ") for name in headers] for record in records
        ]
        self.grid.show_rows(headers, [[], *rows] if headers else [])
        self.targets = {}
        for index, header in enumerate(headers):
            target, own = (
                targets.get(header, header),
                assign([header], (), {}, tidy=True).get(header) if header[:2] != "__" else None,
            )
            names = dict.fromkeys(filter(None, [target, *self._needs.names, own, "expected", *RESERVED]))
            choices = [*((name, f"→ {name}") for name in names), (LEFT_OUT, tr("Leave out"))]
            box = self.targets[header] = combo(tr("The variable that {column} fills", column=header), choices)
            box.setCurrentIndex(box.findData(target))
            box.activated.connect(lambda _, header=header, box=box: self._map(header, box.currentData()))
            self.grid.setCellWidget(0, index, box)
        for one, following in pairwise([self.settings["header_row"], *self.targets.values(), self.grid]):
            QWidget.setTabOrder(one, following)
        self.grid.setCurrentCell(1, 0)  # from the first row, the focus would go back to its box
        self.grid.clearSelection()
        self.grid.setRowHeight(0, self.ok.sizeHint().height() + 6)
