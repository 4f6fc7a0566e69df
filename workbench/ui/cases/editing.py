"""The form of one case: its values, and what the table has no column for."""

import asyncio
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import Any

from PySide6.QtWidgets import QCheckBox, QDialog, QLineEdit, QWidget

from workbench.cases.case import Case, CaseSet
from workbench.cases.columns import likely_expected
from workbench.core.answer import Answer
from workbench.core.errors import InputError
from workbench.core.i18n import tr
from workbench.core.jsontext import as_text
from workbench.evaluation.job import Job
from workbench.evaluation.matrix import cases_of, needs_of
from workbench.project import case_edits
from workbench.project.cases import CHECKS, DESK, ID, MUST_PASS, TAGS, TURNS, read_checks, read_tags, typed_cases
from workbench.project.checks import Check
from workbench.project.desk import TEXT_NAME, Files
from workbench.project.schema import Project
from workbench.ui.checks.dialog import Sample, edit_checks
from workbench.ui.context import Context
from workbench.ui.projects.document import Document
from workbench.ui.tasks import Tasks
from workbench.ui.widgets.controls import button, label, rule
from workbench.ui.widgets.dialogs import MARGINS, accept_on_run_keys, default_button, shown, tell
from workbench.ui.widgets.form import form, text_field
from workbench.ui.widgets.layouts import STRETCH, column, row, scrolling
from workbench.ui.widgets.notice import Notice

Changes = dict[str, Any]  # None removes a field


async def edit_case(parent: QWidget, context: Context, document: Document, cases: CaseSet, index: int) -> None:
    typed, case = index - cases.linked, cases.cases[index]
    if typed < 0:
        text = tr("Change it in that file, which is read again, or copy the file's cases into the project.")
        return await tell(parent, cases.place(index), text)
    stored = typed_cases(document.stored.cases)[typed]
    values = {name: case.values.get(name, "") for name in cases.names}
    own = Case(
        as_text(stored.get(ID) or ""),
        values,
        case.tags,
        case.must_pass,
        read_checks(stored.get(CHECKS) or []),
        None,
        case.turns,
        case.desk,
    )

    def changed(project: Project, changes: Changes) -> Project:
        now = typed_cases(project.cases)  # the project's file may have been reloaded meanwhile
        at = next((at for at in (typed, *range(len(now))) if at < len(now) and now[at] == stored), None)
        if at is None:
            raise InputError(tr("This case has changed on disk meanwhile. Cancel, and open it again."))
        return case_edits.change_case(project, at, changes) if changes else project

    async with shown(CaseDialog(parent.window(), context, document, tr("Edit case"), own, changed)):
        return None


async def save_as_case(
    parent: QWidget,
    context: Context,
    document: Document,
    asked: Project,
    answer: Answer | None,
    *,
    turns: tuple[str, ...] | None = None,
    desk: Files | None = None,
) -> None:
    """Offers the values of `asked`, and the answer as the expected one unless there is one.

    For a round, `turns` are those before it, and its input and answer always count.
    """
    job, cases = Job(document.stored, document.folder, document.path), CaseSet()
    is_round, turns = turns is not None, turns or ()
    needs = await asyncio.to_thread(lambda: needs_of(context.services.bench, job))
    with suppress(InputError):  # the Test view says why
        cases = await asyncio.to_thread(cases_of, job, needs)
    names = list(cases.names) or [name for name in needs.names if name not in asked.sources]
    names = list(dict.fromkeys(["input", *names])) if is_round else names
    expected = likely_expected(name for name in names if name not in needs.prompt)
    if expected is None and not cases.cases:
        names.append(expected := "expected")
    values = {name: asked.variables.get(name) for name in names}
    values |= (
        {expected: answer.text.strip()} if expected and answer and (is_round or values[expected] in (None, "")) else {}
    )
    case = Case("", {name: "" if value is None else value for name, value in values.items()}, turns=turns, desk=desk)

    episode = {TURNS: list(turns) or None, DESK: _stored_desk(desk or {})}

    def added(project: Project, changes: Changes) -> Project:
        return case_edits.add_cases(
            project, [{n: v for n, v in {**case.values, **episode, **changes}.items() if v is not None}]
        )

    async with shown(CaseDialog(parent.window(), context, document, tr("Save as test case"), case, added)):
        pass


