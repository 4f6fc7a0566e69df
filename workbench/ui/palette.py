"""The command palette."""

from collections.abc import Mapping

from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QDialog, QWidget

from workbench.core.i18n import tr
from workbench.ui.widgets.chooser import Choice, Chooser
from workbench.ui.widgets.dialogs import shown
from workbench.ui.widgets.layouts import column


async def show_palette(window: QWidget, actions: Mapping[str, QAction]) -> None:
    usable = {action.text(): action for name, action in actions.items() if action.isEnabled() and name != "palette"}
    native = QKeySequence.SequenceFormat.NativeText
    dialog = QDialog(window)
    dialog.setWindowTitle(tr("Commands"))
    chooser = Chooser(tr("Command"), tr("Type a command"))
    chooser.set_choices([Choice(text, action.shortcut().toString(native)) for text, action in usable.items()])
    chooser.activated.connect(dialog.accept)
    chooser.field.returnPressed.connect(dialog.accept)
    dialog.setLayout(column(chooser, margins=(10, 10, 10, 10)))
    dialog.resize(520, 400)
    async with shown(dialog) as accepted:
        chosen = chooser.chosen() if accepted else None
    if chosen:
        usable[chosen].trigger()
