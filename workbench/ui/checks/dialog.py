"""The dialog that edits a list of checks, and tries them on an answer."""

import asyncio
from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

from pydantic import ValidationError
from PySide6.QtWidgets import QDialog, QListWidget, QMenu, QPushButton, QWidget

from workbench.cases.columns import likely_expected
from workbench.core.answer import Answer
from workbench.core.errors import InputError
from workbench.core.i18n import tr
from workbench.core.jsontext import as_text
from workbench.evaluation.job import Job
from workbench.evaluation.one_answer import mark_answer
from workbench.project.attachments import adopt_file
from workbench.project.checks import Check
from workbench.project.validation import findings
from workbench.ui.checks.form import CheckForm, Draft, usable_fields
from workbench.ui.checks.kinds import kind_groups, kind_words
from workbench.ui.checks.marks import MarkList
from workbench.ui.connections.model_picker import pick_model
from workbench.ui.context import Context
from workbench.ui.projects.document import Document
from workbench.ui.tasks import Tasks
from workbench.ui.theme.theme import scaled
from workbench.ui.widgets.controls import add_item, button, label, menu_button, named
from workbench.ui.widgets.dialogs import MARGINS, accept_on_run_keys, choose_files, default_button, shown
from workbench.ui.widgets.form import text_field
from workbench.ui.widgets.layouts import STRETCH, column, holding, row, scrolling
from workbench.ui.widgets.notice import Notice

_COMPARING = ("equals", "contains", "starts-with", "number", "edit-distance", "similar", "sql")
_USUAL = ("equals", "contains", "is-json", "rubric")


class Sample(NamedTuple):
    """A case to try checks on."""

    names: Sequence[str]
    values: Mapping[str, Any]
    answer: Answer | None = None
    number: int | None = None  # in the table


async def edit_checks(
    parent: QWidget, context: Context, document: Document, checks: Sequence[Check], sample: Sample
) -> tuple[Check, ...] | None:
    """None if nothing was changed."""
    dialog = ChecksDialog(parent.window(), context, document, checks, sample)
    async with shown(dialog, dialog.tasks.stop, dialog.trying.stop) as accepted:
        edited = tuple(map(_check, dialog.drafts)) if accepted else None
        return None if edited == tuple(checks) else edited


