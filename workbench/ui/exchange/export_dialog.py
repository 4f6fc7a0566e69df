"""The dialog that shows an export, and copies or saves it."""

import asyncio
from functools import partial
from pathlib import Path

from PySide6.QtCore import QSize
from PySide6.QtGui import QGuiApplication, QKeySequence, QShortcut
from PySide6.QtWidgets import QDialog, QWidget

from workbench.core.errors import InputError, PromptError
from workbench.core.i18n import tr, trn
from workbench.exchange.exports.outline import LogicRefusedError, Order
from workbench.exchange.exports.registry import FORMATS
from workbench.exchange.exports.result import Export
from workbench.ui.connections.model_picker import pick_model
from workbench.ui.context import Context
from workbench.ui.exchange.choices import Choices
from workbench.ui.exchange.command_line import command_for, command_to_try, usual_name, why_command_differs
from workbench.ui.exchange.exporting import make_export, refuse_open_projects, save_export
from workbench.ui.exchange.format_list import FormatList
from workbench.ui.exchange.notes import Notes, notes_heading
from workbench.ui.exchange.preview import ExportPreview
from workbench.ui.projects.page import ProjectPage
from workbench.ui.tasks import Tasks
from workbench.ui.theme.theme import code_font
from workbench.ui.widgets.controls import ElidedLabel, button, label, plain_tip
from workbench.ui.widgets.dialogs import MARGINS, choose_new_file, shown, tell
from workbench.ui.widgets.form import text_field
from workbench.ui.widgets.layouts import column, row
from workbench.ui.widgets.notice import Notice
from workbench.ui.wording import without_options

_USUAL_SIZE = QSize(1120, 780)
_SETTLING_SECONDS = 0.04  # a held arrow key passes formats without exporting them
_TO_THE_PROBLEM = 2  # a result of the dialog
_COPY_KEYS = "Ctrl+Shift+C"


async def show_export(parent: QWidget, context: Context, page: ProjectPage) -> None:
    dialog = ExportDialog(parent.window(), context, page)
    async with shown(dialog, dialog.stop) as result:
        is_to_the_problem = result == _TO_THE_PROBLEM
    if is_to_the_problem:
        page.show_view("author")
        page.author.go_to_first_obstacle()


