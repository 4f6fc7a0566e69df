"""The editor of a template: highlighting, completion of variable names, and marks."""

import re
from collections.abc import Iterable, Sequence
from itertools import islice
from typing import Literal

from PySide6.QtCore import QEvent, QMimeData, QStringListModel, Qt, Signal
from PySide6.QtGui import QColor, QContextMenuEvent, QKeyEvent, QKeySequence, QTextCharFormat, QTextCursor
from PySide6.QtWidgets import QCompleter, QMenu, QTextEdit

from workbench.core.i18n import tr
from workbench.project.blocks import Engine
from workbench.rendering.problems import Problem
from workbench.ui.author.editor.highlighter import TemplateHighlighter
from workbench.ui.keys import MAKE_VARIABLE_KEYS
from workbench.ui.theme.theme import code_font, colours, theme, wash
from workbench.ui.widgets.controls import add_item, pop_up
from workbench.ui.widgets.offsets import characters
from workbench.ui.widgets.text_edit import TextEdit, fill_clipboard_menu

# An open tag, and the start of a name that is neither a filter nor a field.
_BEING_TYPED = {
    "jinja2": re.compile(r"(\{[{%])(?:(?![}%]\}).)*?(?<![\w.|])(?<!\| )(\w*)$"),
    "fstring": re.compile(r"(?<!\{)(\{)(\w*)$"),
}
_UNCLOSED = re.compile(r"\{[{%#](?!.*[}%#]\})")
_POPUP_KEYS = (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Tab, Qt.Key.Key_Escape)
_Mark = Literal["finding", "match", "problem"]
_MOST_MARKS = 200
_CURL_START = re.compile(r"\s*(?:\$ )?curl\s")
_REQUEST_FIELD = re.compile(r'"(?:messages|contents|input|prompt)\\?"\s*:')


