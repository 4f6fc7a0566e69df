"""What an import left behind: a strip above its project, and the whole list."""

from collections.abc import Callable

from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QDialog, QWidget

from workbench.core.i18n import tr, trn
from workbench.core.phrases import sentences
from workbench.exchange.imports.reading import Imported
from workbench.project import edits
from workbench.ui.exchange.import_words import format_title
from workbench.ui.exchange.notes import bulleted, notes_heading
from workbench.ui.projects.page import ProjectPage
from workbench.ui.widgets.controls import button, label
from workbench.ui.widgets.dialogs import MARGINS, default_button, shown
from workbench.ui.widgets.layouts import STRETCH, column, row
from workbench.ui.widgets.notice import Link
from workbench.ui.widgets.styled_text import Piece, StyledText

_IN_THE_STRIP = 3
_LONGEST_IN_THE_STRIP = 300
_KEEP = 2  # a result of the dialog


def announce(page: ProjectPage, imported: Imported, source: str, show_all: Callable[[], object]) -> None:
    """The strip is not the one that saving writes to, and stays until it is dismissed."""
    page.import_notes = notes = imported.dropped
    words = [tr("Imported {name} as {format}.", name=source, format=format_title(imported))]
    if count := len(imported.files):
        words.append(
            trn(
                "It brings {n} file, which is put beside the project when you save.",
                "It brings {n} files, which are put beside the project when you save.",
                count,
            )
        )
    lines = [sentences(*words, notes_heading(notes)), *filter(None, [bulleted(_first(notes))])]
    links: list[Link] = [(tr("Show all"), show_all)] if notes else []
    links.append((tr("Dismiss"), page.import_notice.hide))
    page.import_notice.say("\n".join(lines), "warning" if notes else "plain", links)


def _first(notes: tuple[str, ...]) -> list[str]:
    most, more = _LONGEST_IN_THE_STRIP, len(notes) - _IN_THE_STRIP
    first = [note if len(note) <= most else f"{note[:most]}…" for note in notes[: _IN_THE_STRIP + (more == 1)]]
    return [*first, tr("and {n} more", n=more)] if more > 1 else first


async def show_import_notes(parent: QWidget, page: ProjectPage) -> None:
    title, notes = tr("Left out or changed by the import"), bulleted(page.import_notes)
    dialog, text = QDialog(parent.window()), StyledText(title)
    dialog.setWindowTitle(tr("Import notes"))
    dialog.resize(720, 440)
    text.setProperty("role", "field")
    text.setFont(parent.font())
    text.set_pieces([Piece(notes)])
    keep = button(tr("Keep in the project's description"), lambda: dialog.done(_KEEP))
    keep.setEnabled(notes not in page.document.project.description)
    copy = button(tr("Copy"), lambda: QGuiApplication.clipboard().setText(notes))
    hint = label(tr("File > Import notes shows this list until the project is closed."), "muted", wrap=True)
    buttons = row(keep, copy, STRETCH, default_button(tr("Close"), dialog))
    dialog.setLayout(column(label(title, "title"), text, hint, buttons, margins=MARGINS, spacing=10))
    async with shown(dialog) as result:
        if result == _KEEP:
            project = page.document.project
            description = f"{project.description}\n\n{title}:\n{notes}".lstrip()
            page.document.edit(tr("Keep the import notes"), edits.update(project, description=description))
