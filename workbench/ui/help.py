"""The dialogs of the Help menu."""

from collections.abc import Mapping

from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QDialog, QGridLayout, QWidget

from workbench.core.i18n import tr
from workbench.core.layers import LAYERS, layer_hint, layer_title
from workbench.ui.widgets.controls import label
from workbench.ui.widgets.dialogs import MARGINS, default_button, shown, tell
from workbench.ui.widgets.layouts import STRETCH, column, row


async def show_layer_guide(window: QWidget) -> None:
    dialog, grid = QDialog(window), QGridLayout()
    grid.setHorizontalSpacing(14)
    dialog.setWindowTitle(tr("The seven layers"))
    for index, layer in enumerate(LAYERS):
        number = label(str(index + 1), "title")
        number.setProperty("layer", layer)
        for position, widget in enumerate(
            (number, label(layer_title(layer), "title"), label(layer_hint(layer), "hint"))
        ):
            grid.addWidget(widget, index, position)
    grid.setColumnStretch(2, 1)
    idea = tr(
        "The model works at a desk. It is told how the desk looked, what to do, what was done, and how it looks now."
    )
    usage = tr("The layers are sent in this order, and empty ones are left out. A plain chat needs only 1 and 4.")
    content = (label(idea, wrap=True), grid, label(usage, wrap=True), row(STRETCH, default_button(tr("OK"), dialog)))
    dialog.setLayout(column(*content, margins=MARGINS, spacing=14))
    dialog.setMinimumWidth(500)
    async with shown(dialog):
        pass


async def show_shortcuts(window: QWidget, actions: Mapping[str, QAction]) -> None:
    from workbench.ui.widgets.chooser import Choice, Chooser

    keys = {action.text(): action.shortcut() for action in actions.values() if not action.shortcut().isEmpty()}
    keys |= {text: QKeySequence(each) for text, each in _keys_of_controls().items()}
    dialog, chooser = QDialog(window), Chooser(tr("Keyboard shortcuts"), tr("Type a command"))
    dialog.setWindowTitle(tr("Keyboard shortcuts"))
    native = QKeySequence.SequenceFormat.NativeText
    chooser.set_choices([Choice(text, each.toString(native)) for text, each in keys.items()])
    dialog.setLayout(column(chooser, row(STRETCH, default_button(tr("Close"), dialog)), margins=MARGINS, spacing=10))
    dialog.resize(640, 600)
    async with shown(dialog):
        pass


def _keys_of_controls() -> dict[str, str]:
    return {
        tr("Next control"): "Tab",
        tr("Previous control"): "Shift+Tab",
        tr("Press a button, or star a run"): "Space",
        tr("In a preview: go to the source, or unfold"): "Enter",
        tr("In an answer: show the token's alternatives"): "Enter",
        tr("In a table: edit the cell, or open the row"): "Enter",
        tr("In a cell: break the line"): "Shift+Enter",
        tr("In a table: remove the selected rows"): "Del",
        tr("In a template: complete a variable's name"): "Ctrl+Space",
        tr("In the export dialog: copy"): "Ctrl+Shift+C",
    }


async def show_about(window: QWidget) -> None:
    from importlib.metadata import version

    text = tr("Free software under the MIT licence, built with Qt for Python. It sends no telemetry.")
    await tell(window, f"Prompt Workbench {version('prompt-workbench')}", text)