class ChecksDialog(QDialog):
    def __init__(
        self, parent: QWidget, context: Context, document: Document, checks: Sequence[Check], sample: Sample
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle(tr("Checks"))
        self.resize(860, 600)
        self._context, self._document, self._sample = context, document, sample
        self.tasks, self.trying = Tasks(self), Tasks(self)
        self.drafts: list[Draft] = [check.given() for check in checks]
        self.list, self.form, self.problem = named(QListWidget(), tr("Checks")), CheckForm(), Notice()
        self.add = menu_button("", self._fill_add_menu, "", name=tr("Add a check"))
        self.add.setText(tr("&Add") + " ▾")
        self.remove = button(tr("Remove"), self._remove)
        self.answer = text_field(tr("An answer to try it on"), sample.answer.text if sample.answer else "", 3)
        self.answer.setPlaceholderText(tr("Type an answer to try the check on"))
        self.marks = MarkList()
        self._lay_out()
        self.list.currentRowChanged.connect(self._show_current)
        self.form.edited.connect(self._follow_edit)
        self.form.model_wanted.connect(lambda: self.tasks.start(self._choose_model()))
        self.form.file_wanted.connect(lambda: self.tasks.start(self._choose_file()))
        self.answer.edited.connect(self._follow_edit)
        self._show_list(0)
        accept_on_run_keys(self)
        (self.list if self.drafts else self._empty.findChildren(QPushButton)[0]).setFocus()

    def accept(self) -> None:
        for index, draft in enumerate(self.drafts):
            try:
                _check(draft)
            except InputError as error:
                self.list.setCurrentRow(index)
                self.trying.cancel()
                return self.problem.say(error.message, "danger")
        return super().accept()

    def _lay_out(self) -> None:
        self.list.setFixedWidth(scaled(250))
        self.list.setHorizontalScrollBarPolicy(self.list.horizontalScrollBarPolicy().ScrollBarAlwaysOff)
        names = "  ".join(f"{{{{{name}}}}}" for name in self._sample.names)
        hint = label(tr("Each case fills in its own values: {names}", names=names) if names else "", "muted", wrap=True)
        usual = [button(kind_words()[kind].title, partial(self._add, kind)) for kind in _USUAL]
        invitation = label(tr("Add a check. An answer passes when all checks do."), "hint", wrap=True)
        self._empty = holding(column(STRETCH, invitation, row(*usual, STRETCH), STRETCH, spacing=10))
        number = self._sample.number
        caption = tr("Try it on an answer to case {number}", number=number) if number else tr("Try it on an answer")
        trial = column(self.problem, label(caption, "muted"), self.answer, self.marks)
        self._editor = holding(column(scrolling(column(self.form, hint, STRETCH, spacing=10)), trial, spacing=10))
        panes = row(column(self.list, row(self.add, self.remove, STRETCH)), self._editor, self._empty, spacing=16)
        for index in (1, 2):
            panes.setStretch(index, 1)
        buttons = row(STRETCH, button(tr("Cancel"), self.reject), default_button(tr("OK"), self))
        self.setLayout(column(panes, buttons, margins=MARGINS, spacing=12))

    def _fill_add_menu(self, menu: QMenu) -> None:
        for title, kinds in kind_groups().items():
            group = menu.addMenu(title)
            for name, words in kinds.items():
                add_item(group, words.title, partial(self._add, name))

    def _add(self, kind: str) -> None:
        expected = likely_expected(self._sample.names) if kind in _COMPARING else None
        self.drafts.append({"type": kind} | ({"value": f"{{{{ {expected} }}}}"} if expected else {}))
        self._show_list(len(self.drafts) - 1)
        next((field for field in list(self.form.fields.values())[1:] if field.isVisible()), self.list).setFocus()

    def _remove(self) -> None:
        del self.drafts[index := self.list.currentRow()]
        self._show_list(min(index, len(self.drafts) - 1))

    def _show_list(self, current: int) -> None:
        self.list.setCurrentRow(-1)
        self.list.clear()
        self.list.addItems([_title(draft) for draft in self.drafts])
        self.list.setCurrentRow(current)
        self._show_current()

    def _show_current(self) -> None:
        is_chosen = 0 <= self.list.currentRow() < len(self.drafts)
        self._editor.setVisible(is_chosen)
        self._empty.setVisible(not is_chosen)
        self.remove.setEnabled(is_chosen)
        if is_chosen:
            self.form.show_draft(self.drafts[self.list.currentRow()])
            self._follow_edit()

    def _follow_edit(self) -> None:
        self.list.currentItem().setText(_title(self.form.draft))
        self.trying.restart(self._try(dict(self.form.draft)))

    async def _try(self, draft: Draft) -> None:
        """It makes no call, downloads nothing, and runs no code that has not been allowed."""
        document, text, given = self._document, self.answer.text(), self._sample.answer
        answer = (given or Answer(id="", model="", finish="stop")).model_copy(update={"text": text})
        if answer.desk is None:  # what is typed then stands for the desk too
            answer = answer.model_copy(
                update={"desk": {self.form.fields["desk_file"].property("text") or "text": text}}
            )
        job = Job(document.stored, document.folder, document.path, given=self._sample.values)
        try:
            marked = await mark_answer(self._context.services.bench, job, [_check(draft)], answer, "")
        except InputError as error:
            self.marks.show_marks(())
            self.problem.say(error.message, "warning")
        else:
            self.problem.say("\n".join(marked.problems), "warning")
            self.marks.show_marks([mark for mark in marked.marks if text or given])

    async def _choose_model(self) -> None:
        current = self.form.draft.get("model") or self._document.stored.columns()[0].model
        if model := await pick_model(self._context, self, current):
            self.form.set_field("model", model)

    async def _choose_file(self) -> None:
        for path in await choose_files(self, tr("File for the check"), self._document.picking_folder):
            try:
                self.form.set_field("file", await asyncio.to_thread(adopt_file, self._document.folder, path))
            except InputError as error:
                self.problem.say(error.message, "danger")


def _check(draft: Draft) -> Check:
    try:
        return Check.model_validate(usable_fields(draft))
    except ValidationError as error:
        raise InputError(str(findings(error)[0])) from None


def _title(draft: Draft) -> str:
    fields, kind = usable_fields(draft), kind_words()[draft["type"]].title
    title = tr("Not: {check}", check=kind) if fields.get("not") else kind
    return fields.get("name") or " ".join([title, *as_text(fields.get("value", ""))[:80].split()])
