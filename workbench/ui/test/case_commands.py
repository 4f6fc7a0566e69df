"""What the user can do with cases and checks. A linked file is never written to."""

import asyncio
from collections.abc import Callable, Coroutine
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QMenu

from workbench.cases.load import file_cases
from workbench.cases.paste import pasted_cases
from workbench.core.errors import InputError
from workbench.core.i18n import tr, trn
from workbench.evaluation.listing import Listing
from workbench.project import case_edits, edits
from workbench.project.cases import linked_file, typed_cases
from workbench.project.checks import Check
from workbench.project.schema import Project
from workbench.ui.cases.editing import edit_case
from workbench.ui.cases.generating import generate_cases
from workbench.ui.cases.linking import change_reading, link_cases
from workbench.ui.checks.dialog import Sample, edit_checks
from workbench.ui.context import Context
from workbench.ui.projects.document import Document, Place
from workbench.ui.test.live import LiveEvaluation
from workbench.ui.widgets.cell_editing import Index, Store
from workbench.ui.widgets.controls import add_item
from workbench.ui.widgets.dialogs import ask_text

if TYPE_CHECKING:
    from workbench.ui.test.view import TestView


class CaseCommands:
    def __init__(self, context: Context, document: Document, live: LiveEvaluation, view: "TestView") -> None:
        self._context, self._document, self._live, self._view = context, document, live, view
        self._is_typing = False
        self._typed: object = None  # the cases after the last keystroke, which moves none of them

    def may_change(self) -> bool:
        """A row's place names its case only while the table has caught up, and it stands still in a run."""
        return not self._live.run and self._document.stored.cases in (self._live.cases_source, self._typed)

    def follow_edit(self) -> None:
        self._typed = self._document.stored.cases if self._is_typing else None
        if not self._is_typing:
            self._view.cases.table.stop_editing()

    def fill_menu(self, menu: QMenu) -> None:
        is_linked, live = linked_file(self._document.stored.cases) is not None, self._live
        add_item(menu, tr("Link another file…") if is_linked else tr("Link a file…"), self.link)
        add_item(menu, tr("Paste from a spreadsheet"), self.paste)
        add_item(menu, tr("Generate with a model…"), self.generate)
        menu.addSeparator()
        if is_linked:
            pane = self._view.cases
            add_item(menu, tr("Show unused columns"), pane.toggle_unused, checked=pane.shows_unused)
            add_item(menu, tr("How the file is read…"), self.change_reading)
            add_item(menu, tr("Copy its cases into the project"), lambda: self._start(self._copy_in()))
            add_item(menu, tr("Unlink the file"), lambda: self._edit(tr("Unlink cases"), case_edits.unlink_file))
            return
        add_item(menu, tr("Add a column…"), lambda: self._start(self._name_column(None)))
        renaming, removing = menu.addMenu(tr("Rename a column")), menu.addMenu(tr("Remove a column"))
        for name in live.cases.names:
            add_item(renaming, name, partial(self._rename_column, name))
            remove = partial(case_edits.remove_column, name=name)
            add_item(removing, name, partial(self._edit, tr("Remove column"), remove))
        for each in (renaming, removing):
            each.setEnabled(bool(live.cases.names))

    def fill_row_menu(self, menu: QMenu) -> None:
        view, pane = self._view, self._view.cases
        chosen, section = pane.table.chosen(), pane.table.currentIndex().column()
        run = trn("Run this case", "Run these {n:,} cases", len(chosen) or 1)
        add_item(menu, run, view.runs.run_selected, enabled=bool(chosen) and not self._live.run)
        add_item(menu, tr("Open in Author"), view.results.open_in_author, enabled=pane.current is not None)
        add_item(menu, tr("Edit the case…"), self.edit_current, enabled=pane.current is not None)
        add_item(menu, tr("Sort by this column"), partial(pane.sort, section), enabled=section >= 0)
        menu.addSeparator()
        add_item(menu, tr("Copy"), pane.table.copy, enabled=bool(chosen))
        add_item(menu, tr("Paste"), self.paste)
        add_item(menu, tr("Remove"), self.remove_selected, enabled=bool(chosen))

    def link(self, path: Path | None = None) -> None:
        self._start(self._link(path))

    def change_reading(self) -> None:
        self._start(change_reading(self._view, self._document, self._live.needs))

    def generate(self) -> None:
        self._start(self._generate())

    def edit_current(self) -> None:
        if (current := self._view.cases.current) and self._may_change_or_say():
            self._start(edit_case(self._view, self._context, self._document, self._live.cases, current[0]))

    def edit_checks(self) -> None:
        self._start(self._edit_checks())

    def expect(self, name: str) -> None:
        part = {"extract": "desk"} if all(case.desk for case in self._live.cases.cases) else {}
        check = Check.model_validate({"type": "equals", "value": f"{{{{ {name} }}}}", **part})
        self._edit(tr("Add check"), lambda project: edits.update(project, checks=(*project.checks, check)))

    def ignore_case(self) -> None:
        checks = tuple(
            Check.model_validate(check.given() | {"ignore_case": True}) if check.type == "equals" else check
            for check in self._document.stored.checks
        )
        self._edit(tr("Edit checks"), partial(edits.update, checks=checks))

    def store_for(self, index: Index) -> Store:
        """The cell's case is fixed now, as the table may lag behind the typing."""
        model = self._view.cases.model
        case, name, names = model.case_at(index.row()), model.name_at(index.column()) or "", model.names
        typed = (len(model.cases.cases) if case is None else case) - model.cases.linked
        stored = typed_cases(self._document.stored.cases)
        if case is None and typed < len(stored):  # the row already has a case: go on with it, but replace nothing
            typed = len(stored) if stored[-1].get(name) else len(stored) - 1

        def changed(project: Project, text: str) -> Project:
            if typed < len(typed_cases(project.cases)):
                return case_edits.set_value(project, typed, name, text)
            return case_edits.add_cases(project, [{**dict.fromkeys(names, ""), name: text}])

        def store(text: str, typing: bool) -> None:
            if case is None and self._view.cases.listing != Listing():
                self._view.cases.show_all()
            self._is_typing = True
            self._edit(tr("Edit case"), partial(changed, text=text), Place("case", f"{typed} {name}"), typing)
            self._is_typing = False

        return store

    def paste(self) -> None:
        text, names = QGuiApplication.clipboard().text(), self._view.cases.model.names
        if not text.strip():
            self._view.say(tr("The clipboard holds no text. Copy some rows from a spreadsheet first."))
        elif self._may_change_or_say():
            self._view.cases.show_all()
            self._view.cases.table.scrollToBottom()
            self._edit(tr("Paste cases"), lambda project: case_edits.add_cases(project, pasted_cases(text, names)))

    def remove_selected(self) -> None:
        if not self._may_change_or_say():
            return
        chosen, cases = self._view.cases.table.chosen(), self._live.cases
        if typed := [case - cases.linked for case in chosen if case >= cases.linked]:
            self._view.cases.table.clearSelection()
            self._edit(tr("Remove cases"), partial(case_edits.remove_cases, indexes=typed))
        if len(typed) < len(chosen):
            self._view.say(tr("Cases of {name} are changed in that file, which is read again.", name=cases.file))

    def _may_change_or_say(self) -> bool:
        if not self.may_change():
            running = tr("Cases can be changed once the run has ended.")
            self._view.say(running if self._live.run else tr("The table was still catching up. Try again."))
        return self.may_change()

    def _edit(
        self, title: str, change: Callable[[Project], Project], place: Place | None = None, typing: bool = False
    ) -> None:
        try:
            self._document.edit(title, change(self._document.project), place, typing=typing)
        except InputError as error:
            self._view.say(error.message, "danger")

    def _start(self, work: Coroutine[Any, Any, None]) -> None:
        self._view.start(work)

    def _rename_column(self, name: str) -> None:
        self._start(self._name_column(name))

    async def _name_column(self, old: str | None) -> None:
        title = tr("Add column") if old is None else tr("Rename column")
        if name := await ask_text(self._view, title, tr("The name of its variable"), old or ""):
            rename = partial(case_edits.rename_column, old=old or "", new=name)
            self._edit(title, partial(self._with_column, name) if old is None else rename)

    def _with_column(self, name: str, project: Project) -> Project:
        """The columns that an empty table shows are in no case yet."""
        if not typed_cases(project.cases):
            project = case_edits.add_cases(project, [dict.fromkeys(self._view.cases.model.names, "")])
        return case_edits.add_column(project, name)

    async def _learn_variables(self) -> None:
        """A view that has just opened does not know them yet."""
        if not self._live.needs.names:
            await self._live.current()

    async def _link(self, path: Path | None) -> None:
        await self._learn_variables()
        await link_cases(self._view, self._document, self._live.needs, path)

    async def _generate(self) -> None:
        await self._learn_variables()
        await generate_cases(self._view, self._context, self._document, self._live.cases, self._view.cases.model.names)

    async def _copy_in(self) -> None:
        document = self._document
        cases = await asyncio.to_thread(file_cases, document.stored, document.folder, self._live.needs.names)
        self._edit(tr("Copy cases into the project"), partial(case_edits.unlink_file, keeping=cases))

    async def _edit_checks(self) -> None:
        document, details, cases = self._document, self._view.details, self._live.cases.cases
        case = details.case or (cases[0] if cases else None)
        number = (details.index or 0) + 1 if details.case else 1 if case else None
        sample = Sample(self._view.cases.model.names, case.values if case else {}, details.answer, number)
        if (
            checks := await edit_checks(self._view, self._context, document, document.stored.checks, sample)
        ) is not None:
            self._edit(tr("Edit checks"), partial(edits.update, checks=checks))
