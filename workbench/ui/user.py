"""Asks the user on a tool's behalf."""

import asyncio
from collections.abc import Mapping
from typing import Any

from PySide6.QtWidgets import QDialog, QWidget

from workbench.core.i18n import tr
from workbench.core.jsontext import format_json
from workbench.core.visible import spelt_out
from workbench.ui.widgets.controls import button, label
from workbench.ui.widgets.dialogs import MARGINS, ask_long_text, shown
from workbench.ui.widgets.layouts import STRETCH, column, row
from workbench.ui.widgets.styled_text import Piece, StyledText

_LONGEST_CALL = 1500


class WindowUser:
    def __init__(self, parent: QWidget) -> None:
        self._parent = parent
        self._turn = asyncio.Lock()  # several columns may ask at once

    async def result_of(self, name: str, arguments: Mapping[str, Any]) -> str | None:
        call = f"{name}({format_json(dict(arguments), None)[:_LONGEST_CALL]})"
        async with self._turn:
            return await ask_long_text(self._parent, tr("The model asks you"), tr("The result of {call}", call=call))

    async def approves(self, command: str) -> bool:
        async with self._turn:
            dialog, text = QDialog(self._parent.window()), StyledText(tr("The command"))
            dialog.setWindowTitle(tr("Run this command?"))
            dialog.resize(640, 300)
            text.setProperty("role", "field")
            text.set_pieces([Piece(spelt_out(command))])
            warning = tr(
                "The model wrote it. It starts in a copy of the desk, but has your rights to all files and the network."
            )
            refuse = button(tr("Refuse"), dialog.reject, "primary")
            refuse.setDefault(True)
            buttons = row(STRETCH, button(tr("Run it"), dialog.accept), refuse)
            dialog.setLayout(column(label(warning, wrap=True), text, buttons, margins=MARGINS, spacing=10))
            text.setFocus()  # a key that was meant for the window presses no button
            async with shown(dialog) as accepted:
                return bool(accepted)
