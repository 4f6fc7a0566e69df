"""Colours template syntax over the colours of fenced code."""

import re
from functools import partial

from PySide6.QtGui import QColor, QTextCharFormat

from workbench.project.blocks import Engine
from workbench.ui.theme.theme import colours
from workbench.ui.widgets.code_colours import CodeHighlighter, LineState, ink

_CLOSERS = {"{{": "}}", "{%": "%}", "{#": "#}"}
_OPENER = re.compile(r"\{[{%#]")
_RAW, _END_RAW = re.compile(r"\{%[-+]?\s*raw\s*-?%\}"), re.compile(r"\{%[-+]?\s*endraw\s*[-+]?%\}")
_FIELD = re.compile(r"\{\{|\}\}|(\{[^\W\d]\w*[^{}]*\})")


class TemplateHighlighter(CodeHighlighter):
    engine: Engine = "jinja2"

    def set_engine(self, engine: Engine) -> None:
        if engine != self.engine:
            self.engine = engine
            self.rehighlight()

    def colour_line(self, text: str, state: LineState) -> LineState:
        state = super().colour_line(text, state)
        if self.engine == "fstring":
            for field in _FIELD.finditer(text):
                self.paint(text, field.start(), field.end(), _look("{{" if field[1] else "{%"))
        return state._replace(tag=self._colour_tags(text, state.tag)) if self.engine == "jinja2" else state

    def _colour_tags(self, text: str, tag: str) -> str:
        """Takes and returns the tag that is open between lines."""
        paint, at = partial(self.paint, text), 0
        while True:
            start = at
            if tag in ("", "raw"):
                opener = (_END_RAW if tag else _OPENER).search(text, at)
                if opener is None:
                    return tag
                tag, start, at = opener[0][:2], opener.start(), opener.start() + 2
            closer = text.find(_CLOSERS[tag], at)
            at = len(text) if closer < 0 else closer + 2
            paint(start, at, _look(tag))
            if closer < 0:
                return tag
            tag = "raw" if _RAW.fullmatch(text, start, at) else ""


def _look(tag: str) -> QTextCharFormat:
    look = ink({"{{": colours().text, "{%": colours().keyword, "{#": colours().muted}[tag])
    if tag == "{{":
        look.setBackground(QColor(colours().value_wash))
    look.setFontItalic(tag == "{#")
    return look
