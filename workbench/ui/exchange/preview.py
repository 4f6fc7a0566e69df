"""The files of an export, one at a time, or why there is none."""

import asyncio
from collections.abc import Sequence
from pathlib import PurePosixPath

from PySide6.QtCore import QLocale, Signal
from PySide6.QtWidgets import QComboBox, QProgressBar, QWidget

from workbench.core.i18n import language as language_of_window
from workbench.core.i18n import tr, trn
from workbench.exchange.exports.result import Export
from workbench.ui.exchange.excerpt import excerpt_of
from workbench.ui.tasks import Tasks
from workbench.ui.widgets.card import Card
from workbench.ui.widgets.controls import ElidedLabel, label, named, plain_tip, rule
from workbench.ui.widgets.form import combo
from workbench.ui.widgets.layouts import column, holding, row
from workbench.ui.widgets.notice import Link, Notice, Tone
from workbench.ui.widgets.styled_text import Piece, StyledText

_LANGUAGES = {
    ".py": "python",
    ".ts": "typescript",
    ".js": "javascript",
    ".json": "json",
    ".jsonl": "json",
    ".yaml": "yaml",
    ".yml": "yaml",
}
_MOST_NAMED = 30
_LONGEST_PROBLEM = 900


class ExportPreview(Card):
    changed = Signal()

    def __init__(self, switches: QWidget) -> None:
        super().__init__(tr("Preview"))
        self.tasks = Tasks(self)
        self.whole: str | None = None  # the text of the file in view
        self._export, self._language, self._drawn = Export(""), "", ""
        self.files, self._name = combo(tr("File of the export")), label(role="title")
        self.files.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.files.setMaximumWidth(320)
        self.files.activated.connect(self._show_file)
        self.others, self.extent = ElidedLabel(), label(role="muted")
        self.progress = named(QProgressBar(maximum=0, textVisible=False), tr("Exporting"))
        self.progress.setFixedWidth(90)
        self.text, self.problem, self.shortened = StyledText(tr("Preview of the export")), Notice(), Notice()
        heading = row(self._name, self.files, self.others, self.extent, self.progress, switches, margins=(10, 4, 10, 4))
        heading.setSpacing(10)
        heading.addStrut(self.files.sizeHint().height() + 4)
        body = column(self.problem, self.shortened, self.text, margins=(6, 6, 4, 4))
        layout = column(holding(heading), rule(), margins=(1, 1, 1, 1), spacing=0)
        layout.addLayout(body, 1)
        self.setLayout(layout)
        self.files.hide()

    @property
    def file_name(self) -> str:
        return self.files.currentText()

    def show_waiting(self, name: str) -> None:
        """The old text stays while it is the same file, so that a choice shows as a change in it."""
        self.progress.show()
        self.extent.hide()
        self.problem.say("")
        if name != self._name.text():
            self._clear(name)

    def show_export(self, export: Export, name: str, language: str) -> None:
        self._export, self._language = export, language
        viewed, others = self.file_name, list(export.beside)
        self._list_files(name, others)
        self.files.setCurrentIndex(max(self.files.findText(viewed), 0))
        self._show_file()

    def show_problem(self, text: str, tone: Tone, links: Sequence[Link] = ()) -> None:
        """One that is too long for the strip is given whole below it."""
        self._clear(self._name.text())
        self.progress.hide()
        start = "\n".join(text[:_LONGEST_PROBLEM].splitlines()[:8])
        self.problem.say(text if start == text else f"{start} …", tone, links)
        self.text.set_pieces([] if start == text else [Piece(text)])

    def _clear(self, name: str) -> None:
        self.tasks.cancel()
        self.whole = None
        self._list_files(name, [])
        self.text.set_pieces([])
        self.shortened.say("")

    def _list_files(self, name: str, others: list[str]) -> None:
        self._name.setText(name)
        self._name.setVisible(not others)
        self.files.setVisible(bool(others))
        self.files.clear()
        self.files.addItems([name, *others])
        named_files = others[:_MOST_NAMED]
        count = trn("{n} file beside it:", "{n} files beside it:", len(others))
        self.others.setText(f"{count} {', '.join(named_files)}" if others else "")
        self.others.setToolTip(plain_tip("\n".join(named_files)))

    def _show_file(self) -> None:
        self.whole = None
        self.changed.emit()
        self.tasks.restart(self._draw(self.file_name, is_main=self.files.currentIndex() == 0))

    async def _draw(self, name: str, *, is_main: bool) -> None:
        data = self._export.text.encode(errors="backslashreplace") if is_main else self._export.beside[name]
        language = self._language if is_main else _LANGUAGES.get(PurePosixPath(name).suffix, "")
        text = self._export.text if is_main else _as_text(data)
        excerpt = await asyncio.to_thread(excerpt_of, text or "", language)
        size = QLocale(language_of_window()).formattedDataSize(len(data), 1, QLocale.DataSizeFormat.DataSizeSIFormat)
        if text is None:
            self.text.set_pieces([Piece(tr("This file is not text. Save writes it beside the export."), "quiet")])
            self.extent.setText(size)
        else:
            self.text.set_pieces(excerpt.pieces)
            self.extent.setText(trn("{n:,} line", "{n:,} lines", excerpt.lines) + f" · {size}")
        if name != self._drawn:
            self.text.moveCursor(self.text.textCursor().MoveOperation.Start)
            self.text.verticalScrollBar().setValue(0)
        self.shortened.say("" if excerpt.is_whole else tr("The preview is shortened. Copy and Save give everything."))
        self.whole, self._drawn = text, name
        self.progress.hide()
        self.extent.show()
        self.changed.emit()


def _as_text(data: bytes) -> str | None:
    try:
        return None if b"\0" in data else data.decode()
    except UnicodeDecodeError:
        return None
