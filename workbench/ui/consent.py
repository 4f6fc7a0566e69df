"""Shows a project's code, and asks whether it may run."""

import asyncio
from collections.abc import Sequence

from PySide6.QtWidgets import QDialog, QWidget

from workbench.core.i18n import tr
from workbench.project.consent import Code, Consents
from workbench.ui.widgets.controls import button, label
from workbench.ui.widgets.dialogs import MARGINS, shown
from workbench.ui.widgets.layouts import STRETCH, column, row
from workbench.ui.widgets.styled_text import Piece, StyledText


async def ask_consent(parent: QWidget, consents: Consents, codes: Sequence[Code]) -> bool:
    """True once all of it is allowed. Raises `FileError` if the answer cannot be kept."""
    if not codes:
        return True
    dialog = QDialog(parent.window())
    dialog.setWindowTitle(tr("Allow this code to run?"))
    text = StyledText(tr("The code"))
    text.setProperty("role", "field")
    files = {name: content for code in codes for name, content in code.texts}
    text.set_pieces(
        piece for name, content in files.items() for piece in (Piece(f"{name}\n", "link"), Piece(f"{content}\n\n"))
    )
    warning = tr("It runs with your rights, so it can read and change your files.")
    if files:
        warning += " " + tr("You are asked again when it changes.")
        dialog.resize(720, 520)
    else:
        dialog.setMinimumWidth(480)
        text.hide()
    refuse, allow = button(tr("Do not run it"), dialog.reject, "primary"), button(tr("Allow"), dialog.accept)
    refuse.setDefault(True)
    heading = label("\n".join(code.summary for code in codes), "title", wrap=True)
    dialog.setLayout(
        column(heading, label(warning, wrap=True), text, row(STRETCH, allow, refuse), margins=MARGINS, spacing=10)
    )
    refuse.setFocus()
    async with shown(dialog) as accepted:
        for code in codes if accepted else ():
            await asyncio.to_thread(consents.grant, code)
        return bool(accepted)
