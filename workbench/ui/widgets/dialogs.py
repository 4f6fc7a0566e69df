"""Dialogs that are awaited. `exec()` would nest an event loop inside asyncio's, which strands other tasks."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import asynccontextmanager
from functools import partial
from pathlib import Path

import shiboken6
from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import (
    QDialog,
    QFileDialog,
    QHeaderView,
    QLayout,
    QLineEdit,
    QPushButton,
    QToolButton,
    QTreeView,
    QWidget,
)

from workbench.core.errors import InputError
from workbench.core.i18n import tr
from workbench.ui.keys import MENU_KEYS, RUN_KEYS, TIP_KEYS
from workbench.ui.theme.theme import code_font, scaled
from workbench.ui.widgets.controls import button, label, named
from workbench.ui.widgets.form import text_field
from workbench.ui.widgets.layouts import STRETCH, column, holding, row
from workbench.ui.widgets.overflow import Overflow, lacking_room, room_on_screen
from workbench.ui.widgets.pointing import open_context_menu, show_tips

MARGINS = (18, 16, 18, 16)
_FILE_TYPE_COLUMN = 2

_open: set[QDialog] = set()


def is_dialog_open() -> bool:
    """Unlike Qt's modal window, one counts until its fields have been read."""
    return bool(_open)


@asynccontextmanager
async def shown(dialog: QDialog, *stops: Callable[[], Awaitable[None]]) -> AsyncIterator[int]:
    """Waits for the dialog's result. It is deleted after the block, in which its fields can be read.

    `stops` end its work first, even if the waiting is cancelled, so that none of it meets a deleted widget.
    """
    result: asyncio.Future[int] = asyncio.get_running_loop().create_future()
    dialog.finished.connect(lambda code: None if result.done() else result.set_result(code))
    if not isinstance(dialog, QFileDialog):
        _fit_to_screen(dialog)
        QShortcut(QKeySequence(TIP_KEYS), dialog).activated.connect(show_tips)
        QShortcut(QKeySequence(MENU_KEYS), dialog).activated.connect(open_context_menu)
    dialog.open()
    _open.add(dialog)
    try:
        try:
            code = await result
        finally:
            for stop in stops:
                await stop()
        yield code
    finally:
        _open.discard(dialog)
        if shiboken6.isValid(dialog):
            dialog.hide()
            dialog.deleteLater()


def _fit_to_screen(dialog: QDialog) -> None:
    """Its own sizes are those for text of the usual size."""
    dialog.ensurePolished()
    room, least = room_on_screen(dialog), dialog.minimumSizeHint()
    if dialog.testAttribute(Qt.WidgetAttribute.WA_Resized):
        size = QSize(scaled(dialog.width()), scaled(dialog.height()))
    else:  # Qt would make it as tall as its wrapped text is when narrow
        width = min(max(scaled(dialog.minimumWidth()), dialog.sizeHint().width()), room.width())
        size = QSize(width, dialog.heightForWidth(width) if dialog.hasHeightForWidth() else dialog.sizeHint().height())
    least.setWidth(max(least.width(), min(size.width(), lacking_room(dialog).width())))
    if least.boundedTo(room) != least and (layout := dialog.layout()):
        focused = dialog.focusWidget()
        dialog.setLayout(column(Overflow(holding(layout), lambda: least)))
        if focused:
            focused.setFocus()
    dialog.resize(size.boundedTo(room))


def default_button(text: str, dialog: QDialog) -> QPushButton:
    accept = button(text, dialog.accept, "primary")
    accept.setDefault(True)
    return accept


def accept_on_run_keys(dialog: QDialog) -> None:
    """For a dialog in whose fields Enter breaks the line."""
    for keys in RUN_KEYS:
        QShortcut(QKeySequence(keys), dialog).activated.connect(dialog.accept)


def form_dialog(parent: QWidget, title: str, accept: str, *content: QWidget | QLayout) -> QDialog:
    dialog = QDialog(parent.window())
    dialog.setWindowTitle(title)
    dialog.setMinimumWidth(420)
    buttons = row(STRETCH, button(tr("Cancel"), dialog.reject), default_button(accept, dialog))
    dialog.setLayout(column(*content, buttons, margins=MARGINS, spacing=10))
    return dialog