class ExportDialog(QDialog):
    def __init__(self, parent: QWidget, context: Context, page: ProjectPage) -> None:
        super().__init__(parent)
        self._context, self._page, self._document = context, page, page.document
        self.setWindowTitle(tr("Export “{name}”", name=self._document.title))
        self.resize(_USUAL_SIZE.boundedTo(parent.screen().availableSize() * 0.92))
        self._tasks, self._making = Tasks(self), Tasks(self)
        self._made: Export | None = None  # None unless it is that of the present choices
        self._saved: dict[str, Path] = {}  # by format
        self._is_saving = False
        self.formats = FormatList(context.preferences.text("export_format"))
        tested = page.test.summary.favourite if page.test and page.view == "test" else None
        self.choices = Choices(self._document, tested.entry if tested else None)
        self.preview = ExportPreview(self.choices.switches)
        self.notes = Notes(tr("What the export does not carry"), 6)
        self.command = text_field(tr("The same on the command line"), most_lines=3)
        self.command_hint = label(role="muted", wrap=True)
        self.status, self.trial = ElidedLabel(role="hint"), Notice()
        self.copy_command = button(tr("Copy command"), self._copy_command)
        self.copy, self.save = button(tr("Copy"), self._copy), button(tr("Save…"), self._start_saving, "primary")
        self._lay_out()
        self.formats.currentRowChanged.connect(self._follow_format)
        self.choices.changed.connect(self._refresh)
        self.choices.model_wanted.connect(lambda: self._tasks.start(self._pick_model()))
        self.preview.changed.connect(self._show_buttons)
        self._document.changed.connect(self.choices.follow_project)
        self._document.files_changed.connect(self._refresh)
        QShortcut(QKeySequence(_COPY_KEYS), self).activated.connect(self.copy.click)
        QShortcut(QKeySequence.StandardKey.Save, self).activated.connect(self.save.click)
        self._follow_format()
        self.formats.setFocus()

    @property
    def is_working(self) -> bool:
        return not (self._making.is_idle and self.preview.tasks.is_idle and self._tasks.is_idle)

    async def stop(self) -> None:
        self._document.changed.disconnect(self.choices.follow_project)
        self._document.files_changed.disconnect(self._refresh)
        for tasks in (self._tasks, self._making, self.preview.tasks):
            await tasks.stop()

    def _lay_out(self) -> None:
        self.command.setReadOnly(True)
        self.command.setFont(code_font())
        self.copy.setToolTip(QKeySequence(_COPY_KEYS).toString(QKeySequence.SequenceFormat.NativeText))
        self.save.setDefault(True)
        line = row(self.command, self.copy_command)
        line.setStretch(0, 1)
        commands = column(self.command_hint, line, spacing=4)
        right = column(self.choices, self.preview, self.notes, commands, self.trial, spacing=10)
        right.setStretch(1, 1)
        buttons = row(self.status, button(tr("Close"), self.reject), self.copy, self.save)
        self.setLayout(column(row(self.formats, right, spacing=16), buttons, margins=MARGINS, spacing=12))

    def _order(self) -> Order:
        saved = self._saved.get(self.formats.chosen)
        return self.choices.order(saved.name if saved else usual_name(self._document, self.formats.chosen))

    def _follow_format(self) -> None:
        self._context.preferences.set("export_format", self.formats.chosen)
        self.choices.suit(chosen := FORMATS[self.formats.chosen])
        self.notes.say(tr("Working out what {format} carries…", format=chosen.title))
        self.notes.show()
        self._refresh()

    def _refresh(self) -> None:
        order, self._made = self._order(), None
        self.preview.show_waiting(order.file_name)
        self._tell("")
        self._show_command(order)
        self._show_buttons()
        self._making.restart(self._make(self.formats.chosen, order))

    async def _make(self, name: str, order: Order) -> None:
        await asyncio.sleep(_SETTLING_SECONDS)
        try:
            self._show(await make_export(name, order, self._context.services.bench), order)
        except InputError as error:
            self._show_problem(error)
        except Exception as error:
            message = tr("The workbench hit a fault of its own ({kind}). Its log has the details.")
            self._show_problem(InputError(message.format(kind=type(error).__name__)))
            raise

    def _show(self, made: Export, order: Order) -> None:
        chosen, self._made = FORMATS[self.formats.chosen], made
        invalid = tr("Its last valid value is exported.")
        notes = [*made.dropped, *(f"{each.text} {invalid}" for each in self._page.author.invalid_fields())]
        self.notes.say(notes_heading(notes), notes)
        self.notes.show()
        self.preview.show_export(made, order.file_name, chosen.language)

    def _show_problem(self, error: InputError) -> None:
        self.notes.hide()
        message = without_options(error.message)
        if isinstance(error, LogicRefusedError):
            self.preview.show_problem(message, "warning", [(tr("Freeze at today's values"), self._freeze)])
        elif isinstance(error, PromptError) and self._page.author.obstacles():
            links = [(tr("Go to the problem"), lambda: self.done(_TO_THE_PROBLEM))]
            self.preview.show_problem(message, "danger", links)
        else:
            self.preview.show_problem(message, "danger")

    def _freeze(self) -> None:
        self.choices.freeze.show()
        self.choices.freeze.setFocus()
        self.choices.freeze.click()

    def _show_command(self, order: Order) -> None:
        name = self.formats.chosen
        self.trial.hide()
        self.command.set_text(command_for(self._document, name, order, self._saved.get(name)))
        usual = tr("As a command, run in the project's folder. In CI, add --check, which fails on a stale export.")
        self.command_hint.setText(why_command_differs(self._document, order) or usual)

    def _show_buttons(self) -> None:
        is_ready = self._made is not None and not self._is_saving
        self.save.setEnabled(is_ready)
        self.copy.setEnabled(is_ready and self.preview.whole is not None)

    def _tell(self, text: str) -> None:
        self.status.setText(text)
        self.status.setToolTip(plain_tip(text))

    def _copy(self) -> None:
        QGuiApplication.clipboard().setText(self.preview.whole or "")
        more = tr("The export has other files too, which Save writes.") if self._made and self._made.beside else ""
        self._tell(f"{tr('Copied {name}.', name=self.preview.file_name)} {more}".strip())

    def _copy_command(self, command: str = "") -> None:
        QGuiApplication.clipboard().setText(command or self.command.text())
        self._tell(tr("Copied the command."))

    async def _pick_model(self) -> None:
        if model := await pick_model(self._context, self, self.choices.entry.model):
            self.choices.use_model(model)

    def _start_saving(self) -> None:
        self._tasks.start(self._choose_and_save())

    async def _choose_and_save(self) -> None:
        chosen = FORMATS[self.formats.chosen]
        suggestion = self._saved.get(self.formats.chosen) or self._document.picking_folder / self._order().file_name
        kinds = f"{chosen.title} (*{suggestion.suffix});;" + tr("All files (*)")
        if path := await choose_new_file(self, tr("Save the export"), suggestion, kinds):
            self._hold(is_saving=True)
            try:
                await self._save(path)
            except InputError as error:
                self._tell("")
                await tell(self, tr("The export was not saved"), error.message)
            finally:
                self._hold(is_saving=False)

    def _hold(self, *, is_saving: bool) -> None:
        self._is_saving = is_saving
        for each in (self.formats, self.choices, self.choices.switches):
            each.setEnabled(not is_saving)
        self._show_buttons()
        (self.preview.text if is_saving else self.save).setFocus()

    async def _save(self, path: Path) -> None:
        name, order, made = self.formats.chosen, self.choices.order(path.name), self._made
        self._tell(tr("Saving…"))
        if made is None or path.name != self._order().file_name:  # the files beside it are named after it
            made = await make_export(name, order, self._context.services.bench)
        refuse_open_projects([path, *(path.parent / each for each in made.beside)], self._context.documents)
        if not await save_export(self, made, path, self._document):
            return self._tell(tr("Nothing was saved."))
        self._saved[name] = path
        self._making.cancel()
        self._show(made, order)
        self._show_command(order)
        if trial := command_to_try(name, made, path, order.project.variables):
            copy = (tr("Copy"), partial(self._copy_command, trial))
            self.trial.say(tr("To try it in a terminal: {command}", command=trial), links=[copy])
        more = trn(
            "Saved {name} and {n} file beside it.",
            "Saved {name} and {n} files beside it.",
            len(made.beside),
            name=path.name,
        )
        return self._tell(more if made.beside else tr("Saved {name}.", name=path.name))
