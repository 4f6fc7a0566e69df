"""The parameters panel. An empty field is unset, and shows the usual default as a hint."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QComboBox, QFrame, QGridLayout, QWidget

from workbench.core.errors import InputError
from workbench.core.i18n import tr
from workbench.core.jsontext import format_json, parse_json, parse_number
from workbench.core.params import DEFAULT_RETRIES, DEFAULT_TIMEOUT, EFFORTS, Params
from workbench.project import edits
from workbench.ui.projects.document import Document, Place
from workbench.ui.widgets.controls import STRETCH, button, column, label, named, restyle, row
from workbench.ui.widgets.text_edit import TextEdit

_ESCAPES = {"\\": "\\\\", "\n": "\\n", "\r": "\\r", "\t": "\\t"}


@dataclass(frozen=True, slots=True)
class _Written:
    """A parameter that is typed."""

    hint: str
    read: Callable[[str], Any] = parse_number
    write: Callable[[Any], str] = str


@dataclass(frozen=True, slots=True)
class _Picked:
    hint: str
    choices: dict[str, Any]


def _read_stops(text: str) -> list[str] | None:
    meanings = {escape[1]: character for character, escape in _ESCAPES.items()}
    return [re.sub(r"\\([\\nrt])", lambda found: meanings[found[1]], line) for line in text.split("\n") if line] or None


def _write_stops(stops: list[str]) -> str:
    return "\n".join(stop.translate(str.maketrans(_ESCAPES)) for stop in stops)


def _parameters() -> dict[str, tuple[str, _Written | _Picked]]:
    return {
        "temperature": (tr("Temperature"), _Written(tr("unset, usually 1.0"))),
        "top_p": (tr("Top p"), _Written(tr("unset, usually 1.0"))),
        "max_tokens": (tr("Max tokens"), _Written(tr("unset, the model's limit"))),
        "stop": (tr("Stop texts"), _Written(tr("one a line; \\n is a line break"), _read_stops, _write_stops)),
        "seed": (tr("Seed"), _Written(tr("unset, random"))),
        "reasoning": (tr("Reasoning"), _Picked(tr("unset, the model's default"), {each: each for each in EFFORTS})),
        "logprobs": (tr("Logprobs"), _Written(tr("unset; 0 to 20 alternatives"))),
        "timeout": (tr("Timeout"), _Written(tr("unset, {n} seconds of silence", n=DEFAULT_TIMEOUT))),
        "retries": (tr("Retries"), _Written(tr("unset, {n}", n=DEFAULT_RETRIES))),
        "stream": (tr("Stream"), _Picked(tr("unset, yes"), {tr("yes"): True, tr("no"): False})),
        "extra": (
            tr("Extra"),
            _Written(tr('JSON, as in {"top_k": 40}'), parse_json, partial(format_json, indent=None)),
        ),
    }


def summary(params: Params) -> str:
    given = {name: value for name, value in params.given().items() if value is not None}
    short = {"temperature": tr("temp"), "top_p": "top_p", "max_tokens": tr("max")}
    parts = [f"{title} {given.pop(name)}" for name, title in short.items() if name in given]
    if parts and given:
        parts.append(f"+{len(given)}")
    return " · ".join(parts or list(given)[:3]) or tr("Parameters")


class ParameterField(QWidget):
    validity_changed = Signal()

    def __init__(self, document: Document, name: str, title: str, kind: _Written | _Picked) -> None:
        super().__init__()
        self._document, self._name, self._kind, self.title = document, name, kind, title
        self._value: Any = None
        self.invalid = ""
        self._error = label(role="error", wrap=True)
        self._error.hide()
        self.editor: QComboBox | TextEdit
        if isinstance(kind, _Picked):
            self.editor = named(QComboBox(), title)
            self.editor.addItems([kind.hint, *kind.choices])
            self.editor.activated.connect(lambda index: self._store([None, *kind.choices.values()][index]))
        else:
            self.editor = TextEdit(title, most_lines=3)
            self.editor.single_line = kind.read is parse_number
            self.editor.setProperty("role", "field")
            self.editor.setPlaceholderText(kind.hint)
            self.editor.edited.connect(self._store_text)
        self.unset = button("✕", self._unset, "quiet", name=tr("Unset {name}", name=title))
        self.unset.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        fields = row(self.editor, self.unset, spacing=2)
        fields.setStretch(0, 1)
        self.setLayout(column(fields, self._error, spacing=2))
        self.setFocusProxy(self.editor)

    def show_parameter(self, *, always: bool = False) -> None:
        value = getattr(self._document.project.params, self._name)
        if always or format_json(value) != format_json(self._value):
            self._value = value
            if isinstance(self.editor, QComboBox) and isinstance(self._kind, _Picked):
                self.editor.setCurrentIndex([None, *self._kind.choices.values()].index(value))
            elif isinstance(self.editor, TextEdit) and isinstance(self._kind, _Written):
                self.editor.set_text("" if value is None else self._kind.write(value))
            self._show_error("")
        self.unset.setEnabled(value is not None or bool(self.invalid))

    def revert(self) -> None:
        self.show_parameter(always=True)

    def _unset(self) -> None:
        self._store(None)
        self.revert()

    def _store_text(self, typing: bool) -> None:
        assert isinstance(self.editor, TextEdit) and isinstance(self._kind, _Written)
        text = self.editor.text()
        try:
            self._store(self._kind.read(text) if text.strip() or self._name == "stop" else None, typing=typing)
            self._show_error("")
        except InputError as error:
            self._show_error(error.message)
        self.show_parameter()

    def _store(self, value: Any, *, typing: bool = False) -> None:
        project = edits.set_param(self._document.project, self._name, value)
        if format_json(getattr(project.params, self._name)) != format_json(self._value):  # to Python, 0 is false
            self._value = getattr(project.params, self._name)
            place = Place("parameter", self._name)
            self._document.edit(tr("Change {name}", name=self._name), project, place, typing=typing)

    def _show_error(self, message: str) -> None:
        self._error.setText(message)
        self._error.setVisible(bool(message))
        restyle(self.editor, invalid=bool(message))
        if message != self.invalid:
            self.invalid = message
            self.validity_changed.emit()


class ParametersPanel(QFrame):
    """It floats over the view. A pop-up would take the keyboard, and with it Run and Undo."""

    validity_changed = Signal()
    dismissed = Signal()

    def __init__(self, document: Document, parent: QWidget) -> None:
        super().__init__(parent)
        self.setAccessibleName(tr("Parameters"))
        self.setProperty("role", "panel")
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.fields = {name: ParameterField(document, name, *described) for name, described in _parameters().items()}
        grid = QGridLayout()
        grid.setHorizontalSpacing(10)
        grid.setVerticalSpacing(5)
        grid.setColumnMinimumWidth(1, self.fontMetrics().averageCharWidth() * 38)
        for index, field in enumerate(self.fields.values()):
            grid.addWidget(label(field.title), index, 0)
            grid.addWidget(field, index, 1)
            field.validity_changed.connect(self.validity_changed)
        heading = row(label(tr("Parameters"), "title"), STRETCH, label(tr("What is unset is not sent"), "muted"))
        layout = column(heading, grid, margins=(14, 12, 10, 12), spacing=10)
        layout.setSizeConstraint(layout.SizeConstraint.SetFixedSize)
        self.setLayout(layout)
        self._show_parameters()
        document.changed.connect(self._show_parameters)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Escape, Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.dismissed.emit()
        else:
            super().keyPressEvent(event)

    def _show_parameters(self) -> None:
        for field in self.fields.values():
            field.show_parameter()
