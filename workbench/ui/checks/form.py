"""The fields of one check. It edits them as a file holds them, so that what is not touched stays as it was."""

from contextlib import suppress
from functools import partial
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QComboBox, QLabel, QLineEdit, QWidget

from workbench.core.errors import InputError
from workbench.core.i18n import tr
from workbench.core.jsontext import as_text, parse_json, parse_number
from workbench.project.checks import DEFAULT_THRESHOLDS, KINDS, Check
from workbench.ui.checks.kinds import kind_words
from workbench.ui.widgets.controls import button, label, named
from workbench.ui.widgets.form import combo, form, text_field
from workbench.ui.widgets.layouts import holding, row
from workbench.ui.widgets.text_edit import TextEdit

Draft = dict[str, Any]
_NUMBERS = ("threshold", "tolerance", "min", "max")
_KNOWN = {field.alias or name for name, field in Check.model_fields.items()}


class CheckForm(QWidget):
    edited = Signal()
    model_wanted = Signal()
    file_wanted = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.draft: Draft = {"type": "equals"}
        self.explanation = label(role="hint", wrap=True)
        parts = {None: tr("The whole answer"), "code": tr("Its code block"), "number": tr("Its last number")}
        parts |= {"json": tr("The JSON in it"), "regex": tr("A group of a regular expression")}
        parts |= {"desk": tr("The final desk")}
        units = {"characters": tr("Characters"), "words": tr("Words"), "lines": tr("Lines")}
        rows: dict[str, tuple[str, QWidget]] = {
            "type": (tr("Type"), combo("", ((name, words.title) for name, words in kind_words().items()))),
            "path": (tr("JSON path"), QLineEdit(placeholderText="$.label")),
            "value": (tr("Value"), text_field("")),
            "arguments": (tr("Arguments"), text_field("")),
            "against": (tr("Reference"), text_field("")),
            "setup": (tr("Set-up SQL"), text_field("")),
            "file": (tr("Or from a file"), QLineEdit()),
            "model": (tr("Judge"), QLineEdit(placeholderText=tr("The first column's model"))),
            "threshold": (tr("Threshold"), QLineEdit()),
            "tolerance": (tr("Tolerance"), QLineEdit(placeholderText="0")),
            "min": (tr("At least"), QLineEdit()),
            "max": (tr("At most"), QLineEdit()),
            "unit": (tr("Unit"), combo("", units.items())),
            "extract": (tr("Look at"), combo("", parts.items())),
            "regex": (tr("Pattern to extract"), QLineEdit(placeholderText=r"Answer: (\w+)")),
            "desk_file": (tr("File on the desk"), QLineEdit(placeholderText=tr("Its only file"))),
            "ignore_case": ("", QCheckBox(tr("Ignore upper and lower case"))),
            "not": ("", QCheckBox(tr("Negate: pass where it would fail"))),
            "engine": ("", QCheckBox(tr("Plain text: {{ … }} is no variable"))),
            "name": (tr("Name"), QLineEdit(placeholderText=tr("Optional"))),
        }
        self.fields = {name: named(field, title) for name, (title, field) in rows.items()}
        self._rows = dict(self.fields)
        for name, wanted in (("file", self.file_wanted), ("model", self.model_wanted)):
            self._rows[name] = holding(row(self.fields[name], button(tr("Choose…"), wanted.emit)))
        self._form = form((title, self._rows[name]) for name, (title, _) in rows.items())
        self._form.insertRow(1, self.explanation)
        self.setLayout(self._form)
        for name, field in self.fields.items():
            self._connect(name, field)

    def show_draft(self, draft: Draft) -> None:
        self.draft, part = draft, draft.get("extract")
        shown = draft | {"engine": draft.get("engine") == "static"}
        if isinstance(part, dict):
            shown |= (
                {"extract": "regex", "regex": part["regex"]}
                if "regex" in part
                else {"extract": "desk", "desk_file": part["file"]}
            )
        if KINDS[draft["type"]].value == "list" and isinstance(draft.get("value"), list):
            shown["value"] = "\n".join(map(as_text, draft["value"]))
        if isinstance(draft.get("setup"), list):
            shown["setup"] = "\n".join(draft["setup"])
        for name, field in self.fields.items():
            _show(field, shown.get(name))
        self._show_rows()

    def set_field(self, name: str, value: str) -> None:
        self.draft[name] = value
        self.show_draft(self.draft)
        self.edited.emit()

    def _show_rows(self) -> None:
        name = self.draft["type"]
        kind, words = KINDS[name], kind_words()[name]
        self.explanation.setText(words.explanation)
        part = self.fields["extract"].property("currentData") if kind.takes("extract") else None
        of_part = {"regex": part == "regex", "desk_file": part == "desk"}
        for field, widget in self._rows.items():
            self._form.setRowVisible(widget, of_part.get(field, kind.takes(field)))
        if isinstance(title := self._form.labelForField(self.fields["value"]), QLabel):
            title.setText(words.value)
            self.fields["value"].setAccessibleName(words.value)
        self.fields["threshold"].setProperty("placeholderText", str(DEFAULT_THRESHOLDS.get(name, "")))
        self.fields["arguments"].setProperty("placeholderText", '{"city": "{{ city }}"}')

    def _connect(self, name: str, field: QWidget) -> None:
        store = partial(self._store, name)
        if isinstance(field, QComboBox):
            field.activated.connect(lambda: store(field.currentData()))
        elif isinstance(field, QCheckBox):
            field.clicked.connect(lambda: store(field.isChecked()))
        elif isinstance(field, QLineEdit):
            field.textEdited.connect(lambda: store(field.text()))
        elif isinstance(field, TextEdit):
            field.edited.connect(lambda: store(field.text()))

    def _store(self, name: str, value: Any) -> None:
        draft = self.draft
        if name == "regex" or (name, value) == ("extract", "regex"):
            name, value = "extract", {"regex": self.fields["regex"].property("text")}
        elif name == "desk_file" or (name, value) == ("extract", "desk"):
            name, value = "extract", {"file": file} if (file := self.fields["desk_file"].property("text")) else "desk"
        elif name == "engine":
            value = value and "static"
        elif name in _NUMBERS and value:
            with suppress(InputError):  # validation names it
                value = parse_number(value)
        elif name == "value":
            value = _value(value, draft)
        if value is None or value is False or value == "":
            draft.pop(name, None)
        else:
            draft[name] = value
        if name == "type":
            self.show_draft(draft)
        self._show_rows()
        self.edited.emit()


def usable_fields(draft: Draft) -> Draft:
    """A draft keeps the fields of the types that it had before, so that changing back loses nothing."""
    kind = KINDS[draft["type"]]
    fields = {name: value for name, value in draft.items() if kind.takes(name) or name not in _KNOWN}
    if kind.value == "text" and isinstance(fields.get("value"), list):
        fields["value"] = "\n".join(map(as_text, fields["value"]))
    return fields


def _value(text: str, draft: Draft) -> Any:
    kind = KINDS[draft["type"]].value
    if kind == "list" and "\n" in text:
        return [line for line in text.split("\n") if line.strip()]
    if kind == "schema" or (kind == "json" and isinstance(draft.get("value"), dict | list)):
        with suppress(InputError):
            return parse_json(text)
    return text


def _show(field: QWidget, value: Any) -> None:
    text = "" if value is None else as_text(value)
    if isinstance(field, QComboBox):
        field.setCurrentIndex(max(0, field.findData(value)))
    elif isinstance(field, QCheckBox):
        field.setChecked(bool(value))
    elif isinstance(field, QLineEdit):
        field.setText(text)
    elif isinstance(field, TextEdit):
        field.set_text(text)
