"""The settings of the loop that runs tools."""

from functools import partial
from typing import Any

from pydantic import ValidationError
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QLineEdit, QWidget

from workbench.core.errors import InputError
from workbench.core.i18n import tr
from workbench.core.react import LANGUAGES
from workbench.project.encode import encode
from workbench.project.tools import MOST_STEPS, Agent
from workbench.project.validation import findings
from workbench.ui.widgets.controls import button, label, named
from workbench.ui.widgets.form import combo, form, text_field
from workbench.ui.widgets.layouts import STRETCH, column, holding, row
from workbench.ui.widgets.text_edit import TextEdit


class LoopPage(QWidget):
    edited = Signal()

    def __init__(self, agent: Agent | None) -> None:
        super().__init__()
        given = agent or Agent()
        self._stored: dict[str, Any] = encode(given)
        self._wording: dict[str, Any] = encode(given.wording)  # only what differs from the language's own
        protocols = {"": tr("Off: calls are shown, not run"), "native": tr("Native tool calls")}
        self.protocol = combo(tr("Loop"), (protocols | {"react": tr("ReAct in plain text")}).items())
        self.protocol.setCurrentIndex(self.protocol.findData(agent.protocol if agent else ""))
        self.explanation = label(role="hint", wrap=True)
        self.steps = named(QLineEdit(str(given.max_steps)), tr("Most steps"))
        self.steps.setMaximumWidth(80)
        self.language = combo(tr("Language"), [("en", "English"), ("zh", "中文")])
        self.language.setCurrentIndex(self.language.findData(given.wording.language))
        self.reset = button(tr("Reset the wording"), self._reset)
        titles = {"thought": tr("Thought"), "action": tr("Action"), "action_input": tr("Action input")}
        titles |= {"observation": tr("Observation"), "final_answer": tr("Final answer")}
        self.words: dict[str, QLineEdit | TextEdit] = {name: QLineEdit() for name in titles}
        self.words |= {"instruction": text_field("", most_lines=12), "last": text_field("", most_lines=4)}
        titles |= {"instruction": tr("Instruction"), "last": tr("At the limit")}
        self._lay_out(titles)
        self.protocol.activated.connect(self._show_rows)
        self.language.activated.connect(self._change_language)
        self.steps.textEdited.connect(self.edited)
        for name, field in self.words.items():
            (field.textEdited if isinstance(field, QLineEdit) else field.edited).connect(partial(self._store, name))
        self._show_wording()
        self._show_rows()

    @property
    def is_on(self) -> bool:
        return bool(self.protocol.currentData())

    def turn_on(self) -> None:
        if not self.is_on:
            self.protocol.setCurrentIndex(self.protocol.findData("native"))
            self._show_rows()

    def agent(self) -> Agent | None:
        """Raises `InputError`."""
        if not self.is_on:
            return None
        steps = self.steps.text().strip()
        if not (steps.isdecimal() and len(steps) < 10 and 1 <= int(steps) <= MOST_STEPS):
            raise InputError(tr("The most steps must be a whole number from 1 to {n}.", n=MOST_STEPS))
        chosen = {"protocol": self.protocol.currentData(), "max_steps": int(steps), "wording": self._wording}
        try:
            return Agent.model_validate(self._stored | chosen)
        except ValidationError as error:
            raise InputError(str(findings(error)[0])) from None

    def _lay_out(self, titles: dict[str, str]) -> None:
        limit = label(tr("After that many, the model must answer without tools."), "muted")
        self._steps_row = holding(row(self.steps, limit, STRETCH))
        fields = label(tr("{tools}, {names} and the labels, such as {action}, are filled in."), "hint", wrap=True)
        wording: list[tuple[str, QWidget]] = [(tr("Language"), holding(row(self.language, self.reset, STRETCH)))]
        wording += [*((titles[name], field) for name, field in self.words.items()), ("", fields)]
        self._react_rows = [field for _, field in wording]
        self._form = form([(tr("Loop"), self.protocol), (tr("Most steps"), self._steps_row), *wording])
        self._form.insertRow(1, self.explanation)
        self.setLayout(column(self._form, STRETCH))

    def _show_rows(self) -> None:
        protocol = self.protocol.currentData()
        explanations = {
            "": tr("The model is told of the tools. Its calls end the answer, and nothing runs."),
            "native": tr("The provider's own tool calls are run, and their results go back until the model answers."),
            "react": tr("The model writes its calls as text. This works with any model."),
        }
        self.explanation.setText(explanations[protocol])
        self._form.setRowVisible(self._steps_row, self.is_on)
        for field in self._react_rows:
            self._form.setRowVisible(field, protocol == "react")
        self.edited.emit()

    def _own(self, name: str) -> str:
        return str(getattr(LANGUAGES[self.language.currentData()], name))

    def _show_wording(self) -> None:
        for name, field in self.words.items():
            text = self._wording.get(name, self._own(name))
            field.setText(text) if isinstance(field, QLineEdit) else field.set_text(text)
            field.setPlaceholderText(self._own(name))
        self.reset.setEnabled(bool(self._wording.keys() & self.words.keys()))

    def _change_language(self) -> None:
        self._wording["language"] = self.language.currentData()
        self._show_wording()

    def _store(self, name: str, _: object) -> None:
        text = self.words[name].text()
        if text.strip() and text != self._own(name):
            self._wording[name] = text
        else:
            self._wording.pop(name, None)
        self.reset.setEnabled(bool(self._wording.keys() & self.words.keys()))

    def _reset(self) -> None:
        self._wording = {name: value for name, value in self._wording.items() if name not in self.words}
        self._show_wording()
