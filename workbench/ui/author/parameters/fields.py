"""The field of each parameter. An empty one is unset, and shows the usual default as a hint."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QComboBox, QWidget

from workbench.core.errors import InputError
from workbench.core.i18n import tr
from workbench.core.jsontext import format_json, parse_json, parse_number
from workbench.core.params import DEFAULT_RETRIES, DEFAULT_TIMEOUT, EFFORTS
from workbench.project.schema import Project
from workbench.ui.author.parameters.scope import SCHEMA, Scope
from workbench.ui.widgets.controls import button, label, named, restyle
from workbench.ui.widgets.focus import leave_to_other_keys
from workbench.ui.widgets.layouts import column, row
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


def parameters() -> dict[str, tuple[str, _Written | _Picked]]:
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
        SCHEMA: (
            tr("Output schema"),
            _Written(tr("unset; a JSON Schema"), parse_json, partial(format_json, indent=None)),
        ),
    }


def summary(project: Project) -> str:
    given = {name: value for name, value in project.params.given().items() if value is not None}
    short = {"temperature": tr("temp"), "top_p": "top_p", "max_tokens": tr("max")}
    parts = [f"{title} {given.pop(name)}" for name, title in short.items() if name in given]
    parts += [tr("schema")] if project.output_schema else []
    if parts and given:
        parts.append(f"+{len(given)}")
    return " · ".join(parts or list(given)[:3]) or tr("Parameters")


class ParameterField(QWidget):
    validity_changed = Signal()

    def __init__(self, scope: Scope, name: str, title: str, kind: _Written | _Picked) -> None:
        super().__init__()
        self._scope, self._name, self._kind, self.title = scope, name, kind, title
        self._value: Any = None
        self._is_storing = False
        self.invalid = ""
        self._error = label(role="error", wrap=True)
        self._error.hide()
        self.editor: QComboBox | TextEdit
        if isinstance(kind, _Picked):
            self.editor = named(QComboBox(), title)
            self.editor.addItems([kind.hint, *kind.choices])
            self.editor.activated.connect(lambda index: scope.store(name, [None, *kind.choices.values()][index]))
        else:
            self.editor = TextEdit(title, most_lines=3)
            self.editor.single_line = kind.read is parse_number
            self.editor.setProperty("role", "field")
            self.editor.setPlaceholderText(kind.hint)
            self.editor.edited.connect(self._store_text)
        self.unset = button("✕", lambda: self._set(None), "quiet", name=tr("Unset {name}", name=title))
        leave_to_other_keys(self.unset)  # emptying the field does the same
        inherit_name = tr("{name} is overridden here. Inherit it again", name=title)
        self.inherit = button("↺", lambda: self._set(scope.inherited(name)), "chip", name=inherit_name)
        self.inherit.setProperty("tone", "warning")
        fields = row(self.editor, self.inherit, self.unset, spacing=2)
        fields.setStretch(0, 1)
        self.setLayout(column(fields, self._error, spacing=2))
        self.setFocusProxy(self.editor)

    def show_parameter(self) -> None:
        value = self._scope.value(self._name)
        if not self._is_storing and format_json(value) != format_json(self._value):
            self.revert()
        self._value = value
        self.unset.setEnabled(value is not None or bool(self.invalid))
        self.inherit.setVisible(self._scope.overrides(self._name))

    def revert(self) -> None:
        """Shows the project's value, whatever the field holds."""
        value = self._value = self._scope.value(self._name)
        if isinstance(self.editor, QComboBox) and isinstance(self._kind, _Picked):
            self.editor.setCurrentIndex([None, *self._kind.choices.values()].index(value))
        elif isinstance(self.editor, TextEdit) and isinstance(self._kind, _Written):
            self.editor.set_text("" if value is None else self._kind.write(value))
        self._show_error("")

    def _set(self, value: Any) -> None:
        self._scope.store(self._name, value)
        self.revert()

    def _store_text(self, typing: bool) -> None:
        assert isinstance(self.editor, TextEdit) and isinstance(self._kind, _Written)
        text, self._is_storing = self.editor.text(), True  # "0." must not be rewritten as "0" while it is typed
        try:
            value = self._kind.read(text) if text.strip() or self._name == "stop" else None
            self._scope.store(self._name, value, typing=typing)
            self._show_error("")
        except InputError as error:
            self._show_error(error.message)
        finally:
            self._is_storing = False
        self.show_parameter()

    def _show_error(self, message: str) -> None:
        self._error.setText(message)
        self._error.setVisible(bool(message))
        restyle(self.editor, invalid=bool(message))
        if message != self.invalid:
            self.invalid = message
            self.validity_changed.emit()
