"""The dialogs of the Help menu."""

from PySide6.QtWidgets import QDialog, QGridLayout, QWidget

from workbench.core.i18n import tr
from workbench.core.layers import LAYERS, layer_hint, layer_title
from workbench.ui.theme.theme import colours
from workbench.ui.widgets.controls import STRETCH, column, label, row
from workbench.ui.widgets.dialogs import MARGINS, default_button, shown, tell


async def show_layer_guide(window: QWidget) -> None:
    dialog, grid = QDialog(window), QGridLayout()
    grid.setHorizontalSpacing(14)
    dialog.setWindowTitle(tr("The seven layers"))
    for index, layer in enumerate(LAYERS):
        number = label(str(index + 1), "title")
        number.setStyleSheet(f"color: {colours().layer(layer)}")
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


async def show_about(window: QWidget) -> None:
    from importlib.metadata import version

    text = tr("Free software under the MIT licence, built with Qt for Python. It sends no telemetry.")
    await tell(window, f"Prompt Workbench {version('prompt-workbench')}", text)
