"""The command palette."""

from collections.abc import Mapping

from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QDialog, QWidget

from workbench.core.i18n import tr
from workbench.ui.widgets.chooser import Choice, Chooser
from workbench.ui.widgets.dialogs import shown
from workbench.ui.widgets.layouts import column


async def show_palette(window: QWidget, actions: Mapping[str, QAction], english: Mapping[str, str]) -> None:
    """A command is also found by its English text, as the docs give it, which needs no input method."""
    usable = {action.text(): name for name, action in actions.items() if action.isEnabled() and name != "palette"}
    native = QKeySequence.SequenceFormat.NativeText
    dialog = QDialog(window)
    dialog.setWindowTitle(tr("Commands"))
    chooser = Chooser(tr("Command"), tr("Type a command"))
    chooser.set_choices(
        [Choice(text, actions[name].shortcut().toString(native), english[name]) for text, name in usable.items()]
    )
    chooser.activated.connect(dialog.accept)
    chooser.field.returnPressed.connect(dialog.accept)
    dialog.setLayout(column(chooser, margins=(10, 10, 10, 10)))
    dialog.resize(520, 400)
    async with shown(dialog) as accepted:
        chosen = chooser.chosen() if accepted else None
    if chosen:
        actions[usable[chosen]].trigger()