async def ask(parent: QWidget, title: str, text: str, choices: Sequence[str]) -> int | None:
    """The index of the choice. The last is the default, and None means that the dialog was dismissed."""
    dialog = QDialog(parent.window())
    dialog.setWindowTitle(title)
    dialog.setMinimumWidth(480)
    others = [button(choice, partial(dialog.done, index + 2)) for index, choice in enumerate(choices[:-1])]
    default = default_button(choices[-1], dialog)
    heading, body = label(title, "title", wrap=True), label(text, wrap=True)
    dialog.setLayout(column(heading, body, row(STRETCH, *others, default), margins=MARGINS, spacing=12))
    default.setFocus()
    async with shown(dialog) as code:
        return None if code == 0 else len(choices) - 1 if code == 1 else code - 2


async def tell(parent: QWidget, title: str, text: str) -> None:
    await ask(parent, title, text, [tr("OK")])


async def ask_text(parent: QWidget, title: str, question: str, text: str = "") -> str | None:
    field = named(QLineEdit(text), question)
    field.selectAll()
    async with shown(form_dialog(parent, title, tr("OK"), label(question, wrap=True), field)) as accepted:
        return field.text().strip() if accepted else None


async def ask_until_valid(parent: QWidget, title: str, question: str, text: str, take: Callable[[str], object]) -> None:
    """While `take` raises `InputError` for the answer, its message is the next question."""
    while (answer := await ask_text(parent, title, question, text)) is not None:
        try:
            take(answer)
        except InputError as error:
            question, text = error.message, answer
        else:
            return


async def ask_long_text(parent: QWidget, title: str, question: str, text: str = "") -> str | None:
    field = text_field(question, text, most_lines=18)
    field.setMinimumHeight(field.fontMetrics().lineSpacing() * 8)
    field.setFont(code_font())
    field.setUndoRedoEnabled(True)
    dialog = form_dialog(parent, title, tr("OK"), label(question, wrap=True), field)
    dialog.setMinimumWidth(680)
    accept_on_run_keys(dialog)
    field.setFocus()
    async with shown(dialog) as accepted:
        return field.text() if accepted else None


def _file_dialog(parent: QWidget, title: str, start: Path, kinds: str) -> QFileDialog:
    dialog = QFileDialog(parent.window(), title, str(start), kinds)
    if table := dialog.findChild(QTreeView, "treeView"):  # Qt's own dialog, where the desktop has none
        _mend_qt_dialog(dialog, table.header())
    return dialog


def _mend_qt_dialog(dialog: QFileDialog, columns: QHeaderView) -> None:
    dialog.setLabelText(QFileDialog.DialogLabel.LookIn, tr("&Look in:"))  # Qt's catalogue lacks these two
    dialog.setLabelText(QFileDialog.DialogLabel.FileType, tr("Files of &type:"))
    dialog.resize(QSize(scaled(800), scaled(500)).boundedTo(room_on_screen(dialog)))
    columns.hideSection(_FILE_TYPE_COLUMN)  # always in English, and the name's ending says the same
    columns.setStretchLastSection(False)
    columns.setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
    columns.setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
    for name, sign in {"backButton": "←", "forwardButton": "→", "toParentButton": "↑"}.items():
        if arrow := dialog.findChild(QToolButton, name):  # its icon is black in any theme
            arrow.setText(sign)
            arrow.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextOnly)


async def choose_files(
    parent: QWidget, title: str, folder: Path, kinds: str = "", *, several: bool = False
) -> list[Path]:
    dialog = _file_dialog(parent, title, folder, kinds)
    dialog.setFileMode(QFileDialog.FileMode.ExistingFiles if several else QFileDialog.FileMode.ExistingFile)
    async with shown(dialog) as accepted:
        return [Path(name) for name in dialog.selectedFiles()] if accepted else []


async def choose_new_file(
    parent: QWidget, title: str, suggestion: Path, kinds: str, *, may_replace: bool = False
) -> Path | None:
    """With `may_replace`, the caller guards an existing file, and the dialog does not ask."""
    dialog = _file_dialog(parent, title, suggestion, kinds)
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setOption(QFileDialog.Option.DontConfirmOverwrite, may_replace)
    dialog.setDefaultSuffix(suggestion.suffix[1:])
    async with shown(dialog) as accepted:
        return Path(dialog.selectedFiles()[0]) if accepted else None
