"""A list of what an export or an import could not carry."""

from collections.abc import Sequence

from PySide6.QtWidgets import QFrame

from workbench.core.i18n import tr
from workbench.ui.theme.theme import small_font
from workbench.ui.widgets.controls import label, restyle
from workbench.ui.widgets.fitted_text import FittedText
from workbench.ui.widgets.layouts import column
from workbench.ui.widgets.styled_text import Piece


def bulleted(notes: Sequence[str]) -> str:
    return "\n".join(f"• {note}" for note in notes)


def notes_heading(notes: Sequence[str]) -> str:
    return tr("Left out or changed ({n}):", n=len(notes)) if notes else tr("Nothing is left out.")


class Notes(QFrame):
    """It scrolls rather than push its neighbours out of sight."""

    def __init__(self, name: str, most_lines: int) -> None:
        super().__init__()
        self.setProperty("role", "notice")
        self.heading, self.list = label(role="title", wrap=True), FittedText(name, most_lines)
        self.heading.setIndent(round(self.list.document().documentMargin()))
        self.list.setFont(small_font())
        self.setLayout(column(self.heading, self.list, margins=(5, 6, 4, 5), spacing=0))

    def say(self, heading: str, notes: Sequence[str] = ()) -> None:
        self.heading.setText(heading)
        self.list.setVisible(bool(notes))
        self.list.set_pieces([Piece(bulleted(notes))])
        restyle(self, tone="warning" if notes else "plain")