def _stored_desk(files: Files) -> str | dict[str, str] | None:
    return (files[TEXT_NAME] or None) if list(files) == [TEXT_NAME] else dict(files) or None


class CaseDialog(QDialog):
    def __init__(
        self,
        parent: QWidget,
        context: Context,
        document: Document,
        title: str,
        case: Case,
        change: Callable[[Project, Changes], Project],
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.resize(620, 560)
        self._context, self._document, self._case, self._change = context, document, case, change
        self._tasks, self._checks = Tasks(self), case.checks
        self.values = {name: text_field(name, as_text(value)) for name, value in case.values.items()}
        self.turns = [text_field(tr("Earlier turn {n}", n=n), text) for n, text in enumerate((*case.turns, ""), 1)]
        self.turns[-1].setPlaceholderText(tr("Optional: one more turn before the input"))
        self.files = {
            name: text_field(tr("Starting desk: {name}", name=name), text)
            for name, text in (case.desk or {TEXT_NAME: ""}).items()
        }
        if not case.desk:
            self.files[TEXT_NAME].setPlaceholderText(tr("Optional: a text for the answers to change"))
        self.tags = QLineEdit(", ".join(case.tags), placeholderText=tr("With commas between them"))
        self.id = QLineEdit(case.id, placeholderText=tr("Optional. It stays the same case when its values change"))
        self.must_pass, self.problem = QCheckBox(tr("Must pass, whatever the pass rate")), Notice()
        self.must_pass.setChecked(case.must_pass)
        self.checks = button("", lambda: self._tasks.start(self._edit_checks()))
        about = form([(tr("Tags"), self.tags), (tr("Id"), self.id), ("", self.must_pass)])
        fields = (*self.values.values(), *self.turns, *self.files.values())
        values = column(
            *(part for field in fields for part in (label(field.accessibleName(), "muted"), field)), spacing=3
        )
        buttons = row(self.checks, STRETCH, button(tr("Cancel"), self.reject), default_button(tr("Save"), self))
        content = scrolling(column(values, STRETCH))
        self.setLayout(column(content, rule(), about, self.problem, buttons, margins=MARGINS, spacing=10))
        self._show_checks(case.checks)
        accept_on_run_keys(self)

    def accept(self) -> None:
        try:
            project = self._change(self._document.project, self._changes())
        except InputError as error:
            return self.problem.say(error.message, "danger")
        if project is not self._document.project:
            self._document.edit(self.windowTitle(), project)
        return super().accept()

    def _texts(self) -> Mapping[str, str]:
        return {name: field.text() for name, field in self.values.items()}

    def _changes(self) -> Changes:
        case, tags = self._case, read_tags(self.tags.text())
        changes: Changes = {name: text for name, text in self._texts().items() if text != as_text(case.values[name])}
        about = {
            ID: (case.id, self.id.text().strip()),
            TURNS: (list(case.turns), [field.text() for field in self.turns if field.text().strip()]),
            DESK: (
                _stored_desk(case.desk or {}),
                _stored_desk({name: field.text() for name, field in self.files.items()}),
            ),
            TAGS: (list(case.tags), list(tags)),
            MUST_PASS: (case.must_pass, self.must_pass.isChecked()),
            CHECKS: ([check.given() for check in case.checks], [check.given() for check in self._checks]),
        }
        if case.turns or about[TURNS][0] != about[TURNS][1]:  # the last of `__turns` may have stood for the input
            changes |= {
                TURNS: about[TURNS][1] or None,
                **{n: text for n, text in self._texts().items() if n == "input"},
            }
        return changes | {name: new or None for name, (old, new) in about.items() if old != new}

    def _show_checks(self, checks: Sequence[Check]) -> None:
        self._checks = tuple(checks)
        self.checks.setText(tr("Its own checks ({n})…", n=len(checks)))

    async def _edit_checks(self) -> None:
        sample = Sample(list(self.values), self._texts())
        if (checks := await edit_checks(self, self._context, self._document, self._checks, sample)) is not None:
            self._show_checks(checks)