class TemplateEdit(TextEdit):
    picture_pasted = Signal()
    command_pasted = Signal(str)  # curl, which is seldom meant as a prompt's text, and may hold a key
    extraction_wanted = Signal()  # of the selection, as a variable

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.setFont(code_font())
        self.highlighter = TemplateHighlighter(self.document())
        self.variable_names: Sequence[str] = ()
        self.completer: QCompleter | None = None
        self._closed_at: tuple[int, str] | None = None
        self._marked: dict[_Mark, list[QTextCursor]] = {"finding": [], "match": [], "problem": []}  # the last on top
        theme().changed.connect(self._show_marks)

    @property
    def engine(self) -> Engine:
        return self.highlighter.engine

    def selected_range(self) -> tuple[int, int]:
        """In `text()`."""
        shown = self._shown[: characters(self._shown, self.textCursor().selectionStart())]
        start = len(self._stand_ins.to_real(shown))
        return start, start + len(self.selected_text())

    def line_range(self, line: int) -> tuple[int, int]:
        lines = self.text().split("\n")
        index = max(0, min(line, len(lines)) - 1)
        start = sum(map(len, lines[:index])) + index
        return start, start + len(lines[index].removesuffix("\r"))

    def range_of(self, line: int, variable: str | None) -> tuple[int, int]:
        """The variable's name in a tag on that line, or else a tag that is left open, or the whole line."""
        start, end = self.line_range(line)
        name = (
            re.compile(rf"\{{[^}}]*?\b({re.escape(variable)})\b").search(self.text(), start, end) if variable else None
        )
        if name:
            return name.span(1)
        unclosed = _UNCLOSED.search(self.text(), start, end)
        return unclosed.start() if unclosed else start, end

    def mark_problems(self, problems: Sequence[Problem]) -> None:
        self._mark("problem", (self.range_of(each.line, each.variable) for each in problems if each.line))

    def mark_findings(self, ranges: Sequence[tuple[int, int]]) -> None:
        text = self.text()
        # A character without width shows only by its neighbours.
        widened = (
            (start, end) if text[start:end].isprintable() else (max(start - 1, 0), min(end + 1, len(text)))
            for start, end in ranges
        )
        self._mark("finding", widened)

    def mark_matches(self, ranges: Sequence[tuple[int, int]]) -> None:
        self._mark("match", ranges)

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.ShortcutOverride and self._is_for_popup(event):
            event.accept()
            return True
        if event.type() == QEvent.Type.KeyPress and self._is_for_popup(event):
            event.ignore()  # the completer then acts on it
            return False
        return super().event(event)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        pop_up(self, self._fill_menu, event.globalPos())

    def insertFromMimeData(self, source: QMimeData) -> None:
        if source.hasImage() and not source.hasText():
            self.picture_pasted.emit()
        elif _CURL_START.match(text := source.text()) and _REQUEST_FIELD.search(text):
            self.command_pasted.emit(text)
        else:
            super().insertFromMimeData(source)

    def insert_as_text(self, text: str) -> None:
        data = QMimeData()
        data.setText(text)
        super().insertFromMimeData(data)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        asked = event.key() == Qt.Key.Key_Space and bool(event.modifiers() & Qt.KeyboardModifier.ControlModifier)
        before = self.text()
        if not asked:
            super().keyPressEvent(event)
            self._drop_repeated_closer()
        if asked or self.text() != before or self._is_completing():
            self._offer_names(asked=asked)

    def _fill_menu(self, menu: QMenu) -> None:
        fill_clipboard_menu(self, menu)
        menu.addSeparator()
        item = add_item(menu, tr("Make a variable…"), self.extraction_wanted.emit, enabled=bool(self.selected_text()))
        item.setShortcut(QKeySequence(MAKE_VARIABLE_KEYS))
        item.setShortcutVisibleInContextMenu(True)

    def _mark(self, kind: _Mark, ranges: Iterable[tuple[int, int]]) -> None:
        self._marked[kind] = [self.cursor_for(start, end) for start, end in islice(ranges, _MOST_MARKS)]
        self._show_marks()

    def _show_marks(self) -> None:
        marks = []
        for kind, cursors in self._marked.items():
            for cursor in cursors:
                marks.append(mark := QTextEdit.ExtraSelection())
                mark.cursor, mark.format = cursor, _look_of(kind)
        self.setExtraSelections(marks)

    def _is_completing(self) -> bool:
        popup = self.completer.popup() if self.completer else None
        return popup is not None and popup.isVisible()

    def _is_for_popup(self, event: QEvent) -> bool:
        return isinstance(event, QKeyEvent) and event.key() in _POPUP_KEYS and self._is_completing()

    def _around_cursor(self) -> tuple[re.Match[str] | None, str]:
        line = self.textCursor().block().text()
        at = characters(line, self.textCursor().positionInBlock())
        pattern = _BEING_TYPED.get(self.engine)
        return pattern.search(line, max(0, at - 200), at) if pattern else None, line[at:]

    def _offer_names(self, *, asked: bool) -> None:
        typed, _ = self._around_cursor()
        names = []
        if typed and (asked or typed[2] or typed[0].strip() in ("{{", "{")):
            names = [name for name in self.variable_names if name.lower().startswith(typed[2].lower())]
            names = [] if typed[2] in names and not asked else names
        if not names and self.completer is None:
            return
        completer = self.completer = self.completer or self._new_completer()
        completer.setModel(QStringListModel(names, completer))
        popup = completer.popup()
        assert popup is not None
        if names:
            place = self.cursorRect()
            place.setWidth(max(160, popup.sizeHintForColumn(0) + 24))
            completer.complete(place)
            popup.setCurrentIndex(completer.completionModel().index(0, 0))
        else:
            popup.hide()

    def _new_completer(self) -> QCompleter:
        completer = QCompleter(self, completionMode=QCompleter.CompletionMode.UnfilteredPopupCompletion)
        completer.setWidget(self)
        completer.activated.connect(self._complete)
        return completer

    def _complete(self, name: str) -> None:
        typed, rest = self._around_cursor()
        if typed is None:
            return
        cursor = self.textCursor()
        cursor.movePosition(QTextCursor.MoveOperation.Left, QTextCursor.MoveMode.KeepAnchor, len(typed[2]))
        is_closed = "}" in rest.partition("{")[0]
        closer = {"{": "}", "{{": " }}" if typed[0].startswith("{{ ") else "}}"}.get(typed[1], "")
        cursor.insertText(name if is_closed else name + closer)
        self.setTextCursor(cursor)
        self._closed_at = None if is_closed else (cursor.position(), closer)

    def _drop_repeated_closer(self) -> None:
        """Fingers go on to close the tag that the completion has just closed."""
        if self._closed_at is None:
            return
        (start, closer), cursor = self._closed_at, self.textCursor()
        if not start <= cursor.position() <= start + len(" }}"):
            self._closed_at = None
            return
        cursor.setPosition(start, QTextCursor.MoveMode.KeepAnchor)
        if closer and cursor.selectedText().lstrip(" ") == closer.strip():
            self._closed_at = None
            cursor.removeSelectedText()


def _look_of(kind: _Mark) -> QTextCharFormat:
    look, shades = QTextCharFormat(), colours()
    if kind == "match":
        look.setBackground(QColor(shades.match_wash))
    elif kind == "finding":
        look.setBackground(wash(shades.warning))
        look.setUnderlineStyle(QTextCharFormat.UnderlineStyle.DotLine)
        look.setUnderlineColor(QColor(shades.warning))
    else:
        look.setUnderlineStyle(QTextCharFormat.UnderlineStyle.WaveUnderline)
        look.setUnderlineColor(QColor(shades.danger))
    return look
